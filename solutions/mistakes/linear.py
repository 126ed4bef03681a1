"""Known mistakes in the linear assignment, answers that learn nothing, and other reasoning answers."""

import numpy as np

from autograder.course import alternative, fake, harmless, mistake
from solutions.linear import (
    cross_validate,
    descend,
    design_matrix,
    fit_logistic,
    fit_naive_bayes,
    fit_softmax,
    harmless_changes,
    least_squares,
    log_likelihood,
    logistic_loss,
    maximum_likelihood,
    naive_bayes_posterior,
    nearest_neighbours,
    polynomial_features,
    ridge,
    ridge_gradient,
    ridge_objective,
    softmax,
    softmax_loss,
)


def neighbour_labels(X_train, y_train, X, k, order=2):
    return y_train[np.argsort(np.linalg.norm(X[:, None] - X_train, order, axis=2), axis=1)[:, :k]]


def commonest(votes):
    return np.array([np.bincount(row).argmax() for row in votes])


def fold_errors(X, y, folds, lam, scale_by, fit_on):
    """The squared errors of each fold. scale_by and fit_on take its mask, and give the rows to use."""
    errors = []
    for fold in np.unique(folds):
        test = folds == fold
        Phi = design_matrix(X[scale_by(test)], X)
        errors.append((Phi[test] @ ridge(Phi[fit_on(test)], y[fit_on(test)], lam) - y[test]) ** 2)
    return errors


@mistake("polynomial_features", "Your powers run from the highest down. Column j holds the j-th power.")
def powers_descending(x, degree):
    return np.vander(x, degree + 1)


@mistake("polynomial_features", "You stop one power short. Degree p has p + 1 columns, from 0 to p.")
def last_power_missing(x, degree):
    return polynomial_features(x, degree)[:, :-1]


@mistake("polynomial_features", "Your powers start at 1. Column 0 is the power 0, which is all ones.")
def no_constant_column(x, degree):
    return polynomial_features(x, degree)[:, 1:]


@mistake("least_squares", "With dependent columns, Phi^T Phi has no inverse. Use a least-squares solver.")
def inverts_the_gram_matrix(Phi, y):
    return np.linalg.inv(Phi.T @ Phi) @ Phi.T @ y


@mistake("least_squares", "You fit each column alone. The columns overlap, so solve for all weights at once.")
def one_column_at_a_time(Phi, y):
    return Phi.T @ y / np.maximum(np.sum(Phi**2, axis=0), 1e-12)


@mistake("ridge_objective", "Your penalty includes the intercept. Leave w[0] out of it.")
def objective_penalises_intercept(Phi, y, w, lam):
    return ridge_objective(Phi, y, w, lam) + lam / 2 * w[0] ** 2


@mistake("ridge_objective", "You sum the squared residuals. J averages them over the N points.")
def objective_sums(Phi, y, w, lam):
    return len(y) * ridge_objective(Phi, y, w, lam / len(y))


@mistake("ridge_objective", "Your objective is twice J. Both of its terms have a factor of one half.")
def objective_not_halved(Phi, y, w, lam):
    return 2 * ridge_objective(Phi, y, w, lam)


@mistake("ridge", "You shrink the intercept too. The penalty's matrix has a 0 in its first corner.")
def ridge_penalises_intercept(Phi, y, lam):
    return np.linalg.solve(Phi.T @ Phi + len(y) * lam * np.eye(Phi.shape[1]), Phi.T @ y)


@mistake("ridge", "Your penalty is N times too weak. J averages the errors, so lambda is multiplied by N.")
def ridge_without_n(Phi, y, lam):
    return ridge(Phi, y, lam / len(y))


@mistake("log_likelihood", "You take the variance for a standard deviation. It is already squared.")
def variance_squared(Phi, y, w, variance):
    return log_likelihood(Phi, y, w, variance**2)


