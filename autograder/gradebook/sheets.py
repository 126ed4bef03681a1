"""Tables as spreadsheets and LMSs save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import CourseError

MOST_MB = 20
_HEADER_WITHIN = 20  # lines
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def heading(text: str) -> str:
    """A column's title without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", text.casefold())


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    rows: dict[int, list[str]]  # by line number; none is blank, and each is as wide as the header
    separator: str
    encoding: str
    quoted: bool  # every cell, needed or not

    def column(self, *headings: str) -> int | None:
        """The position of the first of `headings` that the sheet has."""
        own = [heading(title) for title in self.header]
        return next((own.index(name) for name in headings if name in own), None)

    def error(self, line: int, text: str) -> CourseError:
        return CourseError(f"{self.path}, line {line}: {text}")


def read_sheet(path: Path, known: Callable[[str], bool], wanted: str, trim: bool = True) -> Sheet:
    """The header is the line, and the separator the one, that give the most `known` titles."""
    text, encoding = _text(path)
    top = io.StringIO(text, newline="").readlines()[:_HEADER_WITHIN]
    found, start, separator = 0, 0, ","
    for number, line in enumerate(top):
        for candidate in ",;\t|":
            titles = next(csv.reader([line[: csv.field_size_limit()]], delimiter=candidate), [])
            if (count := len({title for title in titles if known(title)})) > found:
                found, start, separator = count, number, candidate
    if not found:
        raise CourseError(f"{path} has no header row in its first {_HEADER_WITHIN} lines. It needs {wanted}.")
    (_, header), *body = _records(path, text, start, separator, trim)
    sheet = Sheet(path, header, {}, separator, encoding, top[start].count('"') >= 2 * len(header))
    for number, cells in body:
        if any(cell.strip() for cell in cells[len(header) :]):
            fix = f"Put quotes around a cell that holds {separator!r}."
            raise sheet.error(number, f"there are more cells than the header has titles. {fix}")
        if any(cell.strip() for cell in cells) and cells != header:
            sheet.rows[number] = (cells + [""] * len(header))[: len(header)]
    return sheet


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
