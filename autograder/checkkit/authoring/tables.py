"""Reads the course's data sets."""

import csv
import gzip
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def read_table(name: str, near: str) -> dict[str, NDArray[Any]]:
    """Reads one of the course's data sets as a dict of columns.

    A column of numbers is a float array, with NaN for an empty cell. Any other is an array of strings. The
    arrays are shared between callers, so they are read-only.

    Args:
        name: The data set, which is the file `data/<name>.csv.gz`.
        near: The caller's `__file__`. The nearest such data set at or above it is read.

    Raises:
        FileNotFoundError: There is no such data set.
        ValueError: The file is not gzipped UTF-8 CSV with a header and rows of one length.

    Example:
        >>> read_table("penguins", __file__)["species"][0]
        np.str_('Adelie')
    """
    for folder in Path(near).absolute().parents:
        if (path := folder / "data" / f"{name}.csv.gz").is_file():
            return dict(_columns(path))
    raise FileNotFoundError(f"There is no data/{name}.csv.gz beside or above {near}.")


def read_frame(name: str, near: str) -> Any:
    """Reads what `read_table` reads, as a new pandas DataFrame. Only an empty cell is missing.

    Args:
        name: The data set, which is the file `data/<name>.csv.gz`.
        near: The caller's `__file__`.

    Example:
        >>> read_frame("penguins", __file__)["species"].nunique()
        3
    """
    import pandas

    return pandas.DataFrame(read_table(name, near)).replace({"": None})


@cache
def _columns(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig", newline="") as file:
            header, *rows = filter(any, csv.reader(file))
    except (ValueError, EOFError, gzip.BadGzipFile) as error:
        raise ValueError(f"{path} must be UTF-8 CSV with a header, compressed by gzip: {error}") from None
    if len(set(header)) < len(header) or not rows:
        raise ValueError(f"{path} needs a different name for each column, and at least one row.")
    for number, row in enumerate(rows, 2):
        if len(row) != len(header):
            raise ValueError(f"{path}: row {number} has {len(row)} cells, and the header has {len(header)}.")
    columns = {}
    for name, cells in zip(header, zip(*rows), strict=True):
        try:
            columns[name] = np.array([cell or "nan" for cell in cells] if "" in cells else cells, dtype=float)
        except ValueError:
            columns[name] = np.array(cells)
        columns[name].flags.writeable = False
    return columns
