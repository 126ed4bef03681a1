"""Excel workbooks, with each cell as the text that it stands for."""

import io
import re
import warnings
import zipfile
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from ...errors import CourseError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # not the suffix: Blackboard calls its text `.xls`
MOST_UNPACKED_MB = 50
MOST_CELLS = 1_000_000


def read_workbook(path: Path, data: bytes) -> dict[str, list[list[str]]]:
    """Returns the rows of each visible worksheet, by its name. Rows are padded to one width."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not use
            return _worksheets(path, data)
    except CourseError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise
        raise CourseError(
            f"{path} cannot be read as an .xlsx workbook. It is damaged, has a password, or is in another "
            "format, such as .xls, .ods or .numbers. Save the sheet as CSV, or as .xlsx with no password."
        ) from None


def _worksheets(path: Path, data: bytes) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook

    too_large = CourseError(
        f"{path} is past the limit for a workbook: {MOST_CELLS:,} cells, and {MOST_UNPACKED_MB} MB unpacked. "
        "Copy the table to a new workbook, or save it as CSV."
    )
    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MOST_UNPACKED_MB << 20:
        raise too_large
    values = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    formulas = load_workbook(io.BytesIO(data), read_only=True)
    tables, room = {}, MOST_CELLS
    for worksheet, twin in zip(values.worksheets, formulas.worksheets):
        if worksheet.sheet_state != "visible":
            continue
        worksheet.reset_dimensions()  # some programs state them wrongly, which would drop rows
        twin.reset_dimensions()
        rows: list[list[str]] = []
        for cells, sources in zip(worksheet.iter_rows(), twin.iter_rows()):
            if (room := room - max(len(cells), 1)) < 0:
                raise too_large
            row = list(map(_text, cells, sources))
            while row and not row[-1]:
                row.pop()
            rows.append(row)
        width = max(map(len, rows), default=0)
        if width * len(rows) > 10 * MOST_CELLS:
            raise too_large
        tables[worksheet.title] = [row + [""] * (width - len(row)) for row in rows]
    return tables


def _text(cell: Any, source: Any) -> str:
    """Returns a cell's full value, with the leading zeros or the per cent sign that its format shows."""
    value = cell.value
    if value is None:  # a formula that was never calculated is not an empty cell
        return str(source.value) if source.data_type == "f" and cell.data_type == "n" else ""
    if isinstance(value, bool):
        return str(value).upper()
    shown = re.sub(r'"[^"]*"|\\.|\[[^]]*]', "", cell.number_format or "").lower()
    if isinstance(value, datetime):
        value = (value + timedelta(milliseconds=500)).replace(microsecond=0)
        return str(value if "h" in shown or value.time() != time() else value.date())
    if not isinstance(value, int | float):
        return str(value)
    if "%" in shown:
        return f"{value * 100:.15g}%"
    text = f"{value:.15G}"  # Excel keeps 15 digits, so a longer id shows as the rounded number that it is
    return text.zfill(len(shown)) if text.isdigit() and set(shown) == {"0"} else text
