"""What the linear reference measures on the penguins, the digits and Spambase."""

import numpy as np

from assignments.linear import linear_tools
from solutions import linear


def rows() -> list[tuple[str, str, str]]:
    """Gives the data, the measure and the result of each experiment."""
    rng = np.random.default_rng(0)
    measures, mass = linear_tools.load_penguins()
    (error,) = linear.cross_validate(measures, mass, linear_tools.make_folds(len(mass), 5, rng), [0.001])

    images, digits = linear_tools.load_digits()
    train, test = np.split(np.random.default_rng(0).permutation(len(digits)), [1000])
    Phi = linear_tools.with_ones(images - images[train].mean(axis=0))
    W = linear.fit_softmax(Phi[train], digits[train], 10, 0.001)
    softmax = np.mean((Phi[test] @ W).argmax(axis=1) == digits[test])
    nearest = np.mean(
        linear.nearest_neighbours(images[train], digits[train], images[test], 1) == digits[test]
    )

    words, spam = linear_tools.load_words()
    train, test = np.split(rng.permutation(len(spam)), [3000])
    priors, theta = linear.fit_naive_bayes(words[train], spam[train], 2, 1.0)
    bayes = np.mean(linear.naive_bayes_posterior(words[test], priors, theta).argmax(axis=1) == spam[test])
    Phi = linear_tools.with_ones(words - words[train].mean(axis=0))
    logistic = np.mean((Phi[test] @ linear.fit_logistic(Phi[train], spam[train], 0.001) > 0) == spam[test])
    return [
        ("Penguins", "five-fold RMSE of ridge for the mass, in kg", f"{np.sqrt(error):.3f}"),
        ("Digits", "held-out accuracy of softmax regression (1,000 training images)", f"{softmax:.3f}"),
        ("Digits", "the same, for the nearest neighbour", f"{nearest:.3f}"),
        ("Spambase", "held-out accuracy of naive Bayes on words present (3,000 emails)", f"{bayes:.3f}"),
        ("Spambase", "the same, for logistic regression", f"{logistic:.3f}"),
    ]
