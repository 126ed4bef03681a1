"""Turns an answer into the type and shape that a check needs, or says plainly what it is instead."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..failure import Failure, WrongShape
from ..protocol.frames import is_series, is_sparse
from ..protocol.records import FieldRecord
from ..protocol.wire import MAX_BYTES
from .display import show

Shape = tuple[int | None, ...]


def wrong(got: Any, what: str, text: str, near_miss: str = "") -> Failure:
    """Makes the failure for a wrong value, which `what` names."""
    if got is None:
        text += " Is a return statement missing?"
    return Failure(f"{what}: {text}" if what else text, got, what, near_miss)


def numeric(got: Any, shape: Shape, what: str) -> NDArray[np.float64]:
    """Returns `got` as floats of that shape, which may include NaN, or fails."""
    try:
        values = (
            got.toarray() if is_sparse(got) and math.prod(got.shape) <= MAX_BYTES // 8 else np.asarray(got)
        )
        if got is None or values.dtype.kind not in "biufcO":
            raise TypeError
        if values.dtype.kind == "c":
            if not np.allclose(values.imag, 0, atol=1e-7 * max(1, np.abs(values).max(initial=0))):
                raise TypeError
            values = values.real
        values = values.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError):
        raise wrong(got, what, f"expected {_wanted(shape)}, got {show(got)}.") from None
    if values.shape == shape:
        return values
    if values.size == 1 and not shape:
        return values.reshape(())
    if values.shape == (0,) and shape and shape[0] in (0, None):
        return values.reshape([n or 0 for n in shape])
    if values.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, values.shape)):
        found = f"shape {values.shape}" if values.ndim else f"the number {show(got)}"
        failure = WrongShape(wrong(got, what, f"expected {_wanted(shape)}, got {found}.").message, got, what)
        failure.shape, failure.wanted = values.shape, shape
        raise failure
    return values


def _wanted(shape: Shape) -> str:
    sizes = ", ".join("any" if n is None else str(n) for n in shape)
    if len(shape) == 1:
        sizes += ","
    return f"an array of shape ({sizes})" if shape else "a number"


def array(got: Any, shape: Shape, what: str = "") -> NDArray[np.float64]:
    """Returns an answer as an array of finite floats with a given shape, or fails.

    Args:
        got: The student's answer.
        shape: The shape that it must have. None allows any length along that axis.
        what: A noun phrase that names the value in the message, such as "the mean".

    Example:
        >>> array([[1, 2], [3, 4]], (None, 2)).mean(axis=0)
        array([2., 3.])
    """
    values = numeric(got, shape, what)
    if not np.isfinite(values).all():
        kind = "NaN" if np.isnan(values).any() else "infinity"
        raise wrong(got, what, f"expected finite numbers, got {kind}: {show(values)}.")
    return values


def number(got: Any, what: str = "") -> float:
    """Returns an answer as one finite float, or fails.

    Args:
        got: The student's answer.
        what: A noun phrase that names the value in the message, such as "the mean".

    Example:
        >>> number(np.array([3]), "the loss")
        3.0
    """
    return float(got if isinstance(got, float) and math.isfinite(got) else array(got, (), what))


def integers(got: Any, shape: Shape, what: str = "", below: int | None = None) -> NDArray[np.int64]:
    """Returns an answer as an array of whole numbers with a given shape, or fails.

    Args:
        got: The student's answer.
        shape: The shape that it must have. None allows any length along that axis.
        what: A noun phrase that names the value in the message, such as "the mean".
        below: If this is given, each number must be from 0 to `below - 1`.

    Example:
        >>> integers([2.0, 0.0], (2,), "the labels", below=3)
        array([2, 0])
    """
    if not shape and isinstance(got, int | np.integer) and 0 <= got < (2**53 if below is None else below):
        return np.array(got, dtype=np.int64)  # as in every node of a tree, so worth a short cut
    values = array(got, shape, what)
    signed = isinstance(got, np.ndarray) and got.dtype.kind == "i"
    if not signed and ((values != np.round(values)).any() or (np.abs(values) >= 2.0**63).any()):
        raise wrong(got, what, f"expected whole numbers, got {show(got)}.")
    if below is not None and (outside := values[(values < 0) | (values >= below)]).size:
        raise wrong(got, what, f"expected numbers from 0 to {below - 1}, got {outside[0]:g} in {show(got)}.")
    return values.astype(np.int64)


def is_sequence(value: Any) -> bool:
    """Tells whether `value` is a list, a tuple or an array with at least one axis."""
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def parts(got: Any, *names: str) -> tuple[Any, ...]:
    """Splits an answer into one value for each name, or fails.

    Args:
        got: A tuple, list or array with the values in order, or a record or Series with them by name.
        *names: What the values are called.

    Example:
        >>> slope, intercept = parts([2.0, 0.5], "slope", "intercept")
        >>> slope
        2.0
    """
    if (isinstance(got, FieldRecord) or is_series(got)) and all(name in got for name in names):
        return tuple(got[name] for name in names)
    if not is_sequence(got) or len(got) != len(names):
        raise wrong(got, "", f"expected {len(names)} values ({', '.join(names)}), got {show(got)}.")
    return tuple(got)


def choice(got: Any, *options: str, what: str = "") -> str:
    """Returns the option that an answer spells, in any letter case and spacing at its ends, or fails.

    Args:
        got: The student's answer.
        *options: The answers that are allowed, right or wrong.
        what: A noun phrase that names the value in the message, such as "the mean".

    Example:
        >>> choice(" Lasso", "ridge", "lasso")
        'lasso'
    """
    for option in options:
        if isinstance(got, str) and got.strip().casefold() == option.casefold():
            return option
    raise wrong(got, what, f"expected one of {', '.join(map(repr, options))}, got {show(got)}.")
