"""Given code: the drawings for explore.py."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

Array = NDArray[np.float64]


def draw_bars(ax: Axes, labels: Sequence[str], series: Mapping[str, Sequence[float]], xlabel: str) -> None:
    """A cluster of horizontal bars for each label, with one bar for each series."""
    height = 0.8 / len(series)
    for i, (name, values) in enumerate(series.items()):
        bars = ax.barh(np.arange(len(labels)) - 0.4 + (i + 0.5) * height, values, height, label=name)
        ax.bar_label(bars, fmt="%.3f", padding=2, fontsize=8)
    ax.set_yticks(range(len(labels)), labels)
    ax.set_xlabel(xlabel)
    ax.invert_yaxis()
    ax.margins(x=0.15)
    if len(series) > 1:
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(series), frameon=False)


def draw_calibration(
    ax: Axes, y: Array, t: Array, groups: Mapping[str, NDArray[np.bool_]], bins: int
) -> None:
    """The mean target against the mean prediction, for each group in each bin."""
    ax.plot([0, 1], [0, 1], ":", color="grey", label="strong calibration")
    for (name, members), marker in zip(groups.items(), "os"):
        counts, predicted, observed = (
            np.histogram(y[members], bins, range=(0, 1), weights=values[members])[0]
            for values in (np.ones(len(y)), y, t)
        )
        used = counts > 0
        ax.plot(predicted[used] / counts[used], observed[used] / counts[used], marker=marker, label=name)
    ax.set(xlabel="mean prediction in the bin", ylabel="share with t = 1")
    ax.legend()


def draw_head(ax: Axes, r: Array, y: Array, title: str) -> None:
    """A head's prediction y as the first membership r runs from 0 to 1, in an odd number of steps."""
    ends, middle = (y[0] + y[-1]) / 2, y[len(y) // 2]
    ax.plot(r, y, color="grey")
    ax.axhline(0.5, color="grey", linestyle=":", label="threshold")
    ax.plot([0, 1], [y[0], y[-1]], "o", color="C0", label="group 0")
    ax.plot(0.5, ends, "x", color="C0", markersize=13, label="mean of group 0")
    ax.plot(0.5, middle, "s", color="C1", label="group 1")
    ax.set(xlabel="membership of prototype 1", title=f"{title}: the means differ by {abs(ends - middle):.3f}")


def draw_trade_off(
    ax: Axes, weights: Sequence[float], accuracies: Array, gaps: Array, majority: float, chosen: int
) -> None:
    """Accuracy and discrimination against the parity weight, with the chosen model marked."""
    positions = np.arange(len(weights))
    ax.plot(positions, accuracies, "o-", label="accuracy")
    ax.axhline(majority, color="C0", linestyle=":", label="accuracy of the majority class")
    ax.axvspan(chosen - 0.15, chosen + 0.15, color="grey", alpha=0.2, label="chosen")
    ax.set_xticks(positions, [f"{weight:g}" for weight in weights])
    ax.set(xlabel=r"parity weight $\lambda_d$", ylabel="accuracy")
    right = ax.twinx()
    right.plot(positions, gaps, "s-", color="C1", label="discrimination")
    right.set(ylabel="discrimination", ylim=(0, None))
    ax.figure.legend(loc="outside upper center", ncols=4, frameon=False, fontsize=9)


def draw_groups(ax: Axes, points: Array, groups: Mapping[str, NDArray[np.bool_]]) -> None:
    """Each group's points in the plane, with a large marker at its mean."""
    for (name, members), colour, marker in zip(groups.items(), ["C2", "C4"], "o^"):
        x, y = points[members].T
        ax.scatter(x, y, s=7, color=colour, marker=marker, alpha=0.6, linewidths=0, label=name)
        ax.scatter(x.mean(), y.mean(), s=110, color=colour, marker=marker, edgecolors="black", zorder=3)
    low, high = np.quantile(points, [0.01, 0.95], axis=0)  # a few people lie far out
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    ax.legend(markerscale=2)
