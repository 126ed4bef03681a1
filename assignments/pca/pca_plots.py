"""Given code: the drawings of the experiments."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike


def _image(ax: Axes, pixels: ArrayLike, colours: str, low: float, high: float) -> None:
    ax.imshow(np.reshape(pixels, (8, 8)), cmap=colours, vmin=low, vmax=high)
    ax.set(xticks=[], yticks=[])


def eigendigits(mean: ArrayLike, U: ArrayLike, shares: ArrayLike) -> None:
    """The mean image, then eleven components, each with its share of the variance."""
    _, axes = plt.subplots(2, 6, num="eigendigits", figsize=(8, 3.2), layout="constrained")
    _image(axes[0, 0], mean, "gray_r", 0, 16)
    axes[0, 0].set_title("mean")
    limit = float(np.abs(U).max())
    for k, (ax, u, share) in enumerate(zip(axes.flat[1:], np.transpose(U), np.ravel(shares)), 1):
        _image(ax, u, "RdBu_r", -limit, limit)
        ax.set_title(f"$u_{{{k}}}$: {share:.1%}")


def two_views(
    points: ArrayLike, u: ArrayLike, degrees: ArrayLike, variances: ArrayLike, distortions: ArrayLike
) -> None:
    """Points in the plane with the line along u, and the two objectives against a line's angle."""
    _, (left, right) = plt.subplots(1, 2, num="two_views", figsize=(8, 3.5), layout="constrained")
    xy, direction = np.asarray(points), np.ravel(u)
    places, counts = np.unique(xy, axis=0, return_counts=True)
    left.scatter(places[:, 0], places[:, 1], s=12 * np.sqrt(counts), color="0.6", linewidths=0)
    left.axline(tuple(xy.mean(axis=0)), tuple(xy.mean(axis=0) + direction), color="C3")
    left.set(xlabel="one pixel", ylabel="the pixel below it", aspect="equal")
    left.set_title("Larger dots hold more images", fontsize="medium")
    right.plot(degrees, variances, label="variance $V$")
    right.plot(degrees, distortions, "--", label="distortion $J$")
    right.plot(degrees, np.add(variances, distortions), ":", color="black", label="$V + J$")
    right.axvline(np.degrees(np.arctan2(direction[1], direction[0])) % 180, color="C3", label="$u_1$")
    right.set(xlabel="angle of the line (degrees)", xticks=range(0, 181, 45), ylim=(0, None))
    right.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)


def scree(shares: ArrayLike, K: int) -> None:
    """Each component's share of the variance and their running total, with K marked."""
    _, ax = plt.subplots(num="scree", figsize=(7, 3.5), layout="constrained")
    ks = np.arange(1, np.size(shares) + 1)
    ax.bar(ks, shares, label="share of component $K$")
    ax.plot(ks, np.cumsum(shares), color="C1", label="share of the first $K$")
    ax.axvline(K, color="black", linestyle=":", label=f"$K = {K}$")
    ax.set(xlabel="$K$", ylabel="explained variance")
    ax.legend(loc="center right")


def codes(Z: ArrayLike, digits: ArrayLike) -> None:
    """Each image at its first two codes, drawn as the digit that it shows."""
    _, ax = plt.subplots(num="codes", figsize=(6, 5), layout="constrained")
    for digit in range(10):
        chosen = np.asarray(Z)[np.equal(digits, digit)]
        ax.scatter(chosen[:, 0], chosen[:, 1], marker=f"${digit}$", s=40, linewidths=0.2)
    ax.set(xlabel="$z_1$", ylabel="$z_2$", aspect="equal")


def reconstructions(rows: dict[str, ArrayLike]) -> None:
    """A labelled row of ten images for each entry."""
    size = (8, 0.75 * len(rows))
    _, axes = plt.subplots(len(rows), 10, num="reconstructions", figsize=size, layout="constrained")
    for row, (label, images) in zip(np.atleast_2d(axes), rows.items()):
        for ax, pixels in zip(row, np.asarray(images)):
            _image(ax, pixels, "gray_r", 0, 16)
        row[0].set_ylabel(label, rotation=0, ha="right", va="center")


def error_curves(ks: Sequence[int], curves: dict[int, tuple[ArrayLike, ArrayLike]]) -> None:
    """Training and held-out error against K, for each size of training set."""
    _, ax = plt.subplots(num="errors", figsize=(7, 3.8), layout="constrained")
    for colour, (n, (training, held_out)) in enumerate(curves.items()):
        ax.plot(ks, training, "--", color=f"C{colour}", label=f"training, $N = {n}$")
        ax.plot(ks, held_out, color=f"C{colour}", label=f"held out, $N = {n}$")
    ax.set(xlabel="$K$", ylabel="mean squared distance")
    ax.legend()


def one_digit(ks: Sequence[int], errors: dict[str, ArrayLike], title: str) -> None:
    """The error of one model against K, on each set of images."""
    _, ax = plt.subplots(num="one digit", figsize=(7, 3.8), layout="constrained")
    for (name, values), style in zip(errors.items(), ("--", "-", ":")):
        ax.plot(ks, values, style, marker=".", label=name)
    ax.set(xlabel="$K$", ylabel="mean squared distance", title=title, xticks=ks[::2])
    ax.legend()
