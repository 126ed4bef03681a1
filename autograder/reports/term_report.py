"""`term.html`: the term's distribution and who is falling behind, for staff."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean, median
from urllib.parse import quote

from ..course import Course
from ..policy.totals import TermRow, letter_for, pass_mark
from ..text import decimal
from .templating import template

_BINS = 10


@dataclass(frozen=True)
class ColumnSummary:
    """One assignment or outside column, across the class."""

    name: str
    title: str
    weight: float
    out_of: float
    report: str  # the address of its own report, if it has one
    mean: float | None  # in percent, of those who handed something in
    states: Counter[str]


def term_page(
    course: Course,
    rows: list[TermRow],
    columns: list[str],
    not_graded: list[str],
    reports: dict[str, str],
    warnings: list[str],
) -> str:
    """Returns the page. Those who have left the course are listed, but are in none of its figures."""
    totals = [row.total for row in rows if row.total is not None and not row.has_left]
    bins = Counter(min(int(total * _BINS / 100), _BINS - 1) for total in totals)
    letters = Counter(row.letter for row in rows)
    starts = course.config.term.letters

    return template("term.html").render(
        course=course.config.course,
        not_graded=not_graded,
        warnings=warnings,
        policy=course.config.term,
        rows=rows,
        shown=lambda total: shown_total(total, course),
        totals=totals,
        mean=fmean(totals) if totals else None,
        median=median(totals) if totals else None,
        bins=[bins[number] for number in range(_BINS)],
        letters=[(name, starts[name], letters[name]) for name in sorted(starts, key=lambda n: -starts[n])],
        pass_mark=pass_mark(course),
        behind=sorted((row for row in rows if row.behind), key=lambda row: row.total or 0),
        provisional=[row for row in rows if row.held and not row.has_left],
        columns=[column_summary(course, name, rows, reports.get(name, "")) for name in columns],
        slip_days=course.config.term.slip_days,
    )


def shown_total(total: float | None, course: Course) -> str:
    """Rounds a total, unless that would seem to earn another letter."""
    same = total is None or letter_for(round(total, 2), course) == letter_for(total, course)
    return decimal(total, 2 if same else 4)


def column_summary(course: Course, name: str, rows: list[TermRow], report: str = "") -> ColumnSummary:
    """Sums up one column. `report` is the path of its own report."""
    config = course.config
    cells = [row.cells[name] for row in rows if not row.has_left]
    handed_in = [cell for cell in cells if not cell.is_missing]
    percents = [percent for cell in handed_in if (percent := cell.percent) is not None]
    states = Counter[str](cell.state for cell in handed_in)
    states["missing"] = len(cells) - len(handed_in)
    assignment = config.assignments.get(name)
    seen = (cell.out_of for cell in cells if cell.out_of)
    return ColumnSummary(
        name=name,
        title=assignment.title if assignment else "",
        weight=(assignment or config.term.outside[name]).weight,
        out_of=course.assignment(name).max_score
        if assignment
        else next(seen, config.term.outside[name].points),
        report=quote(report),
        mean=fmean(percents) if percents else None,
        states=states,
    )
