"""`term.html`: the term's distribution and who is falling behind, for staff."""

from collections import Counter
from dataclasses import dataclass
from statistics import fmean, median
from urllib.parse import quote

from ..gradebook.term import Term
from ..lms.sheets.cells import decimal
from ..policy.totals import TermRow, letter_for, pass_mark
from .templating import template

_BINS = 10


@dataclass(frozen=True)
class ColumnSummary:
    """One assignment or outside column, across the class."""

    name: str
    title: str
    weight: float
    report: str  # the address of its own report, if it has one
    mean: float | None  # in percent, of those who handed something in
    states: Counter[str]


def term_page(term: Term, rows: list[TermRow]) -> str:
    """Returns the page. Those who have left the course are listed, but are in none of its figures."""
    course = term.course
    totals = [row.total for row in rows if row.total is not None and not row.has_left]
    bins = Counter(min(int(total * _BINS / 100), _BINS - 1) for total in totals)
    letters = Counter(row.letter for row in rows)
    starts = course.config.term.letters

    def shown(total: float | None) -> str:
        """Rounds a total, unless that would seem to earn another letter."""
        same = total is None or letter_for(round(total, 2), course) == letter_for(total, course)
        return decimal(total, 2 if same else 4)

    return template("term.html").render(
        course=course.config.course,
        term=term,
        rows=rows,
        shown=shown,
        totals=totals,
        mean=fmean(totals) if totals else None,
        median=median(totals) if totals else None,
        bins=[bins[number] for number in range(_BINS)],
        letters=[(name, starts[name], letters[name]) for name in sorted(starts, key=lambda n: -starts[n])],
        pass_mark=pass_mark(course),
        behind=sorted((row for row in rows if row.behind), key=lambda row: row.total or 0),
        provisional=[row for row in rows if row.held and not row.has_left],
        columns=[_summary(term, name, rows) for name in term.columns],
        slip_days=course.config.term.slip_days,
    )


def _summary(term: Term, name: str, rows: list[TermRow]) -> ColumnSummary:
    config = term.course.config
    cells = [row.cells[name] for row in rows if not row.has_left]
    handed_in = [cell for cell in cells if not cell.is_missing]
    percents = [percent for cell in handed_in if (percent := cell.percent) is not None]
    states = Counter[str](cell.state for cell in handed_in)
    states["missing"] = len(cells) - len(handed_in)
    assignment, folder = config.assignments.get(name), term.folders.get(name)
    return ColumnSummary(
        name=name,
        title=assignment.title if assignment else "",
        weight=(assignment or config.term.outside[name]).weight,
        report=f"{quote(folder.name)}/report.html" if folder else "",
        mean=fmean(percents) if percents else None,
        states=states,
    )
