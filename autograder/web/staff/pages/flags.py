"""Everything but written answers that needs a person, by cause and by student."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from django.http import HttpResponse

from ....lms.enrolment import NOT_ON_ROSTER
from ....policy.attempts import Attempt
from ....policy.grade import Flag, Grade
from ....policy.results import Record
from ....services.class_list import SITE
from ....services.gradebook import Gradebook
from ....text import digest
from ...auth.roles import marker, ta
from ..routes import Routes, StaffRequest, Tab, render

MOST_SHOWN = 100  # students
_FOR_MANY = ("regrade", "lateness", "extend", "excuse", "bonus", "reconsider", "withdraw", "dismiss")


def count_flags(book: Gradebook) -> int:
    """Counts the flags that staff must settle: not unmarked answers, nor work that the site still awaits."""
    flags, on_site = [flag for grade in book.grades() for flag in grade.flags], book.row.source == SITE
    return sum(not (on_site and flag.kind == "awaited") for flag in flags)


routes = Routes("flags", tab=Tab("Flags", "flags.flags", count_flags))


@dataclass(frozen=True)
class StudentDetail:
    """One student's grade, with what the forms about them offer."""

    book: Gradebook
    grade: Grade

    @cached_property
    def attempts(self) -> list[Attempt]:
        """Their attempts, oldest first."""
        return self.book.inputs(self.grade.student).attempts

    @cached_property
    def record(self) -> Record | None:
        """The result of the attempt that counts, if it has one."""
        return self.book.record(self.grade.result)

    @property
    def candidates(self) -> list[str]:
        """The files that could be graded as their module."""
        return self.record.work.candidates if self.record else []

    @property
    def has_partners(self) -> bool:
        """Whether other students share their submission."""
        if self.grade.is_group or not self.grade.submission:
            return False
        return any(row.shares == self.grade.submission for row in self.book.submitters.values())

    @property
    def has_own_work(self) -> bool:
        """Whether a submission bears their id, so that matching asks whose it is."""
        return self.book.submitters[self.grade.student].submitted


@dataclass(frozen=True)
class Cause:
    """The open flags of one kind, which one action settles."""

    flags: list[tuple[Grade, Flag]]

    @property
    def first(self) -> Flag:
        """One of them, as an example."""
        return self.flags[0][1]

    @property
    def grades(self) -> list[Grade]:
        """The grades that have one."""
        return list({grade.student: grade for grade, _ in self.flags}.values())

    @property
    def actions(self) -> list[str]:
        """What would settle every one of them."""
        return [action for action in _FOR_MANY if all(action in flag.actions for _, flag in self.flags)]

    @property
    def key(self) -> str:
        """A digest of them all, so that a form never settles a flag that its page did not count."""
        return digest([[grade.student, flag.key] for grade, flag in self.flags])


def causes(book: Gradebook) -> list[Cause]:
    """Returns the open flags by cause, the commonest first."""
    found = defaultdict(list)
    for grade in book.grades():
        for flag in grade.flags:
            found[flag.key if flag.for_class else flag.kind, flag.holds, flag.actions].append((grade, flag))
    return sorted(map(Cause, found.values()), key=lambda cause: -len(cause.flags))


def expect_regrade(request: StaffRequest) -> None:
    """Warms a grader, for a page from which the user may well regrade."""
    if request.role >= ta and not request.term.read_only:
        request.site.grader.prepare(request.book)


@routes.get("flags", marker)
def flags(request: StaffRequest) -> HttpResponse:
    """Lists the causes that several share, and each student's flags, starting with those that hold."""
    book = request.book
    grades = sorted((grade for grade in book.grades() if grade.flags), key=lambda grade: not grade.in_review)
    if grades:
        expect_regrade(request)
    return render(
        request,
        "flags.html",
        causes=[cause for cause in causes(book) if len(cause.grades) > 1 or cause.first.for_class],
        details=[StudentDetail(book, grade) for grade in grades[:MOST_SHOWN]],
        more=max(len(grades) - MOST_SHOWN, 0),
        not_on_roster=NOT_ON_ROSTER,
    )
