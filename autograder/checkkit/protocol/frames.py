"""pandas frames and series, and scipy's sparse matrices, spelt as arrays and lists.

Neither library is imported until one of its values turns up. Every `build_` function is given what a
student's process chose to send, so it checks each part, and pays for the memory that it will take.
"""

import re
import sys
from collections.abc import Callable
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

Spend = Callable[[int], None]  # takes bytes from the message's budget, or raises

_MAX_COLUMNS = 100_000
_OBJECT_BYTES = 10_000  # for a column or a matrix, which takes as long to make as that much data
_LISTED_DTYPE = re.compile(r"object|str|string|boolean|U?Int(8|16|32|64)|Float(32|64)")
_TIME_DTYPE = re.compile(r"<[Mm]8\[(s|ms|us|ns)\]")
_SCALARS = {type(None), bool, int, float, str}


class Label(str):
    """An interval or the like as text. `values` sends the original in its place."""

    original: Any

    def __new__(cls, original: Any) -> "Label":
        """Makes the text, and keeps the original with it."""
        label = super().__new__(cls, original)
        label.original = original
        return label


def is_frame(value: Any) -> bool:
    """Tells whether `value` is a pandas DataFrame."""
    return isinstance(value, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def is_series(value: Any) -> bool:
    """Tells whether `value` is a pandas Series."""
    return isinstance(value, getattr(sys.modules.get("pandas"), "Series", ()))


def is_sparse(value: Any) -> bool:
    """Tells whether `value` is a sparse matrix or array of scipy."""
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(value))


def spell_table(value: Any) -> tuple[str, list[Any]] | None:
    """Gives the tag and the parts of a frame, a series or a sparse matrix, and None for anything else."""
    if is_series(value):
        return "series", [_spell_index(value.index), value.name, _spell_column(value)]
    if is_frame(value):
        dtypes = set(value.dtypes)
        if len(dtypes) == 1 and _is_numeric(dtypes.pop()):
            data = value.to_numpy()
        else:
            data = [_spell_column(column) for _, column in value.items()]
        return "frame", [_spell_index(value.index), _spell_index(value.columns), data]
    if is_sparse(value):
        entries, is_matrix = value.tocoo(), sys.modules["scipy.sparse"].isspmatrix(value)
        return "sparse", [value.format, is_matrix, list(value.shape), entries.data, list(entries.coords)]
    return None


