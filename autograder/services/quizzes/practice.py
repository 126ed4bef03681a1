"""Unlimited practice, and which topics a student finds hard. It counts towards nothing."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from ...course import Assignment
from ...db import models
from ...errors import CourseError
from ...quizzes.items import Item, Mark
from ..site.schedule import is_open
from ..term import Term
from .banks import bank_of, draw

log = logging.getLogger(__name__)
RECENT = 5  # tries of a problem that say how it stands
_WEAK = 0.6


@dataclass(frozen=True)
class Standing:
    """How one student does on one problem."""

    problem: str
    title: str
    topic: str
    tries: int
    recent: float | None  # the mean credit of the last few

    @property
    def is_weak(self) -> bool:
        """Whether they mostly get it wrong."""
        return self.recent is not None and self.recent < _WEAK


def standings(term: Term, person: int, assignment: Assignment) -> list[Standing]:
    """Lists an assignment's problems. One that has not opened, or whose problems have a fault, has none."""
    try:
        problems = bank_of(assignment).taught() if is_open(assignment) else {}
    except CourseError as error:
        log.warning("%s has no practice. %s", assignment.id, error)
        return []
    credits = defaultdict(list)
    tries = models.Practice.objects.filter(enrolment=person, problem__startswith=f"{assignment.id}/")
    for id, credit in tries.order_by("pk").values_list("problem", "credit"):
        credits[id].append(credit)
    found = []
    for name, problem in problems.items():
        own, topic = (
            credits[id := f"{assignment.id}/{name}"],
            assignment.config.questions[problem.question].title,
        )
        found.append(Standing(id, problem.title, topic, len(own), fmean(own[-RECENT:]) if own else None))
    return found


def practice_item(term: Term, person: int, problem: str, number: int) -> Item:
    """Returns a student's try of this number. No sitting has these numbers, but by chance."""
    return draw(term.course, problem, term.course.seed, "practice", person, number)


def record_try(term: Term, person: int, problem: str, number: int, mark: Mark) -> None:
    """Counts a try, unless it has been counted: its solution has then been seen."""
    with term.database.transaction():
        if models.Practice.objects.filter(enrolment=person, problem=problem).count() == number:
            models.Practice.objects.create(enrolment_id=person, problem=problem, credit=mark.credit)
