"""Columns of the term that are marked elsewhere, such as an exam: `<name>.csv` in the term's folder."""

from pathlib import Path
from typing import Literal

from ..errors import CourseError
from ..lms.sheets import cells
from ..lms.sheets.reading import Sheet, heading, read_sheet
from ..lms.sheets.roster import is_test_student, is_title, people
from .adjustments import Directory

OutsideScore = float | Literal["excused"]
_SCORE_TITLES = ("score", "points", "grade", "mark", "marks", "total")


def read_outside(
    path: Path, points: float, directory: Directory, warnings: list[str]
) -> dict[str, OutsideScore]:
    """Returns the scores by student. A blank cell is no score, and strangers are named in `warnings`."""
    titles = (heading(path.stem), *_SCORE_TITLES)
    wanted = f"a column of ids, and one called {path.stem} or score"
    sheet = read_sheet(path, lambda title: is_title(title) or heading(title) in titles, wanted)
    column = _score_column(sheet, titles, wanted)
    scores: dict[str, OutsideScore] = {}
    strangers = []
    for line, person in people(sheet).items():
        text = sheet.rows[line][column].strip()
        if text in ("", "-") or is_test_student(sheet, line, person):
            continue
        try:
            student = next(filter(None, map(directory.find, filter(None, person.ids))), None)
            score = _score(text, points)
        except ValueError as fault:
            raise sheet.error(line, str(fault)) from None
        if student is None:
            strangers.append(next(filter(None, person.ids), person.name or f"line {line}"))
        elif scores.setdefault(student, score) != score:
            raise sheet.error(line, f"{student} has another score above. Keep one.")
    if strangers:
        warnings.append(f"In {path} but in no assignment, so left out: {', '.join(strangers[:10])}.")
    return scores


def _score_column(sheet: Sheet, titles: tuple[str, ...], wanted: str) -> int:
    """Finds the column that is named after the file, with or without what an LMS adds, or else `score`."""
    if (exact := sheet.column(titles[0])) is not None:
        return exact
    named = [place for place, title in enumerate(sheet.header) if heading(title).startswith(titles[0])]
    found = named or [place for place, title in enumerate(sheet.header) if heading(title) in titles]
    if len(found) > 1:
        both = " and ".join(f"'{sheet.header[place]}'" for place in found)
        raise CourseError(f"In {sheet.path}, {both} could each be the score. Call one {sheet.path.stem}.")
    if not found:
        raise CourseError(f"{sheet.path} has no column of scores. It needs {wanted}.")
    return found[0]


def _score(text: str, points: float) -> OutsideScore:
    if text.casefold() in ("ex", "excused"):
        return "excused"
    try:
        return cells.number(text, points)
    except ValueError as fault:
        raise ValueError(f"the score '{text}' {fault} Give a number, EX for excused, or nothing.") from None
