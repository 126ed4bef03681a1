"""`standing.csv` in the term's folder: standing extensions, extra slip days, and who added or dropped."""

from collections.abc import Iterable
from pathlib import Path

from ..course import Course
from ..lms.sheets import cells
from ..policy.decisions import Accommodation
from .adjustments import Directory, SheetEntry, read_cell, read_days, read_rows
from .enrolment import Enrolment

STANDING_SHEET = "standing.csv"
STANDING_COLUMNS = ["student", "extension", "extra_slip_days", "added", "dropped", "reason"]


def read_standing(
    path: Path, course: Course, seats: Iterable[Enrolment], strangers: list[str] | None = None
) -> list[SheetEntry]:
    """Returns an entry for each of `seats` who is in the sheet. Other ids are added to `strangers`."""
    directory = Directory(seats)
    found: dict[str, SheetEntry] = {}

    def add(row: dict[str, str]) -> None:
        standing = _standing(row, course)
        if (student := directory.find(row.get("student", ""))) is None:
            if strangers is not None:
                strangers.append(row["student"])
        elif student in found:
            raise ValueError(f"'{row['student']}' has another row above. Keep one.")
        else:
            found[student] = SheetEntry(student, standing, row.get("reason", ""), row.get("decided_by", ""))

    read_rows(path, [*STANDING_COLUMNS, "decided_by"], ",".join(STANDING_COLUMNS), add)
    return list(found.values())


def _standing(row: dict[str, str], course: Course) -> Accommodation:
    row = {"extension": "0", "extra_slip_days": "0", "dropped": "no"} | row
    added = None
    if "added" in row:
        added = read_cell(row, "added", lambda text: cells.parse_datetime(text, course.config.timezone))
    return Accommodation(
        extension_days=read_cell(row, "extension", read_days),
        extra_slip_days=read_cell(row, "extra_slip_days", _whole_days),
        added=added,
        dropped=read_cell(row, "dropped", cells.yes),
    )


def _whole_days(text: str) -> int:
    if (days := read_days(text)) != int(days):
        raise ValueError("is not a whole number.")
    return int(days)
