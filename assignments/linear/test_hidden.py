"""Checks against the reference, on seeded inputs.

A fitted classifier is judged by the size of its gradient, so every optimiser passes. A reasoning answer is
judged by running the experiment that it is about.
"""

from functools import cache

import numpy as np
from linear_tools import (
    CHANGES,
    challenge_error,
    load_digits,
    load_penguins,
    load_words,
    make_folds,
    read_changes,
    read_flip,
    read_fooled,
    read_leak,
    suspect_design,
    with_ones,
)

from autograder.checkkit import array, close, integers, keeps_arguments, parts, require, same_steps

penguins, words, digits = cache(load_penguins), cache(load_words), cache(load_digits)


def regression(rng, n, d):
    """A design matrix of d columns, off centre and unequally scaled, and noisy targets far from 0."""
    Phi = with_ones(rng.normal(1, 1, size=(n, d - 1)) * rng.uniform(0.5, 2, d - 1))
    return Phi, Phi @ rng.normal(size=d) + rng.normal(6, 1, n)


def test_least_squares__features(student, reference, rng):
    """lists powers of negative, zero and positive values, down to degree 0"""
    for n, degree in [(6, 4), (3, 2), (1, 7), (4, 0)]:
        x = rng.normal(0, 2, n) * (np.arange(n) != 1)
        close(
            keeps_arguments(student.polynomial_features, x, degree), reference.polynomial_features(x, degree)
        )


def test_least_squares__independent_columns(student, reference, rng):
    """fits many points, small features, and the intercept alone"""
    for n, d, scale in [(20, 4, 1), (15, 3, 0.05), (7, 1, 1)]:
        Phi, y = regression(rng, n, d)
        Phi[:, 1:] *= scale
        w = keeps_arguments(student.least_squares, Phi, y)
        close(w, reference.least_squares(Phi, y), "w", rtol=1e-4, atol=1e-3)


def test_least_squares__dependent_columns(student, reference, rng):
    """fits with a copied column, a column of zeros, and more columns than points"""
    Phi, y = regression(rng, 12, 3)
    for design, targets in [(Phi[:, [0, 1, 2, 1]], y), (Phi * [1, 0, 1], y), regression(rng, 3, 9)]:
        w = array(student.least_squares(design, targets), design.shape[1:], "w")
        close(design @ w, design @ reference.least_squares(design, targets), "the predictions", atol=1e-5)


def weighted_cases(rng):
    for n, d, lam in [(11, 4, 3.0), (3, 6, 0.2), (5, 5, 0.0), (4, 1, 2.0)]:
        yield *regression(rng, n, d), rng.normal(2, 1, d), lam * rng.uniform(0.8, 1.2)


def test_ridge__objective(student, reference, rng):
    """matches J on tall, wide and square data, with and without a penalty"""
    for case in weighted_cases(rng):
        close(keeps_arguments(student.ridge_objective, *case), reference.ridge_objective(*case))


def test_ridge__tall(student, reference, rng):
    """minimises J under weak and strong penalties"""
    for n, d, lam in [(25, 4, 0.3), (9, 3, 40.0), (6, 1, 1.5)]:
        case = *regression(rng, n, d), lam
        close(keeps_arguments(student.ridge, *case), reference.ridge(*case), atol=1e-6)


def test_ridge__wide(student, reference, rng):
    """minimises J with more columns than points, and with a copied column"""
    Phi, y = regression(rng, 8, 3)
    for case in [(*regression(rng, 4, 9), 0.7), (Phi[:, [0, 1, 2, 1]], y, 0.1)]:
        close(student.ridge(*case), reference.ridge(*case), atol=1e-6)


def test_likelihood__log_likelihood(student, reference, rng):
    """matches for small and large variances, even when the likelihood is too small for a float"""
    for n, d, variance in [(7, 3, 9.0), (1, 2, 0.3), (600, 2, 2.5)]:
        case = *regression(rng, n, d), rng.normal(size=d), variance
        close(keeps_arguments(student.log_likelihood, *case), reference.log_likelihood(*case))


