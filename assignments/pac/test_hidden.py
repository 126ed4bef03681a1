"""Checks against the reference, on seeded inputs."""

import math
from functools import cache
from itertools import combinations

import numpy as np
from pac_tools import challenge_error, load_spambase, papayas, read_coin, read_problem

from autograder.checkkit import array, close, equal, frequencies, integers, number, parts, require


def costs(rng, classes):
    """Asymmetric, and not zero on the diagonal."""
    return rng.uniform(1, 9, (classes, classes)) * (1 - 0.9 * np.eye(classes))


def same_risks(student, reference, rng, n, classes, shape):
    loss, y, h = costs(rng, classes), rng.integers(classes, size=n), rng.integers(classes, size=n)
    joint = rng.dirichlet(np.ones(n * classes)).reshape(n, classes)
    risk = student.empirical_risk(h.reshape(shape), y, loss)
    close(risk, reference.empirical_risk(h, y, loss), "the empirical risk")
    close(student.true_risk(h, joint, loss), reference.true_risk(h, joint, loss), "the true risk")


def test_risk__any_loss(student, reference, rng):
    """handles asymmetric losses over several classes"""
    for n, classes in [(25, 2), (40, 4), (3, 3)]:
        same_risks(student, reference, rng, n, classes, (n,))


def test_risk__any_shape(student, reference, rng):
    """handles a column of predictions, a single point, and labels and points that never occur"""
    same_risks(student, reference, rng, 30, 3, (30, 1))
    same_risks(student, reference, rng, 1, 4, (1,))
    loss, h, y = costs(rng, 3), np.array([2, 0, 1]), np.array([0, 1, 1])
    close(student.empirical_risk(h, y, loss), reference.empirical_risk(h, y, loss), "the empirical risk")
    joint = np.insert(rng.dirichlet(np.ones(6)).reshape(2, 3), 1, 0, axis=0)
    close(student.true_risk(h, joint, loss), reference.true_risk(h, joint, loss), "the true risk")


def same_bayes(student, reference, rng, eta):
    for negative in (0, -1):
        equal(student.bayes_classifier(eta, negative), reference.bayes_classifier(eta, negative))
    p_x = rng.dirichlet(np.ones(len(eta)))
    close(student.bayes_error(p_x, eta), reference.bayes_error(p_x, eta), "the Bayes error")


def test_bayes__uneven(student, reference, rng):
    """handles both label sets, and points of unequal probability"""
    same_bayes(student, reference, rng, rng.permutation(np.r_[rng.random(30), 0.5 - 1e-9, 0.5 + 1e-9]))


def test_bayes__ties_and_certainty(student, reference, rng):
    """handles probabilities of exactly 0, 1/2 and 1"""
    same_bayes(student, reference, rng, rng.permutation(np.repeat([0.0, 0.5, 1.0, 0.3, 0.9], 4)))


def expect_minimiser(student, reference, predictions, y, loss):
    index, risk = parts(student.erm(predictions, y, loss), "index", "risk")
    _, least = reference.erm(predictions, y, loss)
    close(risk, least, "the risk")
    row = predictions[integers(index, (), "the index", below=len(predictions))]
    close(loss[y, row].mean(), least, "the empirical risk of the row that you chose")


def test_erm__any_loss(student, reference, rng):
    """minimises an asymmetric loss over several classes"""
    for size, m, classes in [(30, 12, 3), (8, 25, 4), (10, 10, 2), (1, 6, 3)]:
        predictions, y = rng.integers(classes, size=(size, m)), rng.integers(classes, size=m)
        expect_minimiser(student, reference, predictions, y, costs(rng, classes))
    # Here the right label costs more than the wrong one, so the row with no errors is the worst.
    y = rng.integers(2, size=6)
    expect_minimiser(student, reference, np.array([y, 1 - y]), y, costs(rng, 2)[::-1])


def test_erm__ties_and_ends(student, reference, rng):
    """handles tied hypotheses, and a best one that is first or last"""
    for best, errors in [([0], 3), ([8], 0), ([2, 5], 2)]:
        y, counts = rng.integers(2, size=15), rng.integers(4, 12, size=9)
        counts[best] = errors
        predictions = np.array([y ^ (rng.permutation(15) < count) for count in counts])
        expect_minimiser(student, reference, predictions, y, 1 - np.eye(2))


