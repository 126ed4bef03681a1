"""Who handed in what."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path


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
    notes: list[str] = field(default_factory=list)  # for staff, with nothing to settle
    seconds_late: float | None = None  # how late staff said it was, in the LMS
    due: datetime | None = None  # their own due date, where the LMS gives them one
    upload_prefix: str = ""  # how a file's name must start for Canvas to return it to this attempt


@dataclass(frozen=True)
class Entry:
    """A student's latest attempt, not yet opened. Each file or folder has the name the student gave it."""

    student: Student
    files: dict[str, Path]
    earlier: list["Entry"] = field(default_factory=list)  # the attempts before this one, oldest first
    sequence: int | None = None  # orders attempts with no time: Canvas's attachment id, Autolab's version

    @property
    def attempts(self) -> list["Entry"]:
        """Every attempt in the download, oldest first. Each has its time in `student.submitted_at`."""
        return [*self.earlier, replace(self, earlier=[])]


@dataclass(frozen=True)
class Download:
    """What a download holds: one entry for each student."""

    source: str  # the LMS, such as "canvas" or "moodle", or "folder"
    entries: list[Entry]
    set_aside: dict[str, str]  # every file that is in no student's latest attempt, with the reason
    due: datetime | None = None  # the class's due date in the LMS
    taken_at: datetime | None = None  # when it was made, if it says