def test_likelihood__maximum(student, reference, rng):
    """finds the weights and the variance together"""
    for n, d in [(14, 4), (5, 1)]:
        case = regression(rng, n, d)
        close(
            keeps_arguments(student.maximum_likelihood, *case), reference.maximum_likelihood(*case), atol=1e-5
        )


def test_likelihood__map(student, reference, rng):
    """finds the MAP weights under tight and loose priors"""
    for n, d, noise, prior in [(13, 4, 2.5, 0.2), (4, 7, 0.6, 3.0)]:
        case = *regression(rng, n, d), noise, prior
        close(keeps_arguments(student.map_weights, *case), reference.map_weights(*case), atol=1e-6)


def test_descent__gradient(student, reference, rng):
    """matches the gradient on tall, wide and square data"""
    for case in weighted_cases(rng):
        close(keeps_arguments(student.ridge_gradient, *case), reference.ridge_gradient(*case), atol=1e-6)


def same_path(student, reference, *case):
    same_steps(keeps_arguments(student.descend, *case), reference.descend(*case), "the path", atol=1e-6)


def test_descent__path(student, reference, rng):
    """follows every step from any start, and handles no steps"""
    for n, d, n_steps in [(10, 3, 8), (4, 5, 1), (6, 2, 0)]:
        same_path(student, reference, *regression(rng, n, d), rng.normal(size=d), 0.7, 0.03, n_steps)


def test_descent__never_stops_early(student, reference, rng):
    """takes all the steps, both after converging and while diverging"""
    for step, n_steps in [(0.9, 25), (2.5, 6)]:
        same_path(student, reference, np.ones((5, 1)), rng.normal(6, 1, 5), np.zeros(1), 0.0, step, n_steps)


def classes(rng, n, d, n_classes):
    """A design matrix, and unequal classes that it tells a little about. Every class is present."""
    y = rng.permutation(np.maximum(np.arange(n) % (n_classes + 1) - 1, 0))
    return with_ones(rng.normal(0.3, 0.5, size=(n_classes, d - 1))[y] + rng.normal(size=(n, d - 1))), y


def same_loss(answer, expected):
    loss, gradient = parts(answer, "loss", "gradient")
    close(loss, expected[0], "the loss", atol=1e-5)
    close(gradient, expected[1], "the gradient", atol=1e-6)


def test_logistic__loss(student, reference, rng):
    """matches the loss and its gradient, with and without a penalty"""
    for n, d, lam in [(13, 4, 0.6), (4, 4, 2.0), (3, 6, 0.0)]:
        case = *classes(rng, n, d, 2), rng.uniform(0.2, 0.6, d) * rng.choice([-1, 1], d), lam
        same_loss(keeps_arguments(student.logistic_loss, *case), reference.logistic_loss(*case))


def test_logistic__large_scores(student, reference, rng):
    """handles scores near 1,000 and -1,000, on the right side and the wrong one"""
    Phi = with_ones(rng.uniform(8, 10, size=(5, 1)) * [[1], [1], [-1], [-1], [0.001]])
    case = Phi, np.array([0, 1, 0, 1, 1]), np.array([0.5, 100.0]), 0.0
    same_loss(student.logistic_loss(*case), reference.logistic_loss(*case))


def is_flat(gradient):
    size = np.abs(gradient).max()
    message = f"The gradient at your weights has an entry of size {size:.3g}, but none may exceed 1e-4."
    require(size <= 1.01e-4, message, got=np.round(size, 2))


def sample(rng, X, y, sizes, d):
    """So many rows of each class, and d of the 24 columns that vary most, centred and rescaled."""
    rows = np.concatenate([rng.choice(np.flatnonzero(y == c), n, replace=False) for c, n in enumerate(sizes)])
    rows, columns = rng.permutation(rows), rng.choice(np.argsort(X.std(axis=0))[-24:], d, replace=False)
    chosen = X[np.ix_(rows, columns)]
    return with_ones((chosen - chosen.mean(axis=0)) * rng.uniform(1.5, 2.5, d)), y[rows]


