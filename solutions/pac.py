"""ERM and PAC bounds.

A loss matrix is indexed as loss[true label, predicted label]. Every logarithm is natural. The size of a
class, n_hypotheses, is a Python int of at least 1, and may be too large for a float.
"""

import math

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Labels = NDArray[np.int64]


def empirical_risk(predictions: Labels, y: Labels, loss: Array) -> float:
    """The mean loss of the predictions on a sample.

    predictions: (m,), or a column (m, 1); y: (m,); both hold labels from 0 to C - 1. loss: (C, C).

    >>> empirical_risk(np.array([1, 1]), np.array([0, 1]), np.array([[0.0, 3.0], [1.0, 0.0]]))
    1.5
    """
    # BEGIN SOLUTION
    return float(np.mean(loss[y, np.ravel(predictions)]))
    # END SOLUTION


def true_risk(h: Labels, joint: Array, loss: Array) -> float:
    """The expected loss of the hypothesis h on a domain of n points.

    h: (n,), the label predicted at each point; joint: (n, C), with joint[x, y] = P(x, y); loss: (C, C).

    >>> true_risk(np.array([1]), np.array([[0.25, 0.75]]), np.array([[0.0, 3.0], [1.0, 0.0]]))
    0.75
    """
    # BEGIN SOLUTION
    return float(np.sum(joint * loss.T[h]))
    # END SOLUTION


def bayes_classifier(eta: Array, negative: int) -> Labels:
    """The label with the least chance of error at each point. A tie predicts 1.

    eta: (n,), with eta[x] = P(y = 1 | x); negative: the other label, 0 or -1. Returns (n,).

    >>> bayes_classifier(np.array([0.2, 0.9]), -1)
    array([-1,  1])
    """
    # BEGIN SOLUTION
    return np.where(eta >= 0.5, 1, negative)
    # END SOLUTION


def bayes_error(p_x: Array, eta: Array) -> float:
    """The true error of the Bayes classifier.

    p_x: (n,), the probability of each point; eta: (n,), with eta[x] = P(y = 1 | x).

    >>> bayes_error(np.array([0.5, 0.5]), np.array([0.25, 1.0]))
    0.125
    """
    # BEGIN SOLUTION
    return float(p_x @ np.minimum(eta, 1 - eta))
    # END SOLUTION


def erm(predictions: Labels, y: Labels, loss: Array) -> tuple[int, float]:
    """A hypothesis with the least empirical risk. Any tied minimiser is right.

    predictions: (|H|, m), a row of labels for each hypothesis; y: (m,); loss: (C, C).
    Returns (index, risk): the row, counting from 0, and its empirical risk.

    >>> erm(np.array([[1, 0], [0, 0]]), np.array([0, 1]), 1 - np.eye(2))
    (1, 0.5)
    """
    # BEGIN SOLUTION
    risks = loss[y, predictions].mean(axis=1)
    return int(risks.argmin()), float(risks.min())
    # END SOLUTION


def memorise(X_train: Array, y_train: Labels, X: Array) -> Labels:
    """The training label for each row of X that is exactly a training point, and 0 for any other row.

    X_train: (m, d); y_train: (m,), each 0 or 1, and the same for repeated points; X: (n, d). Returns (n,).

    >>> memorise(np.array([[0.5, 0.5]]), np.array([1]), np.array([[0.5, 0.5], [0.1, 0.2]]))
    array([1, 0])
    """
    # BEGIN SOLUTION
    seen = {tuple(x): label for x, label in zip(X_train, y_train)}
    return np.array([seen.get(tuple(x), 0) for x in X])
    # END SOLUTION


def fit_rectangle(X: Array, y: Labels) -> Array | None:
    """The smallest rectangle that holds every point labelled 1, or None if there is no such point.

    X: (m, 2), colour then softness; y: (m,), each 0 or 1.
    Returns (4,): [left, right, bottom, top]. Left and right bound the colour; bottom and top, the softness.

    >>> fit_rectangle(np.array([[0.1, 0.8], [0.3, 0.6]]), np.array([1, 1]))
    array([0.1, 0.3, 0.6, 0.8])
    """
    # BEGIN SOLUTION
    if not np.any(y == 1):
        return None
    colour, softness = X[y == 1].T
    return np.array([colour.min(), colour.max(), softness.min(), softness.max()])
    # END SOLUTION


