"""Given code: the drawings of the experiments."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

SIDE = 70


def grid() -> np.ndarray:
    """SIDE by SIDE points that fill the square of the disc data, as rows."""
    ticks = (np.arange(SIDE) + 0.5) * 2 / SIDE - 1
    return np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)


def information(
    shares: ArrayLike, entropies: ArrayLike, curves: dict[str, tuple[ArrayLike, ArrayLike]]
) -> None:
    """The entropy of a coin, and for each named feature the gain against the threshold."""
    _, (left, right) = plt.subplots(1, 2, num="information", figsize=(8, 3.2), layout="constrained")
    left.plot(shares, entropies, color="black")
    left.set(xlabel="share of one of two classes", ylabel="entropy (bits)", ylim=(0, 1.05))
    for name, (thresholds, gains) in curves.items():
        right.step(thresholds, gains, where="post", label=name)
    right.set(xlabel="threshold (% of words or characters)", ylabel="gain (bits)", xlim=(0, 1.5))
    right.legend()


def regions(
    X: ArrayLike, y: ArrayLike, centre: tuple[float, float], radius: float, panels: dict[str, ArrayLike]
) -> None:
    """Each model's predictions on grid(), under the training points and the true boundary."""
    size = (2.3 * len(panels), 2.6)
    _, axes = plt.subplots(1, len(panels), num="regions", figsize=size, layout="constrained")
    shades = ListedColormap(["#d6e6f4", "#fdd9b5"])
    for ax, (title, labels) in zip(np.atleast_1d(axes), panels.items()):
        image = np.reshape(labels, (SIDE, SIDE))
        ax.imshow(image, cmap=shades, vmin=0, vmax=1, origin="lower", extent=(-1, 1, -1, 1))
        for label, marker in enumerate("o^"):
            points = np.asarray(X)[np.equal(y, label)]
            ax.scatter(points[:, 0], points[:, 1], s=7, marker=marker, color=f"C{label}", linewidths=0)
        ax.add_patch(Circle(centre, radius, fill=False, linestyle="--", linewidth=0.8))
        ax.set(title=title, xlim=(-1, 1), ylim=(-1, 1), xticks=[], yticks=[])


def depth_curves(
    depths: Sequence[int], curves: dict[str, tuple[ArrayLike, ArrayLike]], figure: str = "depth"
) -> None:
    """Training and held-out error against the depth limit, for each set of training labels."""
    _, ax = plt.subplots(num=figure, figsize=(7, 3.6), layout="constrained")
    for colour, (name, (training, held_out)) in enumerate(curves.items()):
        ax.plot(depths, training, ".--", color=f"C{colour}", label=f"{name}, training")
        ax.plot(depths, held_out, ".-", color=f"C{colour}", label=f"{name}, held out")
    ax.set(xlabel="max_depth", ylabel="error", xticks=depths, ylim=(0, None))
    ax.legend(ncols=2, frameon=False)


def ensemble_curves(
    sizes: Sequence[int], one_tree: float, curves: dict[str, tuple[ArrayLike, ArrayLike]]
) -> None:
    """Held-out and out-of-bag error against the number of trees, for each kind of ensemble."""
    _, ax = plt.subplots(num="ensembles", figsize=(7, 3.6), layout="constrained")
    ax.axhline(one_tree, color="black", linestyle=":", label="one tree on all training rows")
    for colour, (name, (held_out, out_of_bag)) in enumerate(curves.items()):
        ax.plot(sizes, held_out, color=f"C{colour}", label=f"{name}, held out")
        ax.plot(sizes, out_of_bag, "--", color=f"C{colour}", label=f"{name}, out of bag")
    ax.set(xlabel="number of trees", ylabel="error", xticks=sizes, ylim=(0, None))
    ax.legend(loc="lower left", ncols=2, frameon=False)


def decomposition(parts: dict[str, tuple[float, float]]) -> None:
    """Each learner's squared bias, with its variance stacked on top."""
    _, ax = plt.subplots(num="bias_variance", figsize=(7, 3.4), layout="constrained")
    squared_bias, variance = np.transpose(list(parts.values()))
    ax.bar(list(parts), squared_bias, label="squared bias")
    ax.bar(list(parts), variance, bottom=squared_bias, label="variance")
    ax.set(ylabel="error against the true labels")
    ax.legend()
