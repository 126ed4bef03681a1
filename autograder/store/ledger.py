"""`staff/ledger.sqlite`: the attempts, the decisions and the folder's settings. It is only added to."""

import contextlib
import json
import os
import sqlite3
import threading
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ..errors import CourseError
from ..policy.decisions import CLASS, KINDS, Decision, DecisionContext
from .attempts import Attempt, in_order

FORMAT = 1
_TABLES = {
    "attempts": "student TEXT NOT NULL, attempt TEXT NOT NULL",
    "settings": "name TEXT NOT NULL, value TEXT NOT NULL",
    "decisions": "student TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, ruling TEXT, "
    "who TEXT NOT NULL, at TEXT NOT NULL, why TEXT NOT NULL, attempt INTEGER NOT NULL, basis TEXT NOT NULL, "
    "sheet TEXT NOT NULL, undoes INTEGER NOT NULL",
}
_WAIT_SECONDS = 60
_ATTEMPT, _BASIS = TypeAdapter(Attempt), TypeAdapter(DecisionContext)
_RULINGS: dict[str, TypeAdapter[Any]] = {name: TypeAdapter(kind) for name, kind in KINDS.items()}

Slots = dict[tuple[str, str], Decision]  # the latest entry for each kind and key


def ledger_path(out: Path) -> Path:
    """Returns where an output folder keeps its ledger."""
    return out / "staff" / "ledger.sqlite"


def ledger_position(out: Path) -> int:
    """Returns a number that grows with every addition to a folder's ledger, without reading it all."""
    with _connect(ledger_path(out)) as database:
        return sum(database.execute(f"SELECT max(id) FROM {name}").fetchone()[0] or 0 for name in _TABLES)


def ledger_setting(out: Path, name: str) -> Any:
    """Returns one setting of a folder's ledger, without reading it all."""
    with _connect(ledger_path(out)) as database:
        query = "SELECT value FROM settings WHERE name = ? ORDER BY id DESC LIMIT 1"
        row = database.execute(query, [name]).fetchone()
        return json.loads(row[0]) if row else None


@contextlib.contextmanager
def _connect(path: Path) -> Iterator[sqlite3.Connection]:
    """Opens a ledger for one operation, so that no connection crosses a thread or a fork."""
    try:
        address = f"{path.absolute().as_uri()}?mode=rw"
        with contextlib.closing(
            sqlite3.connect(address, timeout=_WAIT_SECONDS, isolation_level=None, uri=True)
        ) as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise CourseError(f"{path} is from a later release. Upgrade mlcourse to open it.")
            if version < FORMAT:
                raise sqlite3.DatabaseError("it is empty")
            database.execute("PRAGMA synchronous = EXTRA")
            yield database
    except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_READONLY")):
            raise CourseError(f"{path} could not be used ({error}). Put that right, and try again.") from None
        raise unusable(path, f"is damaged ({error})") from None


def unusable(path: Path, problem: str) -> CourseError:
    """Returns the error for a ledger that cannot be read, with the way back."""
    copy = _copy_path(path)
    way = f"copy {copy}, which the last run saved, to its place" if copy.exists() else "restore a backup"
    return CourseError(
        f"{path} {problem}. It holds the attempts and decisions: keep what is left, and {way}."
    )


def _copy_path(path: Path) -> Path:
    return path.with_name("ledger-copy.sqlite")


