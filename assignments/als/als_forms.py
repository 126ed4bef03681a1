"""Given code: what the checks ask of a fitted model, and of the answers to the reasoning questions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import array, integers, number, parts, require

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


def fitted(student: Any, observed: Any, N: int, M: int, K: int, *settings: Any) -> tuple[Any, ...]:
    """Returns the model of fit_recommender, whose `settings` are lam, lam_bias, n_sweeps and rng."""
    answer = student.fit_recommender(*observed, N, M, K, *settings)
    mu, b, c, U, Z = parts(answer, "mu", "b", "c", "U", "Z")
    model = (
        number(mu, "mu"),
        array(b, (N,), "b"),
        array(c, (M,), "c"),
        array(U, (N, K), "U"),
        array(Z, (M, K), "Z"),
    )
    # Random starts differ, so failures report what a mistake gives from any start.
    require(np.any(model[3] @ model[4].T), "Your factors add nothing to any prediction.", got="zeros")
    return model


def grown(student: Any, gain: int, n_sweeps: int, seed: int) -> Array:
    """The stacked factors for ratings on which each half-step multiplies the other half by +-gain.

    User i rates only item i. The ratings have mean 0, lam_bias leaves no biases, and lam dwarfs the
    Gram matrices. So the half solved last is 400 starting draws, times gain ** (2 * n_sweeps).
    """
    own, lam = np.arange(40), 1e6
    observed = own, own, gain * lam * np.repeat([1.0, -1.0], 20)
    return np.array(
        fitted(student, observed, 40, 40, 10, lam, 1e9, n_sweeps, np.random.default_rng(seed))[3:]
    )


def starts_and_sweeps(student: Any, seed: int) -> None:
    """Tests how the factors start and how many sweeps they get.

    By Chernoff bounds, 400 right draws miss these marks with probability under 1e-14 in all.
    """
    start = grown(student, 1, 1, seed)
    positive = np.mean(start[0, :20] > 0)
    require(0.2 < positive < 0.8, "Your starting factors are not centred on 0.", got="one sign")
    size = np.sqrt(np.mean(start**2))
    require(
        0.07 < size < 0.14,
        f"Your factors start with a root mean square of {size:.2g}. It should be about INITIAL_SCALE.",
        got="large start" if size > 0.1 else "small start",
    )
    require(
        np.allclose(start, grown(student, 1, 1, seed)), "Equal generators give different fits.", got="free"
    )
    later = grown(student, 2, 4, seed + 1)
    half_steps = np.log2(np.sqrt(np.mean(later**2, axis=(1, 2)).max()) / 0.1)
    require(
        abs(half_steps - 8) < 0.5,
        "Your factors are not those of exactly n_sweeps sweeps of ALS.",
        got="more sweeps" if half_steps > 8 else "fewer sweeps",
    )
    require(np.any(start * later < 0), "Different generators give the same start.", got="fixed")
