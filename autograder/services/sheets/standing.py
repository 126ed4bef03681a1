"""`standing.csv` in the term's folder: what holds for a person all term."""

from pathlib import Path

from ...course import Course
from ...lms.matching import Directory
from ...lms.sheets import cells
from ...policy.decisions import Accommodation, DecisionValue, SamePerson
from .adjustments import SheetEntry, read_cell, read_days, read_rows

_ARRANGEMENTS = ["extension", "extra_slip_days", "added", "dropped"]
_COLUMNS = ["student", *_ARRANGEMENTS, "same_as", "reason"]


def read_standing(path: Path, course: Course, directory: Directory) -> tuple[list[SheetEntry], list[str]]:
    """Returns the entries about people in the term, and the ids of those who are not in it yet."""
    found: dict[tuple[str, str, str], SheetEntry] = {}
    strangers = []

    def add(row: dict[str, str]) -> None:
        values: list[DecisionValue] = []
        if "same_as" not in row or row.keys() & set(_ARRANGEMENTS):
            values.append(_accommodation(row, course))
        if (other := row.get("same_as", "")).casefold() in ("nobody", "none", "no"):
            values.append(SamePerson())
        elif other and (known := directory.find(other)):
            values.append(SamePerson(known))
        elif other:
            strangers.append(other)
        if (student := directory.find(row.get("student", ""))) is None:
            strangers.append(row["student"])
            return
        for value in values:
            entry = SheetEntry(student, value, row.get("reason", ""), row.get("decided_by", ""))
            if found.setdefault(entry.key, entry).value != value:
                raise ValueError(f"'{row['student']}' has another row above. Keep one.")

    read_rows(path, [*_COLUMNS, "decided_by"], ",".join(_COLUMNS), add)
    return list(found.values()), strangers


def _accommodation(row: dict[str, str], course: Course) -> Accommodation:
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
