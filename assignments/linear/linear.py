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
    raise NotImplementedError("question least_squares")


def least_squares(Phi: Array, y: Array) -> Array:
    """Weights with the least sum of squared residuals.

    Phi: (N, D); y: (N,). Returns (D,). The columns may be dependent, and D may exceed N. Then there are many
    minimisers, and any is right.

    >>> least_squares(np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1.0, 5.0])).round(6)
    array([1., 2.])
    """
    raise NotImplementedError("question least_squares")


def ridge_objective(Phi: Array, y: Array, w: Array, lam: float) -> float:
    """J(w): half the mean squared residual, plus lam / 2 times the sum of the squared weights after w[0].

    Phi: (N, D); y: (N,); w: (D,); lam >= 0.

    >>> ridge_objective(np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1.0, 5.0]), np.array([1.0, 1.0]), 3.0)
    2.5
    """
    raise NotImplementedError("question ridge")


def ridge(Phi: Array, y: Array, lam: float) -> Array:
    """The weights that minimise J.

    Phi: (N, D), where D may exceed N; y: (N,); lam > 0. Returns (D,).

    >>> ridge(np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1.0, 5.0]), 1.0).round(6)
    array([2., 1.])
    """
    raise NotImplementedError("question ridge")


def log_likelihood(Phi: Array, y: Array, w: Array, variance: float) -> float:
    """The natural log of the density of all N targets, if each is its prediction plus Gaussian noise.

    Phi: (N, D); y: (N,); w: (D,); variance > 0 is the noise's variance, not its standard deviation.

    >>> round(log_likelihood(np.ones((2, 1)), np.array([0.0, 4.0]), np.array([2.0]), 4.0), 3)
    -4.224
    """
    raise NotImplementedError("question likelihood")


def maximum_likelihood(Phi: Array, y: Array) -> tuple[Array, float]:
    """The weights and the noise variance that together maximise the log-likelihood.

    Phi: (N, D), with independent columns; y: (N,), which no weights fit exactly. Returns (w, variance).

    >>> w, variance = maximum_likelihood(np.ones((2, 1)), np.array([0.0, 4.0]))
    >>> w.round(6), round(variance, 6)
    (array([2.]), 4.0)
    """
    raise NotImplementedError("question likelihood")


def map_weights(Phi: Array, y: Array, noise_variance: float, prior_variance: float) -> Array:
    """The most probable weights, if each after w[0] has a Gaussian prior with mean 0. w[0] has a flat one.

    Phi: (N, D); y: (N,); both variances are positive. Returns (D,).

    >>> map_weights(np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1.0, 5.0]), 6.0, 3.0).round(6)
    array([2., 1.])
    """
    raise NotImplementedError("question likelihood")


def ridge_gradient(Phi: Array, y: Array, w: Array, lam: float) -> Array:
    """The gradient of J at w.

    Phi: (N, D); y: (N,); w: (D,); lam >= 0. Returns (D,).

    >>> ridge_gradient(np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1.0, 5.0]), np.array([1.0, 1.0]), 3.0)
    array([-1.,  1.])
    """
    raise NotImplementedError("question descent")


def descend(Phi: Array, y: Array, w0: Array, lam: float, step: float, n_steps: int) -> Array:
    """The path of exactly n_steps steps of gradient descent on J, whether it converges or not.

    w0: (D,), the start; step > 0; n_steps >= 0. Returns (n_steps + 1, D): row t holds the weights after t
    steps, so row 0 is w0.

    >>> descend(np.ones((1, 1)), np.array([8.0]), np.array([0.0]), 0.0, 0.5, 2).T
    array([[0., 4., 6.]])
    """
    raise NotImplementedError("question descent")


def logistic_loss(Phi: Array, y: Labels, w: Array, lam: float) -> tuple[float, Array]:
    """The mean cross-entropy plus the ridge penalty, and its gradient in w.

    Phi: (N, D); y: (N,), each 0 or 1; w: (D,); lam >= 0. Returns a number and an array of shape (D,).

    Exact: scores reach 1,000 either way, where a clipped or guarded probability gives the wrong loss.

    >>> loss, gradient = logistic_loss(np.array([[1.0, 4.0]]), np.array([1]), np.zeros(2), 0.0)
    >>> round(loss, 3), gradient
    (0.693, array([-0.5, -2. ]))
    """
    raise NotImplementedError("question logistic")


