"""Known mistakes in the pca assignment, answers that learn nothing, and other right answers."""

import numpy as np

from autograder.course import alternative, fake, mistake
from solutions.pca import (
    best_factorisation,
    best_for_denoising,
    choose_k,
    covariance,
    decode,
    distortion,
    encode,
    explained_variance,
    fit_pca,
    fit_pca_wide,
    held_out_errors,
    projected_variance,
    top_eigenvectors,
)


@mistake("covariance", "Your result matches dividing by N - 1. This course defines the covariance with 1/N.")
def divides_by_n_minus_1(X):
    return covariance(X) * len(X) / (len(X) - 1)


@mistake("covariance", "Your result matches the raw second moments. Subtract the mean point first.")
def no_centring(X):
    return X.T @ X / len(X)


@mistake("covariance", "You subtract one number from all of X. Each feature has a mean of its own.")
def one_mean_for_all_features(X):
    centred = X - X.mean()
    return centred.T @ centred / len(X)


@mistake("covariance", "Your result is the sum over the points. The covariance is their average.")
def never_divides(X):
    return covariance(X) * len(X)


@mistake("covariance", "Centring changes the caller's X. Put the centred data in a new array.")
def centres_in_place(X):
    X -= X.mean(axis=0)
    return covariance(X)


@mistake("top_eigenvectors", "You keep the smallest eigenvalues: eigh lists them in ascending order.")
def keeps_the_smallest(S, K):
    eigenvalues, U = np.linalg.eigh(S)
    return eigenvalues[:K], U[:, :K]


@mistake("top_eigenvectors", "You keep the right eigenvalues, but in ascending order. The largest is first.")
def largest_comes_last(S, K):
    eigenvalues, U = top_eigenvectors(S, K)
    return eigenvalues[::-1], U[:, ::-1]


@mistake("top_eigenvectors", "Your eigenvalues come in the order that eig gives them, which is not sorted.")
def eig_unsorted(S, K):
    eigenvalues, U = np.linalg.eig(S)
    return eigenvalues[:K].real, U[:, :K].real


@mistake("top_eigenvectors", "You take rows of the solver's matrix. Its eigenvectors are the columns.")
def rows_for_eigenvectors(S, K):
    eigenvalues, U = np.linalg.eigh(S)
    return eigenvalues[::-1][:K], U[::-1][:K].T


@mistake("top_eigenvectors", "You reorder the eigenvalues but not their eigenvectors. Move them together.")
def vectors_left_ascending(S, K):
    eigenvalues, U = np.linalg.eigh(S)
    return eigenvalues[::-1][:K], U[:, :K]


@mistake("fit_pca", "Your variances are squared. An eigenvalue of the covariance is already a variance.")
def eigenvalues_squared(X, K):
    mean, U, variances = fit_pca(X, K)
    return mean, U, variances**2


@mistake("fit_pca", "Your mean is zero, as if taken after centring. Return the mean of the original data.")
def mean_after_centring(X, K):
    return fit_pca(X - X.mean(axis=0), K)


@mistake("encode", "You project the raw points. A code measures a point's offset from the model's mean.")
def encodes_without_centring(X, mean, U):
    return X @ U


@mistake("encode", "You centre the points on their own mean. Use the model's mean, which is passed in.")
def encodes_about_own_mean(X, mean, U):
    return encode(X, X.mean(axis=0), U)


@mistake("decode", "Your reconstructions are still centred. Restore the mean that encoding took away.")
def mean_not_restored(Z, mean, U):
    return decode(Z, mean, U) - mean


@mistake("projected_variance", "Your variance grows with the length of w. Scale w to unit length first.")
def direction_not_normalised(X, w):
    return projected_variance(X, w) * (w @ w)


@mistake("projected_variance", "Your variance along the line divides by N - 1. This course divides by N.")
def sample_variance(X, w):
    return projected_variance(X, w) * len(X) / (len(X) - 1)


@mistake("distortion", "You average over all N times D entries. Sum over features, then average over points.")
def distortion_per_entry(X, w):
    return distortion(X, w) / X.shape[1]


@mistake("distortion", "Your line passes through the origin. It should pass through the mean of the points.")
def line_through_origin(X, w):
    return distortion(np.vstack([X, -X]), w)


