"""Given code: how the checks judge random starts, whatever the order of the draws."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import array, frequencies, require

Odds = Sequence[float]


def count_sets(draws: list[Any], points: NDArray[Any], sets: Sequence[tuple[int, ...]]) -> list[int]:
    """How many draws are each of the sets. A set lists rows of `points`, in ascending order."""
    shape = len(sets[0]), points.shape[1]
    centres = np.array([array(draw, shape, "the centres") for draw in draws])
    same = np.isclose(centres[:, :, None], points).all(axis=3)
    require(same.any(axis=2).all(), "Every centre must be a row of X.", got="not a row")
    drawn = [tuple(rows) for rows in np.sort(same.argmax(axis=2)).tolist()]
    counts = [drawn.count(rows) for rows in sets]
    require(sum(counts) == len(draws), "Some of your starts hold the same point twice.", got="a repeat")
    return counts


def expect_odds(counts: list[int], odds: Odds, wrong_odds: Mapping[str, Odds], what: str) -> None:
    """Tests the counts. A failure is known by the wrong odds that they fit, which luck does not change."""
    if complaint := _misfit(counts, odds, what):
        fitting = [name for name, rival in wrong_odds.items() if not _misfit(counts, rival, what)]
        require(False, complaint, got=fitting or counts)


def _misfit(counts: list[int], odds: Odds, what: str) -> str:
    try:
        frequencies(counts, odds, what)
    except AssertionError as failure:
        return str(failure)
    return ""
