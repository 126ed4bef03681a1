"""The sheet in which staff record extensions, excusals, overrides and marks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from ..course import Assignment
from ..course.reading import suggest
from ..errors import CourseError
from . import cells
from .enrolment import Enrolment
from .matching import id_key, without_zeros
from .sheets import Sheet, heading, read_sheet

_COLUMNS = ("student", "extension", "submitted", "days_late", "excused", "question", "score", "reason")
_IGNORED = ("name", "note", "notes", "comment", "comments", "remarks")
_MOST_DAYS = 365


@dataclass
class Adjustment:
    """All that the sheet says about one student."""

    extension: datetime | timedelta | None = None
    submitted: datetime | timedelta | None = None  # a span counts from the assignment's own due date
    excused: bool | None = None
    score: float | None = None
    questions: dict[str, float] = field(default_factory=dict)
    reasons: list[str] = field(default_factory=list)


def blank_sheet(assignment: Assignment) -> str:
    marked = [f"written_{name}" for name, question in assignment.config.written.items() if question.points]
    return ",".join([*_COLUMNS, *marked]) + "\n"


def read_adjustments(path: Path, assignment: Assignment, seats: Iterable[Enrolment]) -> dict[str, Adjustment]:
    """Raises one error that lists every faulty line."""
    names = [*_COLUMNS, *(f"written_{name}" for name in assignment.config.written), *_IGNORED]
    columns = {heading(name): name for name in names}
    sheet = read_sheet(path, lambda title: heading(title) in columns, blank_sheet(assignment).strip())
    titles = _titles(sheet, columns)
    reader, faults = _Reader(assignment, seats), []
    for line, row in sheet.rows.items():
        try:
            reader.add(
                {t: cell.strip() for t, cell in zip(titles, row) if cell.strip() and t not in _IGNORED}
            )
        except ValueError as fault:
            faults.append(str(sheet.error(line, str(fault))))
    if faults:
        raise CourseError("\n".join(faults[:10] + [f"...and {len(faults) - 10} more."] * (len(faults) > 10)))
    return dict(reader.found)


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


class _Reader:
    def __init__(self, assignment: Assignment, seats: Iterable[Enrolment]) -> None:
        self.found: dict[str, Adjustment] = defaultdict(Adjustment)
        self._assignment, self._zone = assignment, assignment.course.config.timezone
        self._points = {name: question.points for name, question in assignment.questions.items()}
        self._points |= {name: question.points for name, question in assignment.config.written.items()}
        self._owners: dict[tuple[str, str], set[str]] = defaultdict(set)
        for seat in seats:
            self._owners["id", id_key(seat.id)].add(seat.id)
            for text in (seat.id, *seat.other_ids):
                self._owners["any", id_key(text)].add(seat.id)
                self._owners["number", without_zeros(text)].add(seat.id)

    def add(self, row: dict[str, str]) -> None:
        if not row:
            return
        own = self.found[self._student(row.get("student", ""))]

        def take(column: str, into: dict[str, Any], key: str, read: Callable[[str], object]) -> None:
            if column not in row:
                return
            try:
                value = read(row[column])
            except ValueError as fault:
                raise ValueError(f"{column} '{row[column]}' {fault}") from None
            if into.get(key) not in (None, value):
                raise ValueError(f"{column} '{row[column]}' contradicts another entry for this student.")
            into[key] = value

        def mark(column: str, question: str) -> None:
            take(column, own.questions, question, lambda text: cells.number(text, self._points[question]))

        take("extension", vars(own), "extension", self._extension)
        take(
            "submitted", vars(own), "submitted", lambda text: cells.moment(text, self._zone, needs_time=True)
        )
        take("days_late", vars(own), "submitted", _days)
        take("excused", vars(own), "excused", cells.yes)
        for name in self._assignment.config.written:
            mark(f"written_{name}", name)
        if question := self._question(row):
            mark("score", question)
        else:
            take("score", vars(own), "score", lambda text: cells.number(text, self._assignment.max_score))
        if not self._assignment.due and {type(own.extension), type(own.submitted)} == {datetime, timedelta}:
            raise ValueError("grading.yml has no due date to count days from. Give both as dates or as days.")
        if "reason" in row and row["reason"] not in own.reasons:
            own.reasons.append(row["reason"])

    def _student(self, text: str) -> str:
        if not text:
            raise ValueError("the student is missing. Give the id from grades.csv.")
        keys = (("id", id_key(text)), ("any", id_key(text)), ("number", without_zeros(text)))
        owners = next((self._owners[key] for key in keys if key in self._owners), set())
        if len(owners) > 1:
            raise ValueError(f"'{text}' could be {' or '.join(sorted(owners))}. Give the id from grades.csv.")
        if not owners:
            fix = "Give the id from grades.csv; someone who submitted nothing needs --roster."
            raise ValueError(f"no student has the id '{text}'. {fix}")
        return min(owners)

    def _question(self, row: dict[str, str]) -> str:
        question = row.get("question", "").casefold()
        if question and question not in self._points:
            raise ValueError(f"no question '{question}' counts. {suggest(question, self._points)}")
        if question in self._assignment.questions and "score" not in row:
            raise ValueError(f"the question {question} has no score.")
        if "score" in row and "reason" not in row and question not in self._assignment.config.written:
            raise ValueError("an override needs a reason.")
        return question

    def _extension(self, text: str) -> datetime | timedelta:
        if re.fullmatch(r"[4-6]\d{4}([.,]\d+)?", text):
            raise ValueError(
                "is a spreadsheet's number for a date. Format the column as dates, and save again."
            )
        if cells.is_number(_bare(text)):
            return _days(text)
        until, due = cells.moment(text, self._zone), self._assignment.due
        if due and until < due:
            raise ValueError(f"is before the due date, {due:%Y-%m-%d %H:%M}.")
        return until


def _bare(days: str) -> str:
    return re.sub(r"(?i)\s*d(ays?)?$", "", days)


def _days(text: str) -> timedelta:
    return timedelta(days=cells.number(_bare(text), _MOST_DAYS))
