"""Checks against the reference on seeded inputs."""

import numpy as np
from lfr_challenge import audited_accuracy
from lfr_forms import applicants, members
from lfr_tools import load_german, small_adult, with_ones

from autograder.checkkit import array, at_least, at_most, close, integers, keeps_arguments, parts, require

W_MAX = 5
LIGHT = 0.1  # up to this parity weight, a fit must come near the reference's


def population(rng, sizes):
    """Shuffled (t, s), with the given numbers of people for (t, s) = (0, 0), (1, 0), (0, 1) and (1, 1)."""
    cells = rng.permutation(np.repeat(np.arange(4), sizes))
    return cells % 2, cells // 2


def test_groups__probabilities(student, reference, rng):
    """discrimination: probabilities and decisions, in groups of unequal size"""
    _, s = population(rng, [15, 14, 6, 5])
    y = rng.uniform(0, 0.6, len(s)) + 0.4 * s
    for args in [(y, s), (y, 1.0 - s), ((y > 0.45).astype(int), s), (y[:7], np.arange(7) // 6)]:
        close(student.discrimination(*args), reference.discrimination(*args))


def decisions(rng, t, s, positives):
    """Says 1 to exactly that many random people in each cell of `population`."""
    y = np.zeros_like(t)
    for cell, count in enumerate(positives):
        y[rng.choice(np.flatnonzero(t + 2 * s == cell), count, replace=False)] = 1
    return y


def test_groups__true_positives(student, reference, rng):
    """error_gaps: the true positive rates differ most"""
    t, s = population(rng, [31, 19, 13, 11])
    y = decisions(rng, t, s, rng.integers([8, 15, 2, 2], [12, 19, 5, 5]))
    for args in [(y, t, s), (1.0 - y, 1.0 * t, 1.0 - s)]:
        close(student.error_gaps(*args), reference.error_gaps(*args))


def test_groups__false_positives(student, reference, rng):
    """error_gaps: the false positive rates differ most"""
    t, s = population(rng, [13, 17, 29, 23])
    y = decisions(rng, t, s, rng.integers([1, 13, 19, 13], [4, 16, 25, 17]))
    for args in [(y, t, s), (y, t, 1 - s), (t, t, s), (y * s, t, s)]:
        close(student.error_gaps(*args), reference.error_gaps(*args))


def test_calibration__random_scores(student, reference, rng):
    """matches for several numbers of bins"""
    # Rounding can move a score across an edge only from within 1e-15 of it: a chance below 1e-11 in all.
    for bins in [1, 2, 3, 5, 10]:
        y, s = rng.random(200), (rng.random(200) < 0.35).astype(int)
        t = (rng.random(200) < np.where(s == bins % 2, y**2, y)).astype(int)
        close(student.calibration_gaps(y, t, s, bins), reference.calibration_gaps(y, t, s, bins))


def test_calibration__on_the_edges(student, reference, rng):
    """bins scores of 0, 1 and those exactly on an edge"""
    for scores in [[0, 0.125, 0.25], [0.25, 0.5, 0.625, 0.75], [0.75, 0.875, 1], [1.0]]:  # exact in binary
        t, s = population(rng, rng.integers([14, 14, 14, 3], [20, 20, 20, 8]))
        y = rng.permutation(np.resize(scores, len(t)))
        close(student.calibration_gaps(y, t, s, 4), reference.calibration_gaps(y, t, s, 4))


def test_calibration__empty_cells(student, reference, rng):
    """skips empty cells, but not a group that is alone in its bin"""
    t, s = population(rng, [9, 14, 12, 5])
    apart = rng.uniform(0.02, 0.18, len(t)) + 0.8 * s  # the groups share no bin
    mixed = np.where(np.arange(len(t)) % 2, apart, rng.uniform(0.42, 0.58, len(t)))
    for y, groups in [(apart, s), (apart, 1 - s), (mixed, s)]:
        close(student.calibration_gaps(y, 1.0 * t, groups, 5), reference.calibration_gaps(y, t, groups, 5))


def test_consistency__random_people(student, reference, rng):
    """matches from one neighbour to everyone else"""
    # Two distances are within rounding (1e-13) of a tie for k-th place with a chance below 1e-9.
    for n, d, k in [(25, 3, 1), (40, 4, 5), (9, 12, 3), (8, 2, 7)]:
        X, y = rng.normal(3, rng.uniform(1, 30, d), (n, d)), rng.random(n)
        close(student.consistency(X, y, k), reference.consistency(X, y, k))
    close(student.consistency(1e5 * X, y, 2), reference.consistency(1e5 * X, y, 2))  # as with incomes


def test_consistency__twins(student, reference, rng):
    """counts a person's twin as a neighbour, but not the person, and takes only k of those tied"""
    # Everyone has one twin and k is odd, so the neighbours are the twin and whole pairs: no tie matters.
    X = rng.permutation(np.repeat(rng.normal(2, 1, (12, 3)), 2, axis=0))
    for k, y in [(1, rng.random(24)), (3, rng.random(24)), (5, rng.permutation(np.arange(24) % 2))]:
        close(student.consistency(X, y, k), reference.consistency(X, y, k))
    # The middle person's neighbours are tied. Either differs by the same step, but their mean does not.
    places, step = rng.permutation(3) - 1.0, rng.uniform(0.1, 0.4)
    close(student.consistency(places[:, None], 0.5 + step * places, 1), 1 - step)


def test_logistic__random_weights(student, reference, rng):
    """logistic_loss: matches with and without a penalty"""
    for n, d, lam in [(17, 4, 0.0), (5, 8, 0.3), (12, 1, 2.5)]:
        args = rng.normal(0.5, 1, (n, d)), rng.permutation(np.arange(n) % 2), rng.uniform(-0.7, 0.7, d), lam
        close(student.logistic_loss(*args), reference.logistic_loss(*args))


def test_logistic__large_scores(student, reference, rng):
    """logistic_loss: stays accurate for scores in the hundreds"""
    scores = np.array([1, -1, 1, -1, 0.001, -0.002, 0.1]) * rng.uniform(800, 990, 7)
    X, t = np.column_stack([scores / 10, rng.uniform(-1, 1, 7)]), np.array([0.0, 0, 1, 1, 0, 1, 0])
    args = X, t, np.array([10.0, 1.0]), 0.01
    close(student.logistic_loss(*args), reference.logistic_loss(*args))


def test_logistic__german_credit(student, reference, rng):
    """fit_logistic: comes within 1e-4 of the least loss on German Credit, and with a weak penalty"""
    people, problems = load_german(), []
    for lam in [0.02, 0.5]:
        X, t, _ = people.take(rng.choice(1000, 100, replace=False))
        problems.append((with_ones(X[:, rng.choice(X.shape[1], 6, replace=False)]), t, lam))
    # A small feature separates the targets: its weight is over 30, and gradient descent needs 2,000 steps.
    t = rng.permutation(6) % 2
    problems.append((with_ones(0.2 * t[:, None] - 0.1), t, 1e-4))
    for X, t, lam in problems:
        w = array(student.fit_logistic(X, t, lam), (X.shape[1],), "w")
        best = reference.logistic_loss(X, t, reference.fit_logistic(X, t, lam), lam)[0]
        at_most(reference.logistic_loss(X, t, w, lam)[0] - best, 1e-4, "the loss above its minimum")


def test_representation__random_prototypes(student, reference, rng):
    """memberships: matches for several shapes and values of beta"""
    for n, d, k, beta in [(9, 4, 3, 0.3), (2, 3, 6, 0.8), (5, 5, 5, 0.1), (4, 2, 1, 2.0)]:
        X, mu = rng.normal(3, 1, (n, d)), rng.normal(3, 1, (k, d))
        close(student.memberships(X, mu, beta), reference.memberships(X, mu, beta))


def test_representation__outliers(student, reference, rng):
    """memberships: stays accurate when some people are far from every prototype"""
    X, mu = rng.normal(1, 1, (8, 3)), rng.normal(1, 1, (4, 3))
    mu[:, 0] = 20
    X[:, 0] = [20, 20, 90, -60, 20, 150, 21, -100]  # equally far from each, so the memberships stay mixed
    close(student.memberships(X, mu, 0.7), reference.memberships(X, mu, 0.7))


def test_representation__sigmoid_head(student, reference, rng):
    """predict: matches on random memberships"""
    for n, k in [(7, 3), (4, 4), (1, 5)]:
        R, w = rng.dirichlet(np.ones(k), n), rng.normal(0.5, 3, k)
        close(student.predict(R, w), reference.predict(R, w))
    w = rng.permutation([9.0, -8, 1, -1, 0])  # only fit_lfr bounds the weights
    close(student.predict(R, w), reference.predict(R, w))
    close(student.predict(np.eye(5), w), reference.predict(np.eye(5), w), atol=1e-6)  # within 1e-3 of 0 and 1


def test_representation__linear_head(student, reference, rng):
    """predict_linear: matches on random memberships"""
    for n, k in [(7, 3), (4, 4), (1, 5)]:
        R, w = rng.dirichlet(np.ones(k), n), rng.normal(0.5, 3, k)
        close(student.predict_linear(R, w), reference.predict_linear(R, w))
    w = rng.permutation([9.0, 8, 1, -1, 0])  # only fit_lfr bounds the weights
    close(student.predict_linear(R, w), reference.predict_linear(R, w))
    close(student.predict_linear(np.eye(5), w), reference.predict_linear(np.eye(5), w), atol=1e-6)


def model(rng, sizes, d, k):
    """Random (X, t, s, mu, w, beta), off centre, with the groups apart."""
    t, s = population(rng, sizes)
    X = rng.normal(2, 1, (len(t), d)) + 0.7 * s[:, None]
    return X, t, s, rng.normal(2.3, 0.8, (k, d)), rng.uniform(-3, 3, k), rng.uniform(0.2, 0.6)


def beyond_the_bound(rng):
    """A model with a weight above W_MAX, which binds fit_lfr alone. Its scores stay moderate."""
    X, t, s, mu, w, beta = model(rng, [4, 3, 2, 3], 2, 3)
    w[0] = W_MAX + 1
    return X, t, s, mu, w, beta


def confidently_wrong(rng):
    """Two people, each given a probability near 0.0003 for their target. A guard of 1e-8 changes little."""
    X = np.array([[0.0], [rng.uniform(4, 5)]])
    return X, np.array([0, 1]), np.array([0, 1]), X + 0.1, np.array([8.0, -8.0]), 1.0


def test_losses__unequal_groups(student, reference, rng):
    """matches when one group is much larger"""
    for sizes, d, k in [([9, 7, 3, 2], 4, 3), ([1, 0, 6, 8], 2, 5)]:
        args = model(rng, sizes, d, k)
        close(student.lfr_losses(*args), reference.lfr_losses(*args))
    args = beyond_the_bound(rng)
    close(student.lfr_losses(*args), reference.lfr_losses(*args))
    args = confidently_wrong(rng)
    close(student.lfr_losses(*args), reference.lfr_losses(*args), rtol=1e-3)


def test_losses__other_shapes(student, reference, rng):
    """matches with more prototypes than people, and with a single prototype"""
    for sizes, d, k in [([1, 2, 1, 0], 3, 7), ([2, 1, 1, 1], 5, 5), ([3, 2, 2, 1], 2, 1)]:
        X, t, s, *rest = model(rng, sizes, d, k)
        args = X, 1.0 * t, 1.0 * s, *rest
        close(student.lfr_losses(*args), reference.lfr_losses(*args))


def same_gradients(student, reference, rng, terms):
    # A gap d_k whose sign rounding could flip (under 1e-15) has a slope above the tolerance with a chance
    # below 1e-8: either d_k is a sum of ordinary terms that cancel by luck, or its slope is as tiny as it is.
    for sizes, d, k in [([8, 6, 3, 2], 4, 3), ([1, 2, 3, 4], 2, 5)]:
        args = *model(rng, sizes, d, k), tuple(map(float, rng.uniform(1.5, 4, 3) * terms))
        close(student.lfr_gradients(*args), reference.lfr_gradients(*args), atol=1e-7)


def test_gradients__of_reconstruction(student, reference, rng):
    """matches for the reconstruction loss alone"""
    same_gradients(student, reference, rng, [1, 0, 0])


def test_gradients__of_prediction(student, reference, rng):
    """matches for the prediction loss alone"""
    same_gradients(student, reference, rng, [0, 1, 0])
    args = *beyond_the_bound(rng), (0.0, 1.0, 0.0)
    close(student.lfr_gradients(*args), reference.lfr_gradients(*args), atol=1e-7)
    args = *confidently_wrong(rng), (0.0, 1.0, 0.0)
    close(student.lfr_gradients(*args), reference.lfr_gradients(*args), rtol=2e-4, atol=1e-6)


def test_gradients__of_parity(student, reference, rng):
    """matches for the parity loss alone"""
    same_gradients(student, reference, rng, [0, 0, 1])


def test_gradients__of_the_total(student, reference, rng):
    """matches for the total, also where the parity loss is 0"""
    same_gradients(student, reference, rng, [1, 1, 1])
    # The groups are copies, so each d_k is 0 for every mu, and all subgradients of |d_k| give one answer.
    X, t, _, *rest = model(rng, [1, 0, 0, 1], 3, 4)
    args = np.vstack([X, X]), np.tile(1.0 * t, 2), np.array([0.0, 0, 1, 1]), *rest, (0.5, 2.0, 3.0)
    close(student.lfr_gradients(*args), reference.lfr_gradients(*args), atol=1e-7)


def best_weights(R, t):
    """The best w in the box for these memberships, by projected gradient steps that cannot overshoot."""
    w, step = np.zeros(R.shape[1]), 4 / R.sum(axis=0)
    for _ in range(100):
        w = np.clip(w - step * (R.T @ (1 / (1 + np.exp(-R @ w)) - t)), -W_MAX, W_MAX)
    return w


def total(reference, data, mu, w, beta, lambdas):
    return np.dot(lambdas, reference.lfr_losses(*data, mu, w, beta))


def collapsed(data, lambdas):
    """The total loss with every prototype at the mean, and the base rate predicted for everyone."""
    X, p = data[0], data[1].mean()
    return lambdas[0] * X.var(axis=0).sum() - lambdas[1] * (p * np.log(p) + (1 - p) * np.log(1 - p))


def certify(reference, fitted, data, mu, w, beta, lambdas):
    """The handout's conditions on a fit. Returns the fitted (mu, w) as arrays.

    With a heavy parity term, honest optimisers stall at different kinks, so the mark is the start's own loss:
    no descent method can miss it, and `fair_start` makes it too low for a collapsed or an unfair model.
    With none, a light one far from its kinks, or groups that are copies, the loss is smooth but not convex,
    so no false-alarm rate can be derived. Over 200 seeds of `three_clusters`, the worst of five optimisers
    made 93% of the reference's gain, and the mark is 80%.
    """
    X, t, s = data
    new_mu, new_w = array(fitted[0], mu.shape, "mu"), array(fitted[1], w.shape, "w")
    require(np.abs(new_w).max() <= W_MAX + 1e-9, "Every weight must lie in [-5, 5].", got="out of bounds")

    losses = reference.lfr_losses(*data, new_mu, new_w, beta)
    ideal_w = best_weights(reference.memberships(X, new_mu, beta), t)
    excess = losses[1] - reference.lfr_losses(*data, new_mu, ideal_w, beta)[1]
    require(
        excess <= 0.02,
        f"Other weights for your prototypes have a prediction loss {excess:.3f} lower; 0.02 is allowed.",
        got="w unchanged" if np.array_equal(new_w, w) else excess,
    )

    if lambdas[2] > LIGHT and not np.array_equal(X[s == 0], X[s == 1]):
        mark = total(reference, data, mu, w, beta, lambdas) + 1e-9
    else:
        best = total(reference, data, *reference.fit_lfr(*data, mu, w, beta, lambdas), beta, lambdas)
        mark = 0.2 * collapsed(data, lambdas) + 0.8 * best
    loss = np.dot(lambdas, losses)
    require(
        loss <= mark,
        f"The total loss is {loss:.4f} with lambdas = {lambdas}, and should be at most {mark:.4f}.",
        got="mu unchanged" if np.array_equal(new_mu, mu) else loss,
    )
    return new_mu, new_w


def check_fit(student, reference, data, *rest):
    fitted = parts(keeps_arguments(student.fit_lfr, *data, *rest), "mu", "w")
    certify(reference, fitted, data, *rest)


def three_clusters(rng):
    """One cluster is all positive, so its weight ends at the bound. Each prototype starts nearest its own."""
    centres = (2.5 * np.eye(4)[:3] + rng.uniform(1, 3, 4))[:, rng.permutation(4)]
    X = np.repeat(centres, [20, 16, 12], axis=0) + rng.normal(0, 0.4, (48, 4))
    t = np.repeat([0, 1, 0, 1, 1], [17, 3, 8, 8, 12])
    mu = 0.4 * centres + 0.6 * centres.mean(axis=0) + rng.normal(0, 0.1, (3, 4))
    order = rng.permutation(48)
    return (X[order], t[order], np.arange(48) % 2), mu, np.zeros(3), 0.5, (0.3, 1.0, 0.0)


BETA, FAIR, FREE = 0.3, (0.2, 1.0, 3.0), (0.2, 1.0, 0.0)


def fair_start(reference, draw):
    """Redraws until two prototypes, set across the groups' difference, clearly beat a collapsed model."""
    while True:
        samples = draw()
        X, t, s = samples[0]
        along, across = (X[v == 1].mean(axis=0) - X[v == 0].mean(axis=0) for v in (t, s))
        along -= (along @ across) / (across @ across) * across
        mu, w = X.mean(axis=0) + np.outer([-1, 1], along / np.linalg.norm(along)), np.array([-0.5, 0.5])
        if total(reference, samples[0], mu, w, BETA, FAIR) <= collapsed(samples[0], FAIR) - 0.05:
            return *samples, mu, w, BETA


def with_a_proxy(reference, rng):
    """One feature follows the target, which differs between the groups. Another follows the group."""

    def draw():
        t, s = population(rng, [10, 26, 18, 6])
        return [(np.column_stack([2.0 * t, -1.2 * s, np.zeros(60)]) + rng.normal(1, 0.4, (60, 3)), t, s)]

    return fair_start(reference, draw)


def test_fit__three_clusters(student, reference, rng):
    """fits three prototypes with no parity loss, a light one, and one that is 0 whatever its weight"""
    (X, t, s), mu, w, beta, lambdas = three_clusters(rng)
    check_fit(student, reference, (X, t, s), mu, w, beta, lambdas)
    # One group is the first cluster, which keeps every gap far from its kink.
    s = (reference.memberships(X, mu, beta).argmax(axis=1) == 0).astype(int)
    check_fit(student, reference, (X, t, s), mu, w, beta, (*lambdas[:2], LIGHT))
    # The groups are copies, so a heavy parity weight changes nothing. Everyone has a twin with the other
    # target, so only the reconstruction moves the prototypes.
    copies = np.tile(X[:24], (4, 1)), np.tile(np.repeat([0, 1], 24), 2), np.repeat([0, 1], 48)
    check_fit(student, reference, copies, mu, w, beta, (*lambdas[:2], 3.0))


def test_fit__with_a_proxy(student, reference, rng):
    """fits with and without the parity loss when the groups differ"""
    problem = with_a_proxy(reference, rng)
    for lambdas in (FAIR, FREE):
        check_fit(student, reference, *problem, lambdas)
    # A wide feature says nothing of the target. With no reconstruction loss, the prototypes must ignore it.
    t, s = population(rng, [10, 10, 10, 10])
    X = np.column_stack([1.6 * t - 0.8, 4.0 * s - 2]) + rng.normal(0, 0.2, (40, 2))
    mu = np.array([[-0.4, -0.5], [0.4, 0.5]])
    check_fit(student, reference, (X, t, s), mu, np.array([-0.5, 0.5]), BETA, (0.0, 1.0, 0.0))


def results_of(student, train, validation, mu, w, beta, settings):
    results = student.trade_off(train, validation, mu, w, beta, settings)
    results = parts(results, *(f"the result for setting {i}" for i in range(len(settings))))
    return [parts(result, "mu", "w", "accuracy", "discrimination") for result in results]


def check_figures(reference, validation, mu, w, beta, accuracy, gap):
    """The figures must be those of the returned model. A score within rounding of 0 may go either way."""
    X, t, s = validation
    scores = reference.memberships(X, mu, beta) @ w
    doubtful = np.sum(np.abs(scores) < 1e-9) if w.any() else 0
    slack = 1e-8 + doubtful / min(np.sum(s == 0), np.sum(s == 1))
    said = (scores >= 0).astype(float)
    expected = np.mean(said == t), reference.discrimination(said, s)
    close((accuracy, gap), expected, "(accuracy, discrimination) on the validation set", atol=slack)
    return expected[0]


def adult(reference, rng):
    order = rng.permutation(5)
    problem = fair_start(
        reference, lambda: [(X[:, order], t, s) for X, t, s in small_adult([200, 1000], rng)]
    )
    return *problem, [FAIR, FREE]


def test_tradeoff__on_adult(student, reference, rng):
    """trade_off: fits and scores a fair and an unconstrained model on a sample of Adult"""
    train, validation, mu, w, beta, settings = problem = adult(reference, rng)
    for lambdas, (*fitted, accuracy, gap) in zip(settings, results_of(student, *problem)):
        fitted = certify(reference, fitted, train, mu, w, beta, lambdas)
        accuracy = check_figures(reference, validation, *fitted, beta, accuracy, gap)
        if not lambdas[2]:  # seen: 0.78 with a standard deviation under 0.02
            at_least(accuracy, 0.6, "the accuracy with no parity loss (a constant gets 0.5)")


def test_tradeoff__own_figures(student, reference, rng):
    """trade_off: reports each model's own figures, starts each fit afresh, and decides 1 at exactly 1/2"""
    train, mu, w, beta, lambdas = three_clusters(rng)
    t, s = population(rng, [7, 19, 4, 11])
    validation = train[0][:41] + rng.normal(0, 0.8, (41, 4)), t, s
    ((*fitted, accuracy, gap),) = results_of(student, train, validation, mu, w, beta, [lambdas])
    fitted = certify(reference, fitted, train, mu, w, beta, lambdas)
    check_figures(reference, validation, *fitted, beta, accuracy, gap)

    # Identical people with balanced targets: w = 0 is already optimal, and it predicts exactly 1/2.
    # The middle setting pulls the prototypes from 0 to 1. Under the other two, nothing moves them.
    flat = 0.0, 1.0, 0.0
    train = np.ones((4, 4)), np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])
    (first, *_), (moved, *_), (mu, w, accuracy, gap) = results_of(
        student, train, validation, np.zeros((2, 4)), np.zeros(2), beta, [flat, lambdas, flat]
    )
    first, moved, mu = (array(prototypes, (2, 4), "mu") for prototypes in (first, moved, mu))
    require(
        np.abs(moved - first).max() < 0.1 or not np.allclose(mu, moved),
        "A setting that is listed twice gives, the second time, the prototypes of the setting before.",
        got="shared prototypes",
    )
    check_figures(reference, validation, mu, array(w, (2,), "w"), beta, accuracy, gap)


