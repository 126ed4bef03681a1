"""Invites people: an account and a link for each, which is mailed where that is possible."""

from dataclasses import dataclass, field

from ...db import models
from ...errors import CourseError
from ...lms.matching import Person
from ...text import csv_bytes
from ..term import Term
from . import mail
from .credentials import INVITATION_DAYS as INVITATION_DAYS
from .credentials import invite
from .members import enrol
from .schedule import site_url

USUAL_ADDRESS = "http://127.0.0.1:8642"
Link = tuple[models.Enrolment, str]


@dataclass
class Sent:
    """The links that were made, and what became of the mail."""

    base: str
    links: list[Link]
    mailed: int = 0
    faults: list[str] = field(default_factory=list)


def invite_all(term: Term, people: list[Person], role: str, base: str = "", by_mail: bool = True) -> Sent:
    """Enrols people and makes their links. Only those who have never signed in are mailed."""
    return links_for(term, enrol(term, people, role), base, by_mail)


def links_for(term: Term, people: list[models.Enrolment], base: str = "", by_mail: bool = True) -> Sent:
    """Does the same for people who have accounts."""
    base = base or site_url(term) or USUAL_ADDRESS
    with term.transaction():
        sent = Sent(base, [(row, invite(term, row.user, base)) for row in people if row.user])
    new = [(row.user, link) for row, link in sent.links if row.user and not row.user.last_login]
    if by_mail and mail.is_configured() and (new := [pair for pair in new if pair[0].email]):
        try:
            faults = mail.send_links(term.course.config.course, new, f"{INVITATION_DAYS} days")
        except CourseError as error:
            sent.faults = [str(error)]
        else:
            sent.mailed = len(new) - len(faults)
            sent.faults = [f"No mail went to {address}: {why}" for address, why in faults.items()]
    return sent


def links_table(links: list[Link]) -> bytes:
    """Returns the sheet of `student`, `name` and `link`."""
    return csv_bytes(
        [["student", "name", "link"], *([row.student_id, row.name, link] for row, link in links)]
    )
