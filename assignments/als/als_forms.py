"""Given code: the form that the checks ask of the answers to the reasoning questions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import array, integers, parts, require

Array = NDArray[np.float64]
Ints = NDArray[np.int64]


def star_ratings(users: Any, items: Any, ratings: Any, below: int) -> tuple[Ints, Ints, Array]:
    """Returns the three as arrays, or fails unless they are ratings from 1 to 5 of different pairs."""
    ratings = array(ratings, (None,), "the ratings")
    users = integers(users, ratings.shape, "the users", below=below)
    items = integers(items, ratings.shape, "the items", below=below)
    require(len(ratings) > 0, "There must be at least one rating.")
    require(ratings.min() >= 1 and ratings.max() <= 5, "Every rating must lie between 1 and 5.")
    require(len(set(zip(users, items))) == len(ratings), "No user may rate an item twice.")
    return users, items, ratings


def ratings_and_start(answer: Any) -> tuple[tuple[Ints, Ints, Array], Array]:
    """Returns the ratings and the Z of `bad_start`, or fails if they break a rule of the docstring."""
    users, items, ratings, Z = parts(answer, "users", "items", "ratings", "Z")
    observed = star_ratings(users, items, ratings, below=8)
    Z = array(Z, (None, 1), "Z")
    require(observed[1].max() < len(Z) <= 8, "Z needs a row for every item, and may have at most 8.")
    require(np.abs(Z).max() <= 5, "Every entry of Z must lie between -5 and 5.")
    return observed, Z


def two_rivals(answer: Any) -> tuple[Ints, Ints, Array]:
    """Returns the ratings of `misleading_means`, or fails if they break a rule of the docstring."""
    users, items, ratings = parts(answer, "users", "items", "ratings")
    users, items, ratings = star_ratings(users, items, ratings, below=12)
    require(
        np.sum(items == 0) == np.sum(items == 1) > 0, "Items 0 and 1 need equally many ratings, not none."
    )
    return users, items, ratings
