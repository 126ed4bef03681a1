"""Turns the evidence on lines, or on edits, into chances, by a softmax of weighted sums.

`python -m benchmarks.fit_weights` writes `weights.toml`. The weights only order the search.
"""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

PATH = Path(__file__).with_suffix(".toml")


@cache
def _tables() -> dict[str, dict[str, float]]:
    return tomllib.loads(PATH.read_text("utf-8"))


def scores(table: str, cases: Sequence[dict[str, float]]) -> list[float]:
    """Gives the weighted sum of each case's facts. All cases name the same facts, in one order."""
    weights = [_tables()[table].get(name, 0.0) for name in cases[0]] if cases else []
    facts = np.array([list(case.values()) for case in cases], dtype=float).reshape(len(cases), len(weights))
    return list((facts @ weights).round(6).tolist())


def log_total(weighed: list[float]) -> float:
    """Gives the score of some cases taken together."""
    return float(np.logaddexp.reduce(weighed))


def surprises(weighed: list[float]) -> list[float]:
    """Gives minus the logarithm of the chance that each case is the one, from their scores."""
    total = log_total(weighed)
    return [total - score for score in weighed]