def test_logistic__fit(student, reference, rng):
    """flattens the gradient on real emails, and on classes that a line separates"""
    Phi, _ = classes(rng, 12, 3, 2)
    separable = Phi, (Phi[:, 1] > np.sort(Phi[:, 1])[7]).astype(int), 0.05
    for Phi, y, lam in [(*sample(rng, *words(), [30, 10], 6), 0.2), separable]:
        w = array(keeps_arguments(student.fit_logistic, Phi, y, lam), Phi.shape[1:], "w")
        is_flat(reference.logistic_loss(Phi, y, w, lam)[1])


def test_softmax__probabilities(student, reference, rng):
    """matches on ordinary scores, and on rows that are thousands apart"""
    for n, n_classes, spread in [(5, 3, 0), (4, 4, 0), (1, 6, 0), (3, 2, 2000)]:
        scores = rng.normal(0, 2, size=(n, n_classes)) + spread * (np.arange(n)[:, None] - 1)
        close(keeps_arguments(student.softmax, scores), reference.softmax(scores), atol=1e-6)
    close(student.softmax(np.array([[-1000.0, 1000.0]])), np.array([[0.0, 1.0]]), atol=1e-6)


def test_softmax__loss(student, reference, rng):
    """matches the loss and its gradient, even when the last class is absent"""
    for n, d, present, n_classes, lam in [(11, 3, 4, 4, 0.6), (4, 4, 3, 4, 2.0), (5, 6, 2, 2, 0.0)]:
        case = *classes(rng, n, d, present), rng.normal(0.3, 0.3, size=(d, n_classes)), lam
        same_loss(keeps_arguments(student.softmax_loss, *case), reference.softmax_loss(*case))


def test_softmax__large_scores(student, reference, rng):
    """gives the exact loss when the right class is far behind"""
    Phi = with_ones(rng.uniform(8, 10, size=(4, 1)) * [[1], [1], [-1], [0.001]])
    case = Phi, np.array([0, 2, 1, 1]), np.array([[0.5, 0.0, -0.5], [100.0, 0.0, -100.0]]), 0.0
    same_loss(student.softmax_loss(*case), reference.softmax_loss(*case))


def test_softmax__fit(student, reference, rng):
    """flattens the gradient on real digits in unequal classes"""
    Phi, y = sample(rng, *digits(), [12, 4, 8, 6], 6)
    W = array(keeps_arguments(student.fit_softmax, Phi, y, 4, 0.1), (7, 4), "W")
    is_flat(reference.softmax_loss(Phi, y, W, 0.1)[1])


def test_naive_bayes__fit(student, reference, rng):
    """counts unequal classes, with any smoothing or none, and features that never or always appear"""
    for n, d, n_classes, alpha in [(17, 5, 3, 0.5), (9, 4, 2, 3.0), (10, 4, 4, 0.0)]:
        _, y = classes(rng, n, 2, n_classes)
        X = 1.0 * (rng.random((n, d)) < np.linspace(0, 1, d))
        answer = keeps_arguments(student.fit_naive_bayes, X, y, n_classes, alpha)
        close(answer, reference.fit_naive_bayes(X, y, n_classes, alpha), atol=1e-6)


def test_naive_bayes__posterior(student, reference, rng):
    """matches the posterior for several classes with unequal priors"""
    for m, d, n_classes in [(6, 5, 3), (4, 4, 4), (1, 1, 2)]:
        X, theta = 1.0 * rng.integers(2, size=(m, d)), rng.uniform(0.15, 0.85, size=(n_classes, d))
        case = X, rng.dirichlet(np.full(n_classes, 4.0)), theta
        # A guard of 1e-8 on a total as small as 1e-4 moves a posterior by 1e-4.
        posterior = keeps_arguments(student.naive_bayes_posterior, *case)
        close(posterior, reference.naive_bayes_posterior(*case), atol=2e-4)


