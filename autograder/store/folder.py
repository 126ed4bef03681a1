"""The output folder of `mlcourse grade`, and the derived files in it."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

from pathvalidate import sanitize_filename
from pydantic import TypeAdapter, ValidationError

from ..errors import CourseError
from ..files import write_atomic
from ..policy.results import Record
from .attempts import FileStore
from .briefs import ResultSummary

T = TypeVar("T")
FileStamp = tuple[int, int, int] | None


class Damaged(CourseError):
    """A derived file cannot be read. Grading makes it again."""


class LaterFormat(CourseError):
    """A file was written by a later release, so this one must neither trust nor replace it."""


@cache
def _adapter(kind: type[T]) -> TypeAdapter[T]:
    return TypeAdapter(kind)


def read_json(path: Path, kind: type[T]) -> T | None:
    """Reads a file of format 1. Returns None if there is none, and raises `Damaged` or `LaterFormat`."""
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return None
    try:
        return _adapter(kind).validate_json(data)  # type: ignore[arg-type,no-any-return,unused-ignore]
    except ValidationError as error:
        versions = [detail["input"] for detail in error.errors() if detail["loc"] == ("format",)]
        if any(isinstance(version, int) and version > 1 for version in versions):
            raise LaterFormat(
                f"{path} is from a later release (format {json.dumps(versions[0])}). Upgrade mlcourse."
            ) from None
        raise Damaged(f"{path} is damaged. Run `mlcourse grade` on this folder to make it again.") from None


def write_json(path: Path, value: object, indent: int | None = None) -> None:
    """Writes a dataclass for `read_json`."""
    write_atomic(path, _adapter(type(value)).dump_json(value, indent=indent))  # type: ignore[arg-type,unused-ignore]


def file_stamp(path: Path) -> FileStamp:
    """Returns what changes whenever a file is written, or None if there is no such file."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


@cache
def folder_name(student: str) -> str:
    """Returns the student's id where that is a safe file name, or else a safe name that is theirs alone."""
    safe = sanitize_filename(student, "_", platform="universal", max_len=100).lstrip(".")
    if safe and safe == student:
        return safe
    return f"{safe}-{hashlib.sha256(student.encode('utf-8', 'replace')).hexdigest()[:8]}"


@dataclass(frozen=True)
class Run:
    """What the folder was last graded from."""

    assignment: str
    source: str
    students: list[str]
    released: bool = False
    set_aside: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    format: Literal[1] = 1


@dataclass(frozen=True)
class Store:
    """An output folder."""

    root: Path

    @property
    def vault(self) -> FileStore:
        """The files that were handed in."""
        return FileStore(self.root / "staff" / "handed-in")

    def student_folder(self, student: str) -> Path:
        """Returns the folder of what one student may see."""
        return self.root / "students" / folder_name(student)

    def record_path(self, student: str) -> Path:
        """Returns where a student's record is kept."""
        return self.root.joinpath("staff", "records", f"{folder_name(student)}.json")

    def record(self, student: str) -> Record | None:
        """Returns the student's record. A missing or damaged one is no result, so they are graded again."""
        try:
            record = read_json(self.record_path(student), Record)
        except Damaged:
            return None
        return record if record and record.student.id == student else None

    def brief(self, student: str) -> ResultSummary | None:
        """Returns the part of a record that a grade is made from. Raises `Damaged` or `LaterFormat`."""
        brief = read_json(path := self.record_path(student), ResultSummary)
        if brief and brief.student.id != student:
            raise Damaged(f"{path} is someone else's record. Run `mlcourse grade` on this folder again.")
        return brief

    def save(self, record: Record) -> None:
        """Writes a student's record."""
        write_json(self.record_path(record.student.id), record)

    def run(self) -> Run | None:
        """Returns what the folder was last graded from, if it has been."""
        return read_json(self.root / "staff" / "run.json", Run)

    def has_run(self) -> bool:
        """Says whether `run` has something to return."""
        try:
            return self.run() is not None
        except Damaged:
            return False

    def save_run(self, run: Run) -> None:
        """Writes what the folder was graded from."""
        write_json(self.root / "staff" / "run.json", run, indent=1)

    def records(self) -> Iterator[Record]:
        """Yields the class, one record at a time so that memory stays flat."""
        run = self.run()
        for student in run.students if run else []:
            if record := self.record(student):
                yield record
