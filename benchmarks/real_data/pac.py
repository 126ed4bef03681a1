"""What the pac reference measures on Spambase."""

import numpy as np

from assignments.pac import pac_tools
from solutions import pac


def rows() -> list[tuple[str, str, str]]:
    """Gives the data, the measure and the result of each experiment."""
    X, y, _ = pac_tools.load_spambase()
    rng = np.random.default_rng(0)
    errors, gaps = [], []
    for _ in range(20):
        sample = pac_tools.draw(X, y, 1000, rng)
        j, theta, s = pac.best_stump(*sample, pac_tools.THRESHOLDS)
        errors.append(np.mean(np.where(X[:, j] >= theta, s, -s) != y))
        gap, bound = pac.gap_and_bound(*sample, X, y, pac_tools.THRESHOLDS, 0.05)
        gaps.append(gap)
    return [
        (
            "Spambase",
            "error on all emails of the best stump, mean of 20 samples of 1,000",
            f"{np.mean(errors):.3f}",
        ),
        (
            "Spambase",
            "largest gap of any stump in those samples, and its bound at 95% confidence",
            f"{max(gaps):.3f}, {bound:.3f}",
        ),
    ]