def test_naive_bayes__many_features(student, reference, rng):
    """handles 2,000 features, whose probabilities multiply to less than the smallest float"""
    theta = rng.uniform(0.3, 0.7, 2000) + rng.normal(0, 0.005, size=(2, 2000))
    case = 1.0 * rng.integers(2, size=(3, 2000)), np.array([0.3, 0.7]), theta
    close(student.naive_bayes_posterior(*case), reference.naive_bayes_posterior(*case), atol=1e-4)


def expect_winners(student, X_train, y_train, X, k):
    answer = keeps_arguments(student.nearest_neighbours, X_train, y_train, X, k)
    labels = integers(answer, (len(X),), "the labels")
    votes = y_train[np.argsort(np.sum((X[:, None] - X_train) ** 2, axis=2), axis=1)[:, :k]]
    most = np.sum(votes[:, :, None] == votes[:, None, :], axis=2).max(axis=1)
    lost = np.flatnonzero(np.sum(votes == labels[:, None], axis=1) < most)
    require(not lost.size, f"On the rows {lost[:8].tolist()}, another label has more votes.", got=lost)


def test_neighbours__many_classes(student, rng):
    """takes the commonest of several labels, with gaps between their numbers"""
    for n, d, m, k in [(30, 3, 40, 1), (30, 2, 40, 5), (25, 4, 30, 4), (9, 1, 1, 3)]:
        X = rng.normal(2, 1, size=(n + m, d)) * np.arange(1, d + 1)
        expect_winners(student, X[:n], rng.permutation(np.resize([0, 2, 7, 11], n)), X[n:], k)


def test_neighbours__training_points_and_all(student, rng):
    """counts a training point as its own neighbour, and handles k = N"""
    X, y = rng.normal(size=(15, 2)), rng.permutation(np.repeat([3, 5, 9], [4, 5, 6]))
    for k in (1, 15):
        expect_winners(student, X, y, X, k)


def test_validation__design_matrix(student, reference, rng):
    """standardises many new points, or one, by the training points"""
    for n, m, d in [(9, 5, 3), (4, 1, 4), (6, 6, 1)]:
        X_train = rng.permuted(np.tile(np.arange(n)[:, None], d), axis=0) * rng.uniform(0.3, 9, d) + 5
        X = rng.normal(8, 6, size=(m, d))
        close(keeps_arguments(student.design_matrix, X_train, X), reference.design_matrix(X_train, X))


def same_errors(student, reference, rng, folds, lams):
    """Random penguins, with the columns shuffled and rescaled."""
    X, y = penguins()
    rows = rng.choice(len(y), len(folds), replace=False)
    case = rng.permutation(X[rows] * rng.uniform(0.5, 2, 3), axis=1), y[rows], folds, lams
    close(keeps_arguments(student.cross_validate, *case), reference.cross_validate(*case))


def test_validation__five_folds(student, reference, rng):
    """cross-validates ridge on five folds of real penguins"""
    same_errors(student, reference, rng, make_folds(40, 5, rng), [0.3, 10.0, 0.01])


def test_validation__any_folds(student, reference, rng):
    """handles unequal folds, and a fold for each row"""
    same_errors(student, reference, rng, rng.permutation(np.repeat([0, 1, 2], [14, 4, 9])), [1.0, 0.1])
    same_errors(student, reference, rng, rng.permutation(12), [0.5])


def changed(change, X, y, X_test):
    """The training data and the test points after one of the handout's changes."""
    if change == "repeat rows":
        return np.repeat(X, 2, axis=0), np.repeat(y, 2), X_test
    both = np.vstack([X, X_test])
    both = {
        "shift": both + [5, 0],
        "rescale": both * [4, 1],
        "rotate": both @ [[0.6, 0.8], [-0.8, 0.6]],
        "copy column": both[:, [0, 1, 0]],
    }[change]
    return both[: len(X)], y, both[len(X) :]


