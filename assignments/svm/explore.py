# %% [markdown]
# # Margins and duality: experiments
#
# Run the first cell, then any other.

# %%
import matplotlib.pyplot as plt
import numpy as np
import svm
import svm_plots
import svm_tools

tumours, diagnoses = svm_tools.load_cancer()
folds = svm_tools.five_folds(diagnoses, np.random.default_rng(0))

# %% [markdown]
# ## Two losses

# %%
margins = np.linspace(-2, 3, 101)
positive = np.ones_like(margins)
svm_plots.losses(margins, svm.zero_one_losses(margins, positive), svm.hinge_losses(margins, positive))
plt.show()

# %% [markdown]
# ## From a soft margin to a hard one
#
# These classes can be separated. Once no multiplier reaches C, raising C changes nothing, the algebraic
# margin is 1, and the geometric margin is 1 / |w|.

# %%
X, y = svm_tools.blobs(40, 4.5, np.random.default_rng(2))
K, panels = np.array(svm.linear_kernel(X, X)), []
for C in (0.02, 0.3, 10):
    alpha = np.array(svm.solve_dual(K, y, C))
    w, b = np.array(svm.weights(X, y, alpha)), svm.intercept(K, y, alpha, C)
    print(
        f"C = {C}: largest multiplier {alpha.max():.3f}, 1 / |w| = {1 / np.linalg.norm(w):.3f}, "
        f"algebraic margin {svm.algebraic_margin(X, y, w, b):.3f}, "
        f"geometric margin {svm.geometric_margin(X, y, w, b):.3f}"
    )
    panels.append(svm_plots.Panel(f"$C = {C}$", alpha, C, svm_plots.grid(X) @ w + b))
svm_plots.boundaries("margins", X, y, panels)
plt.show()

# %% [markdown]
# ## Two solvers, one problem
#
# The minimum of P lies between any value of G and any value of P. So the dual solver tells you how good the
# primal one is.

# %%
X, y = svm_tools.blobs(40, 2, np.random.default_rng(0))
K = np.array(svm.linear_kernel(X, X))
for C in (0.1, 1, 10):
    w, b = svm.fit_primal(X, y, C)
    alpha = np.array(svm.solve_dual(K, y, C))
    gap = svm.duality_gap(K, y, alpha, svm.intercept(K, y, alpha, C), C)
    print(
        f"C = {C}: fit_primal has P = {svm.primal_objective(X, y, np.array(w), b, C):.4f}; "
        f"solve_dual has G = {svm.dual_objective(K, y, alpha):.4f} "
        f"and a gap of {gap:.2g}, where {0.001 * len(y) * C:g} is allowed"
    )

# %% [markdown]
# ## Kernels
#
# No line separates these rings.

# %%
X, y = svm_tools.rings(70, np.random.default_rng(0))
both, panels = np.vstack([X, svm_plots.grid(X)]), []
for title, values in [
    ("polynomial, degree 2", svm.polynomial_kernel(both, X, 2, 1.0)),
    (r"RBF, $\gamma = 0.5$", svm.rbf_kernel(both, X, 0.5)),
    (r"RBF, $\gamma = 10$", svm.rbf_kernel(both, X, 10.0)),
]:
    K, K_new = np.split(np.array(values), [len(X)])
    alpha = np.array(svm.solve_dual(K, y, 2.0))
    scores = svm.decision_values(K_new, y, alpha, svm.intercept(K, y, alpha, 2.0))
    panels.append(svm_plots.Panel(title, alpha, 2.0, scores))
svm_plots.boundaries("kernels", X, y, panels)
plt.show()

# %% [markdown]
# ## The gap closes
#
# Each sweep pairs up 200 tumours at random and takes one SMO step on every pair. Which of the two
# objectives moves in one direction only?

# %%
rng = np.random.default_rng(0)
rows = folds[0][0][:200]
X, y = (tumours[rows] - tumours[rows].mean(axis=0)) / tumours[rows].std(axis=0), diagnoses[rows]
K, alpha, primal, dual = np.array(svm.rbf_kernel(X, X, 1 / 30)), np.zeros(200), [], []
for _ in range(200):
    dual.append(svm.dual_objective(K, y, alpha))
    b = np.sort(y - K @ (y * alpha))[np.sum(y > 0)]  # the best b, although alpha is not yet optimal
    primal.append(dual[-1] + svm.duality_gap(K, y, alpha, b, 1.0))
    for i, j in rng.permutation(200).reshape(-1, 2):
        alpha = np.array(svm.smo_step(K, y, alpha, i, j, 1.0))
