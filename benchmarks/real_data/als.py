"""Held-out error of the `als` reference on MovieLens, with K and λ chosen on a validation part."""

from itertools import product

import numpy as np

from assignments.als.als_tools import Ratings, load_movielens, split
from solutions import als


def _fit(part: Ratings, K: int, lam: float) -> als.Model:
    rng = np.random.default_rng(0)
    return als.fit_recommender(*part.triples, part.n_users, part.n_items, K, lam, 5.0, 10, rng)


def _error(model: als.Model, part: Ratings) -> float:
    return float(np.sqrt(np.mean((part.ratings - als.predict_ratings(model, part.users, part.items)) ** 2)))


def rows() -> list[tuple[str, str, str]]:
    """Measures the reference on MovieLens."""
    train, test = split(load_movielens(), np.random.default_rng(0))
    inner, validation = split(train, np.random.default_rng(1))
    K, lam = min(
        product([2, 5, 10], [5.0, 15.0, 25.0]), key=lambda pair: _error(_fit(inner, *pair), validation)
    )
    mu, b, c, U, Z = chosen = _fit(train, K, lam)
    models = {
        "the mean": (mu, 0 * b, 0 * c, 0 * U, Z),
        "biases": (mu, b, c, 0 * U, Z),
        f"biases and ALS, K = {K} and λ = {lam:g} chosen on a validation part": chosen,
        "biases and ALS, K = 10 with almost no ridge (λ = 0.001)": _fit(train, 10, 0.001),
    }
    return [
        ("MovieLens", f"RMSE on a held-out tenth: {name}", f"{_error(model, test):.3f}")
        for name, model in models.items()
    ]
