"""Everything but written answers that needs a person, each with the actions that settle it."""

from dataclasses import dataclass
from functools import cached_property

from flask import render_template

from ....gradebook import Grade
from ....policy.attempts import Attempt
from ....policy.results import Record
from ..desk import Desk
from ..web import Tab, assignment_page, desk

page = assignment_page("flags")
MOST_SHOWN = 100  # students


def count_flags(desk: Desk) -> int:
    """Counts the flags that are open. Unmarked answers are not among them."""
    return sum(len(grade.flags) for grade in desk.recent_grades().values())


TAB = Tab("Flags", "flags.flags", count_flags)


@dataclass(frozen=True)
class StudentDetail:
    """One student's grade, with what the forms about them offer."""

    desk: Desk
    grade: Grade

    @cached_property
    def attempts(self) -> list[Attempt]:
        """Their attempts, oldest first."""
        return self.desk.book.attempts(self.grade.student)

    @cached_property
    def record(self) -> Record | None:
        """The result of the attempt that counts, if it has one."""
        if not self.grade.submission or self.grade.raw_score is None:
            return None
        return self.desk.book.store.record(self.grade.submission)

    @property
    def candidates(self) -> list[str]:
        """The files that could be graded as their module."""
        return self.record.work.candidates if self.record else []

    @property
    def has_partners(self) -> bool:
        """Whether other students share their submission."""
        if self.grade.is_group or not self.grade.submission:
            return False
        return any(seat.shares == self.grade.submission for seat in self.desk.book.seats.values())

    @property
    def has_own_work(self) -> bool:
        """Whether a submission bears their id, so that matching asks whose it is."""
        return self.desk.book.seats[self.grade.student].submitted


@page.get("/flags")
def flags() -> str:
    """Lists the open flags, starting with those that hold a grade back."""
    grades = [grade for grade in desk().book.grades() if grade.flags]
    grades.sort(key=lambda grade: not grade.held)
    return render_template(
        "flags.html",
        dossiers=[StudentDetail(desk(), grade) for grade in grades[:MOST_SHOWN]],
        more=max(len(grades) - MOST_SHOWN, 0),
        set_aside=desk().book.ledger.settings.get("set aside", {}),
    )