print(f"The gap falls from {primal[0] - dual[0]:.3g} to {primal[-1] - dual[-1]:.2g}.")
svm_plots.closing_gap(primal, dual)
plt.show()

# %% [markdown]
# ## Breast cancer, in five folds
#
# Each fold is scored by a model that was standardised and fitted on the other four. This is the slowest
# cell: it solves 50 problems of 455 points.

# %%
Cs, results = [0.03, 0.1, 0.3, 1, 3], {"linear": [], "RBF": []}
for kernel, gamma in [("linear", None), ("RBF", 1 / 30)]:
    for C in Cs:
        measures = []
        for train, test in folds:
            alpha, b, scores = svm.fit_and_score(tumours[train], diagnoses[train], tumours, C, gamma)
            right = 1 - np.array(svm.zero_one_losses(np.array(scores), diagnoses))
            measures.append([right[train].mean(), right[test].mean(), np.sum(np.array(alpha) > 1e-6 * C)])
        training, held_out, vectors = np.mean(measures, axis=0)
        results[kernel].append([training, held_out, vectors])
        print(f"{kernel}, C = {C}: training {training:.3f}, held out {held_out:.3f}, {vectors:.0f} vectors")
svm_plots.against_c(Cs, results)
plt.show()

# %% [markdown]
# ## Without standardising
#
# The same RBF kernel, with C = 1, on the raw measurements of the first fold.

# %%
train, test = folds[0]
K, K_new = (np.array(svm.rbf_kernel(tumours[rows], tumours[train], 1 / 30)) for rows in (train, test))
y = diagnoses[train]
alpha = np.array(svm.solve_dual(K, y, 1.0))
scores = np.array(svm.decision_values(K_new, y, alpha, svm.intercept(K, y, alpha, 1.0)))
print(f"Standard deviations run from {tumours.std(axis=0).min():.4f} to {tumours.std(axis=0).max():.0f}.")
print(f"{np.mean(K < 0.001):.1%} of the entries of K are below 0.001.")
print(f"{np.sum(alpha > 1e-6)} of the {len(y)} training points are support vectors.")
print(f"Held-out accuracy: {1 - np.mean(svm.zero_one_losses(scores, diagnoses[test])):.3f}")
print(f"Share of benign tumours: {np.mean(diagnoses[test] < 0):.3f}")

# %% [markdown]
# ## The challenge
#
# Grading uses the same measure on other draws.

# %%
print(f"Accuracy: {svm_tools.challenge_accuracy(svm.classify_signals, np.random.default_rng(0)):.3f}")

# %% [markdown]
# ## Your own 60 tumours
#
# Set `MY_SEED` to six digits of your own choosing. It picks the tumours, and two of their measurements.
# This cell saves `my_plot.png` for `reading_cancer`.

# %%
MY_SEED = 0

rng = np.random.default_rng(MY_SEED)
seen, unseen = np.split(rng.permutation(len(diagnoses)), [60])
pair = tumours[:, [rng.choice([0, 7, 20, 22, 27]), rng.choice([1, 4, 8, 21, 24])]]
pair = (pair - pair[seen].mean(axis=0)) / pair[seen].std(axis=0)
X, y, panels = pair[seen], diagnoses[seen], []
for gamma in (0.05, 1.0, 20.0):
    K, K_new, K_grid = (np.array(svm.rbf_kernel(A, X, gamma)) for A in (X, pair, svm_plots.grid(X)))
    alpha = np.array(svm.solve_dual(K, y, 3.0))
    b = svm.intercept(K, y, alpha, 3.0)
    wrong = np.array(svm.zero_one_losses(np.array(svm.decision_values(K_new, y, alpha, b)), diagnoses))
    print(
        f"gamma = {gamma}: {np.sum(alpha > 1e-6)} support vectors, "
        f"training error {wrong[seen].mean():.3f}, held-out error {wrong[unseen].mean():.3f}"
    )
    scores = svm.decision_values(K_grid, y, alpha, b)
    panels.append(svm_plots.Panel(rf"$\gamma = {gamma}$, seed {MY_SEED}", alpha, 3.0, scores))
svm_plots.boundaries("my tumours", X, y, panels)
plt.savefig("my_plot.png")
plt.show()
