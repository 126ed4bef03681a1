"""What the em reference measures on the penguins."""

import numpy as np

from assignments.em.em_tools import adjusted_rand_index, load_penguins
from solutions import em


def rows() -> list[tuple[str, str, str]]:
    """Measures the reference on the penguins."""
    X, species = load_penguins()
    rng = np.random.default_rng(0)
    starts = np.array([em.kmeans_plus_plus(X, 3, rng) for _ in range(30)])
    _, labels = em.best_kmeans(X, starts, 100)
    found = em.classify(X, em.cluster(X, starts, 30, 1e-6))
    train, test = np.split(np.random.default_rng(0).permutation(len(X)), [170])
    predicted = em.classify(X[test], em.fit_gda(X[train], species[train], 3, 1e-6))
    measures = {
        "adjusted Rand index of k-means (best of 30 k-means++ starts)": adjusted_rand_index(species, labels),
        "adjusted Rand index of EM (30 steps from that k-means run)": adjusted_rand_index(species, found),
        "held-out accuracy of Gaussian discriminant analysis (170 training penguins)": np.mean(
            predicted == species[test]
        ),
    }
    return [("Penguins", measure, f"{value:.3f}") for measure, value in measures.items()]