def test_tradeoff__selection(student, reference, rng):
    """choose: respects the limit, and falls back on the fairest model"""
    chosen, expected = [], []
    for _ in range(3):
        order = rng.permutation(7)
        gaps = np.cumsum(rng.uniform(0.01, 0.04, 7))
        accuracies = np.array([0.76, 0.74, 0.81, 0.79, 0.83, 0.85, 0.84]) + rng.uniform(0, 0.005, 7)
        for limit in [0.0, *gaps[1:5], 1.0]:
            args = accuracies[order], gaps[order], float(limit)
            chosen.append(int(integers(student.choose(*args), (), "the index", below=7)))
            expected.append(reference.choose(*args))
    close(chosen, expected, "the indices chosen")
    for accuracies, gaps, index in [
        ([0.8, 0.7, 0.8], [0.3, 0.01, 0.04], 2),  # a model over the limit is as accurate as the right one
        ([0.8, 0.0], [0.3, 0.04], 1),
    ]:
        close(student.choose(np.array(accuracies), np.array(gaps), 0.05), index, "the index")


def are_twins(student, m):
    r, s = members(student.moment_twins(m))
    apart = np.abs(r[s == 0, None] - r[s == 1]).min()
    require(
        apart >= 0.05 - 1e-9, f"Two people in different groups are only {apart:.4f} apart.", got="too near"
    )
    for power in range(1, m + 1):
        first, second = (np.mean(r[s == group] ** power) for group in (0, 1))
        require(
            abs(first - second) <= 1e-9,
            f"The groups' means of r^{power} are {first:.10f} and {second:.10f}.",
            got="the last moment" if power == m else "an earlier moment",
        )