def fit_logistic(Phi: Array, y: Labels, lam: float) -> Array:
    """Any weights at which every entry of logistic_loss's gradient is at most 1e-4 in size.

    Phi: (N, D); y: (N,), with both 0 and 1 present; lam > 0. Returns (D,).

    >>> fit_logistic(np.ones((4, 1)), np.array([1, 1, 1, 0]), 0.1).round(2)
    array([1.1])
    """
    raise NotImplementedError("question logistic")


def softmax(scores: Array) -> Array:
    """The probability of each class, from each row of scores.

    scores: (N, C). They may be in the thousands, and far apart from one row to the next. Returns (N, C).

    >>> softmax(np.array([[0.0, np.log(3)], [900.0, 900.0]])).round(6)
    array([[0.25, 0.75],
           [0.5 , 0.5 ]])
    """
    raise NotImplementedError("question softmax")


def softmax_loss(Phi: Array, y: Labels, W: Array, lam: float) -> tuple[float, Array]:
    """The mean cross-entropy plus the ridge penalty on every row of W after row 0, and its gradient in W.

    Phi: (N, D); y: (N,), from 0 to C - 1, though a class may be absent; W: (D, C); lam >= 0.
    Returns a number and an array of shape (D, C).

    Exact: scores reach 1,000 either way, where a clipped or guarded probability gives the wrong loss.

    >>> loss, gradient = softmax_loss(np.ones((1, 1)), np.array([1]), np.zeros((1, 4)), 0.0)
    >>> round(loss, 3), gradient
    (1.386, array([[ 0.25, -0.75,  0.25,  0.25]]))
    """
    raise NotImplementedError("question softmax")


def fit_softmax(Phi: Array, y: Labels, n_classes: int, lam: float) -> Array:
    """Any W at which every entry of softmax_loss's gradient is at most 1e-4 in size.

    Phi: (N, D); y: (N,), with every class from 0 to n_classes - 1 present; lam > 0. Returns (D, n_classes).

    >>> softmax(fit_softmax(np.ones((4, 1)), np.array([0, 1, 2, 2]), 3, 0.1)).round(2)
    array([[0.25, 0.25, 0.5 ]])
    """
    raise NotImplementedError("question softmax")


def fit_naive_bayes(X: Array, y: Labels, n_classes: int, alpha: float) -> tuple[Array, Array]:
    """The share of each class, and the smoothed chance that each feature is 1 within it.

    X: (N, D), each 0.0 or 1.0; y: (N,), with every class from 0 to n_classes - 1 present; alpha >= 0.
    Returns (priors, theta), of shapes (n_classes,) and (n_classes, D). The priors are not smoothed.

    >>> fit_naive_bayes(np.array([[1.0], [1.0], [0.0], [0.0]]), np.array([0, 0, 1, 1]), 2, 1.0)
    (array([0.5, 0.5]), array([[0.75], [0.25]]))
    """
    raise NotImplementedError("question naive_bayes")


def naive_bayes_posterior(X: Array, priors: Array, theta: Array) -> Array:
    """The probability of each class, given each row of X.

    X: (M, D), each 0.0 or 1.0, where D may be in the thousands; priors: (C,), positive; theta: (C, D),
    strictly between 0 and 1. Returns (M, C).

    >>> naive_bayes_posterior(np.array([[0.0]]), np.array([0.5, 0.5]), np.array([[0.75], [0.25]])).round(6)
    array([[0.25, 0.75]])
    """
    raise NotImplementedError("question naive_bayes")


def nearest_neighbours(X_train: Array, y_train: Labels, X: Array, k: int) -> Labels:
    """For each row of X, the commonest label among the k training points nearest in Euclidean distance.

    X_train: (N, D); y_train: (N,), integers from 0 up, perhaps with gaps; X: (M, D); 1 <= k <= N.
    Returns (M,). Ties, in distance or in the vote, may go either way.

    >>> nearest_neighbours(np.array([[0.0], [2.0], [3.0]]), np.array([4, 7, 7]), np.array([[0.0]]), 3)
    array([7])
    """
    raise NotImplementedError("question neighbours")