@mistake("log_likelihood", "You average the log densities. The log of a product is their sum.")
def mean_log_density(Phi, y, w, variance):
    return log_likelihood(Phi, y, w, variance) / len(y)


@mistake("log_likelihood", "You count the normalising constant once. Each of the N targets has one.")
def one_constant(Phi, y, w, variance):
    return log_likelihood(Phi, y, w, variance) + (len(y) - 1) / 2 * np.log(2 * np.pi * variance)


@mistake("log_likelihood", "The product of many densities underflows to 0. Add their logarithms instead.")
def multiplies_densities(Phi, y, w, variance):
    return np.log(np.exp(log_likelihood(Phi, y, w, variance)))


@mistake("maximum_likelihood", "Your variance divides by N - D, which is unbiased. The maximum divides by N.")
def unbiased_variance(Phi, y):
    w, variance = maximum_likelihood(Phi, y)
    return w, variance * len(y) / (len(y) - Phi.shape[1])


@mistake("maximum_likelihood", "You return the noise's standard deviation. Return its variance.")
def deviation_for_variance(Phi, y):
    w, variance = maximum_likelihood(Phi, y)
    return w, np.sqrt(variance)


@mistake("map_weights", "Your prior never fades as points are added. J averages, so its lambda has a 1/N.")
def prior_never_fades(Phi, y, noise_variance, prior_variance):
    return ridge(Phi, y, noise_variance / prior_variance)


@mistake("map_weights", "Your ratio of variances is upside down. A wider prior must shrink less.")
def variances_swapped(Phi, y, noise_variance, prior_variance):
    return ridge(Phi, y, prior_variance / noise_variance / len(y))


@mistake("ridge_gradient", "Your gradient penalises the intercept. Entry 0 has no lambda term.")
def gradient_penalises_intercept(Phi, y, w, lam):
    return ridge_gradient(Phi, y, w, 0) + lam * w


@mistake("ridge_gradient", "Your gradient sums over the points. J averages, so divide that part by N.")
def gradient_sums(Phi, y, w, lam):
    return len(y) * ridge_gradient(Phi, y, w, lam / len(y))


@mistake("ridge_gradient", "Your errors have the wrong sign. They are predictions minus targets.")
def residuals_reversed(Phi, y, w, lam):
    return -ridge_gradient(Phi, y, w, -lam)


@mistake("descend", "Your path leaves out the start. Row 0 is w0, so there are n_steps + 1 rows.")
def start_left_out(Phi, y, w0, lam, step, n_steps):
    return descend(Phi, y, w0, lam, step, n_steps)[1:]


@mistake("descend", "Every row of your path is the last one. Updating in place changes what you stored.")
def one_array_stored(Phi, y, w0, lam, step, n_steps):
    return np.tile(descend(Phi, y, w0, lam, step, n_steps)[-1], (n_steps + 1, 1))


@mistake("descend", "You step along the gradient, which climbs. Descent steps against it.")
def climbs(Phi, y, w0, lam, step, n_steps):
    return descend(Phi, y, w0, lam, -step, n_steps)


@mistake("logistic_loss", "Your logistic penalty includes the intercept. Leave w[0] out of both results.")
def logistic_penalises_intercept(Phi, y, w, lam):
    loss, gradient = logistic_loss(Phi, y, w, 0)
    return loss + lam / 2 * w @ w, gradient + lam * w


@mistake("logistic_loss", "You sum the cross-entropies. Average them, in the gradient too.")
def logistic_sums(Phi, y, w, lam):
    loss, gradient = logistic_loss(Phi, y, w, lam / len(y))
    return len(y) * loss, len(y) * gradient


@mistake("logistic_loss", "Your loss has the penalty, but your gradient leaves it out.")
def gradient_without_penalty(Phi, y, w, lam):
    return logistic_loss(Phi, y, w, lam)[0], logistic_loss(Phi, y, w, 0)[1]


