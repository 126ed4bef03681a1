"""Reads the course's data sets."""

import csv
import gzip
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def read_table(name: str, near: str) -> dict[str, NDArray[Any]]:
    """The columns of the nearest `data/<name>.csv.gz` at or above the file `near`.

    Numeric columns are float arrays and the rest are string arrays. They are shared, so read-only.
    """
    for folder in Path(near).absolute().parents:
        if (path := folder / "data" / f"{name}.csv.gz").is_file():
            return dict(_columns(path))
    raise FileNotFoundError(f"There is no data/{name}.csv.gz beside or above {near}.")


@cache
def _columns(path: Path) -> dict[str, NDArray[Any]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    columns = {}
    for name, cells in zip(header, zip(*rows), strict=True):
        try:
            columns[name] = np.array(cells, dtype=float)
        except ValueError:
            columns[name] = np.array(cells)
        columns[name].flags.writeable = False
    return columns
