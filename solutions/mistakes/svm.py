"""Known mistakes in the svm assignment, answers that learn nothing, and other right answers."""

import numpy as np

from autograder.course import alternative, fake, harmless, mistake
from solutions.svm import (
    algebraic_margin,
    canonical,
    decision_values,
    dual_objective,
    duality_gap,
    fit_and_score,
    geometric_margin,
    hinge_losses,
    intercept,
    kkt_residuals,
    polynomial_kernel,
    primal_objective,
    rbf_kernel,
    refute_kernels,
    smo_step,
    solve_dual,
    subgradient,
    transfer,
)


@mistake("predict", "A score of 0 gives you the label 0, as numpy's sign does. Here it predicts +1.")
def sign_of_zero_is_zero(scores):
    return np.sign(scores)


@mistake("predict", "A score of 0 gives you the label -1. Here it predicts +1.")
def tie_goes_negative(scores):
    return np.where(scores > 0, 1.0, -1.0)


@mistake("predict", "Your labels are 0 and 1. In this assignment they are -1 and +1.")
def zero_one_labels(scores):
    return (scores >= 0).astype(float)


@mistake("zero_one_losses", "You count a score of 0 as wrong for both labels. It is right for the label +1.")
def zero_score_always_wrong(scores, y):
    return (y * scores <= 0).astype(float)


@mistake("zero_one_losses", "You count a score of 0 as right for both labels. It is wrong for the label -1.")
def zero_score_always_right(scores, y):
    return (y * scores < 0).astype(float)


@mistake("hinge_losses", "Your loss starts at a margin of 0. The hinge loss starts at a margin of 1.")
def perceptron_loss(scores, y):
    return np.maximum(0, -y * scores)


@mistake("hinge_losses", "Your loss is negative beyond the margin. The hinge loss stays at 0 there.")
def hinge_not_clamped(scores, y):
    return 1 - y * scores


@mistake("hinge_losses", "Your loss ignores the labels. It depends on the label times the score.")
def hinge_without_labels(scores, y):
    return np.maximum(0, 1 - scores)


@mistake("algebraic_margin", "You take absolute values. A point on the wrong side has a negative margin.")
def unsigned_margin(X, y, w, b):
    return np.abs(X @ w + b).min()


@mistake("algebraic_margin", "You average the margins. The margin of a data set is that of its worst point.")
def mean_margin(X, y, w, b):
    return np.mean(y * (X @ w + b))


@mistake("algebraic_margin", "Of the points on the wrong side, you take the nearest. Take the worst.")
def nearest_wrong_point(X, y, w, b):
    margins = y * (X @ w + b)
    return margins[margins < 0].max() if margins.min() < 0 else margins.min()


@mistake("geometric_margin", "You divide by the squared length of w. A distance needs the length itself.")
def squared_length(X, y, w, b):
    return algebraic_margin(X, y, w, b) / (w @ w)


@mistake("geometric_margin", "You count b in the length of w. The intercept is no part of the normal vector.")
def length_includes_b(X, y, w, b):
    return algebraic_margin(X, y, w, b) / np.sqrt(w @ w + b * b)


@mistake("geometric_margin", "One over the length of w is the margin only when (w, b) is in canonical form.")
def assumes_canonical(X, y, w, b):
    return 1 / np.linalg.norm(w)


@mistake("canonical", "You rescale w but not b, which moves the boundary.")
def b_not_rescaled(X, y, w, b):
    return canonical(X, y, w, b)[0], b


@mistake("canonical", "You divide by the geometric margin. It is the algebraic margin that must become 1.")
def rescales_by_distance(X, y, w, b):
    margin = geometric_margin(X, y, w, b)
    return w / margin, b / margin


@mistake("primal_objective", "You average the slacks. C multiplies their sum.")
def hinge_averaged(X, y, w, b, C):
    return primal_objective(X, y, w, b, C / len(y))


@mistake("primal_objective", "You penalise b along with w. The intercept is not regularised.")
def b_regularised(X, y, w, b, C):
    return primal_objective(X, y, w, b, C) + b * b / 2


@mistake("primal_objective", "Your penalty is the whole squared length of w. P has half of it.")
def primal_without_half(X, y, w, b, C):
    return primal_objective(X, y, w, b, C) + w @ w / 2


@mistake("hinge_objective", "Your result is P with C = 1/lambda. H has the same minimiser, but is lambda P.")
def hinge_form_not_rescaled(X, y, w, b, lam):
    return primal_objective(X, y, w, b, 1 / lam)


