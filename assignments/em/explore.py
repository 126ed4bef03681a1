# %% [markdown]
# # k-means and EM: experiments
#
# Run the first cell, then any other.
# The penguins have four measures. Plots show bill length across and bill depth up.

# %%
import em
import em_challenge
import em_plots
import em_tools
import matplotlib.pyplot as plt
import numpy as np

MY_SEED = 0  # Set your own for the written question `reading_clusters`.
X, species = em_tools.load_penguins()


def draw_starts(points, K, count):
    rng = np.random.default_rng(MY_SEED)
    return np.array([em.kmeans_plus_plus(points, K, rng) for _ in range(count)])


def agreement(truth, labels):
    return f"ARI {em_tools.adjusted_rand_index(truth, labels):.3f}"


# %% [markdown]
# ## k-means, step by step
#
# Two of the measures, and a poor start: the first three penguins.

# %%
bills = X[:, :2]
runs = [em.kmeans(bills, bills[:3], t) for t in range(13)]
*axes, last = em_plots.panels("kmeans_steps", 2, 3)
for ax, t in zip(axes, (0, 1, 2, 4, 12)):
    centres, labels = runs[t]
    em_plots.clusters(ax, bills, labels, f"step {t}")
    em_plots.centres(ax, centres)
em_plots.curve(last, [em.cost(bills, labels, centres) for centres, labels in runs], "cost")
plt.show()

# %% [markdown]
# ## Local minima
#
# Five far groups, and 200 starts of each kind. How often does a single run find all five?

# %%
rng = np.random.default_rng(MY_SEED)
groups = np.repeat([[0, 0], [20, 0], [0, 20], [20, 20], [40, 10]], [60, 20, 20, 10, 10], axis=0)
points = groups + rng.normal(size=groups.shape)
uniform = np.array([rng.permutation(points)[:5] for _ in range(200)])
ends = {}
for name, starts in {"uniform starts": uniform, "k-means++": draw_starts(points, 5, 200)}.items():
    runs = [em.kmeans(points, start, 100) for start in starts]
    ends[name] = np.array([em.cost(points, labels, centres) for centres, labels in runs])
    print(f"{name}: {np.mean(ends[name] < 500):.0%} of the runs find all five groups.")
left, middle, right = em_plots.panels("local_minima", 1, 3)
for ax, name, starts in [(left, "one run", uniform[:1]), (middle, "best of 20", uniform[:20])]:
    centres, labels = em.best_kmeans(points, starts, 100)
    em_plots.clusters(ax, points, labels, f"{name}: cost {em.cost(points, labels, centres):,.0f}")
    em_plots.centres(ax, centres)
right.hist(list(ends.values()), label=list(ends))
right.set(xlabel="final cost", ylabel="runs")
right.legend()
plt.show()

# %% [markdown]
# ## EM, step by step
#
# Three round components of equal weight, each on a penguin. Try other rows, such as the first three.

# %%
bills = X[:, :2]
start = np.ones(3) / 3, bills[[0, 160, 300]], np.array([np.eye(2)] * 3)
*axes, last = em_plots.panels("em_steps", 2, 3)
for ax, t in zip(axes, (0, 1, 5, 10, 30)):
    model, history = em.fit_mixture(bills, start, t, 1e-6)
    em_plots.clusters(ax, bills, em.classify(bills, model), f"step {t}")
    em_plots.ellipses(ax, model)
em_plots.curve(last, np.divide(history, len(bills)), "log-likelihood per penguin")
print(f"The smallest change in one step is {np.diff(history).min():+.1e}.")
plt.show()

# %% [markdown]
# ## Clusters that k-means cannot find
#
# Each method gets twenty starts, and keeps the run that is best by its own objective. The adjusted Rand
# index (ARI) is 1 for the true clusters, and near 0 for a guess.