def predict_rectangle(rectangle: Array | None, X: Array) -> Labels:
    """1 for each point inside the rectangle or on its edge, and 0 for the rest.

    rectangle: [left, right, bottom, top], or None, which holds no point; X: (n, 2). Returns (n,).

    >>> predict_rectangle(np.array([0.1, 0.3, 0.6, 0.8]), np.array([[0.2, 0.7], [0.7, 0.2]]))
    array([1, 0])
    """
    # BEGIN SOLUTION
    if rectangle is None:
        return np.zeros(len(X), dtype=np.int64)
    left, right, bottom, top = rectangle
    colour, softness = X.T
    return np.where((left <= colour) & (colour <= right) & (bottom <= softness) & (softness <= top), 1, 0)
    # END SOLUTION


def rectangle_error(rectangle: Array | None, target: Array) -> float:
    """The exact true error of a rectangle, for points uniform on the unit square and labelled by target.

    Each is [left, right, bottom, top] within the unit square, and they may overlap in any way or not at
    all. The first may be None.

    >>> rectangle_error(np.array([0.0, 0.5, 0.0, 0.5]), np.array([0.0, 1.0, 0.0, 1.0]))
    0.75
    """

    # BEGIN SOLUTION
    def area(lows: Array, highs: Array) -> float:
        return float(np.prod(np.maximum(highs - lows, 0)))

    target_lows, target_highs = target[::2], target[1::2]
    if rectangle is None:
        return area(target_lows, target_highs)
    lows, highs = rectangle[::2], rectangle[1::2]
    overlap = area(np.maximum(lows, target_lows), np.minimum(highs, target_highs))
    return area(lows, highs) + area(target_lows, target_highs) - 2 * overlap
    # END SOLUTION


def realisable_sample_size(n_hypotheses: int, epsilon: float, delta: float) -> int:
    """The fewest points m for which the loose bound, |H| exp(-epsilon m), is at most delta.

    epsilon and delta are strictly between 0 and 1. The tight bound of failure_bounds plays no part.

    Exact: `n_hypotheses` may be too large for a float. Take its math.log first: even adding 1e-8 overflows.

    >>> realisable_sample_size(10, 0.5, 0.1)
    10
    """
    # BEGIN SOLUTION
    return math.ceil((math.log(n_hypotheses) - math.log(delta)) / epsilon)
    # END SOLUTION


def realisable_epsilon(n_hypotheses: int, m: int, delta: float) -> float:
    """The epsilon at which the loose bound, |H| exp(-epsilon m), equals delta.

    m >= 1. The result is neither rounded nor capped at 1.

    Exact: `n_hypotheses` may be too large for a float. Take its math.log first: even adding 1e-8 overflows.

    >>> round(realisable_epsilon(10, 10, 0.1), 4)
    0.4605
    """
    # BEGIN SOLUTION
    return (math.log(n_hypotheses) - math.log(delta)) / m
    # END SOLUTION


def failure_bounds(n_hypotheses: int, m: int, epsilon: float) -> tuple[float, float]:
    """Two bounds on the chance that some hypothesis with true error above epsilon fits all m points.

    Returns (tight, loose): |H| (1 - epsilon)^m and |H| exp(-epsilon m), each capped at 1.

    Exact: `n_hypotheses` may be too large for a float. Take its math.log first: even adding 1e-8 overflows.

    >>> np.round(failure_bounds(2, 2, 0.5), 4)
    array([0.5   , 0.7358])
    """
    # BEGIN SOLUTION
    log_tight = math.log(n_hypotheses) + m * math.log1p(-epsilon)
    log_loose = math.log(n_hypotheses) - m * epsilon
    return math.exp(min(log_tight, 0)), math.exp(min(log_loose, 0))
    # END SOLUTION


