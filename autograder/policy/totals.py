"""Turns one student's grades into their total and letter. It reads and writes nothing."""

from dataclasses import dataclass, field, replace
from typing import Literal

from ..course import Course
from ..text import count_of, decimal
from .grade import Grade

_PASS_WITHOUT_LETTERS = 50
_STEEP_FALL = 20  # percentage points below their earlier average

State = Literal[
    "counted",
    "missing",  # nothing was handed in: an earned zero
    "partly marked",  # counts, for now, by the share of the marked points that it earns
    "dropped",  # left out, for the best total
    "excused",
    "no points",  # the assignment has none, as an imported notebook may
    "not enrolled",
    "held",  # staff must settle something first
    "not graded",  # for anybody yet
]


@dataclass(slots=True)
class TermCell:
    """One student's result in one column of the term."""

    state: State
    score: float | None = None  # so far
    out_of: float = 0  # the points that have been marked
    weight: float = 0
    grade: Grade | None = None
    held_for: str = ""
    was_missing: bool = False  # for a dropped cell

    @property
    def percent(self) -> float | None:
        """The score as a percentage, if there is one."""
        return 100 * self.score / self.out_of if self.score is not None and self.out_of else None

    @property
    def final_score(self) -> float | None:
        """The score, unless marks are still to come."""
        return None if self.state == "partly marked" else self.score

    @property
    def lateness_in_brief(self) -> str:
        """The slip days that it took, and the penalty."""
        if self.grade is None or not self.grade.lateness.days:
            return ""
        late = self.grade.lateness
        parts = [
            count_of(late.slip_days, "slip day") if late.slip_days else "",
            f"−{late.percent:g}%" if late.percent else "",
        ]
        return ", ".join(filter(None, parts))

    @property
    def is_missing(self) -> bool:
        """Whether it is a zero for handing in nothing, even one that is dropped."""
        return self.state == "missing" or (self.state == "dropped" and self.was_missing)

    @property
    def counts(self) -> bool:
        """Whether it is in the total."""
        return self.state in ("counted", "missing", "partly marked") and self.weight > 0


@dataclass(slots=True)
class TermRow:
    """One line of term.csv, with the reasons for it."""

    student: str
    name: str
    other_ids: list[str]
    cells: dict[str, TermCell]  # the assignments in order of due date, then the outside columns
    has_left: bool = False  # they dropped the course
    person: int = 0  # their enrolment
    maybe: list[str] = field(default_factory=list)  # the ids of others who may be the same person
    slip_days_used: int = 0
    total: float | None = None  # out of 100, over the columns that count so far
    letter: str = ""
    provisional: bool = False  # the total waits for a mark or a decision
    notes: list[str] = field(default_factory=list)
    behind: list[str] = field(default_factory=list)  # the signs that they are falling behind

    @property
    def held(self) -> bool:
        """Whether the total has no letter, and is not exported."""
        return self.total is None or self.provisional or self.has_left

    @property
    def flagged(self) -> list[str]:
        """The assignments with an open flag that holds nothing back, such as work past the cut-off."""
        return [name for name, c in self.cells.items() if c.grade and c.grade.flags and not c.held_for]

    @property
    def arithmetic(self) -> str:
        """The sum that gives the total."""
        counted = [cell for cell in self.cells.values() if cell.counts]
        terms = [f"{cell.weight:g} × {decimal(cell.score)}/{decimal(cell.out_of)}" for cell in counted]
        return f"100 × ({' + '.join(terms)}) / {sum(cell.weight for cell in counted):g}" if counted else ""


def cell_of(grade: Grade, weight: float) -> TermCell:
    """Says how an assignment's grade enters the term."""
    if not grade.max_score:
        return TermCell("no points", grade=grade)
    if grade.flags and grade.in_review:
        return TermCell("held", grade=grade, held_for=grade.held_for)
    if grade.score is None:
        return TermCell("excused", grade=grade)
    state: State = "missing" if grade.status == "missing" and not grade.overridden else "counted"
    out_of = round(grade.max_score - sum(grade.breakdown[name].max_points for name in grade.unmarked), 4)
    if out_of <= 0:
        return TermCell("held", grade=grade, held_for="Nothing is marked yet.")
    return TermCell("partly marked" if grade.unmarked else state, grade.score, out_of, weight, grade)


