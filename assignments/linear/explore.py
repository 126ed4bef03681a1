# %% [markdown]
# # Linear models and likelihood: experiments
#
# Run the first cell, then any other.

# %%
import linear
import linear_plots
import linear_tools
import matplotlib.pyplot as plt
import numpy as np

measures, mass = linear_tools.load_penguins()
flipper = measures[:, 2]


def powers(lengths, degree):
    """Polynomial features of the flipper lengths, after moving them to about -1 to 1."""
    return np.array(linear.polynomial_features((lengths - 200) / 30, degree))


# %% [markdown]
# ## A line, a wild curve and a tamed one
#
# Each is fitted to the same 15 penguins, and tested on the other 327.

# %%
seen, unseen = np.split(np.random.default_rng(1).permutation(342), [15])
grid, curves = np.linspace(172, 231, 200), {}
for title, degree, lam in [("degree 1", 1, 0), ("degree 9", 9, 0), ("degree 9, λ = 0.01", 9, 0.01)]:
    Phi = powers(flipper[seen], degree)
    w = linear.ridge(Phi, mass[seen], lam) if lam else linear.least_squares(Phi, mass[seen])
    squares = (powers(flipper, degree) @ w - mass) ** 2
    print(f"{title}: training error {squares[seen].mean():.3g}, held-out error {squares[unseen].mean():.3g}")
    curves[title] = powers(grid, degree) @ w
linear_plots.fits((flipper[seen], mass[seen]), (flipper[unseen], mass[unseen]), grid, curves)
plt.show()

# %% [markdown]
# ## The prior fades
#
# The prior expects a slope near 0, with a deviation of 0.2 kg for each 30 mm.

# %%
order = np.random.default_rng(0).permutation(342)
for N in (5, 20, 342):
    Phi, y = powers(flipper[order[:N]], 1), mass[order[:N]]
    w, variance = linear.maximum_likelihood(Phi, y)
    slope = linear.map_weights(Phi, y, 0.15, 0.04)[1]
    print(f"N = {N}: ML slope {w[1]:.2f}, MAP slope {slope:.2f}, ML noise variance {variance:.3f}")

# %% [markdown]
# ## Three step sizes
#
# The feature is the flipper length over 20, less 9. It is not centred, so the valley is narrow.

# %%
Phi = linear_tools.with_ones(flipper[:, None] / 20 - 9)
least, largest = np.linalg.eigvalsh(Phi.T @ Phi / len(Phi))
print(f"The curvatures are {least:.2f} and {largest:.2f}.")
intercepts, slopes = np.linspace(-1, 5, 40), np.linspace(-2, 4, 40)
heights = [[linear.ridge_objective(Phi, mass, np.array([a, b]), 0.0) for a in intercepts] for b in slopes]
runs = {
    f"step {share} / L": linear.descend(Phi, mass, np.array([0.0, 1.5]), 0.0, share / largest, 20)
    for share in (0.2, 1.8, 2.1)
}
linear_plots.paths(intercepts, slopes, heights, runs)
plt.show()

# %% [markdown]
# ## Softmax regression on the digits
#
# 1,000 images train, and 797 test. The pixels are centred on the training mean.

# %%
images, digits = linear_tools.load_digits()
train, test = np.split(np.random.default_rng(0).permutation(len(digits)), [1000])
Phi = linear_tools.with_ones(images - images[train].mean(axis=0))
W = np.array(linear.fit_softmax(Phi[train], digits[train], 10, 0.001))
print(f"Softmax regression: held-out accuracy {np.mean((Phi[test] @ W).argmax(axis=1) == digits[test]):.3f}")
for k in (1, 5, 25):
    labels = linear.nearest_neighbours(images[train], digits[train], images[test], k)
    print(f"{k} nearest: held-out accuracy {np.mean(labels == digits[test]):.3f}")
linear_plots.templates(W)
plt.show()

# %% [markdown]
# ## Three spam filters, with more and more data
#
# Each point is the mean of five draws, with 500 test emails each.

