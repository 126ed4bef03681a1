"""What the svm reference measures on the breast cancer data."""

import numpy as np

from assignments.svm.svm_tools import five_folds, load_cancer
from solutions import svm


def held_out_accuracy(C: float, gamma: float | None) -> float:
    """The mean over the five folds that the experiments use."""
    X, y = load_cancer()
    errors = []
    for train, test in five_folds(y, np.random.default_rng(0)):
        _, _, scores = svm.fit_and_score(X[train], y[train], X[test], C, gamma)
        errors.append(svm.zero_one_losses(scores, y[test]).mean())
    return 1 - float(np.mean(errors))


def rows() -> list[tuple[str, str, str]]:
    """Gives the data, the measure and the result of each experiment."""
    measures = {
        "five-fold accuracy, linear kernel (C = 1)": held_out_accuracy(1, None),
        "five-fold accuracy, linear kernel (C = 0.1, the best on these folds)": held_out_accuracy(0.1, None),
        "five-fold accuracy, RBF kernel (C = 1, γ = 1/30)": held_out_accuracy(1, 1 / 30),
    }
    return [("Breast cancer", measure, f"{value:.3f}") for measure, value in measures.items()]
