"""Serves the site with waitress until it is stopped."""

import logging
import os
import re
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any

from django.core.checks import run_checks
from waitress.server import create_server

from ..errors import CourseError
from ..services.outputs import write_outputs
from ..services.queue.supervisor import Supervisor
from ..services.site.schedule import note_url
from ..services.term import Term
from .settings import LARGEST_REQUEST, LOOPBACK, application
from .site import SECRET_VARIABLE, Site

USUAL_PORT = 8642
_THREADS, _CONNECTIONS = 16, 800
log = logging.getLogger(__name__)


def serve(
    term: Term, host: str, port: int | None, url: str, jobs: int, announce: Callable[[str], None]
) -> None:
    """Passes the link to `announce` once it can be opened, and returns after Ctrl-C."""
    site = Site(term, os.environ.pop(SECRET_VARIABLE, ""), url)  # out of the environment that graders inherit
    if host not in LOOPBACK and not site.url:
        raise CourseError("With --host, also give --url: the address at which people open the site.")
    listener = _listen(host, port)
    behind_a_proxy: dict[str, Any] = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for"}
    server = create_server(
        application(site),
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_CONNECTIONS,
        asyncore_use_poll=True,
        channel_timeout=30,
        max_request_body_size=max(LARGEST_REQUEST, (term.course.config.hand_in.megabytes + 1) * 2**20),
        url_scheme="https" if site.url.startswith("https:") else "http",
        ident="mlcourse",
        **(behind_a_proxy if site.url and (host in LOOPBACK or site.url.startswith("https:")) else {}),
    )
    for name in ("waitress.queue", "django.request", "django.security"):  # their warnings are routine
        logging.getLogger(name).setLevel(logging.ERROR)
    logging.getLogger("django.request").addFilter(_without_secrets)
    sys.setswitchinterval(0.001)  # a thread waits so long after each query, perhaps with the term locked
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    local = f"http://{'[::1]' if host == '::1' else '127.0.0.1'}:{listener.getsockname()[1]}"
    note_url(term, site.url or local, is_public=bool(site.url))
    workers = Supervisor(term, jobs)
    try:
        workers.start()
        announce(site.link(site.url or local))
        server.run()
    finally:
        listener.close()
        workers.stop()
        site.close()
        _write_outputs(site)


def deployment_faults(term: Term, url: str) -> list[str]:
    """Returns what Django's `check --deploy` finds in the site as it would be served."""
    application(Site(term, url=url))
    return [str(message) for message in run_checks(include_deployment_checks=True)]


def _without_secrets(record: logging.LogRecord) -> bool:
    record.msg, record.args = re.sub(r"/welcome/\S+", "/welcome/...", record.getMessage()), ()
    return True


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
