"""Serves the site with waitress until it is stopped."""

import logging
import os
import signal
import socket
from collections.abc import Callable

from waitress.server import create_server

from ..errors import CourseError
from ..services.outputs import write_outputs
from ..services.term import Term
from .settings import LARGEST_REQUEST, LOOPBACK, application
from .site import SECRET_VARIABLE, Site

USUAL_PORT = 8642
_THREADS = 16
log = logging.getLogger(__name__)


def serve(term: Term, host: str, port: int | None, url: str, announce: Callable[[str], None]) -> None:
    """Passes the link to `announce` once it can be opened, and returns after Ctrl-C."""
    if host not in LOOPBACK and not url:
        raise CourseError("With --host, also give --url: the address at which the team opens the app.")
    site = Site(term, os.environ.pop(SECRET_VARIABLE, ""), url)  # out of the environment that graders inherit
    listener = _listen(host, port)
    server = create_server(
        application(site),
        sockets=[listener],
        threads=_THREADS,
        max_request_body_size=LARGEST_REQUEST,
        ident="mlcourse",
    )
    for name in ("waitress.queue", "django.request", "django.security"):  # their warnings are routine
        logging.getLogger(name).setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    local = f"http://{'[::1]' if host == '::1' else '127.0.0.1'}:{listener.getsockname()[1]}"
    announce(site.link(site.url or local))
    try:
        server.run()
    finally:
        listener.close()
        site.close()
        _write_outputs(site)


def _write_outputs(site: Site) -> None:
    site.follow()
    for book in [] if site.term.read_only else site.term.books.values():
        try:
            write_outputs(book)
        except (CourseError, OSError) as error:
            log.warning("The files in %s were not written. %s", book.out, error)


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
