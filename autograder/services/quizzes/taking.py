"""Sitting a paper: the room code, the server's clock, one device, and saving each answer."""

import contextlib
import ipaddress
import secrets
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from ...db import models
from ...errors import CourseError
from ...quizzes.answers import LONGEST, Unreadable
from ...quizzes.items import Prompt
from ..site.credentials import TooManyTries, count_try, forgive
from ..term import Term
from .sittings import Paper, Sitting, items_of, new_paper, standing_decisions

GRACE = timedelta(seconds=10)  # for a save that is on its way as the time ends
ELSEWHERE = "This sitting is open on another device. To move to this one, ask the staff in the room."
_WRONG_CODES = 10
_SILENCE = timedelta(seconds=60)
_writers = threading.Lock()  # threads that wait for SQLite's own lock sleep, and so take turns slowly


@dataclass(frozen=True)
class Device:
    """Where a request comes from."""

    id: str
    address: str


@dataclass(frozen=True)
class Question:
    """A question as its student sees it during the sitting. It holds no key."""

    prompt: Prompt
    text: str
    sequence: int

    @property
    def note(self) -> str:
        """Says why the answer cannot be read, if it cannot."""
        try:
            if self.text.strip():
                self.prompt.read(self.text)
        except Unreadable as error:
            return str(error)
        return ""


@contextlib.contextmanager
def _writing(term: Term) -> Iterator[None]:
    with _writers, term.database.transaction():
        yield


def running_sitting(person: int) -> str:
    """Returns the name of the sitting that a student is in, or nothing."""
    running = Paper.objects.filter(enrolment=person, ends_at__gt=timezone.now())
    return next(iter(running.values_list("sitting__name", flat=True)), "")


def seconds_left(paper: Paper) -> float:
    """Returns the time that a paper has left, which is 0 before it starts and after it ends."""
    return max((paper.ends_at - timezone.now()).total_seconds(), 0) if paper.ends_at else 0


def extra_time(person: int | None = None) -> dict[int, float]:
    """Returns the percentage of extra time that students have in every sitting: all, or one."""
    found = models.SittingDecision.objects.filter(kind="extra time").order_by("pk")
    found = found if person is None else found.filter(enrolment=person)
    return {pk: value or 0 for pk, value in found.values_list("enrolment", "value")}


def minutes_for(sitting: Sitting, percent: float) -> float:
    """Returns the length of the sitting for a student with this much extra time."""
    return sitting.config.minutes * (1 + percent / 100)


def is_settled(sitting: Sitting, paper: Paper) -> bool:
    """Says whether staff have given a paper a score, or excused it."""
    return any(kind in ("score", "excuse") for kind, _, _ in standing_decisions(sitting, [paper.pk]))


def start(term: Term, sitting: Sitting, person: int, code: str, device: Device) -> None:
    """Starts a student's clock or, once staff have let them move, takes their paper to this device."""
    require_network(sitting, device)
    if not (paper := sitting.paper_of(person)) and sitting.row.room_code:  # they joined since the draw
        paper = new_paper(term, sitting.row.problems, person)
    with _writing(term):
        paper, now = sitting.paper_of(person) or paper, timezone.now()
        if paper and paper.started_at:
            if seconds_left(paper) and not paper.device:
                Paper.objects.filter(pk=paper.pk).update(device=device.id, seen_at=now)
            return
        wanted = models.Sitting.objects.values_list("room_code", flat=True).get(pk=sitting.row.pk)
        if not paper or not wanted:
            raise CourseError("The room is not open.")
        if is_settled(sitting, paper):
            raise CourseError("Staff have settled your score. To sit it after all, ask them for a make-up.")
        try:
            tries = count_try(term, {f"room {wanted} {person}": _WRONG_CODES})
        except TooManyTries:
            raise CourseError(
                "That is too many wrong codes. Ask the staff in the room for a new one."
            ) from None
        if secrets.compare_digest("".join(code.upper().split()).encode(errors="replace"), wanted.encode()):
            forgive(term, tries)
            minutes = minutes_for(sitting, extra_time(person).get(person, 0))
            paper.sitting, paper.device, paper.awaits_code = sitting.row, device.id, False
            paper.started_at, paper.seen_at, paper.ends_at = now, now, now + timedelta(minutes=minutes)
            paper.save()
            return
    raise CourseError("That is not the room's code.")  # outside the transaction, which keeps the try


def require_network(sitting: Sitting, device: Device) -> None:
    """Raises `CourseError` unless the device is on one of the sitting's networks, if it names any."""
    with contextlib.suppress(ValueError):
        address = ipaddress.ip_address(device.address)
        address = getattr(address, "ipv4_mapped", None) or address
        if any(address in network for network in sitting.config.networks):
            return
    if sitting.config.networks:
        raise CourseError(f"This sitting is only for the room's network, and you are at {device.address}.")


def questions(paper: Paper) -> list[Question]:
    """Returns a paper's questions with what has been saved."""
    rows = models.PaperAnswer.objects.filter(paper=paper).values_list("position", "text", "sequence")
    saved = {position: (text, sequence) for position, text, sequence in rows}
    return [Question(item.prompt, *saved.get(i, ("", 0))) for i, item in enumerate(items_of(paper))]


def save(
    term: Term, sitting: Sitting, person: int, device: Device, texts: Mapping[int, str], sequence: int | None
) -> Paper:
    """Stores answers by position, unless later ones are stored. They are on disk when it returns.

    Those that come after the time is up are kept beside the ones that count, for staff to decide on.
    """
    require_network(sitting, device)
    if any(len(text) > LONGEST for text in texts.values()):
        raise CourseError(f"An answer has at most {LONGEST} characters.")
    with _writing(term):
        paper, now = sitting.paper_of(person), timezone.now()
        if not paper or not paper.ends_at:
            raise CourseError("You have not started this sitting.")
        if paper.device != device.id:
            raise CourseError(ELSEWHERE)
        has_key = sitting.row.released_at and now >= paper.ends_at
        for position, text in {} if paper.is_finished or has_key else texts.items():
            text = text.replace("\0", "")
            answer = models.PaperAnswer.objects.filter(paper=paper, position=position).first()
            answer = answer or models.PaperAnswer(paper=paper, position=position)
            if sequence is None or sequence > answer.sequence:
                is_late = now > paper.ends_at + GRACE
                answer.text, answer.late_text = (answer.text, text) if is_late else (text, None)
                answer.sequence = sequence or answer.sequence + 1
                answer.save()
        Paper.objects.filter(pk=paper.pk).update(seen_at=now)
    return paper


def finish(term: Term, paper: Paper) -> None:
    """Ends a paper early. An answer that cannot be read is sent back instead."""
    with _writing(term):
        if unread := [str(number) for number, question in enumerate(questions(paper), 1) if question.note]:
            raise CourseError(f"Not finished: your answer to question {' and '.join(unread)} cannot be read.")
        now = timezone.now()
        Paper.objects.filter(pk=paper.pk, ends_at__gt=now).update(ends_at=now, is_finished=True)


def is_silent(paper: Paper) -> bool:
    """Says whether a paper's clock runs while its page, which calls in often, has not been heard from."""
    return bool(seconds_left(paper) and paper.seen_at and timezone.now() - paper.seen_at > _SILENCE)
