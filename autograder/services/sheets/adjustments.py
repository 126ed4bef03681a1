"""Reads the sheet in which staff type extensions, excusals, overrides and marks."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar
from unicodedata import normalize

from ...course import Assignment
from ...course.reading import suggest
from ...errors import CourseError
from ...lms.matching import Directory
from ...lms.sheets import cells
from ...lms.sheets.reading import Sheet, heading, read_sheet
from ...lms.sheets.roster import SUMMARIES
from ...policy.decisions import (
    CLASS,
    ChooseAttempt,
    DecisionValue,
    Dismiss,
    Excuse,
    Extension,
    Mark,
    Override,
    Remark,
    Submitted,
)
from ...policy.flags import CAUSES
from ...policy.validation import MOST_BONUS, MOST_DAYS

T = TypeVar("T")
EVERY_CAUSE = "all"
_COLUMNS = ("student", "extension", "submitted", "days_late", "excused", "question", "score", "reason")
_OPTIONAL = ("attempt", "bonus", "dismiss", "decided_by")
_IGNORED = ("name", "note", "notes", "comment", "comments", "remarks")
_MOST_FAULTS = 10


@dataclass(frozen=True)
class SheetEntry:
    """One thing that a sheet says about one student. A `Dismiss` names a cause, and not one flag."""

    student: str
    value: DecisionValue
    staff_note: str = ""
    author: str = ""

    @property
    def key(self) -> tuple[str, str, str]:
        """Is equal for entries of which only one can stand."""
        return self.student, self.value.kind, self.value.key


def blank_sheet(assignment: Assignment) -> str:
    """Returns a sheet with only its header."""
    marked = [f"written_{name}" for name, question in assignment.written.items() if question.points]
    return ",".join([*_COLUMNS, *marked]) + "\n"


def read_adjustments(
    path: Path, assignment: Assignment, directory: Directory, strict: bool = True
) -> list[SheetEntry]:
    """Returns the sheet's entries, or raises one error that lists every faulty line.

    Unless `strict`, rows about somebody who is not in the class are left for later.
    """
    names = [*_COLUMNS, *_OPTIONAL, *(f"written_{name}" for name in assignment.written)]
    reader = _AdjustmentReader(assignment, directory, strict)
    read_rows(path, names, blank_sheet(assignment).strip(), reader.add)
    return list(reader.found.values())


def read_rows(path: Path, names: list[str], wanted: str, add: Callable[[dict[str, str]], None]) -> None:
    """Gives `add` each row's filled cells by column. Its ValueErrors become one error, with their lines."""
    columns = {heading(name): name for name in [*names, *_IGNORED]}
    sheet = read_sheet(path, lambda title: heading(title) in columns, wanted)
    titles = _titles(sheet, columns)
    faults, last = [], max(sheet.rows, default=0)
    for line, row in sheet.rows.items():
        filled = {t: cell.strip() for t, cell in zip(titles, row) if _is_filled(t, cell)}
        try:
            if filled and not (line == last and heading(filled.get("student", "")) in SUMMARIES):
                add(filled)
        except ValueError as fault:
            faults.append(str(sheet.error(line, str(fault))))
    if len(faults) > _MOST_FAULTS:
        faults[_MOST_FAULTS:] = [f"...and {len(faults) - _MOST_FAULTS} more."]
    if faults:
        raise CourseError("\n".join(faults))


def _is_filled(title: str, cell: str) -> bool:
    is_text = title in ("student", "reason", "decided_by", "same_as")
    return title not in _IGNORED and bool(cell.strip() if is_text else not cells.is_blank(cell))


def read_cell(row: dict[str, str], column: str, read: Callable[[str], T]) -> T:
    """Reads one cell. A ValueError gains the column's name and what was typed."""
    try:
        return read(row[column])
    except ValueError as fault:
        raise ValueError(f"{column} '{row[column]}' {fault}") from None


def read_days(text: str) -> float:
    """Reads a number of days, with or without the word."""
    return cells.number(_bare(text), MOST_DAYS)


def _titles(sheet: Sheet, columns: dict[str, str]) -> list[str]:
    titles = [columns.get(heading(title), "") for title in sheet.header]
    for position, (title, typed) in enumerate(zip(titles, sheet.header)):
        if not title and any(row[position].strip() for row in sheet.rows.values()):
            raise CourseError(
                f"{sheet.path} has an unknown column '{typed}'. {suggest(typed, columns.values())}"
            )
        if title and title in titles[:position]:
            raise CourseError(f"{sheet.path} has two columns called {title}. Keep one.")
    return titles


