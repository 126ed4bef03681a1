"""Works from counts: confusion matrices, multinomial samples and sorted columns. Labels come as floats."""

import math

import numpy as np


def empirical_risk(predictions, y, loss):
    confusion = np.zeros(loss.shape)
    np.add.at(confusion, (y, predictions.reshape(-1)), 1)
    return (confusion * loss).sum() / confusion.sum()


def true_risk(h, joint, loss):
    return (joint @ loss)[np.arange(len(h)), h].sum()


def bayes_classifier(eta, negative):
    return negative + (1 - negative) * np.heaviside(2 * eta - 1, 1)


def bayes_error(p_x, eta):
    return 0.5 - np.sum(p_x * np.abs(eta - 0.5))


def erm(predictions, y, loss):
    risks = np.array([empirical_risk(row, y, loss) for row in predictions])
    tied = np.flatnonzero(risks == risks.min())
    return tied[len(tied) // 2], risks.min()


def memorise(X_train, y_train, X):
    return np.sign((X[:, None] == X_train).all(axis=2) @ y_train.astype(float))


def fit_rectangle(X, y):
    return np.sort(X[y > 0], axis=0)[[0, -1]].T.ravel() if y.sum() else None


def predict_rectangle(rectangle, X):
    if rectangle is None:
        return np.zeros(len(X))
    return ((rectangle[::2] <= X).sum(axis=1) + (rectangle[1::2] >= X).sum(axis=1) == 4).astype(float)


def rectangle_error(rectangle, target):
    """Cuts the square along every edge, and adds up the cells on which the two disagree."""
    edges = np.sort(np.hstack([r.reshape(2, 2) for r in (rectangle, target) if r is not None]))
    across, up = (edges[:, 1:] + edges[:, :-1]) / 2
    centres = np.array([[a, b] for a in across for b in up])
    areas = np.outer(*np.diff(edges)).ravel()
    return areas[predict_rectangle(rectangle, centres) != predict_rectangle(target, centres)].sum()


def realisable_sample_size(n_hypotheses, epsilon, delta):
    return np.ceil(realisable_epsilon(n_hypotheses, 1, delta) / epsilon)


def realisable_epsilon(n_hypotheses, m, delta):
    return (math.log2(n_hypotheses) - np.log2(delta)) * np.log(2) / m


def failure_bounds(n_hypotheses, m, epsilon):
    return np.exp(np.minimum(math.log(n_hypotheses) + m * np.array([np.log(1 - epsilon), -epsilon]), 0))


def failure_rate(H, f, p_x, m, epsilon, trials, rng):
    wrong = np.abs(H - f)
    mistakes = rng.multinomial(m, p_x, size=trials) @ wrong.T
    worst = np.where(mistakes == 0, wrong @ p_x, 0).max(axis=1)
    return 1 - np.mean(worst <= epsilon)


def uniform_deviation(n_hypotheses, m, delta):
    return np.sqrt(realisable_epsilon(2 * n_hypotheses, 2 * m, delta))


def agnostic_sample_size(n_hypotheses, epsilon, delta):
    return realisable_sample_size(2 * n_hypotheses, epsilon**2 / 2, delta)


def correlations(X, y, thresholds):
    """The mean of y h(x) for each stump with s = 1, which is 1 minus twice its error."""
    rows = []
    for column in X.T:
        order = np.argsort(column)
        below = np.r_[0, np.cumsum(y[order])][np.searchsorted(column[order], thresholds)]
        rows.append((y.sum() - 2 * below) / len(y))
    return np.array(rows)


def best_stump(X, y, thresholds):
    c = correlations(X, y, thresholds)
    t, j = divmod(np.abs(c).T.argmax(), X.shape[1])
    return j, thresholds[t], np.copysign(1, c[j, t])


def gap_and_bound(X_train, y_train, X_test, y_test, thresholds, delta):
    change = correlations(X_train, y_train, thresholds) - correlations(X_test, y_test, thresholds)
    return np.array([np.abs(change).max() / 2, uniform_deviation(2 * change.size, len(y_train), delta)])