def failure_rate(
    H: Labels, f: Labels, p_x: Array, m: int, epsilon: float, trials: int, rng: np.random.Generator
) -> float:
    """The fraction of trials in which some hypothesis with true error above epsilon has sample error 0.

    H: (|H|, n), each hypothesis's label, 0 or 1, at each of n points; f: (n,), the true labels;
    p_x: (n,), the probability of each point. Each trial draws m points from p_x, independently, using rng.

    >>> H, f = np.array([[0, 1], [1, 0]]), np.array([0, 1])
    >>> failure_rate(H, f, np.array([0.5, 0.5]), 3, 0.1, 100, np.random.default_rng(0))
    0.0
    """
    # BEGIN SOLUTION
    wrong = np.not_equal(H, f)
    bad = wrong[wrong @ p_x > epsilon]
    samples = rng.choice(len(p_x), size=(trials, m), p=p_x)
    consistent = ~bad[:, samples].any(axis=2)  # (bad hypotheses, trials)
    return float(consistent.any(axis=0).mean())
    # END SOLUTION


def uniform_deviation(n_hypotheses: int, m: int, delta: float) -> float:
    """How far any sample error may be from its true error, either way, with confidence 1 - delta.

    m >= 1. The result is not capped at 1.

    Exact: `n_hypotheses` may be too large for a float. Take its math.log first: even adding 1e-8 overflows.

    >>> round(uniform_deviation(5, 50, 0.1), 4)
    0.2146
    """
    # BEGIN SOLUTION
    return math.sqrt((math.log(2 * n_hypotheses) - math.log(delta)) / (2 * m))
    # END SOLUTION


def agnostic_sample_size(n_hypotheses: int, epsilon: float, delta: float) -> int:
    """The fewest points for which the agnostic bound puts ERM within epsilon of the best in the class.

    The promise holds with confidence 1 - delta. epsilon and delta are strictly between 0 and 1.

    Exact: `n_hypotheses` may be too large for a float. Take its math.log first: even adding 1e-8 overflows.

    >>> agnostic_sample_size(5, 0.5, 0.1)
    37
    """
    # BEGIN SOLUTION
    return math.ceil(2 * (math.log(2 * n_hypotheses) - math.log(delta)) / epsilon**2)
    # END SOLUTION


# BEGIN SOLUTION
def _stump_errors(X: Array, y: Labels, thresholds: Array) -> Array:
    """The sample error of each stump with s = +1, as (d, T). With s = -1, the error is 1 minus this."""
    predictions = np.where(X[:, :, None] >= thresholds, 1, -1)
    return np.mean(predictions != y[:, None, None], axis=0)


# END SOLUTION


def best_stump(X: Array, y: Labels, thresholds: Array) -> tuple[int, float, int]:
    """A stump with the least sample error. It predicts s where x[j] >= theta, and -s elsewhere.

    X: (m, d); y: (m,), each -1 or 1; thresholds: (T,), distinct, in any order, shared by all the features.
    Returns (j, theta, s): a column counting from 0, one of the thresholds, and -1 or 1.
    Any tied minimiser is right.

    >>> best_stump(np.array([[1.0], [3.0]]), np.array([-1, 1]), np.array([2.0, 4.0]))
    (0, 2.0, 1)
    """
    # BEGIN SOLUTION
    errors = _stump_errors(X, y, thresholds)
    both_signs = np.stack([errors, 1 - errors])
    flipped, j, t = np.unravel_index(both_signs.argmin(), both_signs.shape)
    return int(j), float(thresholds[t]), -1 if flipped else 1
    # END SOLUTION


def gap_and_bound(
    X_train: Array, y_train: Labels, X_test: Array, y_test: Labels, thresholds: Array, delta: float
) -> tuple[float, float]:
    """The largest gap between any stump's training and test errors, and what the theory allows.

    X_train: (m, d); X_test: (n, d); labels and thresholds as for best_stump.
    Returns (gap, bound): the largest absolute difference over all 2 d T stumps, and the uniform deviation
    for a class of that size and the m training points.

    >>> X, y = np.array([[1.0], [3.0]]), np.array([-1, 1])
    >>> np.round(gap_and_bound(X, y, X, np.array([1, 1]), np.array([2.0]), 0.5), 4)
    array([0.5  , 0.721])
    """
    # BEGIN SOLUTION
    m, d = X_train.shape
    gaps = np.abs(_stump_errors(X_train, y_train, thresholds) - _stump_errors(X_test, y_test, thresholds))
    return float(gaps.max()), uniform_deviation(2 * d * len(thresholds), m, delta)
    # END SOLUTION


