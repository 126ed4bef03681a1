"""Where each LMS's grade sheet keeps its grades and their maximum."""

import logging
import re
from dataclasses import dataclass
from statistics import mode
from unicodedata import normalize

from ...errors import CourseError
from ..grades import Outgoing
from ..matching import words
from . import cells
from .reading import Sheet, heading
from .roster import people

_GRADE_TITLES = {
    "canvas": r"(?P<name>.*?)\s*\(\d+\)",
    "blackboard": r"(?P<name>.*?)\s*\[Total Pts:[^\]]*\]\s*\|\s*\d+",
    "brightspace": r"(?P<name>.*?)\s+Points Grade(\s*<.*>)?",
    "moodle": r"(?P<name>Grade)",
}
_NOT_POINTS = re.compile(
    r"(in)?complete|pass(ed)?|fail(ed)?|(un)?satisfactory|[A-F][+-]?|[\d.,]+ ?%", re.IGNORECASE
)
log = logging.getLogger(__name__)
_POINTS_FIX = "Grade the item in points, and download the sheet again."
DOWNLOADS = {
    "canvas": "the gradebook export, with ID and 'Homework (1001)'",
    "blackboard": "the Grade Center download, with Username and 'Homework [Total Pts: 10] |1001'",
    "brightspace": "the export of points grades, with OrgDefinedId and 'Homework Points Grade'",
    "moodle": "the grading worksheet, with Identifier and Grade (or its translation, given as --column)",
}


@dataclass(frozen=True)
class Target:
    """The column to fill, and how its numbers are written."""

    position: int
    maximum: float
    decimal_mark: str


def grade_name(lms: str, title: str) -> str | None:
    """Returns the assignment's name, if `title` is that of a column of grades."""
    found = re.fullmatch(_GRADE_TITLES[lms], title.strip(), re.IGNORECASE)
    return found["name"] if found else None


def find_target(lms: str, sheet: Sheet, outgoing: Outgoing, column: str | None) -> Target:
    """Finds the column for the grades, or the one that `column` names, and its maximum."""
    position = _position(lms, sheet, outgoing, column)
    if not (text := _maximum(lms, sheet, position)):
        raise CourseError(f"{sheet.path} gives no maximum for '{sheet.header[position]}'. {_POINTS_FIX}")
    _check_points(sheet, position)
    text = without_thousands(text, in_title=lms in ("blackboard", "brightspace"))
    try:
        maximum = cells.number(text, 1_000_000)
    except ValueError as fault:
        place = f"{sheet.path}: the maximum of '{sheet.header[position]}', '{text}',"
        raise CourseError(f"{place} {fault} {_POINTS_FIX}") from None
    if not maximum:
        raise CourseError(
            f"'{sheet.header[position]}' is worth 0. Give it points, and download the sheet again."
        )
    return Target(position, maximum, "," if "," in text else ".")


def without_thousands(text: str, in_title: bool = False) -> str:
    """Drops the thousands separator from a number, where it is sure to be one.

    A number in a column's title is as the LMS wrote it, with no zeros to pad its decimals.
    """
    text = re.sub(r"(?<=\d)[\s'’](?=\d{3})", "", text)
    if re.fullmatch(r"\d{1,3}(,\d{3}\.|\.\d{3},)\d+", text):
        return re.sub(r"[.,]", "", text, count=1)
    if in_title and re.fullmatch(r"[1-9]\d{0,2}(,\d{3}|\.\d\d0)", text):
        return text.replace(",", "") if "," in text else text.replace(".", "") + ",0"
    return text


def _check_points(sheet: Sheet, position: int) -> None:
    """Refuses a column whose grades are words, letters or percentages."""
    for line, row in sheet.rows.items():
        if _NOT_POINTS.fullmatch(text := row[position].strip()):
            title = sheet.header[position].strip()
            raise sheet.error(line, f"'{title}' holds '{text}', so it does not take points. {_POINTS_FIX}")


def _position(lms: str, sheet: Sheet, outgoing: Outgoing, column: str | None) -> int:
    names = {p: name for p, title in enumerate(sheet.header) if (name := grade_name(lms, title)) is not None}
    if lms == "moodle" and column and (own := sheet.column(heading(column))) is not None and not names:
        return own
    if not names:
        raise CourseError(f"{sheet.path} has no column of grades. Give {DOWNLOADS[lms]}.")
    if column:
        fits = [p for p in names if sheet.header[p].strip() == column.strip()]
        fits = fits or [p for p in names if words(column) in (words(names[p]), words(sheet.header[p]))]
    else:
        fits = [p for p in names if words(outgoing.title) == words(names[p])]
        fits = fits or [
            p for p in names if _within(outgoing.title, names[p]) or _within(outgoing.id, names[p])
        ]
    if len(fits) == 1:
        return fits[0]
    if len(names) == 1 and not column:
        if lms != "moodle":
            log.warning("No column is named after '%s', so the sheet's only one was filled.", outgoing.title)
        return min(names)
    choices = ", ".join(f"'{sheet.header[p].strip()}'" for p in fits or names)
    problem = f"{'several columns' if fits else 'no column'} for '{column or outgoing.title}'"
    raise CourseError(f"{sheet.path} has {problem}. Give --column one of: {choices}.")


def _within(part: str, name: str) -> bool:
    return f" {' '.join(words(part))} " in f" {' '.join(words(name))} "


def points_possible(sheet: Sheet) -> int | None:
    """Returns the line of Canvas's row of maximums."""
    return next((line for line, row in sheet.rows.items() if "pointspossible" in map(heading, row)), None)


def _maximum(lms: str, sheet: Sheet, position: int) -> str:
    if lms == "canvas":
        if (line := points_possible(sheet)) is None:
            raise CourseError(f"{sheet.path} has no Points Possible row. Download the gradebook again.")
        return sheet.rows[line][position].strip()
    if lms == "moodle":  # in any language, the maximum follows the grade
        own = sheet.column("maximumgrade")
        after = position + 1 if own is None else own
        given = {
            line: normalize("NFKC", "".join(sheet.rows[line][after : after + 1])).strip()
            for line in people(sheet)
        }
        usual = mode([text for text in given.values() if text] or [""])
        for line, text in given.items():
            if text not in ("", usual):
                raise sheet.error(
                    line, f"the maximum is '{text}', but '{usual}' elsewhere. Download the sheet again."
                )
        return usual
    number = r"[\d.,]+(?:[\s'’]\d{3}[\d.,]*)?"
    pattern = (
        rf"Max ?Points:\s*({number})"
        if lms == "brightspace"
        else rf"Total Pts:\s*({number})\s*(?:Score\s*)?\]"
    )
    found = re.search(pattern, sheet.header[position], re.IGNORECASE)
    return found[1] if found else ""
