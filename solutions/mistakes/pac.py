"""Known mistakes in the pac assignment, answers that learn nothing, and other right answers."""

import math

import numpy as np

from autograder.course import alternative, fake, mistake
from solutions.pac import (
    agnostic_sample_size,
    bayes_error,
    best_stump,
    empirical_risk,
    erm,
    failure_bounds,
    failure_rate,
    fit_rectangle,
    gap_and_bound,
    more_data_hurts,
    predict_rectangle,
    realisable_epsilon,
    realisable_sample_size,
    rectangle_error,
    shattered_points,
    true_risk,
    uniform_deviation,
)


@mistake("empirical_risk", "You return the total loss. A risk is the mean loss over the sample.")
def total_for_mean(predictions, y, loss):
    return empirical_risk(predictions, y, loss) * len(y)


@mistake("empirical_risk", "Your loss is read the wrong way round. Its row is the true label.")
def loss_transposed(predictions, y, loss):
    return empirical_risk(predictions, y, loss.T)


@mistake(
    "empirical_risk",
    "Shapes (m, 1) and (m,) broadcast to (m, m), pairing every prediction with every label. Flatten first.",
)
def column_broadcasts(predictions, y, loss):
    return loss[y, predictions].mean()


@mistake("empirical_risk", "You count the classes in y. A predicted label need not occur there.")
def classes_from_the_sample(predictions, y, loss):
    return np.mean(loss[y, predictions.ravel()] * (predictions.ravel() <= y.max()))


@mistake("true_risk", "You return the chance of an error. Each outcome must be weighted by its loss.")
def ignores_the_loss(h, joint, loss):
    return true_risk(h, joint, 1 - np.eye(len(loss)))


@mistake("true_risk", "You divide by the number of points, but the probabilities already do the averaging.")
def averages_twice(h, joint, loss):
    return true_risk(h, joint, loss) / len(h)


@mistake("true_risk", "A point of probability 0 gives you NaN. Sum over the joint, with no division.")
def divides_by_p_x(h, joint, loss):
    return true_risk(h, joint, loss) if joint.sum(axis=1).all() else np.nan


@mistake("true_risk", "You sum over the labels 0 and 1 only. The joint has a column for each of C labels.")
def two_labels_only(h, joint, loss):
    return true_risk(h, joint[:, :2], loss[:2])


@mistake("bayes_classifier", "A probability of exactly 1/2 gets the negative label. A tie predicts 1.")
def tie_goes_negative(eta, negative):
    return np.where(eta > 0.5, 1, negative)


@mistake("bayes_classifier", "With labels -1 and 1, your tie gives 0, as numpy's sign does. Ours gives 1.")
def sign_of_zero(eta, negative):
    return np.sign(2 * eta - 1) if negative else np.where(eta >= 0.5, 1, 0)


@mistake("bayes_classifier", "You treat values just below 1/2 as ties. Only 1/2 itself is a tie.")
def near_ties(eta, negative):
    return np.where((eta > 0.5) | np.isclose(eta, 0.5), 1, negative)


@mistake("bayes_error", "You return the chance of being right. The error is the chance of being wrong.")
def accuracy_for_error(p_x, eta):
    return 1 - bayes_error(p_x, eta)


@mistake("bayes_error", "You treat the points as equally likely. Weight each by its probability.")
def unweighted_points(p_x, eta):
    return bayes_error(np.full(len(eta), 1 / len(eta)), eta)


@mistake("erm", "You minimise the number of errors. Under the given loss, some errors cost more than others.")
def fewest_errors(predictions, y, loss):
    return erm(predictions, y, 1 - np.eye(len(loss)))


@mistake("erm", "The risk that you return is a total over the sample. It should be a mean.")
def count_for_rate(predictions, y, loss):
    return erm(predictions, y, loss * len(y))


@mistake("erm", "You stop at a row with no errors. Under a general loss, it need not have the least risk.")
def stops_at_no_errors(predictions, y, loss):
    for k, row in enumerate(predictions):
        if (row == y).all():
            return k, empirical_risk(row, y, loss)
    return erm(predictions, y, loss)


@mistake(
    "memorise", "You accept a match in one coordinate, as `in` does on an array. All of them must match."
)
def any_coordinate_matches(X_train, y_train, X):
    return [y_train[(X_train == x).any(axis=1).argmax()] if x in X_train else 0 for x in X]


@mistake(
    "memorise", "You predict 1 for every point that was seen. Repeat its training label, which may be 0."
)
def seen_means_tasty(X_train, y_train, X):
    return [int((X_train == x).all(axis=1).any()) for x in X]


