# %% [markdown]
# # Information, trees and ensembles: experiments
#
# Run the first cell, then any other.
#
# Nearly all the time goes on `best_split`. With the vectorised sweep of the handout, each cell takes seconds.
# With a loop over thresholds, the ensembles take minutes: be patient, or lower `N_EMAILS`. Raise it to 4601
# to use every email.

# %%
import matplotlib.pyplot as plt
import numpy as np
import trees
import trees_plots
import trees_tools

N_EMAILS = 1000

all_X, all_y, names = trees_tools.load_spambase()
chosen = np.random.default_rng(0).permutation(len(all_y))[:N_EMAILS]
X, y = all_X[chosen], all_y[chosen]
folds = trees_tools.make_folds(len(y), 5, np.random.default_rng(1))
train, test = folds >= 2, folds < 2


def error(labels, truth):
    return np.mean(np.not_equal(labels, truth))


# %% [markdown]
# ## Entropy and gain
#
# Which single question tells most about an email?

# %%
attributes, waited = trees_tools.restaurant()
for name, values in attributes.items():
    print(f"{name} tells {abs(trees.information_gain(values, waited)):.3f} bits.")
entropies = [trees.entropy((np.arange(100) < k).astype(int)) for k in range(101)]
curves = {}
for name in ("charExclamation", "charDollar", "free", "will"):
    column = X[:, names.index(name)]
    thresholds = np.unique(column)
    curves[name] = thresholds, [trees.information_gain(column <= t, y) for t in thresholds]
trees_plots.information(np.linspace(0, 1, 101), entropies, curves)
plt.show()

# %% [markdown]
# ## A spam filter that you can read

# %%
tree = trees.grow_tree(X[train], y[train], 2)
print(trees_tools.describe(tree, names))
print(f"Held-out error: {error(trees.predict_tree(tree, X[test]), y[test]):.3f}")

# %% [markdown]
# ## What a tree draws
#
# The true class is a disc, and 15% of the training labels are flipped.

# %%
rng, grid = np.random.default_rng(2), trees_plots.grid()
points, labels = trees_tools.disc(300, 0.15, rng)
panels = {
    title: trees.predict_tree(trees.grow_tree(points, labels, depth), grid)
    for title, depth in [("depth 2", 2), ("depth 5", 5), ("no limit", None)]
}
members, _ = trees.bag_trees(points, labels, 25, None, rng)
panels["25 bagged, no limit"] = trees.predict_ensemble(members, grid)
trees_plots.regions(points, labels, trees_tools.CENTRE, trees_tools.RADIUS, panels)
plt.show()

# %% [markdown]
# ## Depth against overfitting
#
# The same trees are grown on the emails as they are, and with a fifth of the training labels flipped.

# %%
depths, curves = [0, 1, 2, 3, 4, 6, 8, 12, 16, 24], {}
flipped = y[train] ^ (np.random.default_rng(3).random(train.sum()) < 0.2)
for name, labels in [("true labels", y[train]), ("20% flipped", flipped)]:
    grown = [trees.grow_tree(X[train], labels, depth) for depth in depths]
    curves[name] = (
        [error(trees.predict_tree(tree, X[train]), labels) for tree in grown],
        [error(trees.predict_tree(tree, X[test]), y[test]) for tree in grown],
    )
    print(f"{name:12}{'training':>10}{'held out':>10}")
    for depth, training, held_out in zip(depths, *curves[name]):
        print(f"  depth {depth:<4}{training:10.3f}{held_out:10.3f}")
trees_plots.depth_curves(depths, curves)
plt.show()

# %% [markdown]
# ## How much does a bootstrap sample miss?

# %%
rng = np.random.default_rng(4)
for N in (2, 10, 1000):
    missed = np.mean([1 - len(np.unique(trees.bootstrap(N, rng))) / N for _ in range(500)])
    print(f"N = {N}: {missed:.3f} of the rows are missed, predicted {(1 - 1 / N) ** N:.3f}")

# %% [markdown]
# ## Error against the number of trees
#
# The first few trees of an ensemble are an ensemble too, so each is grown only once.

