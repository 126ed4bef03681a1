"""A term's sittings: their settings, their papers, the room and release."""

import itertools
import random
import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from pydantic import TypeAdapter, ValidationError

from ...course import Course
from ...course.config import NAME_PATTERN, SittingConfig
from ...course.reading import TERM_NAMES, sitting_fault, suggest
from ...db import models
from ...errors import CourseError
from ...quizzes.items import Item
from ..term import Term
from .banks import bank_of, draw

Paper = models.Paper
ITEMS = TypeAdapter(list[Item])
_FIXED = ("topics", "questions", "own_code")  # once the papers are drawn
_CODE_LETTERS, _CODE_LENGTH = "ACDEFHJKMNPRTUVWXY3479", 6  # none that a room could misread


@dataclass(frozen=True)
class Sitting:
    """One sitting. One in grading.yml has no row until its papers are drawn."""

    name: str
    config: SittingConfig
    row: models.Sitting
    is_in_course: bool

    @property
    def is_drawn(self) -> bool:
        """Whether it has papers."""
        return bool(self.row.problems)

    def papers(self) -> QuerySet[Paper]:
        """Returns its papers, each student's latest last."""
        return Paper.objects.filter(sitting=self.row.pk or 0).order_by("number", "pk")

    def paper_of(self, person: int) -> Paper | None:
        """Returns the paper that counts for a student."""
        return self.papers().filter(enrolment=person).last()


def sittings(term: Term) -> dict[str, Sitting]:
    """Returns those of grading.yml, whose edits apply to all but what was asked, and then those of staff."""
    term.database.activate()
    listed, rows = term.course.config.term.sittings, {row.name: row for row in models.Sitting.objects.all()}
    found = {}
    for name in dict.fromkeys([*listed, *rows]):
        row = rows.get(name) or models.Sitting(name=name)
        config = SittingConfig.model_validate(row.settings) if row.pk else listed[name]
        if name in listed:
            fixed = {key: getattr(config, key) for key in _FIXED} if row.problems else {}
            config = listed[name].model_copy(update=fixed)
        found[name] = Sitting(name, config, row, name in listed)
    return found


def items_of(paper: Paper) -> list[Item]:
    """Returns a paper's questions, with their key."""
    return ITEMS.validate_json(paper.items)


def set_sitting(term: Term, name: str, settings: dict[str, Any], is_new: bool) -> None:
    """Adds a sitting, or changes one that grading.yml does not hold."""
    course = term.course.config
    if not re.fullmatch(NAME_PATTERN, name) or len(name) > 40:
        raise CourseError("A sitting's name is a short word in lower case, such as quiz1.")
    with term.writing():
        old = sittings(term).get(name)
        if is_new and (old or name in (*course.assignments, *course.term.outside, *TERM_NAMES)):
            raise CourseError(f"The term already has a column or a file called {name}.")
        if old and old.is_in_course:
            raise CourseError("This sitting is set in grading.yml. Change it there.")
        fixed = {key: getattr(old.config, key) for key in _FIXED} if old and old.is_drawn else {}
        try:
            config = SittingConfig.model_validate(settings | fixed)
        except ValidationError as error:
            raise CourseError(f"{error.errors()[0]['loc'][0]}: {error.errors()[0]['msg']}.") from None
        if not fixed:
            if fault := sitting_fault(config, course):
                raise CourseError(f"In this sitting, {fault}")
            _choose_problems(term.course, config)
        models.Sitting.objects.update_or_create(
            name=name, defaults={"settings": config.model_dump(mode="json")}
        )


def _choose_problems(course: Course, config: SittingConfig) -> list[str]:
    """Takes a problem by lot from each topic in turn. None comes twice until all have come."""
    topics = []
    for topic in dict.fromkeys(config.topics):
        id, _, name = topic.partition("/")
        bank = bank_of(assignment := course.assignment(id))
        if not (names := list(bank.problems if name else bank.taught())):
            raise CourseError(
                f"{id} has no hand problems, or only on dropped questions. "
                f"Write them in {assignment.problems_path}."
            )
        if name and name not in names:
            raise CourseError(f"{id} has no problem '{name}'. {suggest(name, names)}")
        topics.append([f"{id}/{own}" for own in ([name] if name else random.sample(names, len(names)))])
    in_turn = dict.fromkeys(filter(None, itertools.chain(*itertools.zip_longest(*topics))))
    return list(itertools.islice(itertools.cycle(in_turn), config.questions))


