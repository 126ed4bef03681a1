"""Tells whether the rows that a folder last wrote still hold, so that a term need not work them out again."""

import hashlib
import os
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from ..course import Assignment
from ..policy.grade import Grade, Row
from ..store.folder import FileStamp, Store, file_stamp, folder_name
from . import state
from .slip_days import by_due_date

_ONLY_IN_TOTALS = {"letters", "drop_lowest", "outside"}


def stamp(assignment: Assignment, rows: Iterable[Row], record_stamp: Callable[[str], FileStamp]) -> str:
    """Returns a digest of what rows depend on beside the ledgers: the settings, the records and this code."""
    course = assignment.course
    order = by_due_date(course)
    general = course.config.model_dump_json(exclude={"assignments": True, "term": _ONLY_IN_TOTALS})
    upto = order[: [other.id for other in order].index(assignment.id) + 1]
    settings = [(other.id, other.config.model_dump_json(exclude={"weight"})) for other in upto]
    records = [record_stamp(row.submission) for row in rows if row.submission]
    return hashlib.sha256(repr((_code(), general, settings, records)).encode()).hexdigest()


@cache
def _code() -> str:
    return hashlib.sha256(
        b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))
    ).hexdigest()


def expiry(grades: Iterable[Grade]) -> datetime | None:
    """Returns when rows must be worked out again because of the clock, or of a fault that may be mended."""
    kinds = {flag.kind for grade in grades for flag in grade.flags}
    if "unreadable" in kinds:
        return datetime.now(UTC)
    return datetime.now(UTC) + timedelta(minutes=10) if "awaited" in kinds else None


def current_book(assignment: Assignment, out: Path, earlier: list[Path]) -> state.Book | None:
    """Returns the saved rows, if nothing behind them has changed and every file made from them is there.

    `earlier` lists the folders whose slip days come before this one's.
    """
    saved, store = state.saved_book(out), Store(out)
    if saved is None or (saved.expires and saved.expires <= datetime.now(UTC)):
        return None
    if saved.positions.keys() != {os.path.relpath(f.resolve(), out.resolve()) for f in [out, *earlier]}:
        return None
    sheets = saved.sources.other_sheets | {saved.sources.sheet: saved.sources.sheet_digest}
    if any(
        state.digest(out / name) != seen
        for name, seen in (sheets | {"grades.csv": saved.grades_digest}).items()
    ):
        return None
    if state.is_behind(out, saved) or not (out / "report.html").exists() or _lacks_pages(out, saved.rows):
        return None
    now = stamp(assignment, saved.rows, lambda submission: file_stamp(store.record_path(submission)))
    return saved if now == saved.stamp else None


def _lacks_pages(out: Path, rows: list[Row]) -> bool:
    students = os.fspath(out / "students")
    folders = [
        os.path.join(students, folder_name(r.student))
        for r in rows
        if r.submission and r.raw_score is not None
    ]
    names = ("feedback.html", "results.json")
    return not all(os.path.exists(os.path.join(folder, name)) for folder in folders for name in names)
