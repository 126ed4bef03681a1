"""Columns of the term that are marked elsewhere, such as an exam: a sheet of that name in its folder."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

from ...course.config import OutsideColumn
from ...errors import CourseError
from ...lms.matching import Directory
from ...lms.sheets import cells
from ...lms.sheets.layouts import points_possible, without_thousands
from ...lms.sheets.reading import Sheet, heading, read_sheet
from ...lms.sheets.roster import is_test_student, is_title, people
from ...policy.totals import TermCell
from ...text import decimal, some

_SCORE_TITLES = ("score", "points", "grade", "mark", "marks", "total")
_MOST_POINTS = 1_000_000
_IN_TITLE = re.compile(r"(?i)(?:Total Pts:|Max ?Points:|out of|[( ]/)\s*(\d[\d.,]*)(?![\d.,]*/)")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExternalScore:
    """One row of such a sheet, as it was typed."""

    place: str  # its file and line
    ids: list[str]
    text: str
    bonus: bool
    out_of: float | None  # if the sheet says


def read_scores(path: Path, name: str) -> list[ExternalScore]:
    """Returns the rows that have a score for the column `name`."""
    titles = (heading(name), *_SCORE_TITLES)
    wanted = f"a column of ids, and one called {name} or score"
    sheet = read_sheet(path, lambda title: is_title(title) or heading(title) in titles, wanted)
    column, bonus = _score_column(sheet, titles, wanted), sheet.column("bonus")
    out_of = _maximum(sheet, column)
    return [
        ExternalScore(
            place=f"{path.name}, line {line}",
            ids=[id for id in person.ids if id] or [person.name],
            text=text,
            bonus=bonus is not None
            and sheet.rows[line][bonus].strip().casefold() in ("yes", "y", "x", "true"),
            out_of=out_of,
        )
        for line, person in people(sheet).items()
        if not cells.is_blank(text := sheet.rows[line][column].strip())
        and not is_test_student(sheet, line, person)
    ]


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


def _maximum(sheet: Sheet, column: int) -> float | None:
    """Returns what the scores are out of, wherever an LMS or a person has put that."""
    own = sheet.column("maximumgrade", "maxpoints", "maxscore", "outof", "maximum", "pointspossible")
    if (line := points_possible(sheet)) is not None:
        text = sheet.rows[line][column]
    elif own is not None:
        text = next((row[own] for row in sheet.rows.values() if row[own].strip()), "")
    else:
        found = _IN_TITLE.search(sheet.header[column])
        text = without_thousands(found[1], in_title=True) if found else ""
    try:
        return (cells.number(without_thousands(text.strip()), _MOST_POINTS) or None) if text.strip() else None
    except ValueError as fault:
        raise CourseError(f"{sheet.path}: the maximum, '{text}', {fault}") from None


def cells_for(
    scores: list[ExternalScore], name: str, column: OutsideColumn, directory: Directory
) -> dict[str, TermCell]:
    """Returns each person's cell, by their id in the term. A score in doubt holds that person alone."""
    found: dict[str, TermCell] = {}
    strangers = []
    for score in scores:
        try:
            student = next(filter(None, map(directory.find, filter(None, score.ids))), None)
        except ValueError as fault:
            log.warning("%s: %s", score.place, fault)
            continue
        if student is None:
            strangers.append(score.ids[0] or score.place)
        elif found.setdefault(student, cell := _cell(score, column)) != cell:
            found[student] = TermCell(
                "held", held_for=f"{score.place}: they have another score above. Keep one."
            )
    if strangers:
        log.warning("In the sheet for %s but in no assignment, so left out: %s.", name, some(strangers))
    return found


def _cell(score: ExternalScore, column: OutsideColumn) -> TermCell:
    if score.text.casefold() in ("ex", "excused"):
        return TermCell("excused")
    out_of = score.out_of or column.points
    try:
        if "points" in column.model_fields_set and out_of != column.points:
            raise ValueError(f"is out of {decimal(out_of)}, but grading.yml says {decimal(column.points)}.")
        value = cells.number(score.text, 10 * out_of)
        if value > out_of + column.bonus and not score.bonus:
            raise ValueError(
                f"is above {decimal(out_of)}. If it is a bonus, put yes in a column called bonus."
            )
    except ValueError as fault:
        return TermCell("held", held_for=f"{score.place}: the score '{score.text}' {fault}")
    return TermCell("counted", value, out_of, column.weight)