class _AdjustmentReader:
    def __init__(self, assignment: Assignment, directory: Directory, strict: bool) -> None:
        self.found: dict[tuple[str, str, str], SheetEntry] = {}
        self._assignment = assignment
        self._zone = assignment.course.config.timezone
        self._directory, self._strict = directory, strict
        self._points = {name: question.points for name, question in assignment.questions.items()}
        self._points |= {name: question.points for name, question in assignment.written.items()}

    def add(self, row: dict[str, str]) -> None:
        typed = row.get("student", "")
        if typed.casefold() in ("all", "*") and self._directory.find(typed) is None:
            if row.keys() - {"reason", "decided_by"} != {"student", "dismiss"}:
                raise ValueError(f"only the column dismiss can be given for '{typed}'.")
            student = CLASS
        elif self._strict or self._directory.find(typed):
            student = self._directory.require(typed)
        else:
            return
        reason = row.get("reason", "")
        values = list(self._values(row))
        if reason and not values:
            values = [("reason", Remark(reason))]
        for column, value in values:
            entry = SheetEntry(student, value, reason, row.get("decided_by", ""))
            earlier = self.found.setdefault(entry.key, entry)
            if earlier.value != value:
                raise ValueError(f"{column} '{row[column]}' contradicts another entry for this student.")
            if reason and not earlier.staff_note:
                self.found[entry.key] = entry
        if not self._assignment.due:
            self._refuse_days_beside_a_date(student)

    def _values(self, row: dict[str, str]) -> Iterator[tuple[str, DecisionValue]]:
        """Yields each decision in a row, with the column that holds it."""
        readers: dict[str, Callable[[str], DecisionValue]] = {
            "attempt": _attempt,
            "extension": self._extension,
            "submitted": lambda text: Submitted(at=cells.parse_datetime(text, self._zone, needs_time=True)),
            "days_late": lambda text: Submitted(days_late=read_days(text)),
            "excused": lambda text: Excuse(cells.yes(text)),
            "dismiss": _cause,
        }
        readers |= {f"written_{name}": self._score_reader(name) for name in self._assignment.written}
        readers["score"] = self._score_reader(self._question(row))
        bonus = "bonus" in row and read_cell(row, "bonus", cells.yes)
        for column, read in readers.items():
            if column in row:
                value = read_cell(row, column, read)
                yield (
                    column,
                    replace(value, bonus=True) if bonus and isinstance(value, Mark | Override) else value,
                )

    def _score_reader(self, question: str) -> Callable[[str], DecisionValue]:
        most = MOST_BONUS * (self._points[question] if question else self._assignment.most_points)
        if question in self._assignment.written:
            return lambda text: Mark(question, points=cells.number(text, most))
        return lambda text: Override(cells.number(text, most), question)

    def _refuse_days_beside_a_date(self, student: str) -> None:
        entries = [self.found.get((student, kind.kind, "")) for kind in (Extension, Submitted)]
        extension, submitted = (entry and entry.value for entry in entries)
        if not isinstance(extension, Extension) or not isinstance(submitted, Submitted):
            return
        if bool(extension.until) != bool(submitted.at):
            raise ValueError("grading.yml has no due date to count days from. Give both as dates or as days.")

    def _question(self, row: dict[str, str]) -> str:
        question = normalize("NFKC", row.get("question", "")).casefold().rstrip(".")
        if question and question not in self._points:
            raise ValueError(f"no question '{question}' counts. {suggest(question, self._points)}")
        if question in self._assignment.questions and "score" not in row:
            raise ValueError(f"the question {question} has no score.")
        if "score" in row and "reason" not in row and question not in self._assignment.written:
            raise ValueError("an override needs a reason.")
        return question

    def _extension(self, text: str) -> Extension:
        if re.fullmatch(r"[4-6]\d{4}([.,]\d+)?", text):
            raise ValueError(
                "is a spreadsheet's number for a date. Format the column as dates, and save again."
            )
        if cells.is_number(_bare(text)):
            return Extension(days=read_days(text))
        until, due = cells.parse_datetime(text, self._zone), self._assignment.due
        if due and until < due:
            raise ValueError(f"is before the due date, {due:%Y-%m-%d %H:%M}.")
        return Extension(until=until)


def _cause(text: str) -> Dismiss:
    causes = {heading(cause): cause for cause in CAUSES} | dict.fromkeys(
        ("all", "yes", "y", "x"), EVERY_CAUSE
    )
    if heading(text) not in causes:
        raise ValueError(f"is no cause of a flag. Give yes, or one of: {', '.join(CAUSES)}.")
    return Dismiss(causes[heading(text)])


def _attempt(text: str) -> ChooseAttempt:
    if not re.fullmatch(r"[1-9]\d{0,5}([.,]0+)?", text):
        raise ValueError("is not an attempt's number. `mlcourse log` lists them.")
    return ChooseAttempt(int(float(text.replace(",", "."))))


def _bare(days: str) -> str:
    return re.sub(r"(?i)\s*d(ays?)?$", "", days)
