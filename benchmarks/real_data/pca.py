"""What the pca reference measures on the digits."""

import numpy as np

from assignments.pca import pca_tools
from solutions import pca


def rows() -> list[tuple[str, str, str]]:
    """Gives the data, the measure and the result of each experiment."""
    X, _ = pca_tools.load_digits()
    _, _, variances = pca.fit_pca(X, 64)
    train, test = pca_tools.split(X, 1000, np.random.default_rng(0))
    baseline, error = pca.held_out_errors(train, test, [0, 10])
    return [
        (
            "Digits",
            "variance explained by 10 components",
            f"{pca.explained_variance(variances, 10).sum():.3f}",
        ),
        ("Digits", "components that explain 90% of the variance", str(pca.choose_k(variances, 0.9))),
        (
            "Digits",
            "held-out squared error with 10 components, over that of the mean (1,000 training images)",
            f"{error / baseline:.3f}",
        ),
    ]
