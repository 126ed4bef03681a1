"""What the gradebook keeps in `staff/` of the output folder."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import TypeAdapter, ValidationError

from ..errors import CourseError
from ..files import write_whole
from .rows import Row


@dataclass(frozen=True)
class Sources:
    """The sheets last read. A path inside the output folder is relative, so that the folder can move."""

    roster: str = ""
    sheet: str = "adjustments.csv"
    sheet_digest: str = ""
    format: Literal[1] = 1


@dataclass(frozen=True)
class Book:
    """The rows of grades.csv with all that export needs."""

    assignment: str
    title: str
    rows: list[Row]
    sources: Sources
    grades_digest: str
    format: Literal[1] = 1


State = TypeVar("State", Sources, Book)


def load(out: Path, kind: type[State]) -> State | None:
    path = _path(out, kind)
    try:
        return TypeAdapter(kind).validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        raise CourseError(f"{path} is damaged or from a later release. Delete it, or upgrade.") from None


def save(out: Path, state: State) -> None:
    write_whole(_path(out, type(state)), TypeAdapter(type(state)).dump_json(state, indent=1))


def graded_book(out: Path) -> Book:
    if (book := load(out, Book)) is None:
        raise CourseError(f"{out} holds no grades. Give the --out folder of a finished `mlcourse grade`.")
    return book


def protect(out: Path, target: Path, *inputs: Path) -> None:
    """Refuses a `target` that would overwrite staff's own work."""
    sources = graded_book(out).sources
    own = [out / name for name in ("grades.csv", Sources.sheet, sources.sheet, sources.roster) if name]
    if target.resolve() in [path.resolve() for path in (*own, *inputs)]:
        raise CourseError(f"Writing {target} would overwrite one of your sheets. Give --out another name.")


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def _path(out: Path, kind: type) -> Path:
    return out / "staff" / f"{kind.__name__.lower()}.json"
