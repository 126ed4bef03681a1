"""Given code: draws a gridworld with its values and policy."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

ARROWS = "↑→↓←"
LANDMARKS = {"G": ("goal", "#2e7d32"), "H": ("hole", "#37474f"), "C": ("cliff", "#37474f")}


def draw_policy(ax: Axes, layout: Sequence[str], Q: ArrayLike, actions: ArrayLike, title: str) -> None:
    """Shows each cell's action as an arrow, above that action's value in Q. The start is outlined."""
    cells = np.array([list(row) for row in layout])
    chosen = np.asarray(actions).reshape(cells.shape)
    values = np.asarray(Q)[np.arange(cells.size), chosen.ravel()].reshape(cells.shape)
    ax.imshow(np.ma.masked_where(np.isin(cells, list(LANDMARKS)), values), cmap="Blues", alpha=0.5)
    for (row, column), cell in np.ndenumerate(cells):
        corner = (column - 0.5, row - 0.5)
        if cell in LANDMARKS:
            name, colour = LANDMARKS[cell]
            ax.add_patch(Rectangle(corner, 1, 1, color=colour))
            ax.text(column, row, name, color="white", ha="center", va="center", size=9)
            continue
        ax.text(column, row - 0.15, ARROWS[chosen[row, column]], ha="center", va="center", size=15)
        ax.text(column, row + 0.27, f"{values[row, column]:.1f}", ha="center", va="center", size=8)
        if cell == "S":
            ax.add_patch(Rectangle(corner, 1, 1, fill=False, color="#e65100", lw=2, zorder=3, clip_on=False))
    ax.set(title=title, xticks=[], yticks=[])
