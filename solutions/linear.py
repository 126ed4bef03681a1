"""Linear models and likelihood.

Points are the rows of X. Phi is a design matrix: its column 0 is all ones, so w[0] is the intercept, which
is never penalised. Labels are integer arrays, and other array arguments are float arrays. No function may
change its arguments.
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Labels = NDArray[np.int64]


def polynomial_features(x: Array, degree: int) -> Array:
    """The design matrix whose column j holds the j-th power of each value in x.

    x: (N,); degree >= 0. Returns (N, degree + 1).

    >>> polynomial_features(np.array([2.0, 3.0]), 2)
    array([[1., 2., 4.],
           [1., 3., 9.]])
    """
    # BEGIN SOLUTION
    return x[:, None] ** np.arange(degree + 1)
    # END SOLUTION


def least_squares(Phi: Array, y: Array) -> Array:
    """Weights with the least sum of squared residuals.

    Phi: (N, D); y: (N,). Returns (D,). The columns may be dependent, and D may exceed N. Then there are many
    minimisers, and any is right.

    >>> least_squares(np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1.0, 5.0])).round(6)
    array([1., 2.])
    """
    # BEGIN SOLUTION
    return np.asarray(np.linalg.lstsq(Phi, y, rcond=None)[0], dtype=float)
    # END SOLUTION


# BEGIN SOLUTION
def _penalised(w: Array) -> Array:
    """The weights with the intercept, or the row of intercepts, set to 0."""
    slopes = w.copy()
    slopes[0] = 0
    return slopes


# END SOLUTION


def ridge_objective(Phi: Array, y: Array, w: Array, lam: float) -> float:
    """J(w): half the mean squared residual, plus lam / 2 times the sum of the squared weights after w[0].

    Phi: (N, D); y: (N,); w: (D,); lam >= 0.

    >>> ridge_objective(np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1.0, 5.0]), np.array([1.0, 1.0]), 3.0)
    2.5
    """
    # BEGIN SOLUTION
    return float(np.mean((Phi @ w - y) ** 2) / 2 + lam / 2 * np.sum(w[1:] ** 2))
    # END SOLUTION


def ridge(Phi: Array, y: Array, lam: float) -> Array:
    """The weights that minimise J.

    Phi: (N, D), where D may exceed N; y: (N,); lam > 0. Returns (D,).

    >>> ridge(np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1.0, 5.0]), 1.0).round(6)
    array([2., 1.])
    """
    # BEGIN SOLUTION
    N, D = Phi.shape
    return np.linalg.solve(Phi.T @ Phi + N * lam * _penalised(np.eye(D)), Phi.T @ y)
    # END SOLUTION


def log_likelihood(Phi: Array, y: Array, w: Array, variance: float) -> float:
    """The natural log of the density of all N targets, if each is its prediction plus Gaussian noise.

    Phi: (N, D); y: (N,); w: (D,); variance > 0 is the noise's variance, not its standard deviation.

    >>> round(log_likelihood(np.ones((2, 1)), np.array([0.0, 4.0]), np.array([2.0]), 4.0), 3)
    -4.224
    """
    # BEGIN SOLUTION
    residuals = y - Phi @ w
    return float(-len(y) / 2 * np.log(2 * np.pi * variance) - residuals @ residuals / (2 * variance))
    # END SOLUTION


def maximum_likelihood(Phi: Array, y: Array) -> tuple[Array, float]:
    """The weights and the noise variance that together maximise the log-likelihood.

    Phi: (N, D), with independent columns; y: (N,), which no weights fit exactly. Returns (w, variance).

    >>> w, variance = maximum_likelihood(np.ones((2, 1)), np.array([0.0, 4.0]))
    >>> w.round(6), round(variance, 6)
    (array([2.]), 4.0)
    """
    # BEGIN SOLUTION
    w = least_squares(Phi, y)
    return w, float(np.mean((y - Phi @ w) ** 2))
    # END SOLUTION


def map_weights(Phi: Array, y: Array, noise_variance: float, prior_variance: float) -> Array:
    """The most probable weights, if each after w[0] has a Gaussian prior with mean 0. w[0] has a flat one.

    Phi: (N, D); y: (N,); both variances are positive. Returns (D,).

    >>> map_weights(np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1.0, 5.0]), 6.0, 3.0).round(6)
    array([2., 1.])
    """
    # BEGIN SOLUTION
    return ridge(Phi, y, noise_variance / prior_variance / len(y))
    # END SOLUTION


def ridge_gradient(Phi: Array, y: Array, w: Array, lam: float) -> Array:
    """The gradient of J at w.

    Phi: (N, D); y: (N,); w: (D,); lam >= 0. Returns (D,).

    >>> ridge_gradient(np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1.0, 5.0]), np.array([1.0, 1.0]), 3.0)
    array([-1.,  1.])
    """
    # BEGIN SOLUTION
    return Phi.T @ (Phi @ w - y) / len(y) + lam * _penalised(w)
    # END SOLUTION


def descend(Phi: Array, y: Array, w0: Array, lam: float, step: float, n_steps: int) -> Array:
    """The path of exactly n_steps steps of gradient descent on J, whether it converges or not.

    w0: (D,), the start; step > 0; n_steps >= 0. Returns (n_steps + 1, D): row t holds the weights after t
    steps, so row 0 is w0.

    >>> descend(np.ones((1, 1)), np.array([8.0]), np.array([0.0]), 0.0, 0.5, 2).T
    array([[0., 4., 6.]])
    """
    # BEGIN SOLUTION
    path = [w0]
    for _ in range(n_steps):
        path.append(path[-1] - step * ridge_gradient(Phi, y, path[-1], lam))
    return np.array(path)
    # END SOLUTION


def logistic_loss(Phi: Array, y: Labels, w: Array, lam: float) -> tuple[float, Array]:
    """The mean cross-entropy plus the ridge penalty, and its gradient in w.

    Phi: (N, D); y: (N,), each 0 or 1; w: (D,); lam >= 0. Returns a number and an array of shape (D,).

    Exact: scores reach 1,000 either way, where a clipped or guarded probability gives the wrong loss.

    >>> loss, gradient = logistic_loss(np.array([[1.0, 4.0]]), np.array([1]), np.zeros(2), 0.0)
    >>> round(loss, 3), gradient
    (0.693, array([-0.5, -2. ]))
    """
    # BEGIN SOLUTION
    scores = Phi @ w
    p = np.exp(-np.logaddexp(0, -scores))
    loss = np.mean(np.logaddexp(0, scores) - y * scores) + lam / 2 * np.sum(w[1:] ** 2)
    return float(loss), Phi.T @ (p - y) / len(y) + lam * _penalised(w)
    # END SOLUTION


# BEGIN SOLUTION
def _minimise(Phi: Array, y: Labels, w: Array, lam: float) -> Array:
    """Gradient descent on either cross-entropy, with a step that is safe for both."""
    loss = logistic_loss if w.ndim == 1 else softmax_loss
    curvature = np.linalg.norm(Phi, 2) ** 2 / (2 * len(y)) + lam
    for _ in range(10_000):
        _, gradient = loss(Phi, y, w, lam)
        if np.abs(gradient).max() <= 1e-4:
            return w
        w = w - gradient / curvature
    raise RuntimeError("Gradient descent has not converged. Standardise the features, or raise lam.")


# END SOLUTION


def fit_logistic(Phi: Array, y: Labels, lam: float) -> Array:
    """Any weights at which every entry of logistic_loss's gradient is at most 1e-4 in size.

    Phi: (N, D); y: (N,), with both 0 and 1 present; lam > 0. Returns (D,).

    >>> fit_logistic(np.ones((4, 1)), np.array([1, 1, 1, 0]), 0.1).round(2)
    array([1.1])
    """
    # BEGIN SOLUTION
    return _minimise(Phi, y, np.zeros_like(Phi[0]), lam)
    # END SOLUTION


def softmax(scores: Array) -> Array:
    """The probability of each class, from each row of scores.

    scores: (N, C). They may be in the thousands, and far apart from one row to the next. Returns (N, C).

    >>> softmax(np.array([[0.0, np.log(3)], [900.0, 900.0]])).round(6)
    array([[0.25, 0.75],
           [0.5 , 0.5 ]])
    """
    # BEGIN SOLUTION
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
    # END SOLUTION


def softmax_loss(Phi: Array, y: Labels, W: Array, lam: float) -> tuple[float, Array]:
    """The mean cross-entropy plus the ridge penalty on every row of W after row 0, and its gradient in W.

    Phi: (N, D); y: (N,), from 0 to C - 1, though a class may be absent; W: (D, C); lam >= 0.
    Returns a number and an array of shape (D, C).

    Exact: scores reach 1,000 either way, where a clipped or guarded probability gives the wrong loss.

    >>> loss, gradient = softmax_loss(np.ones((1, 1)), np.array([1]), np.zeros((1, 4)), 0.0)
    >>> round(loss, 3), gradient
    (1.386, array([[ 0.25, -0.75,  0.25,  0.25]]))
    """
    # BEGIN SOLUTION
    scores = Phi @ W
    targets = np.eye(W.shape[1])[y]
    losses = np.logaddexp.reduce(scores, axis=1) - np.sum(targets * scores, axis=1)
    loss = losses.mean() + lam / 2 * np.sum(W[1:] ** 2)
    return float(loss), Phi.T @ (softmax(scores) - targets) / len(y) + lam * _penalised(W)
    # END SOLUTION


def fit_softmax(Phi: Array, y: Labels, n_classes: int, lam: float) -> Array:
    """Any W at which every entry of softmax_loss's gradient is at most 1e-4 in size.

    Phi: (N, D); y: (N,), with every class from 0 to n_classes - 1 present; lam > 0. Returns (D, n_classes).

    >>> softmax(fit_softmax(np.ones((4, 1)), np.array([0, 1, 2, 2]), 3, 0.1)).round(2)
    array([[0.25, 0.25, 0.5 ]])
    """
    # BEGIN SOLUTION
    return _minimise(Phi, y, np.zeros((Phi.shape[1], n_classes)), lam)
    # END SOLUTION


def fit_naive_bayes(X: Array, y: Labels, n_classes: int, alpha: float) -> tuple[Array, Array]:
    """The share of each class, and the smoothed chance that each feature is 1 within it.

    X: (N, D), each 0.0 or 1.0; y: (N,), with every class from 0 to n_classes - 1 present; alpha >= 0.
    Returns (priors, theta), of shapes (n_classes,) and (n_classes, D). The priors are not smoothed.

    >>> fit_naive_bayes(np.array([[1.0], [1.0], [0.0], [0.0]]), np.array([0, 0, 1, 1]), 2, 1.0)
    (array([0.5, 0.5]), array([[0.75], [0.25]]))
    """
    # BEGIN SOLUTION
    members = np.eye(n_classes)[y]
    sizes = members.sum(axis=0)
    return sizes / len(y), (members.T @ X + alpha) / (sizes[:, None] + 2 * alpha)
    # END SOLUTION


def naive_bayes_posterior(X: Array, priors: Array, theta: Array) -> Array:
    """The probability of each class, given each row of X.

    X: (M, D), each 0.0 or 1.0, where D may be in the thousands; priors: (C,), positive; theta: (C, D),
    strictly between 0 and 1. Returns (M, C).

    >>> naive_bayes_posterior(np.array([[0.0]]), np.array([0.5, 0.5]), np.array([[0.75], [0.25]])).round(6)
    array([[0.25, 0.75]])
    """
    # BEGIN SOLUTION
    return softmax(np.log(priors) + X @ np.log(theta).T + (1 - X) @ np.log(1 - theta).T)
    # END SOLUTION


def nearest_neighbours(X_train: Array, y_train: Labels, X: Array, k: int) -> Labels:
    """For each row of X, the commonest label among the k training points nearest in Euclidean distance.

    X_train: (N, D); y_train: (N,), integers from 0 up, perhaps with gaps; X: (M, D); 1 <= k <= N.
    Returns (M,). Ties, in distance or in the vote, may go either way.

    >>> nearest_neighbours(np.array([[0.0], [2.0], [3.0]]), np.array([4, 7, 7]), np.array([[0.0]]), 3)
    array([7])
    """
    # BEGIN SOLUTION
    labels = []
    for x in X:
        nearest = np.argsort(np.linalg.norm(X_train - x, axis=1))[:k]
        labels.append(np.bincount(y_train[nearest]).argmax())
    return np.array(labels)
    # END SOLUTION


def design_matrix(X_train: Array, X: Array) -> Array:
    """A column of ones, then the columns of X standardised by the means and deviations of X_train.

    X_train: (N, D), with no constant column; X: (M, D). Returns (M, D + 1). A deviation divides by N.

    >>> design_matrix(np.array([[10.0], [30.0]]), np.array([[50.0]]))
    array([[1., 3.]])
    """
    # BEGIN SOLUTION
    return np.column_stack([np.ones(len(X)), (X - X_train.mean(axis=0)) / X_train.std(axis=0)])
    # END SOLUTION


def cross_validate(X: Array, y: Array, folds: Labels, lams: list[float]) -> Array:
    """For each lam, the mean squared error of ridge over all N rows, each predicted without its own fold.

    X: (N, D), raw features, none constant outside any fold; y: (N,); lams: positive, in any order.
    folds: (N,), the fold of each row, using every number from 0 to K - 1, with K >= 2.
    Returns (len(lams),). The errors are not halved, and hold no penalty.

    >>> X, y = np.array([[0.0], [2.0], [0.0], [2.0]]), np.array([0.0, 4.0, 0.0, 4.0])
    >>> cross_validate(X, y, np.array([0, 0, 1, 1]), [1.0, 3.0]).round(6)
    array([1.  , 2.25])
    """
    # BEGIN SOLUTION
    totals = np.zeros(len(lams))
    for fold in np.unique(folds):
        test = folds == fold
        Phi = design_matrix(X[~test], X)
        for index, lam in enumerate(lams):
            w = ridge(Phi[~test], y[~test], lam)
            totals[index] += np.sum((Phi[test] @ w - y[test]) ** 2)
    return totals / len(y)
    # END SOLUTION


def harmless_changes() -> dict[str, list[str]]:
    """For each learner of the handout, the changes to the data that never alter its predictions.

    The keys are "least squares", "ridge", "map" and "standardised ridge". Each value is a list, in any
    order, taken from "shift", "rescale", "rotate", "copy column" and "repeat rows".

    >>> sorted(harmless_changes())
    ['least squares', 'map', 'ridge', 'standardised ridge']
    """
    # BEGIN SOLUTION
    return {
        "least squares": ["shift", "rescale", "rotate", "copy column", "repeat rows"],
        "ridge": ["shift", "rotate", "repeat rows"],
        "map": ["shift", "rotate"],
        "standardised ridge": ["shift", "rescale", "repeat rows"],
    }
    # END SOLUTION


def sign_flip() -> tuple[Array, Array]:
    """Data on which w[1] is at least 1 under least squares, and at most -1 under ridge with lam = 1.

    Returns (X, y), of shapes (N, 2) and (N,), with 3 <= N <= 20 and every entry from -100 to 100. The design
    matrix is a column of ones and then X, not standardised. Its columns must be independent.

    >>> X, y = sign_flip()
    >>> np.shape(X) == (len(y), 2)
    True
    """
    # BEGIN SOLUTION
    # The features nearly agree. Ridge gives up on their difference, and shares out their common effect.
    X = np.array([[5.0, 5.1], [5.0, 4.9], [-5.0, -4.9], [-5.0, -5.1]])
    return X, X @ np.array([2.0, -8.0])
    # END SOLUTION


def fooled_bayes() -> tuple[Array, Labels]:
    """Data whose column 0 equals the label, yet naive Bayes gets at least a third of its own rows wrong.

    Returns (X, y), of shapes (N, D) and (N,), all 0 or 1, with both labels present, N <= 30 and D <= 12.
    The model is fitted with alpha = 1. A row is wrong if its own label's posterior is below 0.45.

    >>> X, y = fooled_bayes()
    >>> np.array_equal(np.array(X)[:, 0], y)
    True
    """
    # BEGIN SOLUTION
    # Each copy of a weak feature is counted as fresh evidence, until together they outvote column 0.
    y, weak = np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 1, 1, 0])
    return np.column_stack([y, np.tile(weak[:, None], 6)]).astype(float), y
    # END SOLUTION


def expose_leak() -> tuple[Array, Labels, Array]:
    """Data on which linear_tools.suspect_design changes the nearest neighbour's label for test row 0.

    Returns (X_train, y_train, X_test), of shapes (N, 2), (N,) and (M, 2), with N and M at most 10, labels 0
    or 1, and every entry from -100 to 100. Each training column needs a deviation of at least 0.01. Under
    each scaling, the nearest point with the other label must be at least 10% further than the nearest.

    >>> X_train, y_train, X_test = expose_leak()
    >>> np.shape(X_train) == (len(y_train), 2)
    True
    """
    # BEGIN SOLUTION
    # The second test row stretches column 0, so the leaky scaling all but ignores that column.
    return np.array([[0.0, 0.0], [1.0, 1.0]]), np.array([0, 1]), np.array([[0.0, 0.7], [50.0, 0.5]])
    # END SOLUTION


def predict_sparse(X_train: Array, y_train: Array, X_test: Array) -> Array:
    """Your best predictions for a problem drawn by linear_tools.sparse_problem. The method is yours.

    X_train: (80, 60); y_train: (80,); X_test: (M, 60). Returns (M,).

    >>> X = np.random.default_rng(0).normal(size=(80, 60))
    >>> np.shape(predict_sparse(X, X[:, 0] + np.sin(np.arange(80)), X[:3]))
    (3,)
    """
    # BEGIN SOLUTION
    Phi = design_matrix(X_train, X_train)

    def refit(columns: list[int], trust: Array) -> tuple[Array, Array, Array]:
        """Maximum likelihood under Cauchy noise, by least squares in which far rows count for less."""
        chosen = Phi[:, columns]
        for _ in range(4):
            w = np.linalg.solve(chosen.T @ (trust[:, None] * chosen), chosen.T @ (trust * y_train))
            residuals = y_train - chosen @ w
            trust = 1 / (4 * np.sort(residuals**2)[len(residuals) // 2] + residuals**2)
        return w.astype(float), residuals, trust

    # Add the feature that best explains the residuals, take twice as many as needed, and keep five.
    columns = [0]
    w, residuals, trust = refit(columns, np.ones(len(y_train)))
    for _ in range(10):
        merits = np.abs(Phi.T @ (trust * residuals)) / np.sqrt(trust @ Phi**2)
        merits[columns] = -1
        columns.append(int(merits.argmax()))
        w, residuals, trust = refit(columns, trust)
    columns = [0] + [columns[1 + index] for index in np.argsort(-np.abs(w[1:]))[:5]]
    w, _, _ = refit(columns, trust)
    return design_matrix(X_train, X_test)[:, columns] @ w
    # END SOLUTION
