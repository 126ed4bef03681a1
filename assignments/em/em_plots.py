"""Given code: the drawings of the experiments."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment

MARKERS = "o^sDv"


def panels(name: str, rows: int, columns: int) -> list[Axes]:
    """A new figure, and its panels row by row."""
    size = (8.5, 3.0 * rows)
    _, axes = plt.subplots(rows, columns, num=name, figsize=size, layout="constrained", squeeze=False)
    return list(axes.flat)


def recoloured(labels: ArrayLike, truth: ArrayLike) -> ArrayLike:
    """The same clusters, renumbered to take the colours of the true classes that they overlap most."""
    found, true = np.asarray(labels, dtype=int), np.asarray(truth)
    one_hot = np.eye(max(found.max(), true.max()) + 1)
    return linear_sum_assignment(one_hot[found].T @ one_hot[true], maximize=True)[1][found]


def clusters(ax: Axes, X: ArrayLike, labels: ArrayLike, title: str) -> None:
    """The first two features of each point, with a colour and a shape for each label."""
    for k in np.unique(labels).astype(int):
        members = np.asarray(X)[np.equal(labels, k)]
        marker = MARKERS[k % len(MARKERS)]
        ax.scatter(members[:, 0], members[:, 1], s=11, color=f"C{k}", marker=marker, alpha=0.7, linewidths=0)
    ax.set_title(title, fontsize="medium")
    ax.set_aspect("equal", adjustable="datalim")
    ax.set(xticks=[], yticks=[])


def centres(ax: Axes, means: ArrayLike) -> None:
    """A cross at each centre."""
    xy = np.asarray(means)
    ax.scatter(xy[:, 0], xy[:, 1], s=80, marker="X", color="black", edgecolors="white")


def ellipses(ax: Axes, model: Sequence[ArrayLike]) -> None:
    """Each component in the first two features, two standard deviations from its mean."""
    angles = np.linspace(0, 2 * np.pi, 100)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    for mean, covariance in zip(np.asarray(model[1]), np.asarray(model[2])):
        outline = mean[:2] + 2 * circle @ np.linalg.cholesky(covariance[:2, :2]).T
        ax.plot(outline[:, 0], outline[:, 1], color="black", linewidth=1)


def curve(ax: Axes, values: ArrayLike, label: str) -> None:
    """A value after each step, from step 0."""
    ax.plot(values, marker=".")
    ax.set(xlabel="step", ylabel=label)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
