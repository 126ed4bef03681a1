"""Numbers, counts and tables as text, for every package."""

import csv
import hashlib
import io
import json
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

_MOST_NAMED = 10
_FORMULA = re.compile(r'(^|;)(?=[ "]*[=+@-])')


@lru_cache(4096)
def decimal(value: float | None, places: int = 4) -> str:
    """Writes a number with no trailing zeros, and nothing for None."""
    return "" if value is None else f"{value + 0:.{places}f}".rstrip("0").rstrip(".")


def count_of(number: float, noun: str) -> str:
    """Returns a number with its noun, such as "1 day" or "2 slip days"."""
    return f"{number:g} {noun}" if number == 1 else f"{number:g} {noun}s"


def label(id: str, name: str) -> str:
    """Names a student in a message."""
    return f"{id} ({name})" if name else id


def some(names: list[str]) -> str:
    """Joins the first few names for a message, and counts the rest."""
    shown = "; ".join(names[:_MOST_NAMED])
    return f"{shown}; and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else shown


def sentences(notes: Iterable[str]) -> str:
    """Joins notes, each with a full stop."""
    return " ".join(note if note.endswith((".", "?", "!")) else f"{note}." for note in notes)


def printable(text: str) -> str:
    """Returns one line with no control characters."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else " " for c in text)
    return " ".join(text.split())


def escape_csv_formula(text: str) -> str:
    """Returns one line that a spreadsheet will not run, even one that splits cells at semicolons."""
    return text if text.isalnum() or not text else _FORMULA.sub(r"\1'", printable(text))


def csv_bytes(rows: Iterable[Sequence[str | float | None]], places: int = 4) -> bytes:
    """Returns a table for a spreadsheet, in which text stays text and Excel reads accents."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [escape_csv_formula(cell) if isinstance(cell, str) else decimal(cell, places) for cell in row]
        for row in rows
    )
    return text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig", "replace")


def digest(value: object) -> str:
    """Returns a short digest of plain data, which is the same in every release."""
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:20]