@mistake("hinge_objective", "You average the hinge losses. H has their sum.")
def hinge_form_averaged(X, y, w, b, lam):
    return hinge_losses(X @ w + b, y).mean() + lam * (w @ w) / 2


@mistake("subgradient", "Your g_b has a term for a penalty on b. The intercept is not regularised.")
def gradient_regularises_b(X, y, w, b, C):
    g_w, g_b = subgradient(X, y, w, b, C)
    return g_w, g_b + b


@mistake("subgradient", "You average over the points. P has the sum of their hinge losses.")
def gradient_averaged(X, y, w, b, C):
    return subgradient(X, y, w, b, C / len(y))


@mistake("subgradient", "Only misclassified points pull on your result. Every margin below 1 should.")
def only_errors_pull(X, y, w, b, C):
    wrong = y * (X @ w + b) < 0
    return subgradient(X[wrong], y[wrong], w, b, C)


@mistake("subgradient", "Your g_w leaves out the gradient of the penalty on w.")
def no_penalty_gradient(X, y, w, b, C):
    g_w, g_b = subgradient(X, y, w, b, C)
    return g_w - w, g_b


@mistake("subgradient", "Margins just below 1 do not pull on your result. The kink is at exactly 1.")
def wide_kink(X, y, w, b, C):
    inside = y * (X @ w + b) < 0.999
    return subgradient(X[inside], y[inside], w, b, C)


def _descend(X, y, C):
    w, b = np.zeros(X.shape[1]), 0.0
    for t in range(1, 2001):
        g_w, g_b = subgradient(X, y, w, b, C)
        w, b = w - g_w / t, b - g_b / t
    return w, b


@mistake("fit_primal", "Your b belongs to the centred points. Move it back to the original coordinates.")
def b_left_centred(X, y, C):
    return _descend(X - X.mean(axis=0), y, C)


@mistake("fit_primal", "Your result matches descending on the raw points, which is too slow. Centre them.")
def never_centres(X, y, C):
    return _descend(X, y, C)


@mistake("fit_primal", "Your result matches treating b as one more weight, which penalises it. P does not.")
def b_as_a_weight(X, y, C):
    extended, v = np.column_stack([X, np.ones(len(X))]), np.zeros(X.shape[1] + 1)
    for t in range(1, 2001):
        v = v - subgradient(extended, y, v, 0.0, C)[0] / t
    return v[:-1], v[-1]


@mistake("linear_kernel", "Your matrix is transposed. It needs a row for each row of A.")
def kernel_transposed(A, B):
    return B @ A.T


@mistake("polynomial_kernel", "You add c after taking the power. It belongs inside.")
def constant_outside(A, B, degree, c):
    return (A @ B.T) ** degree + c


@mistake("polynomial_kernel", "Your constant is always 1. Use the argument c.")
def constant_always_one(A, B, degree, c):
    return polynomial_kernel(A, B, degree, 1.0)


@mistake("rbf_kernel", "Your exponent has the distance. The RBF kernel has the squared distance.")
def distance_not_squared(A, B, gamma):
    return np.exp(-gamma * np.linalg.norm(A[:, None] - B, axis=2))


@mistake("rbf_kernel", "You treat gamma as a width sigma. Here gamma multiplies the squared distance.")
def gamma_as_width(A, B, gamma):
    return rbf_kernel(A, B, 1 / (2 * gamma**2))


@mistake("rbf_kernel", "Your exponent is half of what it should be. There is no factor of 1/2 beside gamma.")
def gamma_halved(A, B, gamma):
    return rbf_kernel(A, B, gamma / 2)


@mistake("dual_objective", "Your quadratic term has no labels. Each entry of K is weighted by both labels.")
def labels_missing(K, y, alpha):
    return dual_objective(K, np.ones_like(y), alpha)


@mistake("dual_objective", "Your quadratic term is twice too large. It has a factor of 1/2, as P does.")
def dual_without_half(K, y, alpha):
    return dual_objective(2 * K, y, alpha)


@mistake("dual_objective", "Your result is -G, which a QP solver would minimise. Return G itself.")
def dual_negated(K, y, alpha):
    return -dual_objective(K, y, alpha)


@mistake("duality_gap", "You subtract the primal from the dual. The gap is P - G, which is never negative.")
def gap_negated(K, y, alpha, b, C):
    return -duality_gap(K, y, alpha, b, C)


@mistake("duality_gap", "Your gap counts half the squared length of w once. Both P and G contain it.")
def length_counted_once(K, y, alpha, b, C):
    return duality_gap(K, y, alpha, b, C) - (y * alpha) @ K @ (y * alpha) / 2