def test_memoriser__seen_and_unseen(student, reference, rng):
    """recalls shuffled and repeated training points among new ones"""
    for d in (2, 4, 1):
        X_train, y_train = rng.random((12, d)), rng.permutation(np.arange(12) % 2)
        X = rng.permutation(np.vstack([X_train, X_train[:3], rng.random((10, d))]))
        twice = np.r_[0:12, 0:6]
        equal(student.memorise(X_train[twice], y_train[twice], X), reference.memorise(X_train, y_train, X))


def test_memoriser__near_misses(student, reference, rng):
    """needs every coordinate of one training point to match exactly"""
    X_train, y_train = rng.random((8, 2)), np.ones(8, dtype=int)
    spliced = np.column_stack([X_train[:, 0], np.roll(X_train[:, 1], 1)])
    nudged = np.column_stack([X_train[:, 0], np.nextafter(X_train[:, 1], 2)])
    X = rng.permutation(np.vstack([X_train, spliced, X_train[:, ::-1], nudged]))
    equal(student.memorise(X_train, y_train, X), reference.memorise(X_train, y_train, X))
    equal(student.memorise(np.array([[0.0, 0.5]]), np.array([1]), np.array([[-0.0, 0.5]])), np.array([1]))


def random_rectangle(rng):
    return rng.uniform([0.05, 0.55, 0.3, 0.8], [0.25, 0.7, 0.45, 0.95])


def test_rectangles__fit(student, reference, rng):
    """fits many tasty papayas, just one, and none"""
    target = random_rectangle(rng)
    X, y = papayas(60, target, rng)
    X[0], y[0] = target.reshape(2, 2).mean(axis=1), 1
    for labels in (y, np.eye(60, dtype=int)[0]):
        close(student.fit_rectangle(X, labels), reference.fit_rectangle(X, labels))
    close(student.fit_rectangle(np.array([X[0], [0, 0]]), np.array([0, 1])), np.zeros(4))
    answer = student.fit_rectangle(X, 0 * y)
    require(answer is None, "With no point labelled 1, the answer should be None.", got=answer)


def test_rectangles__predict(student, reference, rng):
    """handles every edge and corner, a rectangle that is one point, and None"""
    rectangle = random_rectangle(rng)
    left, right, bottom, top = rectangle
    across = [0, left - 1e-3, left, (left + right) / 2, right, right + 1e-3]
    up = [0, bottom - 1e-3, bottom, (bottom + top) / 2, top, top + 1e-3]
    X = rng.permutation([[colour, softness] for colour in across for softness in up])
    for h in (rectangle, np.array([left, left, top, top]), np.array([0, right, 0, top]), None):
        equal(student.predict_rectangle(h, X), reference.predict_rectangle(h, X))


def test_rectangles__nested_error(student, reference, rng):
    """measures rectangles inside, around and equal to the target, and None"""
    target = random_rectangle(rng)
    inwards = rng.uniform(0.01, 0.05, 4) * [1, -1, 1, -1]
    for h in (target + inwards, target - inwards, target, None):
        close(student.rectangle_error(h, target), reference.rectangle_error(h, target))


def test_rectangles__any_error(student, reference, rng):
    """measures rectangles that overlap in part, cross, or lie apart"""
    (a, b, c, d), (e, f, g, h) = np.sort(rng.random((2, 4)))
    for first, second in [
        ([a, c, f, h], [b, d, e, g]),
        ([a, d, f, g], [b, c, e, h]),
        ([a, b, e, g], [c, d, f, h]),
        ([a, c, g, h], [b, d, e, f]),
        ([c, d, g, h], [a, b, e, f]),
    ]:
        pair = np.array(first), np.array(second)
        close(student.rectangle_error(*pair), reference.rectangle_error(*pair))


def ordinary_class(rng):
    return int(rng.integers(20, 10**6))


def huge_class(rng):
    return 3 ** int(rng.integers(700, 900))


def size_and_fraction(rng, at_least):
    """A whole number, and a value just over the one below. Ceiling gives the number, and rounding does not.

    The checks work epsilon out from that value, so it is never near enough to a whole number for the
    order of the arithmetic to matter.
    """
    m = int(at_least * rng.uniform(3, 20))
    return m, m - 1 + rng.uniform(0.1, 0.4)


