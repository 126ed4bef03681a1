"""Reads the sheet in which staff type extensions, excusals, overrides and marks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

from ..course import Assignment
from ..course.reading import suggest
from ..errors import CourseError
from ..lms.matching import id_key, without_zeros
from ..lms.sheets import cells
from ..lms.sheets.reading import Sheet, heading, read_sheet
from ..policy.decisions import (
    ChooseAttempt,
    DecisionValue,
    Excuse,
    Extension,
    Mark,
    Memo,
    Override,
    Submitted,
)
from .enrolment import Enrolment

T = TypeVar("T")
REMARK = "remark"  # the topic of a memo that holds a reason given on a row of its own
_COLUMNS = ("student", "extension", "submitted", "days_late", "excused", "question", "score", "reason")
_OPTIONAL = ("attempt", "decided_by")
_IGNORED = ("name", "note", "notes", "comment", "comments", "remarks")
_THOUSANDS = re.compile(r"\d{1,3}([,.\s]\d{3})+")  # an id that a spreadsheet took for an amount
_MOST_DAYS = 365
_MOST_FAULTS = 10


@dataclass(frozen=True)
class SheetEntry:
    """One thing that a sheet says about one student."""

    student: str
    ruling: DecisionValue
    why: str = ""
    by: str = ""

    @property
    def slot(self) -> tuple[str, str, str]:
        """Where it goes in the log."""
        return self.student, self.ruling.kind, self.ruling.key


def blank_sheet(assignment: Assignment) -> str:
    """Returns a sheet with only its header."""
    marked = [f"written_{name}" for name, question in assignment.written.items() if question.points]
    return ",".join([*_COLUMNS, *marked]) + "\n"


def read_adjustments(path: Path, assignment: Assignment, seats: Iterable[Enrolment]) -> list[SheetEntry]:
    """Returns the sheet's entries, or raises one error that lists every faulty line."""
    names = [*_COLUMNS, *_OPTIONAL, *(f"written_{name}" for name in assignment.written)]
    reader = _AdjustmentReader(assignment, seats)
    read_rows(path, names, blank_sheet(assignment).strip(), reader.add)
    return list(reader.found.values())


def read_rows(path: Path, names: list[str], wanted: str, add: Callable[[dict[str, str]], None]) -> None:
    """Gives `add` each row's filled cells by column. Its ValueErrors become one error, with their lines."""
    columns = {heading(name): name for name in [*names, *_IGNORED]}
    sheet = read_sheet(path, lambda title: heading(title) in columns, wanted)
    titles = _titles(sheet, columns)
    faults = []
    for line, row in sheet.rows.items():
        filled = {t: cell.strip() for t, cell in zip(titles, row) if cell.strip() and t not in _IGNORED}
        try:
            if filled:
                add(filled)
        except ValueError as fault:
            faults.append(str(sheet.error(line, str(fault))))
    if len(faults) > _MOST_FAULTS:
        faults[_MOST_FAULTS:] = [f"...and {len(faults) - _MOST_FAULTS} more."]
    if faults:
        raise CourseError("\n".join(faults))


def read_cell(row: dict[str, str], column: str, read: Callable[[str], T]) -> T:
    """Reads one cell. A ValueError gains the column's name and what was typed."""
    try:
        return read(row[column])
    except ValueError as fault:
        raise ValueError(f"{column} '{row[column]}' {fault}") from None


def read_days(text: str) -> float:
    """Reads a number of days, with or without the word."""
    return cells.number(_bare(text), _MOST_DAYS)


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


