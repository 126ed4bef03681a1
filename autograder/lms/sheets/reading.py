"""Tables as spreadsheets and LMSs save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...errors import CourseError

MOST_MB = 20
_HEADER_WITHIN = 20  # lines
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def heading(text: str) -> str:
    """Returns a column's title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())


@dataclass(frozen=True)
class Sheet:
    """A table, and enough about its file to write it back in the same form."""

    path: Path
    header: list[str]
    rows: dict[int, list[str]]  # by line number; none is blank, and each is as wide as the header
    separator: str
    encoding: str
    quoted: bool  # every cell, needed or not

    def column(self, *headings: str) -> int | None:
        """Returns the position of the first of `headings` that the sheet has."""
        own = [heading(title) for title in self.header]
        return next((own.index(name) for name in headings if name in own), None)

    def error(self, line: int, text: str) -> CourseError:
        """Returns an error that names the file and the line."""
        return CourseError(f"{self.path}, line {line}: {text}")


def read_sheet(path: Path, known: Callable[[str], bool], wanted: str, trim: bool = True) -> Sheet:
    """Reads a table whose header has `known` titles. `wanted` describes them, for the error if none has."""
    text, encoding = _text(path)
    top = io.StringIO(text, newline="").readlines()[:_HEADER_WITHIN]
    if (found := _find_header(top, known)) is None:
        raise CourseError(f"{path} has no header row in its first {_HEADER_WITHIN} lines. It needs {wanted}.")
    start, separator = found
    body = _records(path, text, start, separator, trim)
    _, header = next(body)
    quoted = top[start].count('"') >= 2 * len(header)
    sheet = Sheet(path, header, rows={}, separator=separator, encoding=encoding, quoted=quoted)
    for number, cells in body:
        if any(cell.strip() for cell in cells[len(header) :]):
            fix = f"Put quotes around a cell that holds {separator!r}."
            raise sheet.error(number, f"there are more cells than the header has titles. {fix}")
        if any(cell.strip() for cell in cells) and cells != header:
            sheet.rows[number] = (cells + [""] * len(header))[: len(header)]
    return sheet


def _find_header(lines: list[str], known: Callable[[str], bool]) -> tuple[int, str] | None:
    """Returns the position of the line, and the separator, that give the most `known` titles."""
    best, most = None, 0
    for position, line in enumerate(lines):
        for separator in ",;\t|":
            titles = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
            if (count := len({title for title in titles if known(title)})) > most:
                best, most = (position, separator), count
    return best


def _text(path: Path) -> tuple[str, str]:
    from bs4.dammit import UnicodeDammit

    if not path.is_file():
        raise CourseError(f"There is no file {path}.")
    if path.stat().st_size > MOST_MB * 2**20:
        raise CourseError(f"{path} is over {MOST_MB} MB, the limit for a sheet.")
    if not (data := path.read_bytes()):
        raise CourseError(f"{path} is empty.")
    if data.startswith(_WORKBOOKS):
        raise CourseError(f"{path} is a workbook or a zip. Save the sheet as CSV.")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"


def _records(
    path: Path, text: str, start: int, separator: str, trim: bool
) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline="").readlines()[start:]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=trim, strict=True)
    line = start + 1
    try:
        for cells in reader:
            yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise CourseError(f"{path}, line {line}: {error}. Look for a stray quote.") from None
