"""The output folder of `mlcourse grade`."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pathvalidate import sanitize_filename
from pydantic import TypeAdapter, ValidationError

from ..errors import CourseError
from ..files import write_whole
from .results import Record

_RECORD = TypeAdapter(Record)


def folder_name(student: str) -> str:
    """The student's id where that is a safe file name, and otherwise a safe name that is theirs alone."""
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
    root: Path

    def student_folder(self, student: str) -> Path:
        return self.root / "students" / folder_name(student)

    def _record_path(self, student: str) -> Path:
        return self.root / "staff" / "records" / f"{folder_name(student)}.json"

    def record(self, student: str) -> Record | None:
        """The student's record. A missing or damaged one is no result, so they are graded again."""
        try:
            return _RECORD.validate_json(self._record_path(student).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def save(self, record: Record) -> None:
        write_whole(self._record_path(record.student.id), _RECORD.dump_json(record))

    def run(self) -> Run | None:
        path = self.root / "staff" / "run.json"
        try:
            return TypeAdapter(Run).validate_json(path.read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            raise CourseError(f"{path} is damaged or from a later release. Delete it, or upgrade.") from None

    def save_run(self, run: Run) -> None:
        write_whole(self.root / "staff" / "run.json", TypeAdapter(Run).dump_json(run, indent=1))

    def records(self) -> Iterator[Record]:
        """The class, read one record at a time so that memory stays flat."""
        run = self.run()
        for student in run.students if run else []:
            if record := self.record(student):
                yield record
