"""Given code: draws films in the plane of their factors."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike


def draw_films(ax: Axes, Z: ArrayLike, titles: Sequence[str], counts: ArrayLike) -> None:
    """Plots the 200 most rated films along the two main axes of Z, and names the outer ones that fit."""
    factors, popular = np.asarray(Z), np.argsort(-np.asarray(counts), kind="stable")[:200]
    points = factors[popular] @ np.linalg.svd(factors, full_matrices=False).Vh[:2].T
    ax.scatter(points[:, 0], points[:, 1], s=10, alpha=0.5)
    ax.margins(0.15, 0.07)
    scaled = points / np.ptp(points, axis=0)
    named: list[int] = []
    for k in np.argsort(-np.linalg.norm(scaled, axis=1))[:70]:
        title = titles[popular[k]]
        if len(title) <= 26 and all(
            (np.abs(scaled[k] - scaled[other]) > (0.24, 0.05)).any() for other in named
        ):
            named.append(k)
            ax.annotate(title, points[k], (0, 4), textcoords="offset points", ha="center", size=8)
    ax.scatter(points[named, 0], points[named, 1], s=12, color="black")
    ax.set(xlabel="first axis of the factors", ylabel="second axis")
