"""Given code: loads and splits the MovieLens ratings. README.md states the data's terms of use."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from autograder.checkkit import read_table

Array = NDArray[np.float64]
Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Ratings:
    """Observed ratings, with users and items numbered from 0. Item j is MovieLens's movie_ids[j]."""

    users: Ints
    items: Ints
    ratings: Array
    n_users: int
    n_items: int
    movie_ids: Ints

    @property
    def triples(self) -> tuple[Ints, Ints, Array]:
        return self.users, self.items, self.ratings

    def take(self, rows: Ints | NDArray[np.bool_]) -> "Ratings":
        """Some of the ratings, with the numbering unchanged."""
        return replace(self, users=self.users[rows], items=self.items[rows], ratings=self.ratings[rows])


def _numbered(user_ids: Ints, movie_ids: Ints, ratings: Array) -> Ratings:
    people, users = np.unique(user_ids, return_inverse=True)
    films, items = np.unique(movie_ids, return_inverse=True)
    return Ratings(users, items, ratings, len(people), len(films), films)


def load_movielens(min_ratings: int = 10) -> Ratings:
    """The ratings of the films that have at least min_ratings of them."""
    table = read_table("movielens_ratings", __file__)
    people, films = table["user_id"].astype(np.int64), table["movie_id"].astype(np.int64)
    keep = np.bincount(films)[films] >= min_ratings
    return _numbered(people[keep], films[keep], table["rating"][keep])


@cache
def load_core(size: int = 100) -> Ratings:
    """A small, dense part: the `size` most rated films, and the `size` users who rated most of those."""

    def busiest(ids: Ints) -> NDArray[np.bool_]:
        return np.isin(ids, np.argsort(-np.bincount(ids), kind="stable")[:size])

    data = load_movielens()
    data = data.take(busiest(data.items))
    data = data.take(busiest(data.users))
    return _numbered(data.users, data.movie_ids[data.items], data.ratings)


def load_titles(data: Ratings) -> list[str]:
    """The title of each item."""
    table = read_table("movielens_movies", __file__)
    titles = dict(zip(table["movie_id"].tolist(), table["title"].tolist()))
    return [titles.get(film) or f"film {film}" for film in data.movie_ids.tolist()]


def split(data: Ratings, rng: np.random.Generator, held_out: float = 0.1) -> tuple[Ratings, Ratings]:
    """(kept, held out), at random, each in shuffled order."""
    order, count = rng.permutation(len(data.ratings)), round(held_out * len(data.ratings))
    return data.take(order[count:]), data.take(order[:count])
