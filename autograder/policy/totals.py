"""Turns one student's grades into their total and letter. It reads and writes nothing."""

from dataclasses import dataclass, field, replace
from typing import Literal

from ..course import Course
from .grade import Row

_PASS_WITHOUT_LETTERS = 50
_STEEP_FALL = 20  # percentage points below their earlier average

State = Literal[
    "counted",
    "missing",  # nothing was handed in: an earned zero
    "partly marked",  # counts by the share of the marked points that it earns
    "dropped",  # among the lowest
    "excused",
    "not enrolled",
    "held",  # staff must settle something first
    "not graded",  # for anybody yet
]


@dataclass(frozen=True)
class TermCell:
    """One student's result in one column of the term."""

    state: State
    score: float | None = None  # as in the assignment's grades.csv
    out_of: float = 0  # the points that have been marked
    weight: float = 0
    grade: Row | None = None  # a whole `Grade`, unless the term was opened with `use_saved`
    why: str = ""  # for a held cell
    was_missing: bool = False  # for a dropped cell

    @property
    def percent(self) -> float | None:
        """The score as a percentage, if there is one."""
        return 100 * self.score / self.out_of if self.score is not None and self.out_of else None

    @property
    def is_missing(self) -> bool:
        """Whether it is a zero for handing in nothing, even one that is dropped."""
        return self.state == "missing" or (self.state == "dropped" and self.was_missing)

    @property
    def counts(self) -> bool:
        """Whether it is in the total."""
        return self.state in ("counted", "missing", "partly marked") and self.weight > 0


@dataclass(frozen=True)
class TermRow:
    """One line of term.csv, with the reasons for it."""

    student: str
    name: str
    other_ids: list[str]
    cells: dict[str, TermCell]  # the assignments in order of due date, then the outside columns
    has_left: bool = False  # they dropped the course
    slip_days_used: int = 0
    total: float | None = None  # out of 100, over the columns that count so far
    letter: str = ""
    held: bool = False  # the total is provisional, so it has no letter and is not exported
    notes: list[str] = field(default_factory=list)
    behind: list[str] = field(default_factory=list)  # the signs that they are falling behind

    @property
    def flagged(self) -> list[str]:
        """The assignments with an open flag that holds nothing back, such as lateness of unknown length."""
        return _flagged(self.cells)


def _flagged(cells: dict[str, TermCell]) -> list[str]:
    return [name for name, cell in cells.items() if cell.grade and cell.grade.attention and not cell.why]


def cell_of(grade: Row, weight: float) -> TermCell:
    """Says how an assignment's grade enters the term."""
    if grade.held:
        return TermCell("held", grade=grade, why=grade.held_for)
    if grade.score is None:
        return TermCell("excused", grade=grade)
    state: State = "missing" if grade.status == "missing" and not grade.overridden else "counted"
    out_of = round(grade.max_score - grade.unmarked_points, 4)
    if out_of <= 0:
        return TermCell("held", grade=grade, why="Nothing is marked yet.")
    return TermCell("partly marked" if grade.unmarked else state, grade.score, out_of, weight, grade)


def totalled(row: TermRow, course: Course) -> TermRow:
    """Fills in a row from its cells."""
    cells = _with_lowest_dropped(row.cells, course)
    counted = [cell for cell in cells.values() if cell.counts]
    total = None
    if counted:
        weighted = sum(cell.weight * (cell.percent or 0) for cell in counted)
        total = round(weighted / sum(cell.weight for cell in counted), 4)
    waiting = [
        cell
        for name, cell in cells.items()
        if cell.state in ("held", "partly marked") and _weighs(name, course)
    ]
    held = total is None or row.has_left or bool(waiting)
    return replace(
        row,
        cells=cells,
        slip_days_used=sum(cell.grade.slip_days for cell in cells.values() if cell.grade),
        total=total,
        letter="" if held or total is None else letter_for(total, course),
        held=held,
        notes=row.notes + _notes(cells, row.has_left, bool(waiting)),
        behind=[] if row.has_left else _signs_of_trouble(cells, total, course),
    )


def _weighs(column: str, course: Course) -> bool:
    return (course.config.assignments.get(column) or course.config.term.outside[column]).weight > 0


def letter_for(total: float, course: Course) -> str:
    """Returns the highest letter that a total reaches."""
    letters = course.config.term.letters
    return max(
        (letter for letter in letters if total >= letters[letter]), key=letters.__getitem__, default=""
    )


def _with_lowest_dropped(cells: dict[str, TermCell], course: Course) -> dict[str, TermCell]:
    """Drops the lowest percentages, the heavier of two that are equal. One assignment always stays."""
    names = [name for name, cell in cells.items() if cell.counts and name in course.config.assignments]
    names.sort(key=lambda name: (cells[name].percent, -cells[name].weight))
    # One that is partly marked may yet rise, so its total stays provisional although it is the lowest.
    lowest = names[:-1][: course.config.term.drop_lowest]
    dropped = {
        name: replace(cells[name], state="dropped", was_missing=cells[name].is_missing) for name in lowest
    }
    unsure = {name: replace(cells[name], weight=0) for name in lowest if cells[name].state == "partly marked"}
    return cells | dropped | unsure


def _notes(cells: dict[str, TermCell], has_left: bool, waiting: bool) -> list[str]:
    notes = ["Has left the course."] if has_left else []
    if waiting:
        notes.append("The total is provisional.")
    notes += [f"{name} is held: {cell.why}" for name, cell in cells.items() if cell.state == "held"]
    wordings = {
        "partly marked": "Written answers are not all marked",
        "missing": "Nothing handed in",
        "excused": "Excused",
        "not enrolled": "Not enrolled",
        "dropped": "Dropped as lowest",
    }
    for state, wording in wordings.items():
        if names := [name for name, cell in cells.items() if cell.state == state]:
            notes.append(f"{wording}: {', '.join(names)}.")
    if names := _flagged(cells):
        notes.append(f"Flagged: {', '.join(names)}.")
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
