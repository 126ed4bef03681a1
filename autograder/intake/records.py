"""Who handed in what."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from ..checkkit.protocol.rules import Code


@dataclass(frozen=True)
class Student:
    """One row of the class. Group members each have their own, with the same files."""

    id: str  # unique in the class; the `student` column of grades.csv
    name: str = ""
    submitted_at: datetime | None = None  # with a time zone
    late: bool = False  # the LMS says late, perhaps without saying how late
    group: str = ""
    other_ids: list[str] = field(default_factory=list)  # email, username or LMS number, for matching
    flags: list[str] = field(default_factory=list)  # reasons for a TA to look


@dataclass(frozen=True)
class Entry:
    """A student's latest attempt, not yet opened. Each file or folder has the name the student gave it."""

    student: Student
    files: dict[str, Path]


@dataclass(frozen=True)
class Download:
    source: str  # "canvas", "moodle", "blackboard", "brightspace", "gradescope" or "folder"
    entries: list[Entry]
    set_aside: dict[str, str]  # every file that is in no entry, with the reason


@dataclass(frozen=True)
class Work:
    """What was found in an entry. Without `code`, `problem` says why."""

    code: Code | None
    problem: str = ""
    written: str = ""  # the text of answers.md
    notes: list[str] = field(default_factory=list)  # for the student
    flags: list[str] = field(default_factory=list)  # reasons for a TA to look although it was graded