@mistake("explained_variance", "Your shares are of the kept components only. The total counts all D.")
def ratio_over_kept(eigenvalues, K):
    shares = explained_variance(eigenvalues, K)
    return shares / shares.sum()


@mistake("explained_variance", "You square the eigenvalues. Unlike singular values, they are variances.")
def shares_of_squares(eigenvalues, K):
    return explained_variance(eigenvalues**2, K)


@mistake("explained_variance", "You take the eigenvalues as they come. They may be in any order.")
def shares_unsorted(eigenvalues, K):
    return eigenvalues[:K] / eigenvalues.sum()


@mistake("choose_k", "Your answer is one too small: it is the last component's index, not the count.")
def index_for_count(eigenvalues, fraction):
    return choose_k(eigenvalues, fraction) - 1


@mistake("choose_k", "You take another component when the fraction is met exactly. Reaching it is enough.")
def strictly_more(eigenvalues, fraction):
    return choose_k(eigenvalues, fraction + 1e-12)


@mistake("best_factorisation", "Your product approximates X itself. It should approximate the centred data.")
def factorises_raw_data(X, K):
    W = np.linalg.svd(X, full_matrices=False)[2][:K].T
    return X @ W, W


@mistake("best_factorisation", "Both factors have unit columns. One of them must carry the singular values.")
def singular_values_dropped(X, K):
    Z, W = best_factorisation(X, K)
    return Z / np.linalg.norm(Z, axis=0), W


@mistake("fit_pca_wide", "You return singular values. A variance is a squared singular value over N.")
def singular_values_for_variances(X, K):
    mean, U, variances = fit_pca_wide(X, K)
    return mean, U, np.sqrt(len(X) * variances)


@mistake("fit_pca_wide", "Your variances are N times too large: the covariance has a factor of 1/N.")
def squares_not_averaged(X, K):
    mean, U, variances = fit_pca_wide(X, K)
    return mean, U, len(X) * variances


@mistake("fit_pca_wide", "Your components point the right way, but each must be scaled to unit length.")
def gram_vectors_not_normalised(X, K):
    mean, U, variances = fit_pca_wide(X, K)
    return mean, U * np.sqrt(len(X) * variances), variances


@mistake("fit_pca_wide", "You make a D by D matrix: the covariance, or the padded factor of a full SVD.")
def makes_a_square_matrix(X, K):
    return fit_pca(X, K)


@mistake("held_out_errors", "You centre the test points on their own mean. Use the training mean.")
def centres_test_on_itself(X_train, X_test, ks):
    return held_out_errors(X_train, X_test - X_test.mean(axis=0) + X_train.mean(axis=0), ks)


@mistake("held_out_errors", "You fit the model to the test points. Fit it to the training points alone.")
def fits_on_test(X_train, X_test, ks):
    return held_out_errors(X_test, X_test, ks)


@mistake("held_out_errors", "Your errors are those of the training points. Reconstruct the test points.")
def reports_training_error(X_train, X_test, ks):
    return held_out_errors(X_train, X_train, ks)


@mistake("held_out_errors", "Your error is per pixel. Sum over an image's pixels, then average over images.")
def error_per_pixel(X_train, X_test, ks):
    return held_out_errors(X_train, X_test, ks) / X_test.shape[1]


@mistake("top_eigenvectors", "You leave out eigenvalues of zero. Return K eigenpairs, whatever their size.")
def zero_eigenvalues_dropped(S, K):
    eigenvalues, U = top_eigenvectors(S, K)
    return eigenvalues[eigenvalues > 1e-10], U[:, eigenvalues > 1e-10]


@mistake("fit_pca", "You return at most N components, as a thin SVD does. K can be as large as D.")
def at_most_n_components(X, K):
    return fit_pca(X, min(K, len(X)))


@mistake(
    "best_factorisation", "Your factors are not finite when K exceeds the rank. Is a divisor zero there?"
)
def divides_by_a_zero_singular_value(X, K):
    mean = X.mean(axis=0)
    A, sigma, _ = np.linalg.svd(X - mean, full_matrices=False)
    return A[:, :K] * sigma[:K], (X - mean).T @ A[:, :K] / sigma[:K].round(12)