# %%
words, spam = linear_tools.load_words()
rng, sizes = np.random.default_rng(0), [20, 60, 200, 600, 2000]
errors = {"naive Bayes": [], "logistic regression": [], "5 nearest": []}
for N in sizes:
    rates = []
    for _ in range(5):
        train, test = np.split(rng.permutation(len(spam))[: N + 500], [N])
        priors, theta = linear.fit_naive_bayes(words[train], spam[train], 2, 1.0)
        posterior = np.array(linear.naive_bayes_posterior(words[test], np.array(priors), np.array(theta)))
        Phi = linear_tools.with_ones(words - words[train].mean(axis=0))
        scores = Phi[test] @ linear.fit_logistic(Phi[train], spam[train], 1 / N)
        votes = linear.nearest_neighbours(words[train], spam[train], words[test], 5)
        rates.append([np.mean(guess != spam[test]) for guess in (posterior[:, 1] > 0.5, scores > 0, votes)])
    for name, rate in zip(errors, np.mean(rates, axis=0)):
        errors[name].append(rate)
    print(f"N = {N}:", ", ".join(f"{name} {values[-1]:.3f}" for name, values in errors.items()))
for name, p in [("naive Bayes", posterior[:, 1]), ("logistic regression", 1 / (1 + np.exp(-scores)))]:
    sure = np.abs(p - 0.5) > 0.499
    wrong = np.sum((p[sure] > 0.5) != spam[test][sure])
    print(f"In the last draw, {name} is 99.9% sure of {sure.sum()} emails, and wrong on {wrong} of them.")
linear_plots.learning_curves(sizes, errors)
plt.show()

# %% [markdown]
# ## Leakage: predicting pure noise
#
# The targets are independent of all 2,000 features, and have variance 1. No honest error can be much below 1.

# %%
rng = np.random.default_rng(0)
X, y, folds = rng.normal(size=(100, 2000)), rng.normal(size=100), linear_tools.make_folds(100, 5, rng)
y = (y - y.mean()) / y.std()


def most_correlated(rows):
    """The 20 columns that correlate most with y on these rows."""
    standardised = np.array(linear.design_matrix(X[rows], X[rows]))[:, 1:]
    return np.argsort(-np.abs(y[rows] @ standardised))[:20]


leaky = linear.cross_validate(X[:, most_correlated(folds >= 0)], y, folds, [0.1])[0]
honest = np.zeros(100)
for fold in range(5):
    train = folds != fold
    chosen = X[:, most_correlated(train)]
    Phi = np.array(linear.design_matrix(chosen[train], chosen))
    honest[~train] = Phi[~train] @ linear.ridge(Phi[train], y[train], 0.1) - y[~train]
print(f"Features chosen before the folds: error {leaky:.2f}. Within each fold: {np.mean(honest**2):.2f}.")

# %% [markdown]
# ## The challenge
#
# Grading uses the same measure on other draws.

# %%
print(f"Error: {linear_tools.challenge_error(linear.predict_sparse, np.random.default_rng(0)):.3f}")

# %% [markdown]
# ## Your own 25 penguins
#
# Set `MY_SEED` to six digits of your own choosing. This cell saves `my_plot.png` for `reading_fits`.

# %%
MY_SEED = 0

rng, lams = np.random.default_rng(MY_SEED), list(np.geomspace(1e-7, 100, 19))
seen, unseen = np.split(rng.permutation(342), [25])
X = powers(flipper, 9)[:, 1:]
Phi = np.array(linear.design_matrix(X[seen], X))
squares = np.array([(Phi @ linear.ridge(Phi[seen], mass[seen], lam) - mass) ** 2 for lam in lams])
errors = {
    "training": squares[:, seen].mean(axis=1),
    "five-fold": linear.cross_validate(X[seen], mass[seen], linear_tools.make_folds(25, 5, rng), lams),
    "the other 317": squares[:, unseen].mean(axis=1),
}
for name, values in errors.items():
    best = int(np.argmin(values))
    print(
        f"The error on '{name}' is least, {values[best]:.3g}, at lambda = {lams[best]:.2g}. "
        f"There the other 317 have the error {errors['the other 317'][best]:.3g}."
    )
linear_plots.validation_curves(lams, errors, f"Degree 9, seed {MY_SEED}")
plt.savefig("my_plot.png")
plt.show()