@mistake("duality_gap", "Your slacks come from scores that leave out b.")
def gap_without_b(K, y, alpha, b, C):
    return duality_gap(K, y, alpha, 0.0, C)


@mistake("kkt_residuals", "You weight the slack by C. Its multiplier is what is left of C after alpha.")
def slack_weighted_by_c(K, y, alpha, b, C):
    return kkt_residuals(K, y, alpha, b, C) + alpha * hinge_losses(K @ (y * alpha) + b, y)


@mistake("weights", "Your sum leaves out the labels. Each point is weighted by its multiplier and its label.")
def weights_without_labels(X, y, alpha):
    return alpha @ X


def _wishes(K, y, alpha):
    """The b that would put each point on its margin."""
    return y - K @ (y * alpha)


def _free(alpha, C):
    return (alpha > 1e-6 * C) & (alpha < C - 1e-6 * C)


def _average(values, chosen):
    return values[chosen].mean() if chosen.any() else np.nan


@mistake("intercept", "You average over all support vectors. Those with alpha = C need not be on the margin.")
def b_from_bound_vectors(K, y, alpha, C):
    return _average(_wishes(K, y, alpha), alpha > 1e-6 * C)


@mistake("intercept", "You take b from the first support vector. It is surely on the margin only if free.")
def b_from_first_vector(K, y, alpha, C):
    return _wishes(K, y, alpha)[np.argmax(alpha > 1e-6 * C)]


@mistake("intercept", "Your b has the wrong sign. The score adds b.")
def b_negated(K, y, alpha, C):
    return -intercept(K, y, alpha, C)


@mistake("intercept", "You use only the diagonal of K. A point's score sums over its whole row.")
def b_from_diagonal(K, y, alpha, C):
    return _average(y - np.diag(K) * y * alpha, _free(alpha, C))


@mistake("intercept", "The scores behind your b leave out the labels of the support vectors.")
def b_without_labels(K, y, alpha, C):
    return _average(y - K @ alpha, _free(alpha, C))


@mistake("intercept", "When no multiplier is free, you average nothing. Pick b from the optimal interval.")
def needs_a_free_vector(K, y, alpha, C):
    return _average(_wishes(K, y, alpha), _free(alpha, C))


@mistake("intercept", "You count multipliers within rounding of 0 or C as free. Compare with a tolerance.")
def exact_comparisons(K, y, alpha, C):
    free = (alpha > 0) & (alpha < C)
    return _wishes(K, y, alpha)[free].mean() if free.any() else intercept(K, y, alpha, C)


@mistake("intercept", "Your tolerance for a free multiplier is a fixed number. It should be a share of C.")
def tolerance_without_c(K, y, alpha, C):
    free = (alpha > 1e-8) & (alpha < C - 1e-8)
    return _wishes(K, y, alpha)[free].mean() if free.any() else intercept(K, y, alpha, C)


@mistake("intercept", "With no free multiplier, you average the support vectors. That need not be optimal.")
def falls_back_on_the_average(K, y, alpha, C):
    free = _free(alpha, C)
    return _average(_wishes(K, y, alpha), free if free.any() else alpha > 1e-6 * C)


@mistake("intercept", "You take the median of r. That is sure to be optimal only for classes of equal size.")
def b_from_the_median(K, y, alpha, C):
    return np.median(_wishes(K, y, alpha))


@mistake("decision_values", "Your scores leave out b.")
def scores_without_b(K_new, y, alpha, b):
    return decision_values(K_new, y, alpha, 0.0)


@mistake("decision_values", "You return the signs of the scores. Return the scores themselves.")
def signs_for_scores(K_new, y, alpha, b):
    return np.sign(decision_values(K_new, y, alpha, b))


@mistake("smo_step", "Your step changes the caller's alpha. Return a new array.")
def steps_in_place(K, y, alpha, i, j, C):
    alpha[:] = smo_step(K, y, alpha, i, j, C)
    return alpha


@mistake("smo_step", "You clip each multiplier alone, which breaks the equality constraint. Clip the step.")
def clips_separately(K, y, alpha, i, j, C):
    r, stepped = _wishes(K, y, alpha), alpha.copy()
    t = (r[i] - r[j]) / max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
    stepped[[i, j]] += y[i] * t, -y[j] * t
    return np.clip(stepped, 0, C)


@mistake("smo_step", "You skip a pair whose curvature is 0. G is linear along it, so go to the box's edge.")
def skips_flat_pairs(K, y, alpha, i, j, C):
    return smo_step(K, y, alpha, i, j, C) if K[i, i] + K[j, j] > 2 * K[i, j] else alpha


