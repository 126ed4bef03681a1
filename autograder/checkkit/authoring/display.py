"""Values and calls as a student reads them."""

import re
from itertools import islice
from typing import Any

import numpy as np

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def tidy(text: str, limit: int = 2000) -> str:
    """Text from a student's code, made short and safe to print or store."""
    return _UNPRINTABLE.sub("\ufffd", text[:limit]) + ("..." if len(text) > limit else "")


def show(value: Any, digits: int = 4, depth: int = 0) -> str:
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
        value = value.item()
    if isinstance(value, float | complex):
        return f"{value:.{digits}g}"
    if isinstance(value, int) and value.bit_length() > 100:
        return f"an integer of {value.bit_length()} bits"
    if isinstance(value, np.random.Generator):
        return "rng"
    if not isinstance(value, dict | list | tuple | np.ndarray):
        return tidy(repr(value), 60)
    if depth > 3:
        return "..."
    flat = isinstance(value, dict) or not len(value) or np.isscalar(value[0])
    most = 12 if flat and depth == 0 else 6 if flat or depth == 0 else 3
    if isinstance(value, dict):
        items = [f"{show(k)}: {show(v, digits, depth + 1)}" for k, v in islice(value.items(), most)]
    else:
        items = [show(item, digits, depth + 1) for item in value[:most]]
    left, right = "{}" if isinstance(value, dict) else "()" if isinstance(value, tuple) else "[]"
    return tidy(left + ", ".join(items + ["..."] * (len(value) > most)) + right, 400)


def show_call(name: str, parameters: list[str], args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    """`covariance(X)`, then a line for each argument that is not a single value."""
    names = parameters + [f"argument{i + 1}" for i in range(len(parameters), len(args))]
    inline, below = [], []
    for label, value in [*zip(names, args), *kwargs.items()]:
        if isinstance(value, np.ndarray) and value.size > 24:
            corner = value[(slice(3),) * value.ndim]
            below.append(f"{label} of shape {value.shape}, starting {show(corner)}")
        elif isinstance(value, np.ndarray | list | tuple | dict):
            below.append(f"{label} = {show(value)}")
        elif not isinstance(value, np.random.Generator):
            label = f"{label}={show(value)}"
        inline.append(label)
    return "\n  ".join([f"{name}({', '.join(inline)})" + " with" * bool(below), *below])