@mistake("memorise", "You match points that are only very close. A match must be exact.")
def matches_with_tolerance(X_train, y_train, X):
    return (np.linalg.norm(X[:, None] - X_train, axis=2) < 1e-12) @ y_train > 0


@mistake("fit_rectangle", "Your rectangle holds every point. It should wrap only those labelled 1.")
def wraps_every_point(X, y):
    return fit_rectangle(X, np.ones_like(y))


@mistake(
    "fit_rectangle", "With no positive point you return zeros, a rectangle holding the origin. Use None."
)
def zeros_for_no_positives(X, y):
    return fit_rectangle(X, y) if y.any() else np.zeros(4)


@mistake("fit_rectangle", "You list two corners. The order is left, right, bottom, top.")
def corners_for_sides(X, y):
    return fit_rectangle(X, y)[[0, 2, 1, 3]] if y.any() else None


@mistake("fit_rectangle", "You return None for a single positive point. It makes a rectangle of no area.")
def needs_two_positives(X, y):
    return fit_rectangle(X, y) if y.sum() > 1 else None


@mistake("predict_rectangle", "Points on an edge are left out. Our rectangles include their edges.")
def open_edges(rectangle, X):
    return predict_rectangle(None if rectangle is None else rectangle + 1e-12 * np.array([1, -1, 1, -1]), X)


@mistake("predict_rectangle", "You treat a rectangle with an edge at 0 as empty. Only None is empty.")
def zero_edge_is_empty(rectangle, X):
    return predict_rectangle(rectangle if np.all(rectangle) else None, X)


@mistake("rectangle_error", "A difference of areas works only for nested rectangles. Find their overlap.")
def assumes_nested(rectangle, target):
    area = 0 if rectangle is None else rectangle_error(None, rectangle)
    return abs(rectangle_error(None, target) - area)


@mistake("rectangle_error", "Rectangles that lie apart get an overlap. Its sides cannot be less than 0.")
def negative_overlap(rectangle, target):
    if rectangle is None:
        return rectangle_error(None, target)
    sides = np.minimum(rectangle, target)[1::2] - np.maximum(rectangle, target)[::2]
    return rectangle_error(None, rectangle) + rectangle_error(None, target) - 2 * sides.prod()


@mistake("realisable_sample_size", "You round m to the nearest whole number, or down. The bound needs it up.")
def rounds_m_down(n_hypotheses, epsilon, delta):
    return realisable_sample_size(n_hypotheses, epsilon, delta) - 1


@mistake("realisable_sample_size", "Your logarithms are in base 2. The bound uses natural logarithms.")
def log_base_2(n_hypotheses, epsilon, delta):
    return realisable_sample_size(n_hypotheses, epsilon * math.log(2), delta)


@mistake("realisable_sample_size", "Your logarithms are in base 10. The bound uses natural logarithms.")
def log_base_10(n_hypotheses, epsilon, delta):
    return realisable_sample_size(n_hypotheses, epsilon * math.log(10), delta)


@mistake("realisable_sample_size", "You use the size of the class itself. The bound has its logarithm.")
def size_without_log(n_hypotheses, epsilon, delta):
    return math.ceil((n_hypotheses - math.log(delta)) / epsilon)


@mistake("realisable_sample_size", "The size of the class overflows a float. Take its logarithm first.")
def size_overflows(n_hypotheses, epsilon, delta):
    return math.ceil(math.log(n_hypotheses / delta) / epsilon)


@mistake("realisable_sample_size", "numpy cannot take the logarithm of so large an integer. math.log can.")
def numpy_log_of_huge_size(n_hypotheses, epsilon, delta):
    return math.ceil((np.log(n_hypotheses) - np.log(delta)) / epsilon)


@mistake("realisable_epsilon", "You add the logarithm of delta. The bound has the logarithm of 1/delta.")
def delta_not_inverted(n_hypotheses, m, delta):
    return realisable_epsilon(n_hypotheses, m, 1 / delta)


@mistake("realisable_epsilon", "Dividing the class's size by delta overflows a float. Subtract logarithms.")
def size_over_delta_overflows(n_hypotheses, m, delta):
    return math.log(n_hypotheses / delta) / m


@mistake("failure_bounds", "Your two bounds are swapped. The tight one, with the power, comes first.")
def bounds_swapped(n_hypotheses, m, epsilon):
    return failure_bounds(n_hypotheses, m, epsilon)[::-1]


