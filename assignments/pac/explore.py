# %% [markdown]
# # ERM and PAC bounds: experiments
#
# Run the first cell, then any other.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pac
import pac_plots
import pac_tools

X, y, names = pac_tools.load_spambase()
zero_one = 1 - np.eye(2)

# %% [markdown]
# ## ERM approaches Bayes
#
# Five points have noisy labels, and the class holds all 32 ways to label them.

# %%
rng = np.random.default_rng(0)
p_x, eta = np.array([0.3, 0.25, 0.2, 0.15, 0.1]), np.array([0.1, 0.4, 0.6, 0.7, 0.95])
joint = np.column_stack([p_x * (1 - eta), p_x * eta])
H = np.array(list(np.ndindex(2, 2, 2, 2, 2)))
print(f"Bayes predicts {pac.bayes_classifier(eta, 0)}, with error {pac.bayes_error(p_x, eta):.3f}.")
for m in (5, 20, 100, 1000):
    points = rng.choice(5, size=m, p=p_x)
    index, risk = pac.erm(H[:, points], rng.binomial(1, eta[points]), zero_one)
    print(f"m = {m}: sample error {risk:.3f}, true error {pac.true_risk(H[index], joint, zero_one):.3f}")

# %% [markdown]
# ## The memoriser
#
# Every papaya on this island is tasty.

# %%
rng = np.random.default_rng(0)
everywhere = np.array([0.0, 1.0, 0.0, 1.0])
seen, unseen = pac_tools.papayas(200, everywhere, rng), pac_tools.papayas(1000, everywhere, rng)
for name, (points, labels) in {"the sample": seen, "new papayas": unseen}.items():
    memorised = np.mean(pac.memorise(*seen, points) != labels)
    boxed = np.mean(pac.predict_rectangle(pac.fit_rectangle(*seen), points) != labels)
    print(f"Error on {name}: memoriser {memorised:.3f}, rectangle {boxed:.3f}")

# %% [markdown]
# ## Rectangles

# %%
fits = []
for m in (20, 60, 300):
    points, labels = pac_tools.papayas(m, pac_tools.TASTY, np.random.default_rng(1))
    rectangle = pac.fit_rectangle(points, labels)
    fits.append((points, labels, rectangle, pac.rectangle_error(rectangle, pac_tools.TASTY)))
pac_plots.papayas(pac_tools.TASTY, fits)
plt.show()

# %% [markdown]
# ## The bound against the observed failure rate
#
# The domain is a 5 by 5 grid, and the class is its 225 rectangles.

# %%
rng = np.random.default_rng(0)
H, f, p_x = pac_tools.grid_problem()
epsilon, delta, ms = 0.1, 0.05, list(range(10, 101, 10))
rates = [pac.failure_rate(H, f, p_x, m, epsilon, 2000, rng) for m in ms]
bounds = [pac.failure_bounds(len(H), m, epsilon) for m in ms]
pac_plots.failure(ms, rates, bounds, delta, pac.realisable_sample_size(len(H), epsilon, delta))
plt.show()

# %% [markdown]
# ## The price of noise
#
# A million hypotheses, and 95% confidence.

# %%
epsilons = np.geomspace(0.005, 0.5, 20)
realisable = [pac.realisable_sample_size(10**6, epsilon, 0.05) for epsilon in epsilons]
agnostic = [pac.agnostic_sample_size(10**6, epsilon, 0.05) for epsilon in epsilons]
pac_plots.sample_sizes(epsilons, realisable, agnostic)
plt.show()

# %% [markdown]
# ## Stumps on Spambase
#
# Samples are drawn from the 4,601 emails with replacement, so the error on all of them is the true error.
# This cell takes seconds if your stumps use array operations over the emails, and minutes if they loop.

# %%
rng = np.random.default_rng(0)
ms, results = [30, 100, 300, 1000, 3000], np.zeros((5, 8, 4))
for size, repeat in np.ndindex(5, 8):
    X_train, y_train = pac_tools.draw(X, y, ms[size], rng)
    gap, bound = pac.gap_and_bound(X_train, y_train, X, y, pac_tools.THRESHOLDS, 0.05)
    j, theta, s = pac.best_stump(X_train, y_train, pac_tools.THRESHOLDS)
    errors = [np.mean(np.where(A[:, j] >= theta, s, -s) != b) for A, b in [(X_train, y_train), (X, y)]]
    results[size, repeat] = gap, bound, *errors
print(f"The last stump predicts {s} when {names[j]} >= {theta:g}. Its true error is {errors[1]:.3f}.")
pac_plots.spam(ms, results)
plt.show()

# %% [markdown]
# ## The challenge
#
# Grading uses the same measure on other draws.

# %%
print(f"Error: {pac_tools.challenge_error(pac.guess_rectangle, np.random.default_rng(0)):.3f}")

# %% [markdown]
# ## Your own island
#
# Set `MY_SEED` to six digits of your own choosing. This cell saves `my_plot.png` for `reading_bounds`.

# %%
MY_SEED = 0

rng, ms = np.random.default_rng(MY_SEED), [10, 20, 40, 80, 160, 320, 640, 1280]
target, errors = pac_tools.island(rng), np.zeros((len(ms), 200))
for size, trial in np.ndindex(errors.shape):
    rectangle = pac.fit_rectangle(*pac_tools.papayas(ms[size], target, rng))
    errors[size, trial] = pac.rectangle_error(None if rectangle is None else np.array(rectangle), target)
for m, row in zip(ms, errors):
    print(f"m = {m}: median {np.median(row):.4f}, 95th percentile {np.quantile(row, 0.95):.4f}")
promised = [pac.realisable_epsilon(2**256, m, 0.05) for m in ms]
pac_plots.percentiles(ms, errors, promised, f"The target {target.round(2)}, seed {MY_SEED}")
plt.savefig("my_plot.png")
plt.show()