def totalled(row: TermRow, course: Course) -> TermRow:
    """Fills in a row from its cells."""
    cells = _with_worst_dropped(row.cells, course)
    counted = [cell for cell in cells.values() if cell.counts]
    total = round(_mean(counted), 4) if counted else None
    provisional = any(
        cell.state in ("held", "partly marked") and _weighs(name, course) for name, cell in cells.items()
    )
    row = replace(
        row,
        cells=cells,
        slip_days_used=sum(cell.grade.lateness.slip_days for cell in cells.values() if cell.grade),
        total=total,
        provisional=provisional,
        behind=[] if row.has_left else _signs_of_trouble(cells, total, course),
    )
    row.letter = "" if row.held or total is None else letter_for(total, course)
    row.notes = _notes(row)
    return row


def _mean(cells: list[TermCell]) -> float:
    return sum(cell.weight * (cell.percent or 0) for cell in cells) / sum(cell.weight for cell in cells)


def _weighs(column: str, course: Course) -> bool:
    return (course.config.assignments.get(column) or course.config.term.outside[column]).weight > 0


def letter_for(total: float, course: Course) -> str:
    """Returns the highest letter that a total reaches."""
    letters = course.config.term.letters
    return max(
        (letter for letter in letters if total >= letters[letter]), key=letters.__getitem__, default=""
    )


def letter_range(total: float, course: Course) -> tuple[float, float]:
    """Returns where the total's letter starts and where the next does, which rounding must not cross."""
    starts = course.config.term.letters.values()
    above = (start for start in starts if start > total)
    return max((start for start in starts if start <= total), default=0), min(above, default=float("inf"))


def _with_worst_dropped(cells: dict[str, TermCell], course: Course) -> dict[str, TermCell]:
    """Drops the assignments whose loss gives the best total. One always stays.

    Dropping those that pull hardest below the present total raises it, until it is the best.
    """
    names = [name for name, cell in cells.items() if cell.counts and name in course.config.assignments]
    if (count := min(course.config.term.drop_lowest, len(names) - 1)) <= 0:
        return cells
    chosen: list[str] = []
    best = total = _mean([cell for cell in cells.values() if cell.counts])
    while True:
        pulls = {name: cells[name].weight * ((cells[name].percent or 0) - total) for name in names}
        worst = sorted(names, key=lambda name: (round(pulls[name], 9), cells[name].percent))[:count]
        total = _mean([cell for name, cell in cells.items() if cell.counts and name not in worst])
        if total <= best + 1e-9 and (chosen or total < best - 1e-9):
            break
        chosen, best = worst, total
    dropped = {
        # One that is partly marked may yet rise, so its total stays provisional.
        name: replace(cells[name], weight=0)
        if cells[name].state == "partly marked"
        else replace(cells[name], state="dropped", was_missing=cells[name].is_missing)
        for name in chosen
    }
    return cells | dropped


def _notes(row: TermRow) -> list[str]:
    notes = ["Has left the course."] if row.has_left else []
    if row.provisional:
        notes.append(
            "The total is held" + ("." if row.total is None else f", at {decimal(row.total)} so far.")
        )
    notes += [f"{name} is held: {cell.held_for}" for name, cell in row.cells.items() if cell.state == "held"]
    wordings = {
        "partly marked": "Written answers are not all marked",
        "missing": "Nothing handed in",
        "excused": "Excused",
        "not enrolled": "Not enrolled",
        "dropped": "Dropped as lowest",
    }
    for state, wording in wordings.items():
        if names := [name for name, cell in row.cells.items() if cell.state == state]:
            notes.append(f"{wording}: {', '.join(names)}.")
    if names := row.flagged:
        notes.append(f"Flagged: {', '.join(names)}.")
    if row.behind:
        notes.append(f"Falling behind: {'; '.join(row.behind)}.")
    return notes


def pass_mark(course: Course) -> float:
    """Returns the total that earns more than the lowest letter."""
    starts = sorted(course.config.term.letters.values())
    return starts[1] if len(starts) > 1 else _PASS_WITHOUT_LETTERS


def _signs_of_trouble(cells: dict[str, TermCell], total: float | None, course: Course) -> list[str]:
    signs = []
    if total is not None and total < pass_mark(course):
        signs.append(f"Total below {pass_mark(course):g}")
    scored = {name: cell for name, cell in cells.items() if name in course.config.assignments and cell.out_of}
    names = list(scored)
    if missed := [name for name in names[-2:] if scored[name].is_missing]:
        signs.append(f"Nothing handed in for {' or '.join(missed)}")
    elif len(names) > 1:
        *earlier, last = [scored[name].percent or 0 for name in names]
        if (fall := sum(earlier) / len(earlier) - last) >= _STEEP_FALL:
            signs.append(f"{names[-1]} is {fall:.0f} points below their earlier average")
    return signs
