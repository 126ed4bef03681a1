"""Given code: a non-linear auditor, which tries to recover the group from a description of each person."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

Array = NDArray[np.float64]

NEIGHBOURS = 25


def neighbour_scores(known: Array, groups: Array, new: Array) -> Array:
    """Scores each row of `new` by the share of group 1 among its 25 nearest rows of `known`.

    Each column is standardised first, so making the differences between people tiny does not hide them.
    """
    centre, spread = known.mean(axis=0), known.std(axis=0) + 1e-100
    distinct, places = np.unique(new, axis=0, return_inverse=True)
    _, nearest = KDTree((known - centre) / spread).query((distinct - centre) / spread, NEIGHBOURS)
    return groups[nearest].mean(axis=1)[places.ravel()]


def auc(scores: Array, groups: Array) -> float:
    """Returns the chance that a random member of group 1 outscores one of group 0. A tie counts a half."""
    others, members = np.sort(scores[groups == 0]), scores[groups == 1]
    beaten = np.searchsorted(others, members, "left") + np.searchsorted(others, members, "right")
    return float(beaten.mean() / (2 * len(others)))
