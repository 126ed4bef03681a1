"""Explains the common errors of numerical code from a traceback, or from the shapes in a call."""

import re
from collections.abc import Iterator

import numpy as np

from ..failure import Failure, WrongShape
from ..protocol.calls import Call

_BY_MESSAGE = {
    r"could not be broadcast|could not broadcast|non-broadcastable": (
        "Broadcasting lines shapes up from the right, and each pair of lengths must be equal or hold a 1. "
        "So shape (N,) meets the columns of (N, D); keepdims=True or [:, None] makes it meet the rows."
    ),
    r"matmul: Input operand \d has a mismatch|shapes .* not aligned": (
        "A matrix product needs the last axis on its left to be as long as the first on its right. "
        "Is a transpose missing, or are the two in the wrong order?"
    ),
    r"axis -?\d+ is out of bounds for array": (
        "The array has fewer axes than that. A sum or a mean removes the axis that it runs along."
    ),
    r"Cannot cast ufunc .* output from dtype\('float\d+'\) to dtype\('u?int": (
        "That array holds integers, so it cannot take fractions in place. Make it a float array first."
    ),
    r"truth value of an array with more than one element": (
        "if, and, or, not, min and max take one value at a time. "
        "For arrays, use &, |, ~, np.where, np.minimum or np.maximum, or reduce with any or all."
    ),
    r"only integers, slices|must be of integer \(or boolean\) type|'(numpy\.)?float\d*' object cannot be "
    r"interpreted as an integer|indices must be integers.*, not (numpy\.)?float": (
        "An index or a count must be an integer. Both / and np.zeros give floats."
    ),
    r"^OverflowError: (math range|int too large to convert to float|\(34, )": (
        "A number grew too large for a float. Work with logarithms, or rescale first."
    ),
    r"'NoneType' object (is not|has no)": (
        "Something there is None. That is what a function gives when it reaches no return, "
        "and what append, sort and shuffle give."
    ),
}
_AXES = {0: "rows", 1: "columns"}


def explain(failure: Failure, call: Call, parameters: dict[str, list[str]]) -> str:
    """Returns a sentence or two on what the error or the shapes in `call` mean, or nothing."""
    if failure.what == "error":
        summary = failure.message.partition("\n")[0]
        return next((text for pattern, text in _BY_MESSAGE.items() if re.search(pattern, summary)), "")
    if isinstance(failure, WrongShape) and call.mode in ("call", "watch"):
        arguments = dict(zip(parameters.get(call.function, []), call.args)) | call.kwargs
        arrays = {name: value.shape for name, value in arguments.items() if isinstance(value, np.ndarray)}
        return next(_about_shapes(failure.shape, failure.wanted, arrays), "")
    return ""


def _about_shapes(
    got: tuple[int, ...], wanted: tuple[int | None, ...], arrays: dict[str, tuple[int, ...]]
) -> Iterator[str]:
    if len(got) > len(wanted) > 0 and tuple(n for n in got if n != 1) == wanted:
        yield "Your result has an extra axis of length 1. keepdims=True and [:, None] leave such axes."
    if not got and len(wanted) == 1 and wanted != (1,) and any(len(shape) > 1 for shape in arrays.values()):
        yield "Your result is one number. So is a sum, mean, max or argmax that is given no axis."
    if len(got) == len(wanted) == 1:
        for name, shape in arrays.items():
            if len(shape) == 2 and {got[0], wanted[0]} == set(shape):
                has, needs = (_AXES[shape.index(n or 0)] for n in (got[0], wanted[0]))
                yield (
                    f"Your result has as many entries as {name} has {has}, and needs as many as it has "
                    f"{needs}. Is the axis wrong? The axis that you name is the one that goes."
                )
        rows = {shape[0]: name for name, shape in reversed(arrays.items()) if len(shape) == 2}
        if got[0] in rows and wanted[0] in rows:
            yield (
                f"Your result has as many entries as {rows[got[0]]} has rows, and needs as many as "
                f"{rows[wanted[0] or 0]} has. Do you reduce along the wrong axis?"
            )