@mistake("logistic_loss", "A large score rounds your probability to 0 or 1. Find the loss from the score.")
def log_of_rounded_probability(Phi, y, w, lam):
    p = 1 / (1 + np.exp(-Phi @ w))
    loss = -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p)) + lam / 2 * w[1:] @ w[1:]
    return loss, logistic_loss(Phi, y, w, lam)[1]


@mistake("logistic_loss", "Your guard caps the loss of a confident error. Find the loss from the score.")
def guarded_probability(Phi, y, w, lam):
    p = 1 / (1 + np.exp(-Phi @ w))
    loss = -np.mean(y * np.log(p + 1e-8) + (1 - y) * np.log(1 - p + 1e-8)) + lam / 2 * w[1:] @ w[1:]
    return loss, logistic_loss(Phi, y, w, lam)[1]


@mistake("fit_logistic", "Your fit is for a penalty N times too weak. Pass lambda to the loss as it is.")
def fit_with_weak_penalty(Phi, y, lam):
    return fit_logistic(Phi, y, lam / len(y))


@mistake("softmax", "You normalise each column. Each row is one point, and its classes must sum to 1.")
def softmax_down_columns(scores):
    return softmax(scores.T).T


@mistake("softmax", "Your exponentials overflow. Subtract each row's largest score first.")
def softmax_overflows(scores):
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


@mistake("softmax", "You subtract one maximum from all rows, so a low row becomes 0/0. Use each row's own.")
def one_maximum(scores):
    powers = np.exp(scores - scores.max())
    return powers / powers.sum(axis=1, keepdims=True)


@mistake("softmax_loss", "Your softmax penalty includes the intercepts. Leave row 0 of W out of it.")
def softmax_penalises_intercepts(Phi, y, W, lam):
    loss, gradient = softmax_loss(Phi, y, W, 0)
    return loss + lam / 2 * np.sum(W**2), gradient + lam * W


@mistake("softmax_loss", "You average over all N times C entries. Each point has one loss: divide by N.")
def mean_over_classes(Phi, y, W, lam):
    loss, gradient = softmax_loss(Phi, y, W, lam)
    return loss - softmax_loss(Phi, y, W, 0)[0] * (1 - 1 / W.shape[1]), gradient


@mistake("softmax_loss", "You take the log of a probability that has underflowed. Use log-sum-exp.")
def log_of_softmax(Phi, y, W, lam):
    loss = -np.log(softmax(Phi @ W)[np.arange(len(y)), y]).mean() + lam / 2 * np.sum(W[1:] ** 2)
    return loss, softmax_loss(Phi, y, W, lam)[1]


@mistake("softmax_loss", "You count the classes in y, where one may be absent. W has a column for each.")
def classes_from_the_labels(Phi, y, W, lam):
    targets = np.eye(y.max() + 1)[y]
    gradient = Phi.T @ (softmax(Phi @ W) - targets) / len(y)
    gradient[1:] += lam * W[1:]
    return softmax_loss(Phi, y, W, lam)[0], gradient


@mistake("fit_softmax", "You fit each class against the rest. Softmax fits all the classes together.")
def one_against_the_rest(Phi, y, n_classes, lam):
    return np.column_stack([fit_logistic(Phi, 1 * (y == c), lam) for c in range(n_classes)])


@mistake("fit_softmax", "Your W is transposed. It has a row for each feature and a column for each class.")
def classes_as_rows(Phi, y, n_classes, lam):
    return fit_softmax(Phi, y, n_classes, lam).T


@mistake("fit_naive_bayes", "You add alpha once to each class's size. A feature has two values, so add two.")
def one_alpha_below(X, y, n_classes, alpha):
    sizes = np.bincount(y)[:, None]
    priors, theta = fit_naive_bayes(X, y, n_classes, alpha)
    return priors, theta * (sizes + 2 * alpha) / (sizes + alpha)


