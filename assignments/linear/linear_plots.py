"""Given code: the drawings of the experiments."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike


def fits(
    seen: tuple[ArrayLike, ArrayLike],
    unseen: tuple[ArrayLike, ArrayLike],
    grid: ArrayLike,
    curves: dict[str, ArrayLike],
) -> None:
    """A panel for each fitted curve, over the training points and the held-out ones."""
    _, axes = plt.subplots(1, len(curves), num="fits", figsize=(9, 3), sharey=True, layout="constrained")
    for ax, (title, values) in zip(axes, curves.items()):
        ax.scatter(*unseen, s=6, color="0.75", label="held out")
        ax.scatter(*seen, s=18, color="black", label="training")
        ax.plot(grid, values, color="C3")
        ax.set(xlabel="flipper length (mm)", ylim=(2, 7))
        ax.set_title(title, fontsize="medium")
    axes[0].set_ylabel("mass (kg)")
    axes[0].legend(frameon=False)


def paths(intercepts: ArrayLike, slopes: ArrayLike, heights: ArrayLike, runs: dict[str, ArrayLike]) -> None:
    """A panel for each path of gradient descent, over the contours of the objective."""
    _, axes = plt.subplots(1, len(runs), num="paths", figsize=(9, 3), sharey=True, layout="constrained")
    for ax, (title, path) in zip(axes, runs.items()):
        ax.contour(intercepts, slopes, np.sqrt(heights), levels=12, colors="0.75", linewidths=0.8)
        ax.autoscale(False)
        ax.plot(*np.transpose(path), ".-", color="C3", linewidth=0.8, markersize=4)
        ax.set_xlabel("$w_0$")
        ax.set_title(title, fontsize="medium")
    axes[0].set_ylabel("$w_1$")


def templates(W: ArrayLike) -> None:
    """The weights of each digit, without its intercept, as an image."""
    _, axes = plt.subplots(1, 10, num="templates", figsize=(9, 1.3), layout="constrained")
    slopes = np.asarray(W)[1:]
    limit = float(np.abs(slopes).max())
    for digit, ax in enumerate(axes):
        ax.imshow(slopes[:, digit].reshape(8, 8), cmap="RdBu_r", vmin=-limit, vmax=limit)
        ax.set(title=str(digit), xticks=[], yticks=[])


def learning_curves(sizes: Sequence[int], errors: dict[str, list[float]]) -> None:
    """Each classifier's held-out error against the number of training emails."""
    _, ax = plt.subplots(num="learning", figsize=(7, 3.4), layout="constrained")
    for (name, values), marker in zip(errors.items(), "os^"):
        ax.semilogx(sizes, values, marker=marker, label=name)
    ax.set(xlabel="training emails", ylabel="held-out error", ylim=(0, None))
    ax.legend()


def validation_curves(lams: Sequence[float], errors: dict[str, ArrayLike], title: str) -> None:
    """Mean squared errors against the strength of the penalty."""
    _, ax = plt.subplots(num="validation", figsize=(7, 3.6), layout="constrained")
    for (name, values), style in zip(errors.items(), ("--", "-", ":")):
        ax.loglog(lams, values, style, marker=".", label=name)
    ax.set(xlabel=r"$\lambda$", ylabel="mean squared error (kg²)", title=title)
    ax.legend()
