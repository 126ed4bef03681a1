"""Given code: the drawings of the experiments."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Ints = NDArray[np.int64]


def draw_regions(ax: Axes, scores: Callable[[Array], ArrayLike], X: Array, labels: Ints, title: str) -> None:
    """Draws two classes of points in the plane, over the regions where each class has the higher score."""
    across, up = np.meshgrid(np.linspace(-2.3, 2.3, 150), np.linspace(-2.3, 2.3, 150))
    first, second = np.transpose(scores(np.column_stack([across.ravel(), up.ravel()])))
    lead = (second - first).reshape(across.shape)
    ax.contourf(across, up, lead, [-1e9, 0, 1e9], colors=["C0", "C1"], alpha=0.2)
    for label, marker in enumerate("o^"):
        points = X[labels == label]
        ax.scatter(points[:, 0], points[:, 1], s=9, color=f"C{label}", marker=marker, linewidths=0)
    ax.set_title(title, fontsize="medium")
    ax.set(xticks=[], yticks=[], aspect="equal")


def draw_pictures(ax: Axes, X: Array, labels: Ints, count: int) -> None:
    """Draws `count` pictures of 8 by 8 pixels from each class, with a column for each class."""
    pictures = np.stack([X[labels == label][:count] for label in np.unique(labels)], axis=1)
    framed = np.pad(
        pictures.reshape(count, -1, 8, 8), [(0, 0), (0, 0), (1, 1), (1, 1)], constant_values=np.nan
    )
    ax.imshow(framed.swapaxes(1, 2).reshape(10 * count, -1), cmap="Greys", vmin=-0.5, vmax=1.3)
    ax.axis("off")