@mistake("fit_naive_bayes", "Your denominator has an alpha for each class. It needs one for each of 0 and 1.")
def one_alpha_for_each_class(X, y, n_classes, alpha):
    sizes = np.bincount(y)[:, None]
    priors, theta = fit_naive_bayes(X, y, n_classes, alpha)
    return priors, theta * (sizes + 2 * alpha) / (sizes + n_classes * alpha)


@mistake("fit_naive_bayes", "You smooth over the D features, as for word counts. Here each is a coin.")
def multinomial_smoothing(X, y, n_classes, alpha):
    counts = np.eye(n_classes)[y].T @ X + alpha
    return np.bincount(y) / len(y), counts / counts.sum(axis=1, keepdims=True)


@mistake("fit_naive_bayes", "You smooth the priors too. They are the plain shares of the classes.")
def priors_smoothed(X, y, n_classes, alpha):
    return (np.bincount(y) + alpha) / (len(y) + n_classes * alpha), fit_naive_bayes(X, y, n_classes, alpha)[1]


@mistake("naive_bayes_posterior", "You use only the features that are 1. An absent feature is evidence too.")
def absences_ignored(X, priors, theta):
    return softmax(np.log(priors) + X @ np.log(theta).T)


@mistake("naive_bayes_posterior", "You leave out the priors, as if all classes were equally common.")
def priors_ignored(X, priors, theta):
    return naive_bayes_posterior(X, np.ones_like(priors), theta)


@mistake("naive_bayes_posterior", "The product of many probabilities underflows. Stay with logarithms.")
def multiplies_probabilities(X, priors, theta):
    joint = priors * np.where(X[:, None] == 1, theta, 1 - theta).prod(axis=2)
    return joint / joint.sum(axis=1, keepdims=True)


@mistake("nearest_neighbours", "You average the neighbours' labels. Labels are names, so count them.")
def labels_averaged(X_train, y_train, X, k):
    return neighbour_labels(X_train, y_train, X, k).mean(axis=1).round()


@mistake("nearest_neighbours", "You add absolute differences. Euclidean distance adds their squares.")
def manhattan_distance(X_train, y_train, X, k):
    return commonest(neighbour_labels(X_train, y_train, X, k, order=1))


@mistake("nearest_neighbours", "You take the label of the k-th nearest point alone. All k of them vote.")
def only_the_kth(X_train, y_train, X, k):
    return neighbour_labels(X_train, y_train, X, k)[:, -1]


@mistake("design_matrix", "You standardise X by its own columns. Use the training means and deviations.")
def scaled_by_itself(X_train, X):
    return design_matrix(X, X)


@mistake("design_matrix", "Your deviations divide by N - 1. Here they divide by N, as numpy.std does.")
def sample_deviation(X_train, X):
    Phi = design_matrix(X_train, X)
    Phi[:, 1:] *= np.sqrt(1 - 1 / len(X_train))
    return Phi


@mistake("cross_validate", "You standardise once, with every row. That leaks each fold into its own model.")
def standardises_before_the_folds(X, y, folds, lams):
    return [np.concatenate(fold_errors(X, y, folds, lam, np.ones_like, np.invert)).mean() for lam in lams]


@mistake("cross_validate", "You average the folds' means. Folds may differ in size, so average over rows.")
def mean_of_fold_means(X, y, folds, lams):
    return [np.mean([e.mean() for e in fold_errors(X, y, folds, lam, np.invert, np.invert)]) for lam in lams]


@mistake("cross_validate", "Your errors are halved, as in J. Report the plain mean squared error.")
def errors_halved(X, y, folds, lams):
    return cross_validate(X, y, folds, lams) / 2


@mistake("cross_validate", "Your errors are in order of lambda. Keep the order in which lams is given.")
def lambdas_sorted(X, y, folds, lams):
    return cross_validate(X, y, folds, sorted(lams))


@fake("least_squares")
def only_the_mean(Phi, y):
    return y.mean() * np.eye(Phi.shape[1])[0]


