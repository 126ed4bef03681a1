"""Compares pandas frames and series, and sparse matrices: labels first, and then values."""

import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from ..protocol.frames import is_frame, is_series, is_sparse
from .display import show
from .shapes import wrong

Compare = Callable[[Any, Any, str], None]  # `close` with its tolerances, for got, expected and what


def frame(got: Any, *columns: Any, what: str = "") -> Any:
    """Returns an answer if it is a DataFrame with at least the given columns, and fails otherwise.

    Args:
        got: The student's answer.
        *columns: The columns that it must have.
        what: A noun phrase that names the value in the message, such as "the mean".

    Example:
        >>> import pandas as pd
        >>> frame(pd.DataFrame({"mass": [3.7, 5.1]}), "mass").shape
        (2, 1)
    """
    if not is_frame(got):
        raise wrong(got, what, f"expected a DataFrame, got {show(got)}.")
    if missing := [name for name in columns if name not in got.columns]:
        raise wrong(got, what, f"it lacks the columns {show(missing)}. It has {show(_labels(got.columns))}.")
    return got


def series(got: Any, what: str = "") -> Any:
    """Returns an answer if it is a pandas Series, and fails otherwise.

    Args:
        got: The student's answer.
        what: A noun phrase that names the value in the message, such as "the mean".

    Example:
        >>> import pandas as pd
        >>> series(pd.Series({"b": 2, "a": 1})).sort_index().tolist()
        [1, 2]
    """
    if not is_series(got):
        raise wrong(got, what, f"expected a Series, got {show(got)}.")
    return got


def close_tables(got: Any, expected: Any, what: str, rtol: float, atol: float) -> None:
    """Fails unless two frames, or two series, have the same labels in the same order and close values.

    A missing value equals a missing value. The dtypes, and the names of a series or an index, may differ.
    """
    if is_series(expected):
        _same_labels(series(got, what), got.index, expected.index, "index", what)
        _close_column(got, got, expected, what, rtol, atol)
        return
    frame(got, what=what)
    if got.shape == expected.shape[::-1] and not _equal_labels(got.columns, expected.columns):  # noqa: SIM102
        if _equal_labels(got.index, expected.columns):
            text = f"expected the columns {show(_labels(expected.columns))}, got those as the index."
            raise wrong(got, what, text, "Your result is the transpose of the expected one.")
    _same_labels(got, got.columns, expected.columns, "columns", what)
    _same_labels(got, got.index, expected.index, "index", what)
    for position, name in enumerate(expected.columns):
        where = f"{what}, column {show(name)}" if what else f"column {show(name)}"
        _close_column(got, got.iloc[:, position], expected.iloc[:, position], where, rtol, atol)


def _labels(index: Any, most: int = 1000) -> list[Any]:
    return list(index[:most].tolist())


def _equal_labels(got: Any, expected: Any) -> bool:
    return len(got) == len(expected) and all(map(_same_cell, got.tolist(), expected.tolist()))


def _same_labels(table: Any, got: Any, expected: Any, axis: str, what: str) -> None:
    if _equal_labels(got, expected):
        return
    text = f"expected the {axis} {show(_labels(expected))} ({len(expected)} in all)"
    text += f"\ngot {' ' * (len(axis) + 9)} {show(_labels(got))} ({len(got)} in all)"
    own, right = (list(map(show, _labels(index, len(expected) + 1000))) for index in (got, expected))
    hints = []
    if sorted(own) == sorted(right):
        hints.append("The labels are right, but in another order.")
    elif axis == "index" and own == list(map(str, range(len(expected)))):
        hints.append("Your index counts from 0. Keep the labels: reset_index and .values both drop them.")
    else:
        for word, names, others in (("Missing", right, set(own)), ("Not expected", own, set(right))):
            if apart := [name for name in names if name not in others]:
                hints.append(f"{word}: {', '.join(apart[:6])}{', ...' if len(apart) > 6 else ''}.")
    raise wrong(table, what, text, " ".join(hints))


def _close_column(table: Any, got: Any, expected: Any, what: str, rtol: float, atol: float) -> None:
    if all(isinstance(c.dtype, np.dtype) and c.dtype.kind in "biuf" for c in (got, expected)):
        agree = np.isclose(got.to_numpy(float), expected.to_numpy(float), rtol, atol, equal_nan=True)
    else:
        agree = np.array([_same_cell(a, b, rtol, atol) for a, b in zip(got.tolist(), expected.tolist())])
    if agree.all():
        return
    first = int(np.argmin(agree))
    mine, right = got.iloc[first], expected.iloc[first]
    digits = next((d for d in (4, 8, 12) if show(mine, d) != show(right, d)), 17)
    text = (
        f"{np.sum(~agree)} of {agree.size} values differ. The first, at index "
        f"{show(expected.index[first])}, is {show(mine, digits)} and should be {show(right, digits)}."
    )
    hint = ""
    if _is_missing(mine):
        hint = "pandas gives NaN where two labels do not match, or where a group is empty."
    raise wrong(table, what, text, hint)


def _is_missing(cell: Any) -> bool:
    if isinstance(cell, float | np.floating):
        return bool(np.isnan(cell))
    return cell is None or type(cell).__name__ in ("NAType", "NaTType")


def _same_cell(got: Any, expected: Any, rtol: float = 1e-12, atol: float = 0) -> bool:
    if _is_missing(got) or _is_missing(expected):
        return _is_missing(got) and _is_missing(expected)
    if isinstance(expected, tuple | list | np.ndarray):
        fits = isinstance(got, tuple | list | np.ndarray) and len(got) == len(expected)
        return bool(fits) and all(_same_cell(a, b, rtol, atol) for a, b in zip(got, expected))
    try:
        if (got == expected) is True or (got == expected) is np.True_:
            return True
        is_number = isinstance(got, numbers.Real) and isinstance(expected, float | np.floating)
        return is_number and bool(np.isclose(float(got), expected, rtol, atol))
    except (TypeError, ValueError, OverflowError):
        return False


def close_sparse(got: Any, expected: Any, what: str, compare: Compare) -> None:
    """Fails unless `got` is sparse, with the shape and the entries of `expected`. It is never made dense."""
    if not is_sparse(got):
        raise wrong(got, what, f"expected a sparse matrix, got {show(got)}.")
    if got.shape != expected.shape:
        raise wrong(got, what, f"expected a sparse matrix of shape {expected.shape}, got shape {got.shape}.")
    entries = [matrix.tocoo() for matrix in (got, expected)]
    flat = [np.ravel_multi_index(matrix.coords, expected.shape) for matrix in entries]
    places = np.union1d(*flat)
    mine, right = (
        np.bincount(np.searchsorted(places, own), matrix.data.real, len(places))
        for own, matrix in zip(flat, entries)
    )
    if len(places):  # the entry that is furthest off makes the clearest message
        worst = np.argmax(np.abs(mine - right))
        place = [int(i) for i in np.unravel_index(places[worst], expected.shape)]
        compare(mine[worst], right[worst], f"{what or 'result'}{place}")
    compare(mine, right, f"{what or 'result'}, the entries that are not 0")