def test_twins__two_and_three(student):
    """the groups are apart, with two equal moments and with three"""
    are_twins(student, 2)
    are_twins(student, 3)


def test_twins__four(student):
    """the groups are apart, with four equal moments"""
    are_twins(student, 4)


def test_unequal__calibrated(student, reference):
    """the base rates are equal and the score is calibrated, but the decisions are 0.9 from parity"""
    y, t, s = applicants(student.calibrated_yet_unequal())
    gap = reference.discrimination(t, s)
    require(gap <= 1e-9, f"The base rates differ by {gap:.4g}.", got="base rates")
    for score, group in sorted(set(zip(y, s))):
        share = t[(y == score) & (s == group)].mean()
        require(
            abs(share - score) <= 1e-9,
            f"Of the people in group {group:g} who score {score:.6g}, a share of {share:.6g} have t = 1.",
            got="not calibrated",
        )
    gap = reference.discrimination(1.0 * (y >= 0.5), s)
    require(gap >= 0.9 - 1e-9, f"The discrimination of the decisions is {gap:.4g}.", got="too fair")


def test_price__any_population(student, reference, rng):
    """predicts the best accuracy, whichever group is smaller or richer, and when the limit costs nothing"""
    for fewest in [[10, 30, 12, 2], [40, 5, 3, 9], [2, 9, 30, 12], [11, 2, 8, 33]]:
        t, s = population(rng, fewest + rng.integers(3, size=4))
        for limit in [float(rng.uniform(0.02, 0.2)), 0.0, 0.9]:
            close(student.price_of_parity(t, s, limit), reference.price_of_parity(t, s, limit), atol=1e-6)


def test_challenge__audited_on_adult(student, reference, rng):
    """predicts income on Adult with memberships that hide sex from the auditor"""
    return audited_accuracy(student.best_representation, reference.memberships, rng)[0]
