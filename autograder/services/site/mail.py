"""Sends links by mail, through the SMTP server that the environment names."""

import os
import smtplib
from urllib.parse import unquote, urlsplit

from django.core.mail import EmailMessage
from django.core.mail.backends.smtp import EmailBackend

from ...db import models
from ...errors import CourseError
from ...text import printable

SERVER_VARIABLE, SENDER_VARIABLE = "MLCOURSE_SMTP_URL", "MLCOURSE_MAIL_FROM"
_PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465}


def is_configured() -> bool:
    """Says whether mail can be sent."""
    return bool(os.environ.get(SERVER_VARIABLE))


def send_links(course: str, links: list[tuple[models.User, str]], lasts: str) -> dict[str, str]:
    """Mails each user who has an address their link. Returns why any address could not be written to."""
    sender, faults = os.environ.get(SENDER_VARIABLE), {}
    if not sender:
        raise CourseError(f"Set {SENDER_VARIABLE} to the address that mail comes from.")
    try:
        with _server() as server:
            for user, link in (pair for pair in links if pair[0].email):
                body = (
                    f"Hello {user},\n\nThis link signs you in to {course}, where you then choose a password. "
                    f"It works once, within {lasts}.\n\n{link}\n"
                )
                subject = printable(f"Your link to {course}")
                try:
                    EmailMessage(subject, body, sender, [user.email], connection=server).send()
                except (smtplib.SMTPException, ValueError) as error:
                    faults[user.email] = str(error)
    except OSError as error:
        raise CourseError(f"The server in {SERVER_VARIABLE} took no mail: {error}") from None
    return faults


def _server() -> EmailBackend:
    try:
        url = urlsplit(os.environ[SERVER_VARIABLE])
        port = url.port or _PORTS[url.scheme]
    except (ValueError, KeyError):
        raise CourseError(f"{SERVER_VARIABLE} is not like smtp+tls://user:password@host:587.") from None
    user, password = unquote(url.username or ""), unquote(url.password or "")
    is_starttls, is_tls = url.scheme == "smtp+tls", url.scheme == "smtps"
    return EmailBackend(url.hostname, port, user, password, is_starttls, use_ssl=is_tls, timeout=20)