def hardest_problem(k: int, epsilon: float, m: int) -> tuple[Labels, Labels, Array]:
    """k hypotheses and a distribution for which a trial of m points is as likely to fail as it can be.

    2 <= k <= 5, and k epsilon < 0.95. Returns (H, f, p_x) as for failure_rate, with k rows in H and at most
    20 points. The chance of failure must be at least 99% of the most that any such problem can approach.
    A hypothesis counts as bad only if its true error is above epsilon by at least 1e-9.

    >>> H, f, p_x = hardest_problem(3, 0.2, 10)
    >>> np.shape(H) == (3, len(p_x))
    True
    """
    # BEGIN SOLUTION
    # Each hypothesis is only just bad, and errs where no other does, so that they seldom survive together.
    p_x = np.full(k + 1, epsilon + 1e-6)
    p_x[k] = 1 - p_x[:k].sum()
    return np.eye(k, k + 1, dtype=np.int64), np.zeros(k + 1, dtype=np.int64), p_x
    # END SOLUTION


def more_data_hurts(m: int) -> tuple[float, Array]:
    """A problem with one point, on which ERM is worse with m + 1 examples than with m.

    2 <= m <= 8. Returns (p, loss): the chance of the label 1, and a (2, 2) matrix with entries from 0 to 100.
    The chance that ERM picks the label with the higher true risk must rise by at least 0.2. The two labels'
    risks must differ by at least 1e-6: the true ones, and the empirical ones on every sample of both sizes.

    >>> p, loss = more_data_hurts(3)
    >>> bool(0 <= p <= 1), np.shape(loss)
    (True, (2, 2))
    """
    # BEGIN SOLUTION
    # A miss costs so much that a single 1 decides a sample of m, but not one of m + 1. Predicting 1 is best.
    return 1 / m, np.array([[0, 1], [m - 0.5, 0]])
    # END SOLUTION


def shattered_points(n: int, d: int) -> Array:
    """n points with d features, which stumps can label in all 2^n ways. Any real threshold may be used.

    (n, d) is (4, 3) or (5, 5). Returns (n, d).

    >>> np.shape(shattered_points(4, 3))
    (4, 3)
    """
    # BEGIN SOLUTION
    # A feature puts the points in an order, and a stump cuts off one end. So each point, and each pair or its
    # complement, must be at an end of some order.
    if n == 4:
        orders = np.array([[0, 1, 2, 3], [1, 3, 0, 2], [0, 3, 1, 2]])
    else:
        orders = (np.array([0, 1, 3, 2, 4]) + np.arange(d)[:, None]) % n
    return np.argsort(orders, axis=1).T.astype(float)
    # END SOLUTION


def guess_rectangle(X: Array, y: Labels) -> Array:
    """Your best guess at the target of a problem drawn by pac_tools.island. The method is yours.

    X: (30, 2); y: (30,), each 0 or 1, and perhaps all 0. Returns [left, right, bottom, top].

    >>> np.shape(guess_rectangle(np.array([[0.5, 0.5], [0.9, 0.5]]), np.array([1, 0])))
    (4,)
    """
    # BEGIN SOLUTION
    # Draw targets that hold the tasty points and the centre, keep those that fit, and take each median edge.
    held = np.vstack([X[y == 1], [0.4, 0.4], [0.6, 0.6]])
    smallest = np.column_stack([held.min(axis=0), held.max(axis=0)]).ravel()
    candidates = smallest + np.random.default_rng(0).random((500, 4)) * (np.array([0, 1, 0, 1]) - smallest)
    left, right, bottom, top = candidates.T
    colour, softness = X[y == 0].T[:, :, None]
    errors = np.sum((left <= colour) & (colour <= right) & (bottom <= softness) & (softness <= top), axis=0)
    return np.median(candidates[errors == errors.min()], axis=0)
    # END SOLUTION