def students(term: Term) -> list[int]:
    """Returns the enrolments of those who are in the course."""
    with term.reading():
        people = term.people
        listed = models.Enrolment.objects.filter(role="student").values_list("pk", "user")
        known = {people.canonical(pk) for pk, user in listed if user} | people.assignments_of().keys()
        present = [people.all[pk] for pk in known if not people.accommodation(pk).dropped]
        return [person.pk for person in sorted(present, key=lambda person: person.id)]


def new_paper(term: Term, problems: list[str], person: int, number: int = 1) -> Paper:
    """Draws a paper, to be saved once it has a sitting. No seed can draw it again."""
    lot = secrets.token_hex(16)
    items = [draw(term.course, problem, lot, position) for position, problem in enumerate(problems)]
    return Paper(enrolment_id=person, number=number, items=ITEMS.dump_json(items).decode())


def draw_papers(term: Term, name: str) -> list[Paper]:
    """Chooses the problems, unless that is done, and draws a paper for each student who has none."""
    sitting = sittings(term)[name]
    problems = sitting.row.problems or _choose_problems(term.course, sitting.config)
    wanted = set(students(term)) - set(sitting.papers().values_list("enrolment", flat=True))
    papers = [new_paper(term, problems, person) for person in sorted(wanted)]  # before any lock is taken
    with term.writing():
        if (sitting := sittings(term)[name]).row.problems not in ([], problems):
            return []  # somebody else has drawn them meanwhile
        row = sitting.row
        row.settings, row.problems = sitting.config.model_dump(mode="json"), problems
        row.save()
        have = set(sitting.papers().values_list("enrolment", flat=True))
        papers = [paper for paper in papers if paper.enrolment_id not in have]
        for paper in papers:
            paper.sitting, paper.awaits_code = row, bool(sitting.config.own_code)
        return Paper.objects.bulk_create(papers)


def discard(term: Term, sitting: Sitting) -> None:
    """Deletes the papers or, where there are none, the sitting. Nothing that was answered is deleted."""
    with term.writing():
        decided = models.SittingDecision.objects.filter(sitting=sitting.row.pk or 0)
        if sitting.papers().exclude(started_at=None).exists() or decided.exclude(paper=None).exists():
            raise CourseError(
                "It has been sat or scored, so it is kept. A weight of 0 leaves it out of totals."
            )
        decided.delete()
        sitting.papers().delete()
        if sitting.is_drawn and not sitting.is_in_course:
            _row(sitting).update(problems=[], room_code="", released_at=None)
        else:
            _row(sitting).delete()


def set_room(term: Term, sitting: Sitting, is_open: bool) -> None:
    """Opens the room with a new code, or shuts it. Those who have started go on either way."""
    if not sitting.is_drawn:
        raise CourseError("Draw the papers first.")
    code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH)) if is_open else ""
    with term.writing():
        _row(sitting).update(room_code=code)


def set_released(term: Term, sitting: Sitting, is_released: bool) -> None:
    """Shows those who have finished their marks and the solutions, or hides them again."""
    with term.writing():
        is_running = sitting.papers().filter(ends_at__gt=timezone.now()).exists()
        if is_released and (is_running or _row(sitting).exclude(room_code="").exists()):
            raise CourseError("Shut the room, and wait until everybody has finished.")
        _row(sitting).update(released_at=timezone.now() if is_released else None)


def _row(sitting: Sitting) -> QuerySet[models.Sitting]:
    return models.Sitting.objects.filter(name=sitting.name)


Standing = dict[tuple[str, int | None, int | None], models.SittingDecision]


def standing_decisions(sitting: Sitting, papers: Collection[int] | None = None) -> Standing:
    """Returns the decisions in force, by kind, paper and position: all, or those that bear on `papers`."""
    found = models.SittingDecision.objects.filter(sitting=sitting.row.pk or 0).order_by("pk")
    if papers is not None:
        found = found.filter(paper__in=papers) | found.filter(paper=None)
    latest = {(decision.kind, decision.paper_id, decision.position): decision for decision in found}
    return {key: decision for key, decision in latest.items() if decision.value is not None}