@mistake("smo_step", "You skip a step that is very short. With large features all are, so take it.")
def skips_short_steps(K, y, alpha, i, j, C):
    stepped = smo_step(K, y, alpha, i, j, C)
    return stepped if abs(stepped[j] - alpha[j]) >= 1e-5 else alpha


@mistake("solve_dual", "Your multipliers break the equality constraint. Each class must have the same total.")
def equality_dropped(K, y, C):
    alpha = np.zeros_like(y)
    for i in list(range(len(y))) * 50:
        alpha[i] = np.clip(alpha[i] + y[i] * _wishes(K, y, alpha)[i] / K[i, i], 0, C)
    return alpha


@mistake("solve_dual", "Your multipliers exceed C. The soft margin bounds each of them above.")
def upper_bound_dropped(K, y, C):
    return solve_dual(K, y, 10 * C)


@mistake("solve_dual", "Your multipliers solve a dual whose quadratic term lacks its factor of 1/2.")
def solves_without_half(K, y, C):
    return solve_dual(2 * K, y, C)


@mistake("solve_dual", "Your multipliers solve a dual with no labels in its quadratic term.")
def solves_without_labels(K, y, C):
    return solve_dual(K * np.outer(y, y), y, C)


def _fit(train, y, test, C, gamma):
    K, K_new = (A @ train.T if gamma is None else rbf_kernel(A, train, gamma) for A in (train, test))
    alpha = solve_dual(K, y, C)
    b = intercept(K, y, alpha, C)
    return alpha, b, decision_values(K_new, y, alpha, b)


def _standardised(X, by, ddof=0):
    return (X - by.mean(axis=0)) / by.std(axis=0, ddof=ddof)


@mistake("fit_and_score", "You standardise the test points by their own statistics. Use the training ones.")
def own_statistics(X_train, y_train, X_test, C, gamma):
    return _fit(_standardised(X_train, X_train), y_train, _standardised(X_test, X_test), C, gamma)


@mistake("fit_and_score", "The test points leak into your mean and deviation. Use the training points alone.")
def standardised_together(X_train, y_train, X_test, C, gamma):
    both = np.vstack([X_train, X_test])
    return _fit(_standardised(X_train, both), y_train, _standardised(X_test, both), C, gamma)


@mistake("fit_and_score", "Your standard deviation divides by N - 1. This course divides by N.")
def deviation_over_n_minus_1(X_train, y_train, X_test, C, gamma):
    return _fit(_standardised(X_train, X_train, 1), y_train, _standardised(X_test, X_train, 1), C, gamma)


@mistake("fit_and_score", "You standardise the training points but score the raw test points.")
def scores_raw_points(X_train, y_train, X_test, C, gamma):
    return _fit(_standardised(X_train, X_train), y_train, X_test, C, gamma)


@fake("fit_primal")
def difference_of_means(X, y, C):
    positive, negative = X[y > 0].mean(axis=0), X[y < 0].mean(axis=0)
    w = 2 * (positive - negative) / np.sum((positive - negative) ** 2)
    return w, -w @ (positive + negative) / 2


@fake("solve_dual")
def evenly_spread(K, y, C):
    sizes = np.where(y > 0, np.sum(y > 0), np.sum(y < 0))
    return C * sizes.min() / sizes


@fake("fit_and_score")
def majority_class(X_train, y_train, X_test, C, gamma):
    b = np.sign(y_train.sum())
    return np.zeros_like(y_train), b, np.full(len(X_test), b)


@fake("fit_and_score")
def right_model_constant_scores(X_train, y_train, X_test, C, gamma):
    alpha, b, _ = fit_and_score(X_train, y_train, X_test, C, gamma)
    return alpha, b, np.full(len(X_test), b)


@mistake("solve_dual", "You stop after a fixed number of steps, which is too few. Stop by the test on r.")
def capped_at_100_steps(K, y, C):
    alpha, low, high = np.zeros_like(y), np.minimum(0, C * y), np.maximum(0, C * y)
    for _ in range(100):
        r = y - K @ (y * alpha)
        i = np.where(y * alpha < high, r, -np.inf).argmax()
        j = np.where(y * alpha > low, r, np.inf).argmin()
        if r[i] - r[j] > 1e-3:
            alpha = smo_step(K, y, alpha, i, j, C)
    return alpha


