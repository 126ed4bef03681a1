"""Gives an output folder its ledger: an empty one, or one made from what the first release wrote.

The first release's files are only read, and the ledger appears in one step, so an interruption costs nothing.
"""

import base64
import contextlib
import hashlib
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeVar

from filelock import FileLock

from ..course.work import Work
from ..errors import CourseError
from ..lms.downloads.records import Student
from ..policy.decisions import CLASS, Decision, Release
from ..policy.results import Record
from .attempts import Attempt
from .folder import Damaged, Run, Store, folder_name, read_json
from .ledger import Ledger, ledger_path, ledger_setting, unusable

T = TypeVar("T")
DEFAULT_SHEET = "adjustments.csv"
LOST = Work(None, "The first release's record of this work could not be read.")


@dataclass(frozen=True)
class _OldSources:
    roster: str = ""
    sheet: str = DEFAULT_SHEET
    format: Literal[1] = 1


@dataclass(frozen=True)
class _OldRow:
    student: str
    name: str
    status: str
    shares: str = ""


@dataclass(frozen=True)
class _OldBook:
    assignment: str
    rows: list[_OldRow]
    sources: _OldSources
    positions: dict[str, int] = field(default_factory=dict)  # only a folder with a ledger has these
    format: Literal[1] = 1


def assignment_of(out: Path) -> str | None:
    """Returns the id of the assignment whose output folder this is, or None if it is not one."""
    if ledger_path(out).exists():
        return str(ledger_setting(out, "assignment"))
    if run := _if_whole(out / "staff" / "run.json", Run):
        return run.assignment
    book = _if_whole(out / "staff" / "book.json", _OldBook)
    return book.assignment if book and (out / "staff" / "records").exists() else None


def open_ledger(out: Path, assignment: str, course: Path) -> Ledger:
    """Opens the ledger of the output folder for `assignment`, and makes it first if there is none."""
    path = ledger_path(out)
    if (found := assignment_of(out)) not in (None, assignment):
        raise CourseError(f"{out} holds grades for {found}. Choose another --out.")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.parent / ".ledger.lock"):
            if not path.exists():
                _create(Store(out), assignment, course)
    return Ledger(path)


def _create(store: Store, assignment: str, course: Path) -> None:
    path = ledger_path(store.root)
    book = _if_whole(path.with_name("book.json"), _OldBook)
    if path.with_name("ledger-copy.sqlite").exists() or (book and book.positions):
        raise unusable(path, "is gone")
    with Ledger.create(path) as ledger:
        ledger.set({"assignment": assignment, "course": str(course)})
        _migrate(store, ledger)


def _migrate(store: Store, ledger: Ledger) -> None:
    """Each of the first release's files stands in for another that is damaged or gone."""
    staff = store.root / "staff"
    run, book = _if_whole(staff / "run.json", Run), _if_whole(staff / "book.json", _OldBook)
    sources = _if_whole(staff / "sources.json", _OldSources) or (book.sources if book else _OldSources())
    rows = book.rows if book else []
    students = dict.fromkeys(run.students, "") if run else {}
    for row in rows:
        if row.student in students or (not row.shares and row.status not in ("missing", "excused")):
            students[row.student] = row.name
    attempts = {}
    for path in sorted((staff / "records").glob("*.json")):
        if (record := _if_whole(path, Record)) and path.stem == folder_name(record.student.id):
            attempts[record.student.id] = from_record(store, record)
        elif path.stem not in map(folder_name, students):
            students[path.stem] = ""
    now = datetime.now(UTC)
    lost = {id: Attempt(Student(id, name), 1, {}, now, work=LOST) for id, name in students.items()}
    ledger.keep(list((lost | attempts).values()))
    ledger.set({"sheets": [sources.sheet]})
    if sources.sheet != DEFAULT_SHEET and (own := store.root / DEFAULT_SHEET).is_file():
        ledger.set({"ignored sheet": hashlib.sha256(own.read_bytes()).hexdigest()})
    if (copy := staff / "roster.csv").is_file():
        ledger.set({"roster": base64.b64encode(copy.read_bytes()).decode(), "roster path": sources.roster})
    if run:
        ledger.set({"source": run.source, "set aside": run.set_aside})
    if run and run.released:
        ledger.append([Decision(CLASS, Release.kind, "", Release(), "the first release", now)])


def from_record(store: Store, record: Record) -> Attempt:
    """Makes an attempt from the code and answers that the first release kept in a record."""
    work, texts = record.work, {}
    if work.code:
        texts = {work.code.filename: work.code.source} | work.code.helpers
    if work.written:
        texts["answers.md"] = work.written
    files = {name: store.vault.put(text.encode("utf-8", "replace")) for name, text in texts.items()}
    return Attempt(record.student, 1, files, record.graded_at, work=work)


def with_original_files(migrated: Attempt, arrived: Attempt, work: Work) -> Attempt | None:
    """Returns a migrated attempt with its real files, if `arrived`, which holds `work`, is that attempt."""
    old = migrated.work
    times = {migrated.student.submitted_at, arrived.student.submitted_at} - {None}
    if old is None or old == LOST or len(times) > 1:
        return None
    if old.code and work.code:
        same = old.code.source == work.code.source and old.code.helpers.items() <= work.code.helpers.items()
    else:
        same = old.code == work.code
    if not same or old.written not in ("", work.written):
        return None
    return replace(migrated, files=arrived.files, left_out=arrived.left_out, work=None)


def _if_whole(path: Path, kind: type[T]) -> T | None:
    with contextlib.suppress(Damaged):
        return read_json(path, kind)
    return None