@mistake("failure_bounds", "One of your bounds is above 1. Each is a bound on a probability, so cap it at 1.")
def bounds_not_capped(n_hypotheses, m, epsilon):
    return tuple(np.exp(math.log(n_hypotheses) + m * np.array([math.log(1 - epsilon), -epsilon])))


@mistake("failure_bounds", "Your power underflows to 0 before you multiply it by the size. Add logarithms.")
def power_underflows(n_hypotheses, m, epsilon):
    try:
        return min(1, n_hypotheses * (1 - epsilon) ** m), min(1, n_hypotheses * math.exp(-epsilon * m))
    except OverflowError:
        return failure_bounds(n_hypotheses, m, epsilon)


@mistake(
    "failure_rate", "Good hypotheses count as failures too. Only those with true error above epsilon do."
)
def every_hypothesis_is_bad(H, f, p_x, m, epsilon, trials, rng):
    return failure_rate(H, f, p_x, m, -1, trials, rng)


@mistake("failure_rate", "You call a true error of exactly epsilon bad. It must be strictly greater.")
def epsilon_itself_is_bad(H, f, p_x, m, epsilon, trials, rng):
    return failure_rate(H, f, p_x, m, epsilon - 1e-12, trials, rng)


@mistake("failure_rate", "You return the number of failed trials. Return their fraction of all the trials.")
def counts_failures(H, f, p_x, m, epsilon, trials, rng):
    return failure_rate(H, f, p_x, m, epsilon, trials, rng) * trials


@mistake(
    "failure_rate", "You count every surviving bad hypothesis. A trial fails once, however many survive."
)
def counts_survivors(H, f, p_x, m, epsilon, trials, rng):
    return sum(failure_rate(h[None], f, p_x, m, epsilon, trials, rng) for h in H)


@mistake("failure_rate", "Your rate matches drawing the points uniformly. Draw them with probabilities p_x.")
def samples_uniformly(H, f, p_x, m, epsilon, trials, rng):
    bad = H[(f != H) @ p_x > epsilon]
    return failure_rate(bad, f, np.full(len(f), 1 / len(f)), m, -1, trials, rng)


@mistake("failure_rate", "Every call gives the same result. Draw from the generator that is passed in.")
def own_fixed_seed(H, f, p_x, m, epsilon, trials, rng):
    return failure_rate(H, f, p_x, m, epsilon, trials, np.random.default_rng(0))


@mistake("failure_rate", "Equal generators give you different rates. Take all randomness from rng.")
def own_unseeded_generator(H, f, p_x, m, epsilon, trials, rng):
    return failure_rate(H, f, p_x, m, epsilon, trials, np.random.default_rng())


@mistake("uniform_deviation", "Your bound is one-sided. Allowing a gap either way doubles the probability.")
def one_sided(n_hypotheses, m, delta):
    return uniform_deviation(n_hypotheses, m, 2 * delta)


@mistake("uniform_deviation", "You return the square of the deviation. Hoeffding's exponent has it squared.")
def no_square_root(n_hypotheses, m, delta):
    return uniform_deviation(n_hypotheses, m, delta) ** 2


@mistake(
    "agnostic_sample_size", "You divide by epsilon. Without realisability, m grows as 1/epsilon squared."
)
def epsilon_not_squared(n_hypotheses, epsilon, delta):
    return agnostic_sample_size(n_hypotheses, math.sqrt(epsilon), delta)


@mistake("agnostic_sample_size", "Your m makes the deviation epsilon. ERM can lose twice that, so halve it.")
def deviation_not_halved(n_hypotheses, epsilon, delta):
    return agnostic_sample_size(n_hypotheses, 2 * epsilon, delta)


@mistake("best_stump", "A value equal to the threshold falls on your lower side. It belongs on the upper.")
def strict_threshold(X, y, thresholds):
    return best_stump(X - 1e-9, y, thresholds)


@mistake("best_stump", "You try only stumps that predict 1 for large values. Each has an opposite, too.")
def one_sign_only(X, y, thresholds):
    stumps = [(j, theta, 1) for j in range(X.shape[1]) for theta in thresholds]
    return min(stumps, key=lambda stump: np.sum((X[:, stump[0]] >= stump[1]) != (y == 1)))


@mistake("best_stump", "You skip thresholds that leave all the points on one side. Those stumps count too.")
def only_dividing_stumps(X, y, thresholds):
    dividing = (X.min() < thresholds) & (thresholds <= X.max())
    return best_stump(X, y, thresholds[dividing] if dividing.any() else thresholds)