class Directory:
    """Finds a student by any of their ids, as someone would type it."""

    def __init__(self, seats: Iterable[Enrolment]) -> None:
        self._owners: dict[tuple[str, str], set[str]] = defaultdict(set)
        for seat in seats:
            self._owners["id", id_key(seat.id)].add(seat.id)
            for text in (seat.id, *seat.other_ids):
                self._owners["any", id_key(text)].add(seat.id)
                self._owners["number", without_zeros(text)].add(seat.id)

    def find(self, text: str) -> str | None:
        """Returns the id in grades.csv, or None for a stranger. Raises ValueError if two people fit."""
        if not text:
            raise ValueError("the student is missing. Give the id from grades.csv.")
        number = re.sub(r"\D", "", text) if _THOUSANDS.fullmatch(text) else text
        keys = (("id", id_key(text)), ("any", id_key(text)), ("number", without_zeros(number)))
        owners = next((self._owners[key] for key in keys if key in self._owners), set())
        if len(owners) > 1:
            raise ValueError(f"'{text}' could be {' or '.join(sorted(owners))}. Give the id from grades.csv.")
        return min(owners, default=None)

    def require(self, text: str) -> str:
        """Returns the id in grades.csv, or raises ValueError."""
        if (student := self.find(text)) is None:
            fix = "Give the id from grades.csv; someone who submitted nothing needs --roster."
            ids = {id for owners in self._owners.values() for id in owners}
            near = [f"Did you mean '{id}'?" for id in get_close_matches(text, ids, n=1) if not id.isdigit()]
            raise ValueError(" ".join([f"no student has the id '{text}'.", *near, fix]))
        return student


class _AdjustmentReader:
    def __init__(self, assignment: Assignment, seats: Iterable[Enrolment]) -> None:
        self.found: dict[tuple[str, str, str], SheetEntry] = {}
        self._assignment = assignment
        self._zone = assignment.course.config.timezone
        self._directory = Directory(seats)
        self._points = {name: question.points for name, question in assignment.questions.items()}
        self._points |= {name: question.points for name, question in assignment.written.items()}

    def add(self, row: dict[str, str]) -> None:
        student = self._directory.require(row.get("student", ""))
        why = row.get("reason", "")
        rulings = list(self._rulings(row))
        if why and not rulings:
            rulings = [("reason", Memo(REMARK, why))]
        for column, ruling in rulings:
            entry = SheetEntry(student, ruling, why, row.get("decided_by", ""))
            earlier = self.found.setdefault(entry.slot, entry)
            if earlier.ruling != ruling:
                raise ValueError(f"{column} '{row[column]}' contradicts another entry for this student.")
            if why and not earlier.why:
                self.found[entry.slot] = entry
        if not self._assignment.due:
            self._refuse_days_beside_a_date(student)

    def _rulings(self, row: dict[str, str]) -> Iterator[tuple[str, DecisionValue]]:
        """Yields each ruling in a row, with the column that holds it."""
        readers: dict[str, Callable[[str], DecisionValue]] = {
            "attempt": _attempt,
            "extension": self._extension,
            "submitted": lambda text: Submitted(at=cells.parse_datetime(text, self._zone, needs_time=True)),
            "days_late": lambda text: Submitted(days_late=read_days(text)),
            "excused": lambda text: Excuse(cells.yes(text)),
        }
        readers |= {f"written_{name}": self._score_reader(name) for name in self._assignment.written}
        readers["score"] = self._score_reader(self._question(row))
        for column, read in readers.items():
            if column in row:
                yield column, read_cell(row, column, read)

    def _score_reader(self, question: str) -> Callable[[str], DecisionValue]:
        if question in self._assignment.written:
            return lambda text: Mark(question, points=cells.number(text, self._points[question]))
        most = self._points[question] if question else round(sum(self._points.values()), 4)
        return lambda text: Override(cells.number(text, most), question)

    def _refuse_days_beside_a_date(self, student: str) -> None:
        entries = [self.found.get((student, kind.kind, "")) for kind in (Extension, Submitted)]
        extension, submitted = (entry and entry.ruling for entry in entries)
        if not isinstance(extension, Extension) or not isinstance(submitted, Submitted):
            return
        if bool(extension.until) != bool(submitted.at):
            raise ValueError("grading.yml has no due date to count days from. Give both as dates or as days.")

    def _question(self, row: dict[str, str]) -> str:
        question = row.get("question", "").casefold()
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


def _attempt(text: str) -> ChooseAttempt:
    if not re.fullmatch(r"[1-9]\d{0,5}([.,]0+)?", text):
        raise ValueError("is not an attempt's number. `mlcourse log` lists them.")
    return ChooseAttempt(int(float(text.replace(",", "."))))


def _bare(days: str) -> str:
    return re.sub(r"(?i)\s*d(ays?)?$", "", days)