@mistake("solve_dual", "You stop too soon when C is large. 0.001 N C bounds the gap, not a difference in r.")
def gap_allowance_as_tolerance(K, y, C):
    alpha, low, high = np.zeros_like(y), np.minimum(0, C * y), np.maximum(0, C * y)
    while True:
        r = _wishes(K, y, alpha)
        i = np.where(y * alpha < high - 1e-8 * C, r, -np.inf).argmax()
        j = np.where(y * alpha > low + 1e-8 * C, r, np.inf).argmin()
        if r[i] - r[j] <= 1e-3 * len(y) * C:
            return alpha
        alpha = smo_step(K, y, alpha, i, j, C)


@alternative("intercept")
def a_wide_tolerance(K, y, alpha, C):
    above_zero, below_c = alpha > 1e-3 * C, alpha < C - 1e-3 * C
    r, free = _wishes(K, y, alpha), above_zero & below_c
    rises, falls = np.where(y > 0, below_c, above_zero), np.where(y > 0, above_zero, below_c)
    return r[free].mean() if free.any() else (r[rises].max() + r[falls].min()) / 2


@alternative("weights")
def negligible_multipliers_dropped(X, y, alpha):
    return (y * alpha * (alpha > 1e-5)) @ X


@mistake("refute_kernels", "A kernel may take negative values. It is v K v that is never negative.")
def negative_values_taken_for_proof():
    return refute_kernels() | {"cosine": ([1, 4], [1, 1])}


@mistake("refute_kernels", "Looking like the RBF kernel is not enough. Try three points close together.")
def bumps_taken_for_kernels():
    return refute_kernels() | {"window": None, "quartic": None}


@fake("refute_kernels")
def one_proof_for_all():
    return dict.fromkeys(refute_kernels(), ([1, 2], [1, -1]))


@alternative("refute_kernels")
def longer_proofs():
    zigzag = [1, -1.7, 1.7, -1]
    return refute_kernels() | {
        "max": [[10, 0.1], [-1, 50]],
        "window": [[5, 6, 7, 8], zigzag],
        "quartic": [[3, 3.6, 4.2, 4.8], zigzag],
    }


@mistake("transfer", "Your scores are right, but not optimal at your C. Where must a bound multiplier be?")
def price_unchanged(X, y, alpha, b, C, scale, shift):
    return *transfer(X, y, alpha, b, C, scale, shift)[:2], C


@mistake("transfer", "Your scores all change by one amount. Moving the points changes the intercept.")
def intercept_unchanged(X, y, alpha, b, C, scale, shift):
    new_alpha, _, new_C = transfer(X, y, alpha, b, C, scale, shift)
    return new_alpha, b, new_C


@mistake("transfer", "Your w has the wrong length. Work out what the new multipliers and points give for it.")
def copies_forgotten(X, y, alpha, b, C, scale, shift):
    new_alpha, new_b, new_C = transfer(X, y, alpha, b, C, scale, shift)
    return 2 * new_alpha, new_b, 2 * new_C


@alternative("transfer")
def first_copy_filled_first(X, y, alpha, b, C, scale, shift):
    _, new_b, new_C = transfer(X, y, alpha, b, C, scale, shift)
    first = np.minimum(alpha / scale**2, new_C)
    return [*first, *(alpha / scale**2 - first)], new_b, new_C


def _two_scales(first, small, misleading):
    others = np.array([[2, small]] * 3 + [[misleading, small]] * 2)
    return np.vstack([first, others, -others]), np.repeat([1, -1], [6, 5])


@mistake("sacrificed_point", "The large C can still afford row 0. Make it cost other rows more to keep.")
def kept_by_the_large_c():
    return _two_scales([4, -1], 0.25, -1)


@mistake("sacrificed_point", "Row 0 is not clear of the margin at the small C, for at least one optimal b.")
def a_support_vector_all_along():
    return _two_scales([3, -0.5], 0.25, -2)


@alternative("sacrificed_point")
def a_negative_point_off_centre():
    X, y = _two_scales([5, -1.25], 0.3, -2)
    return (X[:, ::-1] + [3, -2]).tolist(), -y


@fake("classify_signals")
def rbf_on_the_raw_values(X_train, y_train, X_test):
    return fit_and_score(X_train, y_train, X_test, 3.0, 1 / 16)[2]


harmless("subgradient", "C * y -> C / y", "Each label is 1 or -1.")
harmless("smo_step", "C * y -> C / y", "Each label is 1 or -1.")
harmless("solve_dual", "C * y -> C / y", "Each label is 1 or -1.")
harmless("subgradient", "y * (X @ w + b) < 1 -> y * (X @ w + b) <= 1", "Any subgradient is right.")
harmless("solve_dual", "1000 -> 1001", "The cap on steps is never reached.")