class Ledger:
    """The ledger's content, in memory. `refresh` takes in what other processes have added since."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = threading.RLock()  # hold it to read while other threads use this object
        self._database: sqlite3.Connection | None = None  # during a transaction
        self._forget()
        self.refresh()

    @classmethod
    @contextlib.contextmanager
    def create(cls, path: Path) -> Iterator["Ledger"]:
        """Yields a new ledger to fill. It appears at `path` whole or not at all."""
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.partial")
        for leftover in path.parent.glob(f"{partial.name}*"):
            leftover.unlink()
        with contextlib.closing(sqlite3.connect(partial)) as database:
            database.executescript(_schema())
        ledger = cls(partial)
        with ledger.transaction():
            yield ledger
        os.replace(partial, path)

    def _forget(self) -> None:
        self.settings: dict[str, Any] = {}
        self.attempts: dict[str, list[Attempt]] = {}  # by student, oldest first
        self.log: list[Decision] = []
        self.slots: dict[str, Slots] = {}  # by student
        self.unreadable: dict[str, dict[tuple[str, str], str]] = {}  # by student and slot: what is wrong
        self._seen = dict.fromkeys(_TABLES, 0)
        self.class_version = object()  # replaced whenever who is in the class may have changed

    @property
    def position(self) -> int:
        """A number that grows with every addition."""
        return sum(self._seen.values())

    def refresh(self) -> None:
        """Reads what has been added since the last call."""
        readers = {
            "settings": self._read_setting,
            "attempts": self._read_attempt,
            "decisions": self._read_decision,
        }
        with self.lock, self._reading() as database:
            for table, read in readers.items():
                query = f"SELECT * FROM {table} WHERE id > ? ORDER BY id"
                for row in database.execute(query, [self._seen[table]]).fetchall():
                    read(row)
                    self._seen[table] = row[0]

    @contextlib.contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        if self._database:
            yield self._database
            return
        with _connect(self.path) as database:
            database.execute("BEGIN")
            yield database

    def _read_setting(self, row: tuple[Any, ...]) -> None:
        _, name, value = row
        self.settings[name] = json.loads(value)
        if name == "roster":
            self.class_version = object()

    def _read_attempt(self, row: tuple[Any, ...]) -> None:
        id, student, text = row
        self.class_version = object()
        own = self.attempts.setdefault(student, [])
        try:
            attempt = _ATTEMPT.validate_json(text)
        except ValueError:
            self.unreadable.setdefault(student, {})["", str(id)] = f"row {id} of the attempts"
            return
        others = [other for other in own if other.number != attempt.number]
        self.attempts[student] = in_order([*others, attempt])

    def _read_decision(self, row: tuple[Any, ...]) -> None:
        id, student, kind, key, ruling, by, at, why, attempt, basis, sheet, undoes = row
        try:
            decision = Decision(
                student=student,
                kind=kind,
                key=key,
                ruling=None if ruling is None else _RULINGS[kind].validate_json(ruling),
                by=by,
                at=datetime.fromisoformat(at),
                why=why,
                attempt=attempt,
                basis=_BASIS.validate_json(basis),
                sheet=sheet,
                undoes=undoes,
                id=id,
            )
        except (KeyError, ValueError, TypeError):
            self.unreadable.setdefault(student, {})[kind, key] = f"decision {id} ({kind})"
            return
        self.unreadable.get(student, {}).pop((kind, key), None)
        self.log.append(decision)
        self.slots.setdefault(student, {})[kind, key] = decision
        if kind == "match":
            self.class_version = object()

    def faults(self, *students: str) -> list[str]:
        """Names the entries about these students, or about the class, that cannot be read."""
        return [text for id in {CLASS, *students} for text in self.unreadable.get(id, {}).values()]

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Keeps other writers out. What is added inside is on disk when it ends, or none of it is."""
        with self.lock:
            if self._database:
                yield
                return
            with _connect(self.path) as database:
                database.execute("BEGIN IMMEDIATE")
                self._database = database
                try:
                    self.refresh()
                    yield
                    database.execute("COMMIT")
                except BaseException:
                    self._database = None
                    if database.total_changes:
                        database.rollback()
                        self._forget()
                        self.refresh()
                    raise
                finally:
                    self._database = None

    def _insert(self, table: str, rows: list[list[Any]]) -> None:
        if not rows:
            return
        with self.transaction():
            assert self._database
            self._database.executemany(f"INSERT INTO {table} VALUES (NULL{', ?' * len(rows[0])})", rows)
            self.refresh()

    def set(self, settings: dict[str, Any]) -> None:
        """Adds those of the settings that have changed."""
        changed = [name for name, value in settings.items() if self.settings.get(name) != value]
        self._insert("settings", [[name, json.dumps(settings[name])] for name in changed])

    def keep(self, attempts: list[Attempt]) -> None:
        """Adds attempts. One with the number of an earlier one stands for it from now on."""
        self._insert("attempts", [[a.student.id, _ATTEMPT.dump_json(a).decode()] for a in attempts])

    def append(self, decisions: list[Decision]) -> list[Decision]:
        """Adds decisions, and returns them with their ids."""
        with self.transaction():
            first = self._seen["decisions"] + 1
            self._insert("decisions", [_decision_row(decision) for decision in decisions])
        return [replace(decision, id=id) for id, decision in enumerate(decisions, first)]

    def save_copy(self) -> None:
        """Saves a second copy beside the ledger, to go back to if the first is damaged."""
        copy = _copy_path(self.path)
        partial = copy.with_name(f".{copy.name}.partial")
        for leftover in copy.parent.glob(f"{partial.name}*"):
            leftover.unlink()
        with _connect(self.path) as database, contextlib.closing(sqlite3.connect(partial)) as target:
            database.backup(target)
        os.replace(partial, copy)


def _decision_row(decision: Decision) -> list[Any]:
    ruling = None
    if decision.ruling:
        adapter = _RULINGS[decision.kind]
        ruling = adapter.dump_json(decision.ruling).decode()
        adapter.validate_json(ruling)  # nothing is written that could not be read back
    return [
        decision.student,
        decision.kind,
        decision.key,
        ruling,
        decision.by,
        decision.at.isoformat(),
        decision.why,
        decision.attempt,
        _BASIS.dump_json(decision.basis).decode(),
        decision.sheet,
        decision.undoes,
    ]


def _schema() -> str:
    statements = ["BEGIN"]
    for table, columns in _TABLES.items():
        statements.append(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {columns})")
        statements += [
            f"CREATE TRIGGER {table}_{change.lower()} BEFORE {change} ON {table} "
            "BEGIN SELECT RAISE(ABORT, 'the ledger is only added to'); END"
            for change in ("UPDATE", "DELETE")
        ]
    return ";\n".join([*statements, f"PRAGMA user_version = {FORMAT}", "COMMIT"])
