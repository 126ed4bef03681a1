"""Checks a SQLite database, and keeps copies of it that follow the decisions."""

import contextlib
import logging
import os
import sqlite3
import threading
import time
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from ..errors import CourseError

FOLDER = "backups"
_NEWEST, _HOURS, _DAYS = 3, 3, 5  # kept: the newest few, and the last of each recent hour and day in use
_REST = 9  # times as long as a copy took, before the next
log = logging.getLogger(__name__)


class Damaged(CourseError):
    """A database is gone, or no longer holds what was written to it."""


def require_whole(path: Path) -> None:
    """Raises `Damaged` if the database is, and another `CourseError` if it merely cannot be opened."""
    with _reading(path) as database:
        _check(path, database)


def explained(path: Path, error: sqlite3.Error) -> CourseError:
    """Returns the error to show for one of SQLite's."""
    if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return _damaged(path, f"is damaged ({error})")
    return CourseError(
        f"{path} could not be used ({error}). Check that the disk has room, that you may write there, and "
        "that it is a local disk on which files can be locked. Then try again."
    )


def save(path: Path) -> None:
    """Adds a copy to the backups, unless the database is damaged, and thins out the older copies."""
    folder = path.with_name(FOLDER)
    folder.mkdir(exist_ok=True)
    partial = folder / f".{uuid.uuid4().hex}.partial"
    try:
        with contextlib.closing(sqlite3.connect(partial)) as copy:
            with _reading(path) as database:
                taken = datetime.now(UTC)
                database.backup(copy)
            _check(path, copy)
        os.replace(partial, folder / f"term-{taken:%Y-%m-%d-%H%M%S-%f}.sqlite")
    finally:
        partial.unlink(missing_ok=True)
    copies = _copies(path)
    kept = set(copies[-_NEWEST:])
    for length, count in ((len("term-2000-01-01-00"), _HOURS), (len("term-2000-01-01"), _DAYS)):
        kept.update(list({copy.name[:length]: copy for copy in copies}.values())[-count:])
    for old in set(copies) - kept:
        old.unlink(missing_ok=True)


class BackgroundBackups:
    """Saves a copy soon after each request for one, without making anybody wait."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._is_wanted = False
        self._thread: threading.Thread | None = None

    def request(self) -> None:
        """Has a copy taken of the database as it is now, or later. The process waits for it to end."""
        with self._lock:
            self._is_wanted = True
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="backup", daemon=False)
                self._thread.start()

    def _run(self) -> None:
        while self._take_request():
            start = time.thread_time()
            try:
                save(self._path)
            except (CourseError, OSError) as error:
                log.error("No backup was saved. %s", error)
            time.sleep(_REST * (time.thread_time() - start))

    def _take_request(self) -> bool:
        with self._lock:
            was_wanted, self._is_wanted = self._is_wanted, False
            if not was_wanted:
                self._thread = None
            return was_wanted


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Opens a database that has its full length, and keeps writers out."""
    if not os.path.lexists(path):
        raise _damaged(path, "is gone")
    if not os.access(path, os.R_OK):
        raise CourseError(f"{path} could not be opened: you do not have permission to read it.")
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            database.execute("BEGIN")
            tables = database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
            pages, size = (database.execute(f"PRAGMA page_{n}").fetchone()[0] for n in ("count", "size"))
            if not tables or path.stat().st_size < pages * size:
                raise _damaged(path, "is damaged (it has been cut short)")
            yield database
    except sqlite3.Error as error:
        raise explained(path, error) from None


def _check(path: Path, database: sqlite3.Connection) -> None:
    try:
        verdict = database.execute("PRAGMA integrity_check(1)").fetchone()[0]
    except sqlite3.Error as error:
        raise explained(path, error) from None
    if verdict != "ok":
        raise _damaged(path, f"is damaged ({verdict.splitlines()[-1]})")


def _copies(path: Path) -> list[Path]:
    return sorted(path.with_name(FOLDER).glob("term-*.sqlite"))


def _damaged(path: Path, problem: str) -> Damaged:
    copies = _copies(path)
    way = f"copy the newest backup, {copies[-1]}, to its place" if copies else "restore a backup"
    return Damaged(f"{path} {problem}. It holds the attempts and decisions: keep what is left, and {way}.")