def design_matrix(X_train: Array, X: Array) -> Array:
    """A column of ones, then the columns of X standardised by the means and deviations of X_train.

    X_train: (N, D), with no constant column; X: (M, D). Returns (M, D + 1). A deviation divides by N.

    >>> design_matrix(np.array([[10.0], [30.0]]), np.array([[50.0]]))
    array([[1., 3.]])
    """
    raise NotImplementedError("question validation")


def cross_validate(X: Array, y: Array, folds: Labels, lams: list[float]) -> Array:
    """For each lam, the mean squared error of ridge over all N rows, each predicted without its own fold.

    X: (N, D), raw features, none constant outside any fold; y: (N,); lams: positive, in any order.
    folds: (N,), the fold of each row, using every number from 0 to K - 1, with K >= 2.
    Returns (len(lams),). The errors are not halved, and hold no penalty.

    >>> X, y = np.array([[0.0], [2.0], [0.0], [2.0]]), np.array([0.0, 4.0, 0.0, 4.0])
    >>> cross_validate(X, y, np.array([0, 0, 1, 1]), [1.0, 3.0]).round(6)
    array([1.  , 2.25])
    """
    raise NotImplementedError("question validation")


def harmless_changes() -> dict[str, list[str]]:
    """For each learner of the handout, the changes to the data that never alter its predictions.

    The keys are "least squares", "ridge", "map" and "standardised ridge". Each value is a list, in any
    order, taken from "shift", "rescale", "rotate", "copy column" and "repeat rows".

    >>> sorted(harmless_changes())
    ['least squares', 'map', 'ridge', 'standardised ridge']
    """
    raise NotImplementedError("question invariance")


def sign_flip() -> tuple[Array, Array]:
    """Data on which w[1] is at least 1 under least squares, and at most -1 under ridge with lam = 1.

    Returns (X, y), of shapes (N, 2) and (N,), with 3 <= N <= 20 and every entry from -100 to 100. The design
    matrix is a column of ones and then X, not standardised. Its columns must be independent.

    >>> X, y = sign_flip()
    >>> np.shape(X) == (len(y), 2)
    True
    """
    raise NotImplementedError("question flip")


def fooled_bayes() -> tuple[Array, Labels]:
    """Data whose column 0 equals the label, yet naive Bayes gets at least a third of its own rows wrong.

    Returns (X, y), of shapes (N, D) and (N,), all 0 or 1, with both labels present, N <= 30 and D <= 12.
    The model is fitted with alpha = 1. A row is wrong if its own label's posterior is below 0.45.

    >>> X, y = fooled_bayes()
    >>> np.array_equal(np.array(X)[:, 0], y)
    True
    """
    raise NotImplementedError("question fooled")


def expose_leak() -> tuple[Array, Labels, Array]:
    """Data on which linear_tools.suspect_design changes the nearest neighbour's label for test row 0.

    Returns (X_train, y_train, X_test), of shapes (N, 2), (N,) and (M, 2), with N and M at most 10, labels 0
    or 1, and every entry from -100 to 100. Each training column needs a deviation of at least 0.01. Under
    each scaling, the nearest point with the other label must be at least 10% further than the nearest.

    >>> X_train, y_train, X_test = expose_leak()
    >>> np.shape(X_train) == (len(y_train), 2)
    True
    """
    raise NotImplementedError("question leak")


def predict_sparse(X_train: Array, y_train: Array, X_test: Array) -> Array:
    """Your best predictions for a problem drawn by linear_tools.sparse_problem. The method is yours.

    X_train: (80, 60); y_train: (80,); X_test: (M, 60). Returns (M,).

    >>> X = np.random.default_rng(0).normal(size=(80, 60))
    >>> np.shape(predict_sparse(X, X[:, 0] + np.sin(np.arange(80)), X[:3]))
    (3,)
    """
    raise NotImplementedError("question challenge")
