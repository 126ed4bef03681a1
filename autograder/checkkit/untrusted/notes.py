"""Collects the values that a rewritten function's expressions report, each as one number: its fingerprint.

Equal numbers have equal fingerprints, whatever holds them. A fingerprint is a weighted sum, so those of all
an array's rows, columns and entries come cheaply, and a loop's values can be matched with an array's.
"""

import math
import zlib
from collections import defaultdict
from typing import Any

import numpy as np

from ..authoring.display import show
from .recorder import OutOfSteps, kind_of

_MOST_NOTES = 5000
_LARGE = 4000  # entries of an array that are looked at
_FOR_LENGTH = 0.618034  # so that zeros at the end count
_WEIGHTS = 1 + np.sin(np.arange(_LARGE) ** 2) / 2  # the first is 1, so a number is its own fingerprint
_NUMBERS = (int, float, np.integer, np.floating, np.bool_)


class Notes:
    """Keeps each expression's first `turns` values, and stops the code after `limit` values in all."""

    def __init__(self, limit: float, turns: int, with_parts: bool) -> None:
        self._limit, self._turns, self._with_parts = limit, turns, with_parts
        self._count = 0
        self._counts: defaultdict[int, int] = defaultdict(int)
        self._places: list[tuple[int, int]] = []
        self._kinds: list[str] = []
        self._fingerprints: list[float] = []
        self._parts: dict[float, list[Any]] = {}

    def take(self, site: int, value: Any) -> Any:
        """Notes what the expression of that number came to, and hands it back."""
        turn = self._counts[site]
        self._count += 1
        if turn < self._turns and len(self._kinds) < _MOST_NOTES:
            self._counts[site] = turn + 1
            self._places.append((site, turn))
            self._kinds.append(kind_of(value))
            self._fingerprints.append(self._fingerprint(value))
        elif self._count > self._limit:
            raise OutOfSteps(f"it was stopped after {self._limit} values")
        return value

    def report(self) -> list[Any]:
        """Returns each note's site and turn, kind and fingerprint, those of the parts, and the count."""
        parts = np.concatenate([[], *(part for group in self._parts.values() for part in group)])
        places = np.array(self._places, dtype=int)
        return [places, "\n".join(self._kinds), _rounded(self._fingerprints), _rounded(parts), self._count]

    def _fingerprint(self, value: Any) -> float:
        """Gives NaN for what is not data."""
        if isinstance(value, _NUMBERS) and -1e30 < value < 1e30:
            return float(value)
        if not isinstance(value, (np.ndarray, list, tuple, set, range, dict, str, *_NUMBERS)):
            return math.nan
        try:
            numbers = _numbers(value)
        except (ValueError, TypeError):
            return zlib.crc32(show(value, 9).encode(errors="replace")) / 1e3
        fingerprint = float(
            _weighed(numbers.reshape(-1) if numbers.size <= _LARGE else numbers.flat[:_LARGE])
        )
        if self._with_parts and 1 < numbers.size <= _LARGE and fingerprint not in self._parts:
            rows = [numbers.reshape(-1, numbers.shape[-1]), numbers.reshape(len(numbers), -1)]
            slices = [*rows, rows[0].T] if numbers.ndim > 1 else []
            self._parts[fingerprint] = [numbers.flatten(), *map(_weighed, slices)]
        return fingerprint


def _numbers(value: Any) -> Any:
    if isinstance(value, set):
        value = sorted(value)
    numbers = np.asarray(value[:_LARGE] if isinstance(value, list | tuple | range) else value)
    if numbers.dtype.kind not in "biuf":
        raise ValueError
    if numbers.dtype.kind == "f" and not math.isfinite(numbers.sum()):
        return np.nan_to_num(numbers, nan=7777.1, posinf=8888.3, neginf=-9999.7)
    return numbers


def _weighed(rows: Any) -> Any:
    length = rows.shape[-1]
    return rows @ _WEIGHTS[:length] + _FOR_LENGTH * max(length - 1, 0)


def _rounded(fingerprints: Any) -> Any:
    """Keeps about seven digits, so that another order of adding makes no difference."""
    return np.clip(np.asarray(fingerprints, dtype=float), -1e30, 1e30).round(9).astype(np.float32)
