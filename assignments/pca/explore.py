# %% [markdown]
# # Principal components: experiments
#
# Run the first cell, then any other.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pca
import pca_plots
import pca_tools

X, digits = pca_tools.load_digits()

# %% [markdown]
# ## Two views of one line
#
# Take two neighbouring pixels and turn a line about their mean. Where is the distortion least?

# %%
pair = X[:, [26, 34]]
degrees = np.linspace(0, 180, 61)
directions = np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
_, U, _ = pca.fit_pca(pair, 1)
variances = [pca.projected_variance(pair, w) for w in directions]
distortions = [pca.distortion(pair, w) for w in directions]
pca_plots.two_views(pair, U, degrees, variances, distortions)
plt.show()

# %% [markdown]
# ## Eigendigits
#
# A component has one entry for each pixel, so it can be drawn as an image.

# %%
mean, U, variances = pca.fit_pca(X, 64)
pca_plots.eigendigits(mean, np.asarray(U)[:, :11], pca.explained_variance(variances, 11))
plt.show()

# %% [markdown]
# ## How many components?

# %%
_, _, variances = pca.fit_pca(X, 64)
shares = pca.explained_variance(variances, 64)
print(f"Ten components explain {sum(shares[:10]):.3f}.")
for fraction in (0.5, 0.9, 0.99):
    print(f"{fraction:.0%} of the variance needs {pca.choose_k(variances, fraction)} components.")
pca_plots.scree(shares, pca.choose_k(variances, 0.9))
plt.show()

# %% [markdown]
# ## The digits in two dimensions
#
# PCA never sees the labels. Which digits does it separate anyway?

# %%
mean, U, _ = pca.fit_pca(X, 2)
pca_plots.codes(pca.encode(X[:700], mean, U), digits[:700])
plt.show()

# %% [markdown]
# ## Reconstructing unseen digits
#
# The first ten images are left out of the fit.

# %%
rows = {"original": X[:10]}
for K in (2, 5, 10, 30):
    mean, U, _ = pca.fit_pca(X[10:], K)
    rows[f"K = {K}"] = pca.decode(pca.encode(X[:10], mean, U), mean, U)
pca_plots.reconstructions(rows)
plt.show()

# %% [markdown]
# ## Training error and held-out error
#
# The centred training images have rank 39 when N = 40, and 60 when N = 1000. Components beyond the rank are
# an arbitrary basis of what is left. So between the rank and K = 64, the held-out curve depends on your
# eigenvalue routine, and may differ from that of another correct program.

# %%
ks, curves = list(range(65)), {}
for n in (40, 1000):
    X_train, X_test = pca_tools.split(X, n, np.random.default_rng(0))
    curves[n] = pca.held_out_errors(X_train, X_train, ks), pca.held_out_errors(X_train, X_test, ks)
pca_plots.error_curves(ks, curves)
plt.show()

# %% [markdown]
# ## The error of the best factorisation
#
# It should be N times the sum of the dropped eigenvalues.

# %%
mean, _, variances = pca.fit_pca(X, 64)
for K in (1, 10, 30):
    Z, W = pca.best_factorisation(X, K)
    error = np.sum((X - mean - np.dot(Z, np.transpose(W))) ** 2)
    print(f"K = {K}: error {error:,.0f}, predicted {len(X) * sum(variances[K:]):,.0f}")

# %% [markdown]
# ## Wide data
#
# Enlarge 50 images to 56 by 56 pixels, so that there are 3,136 features. Each pixel is repeated
# 49 times, so every variance should be 49 times that of the small images.

# %%
large = np.kron(X[:50].reshape(50, 8, 8), np.ones((7, 7))).reshape(50, -1)
print("Ratios of the variances:", np.divide(pca.fit_pca_wide(large, 5)[2], pca.fit_pca(X[:50], 5)[2]))

# %% [markdown]
# ## The challenge
#
# Grading uses the same measure on other draws.

# %%
print(f"Error: {pca_tools.challenge_error(pca.denoise, np.random.default_rng(0)):.3f}")

# %% [markdown]
# ## Your own digit
#
# Set `MY_SEED` to six digits of your own choosing. It picks a digit, and a few images of it to train on.
# This cell saves `my_plot.png` for `reading_digits`.

# %%
MY_SEED = 0

rng = np.random.default_rng(MY_SEED)
digit, n = rng.integers(10), rng.integers(12, 31)
X_train, X_test = pca_tools.split(X[digits == digit], n, rng)
ks = list(range(n))
errors = {
    "the training images": pca.held_out_errors(X_train, X_train, ks),
    f"other images of {digit}": pca.held_out_errors(X_train, X_test, ks),
    "images of other digits": pca.held_out_errors(X_train, X[digits != digit], ks),
}
for name, values in errors.items():
    print(f"{name}: {values[0]:.0f} at K = 0, {values[5]:.0f} at K = 5, {values[-1]:.0f} at K = {n - 1}")
pca_plots.one_digit(ks, errors, f"Fitted to {n} images of {digit}, seed {MY_SEED}")
plt.savefig("my_plot.png")
plt.show()
