"""Serves the app with waitress until it is stopped."""

import logging
import os
import signal
import socket
from collections.abc import Callable
from pathlib import Path

from waitress.server import create_server

from ...course import Course
from ...errors import CourseError
from ...gradebook.slip_days import output_folders
from ...services.outputs import remembered_course
from ...store.migration import assignment_of
from .access import LOOPBACK, SECRET_VARIABLE, Access
from .app import LARGEST_REQUEST, create_app
from .desk import OpenTerm

USUAL_PORT = 8642
_THREADS = 16


def open_term(root: Path, course: Path | None) -> OpenTerm:
    """Opens a term's folder or one output folder, with the course given or else its own."""
    folders, faults = ({"": [root]}, {}) if assignment_of(root) else output_folders(root)
    if not folders:
        advice = "Give the --out folder of `mlcourse grade`, or the folder that holds several."
        raise CourseError(" ".join(faults.values()) or f"{root} holds no grades. {advice}")
    first = next(iter(folders.values()))[0]
    term = OpenTerm(root, Course.open(course) if course else remembered_course(first, None))
    if not term.desks():
        raise CourseError(" ".join([*term.faults, "If the course is another one, give --course."]))
    return term


def serve(term: OpenTerm, host: str, port: int | None, url: str, announce: Callable[[str], None]) -> None:
    """Passes the address to `announce` once it can be opened, and returns after Ctrl-C."""
    if host not in LOOPBACK and not url:
        raise CourseError("With --host, also give --url: the address at which the team opens the app.")
    secret = os.environ.pop(SECRET_VARIABLE, None)  # out of the environment that graders inherit
    access = Access(secret, url) if secret else Access(public_url=url)
    listener = _listen(host, port)
    server = create_server(
        create_app(term, access),
        sockets=[listener],
        threads=_THREADS,
        max_request_body_size=LARGEST_REQUEST,
        ident="mlcourse",
    )
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    local = f"http://{'[::1]' if host == '::1' else '127.0.0.1'}:{listener.getsockname()[1]}"
    announce(access.address(url or local))
    try:
        server.run()
    finally:
        listener.close()
        term.publisher.finish()


def _listen(host: str, port: int | None) -> socket.socket:
    """With no port given, takes the usual one, or any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None:
            return _listen(host, 0)
        raise CourseError(
            f"Port {port} of {host} cannot be used: {error.strerror}. Give another --port."
        ) from None