@fake("fit_logistic")
def regression_on_labels(Phi, y, lam):
    return least_squares(Phi, 2.0 * y - 1)


@fake("naive_bayes_posterior")
def only_the_priors(X, priors, theta):
    return np.tile(priors, (len(X), 1))


@fake("nearest_neighbours")
def majority_class(X_train, y_train, X, k):
    return nearest_neighbours(X_train, y_train, X, len(X_train))


@mistake("harmless_changes", "MAP is ridge with a lambda that depends on N. What does more data do to it?")
def map_as_ridge():
    return harmless_changes() | {"map": harmless_changes()["ridge"]}


@mistake("harmless_changes", "Turning the plane changes each column's deviation, and so the standardising.")
def standardising_survives_rotation():
    return harmless_changes() | {"standardised ridge": ["shift", "rescale", "rotate", "repeat rows"]}


@mistake("harmless_changes", "A copied column leaves the weights undecided, but not the predictions.")
def copies_upset_least_squares():
    return harmless_changes() | {"least squares": ["shift", "rescale", "rotate", "repeat rows"]}


@alternative("harmless_changes")
def in_alphabetical_order():
    return {learner: tuple(sorted(changes)) for learner, changes in harmless_changes().items()}


@mistake("sign_flip", "Ridge keeps your weight's sign. What can one feature take over from another?")
def uncorrelated_features():
    X = np.array([[5.0, 1.0], [5.0, -1.0], [-5.0, 1.0], [-5.0, -1.0]])
    return X, X @ [2.0, -8.0]


@mistake("sign_flip", "The sign does flip, but the weight stays above -1. Weights scale with the targets.")
def flips_too_little():
    X = np.array([[5.0, 5.1], [5.0, 4.9], [-5.0, -4.9], [-5.0, -5.1]])
    return X, X @ [2.0, -4.0]


@alternative("sign_flip")
def three_opposed_points():
    return [[0, 0], [4, -4], [8, -7]], [0, -36, -62]


@mistake("fooled_bayes", "Column 0 still wins on every row. What does naive Bayes make of repeated evidence?")
def too_few_copies():
    y, weak = np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 1, 1, 0])
    return np.column_stack([y, weak, weak, weak]), y


@mistake("fooled_bayes", "Some rows are wrong, but too few. The other columns must mislead on more of them.")
def a_quarter_wrong():
    y, weak = np.repeat([0, 1], 4), np.array([0, 0, 0, 1, 1, 1, 1, 0])
    return np.column_stack([y, *[weak] * 6]), y


@alternative("fooled_bayes")
def opposed_copies():
    y, weak = np.repeat([1, 0], 6), np.array([0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0, 0])
    return np.column_stack([y, *[weak, 1 - weak] * 5]).astype(bool), y.tolist()


@mistake("expose_leak", "The label survives the leak. Stretching both columns alike changes no neighbour.")
def both_columns_stretched():
    return [[0, 0], [1, 1]], [0, 1], [[0, 0.7], [50, 50]]


@mistake("expose_leak", "Your test point is almost equally near both labels. Make each verdict clear.")
def decided_by_a_hair():
    return [[0, 0], [1, 1]], [0, 1], [[0, 0.99], [50, 0.5]]


@alternative("expose_leak")
def the_point_itself_leaks():
    return [[-2, 1], [2, -1], [0, -3]], [1, 0, 0], [[1.5, 1.2], [100, 0], [-100, 0]]


@fake("predict_sparse")
def cross_validated_ridge(X_train, y_train, X_test):
    lams = [0.3, 1.0, 3.0]
    lam = lams[cross_validate(X_train, y_train, np.arange(80) % 5, lams).argmin()]
    return design_matrix(X_train, X_test) @ ridge(design_matrix(X_train, X_train), y_train, lam)


harmless("_minimise", "10000 -> 10001", "The cap on steps is never reached.")
harmless("fit_softmax", "np.zeros -> np.ones", "Any start will do.")