def predictions(reference, learner, X, y, X_test):
    if learner == "standardised ridge":
        return reference.design_matrix(X, X_test) @ reference.ridge(reference.design_matrix(X, X), y, 1.0)
    if learner == "ridge":
        return with_ones(X_test) @ reference.ridge(with_ones(X), y, 1.0)
    if learner == "map":
        return with_ones(X_test) @ reference.map_weights(with_ones(X), y, 1.0, 1.0)
    return with_ones(X_test) @ reference.least_squares(with_ones(X), y)


def expect_changes(student, reference, learner):
    answer = read_changes(student.harmless_changes())[learner]
    data = np.array([[0.0, 1], [1, 7], [3, 2], [2, 9]]), np.array([1.0, 4, 8, 2]), np.array([[5.0, -3]])
    before = predictions(reference, learner, *data)
    for change in CHANGES:
        harmless = np.allclose(predictions(reference, learner, *changed(change, *data)), before)
        message = f"'{change}' {'never alters' if harmless else 'can alter'} the predictions of '{learner}'."
        require(harmless == (change in answer), message, got=change)


def test_invariance__least_squares(student, reference):
    """is right about least squares"""
    expect_changes(student, reference, "least squares")


def test_invariance__ridge_and_map(student, reference):
    """is right about both ridge and MAP"""
    expect_changes(student, reference, "ridge")
    expect_changes(student, reference, "map")


def test_invariance__standardised(student, reference):
    """is right about standardised ridge"""
    expect_changes(student, reference, "standardised ridge")


def test_flip__changes_sign(student, reference):
    """has w[1] of at least 1 under least squares, and at most -1 under ridge"""
    Phi, y = read_flip(student.sign_flip())
    before, after = reference.least_squares(Phi, y)[1], reference.ridge(Phi, y, 1.0)[1]
    require(before >= 1 - 1e-6, f"Least squares gives w[1] = {before:.4g}, which is below 1.", got="before")
    message = f"Ridge gives w[1] = {after:.4g}, which is above -1."
    require(after <= -1 + 1e-6, message, got="same sign" if after >= 0 else "too small")


def test_fooled__a_third_wrong(student, reference):
    """makes naive Bayes wrong on at least a third of the rows"""
    X, y = read_fooled(student.fooled_bayes())
    posterior = reference.naive_bayes_posterior(X, *reference.fit_naive_bayes(X, y, 2, 1.0))
    wrong = int(np.sum(posterior[np.arange(len(y)), y] < 0.45))
    require(3 * wrong >= len(y), f"Naive Bayes is wrong on {wrong} of your {len(y)} rows.", got=wrong > 0)


def clear_label(X_train, y_train, x, scaling):
    distances = np.linalg.norm(X_train - x, axis=1)
    nearest = [distances[y_train == label].min() for label in (0, 1)]
    clear = max(nearest) > 0 and max(nearest) >= (1.1 - 1e-9) * min(nearest)
    require(clear, f"Under the {scaling} scaling, the two labels are within 10% of a tie.", got="tie")
    return int(np.argmin(nearest))


def test_leak__changes_a_label(student, reference):
    """gives test row 0 one label under the honest scaling, and the other under the suspect one"""
    X_train, y_train, X_test = read_leak(student.expose_leak())
    train, test = reference.design_matrix(X_train, X_train), reference.design_matrix(X_train, X_test)
    honest = clear_label(train, y_train, test[0], "honest")
    train, test = suspect_design(X_train, X_test)
    leaky = clear_label(train, y_train, test[0], "suspect")
    require(honest != leaky, f"Both scalings give test row 0 the label {honest}.", got="same")


def test_challenge__fresh_problems(student, rng):
    """predicts well on 16 fresh problems"""
    return challenge_error(student.predict_sparse, rng)
