"""Values as a student reads them."""

import inspect
import re
from itertools import islice
from typing import Any

import numpy as np

from ..protocol.frames import is_frame, is_series, is_sparse

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def tidy(text: str, limit: int = 2000) -> str:
    """Text from a student's code, made short and safe to print or store."""
    return _UNPRINTABLE.sub("\ufffd", text[:limit]) + ("..." if len(text) > limit else "")


def show(value: Any, digits: int = 4, depth: int = 0) -> str:
    """Writes a value on one short line, with numbers to that many significant digits."""
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
        value = value.item()
    if isinstance(value, float | complex):
        return f"{value:.{digits}g}"
    if isinstance(value, int) and value.bit_length() > 100:
        return f"an integer of {value.bit_length()} bits"
    if isinstance(value, np.random.Generator):
        return "rng"
    if not isinstance(value, dict | list | tuple | np.ndarray):
        return _show_object(value, digits, depth)
    if depth > 3:
        return "..."
    flat = isinstance(value, dict) or not len(value) or np.isscalar(value[0])
    most = 12 if flat and depth == 0 else 6 if flat or depth == 0 else 3
    if isinstance(value, dict):
        items = [f"{show(k)}: {show(v, digits, depth + 1)}" for k, v in islice(dict.items(value), most)]
    else:
        items = [show(item, digits, depth + 1) for item in value[:most]]
    left, right = "{}" if isinstance(value, dict) else "()" if isinstance(value, tuple) else "[]"
    if len(value) > most:
        items.append("...")
    return tidy(left + ", ".join(items) + right, 400)


def _show_object(value: Any, digits: int, depth: int) -> str:
    if (is_frame(value) or is_series(value)) and depth > 1:
        return "..."
    if is_frame(value):
        return f"a DataFrame of {len(value)} rows with the columns {show(value.columns[:13].tolist(), 4, 1)}"
    if is_series(value):
        return f"a Series of {len(value)} values, {show(value.iloc[:13].tolist(), digits, depth + 1)}"
    if is_sparse(value):
        return f"a sparse matrix of shape {value.shape} with {value.nnz} entries"
    if inspect.isroutine(value):
        return "a function" if value.__name__ == "<lambda>" else str(value.__name__)
    return tidy(repr(value), 60)
