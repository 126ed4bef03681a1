"""Simple relations between a wrong answer and the right one, stated only where chance cannot explain them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def near_miss(got: Array, expected: Array) -> str:
    """Returns a sentence on how `got` is related to `expected`, or nothing."""
    if not (got.size and np.isfinite(expected).all()):
        return ""
    if np.isfinite(got).all():
        return next(_relations(got, expected), "")
    if got.shape == expected.shape and np.isinf(got).any():
        return "An infinity comes from overflow, as in exp(710), from dividing by 0, or from the log of 0."
    return ""


def _relations(got: Array, expected: Array) -> Iterator[str]:
    scale = np.abs(expected).max(initial=0)

    def fits(candidate: Array) -> bool:
        return got.shape == candidate.shape and np.allclose(got, candidate, rtol=1e-7, atol=1e-10 * scale)

    varied = len(np.unique(np.abs(expected[np.abs(expected) > 1e-6 * scale]).round(9))) >= 3
    if varied and got.ndim == 2 and fits(expected.T):
        yield "Your result is the transpose of the expected one."
    if got.shape != expected.shape or not scale:
        return
    whole = _is_whole(expected)
    if (varied or not whole or scale > 10) and fits(-expected):
        yield "Your result has the opposite sign."
    if whole and (varied or scale > 10):
        for step, word in ((1, "more"), (-1, "less")):
            if np.array_equal(got, expected + step):
                yield f"Your result is off by one: one {word} than expected."
    largest = np.abs(expected).argmax()
    factor = got.flat[largest] / expected.flat[largest]
    if varied and abs(factor) > 1e-9 and abs(factor - 1) > 1e-4 and fits(factor * expected):
        yield f"Your result is the expected one times {factor:.5g} throughout."
    yield from _integer_trouble(got, expected)
    if got.ndim == 2 and min(got.shape) > 1:
        for axis, right, wrong in ((1, "row", "column"), (0, "column", "row")):
            if _sums_to_one(expected, axis) and _sums_to_one(got, 1 - axis) and not _sums_to_one(got, axis):
                yield f"Each {right} should add up to 1, and yours add up by {wrong}: that is the wrong axis."
    yield from _one_case_missed(got, expected)


def _is_whole(values: Array) -> bool:
    return bool((values == values.round()).all())


def _sums_to_one(values: Array, axis: int) -> bool:
    return bool(np.abs(values.sum(axis=axis) - 1).max() < 1e-7)


def _integer_trouble(got: Array, expected: Array) -> Iterator[str]:
    if not _is_whole(got):
        return
    fractions = np.abs(expected - expected.round()) > 1e-6
    telling = np.count_nonzero(got[fractions]) >= 2 or (np.abs(got[fractions]) > 10).any()
    if telling and (np.array_equal(got, np.trunc(expected)) or np.array_equal(got, np.floor(expected))):
        yield (
            "Your result is the expected one with its fractions cut off. // does that, and so does storing "
            "into an integer array, which is what zeros_like or copy makes of integer input."
        )
    if np.abs(expected).max() > 2.0**63 >= np.abs(got).max() and (got * np.sign(expected)).min() < 0:
        yield "numpy's integers wrap round past 9.2e18, and can then change sign. Use floats."


def _one_case_missed(got: Array, expected: Array) -> Iterator[str]:
    """Right in several entries, and wrong in just those that share one value."""
    wrong = ~np.isclose(got, expected, rtol=1e-6, atol=1e-8)
    if wrong.sum() < 2 or len(np.unique(expected[~wrong])) < 2:
        return
    value = expected[wrong][0]
    if np.array_equal(wrong, expected == value):
        yield f"Your result is wrong just where it should be {value:.4g}. Is that case never handled?"
    elif (
        np.array_equal(wrong, got == got[wrong][0])
        and len(np.unique(expected[wrong])) > 1
        and not _is_whole(expected)
    ):
        yield f"Your result is wrong just where it is {got[wrong][0]:.4g}. Are those entries never filled in?"
