"""`grades.csv`, and other tables that staff open in a spreadsheet."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from ..course.reading import COLUMNS_AFTER, COLUMNS_BEFORE
from ..files import write_atomic
from ..lms.sheets.cells import decimal
from ..policy.grade import Grade, Row
from . import state
from .book import Gradebook
from .freshness import expiry, stamp


def write_grades(
    book: Gradebook, rows: Sequence[Grade], pages: dict[str, str], positions: dict[str, int]
) -> list[str]:
    """Writes grades.csv, and the same rows for export. Returns warnings."""
    assignment, out, settings = book.assignment, book.store.root, book.ledger.settings
    questions = [*assignment.questions, *assignment.written]
    lines = [[*COLUMNS_BEFORE, *questions, *COLUMNS_AFTER], *(_line(row, questions) for row in rows)]
    digests = dict(settings.get("sheet digests", {}))
    sheet = next(iter(settings.get("sheets", [])), state.Sources.sheet)
    sources = state.Sources(
        settings.get("roster path", ""), sheet, digests.pop(sheet, ""), other_sheets=digests
    )
    saved = state.Book(
        assignment=assignment.id,
        title=assignment.config.title,
        rows=list(rows),
        sources=sources,
        grades_digest="",
        course=str(assignment.course.root),
        positions=positions,
        pages=pages,
        source=book.source,
        has_roster=bool(settings.get("roster")),
        stamp=stamp(assignment, rows, book.stamp_seen),
        expires=expiry(rows),
    )
    return write_table(out / "grades.csv", lines, saved, f"put changes in {out / sheet}")


def write_table(path: Path, lines: Iterable[list[str]], book: state.Book, advice: str) -> list[str]:
    """Writes a table, and its book beside it. A version that was edited by hand is kept, with a warning."""
    text = io.StringIO()
    csv.writer(text).writerows(lines)
    data = text.getvalue().encode("utf-8", "replace")
    if not data.isascii():
        data = b"\xef\xbb\xbf" + data  # without which Excel garbles accents
    digest, present = hashlib.sha256(data).hexdigest(), state.digest(path)
    earlier = state.saved_book(path.parent)
    own = [earlier.grades_digest, earlier.earlier_digest] if earlier else []
    warnings = []
    if present not in ["", digest, *own]:
        copies = (path.with_stem(f"{path.stem}-edited-{number}") for number in count(1))
        copy = next(copy for copy in copies if state.digest(copy) in ("", present))
        write_atomic(copy, path.read_bytes())
        if earlier:
            warnings.append(
                f"{path} was edited by hand. That version is now {copy.name}, and does not count: {advice}."
            )
    state.save_book(path.parent, replace(book, grades_digest=digest, earlier_digest=present))
    write_atomic(path, data)
    return warnings


def _line(row: Row, questions: list[str]) -> list[str]:
    numbers = [*map(row.questions.get, questions), row.raw_score, row.penalty, row.score, row.max_score]
    unmarked = [f"Written marks are missing: {', '.join(row.unmarked)}."] if row.unmarked else []
    notes = sentences(row.attention + unmarked + row.notes)
    return [
        escape_csv_formula(row.student),
        escape_csv_formula(row.name),
        *map(decimal, numbers),
        row.status,
        escape_csv_formula(notes),
    ]


def sentences(notes: list[str]) -> str:
    """Joins notes, each with a full stop."""
    return " ".join(note if note.endswith((".", "?", "!")) else f"{note}." for note in notes)


def printable(text: str) -> str:
    """Returns one line with no control characters."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else " " for c in text)
    return " ".join(text.split())


def escape_csv_formula(text: str) -> str:
    """Returns one line that a spreadsheet will not run, even one that splits cells at semicolons."""
    return re.sub(r'(^|;)(?=[ "]*[=+@-])', r"\1'", printable(text))
