"""`grades.csv`."""

import csv
import hashlib
import io
import re
from itertools import count
from pathlib import Path

from ..course import Assignment
from ..course.reading import COLUMNS_AFTER, COLUMNS_BEFORE
from ..files import write_whole
from . import state
from .cells import decimal
from .rows import Row


def write_grades(out: Path, assignment: Assignment, rows: list[Row]) -> list[str]:
    """Writes grades.csv, and the same rows for export. Returns warnings."""
    rows = sorted(rows, key=lambda row: row.student)
    data = _table([*assignment.questions, *assignment.config.written], rows)
    digest, path = hashlib.sha256(data).hexdigest(), out / "grades.csv"
    earlier, sources = state.load(out, state.Book), state.load(out, state.Sources) or state.Sources()
    warnings = []
    if state.digest(path) not in ("", digest, earlier and earlier.grades_digest):
        copy = next(free for n in count(1) if not (free := out / f"grades-edited-{n}.csv").exists())
        write_whole(copy, path.read_bytes())
        warnings.append(
            f"{path} was edited by hand. That version is now {copy.name}, and does not count: "
            f"put changes in {out / sources.sheet}."
        )
    write_whole(path, data)
    state.save(out, state.Book(assignment.id, assignment.config.title, rows, sources, digest))
    return warnings


def _table(questions: list[str], rows: list[Row]) -> bytes:
    text = io.StringIO()
    write = csv.writer(text).writerow
    write([*COLUMNS_BEFORE, *questions, *COLUMNS_AFTER])
    for row in rows:
        numbers = [*map(row.questions.get, questions), row.raw_score, row.penalty, row.score, row.max_score]
        notes = " ".join(
            note if note.endswith((".", "?", "!")) else f"{note}." for note in row.attention + row.notes
        )
        write([_inert(row.student), _inert(row.name), *map(decimal, numbers), row.status, _inert(notes)])
    return text.getvalue().encode("utf-8", "replace")


def _inert(text: str) -> str:
    """One line that a spreadsheet will not run, even one that splits cells at semicolons."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return re.sub(r'(^|;)(?=[ "]*[=+@-])', r"\1'", line)
