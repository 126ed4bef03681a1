# %% [markdown]
# # Fairness: experiments
#
# Run the first cell, then any other.

# %%
import lfr
import matplotlib.pyplot as plt
import numpy as np
from lfr_audit import auc, neighbour_scores
from lfr_challenge import audited_accuracy
from lfr_plots import draw_bars, draw_calibration, draw_groups, draw_head, draw_trade_off
from lfr_tools import load_adult, load_german, split, start, with_ones

MY_SEED = 0  # Set your own for the written question `audit`.
adult, adult_test = load_adult()
train, validation = split(adult, [3000, 10000], np.random.default_rng(MY_SEED))
test = adult_test.X, adult_test.t, adult_test.s


def choose_aloud(weights, accuracies, gaps, limit):
    """The index that your `choose` picks. Says whether that model meets the limit."""
    chosen = lfr.choose(accuracies, gaps, limit)
    if gaps[chosen] <= limit:
        print(f"Chosen: lambda_d = {weights[chosen]}, the most accurate with discrimination at most {limit}.")
    else:
        print(f"No model has discrimination at most {limit}. Falling back on lambda_d = {weights[chosen]}.")
    return chosen


def logistic(X, t, X_new):
    """The baseline's probabilities for X_new. Needs the `logistic` question."""
    scores = with_ones(X_new) @ lfr.fit_logistic(with_ones(X), t, 1 / len(X))
    return (1 + np.tanh(scores / 2)) / 2


# %% [markdown]
# ## Dropping the sensitive column
#
# Audit logistic regression with and without sex as a feature. Then try to recover sex from the rest.

# %%
(X, t, s), (X_test, t_test, s_test) = train, test
gaps = {}
for name, seen, new in [
    ("with sex", np.column_stack([X, s]), np.column_stack([X_test, s_test])),
    ("without sex", X, X_test),
]:
    said = 1.0 * (logistic(seen, t, new) >= 0.5)
    gaps[name] = [lfr.discrimination(said, s_test), *lfr.error_gaps(said, t_test, s_test)]
    print(f"{name}: accuracy {np.mean(said == t_test):.3f}")

guessed = {"no features": np.mean(s_test == 0)}
for prefix in ["marital_status", "occupation", "relationship", ""]:
    keep = [name.startswith(prefix) for name in adult.names]
    guessed[prefix or "all features"] = np.mean((logistic(X[:, keep], s, X_test[:, keep]) >= 0.5) == s_test)

_, (left, right) = plt.subplots(1, 2, num="proxies", figsize=(9.5, 3.6), layout="constrained")
criteria = ["demographic parity", "equal opportunity", "equalised odds", "subgroup accuracy"]
draw_bars(left, criteria, gaps, "gap between the sexes")
draw_bars(right, list(guessed), {"": list(guessed.values())}, "accuracy in guessing sex")
plt.show()

# %% [markdown]
# ## Calibrated, and far from parity
#
# Compare the discrimination of the probabilities with that of the targets themselves.

# %%
X_test, t_test, s_test = test
y = logistic(*train[:2], X_test)
print("weak and strong calibration gaps:", np.round(lfr.calibration_gaps(y, t_test, s_test, 5), 3))
print(
    f"discrimination of y {lfr.discrimination(y, s_test):.3f}, of t {lfr.discrimination(t_test, s_test):.3f}"
)

_, ax = plt.subplots(num="calibration", figsize=(5, 3.8), layout="constrained")
draw_calibration(ax, y, t_test, {"men": s_test == 0, "women": s_test == 1}, 5)
plt.show()

# %% [markdown]
# ## Two heads
#
# The handout's counterexample. The groups have the same mean memberships, so the parity loss is 0.

# %%
r, w = np.linspace(0, 1, 101), np.array([5.0, -2.0])
_, axes = plt.subplots(1, 2, num="heads", figsize=(9, 3.5), sharey=True, layout="constrained")
for ax, (title, head) in zip(axes, [("Sigmoid head", lfr.predict), ("Linear head", lfr.predict_linear)]):
    y = np.asarray(head(np.column_stack([r, 1 - r]), w))
    draw_head(ax, r, y, title)
    people, groups = y[[0, 100, 50]], np.array([0, 0, 1])
    print(
        f"{title}: discrimination after thresholding {lfr.discrimination(1.0 * (people >= 0.5), groups):.3f}"
    )
axes[0].set_ylabel("prediction")
axes[1].legend(loc="lower right")
plt.show()

# %% [markdown]
# ## The trade-off on Adult
#
# Fit a model for each parity weight, choose one on the validation set, and only then look at the test part.

# %%
weights, beta = [0, 1, 2, 4, 7, 10, 30], 0.2
mu, w = start(*train[:2], 10, np.random.default_rng(MY_SEED + 1))
results = lfr.trade_off(train, validation, mu, w, beta, [(0.01, 1.0, weight) for weight in weights])
accuracies, gaps = np.array([result[2:] for result in results]).T
print("lambda_d  accuracy  discrimination  L_p on train  L_d on train")
for weight, (*fitted, accuracy, gap) in zip(weights, results):
    _, prediction, parity = lfr.lfr_losses(*train, *map(np.asarray, fitted), beta)
    print(f"{weight:8}{accuracy:10.3f}{gap:16.3f}{prediction:14.3f}{parity:14.4f}")
