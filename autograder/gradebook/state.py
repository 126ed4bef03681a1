"""`staff/book.json`: the rows that were last written out, from which exports are made."""

import contextlib
import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from ..errors import CourseError
from ..policy.grade import Row
from ..store.folder import Damaged, read_json, write_json
from ..store.ledger import ledger_path, ledger_position


@dataclass(frozen=True)
class Sources:
    """The sheets last read. A path inside the output folder is relative, so that the folder can move."""

    roster: str = ""
    sheet: str = "adjustments.csv"
    sheet_digest: str = ""
    format: Literal[1] = 1
    other_sheets: dict[str, str] = field(default_factory=dict)  # each with its digest


@dataclass(frozen=True)
class Book:
    """The rows of grades.csv or of term.csv, with all that an export needs."""

    assignment: str
    title: str
    rows: list[Row]
    sources: Sources
    grades_digest: str
    format: Literal[1] = 1
    course: str = ""  # its folder
    positions: dict[str, int] = field(default_factory=dict)  # of each ledger that it was made from
    pages: dict[str, str] = field(default_factory=dict)  # a digest of what each student's pages show
    earlier_digest: str = ""  # of the table that this one replaces, in case that was interrupted
    is_term: bool = False
    source: str = "folder"  # the kind of download
    has_roster: bool = False
    stamp: str = ""  # a digest of the settings and the records that it was made from
    expires: datetime | None = None


def saved_book(out: Path) -> Book | None:
    """Returns the book as it was last written, unless it is gone or damaged."""
    with contextlib.suppress(Damaged):
        return read_json(out / "staff" / "book.json", Book)
    return None


def save_book(out: Path, book: Book) -> None:
    """Writes the book."""
    write_json(out / "staff" / "book.json", book)


def is_behind(out: Path, book: Book) -> bool:
    """Says whether anything has been added to a ledger since the book was made from it."""
    if not book.positions:
        return ledger_path(out).exists()
    folders = {(out.resolve() / name).resolve(): position for name, position in book.positions.items()}
    return any(not ledger_path(f).exists() or ledger_position(f) != seen for f, seen in folders.items())


def graded_book(out: Path) -> Book:
    """Returns the final rows of an output folder or a term. It refuses rows that are out of date."""
    if (book := read_json(out / "staff" / "book.json", Book)) is None:
        raise CourseError(f"{out} holds no grades. Give the --out folder of a finished `mlcourse grade`.")
    if is_behind(out, book):
        command = f"term {out}" if book.is_term else f"grade {book.assignment} --out {out}"
        raise CourseError(
            f"The grades in {out} have changed since they were written. Run `mlcourse {command}`."
        )
    for name, seen in book.sources.other_sheets.items():
        if digest(out / name) not in ("", seen):
            raise CourseError(f"{out / name} has changed since grading. Run `mlcourse grade` again.")
    return book


def protect(out: Path, target: Path, *inputs: Path) -> None:
    """Refuses a `target` that would overwrite staff's own work."""
    sources = graded_book(out).sources
    names = ["grades.csv", "term.csv", Sources.sheet, sources.sheet, sources.roster, *sources.other_sheets]
    own = [out / name for name in names if name]
    if target.resolve() in [path.resolve() for path in (*own, *inputs)]:
        raise CourseError(f"Writing {target} would overwrite one of your sheets. Give --out another name.")
    if target.resolve().is_relative_to((out / "staff").resolve()):
        raise CourseError(f"{target} is among the files that mlcourse keeps. Give --out another place.")


def digest(path: Path) -> str:
    """Returns a digest of a file's content, or nothing if there is no file that can be read."""
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
    except PermissionError:
        return ""