def _is_numeric(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biufc"


def _spell_index(index: Any) -> list[Any]:
    if type(index).__name__ == "RangeIndex":
        return ["range", [index.start, index.stop, index.step], [index.name]]
    levels = [_spell_column(index.get_level_values(level)) for level in range(index.nlevels)]
    return ["levels", levels, list(index.names)]


def _spell_column(column: Any) -> list[Any]:
    dtype, values = column.dtype, column.array
    if _is_numeric(getattr(dtype, "subtype", None) if dtype.name.startswith("Sparse") else dtype):
        return ["numbers", np.asarray(column)]
    if dtype.name == "category":
        return ["category", values.codes, _spell_column(values.categories), bool(values.ordered)]
    if dtype.kind in "Mm":
        zone = getattr(dtype, "tz", None)
        times = np.asarray(values.tz_convert(None) if zone else values)
        return ["times", times.astype(np.int64), times.dtype.str, getattr(zone, "key", "UTC") if zone else ""]
    if dtype.name == "object":
        return ["listed", column.tolist(), "object"]
    if _LISTED_DTYPE.fullmatch(dtype.name):
        items = column.to_numpy(dtype=object, na_value=None).tolist()
        return ["listed", [i.item() if isinstance(i, np.generic) else i for i in items], dtype.name]
    return ["listed", list(map(Label, column)), "object"]  # intervals, periods and the like


def build_series(body: list[Any], spend: Spend) -> Any:
    """Reverses `spell_table` for a series."""
    index, name, column = body
    series = _build_column(column, spend)
    series.index = _build_index(index, spend)
    series.name = name
    return series


def build_frame(body: list[Any], spend: Spend) -> Any:
    """Reverses `spell_table` for a frame."""
    import pandas

    index, columns, data = _build_index(body[0], spend), _build_index(body[1], spend), body[2]
    if len(columns) > _MAX_COLUMNS:
        raise ValueError(f"it has more than {_MAX_COLUMNS} columns")
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return pandas.DataFrame(data, index, columns, copy=False)
    built = [_build_column(column, spend) for column in _listed(data)]
    if len(built) != len(columns) or any(len(column) != len(index) for column in built):
        raise ValueError("its columns do not fit together")
    frame = pandas.DataFrame(dict(enumerate(built)), index=pandas.RangeIndex(len(index)))
    frame.index = index
    frame.columns = columns
    return frame


def _build_index(body: Any, spend: Spend) -> Any:
    import pandas

    kind, parts, names = _listed(body)
    spend(_OBJECT_BYTES // 2)
    if kind == "range":
        spend(8 * len(span := range(*_listed(parts))))
        return pandas.RangeIndex(span, name=_listed(names)[0])
    levels = [_build_column(level, spend) for level in _listed(parts)]
    if len(levels) == 1:
        index = pandas.Index(levels[0], dtype=levels[0].dtype, tupleize_cols=False)
        return index.rename(_listed(names)[0])
    spend(32 * sum(map(len, levels)))
    return pandas.MultiIndex.from_arrays(levels, names=_listed(names))


def _build_column(body: Any, spend: Spend) -> Any:
    import pandas

    spend(_OBJECT_BYTES)
    match _listed(body):
        case ["numbers", np.ndarray(ndim=1) as numbers]:
            spend(8 * len(numbers))
            return pandas.Series(numbers, copy=False)
        case ["category", np.ndarray(ndim=1) as codes, categories, bool(ordered)]:
            spend(8 * len(codes))
            labels = pandas.Index(_build_column(categories, spend))
            return pandas.Series(pandas.Categorical.from_codes(codes, labels, ordered))
        case ["times", np.ndarray(ndim=1) as ticks, str(dtype), str(zone)] if _TIME_DTYPE.fullmatch(dtype):
            spend(16 * len(ticks))
            times = pandas.Series(ticks.astype(np.int64).view(dtype))
            return times.dt.tz_localize("UTC").dt.tz_convert(ZoneInfo(zone)) if zone else times
        case ["listed", list(items), "object"]:
            column = pandas.Series(np.fromiter(items, object, len(items)), dtype=object)
            return (
                column.infer_objects()
                if items and type(items[0]) in (pandas.Interval, pandas.Period)
                else column
            )
        case ["listed", list(items), str(dtype)] if _LISTED_DTYPE.fullmatch(dtype):
            if _SCALARS.issuperset(map(type, items)):
                return pandas.Series(items, dtype=dtype)
    raise ValueError("bad column")


def build_sparse(body: list[Any], spend: Spend) -> Any:
    """Reverses `spell_table` for a sparse matrix. A format other than COO, CSC and CSR arrives as CSR."""
    from scipy import sparse

    layout, is_matrix, shape, data, coordinates = body
    if not 1 <= len(_listed(shape)) <= 2 or any(type(n) is not int or n < 0 for n in shape):
        raise ValueError("bad shape")
    if not all(isinstance(part, np.ndarray) and part.ndim == 1 for part in [data, *_listed(coordinates)]):
        raise ValueError("bad sparse matrix")
    spend(_OBJECT_BYTES + 8 * sum(shape) + 24 * len(data))
    make = sparse.coo_matrix if is_matrix is True else sparse.coo_array
    entries = make((data, tuple(coordinates)), shape=tuple(shape))  # which checks every coordinate
    return entries.asformat(layout if layout in ("coo", "csc") else "csr")


def _listed(value: Any) -> list[Any]:
    """Only a list is gone through item by item, as the size of the JSON bounds its length."""
    if type(value) is not list:
        raise ValueError("bad table")
    return value
