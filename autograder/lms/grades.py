"""Grades on their way to an LMS, and the one set of rules for replacing what it holds."""

import math
from dataclasses import dataclass, field
from datetime import datetime

from ..errors import CourseError
from ..text import decimal, label, some
from .matching import Person, id_key

EXCUSED = "EX"
HELD = "Held until staff settle it (see the notes in grades.csv, or in term.csv for a total)"
SOMEBODY_ELSES = "Somebody else set the grade in the LMS. To replace it, give --overwrite ID"


@dataclass(frozen=True)
class HandIn:
    """What Canvas said of one attempt."""

    submitted_at: datetime | None
    upload_prefix: str


@dataclass(frozen=True)
class OutgoingGrade:
    """One student's grade for an assignment, or their total."""

    student: str
    name: str
    ids: list[str]  # all that an LMS may know them by
    score: float | None  # None if they are excused
    max_score: float
    held: bool = False
    is_missing: bool = False  # a zero for handing in nothing
    flagged: bool = False
    letter_range: tuple[float, float] = (0, math.inf)  # where its letter starts, and where the next does
    hand_ins: list[HandIn] = field(default_factory=list)
    ours: list[str] = field(default_factory=list)  # what the LMS may hold if nobody else has changed it

    @property
    def person(self) -> Person:
        """Who it is, for matching."""
        return Person(self.ids or [""], self.name)

    @property
    def label(self) -> str:
        """Who it is, for a message."""
        return label(self.student, self.name)

    def scaled(self, maximum: float) -> str:
        """Returns the value for a column out of `maximum`, in two decimals that earn the same letter."""
        if self.held:
            return ""
        if self.score is None:
            return EXCUSED
        scale = maximum / (self.max_score or 1)
        value = float(decimal(self.score * scale, 2) or 0)
        low, high = (bound * scale - 1e-9 for bound in self.letter_range)
        return decimal(value - 0.01 if value >= high else value + 0.01 if value < low else value, 2)


@dataclass(frozen=True)
class Outgoing:
    """A class's grades for one column of an LMS."""

    id: str
    title: str
    source: str  # the kind of download that the students' ids came from
    grades: list[OutgoingGrade]
    charges_lateness: bool = False

    def named(self, ids: tuple[str, ...]) -> set[str]:
        """Returns the students that --overwrite names: by any of their ids, or everybody as `all`."""
        known = {id_key(id): g.student for g in self.grades for id in g.ids}
        known |= {id_key(g.student): g.student for g in self.grades}
        if "all" in ids and "all" not in known:
            return set(known.values())
        if unknown := [id for id in ids if id_key(id) not in known]:
            raise CourseError(f"--overwrite names {some(unknown)}, who has no grade here.")
        return {known[id_key(id)] for id in ids}


def ours(posts: list[tuple[str, bool]]) -> list[str]:
    """Returns the values that an LMS may hold through us, given each post's value and whether it was seen.

    They are the last one that it was seen to hold, or else none at all, and every one sent since.
    """
    values = [""]
    for value, confirmed in posts:
        values = [value] if confirmed else [*values, value]
    return values