@mistake("held_out_errors", "You use at most N components, as a thin SVD gives. At K = D the error is 0.")
def errors_from_a_thin_svd(X_train, X_test, ks):
    mean = X_train.mean(axis=0)
    centred, rows = X_test - mean, np.linalg.svd(X_train - mean, full_matrices=False)[2]
    return [np.sum((centred - centred @ rows[:K].T @ rows[:K]) ** 2) / len(X_test) for K in ks]


@mistake("held_out_errors", "You skip a K that is repeated. Return an error for every entry of ks.")
def repeats_skipped(X_train, X_test, ks):
    return held_out_errors(X_train, X_test, list(dict.fromkeys(ks)))


@fake("covariance")
def identity(X):
    return np.eye(X.shape[1])


@fake("top_eigenvectors")
def coordinate_axes(S, K):
    order = np.argsort(-np.diag(S))[:K]
    return np.diag(S)[order], np.eye(len(S))[:, order]


@fake("fit_pca")
def first_features(X, K):
    return X.mean(axis=0), np.eye(X.shape[1], K), X.var(axis=0)[:K]


@fake("best_factorisation")
def copies_columns(X, K):
    return (X - X.mean(axis=0))[:, :K], np.eye(X.shape[1], K)


@fake("held_out_errors")
def always_the_mean(X_train, X_test, ks):
    return held_out_errors(X_train, X_test, [0] * len(ks))


@mistake("distortion", "You round the distortion, which loses it when the data is small. Return it as it is.")
def distortion_rounded(X, w):
    return round(distortion(X, w), 6)


@mistake("held_out_errors", "You round the errors, which loses them when the data is small. Do not round.")
def errors_rounded(X_train, X_test, ks):
    return held_out_errors(X_train, X_test, ks).round(6)


@mistake("turning_point", "Your point is further than it need be. What variance is already in its direction?")
def outweighs_the_first_alone(X):
    mean, U, variances = fit_pca(X, 2)
    return mean + 1.01 * np.sqrt((len(X) + 1) * variances[0]) * U[:, 1]


@mistake("turning_point", "Your point does not turn the axis. Allow for the way that it moves the mean.")
def mean_held_still(X):
    mean, U, variances = fit_pca(X, 2)
    return mean + 1.01 * np.sqrt(len(X) * (variances[0] - variances[1])) * U[:, 1]


@alternative("turning_point")
def on_the_other_side(X):
    mean, U, variances = fit_pca(X, 2)
    return list(
        mean - np.sqrt(1.03 * (len(X) + 1) * (variances[0] - variances[1])) * (U[:, 1] + U[:, 0] / 1e3)
    )


@mistake("expose_shortcut", "The shortcut finds your component. From which start could it never get there?")
def slightly_correlated():
    return [[1.3, 1, 1, 1], [-1.2, 1, 1, 1], [1.2, -1, -1, -1], [-1.3, -1, -1, -1]]


@mistake("expose_shortcut", "Your first component is not clear enough. Widen the gap after its eigenvalue.")
def gap_too_narrow():
    return [[1.2, 1, 1], [-1.2, 1, 1], [1.2, -1, -1], [-1.2, -1, -1]]


@alternative("expose_shortcut")
def two_opposed_features():
    return np.array([[10, -10, 0], [-10, 10, 0], [0, 0, 11], [0, 0, -11], [0, 0, 0]]) + 7


@mistake("best_for_denoising", "You keep every component with any signal. A kept one brings its noise along.")
def keeps_any_signal(eigenvalues, noise_variance):
    K = np.sum(eigenvalues > noise_variance)
    return K, K * noise_variance


@mistake(
    "best_for_denoising", "Your error is the distance from the noisy points. Measure from the clean ones."
)
def error_against_the_noisy_points(eigenvalues, noise_variance):
    K, _ = best_for_denoising(eigenvalues, noise_variance)
    return K, np.sort(eigenvalues)[::-1][K:].sum()


@alternative("best_for_denoising")
def the_largest_tied_count(eigenvalues, noise_variance):
    kept = eigenvalues >= 2 * noise_variance
    return [kept.sum(), np.where(kept, noise_variance, eigenvalues - noise_variance).sum()]


@fake("denoise")
def two_plain_components(X):
    mean, U, _ = fit_pca(X, 2)
    return decode(encode(X, mean, U), mean, U)
