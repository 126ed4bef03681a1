"""The comparisons that checks are written in. Each looks at type, then shape, then value."""

import dataclasses
import math
from typing import Any

import numpy as np

from ..failure import LAST_ANSWER, Comparisons, Failure
from ..protocol.frames import is_frame, is_series, is_sparse
from .display import show
from .frames import close_sparse, close_tables
from .near_miss import near_miss
from .shapes import is_sequence, number, numeric, wrong

FALSE_ALARM = 1e-9
_PLAIN = {np.ndarray, np.float64, float, int, list, tuple, dict, str}


def require(condition: Any, message: str, got: Any = LAST_ANSWER) -> None:
    """Fails with your own message unless a condition holds.

    Args:
        condition: What must be true.
        message: What the student is told if it is not.
        got: The wrong value, which is matched against known mistakes. By default it is the student's last
            answer.

    Example:
        >>> S = np.array([[2.0, 1.0], [1.0, 3.0]])
        >>> require(np.allclose(S, S.T), "Your matrix is not symmetric.")
    """
    Comparisons.count += 1
    if not condition:
        raise Failure(message, got)


def close(got: Any, expected: Any, what: str = "", rtol: float = 1e-6, atol: float = 1e-8) -> None:
    """Fails unless an answer has the form of the expected one, and each number is close to its own.

    A number may be off by `atol + rtol * abs(expected)`. A list may stand for an array, and a dict may have
    further keys.

    Args:
        got: The student's answer.
        expected: A number, an array, a string, None, a frame, a series or a sparse matrix, or a list, tuple,
            dict or record of those.
        what: A noun phrase that names the value in the message, such as "the mean".
        rtol: The relative tolerance.
        atol: The absolute tolerance.

    Raises:
        ValueError: The expected numbers hold NaN, outside a table. That is a fault of the check.

    Example:
        >>> close([1, 2.0000001], np.array([1.0, 2.0]))
        >>> close(None, 0.5, "the mean")
        Traceback (most recent call last):
        autograder.checkkit.failure.Failure: the mean: expected a number, got None. Is a return ...
    """
    Comparisons.count += 1
    if type(expected) not in _PLAIN:
        if is_frame(expected) or is_series(expected):
            return close_tables(got, expected, what, rtol, atol)
        if is_sparse(expected):
            return close_sparse(got, expected, what, lambda a, b, name: close(a, b, name, rtol, atol))
        if dataclasses.is_dataclass(expected):
            expected = {field.name: getattr(expected, field.name) for field in dataclasses.fields(expected)}
        if hasattr(expected, "_fields") and isinstance(got, dict):
            expected = dict(zip(expected._fields, expected))
    if type(got) not in _PLAIN:
        if isinstance(expected, dict) and isinstance(got, tuple) and hasattr(got, "_fields"):
            got = dict(zip(got._fields, got))
        elif is_series(got) and is_sequence(expected):
            got = got.tolist()
    if expected is None or isinstance(expected, str):
        if not (isinstance(got, str | None) and got == expected):
            raise wrong(got, what, f"expected {show(expected)}, got {show(got)}.")
    elif isinstance(expected, dict):
        if not isinstance(got, dict) or dict.keys(expected) - dict.keys(got):
            raise wrong(got, what, f"expected a dict with the keys {show(list(expected))}, got {show(got)}.")
        for key, item in dict.items(expected):
            close(got[key], item, f"{what or 'result'}[{key!r}]", rtol, atol)
    elif _is_record(expected):
        if not is_sequence(got) or len(got) != len(expected):
            raise wrong(got, what, f"expected {len(expected)} values, {show(expected)}, got {show(got)}.")
        for index, item in enumerate(expected):
            close(got[index], item, f"{what or 'result'}[{index}]", rtol, atol)
    elif not (type(got) is int and type(expected) is int and got == expected):
        _close_numbers(got, np.asarray(expected, dtype=float), what, rtol, atol)


def equal(got: Any, expected: Any, what: str = "") -> None:
    """Does what `close` does, with no tolerance.

    Args:
        got: The student's answer.
        expected: Anything that `close` takes.
        what: A noun phrase that names the value in the message, such as "the mean".

    Example:
        >>> equal([0, 1, 1], np.array([0, 1, 1]), "the labels")
    """
    close(got, expected, what, rtol=0, atol=0)


def _is_record(expected: Any) -> bool:
    if isinstance(expected, tuple):
        return True
    if isinstance(expected, list) and expected and (is_frame(expected[0]) or is_series(expected[0])):
        return True
    try:
        return is_sequence(expected) and np.asarray(expected).dtype.kind not in "biuf"
    except ValueError:
        return True


