"""Tables as spreadsheets and LMSs save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from ...errors import CourseError
from .workbooks import SIGNATURES, read_workbook

MOST_MB = 20
_HEADER_WITHIN = 20  # lines
K = TypeVar("K")


def heading(text: str) -> str:
    """Returns a column's title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


@dataclass(frozen=True)
class Sheet:
    """A table, and enough about its file to write it back in the same form."""

    path: Path
    header: list[str]
    rows: dict[int, list[str]]  # by line number; none is blank, and each is as wide as the header
    separator: str
    encoding: str
    quoted: bool  # every cell, needed or not
    data: bytes = field(repr=False)  # the file as it was read

    @property
    def is_workbook(self) -> bool:
        """Whether the file is a workbook. One is written back as UTF-8 text with commas."""
        return self.data.startswith(SIGNATURES)

    def column(self, *headings: str) -> int | None:
        """Returns the position of the first of `headings` that the sheet has."""
        own = [heading(title) for title in self.header]
        return next((own.index(name) for name in headings if name in own), None)

    def error(self, line: int, text: str) -> CourseError:
        """Returns an error that names the file and the line."""
        return CourseError(f"{self.path}, line {line}: {text}")


_Table = tuple[Sheet, Iterable[tuple[int, list[str]]]]  # a sheet with no rows yet, and its numbered lines


def read_sheet(path: Path, known: Callable[[str], bool], wanted: str, trim: bool = True) -> Sheet:
    """Reads a table whose header has `known` titles. `wanted` describes them, for the error if none has."""
    if not path.is_file():
        raise CourseError(f"There is no file {path}.")
    if path.stat().st_size > MOST_MB * 2**20:
        raise CourseError(f"{path} is over {MOST_MB} MB, the limit for a sheet.")
    return parse_sheet(path, path.read_bytes(), known, wanted, trim)


def parse_sheet(
    path: Path, data: bytes, known: Callable[[str], bool], wanted: str, trim: bool = True
) -> Sheet:
    """Does the same for a file's bytes. `path` only names it in messages."""
    if not data:
        raise CourseError(f"{path} is empty.")
    find = _in_workbook if data.startswith(SIGNATURES) else _in_text
    if (found := find(path, data, known, trim)) is None:
        raise CourseError(f"{path} has no header row in its first {_HEADER_WITHIN} lines. It needs {wanted}.")
    sheet, body = found
    width = len(sheet.header)
    for number, cells in body:
        if any(cell.strip() for cell in cells[width:]):
            fix = f"Put quotes around a cell that holds {sheet.separator!r}."
            raise sheet.error(number, f"there are more cells than the header has titles. {fix}")
        if any(cell.strip() for cell in cells) and cells != sheet.header:
            sheet.rows[number] = (cells + [""] * width)[:width]
    return sheet


def _in_text(path: Path, data: bytes, known: Callable[[str], bool], trim: bool) -> _Table | None:
    """Finds the line and the separator that give the most `known` titles."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    lines = io.StringIO(decoded.unicode_markup, newline="").readlines()
    readings = {
        (start, separator): next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
        for start, line in enumerate(lines[:_HEADER_WITHIN])
        for separator in ",;\t|"
    }
    if (best := _best_header(readings, known)) is None:
        return None
    start, separator = best
    body = _records(path, lines, start, separator, trim)
    _, header = next(body)
    quoted = lines[start].count('"') >= 2 * len(header)
    return Sheet(path, header, {}, separator, decoded.original_encoding or "utf-8", quoted, data), body


def _in_workbook(path: Path, data: bytes, known: Callable[[str], bool], trim: bool) -> _Table | None:
    """Finds the one worksheet with such a table, and refuses to choose between two."""
    tables = {}
    for name, rows in read_workbook(path, data).items():
        if (start := _best_header(dict(enumerate(rows[:_HEADER_WITHIN])), known)) is not None:
            cells = [[cell.lstrip(" ") if trim else cell for cell in row] for row in rows[start:]]
            tables[name] = list(enumerate(cells, start + 1))
    filled = [name for name, table in tables.items() if any(any(row) for _, row in table[1:])]
    if len(filled) > 1:
        names = " and ".join(f"'{name}'" for name in filled)
        raise CourseError(f"In {path}, the worksheets {names} could each be meant. Hide all but one.")
    if not tables:
        return None
    (_, header), *body = tables[(filled or list(tables))[0]]
    return Sheet(path, header, {}, ",", "utf-8", quoted=False, data=data), body


def _best_header(candidates: dict[K, list[str]], known: Callable[[str], bool]) -> K | None:
    """Returns the key of the first row with the most `known` titles, if any has one."""
    counts = {key: len(set(filter(known, titles))) for key, titles in candidates.items()}
    return max((key for key in counts if counts[key]), key=counts.__getitem__, default=None)


def _records(
    path: Path, lines: list[str], start: int, separator: str, trim: bool
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=trim, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise CourseError(f"{path}, line {line}: {error}. Look for a stray quote.") from None
