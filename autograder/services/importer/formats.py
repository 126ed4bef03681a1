"""Reads the output folders of releases 0.1.0 (records) and 0.2.0 (records and a ledger)."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...course.work import Work
from ...db import backups, rows
from ...errors import CourseError
from ...files import folder_name
from ...policy.results import Record
from ..folders import label_of

Json = dict[str, Any]


@dataclass
class Ledger:
    """The content of `staff/ledger.sqlite`."""

    settings: Json = field(default_factory=dict)
    attempts: dict[str, dict[int, Json]] = field(default_factory=dict)  # by student and number
    decisions: list[Json] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)  # by student, what is lost


def read_json(path: Path) -> Json | None:
    """Reads a file of format 1. Returns None if it is gone or damaged, and refuses a later format."""
    try:
        value = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    if isinstance(value, dict) and isinstance(version := value.get("format"), int) and version > 1:
        raise CourseError(f"{path} is from a later release (format {version}). Upgrade mlcourse.")
    return value if isinstance(value, dict) else None


def assignment_of(out: Path) -> str | None:
    """Returns the assignment of an earlier release's output folder that is still to be imported.

    That is "" if the folder is too damaged to say, and None if it is no such folder.
    """
    staff = out / "staff"
    if not any((staff / name).exists() for name in ("ledger.sqlite", "ledger-copy.sqlite", "records")):
        return None
    if label_of(out):
        return None
    for name in ("run.json", "book.json"):
        with contextlib.suppress(CourseError, OSError):
            if id := (read_json(staff / name) or {}).get("assignment"):
                return str(id)
    return str(_setting(out, "assignment") or "")


def remembered_course(out: Path) -> Path | None:
    """Returns the folder of the course that release 0.2.0 last graded with."""
    return Path(place) if (place := _setting(out, "course")) else None


def _setting(out: Path, name: str) -> Any:
    for path in filter(Path.is_file, (out / "staff" / "ledger.sqlite", out / "staff" / "ledger-copy.sqlite")):
        with (
            contextlib.suppress(sqlite3.Error, ValueError, TypeError),
            contextlib.closing(sqlite3.connect(path)) as db,
        ):
            query = "SELECT value FROM settings WHERE name = ? ORDER BY id DESC"
            return json.loads(db.execute(query, [name]).fetchone()[0])
    return None


def read_ledger(out: Path) -> Ledger | None:
    """Returns a folder's ledger, or None for a folder of the first release, which had none."""
    path, copy = out / "staff" / "ledger.sqlite", out / "staff" / "ledger-copy.sqlite"
    if (
        not path.exists()
        and not copy.exists()
        and not (read_json(path.with_name("book.json")) or {}).get("positions")
    ):
        return None
    try:
        backups.require_whole(path)
    except backups.Damaged as error:
        problem = str(error).partition(" It holds")[0]
        way = (
            f"copy {copy} to its place, and enter again what was decided since"
            if copy.exists()
            else "restore a backup"
        )
        raise CourseError(
            f"{problem} It holds the attempts and decisions: keep what is left, and {way}."
        ) from None
    ledger = Ledger()
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.row_factory = sqlite3.Row
        database.execute("BEGIN")
        if database.execute("PRAGMA user_version").fetchone()[0] > 1:
            raise CourseError(f"{path} is from a later release. Upgrade mlcourse to open it.")
        for _, name, value in database.execute("SELECT * FROM settings ORDER BY id"):
            try:
                ledger.settings[name] = json.loads(value)
            except ValueError:
                raise CourseError(f"In {path}, the setting '{name}' is damaged. Restore a backup.") from None
        for id, student, text in database.execute("SELECT * FROM attempts ORDER BY id"):
            own = ledger.attempts.setdefault(student, {})
            try:
                attempt = json.loads(text)
                own[attempt["number"]] = attempt | {
                    key: attempt[key] for key in ("student", "files", "kept_at")
                }
            except (ValueError, KeyError, TypeError):
                ledger.unreadable[student] = f"Row {id} of the attempts in {path} is damaged."
        ledger.decisions = [dict(row) for row in database.execute("SELECT * FROM decisions ORDER BY id")]
    return ledger


def read_record(out: Path, student: str) -> tuple[Json, Record] | None:
    """Returns a student's record as it was written and as it is now held, unless it is gone or damaged."""
    return _record(out / "staff" / "records" / f"{folder_name(student)}.json")


def _record(path: Path) -> tuple[Json, Record] | None:
    if (raw := read_json(path)) is None:
        return None
    try:
        for question in raw["result"]["questions"].values():
            question["outcome"] = question.pop("attempt")
        record = rows.adapter(Record).validate_python({"work": raw["work"], "result": raw["result"]})
        is_whole = folder_name(raw["student"]["id"]) == path.stem and raw["graded_at"] and raw["inputs"]
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    return (raw, record) if is_whole else None


def records_in(out: Path) -> Iterator[Json]:
    """Yields every record that can be read, as it was written."""
    for path in sorted((out / "staff" / "records").glob("*.json")):
        if found := _record(path):
            yield found[0]


def earlier_work(out: Path) -> dict[str, Work]:
    """Returns each student's last work."""
    return {raw["student"]["id"]: rows.adapter(Work).validate_python(raw["work"]) for raw in records_in(out)}


def ledger_from_records(out: Path) -> Ledger:
    """Describes a folder of the first release as a ledger. Its files stand in for any that is lost."""
    staff = out / "staff"
    run, book = read_json(staff / "run.json") or {}, read_json(staff / "book.json") or {}
    sources = read_json(staff / "sources.json") or book.get("sources", {})
    names = dict.fromkeys(run.get("students", []), "")
    for row in book.get("rows", []):
        if row["student"] in names or (not row.get("shares") and row["status"] not in ("missing", "excused")):
            names[row["student"]] = row["name"]
    ledger = Ledger({"source": run.get("source", "folder"), "set aside": run.get("set_aside", {})})
    ledger.settings |= {
        "released": run.get("released"),
        "sheet to read": sources.get("sheet", "adjustments.csv"),
    }
    for raw in records_in(out):
        attempt = {
            "student": raw["student"],
            "number": 1,
            "files": {},
            "kept_at": raw["graded_at"],
            "work": raw["work"],
        }
        ledger.attempts[raw["student"]["id"]] = {1: attempt}
    known = set(map(folder_name, [*names, *ledger.attempts]))
    for id in [*names, *(path.stem for path in staff.glob("records/*.json") if path.stem not in known)]:
        if id not in ledger.attempts:
            ledger.attempts[id] = {}
            ledger.unreadable[id] = f"{staff / 'records' / folder_name(id)}.json is damaged or gone."
    return ledger