# %%
rng, sizes, curves = np.random.default_rng(5), list(range(1, 26, 2)), {}
ensembles = {
    "bagging": trees.bag_trees(X[train], y[train], 25, None, rng),
    "forest": trees.random_forest(X[train], y[train], 25, None, 7, rng),
}
for name, (members, samples) in ensembles.items():
    curves[name] = (
        [error(trees.predict_ensemble(members[:B], X[test]), y[test]) for B in sizes],
        [trees.oob_error(members[:B], np.asarray(samples)[:B], X[train], y[train]) for B in sizes],
    )
    wrong = np.array([np.not_equal(trees.predict_tree(tree, X[test]), y[test]) for tree in members])
    correlation = np.corrcoef(wrong)[np.triu_indices(25, 1)].mean()
    print(f"{name}: a member's error is {wrong.mean():.3f}; members' errors correlate {correlation:.2f}")
    for B, held_out, out_of_bag in zip(sizes, *curves[name]):
        if B in (3, 5, 11, 25):
            print(f"  {B:2} trees: held-out error {held_out:.3f}, out-of-bag error {out_of_bag:.3f}")
one_tree = error(trees.predict_tree(trees.grow_tree(X[train], y[train], None), X[test]), y[test])
trees_plots.ensemble_curves(sizes, one_tree, curves)
plt.show()

# %% [markdown]
# ## Bias and variance, measured
#
# Synthetic data lets us draw 15 training sets, and compare the predictions with labels that have no noise.

# %%
rng, learners = np.random.default_rng(6), {}
points, truth = trees_tools.disc(400, 0.0, rng)
training_sets = [trees_tools.disc(250, 0.15, rng) for _ in range(15)]
for depth in (1, 2, 4, 6, None):
    grown = [trees.grow_tree(*data, depth) for data in training_sets]
    learners[f"depth {depth}" if depth else "no limit"] = [trees.predict_tree(tree, points) for tree in grown]
bags = [trees.bag_trees(*data, 15, None, rng)[0] for data in training_sets]
learners["15 bagged,\nno limit"] = [trees.predict_ensemble(members, points) for members in bags]
parts = {name: trees.bias_variance(np.array(rows, float), 1.0 * truth) for name, rows in learners.items()}
trees_plots.decomposition(parts)
plt.show()

# %% [markdown]
# ## Five folds
#
# A forest that draws all 57 features is plain bagging, and is much the slowest here.

# %%
rng = np.random.default_rng(7)
results = {"always not spam": [np.mean(y[folds == k] == 0) for k in range(5)], "one tree": []}
for k in range(5):
    tree = trees.grow_tree(X[folds != k], y[folds != k], None)
    results["one tree"].append(1 - error(trees.predict_tree(tree, X[folds == k]), y[folds == k]))
for name, n_features in [("a forest of 25", 7), ("25 bagged", 57)]:
    results[name], _ = trees.cross_validate(X, y, folds, 25, None, n_features, rng)
for name, accuracies in results.items():
    print(f"{name}: accuracy {np.mean(accuracies):.3f}, from {min(accuracies):.3f} to {max(accuracies):.3f}")

# %% [markdown]
# ## The challenge
#
# Grading uses the same measure on other draws.

# %%
accuracy = trees_tools.challenge_accuracy(trees.small_tree, trees.predict_tree, np.random.default_rng(0))
print(f"Accuracy: {accuracy:.3f}")

# %% [markdown]
# ## Your own noisy emails
#
# Set `MY_SEED` to six digits of your own choosing. It picks 400 training emails, and the share of their
# labels to flip. All the other emails are held out. This cell saves `my_plot.png` for `reading_spam`.

# %%
MY_SEED = 0

rng, depths = np.random.default_rng(MY_SEED), [0, 1, 2, 3, 4, 6, 8, 12, 16, 24]
seen, unseen = np.split(rng.permutation(len(all_y)), [400])
share = rng.integers(10, 31) / 100
noisy = all_y[seen] ^ (rng.permutation(400) < 400 * share)
grown = [trees.grow_tree(all_X[seen], noisy, depth) for depth in depths]
training = [error(trees.predict_tree(tree, all_X[seen]), noisy) for tree in grown]
held_out = [error(trees.predict_tree(tree, all_X[unseen]), all_y[unseen]) for tree in grown]
for depth, on_seen, on_unseen in zip(depths, training, held_out):
    print(f"{share:.0%} flipped, depth {depth}: training {on_seen:.3f}, held out {on_unseen:.3f}")
trees_plots.depth_curves(depths, {f"{share:.0%} flipped": (training, held_out)}, "my depths")
plt.title(f"Seed {MY_SEED}")
plt.savefig("my_plot.png")
plt.show()
