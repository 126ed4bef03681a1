"""Given code: the drawings of the experiments."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike


def _patch(rectangle: ArrayLike, fill: str, edge: str, label: str) -> Rectangle:
    left, right, bottom, top = np.ravel(rectangle)
    return Rectangle((left, bottom), right - left, top - bottom, fc=fill, ec=edge, label=label)


def papayas(target: ArrayLike, fits: Sequence[tuple[ArrayLike, ArrayLike, ArrayLike | None, float]]) -> None:
    """A panel for each (X, y, fitted rectangle, true error)."""
    figure, axes = plt.subplots(
        1, len(fits), num="papayas", figsize=(8, 3.4), sharey=True, layout="constrained"
    )
    for ax, (X, y, rectangle, error) in zip(axes, fits):
        ax.add_patch(_patch(target, "moccasin", "C1", "target"))
        if rectangle is not None:
            ax.add_patch(_patch(rectangle, "white", "C0", "learned"))
        points, tasty = np.asarray(X), np.equal(y, 1)
        ax.plot(*points[tasty].T, "o", color="C2", markersize=3, label="tasty")
        ax.plot(*points[~tasty].T, "x", color="0.5", markersize=3, label="not tasty")
        ax.set(xlim=(0, 1), ylim=(0, 1), aspect="equal", xlabel="colour")
        ax.set_title(f"m = {len(points)}, true error {error:.3f}", fontsize="medium")
    axes[0].set_ylabel("softness")
    figure.legend(*axes[-1].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)


def failure(ms: ArrayLike, rates: ArrayLike, bounds: ArrayLike, delta: float, needed: int) -> None:
    """Observed failure rates and the (tight, loose) bounds against m. Rates of 0 are left out."""
    _, ax = plt.subplots(num="failure", figsize=(7, 3.8), layout="constrained")
    tight, loose = np.transpose(bounds)
    ax.semilogy(ms, loose, "--", label=r"$|H| e^{-\epsilon m}$")
    ax.semilogy(ms, tight, label=r"$|H| (1 - \epsilon)^m$")
    ax.semilogy(ms, np.where(np.greater(rates, 0), rates, np.nan), "o-", label="observed")
    ax.axhline(delta, color="0.5", linewidth=1, label=rf"$\delta = {delta}$")
    ax.axvline(needed, color="black", linestyle=":", label=f"the bound's m = {needed}")
    ax.set(xlabel="sample size m", ylabel="chance that a bad hypothesis survives")
    ax.legend(loc="lower left")


def sample_sizes(epsilons: ArrayLike, realisable: ArrayLike, agnostic: ArrayLike) -> None:
    """The two sample sizes against epsilon."""
    _, ax = plt.subplots(num="sample_sizes", figsize=(7, 3.5), layout="constrained")
    ax.loglog(epsilons, agnostic, "--", label="agnostic")
    ax.loglog(epsilons, realisable, label="realisable")
    ax.set(xlabel=r"$\epsilon$", ylabel="sample size m")
    ax.legend()


def spam(ms: ArrayLike, results: ArrayLike) -> None:
    """results[size, repeat] is (largest gap, bound, ERM's sample error, ERM's true error)."""
    _, (left, right) = plt.subplots(1, 2, num="spam", figsize=(8, 3.5), layout="constrained")
    gaps, bounds, sample, true = np.moveaxis(np.asarray(results), 2, 0)
    left.loglog(ms, bounds[:, 0], color="C3", label="bound")
    left.loglog(np.repeat(ms, gaps.shape[1]), gaps.ravel(), ".", alpha=0.5, label="largest gap in a sample")
    left.set(xlabel="sample size m", ylabel="gap")
    right.semilogx(ms, (sample + bounds).mean(axis=1), color="C3", label="sample error + bound")
    right.semilogx(ms, true.mean(axis=1), "o-", label="true error")
    right.semilogx(ms, sample.mean(axis=1), "s--", color="C2", label="sample error")
    right.set(xlabel="sample size m", ylabel="mean over samples", ylim=(0, None))
    left.legend()
    right.legend()


def percentiles(ms: Sequence[int], errors: ArrayLike, promised: ArrayLike, title: str) -> None:
    """errors[size, trial] is a true error. Draws their median and 95th percentile, and the bound."""
    _, ax = plt.subplots(num="percentiles", figsize=(7, 4), layout="constrained")
    ax.loglog(ms, promised, color="C3", label="bound for 64-bit edges, at 95% confidence")
    ax.loglog(ms, np.quantile(np.asarray(errors), 0.95, axis=1), "o-", label="95th percentile")
    ax.loglog(ms, np.median(np.asarray(errors), axis=1), "s--", color="C2", label="median")
    ax.set(xlabel="sample size m", ylabel="true error", title=title)
    ax.grid(which="both", color="0.9")
    ax.legend()
