# %% [markdown]
# # From Bellman to Q-learning: experiments
#
# Run the first cell, then any experiment whose functions you have written.

# %%
import matplotlib.pyplot as plt
import numpy as np
import qlearning
from qlearning_challenge import mean_regret
from qlearning_plots import draw_policy
from qlearning_tools import (
    Environment,
    as_policy,
    cliff_walk,
    learn_by_counts,
    polynomial_features,
    sample_batch,
    slippery_grid,
)

MY_SEED = 0  # Set your own for the written question `cliff`.
grid, cliff, GAMMA = slippery_grid(), cliff_walk(), 0.95


def tables(world):
    """(P, R, terminal)"""
    return *qlearning.tabulate(world.outcomes), world.terminal


def true_value(world, actions, epsilon=0.0):
    """The expected return from the start, for a walker who explores with probability epsilon."""
    policy = as_policy(actions, 4, epsilon)
    values = np.asarray(qlearning.evaluate_policy(policy, *tables(world), GAMMA))
    return policy[world.start] @ values[world.start]


def best_value(world):
    return np.max(qlearning.value_iteration(*tables(world), GAMMA, 1e-6)[world.start])


# %% [markdown]
# ## 1. A value is an average of returns
#
# A walker acts at random on the slippery grid. Its mean return approaches the value that you compute
# from the tables, with no simulation at all.

# %%
rng = np.random.default_rng(0)
env = Environment(grid, rng, time_limit=1000)
for _ in range(3000):
    env.reset()
    while not any(env.step(rng.integers(4))[2:]):
        pass
sampled = np.array([qlearning.discounted_returns(rewards, GAMMA)[0] for rewards in env.episodes()])
episodes = np.arange(1, len(sampled) + 1)
fig, ax = plt.subplots(num="returns", figsize=(6, 3.5), layout="constrained")
ax.semilogx(episodes, sampled.cumsum() / episodes, label="mean return so far")
ax.axhline(true_value(grid, np.zeros(grid.shape[0], int), epsilon=1.0), color="black", label="exact value")
ax.set(xlabel="episodes", ylabel="discounted return")
ax.legend()
plt.show()

# %% [markdown]
# ## 2. The optimal policy
#
# On slippery ground, one arrow points at the border. What does that buy?

# %%
fig, axes = plt.subplots(1, 2, num="policies", figsize=(9, 4.1), layout="constrained")
for ax, slip in zip(axes, [0.0, 0.2]):
    world = slippery_grid(slip=slip)
    Q = qlearning.value_iteration(*tables(world), GAMMA, 1e-6)
    draw_policy(ax, world.layout, Q, qlearning.greedy_policy(Q), f"slip = {slip}")
plt.show()

# %% [markdown]
# ## 3. The contraction
#
# Each sweep multiplies the largest error by at most the discount. The dashed lines are that bound.

# %%
fig, ax = plt.subplots(num="contraction", figsize=(6.5, 3.8), layout="constrained")
mdp = tables(grid)
for gamma in [0.5, 0.8, 0.95]:
    optimal = np.asarray(qlearning.value_iteration(*mdp, gamma, 1e-11))
    Q, errors = np.zeros(grid.shape), []
    for _ in range(60):
        errors.append(np.abs(Q - optimal).max())
        Q = np.asarray(qlearning.bellman_optimal(Q, *mdp, gamma))
    (line,) = ax.semilogy(errors, label=f"γ = {gamma}")
    ax.semilogy(errors[0] * gamma ** np.arange(60), "--", color=line.get_color())
ax.set(xlabel="sweeps", ylabel="largest error in the table", ylim=(1e-8, 30))
ax.legend()
plt.show()

# %% [markdown]
# ## 4. Learning from a batch
#
# The true value of the greedy policy after 40 rounds of fitted Q-iteration, averaged over 10 batches,
# in an open field and among the holes.

# %%
rng = np.random.default_rng(0)
field, sizes = slippery_grid(["S......"] + ["......."] * 5 + ["......G"]), [30, 100, 300, 1000, 3000]


def fitted_value(world, batch, degree):
    if degree is None:
        Q = qlearning.fitted_q_tabular(batch, *world.shape, GAMMA, 40)
    else:
        features = polynomial_features(world, degree)
        Q = features @ qlearning.fitted_q_linear(batch, features, GAMMA, 0.1, 40)
    return true_value(world, qlearning.greedy_policy(np.asarray(Q)))


fig, axes = plt.subplots(1, 2, num="batch", figsize=(9, 3.8), layout="constrained")
for ax, world, title in zip(axes, [field, grid], ["An open 7 × 7 field", "The grid with holes"]):
    batches = [[sample_batch(world, n, rng) for _ in range(10)] for n in sizes]
    for degree, label in [(None, "a table"), (1, "12 linear features")]:
        scores = [[fitted_value(world, batch, degree) for batch in row] for row in batches]
        ax.semilogx(sizes, np.mean(scores, axis=1), "o-", label=label)
    ax.axhline(best_value(world), color="black", linestyle="--", label="optimal")
    ax.set(title=title, xlabel="transitions in the batch", ylabel="true value of the greedy policy")
ax.legend(loc="lower right")
plt.show()

# %% [markdown]
# ## 5. Regression can diverge
#
# Two states with one action have the features 1 and 2. The batch holds one move from the first to the
# second, with reward 1, and one from the second to itself, with reward 0.

# %%
batch = (np.array([0, 1]), np.array([0, 0]), np.array([1.0, 0.0]), np.array([1, 1]), np.array([False, False]))
features, rounds = np.array([[[1.0]], [[2.0]]]), range(1, 41)
fig, ax = plt.subplots(num="divergence", figsize=(6, 3.5), layout="constrained")
for gamma in [0.7, 0.8, 0.9, 0.95]:
    weights = [qlearning.fitted_q_linear(batch, features, gamma, 1e-9, k)[0] for k in rounds]
    ax.semilogy(rounds, weights, label=f"γ = {gamma}")
