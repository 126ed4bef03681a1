"""Given code: the form that the checks ask of the answers to the reasoning questions."""

from typing import Any

from lfr_tools import Array, Data

from autograder.checkkit import array, integers, parts, require


def _two_groups(values: Any, name: str, s: Any, most: int) -> tuple[Array, Array]:
    values = array(values, (None,), name)
    groups = integers(s, values.shape, "s", below=2)
    require(len(groups) <= most, f"There may be at most {most} people, and there are {len(groups)}.")
    require(0 < groups.sum() < len(groups), "Neither group may be empty.")
    require(values.min() >= 0 and values.max() <= 1, f"Every entry of {name} must lie between 0 and 1.")
    return values, groups.astype(float)


def members(answer: Any) -> tuple[Array, Array]:
    """Returns the (r, s) of `moment_twins` as arrays, or fails if they have the wrong form."""
    r, s = parts(answer, "r", "s")
    return _two_groups(r, "r", s, 64)


def applicants(answer: Any) -> Data:
    """Returns the (y, t, s) of `calibrated_yet_unequal` as arrays, or fails if they have the wrong form."""
    y, t, s = parts(answer, "y", "t", "s")
    y, s = _two_groups(y, "y", s, 200)
    return y, integers(t, y.shape, "t", below=2).astype(float), s