chosen = choose_aloud(weights, accuracies, gaps, 0.02)

X_test, t_test, s_test = test
mu, w = map(np.asarray, results[chosen][:2])
R = np.asarray(lfr.memberships(X_test, mu, beta))
print("\nOn the test part:")
print(f"{'':22}accuracy  gap in y  gap in decisions  consistency")
for name, y in [
    ("logistic regression", logistic(*train[:2], X_test)),
    ("LFR, sigmoid head", np.asarray(lfr.predict(R, w))),
    ("LFR, linear head", np.asarray(lfr.predict_linear(R, w))),
    ("majority class", np.zeros(len(t_test))),
]:
    said = 1.0 * (y >= 0.5)
    print(
        f"{name:22}{np.mean(said == t_test):8.3f}{lfr.discrimination(y, s_test):10.3f}"
        f"{lfr.discrimination(said, s_test):18.3f}{lfr.consistency(X_test[:1000], y[:1000], 5):13.3f}"
    )

_, ax = plt.subplots(num="tradeoff", figsize=(7.5, 4), layout="constrained")
draw_trade_off(ax, weights, accuracies, gaps, np.mean(validation[1] == 0), chosen)
plt.show()

# %% [markdown]
# ## The audit
#
# Two auditors learn to guess sex from the validation set, and are scored on 5,000 people of the test part.

# %%
X_known, _, s_known = validation
X_new, s_new = test[0][:5000], test[2][:5000]
descriptions = {"the features": (X_known, X_new)}
for weight in [0, 7]:
    first = start(*train[:2], 10, np.random.default_rng(MY_SEED + 1))
    mu = np.asarray(lfr.fit_lfr(*train, *first, 0.2, (0.01, 1.0, weight))[0])
    descriptions[f"LFR, λ_d = {weight}"] = [np.asarray(lfr.memberships(X, mu, 0.2)) for X in (X_known, X_new)]

found = {"logistic regression": [], "nearest neighbours": []}
for name, (known, new) in descriptions.items():
    found["logistic regression"].append(auc(logistic(known, s_known, new), s_new))
    found["nearest neighbours"].append(auc(neighbour_scores(known, s_known, new), s_new))
    print(f"{name}: " + ", ".join(f"AUC of {auditor} {aucs[-1]:.2f}" for auditor, aucs in found.items()))

_, (left, right) = plt.subplots(1, 2, num="audit", figsize=(9.5, 3.6), layout="constrained")
draw_bars(left, list(descriptions), found, "AUC in guessing sex")
left.axvline(0.5, color="grey", linestyle=":")
R = descriptions["LFR, λ_d = 7"][1]
pairs = [[j, k] for k in range(10) for j in range(k)]
telling = [
    auc(neighbour_scores(R[:2000, pair], s_new[:2000], R[4000:, pair]), s_new[4000:]) for pair in pairs
]
draw_groups(
    right, R[:2000, pairs[np.argmax(telling)]], {"men": s_new[:2000] == 0, "women": s_new[:2000] == 1}
)
right.set(xlabel="membership of one prototype, λ_d = 7", ylabel="membership of another")
plt.savefig("my_plot.png")
plt.show()

# %% [markdown]
# ## German Credit
#
# The same experiment with 1,000 people, of whom 190 are young. Change the seed and see how little is certain.

# %%
rng = np.random.default_rng(MY_SEED)
german_train, german_validation = split(load_german(), [600, 400], rng)
weights = [0, 0.5, 1, 2, 4, 8]
mu, w = start(*german_train[:2], 10, rng)
results = lfr.trade_off(
    german_train, german_validation, mu, w, 0.2, [(0.01, 1.0, weight) for weight in weights]
)
accuracies, gaps = np.array([result[2:] for result in results]).T

X, _, s = german_validation
print(f"The validation set has n_0 = {np.sum(s == 0)} older people and n_1 = {np.sum(s == 1)} young ones.")
print("lambda_d  accuracy  discrimination    q_0    q_1")
for weight, (mu, w, accuracy, gap) in zip(weights, results):
    R = np.asarray(lfr.memberships(X, np.asarray(mu), 0.2))
    said = np.asarray(lfr.predict(R, np.asarray(w))) >= 0.5
    print(f"{weight:8}{accuracy:10.3f}{gap:16.3f}{said[s == 0].mean():7.3f}{said[s == 1].mean():7.3f}")
chosen = choose_aloud(weights, accuracies, gaps, 0.05)

_, ax = plt.subplots(num="german", figsize=(7.5, 4), layout="constrained")
draw_trade_off(ax, weights, accuracies, gaps, german_validation[1].mean(), chosen)
plt.show()

# %% [markdown]
# ## The challenge
#
# Your measure on three problems. Higher is better.

# %%
for rng in np.random.default_rng(MY_SEED).spawn(3):
    measure, accuracy, leak = audited_accuracy(lfr.best_representation, lfr.memberships, rng)
    print(f"{measure:.3f}, from an accuracy of {accuracy:.3f} and a leak of {leak:.3f}")
