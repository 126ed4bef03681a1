"""Given code: the drawings of the experiments."""

from collections.abc import Sequence
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
_SIDE = 80


class Panel(NamedTuple):
    """A fitted SVM: its multipliers, its C, and its score at each point of grid(X)."""

    title: str
    alpha: ArrayLike
    C: float
    scores: ArrayLike


def grid(X: Array) -> Array:
    """Points that cover the plane around X, one to a row."""
    across, up = np.linspace(X.min(axis=0) - 0.5, X.max(axis=0) + 0.5, _SIDE).T
    return np.reshape(np.meshgrid(across, up), (2, -1)).T


def losses(margins: Array, zero_one: ArrayLike, hinge: ArrayLike) -> None:
    """Both losses against the margin."""
    _, ax = plt.subplots(num="losses", figsize=(6, 2.4), layout="constrained")
    ax.plot(margins, hinge, label="hinge loss")
    ax.step(margins, zero_one, "--", where="post", label="0-1 loss")
    ax.set(xlabel="margin $y f(x)$", ylabel="loss")
    ax.legend()


def boundaries(name: str, X: Array, y: Array, panels: Sequence[Panel]) -> None:
    """For each panel, the boundary, the lines where the score is -1 and +1, and the support vectors."""
    figure, axes = plt.subplots(1, len(panels), num=name, figsize=(9, 3.6), layout="compressed")
    across, up = grid(X).T.reshape(2, _SIDE, _SIDE)
    for ax, (title, alpha, C, scores) in zip(np.atleast_1d(axes), panels):
        heights, share = np.reshape(scores, across.shape), np.divide(alpha, C)
        ax.contourf(across, up, heights, [-1, 1], colors="0.92")
        ax.contour(across, up, heights, [-1, 0, 1], colors="k", linestyles=[":", "-", ":"], linewidths=1)
        ax.plot(*X[y > 0].T, "+", color="C3", label="$y = +1$")
        ax.plot(*X[y < 0].T, ".", color="C0", label="$y = -1$")
        free, bound = (share > 1e-6) & (share < 1 - 1e-6), share >= 1 - 1e-6
        ax.plot(*X[free].T, "o", color="k", fillstyle="none", markersize=10, label=r"$0 < \alpha < C$")
        ax.plot(*X[bound].T, "s", color="0.5", fillstyle="none", markersize=8, label=r"$\alpha = C$")
        ax.set(title=title, aspect="equal", xticks=[], yticks=[])
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)


def closing_gap(primal: ArrayLike, dual: ArrayLike) -> None:
    """Both objectives after each step, and their difference on a log scale."""
    _, (left, right) = plt.subplots(1, 2, num="gap", figsize=(8, 3.2), layout="constrained")
    left.plot(primal, label="primal $P$")
    left.plot(dual, "--", label="dual $G$")
    left.set(xlabel="sweeps over random pairs", ylabel="objective")
    left.legend()
    right.semilogy(np.maximum(np.subtract(primal, dual), 1e-12), color="k")
    right.set(xlabel="sweeps over random pairs", ylabel="duality gap $P - G$")


def against_c(Cs: Sequence[float], results: dict[str, ArrayLike]) -> None:
    """For each kernel, a row for each C: training accuracy, held-out accuracy and support vectors."""
    _, (left, right) = plt.subplots(1, 2, num="cancer", figsize=(8, 3.4), layout="constrained")
    for colour, (kernel, rows) in enumerate(results.items()):
        training, held_out, vectors = np.transpose(rows)
        left.semilogx(Cs, held_out, "o-", color=f"C{colour}", label=f"{kernel}, held out")
        left.semilogx(Cs, training, "--", color=f"C{colour}", label=f"{kernel}, training")
        right.semilogx(Cs, vectors, "o-", color=f"C{colour}", label=kernel)
    left.set(xlabel="$C$", ylabel="accuracy", ylim=(0.92, 1))
    right.set(xlabel="$C$", ylabel="support vectors", ylim=(0, None))
    left.legend(loc="lower right", fontsize="small")
    right.legend()
