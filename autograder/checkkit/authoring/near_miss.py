"""Simple relations between a wrong answer and the right one, stated only where chance cannot explain them."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def near_miss(got: Array, expected: Array) -> str:
    if not (got.size and np.isfinite(got).all() and np.isfinite(expected).all()):
        return ""
    scale = np.abs(expected).max(initial=0)

    def fits(candidate: Array) -> bool:
        return got.shape == candidate.shape and np.allclose(got, candidate, rtol=1e-7, atol=1e-10 * scale)

    varied = len(np.unique(np.abs(expected[np.abs(expected) > 1e-6 * scale]).round(9))) >= 3
    if varied and got.ndim == 2 and fits(expected.T):
        return "Your result is the transpose of the expected one."
    if got.shape != expected.shape or not scale:
        return ""
    whole = bool((expected == expected.round()).all())
    if (varied or not whole or scale > 10) and fits(-expected):
        return "Your result has the opposite sign."
    if whole and (varied or scale > 10):
        for step, word in ((1, "more"), (-1, "less")):
            if np.array_equal(got, expected + step):
                return f"Your result is off by one: one {word} than expected."
    largest = np.abs(expected).argmax()
    factor = got.flat[largest] / expected.flat[largest]
    if varied and abs(factor) > 1e-9 and abs(factor - 1) > 1e-4 and fits(factor * expected):
        return f"Your result is the expected one times {factor:.5g} throughout."
    return ""