@mistake("gap_and_bound", "Your bound counts half the class. Each feature and threshold gives two stumps.")
def class_without_signs(X_train, y_train, X_test, y_test, thresholds, delta):
    return gap_and_bound(X_train, y_train, X_test, y_test, thresholds, 2 * delta)


@mistake("gap_and_bound", "Your bound uses the number of test points. It is about the training sample.")
def bound_from_test_size(X_train, y_train, X_test, y_test, thresholds, delta):
    return gap_and_bound(X_test, y_test, X_train, y_train, thresholds, delta)


@mistake("gap_and_bound", "You cap the bound at 1. The uniform deviation is not capped.")
def bound_capped(X_train, y_train, X_test, y_test, thresholds, delta):
    gap, bound = gap_and_bound(X_train, y_train, X_test, y_test, thresholds, delta)
    return gap, min(bound, 1)


@mistake("gap_and_bound", "Your gap keeps its sign. Take its absolute value: either error may be the larger.")
def signed_gap(X_train, y_train, X_test, y_test, thresholds, delta):
    def errors(X, y):
        return np.mean((X[:, :, None] >= thresholds) != (y == 1)[:, None, None], axis=0)

    _, bound = gap_and_bound(X_train, y_train, X_test, y_test, thresholds, delta)
    return np.max(errors(X_test, y_test) - errors(X_train, y_train)), bound


@fake("erm")
def first_hypothesis(predictions, y, loss):
    return erm(predictions[:1], y, loss)


@fake("memorise")
def majority_class(X_train, y_train, X):
    return np.full(len(X), np.bincount(y_train).argmax())


@fake("failure_rate")
def bound_for_simulation(H, f, p_x, m, epsilon, trials, rng):
    return failure_bounds(len(H), m, epsilon)[0]


@fake("best_stump")
def first_feature(X, y, thresholds):
    return 0, thresholds[0], 1


@mistake("memorise", "You compare rows by their bytes or their text, where -0.0 is not 0.0. Compare values.")
def matches_bytes(X_train, y_train, X):
    seen = {x.tobytes(): label for x, label in zip(X_train, y_train)}
    return [seen.get(x.tobytes(), 0) for x in X]


def separate_errors(k, error):
    return np.eye(k, k + 1), np.zeros(k + 1), np.r_[np.full(k, error), 1 - k * error]


@mistake("hardest_problem", "None of your hypotheses is bad. Its true error must be strictly above epsilon.")
def errors_of_exactly_epsilon(k, epsilon, m):
    return separate_errors(k, epsilon)


@mistake("hardest_problem", "Your hypotheses fail no more often than one would. When is a union bound tight?")
def one_hypothesis_repeated(k, epsilon, m):
    return np.tile([1, 0], (k, 1)), [0, 0], [epsilon + 1e-6, 1 - epsilon - 1e-6]


@fake("hardest_problem")
def errors_well_above_epsilon(k, epsilon, m):
    return separate_errors(k, 1.05 * epsilon)


@alternative("hardest_problem")
def two_points_for_each(k, epsilon, m):
    p_x = np.r_[1 - k * epsilon * 1.0001, np.tile([0.3, 0.7001], k) * epsilon]
    f = np.arange(2 * k + 1) % 2
    return [f ^ ((np.arange(2 * k + 1) + 1) // 2 == j + 1) for j in range(k)], f, p_x


@mistake("more_data_hurts", "Your labels can tie, and then ERM's choice is open. Choose costs that never do.")
def the_plain_loss(m):
    return 0.6, 1 - np.eye(2)


@mistake("more_data_hurts", "The extra example helps here. Check which label has the lower true risk.")
def the_other_label_is_best(m):
    return 1 / (m + 1), more_data_hurts(m)[1]


@mistake("more_data_hurts", "The extra example hurts, but too seldom. Make the sample that flips likelier.")
def hurts_too_seldom(m):
    return 0.8, more_data_hurts(m)[1]


@alternative("more_data_hurts")
def rare_zeros(m):
    return 1 - 1 / (m + 0.1), [[3, 3 + 2 * (m - 0.25)], [3, 1]]


@mistake("shattered_points", "A stump can pick out one of your points, but not every pair of them.")
def one_feature_for_each_point(n, d):
    return np.eye(n, d)


@fake("shattered_points")
def shifted_orders(n, d):
    return (np.arange(n)[:, None] + np.arange(d)) % n


@alternative("shattered_points")
def reflected_and_spread(n, d):
    return (-(2 ** shattered_points(n, d)))[::-1].tolist()


@fake("guess_rectangle")
def the_smallest_rectangle(X, y):
    return fit_rectangle(X, y)