# %%
axes = em_plots.panels("shapes", 2, 2)
for shape, left, right in [(em_tools.stripes, *axes[:2]), (em_tools.core_and_halo, *axes[2:])]:
    points, truth = shape(np.random.default_rng(MY_SEED))
    starts = draw_starts(points, 2, 20)
    centres, labels = em.best_kmeans(points, starts, 100)
    em_plots.clusters(left, points, labels, f"k-means: {agreement(truth, labels)}")
    em_plots.centres(left, centres)
    round_starts = [(np.full(2, 0.5), start, np.array([np.eye(2)] * 2)) for start in starts]
    models = [em.fit_mixture(points, start, 60, 1e-6)[0] for start in round_starts]
    model = models[np.argmax([em.log_likelihood(points, model) for model in models])]
    labels = em.classify(points, model)
    em_plots.clusters(right, points, labels, f"EM: {agreement(truth, labels)}")
    em_plots.ellipses(right, model)
plt.show()

# %% [markdown]
# ## A component that collapses
#
# One component starts narrow, on a single penguin. Watch the log-likelihood as the floor falls.

# %%
start = np.array([0.99, 0.01]), np.array([np.zeros(4), X[0]]), np.array([np.eye(4), 1e-4 * np.eye(4)])
for floor in (1e-4, 1e-8, 1e-12, 1e-16):
    (weights, _, _), history = em.fit_mixture(X, start, 5, floor)
    print(f"floor {floor:.0e}: it holds {weights[1] * len(X):.2f} penguins; log-likelihood {history[-1]:.1f}")

# %% [markdown]
# ## The three species
#
# Both methods use all four measures, and neither sees the species.

# %%
starts = draw_starts(X, 3, 30)
centres, labels = em.best_kmeans(X, starts, 100)
model = em.cluster(X, starts, 30, 1e-6)
found = em.classify(X, model)
left, middle, right = em_plots.panels("penguins", 1, 3)
em_plots.clusters(left, X, species, "the species")
left.legend(
    em_tools.SPECIES, fontsize="small", ncols=3, columnspacing=0.5, handletextpad=0, loc="lower center"
)
left.set(xlabel="bill length", ylabel="bill depth")
em_plots.clusters(middle, X, em_plots.recoloured(labels, species), f"k-means: {agreement(species, labels)}")
em_plots.centres(middle, centres)
em_plots.clusters(right, X, em_plots.recoloured(found, species), f"EM: {agreement(species, found)}")
em_plots.ellipses(right, model)
print(f"Log-likelihood per penguin: {em.log_likelihood(X, model) / len(X):.3f}")
plt.show()

# %% [markdown]
# ## How many components?
#
# Fit to 170 penguins, and measure the log-likelihood per penguin on them and on the other 172.

# %%
train, test = np.split(np.random.default_rng(MY_SEED).permutation(X), [170])
curves = []
for K in range(1, 9):
    model = em.cluster(train, draw_starts(train, K, 10), 50, 1e-3)
    scores = [em.log_likelihood(part, model) / len(part) for part in (train, test)]
    print(f"K = {K}: training {scores[0]:.3f}, held out {scores[1]:.3f}")
    curves.append(scores)
_, ax = plt.subplots(num="components", figsize=(6, 3.5), layout="constrained")
ax.plot(range(1, 9), curves, "o-", label=["training", "held out"])
ax.set(xlabel="K", ylabel="log-likelihood per penguin")
ax.legend()
plt.savefig("my_plot.png")
plt.show()

# %% [markdown]
# ## With the labels known
#
# Gaussian discriminant analysis, on the same split.

# %%
train, test = np.split(np.random.default_rng(MY_SEED).permutation(len(X)), [170])
model = em.fit_gda(X[train], species[train], 3, 1e-6)
print(f"Held-out accuracy: {np.mean(np.equal(em.classify(X[test], model), species[test])):.3f}")

# %% [markdown]
# ## The challenge
#
# Your excess loss, on three sets of five problems. Lower is better.

# %%
for rng in np.random.default_rng(MY_SEED).spawn(3):
    print(f"{em_challenge.excess_loss(em.best_mixture, em.log_likelihood, rng):.3f}")