def _close_numbers(got: Any, expected: Any, what: str, rtol: float, atol: float) -> None:
    try:
        values = numeric(got, expected.shape, what)
    except Failure as failure:
        if expected.ndim != 2:
            raise
        try:
            hint = near_miss(numeric(got, expected.shape[::-1], what), expected)
        except Failure:
            hint = ""
        raise (Failure(failure.message, got, what, hint) if hint else failure) from None
    if np.isnan(expected).any():
        raise ValueError("The expected value holds NaN.")
    with np.errstate(all="ignore"):
        allowed = np.where(np.isfinite(expected), atol + rtol * np.abs(expected), 0)
        agree = (values == expected) | (np.abs(values - expected) <= allowed)
        if agree.all():
            return
        hint = near_miss(values, expected)
    first = tuple(int(i) for i in np.argwhere(~agree)[0])
    digits = next((d for d in (4, 8, 12) if show(values[first], d) != show(expected[first], d)), 17)
    text = f"expected {show(expected, digits)}\ngot      {show(values, digits)}"
    if expected.size > 4:
        text += (
            f"\n{np.sum(~agree)} of {agree.size} entries differ. The first, at {list(first)}, "
            f"is {show(values[first], digits)} and should be {show(expected[first], digits)}."
        )
    if np.isnan(values).any():
        text += "\nNaN comes from 0/0, 0 * inf, inf - inf, or the log or root of a negative number."
    differing = Failure(f"{what}:\n{text}" if what else text, got, what, hint)
    differing.entry = first[0] if first else None
    raise differing


def same_steps(got: Any, expected: Any, what: str = "", rtol: float = 1e-6, atol: float = 1e-8) -> None:
    """Compares two histories with `close`, and names the first iteration at which they differ.

    Args:
        got: The student's sequence, with one value for each iteration.
        expected: The right sequence.
        what: A noun phrase that names the value in the message, such as "the mean".
        rtol: The relative tolerance.
        atol: The absolute tolerance.

    Example:
        >>> same_steps([8, 4, 3], [8, 4, 2], "the losses")
        Traceback (most recent call last):
        autograder.checkkit.failure.Failure: the losses[2]:
        expected 2
        got      3
        Your iterations agree up to entry 1 and first diverge at entry 2.
    """
    if not is_sequence(got):
        raise wrong(got, what, f"expected a value for each of {len(expected)} iterations, got {show(got)}.")
    for index, (mine, right) in enumerate(zip(got, expected)):
        try:
            close(mine, right, f"{what or 'result'}[{index}]", rtol, atol)
        except Failure as failure:
            hint = f"Your iterations agree up to entry {index - 1} and first diverge at entry {index}."
            raise Failure(failure.message, got, what, hint if index else failure.near_miss) from None
    if len(got) != len(expected):
        hint = (
            "Your result is off by one iteration." if len(got) and abs(len(got) - len(expected)) == 1 else ""
        )
        raise wrong(got, what, f"expected {len(expected)} entries, got {len(got)}.", hint)


def at_most(got: Any, bound: float, what: str) -> None:
    """Fails unless an answer is a number no greater than a bound.

    Args:
        got: The student's answer.
        bound: The largest value that passes.
        what: A noun phrase that names the value in the message, such as "the mean".

    Example:
        >>> at_most(0.2, 0.01, "the duality gap")
        Traceback (most recent call last):
        autograder.checkkit.failure.Failure: the duality gap: expected at most 0.01, got 0.2.
    """
    Comparisons.count += 1
    if not (value := number(got, what)) <= bound:
        raise wrong(got, what, f"expected at most {bound:.6g}, got {value:.6g}.")


def at_least(got: Any, bound: float, what: str) -> None:
    """Fails unless an answer is a number no less than a bound.

    Args:
        got: The student's answer.
        bound: The smallest value that passes.
        what: A noun phrase that names the value in the message, such as "the mean".

    Example:
        >>> at_least(0.97, 0.95, "the accuracy")
    """
    Comparisons.count += 1
    if not (value := number(got, what)) >= bound:
        raise wrong(got, what, f"expected at least {bound:.6g}, got {value:.6g}.")


def frequencies(counts: Any, probabilities: Any, what: str) -> None:
    """Tests how often each of k exclusive outcomes came up in n independent draws.

    By Chernoff's bound a count strays so far that n KL(observed, expected) > t with probability at most 2
    exp(-t). The test takes t = ln(2k / 1e-9), so a right answer fails at most once in 1e9 runs.

    Args:
        counts: How many times the student's code gave each outcome.
        probabilities: The right probability of each.
        what: A noun phrase that names the value in the message, such as "the mean".

    Raises:
        ValueError: The probabilities do not add up to 1.

    Example:
        >>> frequencies([260, 740], [0.25, 0.75], "the actions chosen")
    """
    Comparisons.count += 1
    expected = np.asarray(probabilities, dtype=float)
    if not math.isclose(expected.sum(), 1, rel_tol=1e-6):
        raise ValueError("The probabilities must add up to 1.")
    seen = numeric(counts, expected.shape, what)
    n = seen.sum()
    with np.errstate(all="ignore"):
        observed = seen / n
        sides = ((observed, expected), (1 - observed, np.maximum(1 - expected, 0)))
        divergence = sum(np.where(p == 0, 0, p * np.log(p / q)) for p, q in sides)
    if not np.all(n * divergence <= math.log(2 * expected.size / FALSE_ALARM)):
        text = f"in {n:g} draws, expected frequencies near {show(expected, 3)}, got {show(observed, 3)}."
        raise wrong(counts, what, text)