def same_realisable(student, reference, rng, size):
    delta = rng.uniform(0.01, 0.2)
    logs = math.log(size) - math.log(delta)
    m, exact = size_and_fraction(rng, logs)
    epsilon = logs / exact
    equal(student.realisable_sample_size(size, epsilon, delta), m, "the sample size")
    close(student.realisable_epsilon(size, m, delta), reference.realisable_epsilon(size, m, delta), "epsilon")
    # Both bounds are under delta with m points, and capped with a tenth as many.
    for points in (m, m // 10 + 1):
        expected = reference.failure_bounds(size, points, epsilon)
        close(student.failure_bounds(size, points, epsilon), expected, "the failure bounds", atol=1e-300)


def test_realisable__ordinary_classes(student, reference, rng):
    """matches for classes of ordinary size"""
    for _ in range(3):
        same_realisable(student, reference, rng, ordinary_class(rng))


def test_realisable__small_classes(student, reference, rng):
    """matches for classes of one and two hypotheses"""
    for size in (1, 2):
        same_realisable(student, reference, rng, size)


def test_realisable__huge_classes(student, reference, rng):
    """matches for classes too large for a float, and for chances too small for one"""
    for _ in range(2):
        same_realisable(student, reference, rng, huge_class(rng))
    # The size and both bounds fit in a float, but one hypothesis's chance of surviving does not.
    case = 10 ** int(rng.integers(280, 300)), 2500, rng.uniform(0.31, 0.35)
    close(student.failure_bounds(*case), reference.failure_bounds(*case), "the failure bounds", atol=1e-300)


def finite_problem(rng, weights, wrong_on):
    """Hypotheses that are wrong on the listed points, with the points shuffled and the truth random."""
    n = len(weights)
    f, order = rng.integers(2, size=n), rng.permutation(n)
    H = np.array([f ^ np.isin(np.arange(n), points) for points in wrong_on])
    return H[:, order], f[order], np.array(weights)[order] / sum(weights)


def exact_failure(H, f, p_x, m, epsilon):
    """The chance that some bad hypothesis survives, by inclusion and exclusion."""
    bad = [h != f for h in H if p_x[h != f].sum() > epsilon]
    return sum(
        (-1) ** (k + 1) * (1 - p_x[np.any(group, axis=0)].sum()) ** m
        for k in range(1, len(bad) + 1)
        for group in combinations(bad, k)
    )


def failures_in(rate, trials):
    count = number(rate, "the failure rate") * trials
    whole = abs(count - round(count)) < 1e-4 and 0 <= round(count) <= trials
    require(
        whole, f"The failure rate should be a whole number of the {trials} trials over {trials}.", got=rate
    )
    return round(count)


# Each call of frequencies fails a right answer with probability under 1e-9, and this question makes three.


def test_simulation__frequency(student, rng):
    """fails as often as it should, with uneven points and overlapping hypotheses"""
    problem = finite_problem(rng, [34, 10, 8, 6, 4, 2], [[4, 5], [1], [], [2, 5], [1, 3]])
    for m, trials in [(6, 700), (25, 100)]:  # the chances are 0.62 and 0.03
        p = exact_failure(*problem, m, 0.12)
        count = failures_in(student.failure_rate(*problem, m, 0.12, trials, rng), trials)
        frequencies([count, trials - count], [p, 1 - p], "the failed and the successful trials")


def test_simulation__certain_outcomes(student, rng):
    """gives exactly 1 when failure is certain, and exactly 0 when no error is above epsilon"""
    # Seven draws always miss one of eight points. Eighths are exact in floating point.
    problem = finite_problem(rng, [1] * 8, [[], *[[x] for x in range(8)]])
    close(student.failure_rate(*problem, 7, 0.1, 30, rng), 1.0)
    close(student.failure_rate(*problem, 7, 0.125, 30, rng), 0.0)
    # One draw spares either the first hypothesis or the last.
    close(student.failure_rate(*finite_problem(rng, [1, 1], [[0], [], [1]]), 1, 0.1, 40, rng), 1.0)


def test_simulation__independent_trials(student, rng):
    """draws a fresh sample from rng in every trial"""
    problem = finite_problem(rng, [5, 2, 1], [[], [1]])
    counts = [failures_in(rate, 2) for rate in student.failure_rate.repeat(400, *problem, 2, 0.2, 2, rng)]
    # The likeliest count has probability under 1/2, so 400 equal counts have a chance under 2^-399.
    require(len(set(counts)) > 1, "400 calls all gave the same failure rate.", got="one value")
    p = 0.75**2
    expected = [(1 - p) ** 2, 2 * p * (1 - p), p**2]
    frequencies(np.bincount(counts, minlength=3), expected, "the calls with 0, 1 and 2 failed trials")
    seed = rng.integers(2**63)
    first, second = (
        student.failure_rate.repeat(25, *problem, 2, 0.2, 2, np.random.default_rng(seed)) for _ in "ab"
    )
    same = [failures_in(rate, 2) for rate in first] == [failures_in(rate, 2) for rate in second]
    require(same, "Two generators with one seed gave different failure rates.", got="differ")


def same_agnostic(student, reference, rng, size):
    delta = rng.uniform(0.01, 0.2)
    logs = 2 * (math.log(2 * size) - math.log(delta))
    m, exact = size_and_fraction(rng, logs)
    equal(student.agnostic_sample_size(size, math.sqrt(logs / exact), delta), m, "the sample size")
    for points in (m, 1):
        expected = reference.uniform_deviation(size, points, delta)
        close(student.uniform_deviation(size, points, delta), expected, "the deviation")


def test_agnostic__ordinary_classes(student, reference, rng):
    """matches for classes of ordinary size, and for one hypothesis"""
    for size in (ordinary_class(rng), ordinary_class(rng), 1):
        same_agnostic(student, reference, rng, size)


def test_agnostic__huge_classes(student, reference, rng):
    """matches for classes too large for a float"""
    for _ in range(2):
        same_agnostic(student, reference, rng, huge_class(rng))


@cache
def spambase():
    return load_spambase()[:2]


def disguised_emails(rng, m, d):
    """Random emails, with d of the features shuffled and rescaled so that no answer can be looked up."""
    X, y = spambase()
    rows, columns = rng.choice(len(X), m, replace=False), rng.choice(57, d, replace=False)
    return X[rows][:, columns] * rng.uniform(0.5, 2, d), y[rows]


def expect_best_stump(student, reference, X, y, thresholds):
    def error(j, theta, s):
        return np.mean(np.where(X[:, j] >= theta, s, -s) != y)

    j, theta, s = parts(student.best_stump(X, y, thresholds), "j", "theta", "s")
    j, theta, s = integers(j, (), "j", below=X.shape[1]), number(theta, "theta"), number(s, "s")
    require(theta in thresholds, "theta should be one of the thresholds.", got=theta)
    require(s in (-1, 1), "s should be -1 or 1.", got=s)
    least = error(*reference.best_stump(X, y, thresholds))
    close(error(j, theta, s), least, "the sample error of your stump")


def test_spam__best_stump(student, reference, rng):
    """finds a best stump on real emails, whichever class is called 1"""
    X, y = disguised_emails(rng, 120, 57)
    thresholds = rng.permutation([0.05, 0.3, 2.5]) * rng.uniform(0.8, 1.2)
    expect_best_stump(student, reference, X, y, thresholds)
    expect_best_stump(student, reference, X[:80], -y[:80], thresholds)


def test_spam__values_on_thresholds(student, reference, rng):
    """handles values equal to a threshold, and thresholds that divide nothing"""
    X, thresholds = rng.integers(5, size=(60, 4)).astype(float), rng.permutation([1.0, 2.0, 3.0])
    for j, t, s in [(0, 2, 1), (3, 0, -1), (1, 1, -1)]:
        y = np.where(X[:, j] >= thresholds[t], s, -s) * np.where(np.arange(60) < 4, -1, 1)
        expect_best_stump(student, reference, X, y, thresholds)
    arguments = X[:25], y[:25], X[25:], y[25:], thresholds, 0.1
    close(student.gap_and_bound(*arguments), reference.gap_and_bound(*arguments))
    # No threshold divides these two training points, and so few give a bound above 1.
    arguments = np.zeros((2, 4)), np.array([1, -1]), X, y, thresholds, 0.1
    close(student.gap_and_bound(*arguments), reference.gap_and_bound(*arguments))
    # The best stump gives every point one label. Then every stump is wrong on half of the points.
    X, thresholds = np.array([[0.0], [0.0], [2.0], [2.0]]), np.array([1.0, 3.0])
    for y in ([1, 1, 1, 1], [1, -1, 1, -1]):
        expect_best_stump(student, reference, X, np.array(y), thresholds)


def test_spam__gap_and_bound(student, reference, rng):
    """measures the largest gap on real emails, and its bound"""
    X, y = disguised_emails(rng, 170, 30)
    thresholds, delta = rng.permutation([0.05, 0.3, 1.0, 2.5]), rng.uniform(0.01, 0.2)
    # Swapping the two parts negates every difference, so a signed maximum cannot pass both.
    for train, test in [(slice(70), slice(70, None)), (slice(70, None), slice(70))]:
        arguments = X[train], y[train], X[test], y[test], thresholds, delta
        gap, bound = parts(student.gap_and_bound(*arguments), "gap", "bound")
        expected = reference.gap_and_bound(*arguments)
        close(gap, expected[0], "the gap")
        close(bound, expected[1], "the bound")


def test_tight__nearly_the_most(student, rng):
    """makes failure as likely as it can be, for several k, epsilon and m"""
    for k, epsilon, m in [(4, rng.uniform(0.18, 0.22), 10), (2, 0.4, 3), (5, rng.uniform(0.02, 0.03), 90)]:
        chance = exact_failure(*read_problem(student.hardest_problem(k, epsilon, m), k), m, epsilon + 9e-10)
        # Survivals overlap least when the hypotheses err on separate points, each of probability epsilon.
        most = sum((-1) ** (j + 1) * math.comb(k, j) * (1 - j * epsilon) ** m for j in range(1, k + 1))
        message = f"Your problem fails with probability {chance:.4f}, but one can approach {most:.4f}."
        alone = math.isclose(chance, (1 - epsilon) ** m, rel_tol=0.01)
        require(
            chance >= 0.99 * most, message, got="never" if chance == 0 else "as one" if alone else "seldom"
        )


def chance_of_the_worse_label(p, loss, n):
    """For ERM on n examples of one point. A lead is how much more the label 1 costs than the label 0."""
    lead_if_0, lead_if_1 = loss[:, 1] - loss[:, 0]
    true_lead = (1 - p) * lead_if_0 + p * lead_if_1
    leads = [((n - ones) * lead_if_0 + ones * lead_if_1) / n for ones in range(n + 1)]
    require(abs(true_lead) >= 1e-6, "The two labels have the same true risk.", got="tie")
    require(min(map(abs, leads)) >= 1e-6, f"The two labels tie on some sample of {n}.", got="tie")
    misled = [ones for ones, lead in enumerate(leads) if lead * true_lead < 0]
    return sum(math.comb(n, ones) * p**ones * (1 - p) ** (n - ones) for ones in misled)


def test_more_data__one_more_hurts(student):
    """makes one more example raise the chance of the worse label by 0.2, for each m from 2 to 8"""
    for m in range(2, 9):
        p, loss = read_coin(student.more_data_hurts(m))
        before, after = (chance_of_the_worse_label(p, loss, n) for n in (m, m + 1))
        message = f"ERM picks the worse label with chance {before:.3f} at m = {m}, and then {after:.3f}."
        require(after - before >= 0.2 - 1e-9, message, got="too little" if after > before else "helps")


def expect_shattered(student, n, d):
    X = array(student.shattered_points(n, d), (n, d), "the points")
    above = [column >= theta for column in X.T for theta in column]
    found = {tuple(labels) for side in above for labels in (side, ~side)}
    require(len(found) == 2**n, f"Stumps give your points {len(found)} of the {2**n} labellings.", len(found))


def test_shatter__four_points(student):
    """shatters four points with three features"""
    expect_shattered(student, 4, 3)


def test_shatter__five_points(student):
    """shatters five points with five features"""
    expect_shattered(student, 5, 5)


def test_challenge__fresh_islands(student, rng):
    """guesses well on 250 fresh islands"""
    return challenge_error(student.guess_rectangle, rng)