ax.set(xlabel="rounds", ylabel="the weight")
ax.legend()
plt.show()

# %% [markdown]
# ## 6. Q-learning on the cliff
#
# The learner finds the shortest path, yet its own episodes stay worse than that path. Try other values
# of `epsilon`.

# %%
rng, epsilon = np.random.default_rng(0), 0.1
Q, greedy, earned = np.zeros(cliff.shape), [], []
for _ in range(30):
    env = Environment(cliff, rng, time_limit=200)
    Q = np.asarray(qlearning.q_learning(env, Q, 400, 0.5, epsilon, GAMMA, rng))
    actions = qlearning.greedy_policy(Q)
    greedy.append(true_value(cliff, actions))
    earned.append(np.mean([qlearning.discounted_returns(rewards, GAMMA)[0] for rewards in env.episodes()]))
steps = 400 * np.arange(1, 31)
fig, (top, bottom) = plt.subplots(2, 1, num="cliff", figsize=(7.5, 6), layout="constrained")
draw_policy(top, cliff.layout, Q, actions, "The learned table and its greedy policy")
bottom.plot(steps, greedy, label="true value of the greedy policy")
bottom.plot(steps, earned, ".-", label="mean return while learning")
bottom.axhline(best_value(cliff), color="black", linestyle="--", label="optimal")
bottom.set(xlabel="steps", ylabel="discounted return")
fig.legend(loc="outside lower center", ncols=3)
plt.show()

careful = np.where(np.arange(48) % 12 == 11, 2, np.where(np.arange(48) < 12, 1, 0))  # by the top row
print(f"{'':16}{'greedy':>8}{'exploring':>11}")
for name, route in [("learned route", actions), ("by the top row", careful)]:
    print(f"{name:16}{true_value(cliff, route):8.2f}{true_value(cliff, route, epsilon):11.2f}")

# %% [markdown]
# ## 7. How much to explore
#
# The true value of the greedy policy on the grid with no slipping, averaged over five runs. A learner
# that starts out gloomy needs many random actions to find the goal. A hopeful one tries everything anyway.

# %%
rng, world = np.random.default_rng(0), slippery_grid(slip=0.0)
fig, axes = plt.subplots(1, 2, num="exploration", figsize=(9, 3.8), sharey=True, layout="constrained")
for ax, start in zip(axes, [-5.0, 10.0]):
    for epsilon, style in [(0.0, "s-"), (0.3, ".--"), (1.0, "o-")]:
        scores = np.zeros((5, 10))
        for run in range(5):
            Q = np.full(world.shape, start)
            for stage in range(10):
                Q = qlearning.q_learning(Environment(world, rng), np.array(Q), 500, 0.5, epsilon, GAMMA, rng)
                scores[run, stage] = true_value(world, qlearning.greedy_policy(np.array(Q)))
        ax.plot(500 * np.arange(1, 11), scores.mean(axis=0), style, label=f"ε = {epsilon}")
    ax.axhline(best_value(world), color="black", linestyle="--", label="optimal")
    ax.set(title=f"Every entry starts at {start:g}", xlabel="steps", ylabel="true value of the greedy policy")
ax.legend()
plt.show()

# %% [markdown]
# ## 8. When Q-learning converges
#
# Four learners on the slippery grid, each for 300,000 steps. Here n counts the updates of the pair in hand.
# The error is the root mean square of max Q - max Q* over the live states. This takes a little while.

# %%
optimal = np.max(qlearning.value_iteration(*tables(grid), GAMMA, 1e-6), axis=1)
steps = np.unique(np.geomspace(1000, 300_000, 40).astype(int))
fig, (left, right) = plt.subplots(1, 2, num="convergence", figsize=(9.5, 4.2), layout="constrained")
for label, step_size, epsilon in [
    ("α = 0.05, ε = 0.3", lambda n: 0.05, 0.3),
    ("α = 1/n, ε = 0.3", lambda n: 1 / n, 0.3),
    ("α = 5/(4 + n), ε = 0", lambda n: 5 / (4 + n), 0.0),
    ("α = 5/(4 + n), ε = 0.3", lambda n: 5 / (4 + n), 0.3),
]:
    snapshots = learn_by_counts(
        qlearning, grid, step_size, epsilon, GAMMA, steps, np.random.default_rng(MY_SEED)
    )
    errors = [np.sqrt(np.mean((Q.max(axis=1) - optimal)[~grid.terminal] ** 2)) for Q in snapshots]
    values = [true_value(grid, qlearning.greedy_policy(Q)) for Q in snapshots]
    left.loglog(steps, errors, label=label)
    right.semilogx(steps, values)
    print(f"{label:22} final error {errors[-1]:.2f}, final value {values[-1]:.2f}")
right.axhline(best_value(grid), color="black", linestyle="--", label="optimal")
left.set(xlabel="steps", ylabel="error of the learned values")
right.set(xlabel="steps", ylabel="true value of the greedy policy", ylim=(-2.5, 1.5))
left.set_yticks([0.2, 0.5, 1, 2, 5], [0.2, 0.5, 1, 2, 5])
left.minorticks_off()
fig.legend(loc="outside lower center", ncols=5, fontsize=9)
plt.savefig("my_plot.png")
plt.show()

# %% [markdown]
# ## 9. The challenge
#
# Your regret, on three sets of 16 worlds. Lower is better.

# %%
for rng in np.random.default_rng(MY_SEED).spawn(3):
    print(f"{mean_regret(qlearning.best_policy, qlearning, rng):.3f}")
