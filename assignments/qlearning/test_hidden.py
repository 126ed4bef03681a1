"""Checks on random MDPs and relabelled gridworlds.

Only the counts of actions are left to chance. They go through `frequencies` five times in all, so a
right answer loses a point with probability under 5e-9. Online runs are replayed from their logs, and
a run that follows the algorithm passes however unlucky it was. A submission takes 3,360 remote steps.
"""

from dataclasses import replace
from itertools import product

import numpy as np
from qlearning_challenge import mean_regret
from qlearning_forms import small_mdp
from qlearning_tools import Environment, World, as_policy, cliff_walk, gridworld, sample_batch, slippery_grid

from autograder.checkkit import (
    Failure,
    Remote,
    array,
    at_least,
    close,
    equal,
    frequencies,
    integers,
    keeps_arguments,
    require,
)


def random_mdp(rng, S, A, n_terminal, mean_reward=0.0):
    """(P, R, terminal). Terminal states have ordinary rows, which a right answer ignores."""
    terminal = rng.permutation(S) < n_terminal
    return rng.dirichlet(np.full(S, 0.7), size=(S, A)), rng.normal(mean_reward, 2, size=(S, A)), terminal


def random_world(rng, S, A, n_terminal):
    """Every action has four outcomes, with repeats, and the first stays alive."""
    terminal = rng.permutation(S) < n_terminal
    alive = np.flatnonzero(~terminal)

    def outcomes():
        arrivals = [int(rng.choice(alive)), *rng.integers(S, size=3).tolist()]
        return list(zip(rng.dirichlet(np.full(4, 3)).tolist(), arrivals, rng.normal(-1, 3, 4).tolist()))

    return World([[outcomes() for _ in range(A)] for _ in range(S)], terminal, int(rng.choice(alive)))


def test_returns__random_episodes(student, reference, rng):
    """matches on episodes with gains and losses"""
    for length, gamma in [(7, 0.9), (30, 0.6), (1, 0.8), (250, 0.99)]:
        rewards = rng.normal(1, 3, length)
        close(student.discounted_returns(rewards, gamma), reference.discounted_returns(rewards, gamma))


def test_returns__small_discounts(student, reference, rng):
    """handles a discount of 0, and an episode so long that its powers underflow"""
    for length, gamma in [(5, 0.0), (400, 0.1)]:
        rewards = rng.normal(-2, 3, length)
        close(student.discounted_returns(rewards, gamma), reference.discounted_returns(rewards, gamma))


def test_model__random_outcomes(student, reference, rng):
    """matches on random lists of outcomes"""
    for S, A, n_terminal in [(3, 5, 1), (6, 2, 1), (1, 3, 0), (2, 1, 0)]:
        outcomes = random_world(rng, S, A, n_terminal).outcomes
        close(student.tabulate(outcomes), reference.tabulate(outcomes))


def test_model__gridworlds(student, reference, rng):
    """matches on the slippery grid, the cliff and a corridor"""
    # In the corridor, both slips are the very same outcome, and nothing leads to the last state.
    corridor = gridworld(["S.GC"], 0.3, {"S": -1.0, ".": -2.0, "G": 5.0, "C": -9.0})
    for world in [slippery_grid(slip=float(rng.uniform(0.1, 0.5))), cliff_walk(3, 5), corridor]:
        close(student.tabulate(world.outcomes), reference.tabulate(world.outcomes))


def test_evaluation__backups(student, reference, rng):
    """bellman_policy matches, with and without terminal states"""
    for S, A, n_terminal, gamma in [(6, 3, 2, 0.9), (3, 5, 0, 0.7)]:
        Q, policy = rng.normal(-1, 4, (S, A)), rng.dirichlet(np.ones(A), S)
        arguments = Q, policy, *random_mdp(rng, S, A, n_terminal), gamma
        close(keeps_arguments(student.bellman_policy, *arguments), reference.bellman_policy(*arguments))


def evaluates(student, reference, *arguments):
    close(student.evaluate_policy(*arguments), reference.evaluate_policy(*arguments), rtol=0, atol=1.1e-6)


def test_evaluation__episodic(student, reference, rng):
    """evaluate_policy matches on MDPs with terminal states"""
    for S, A, gamma in [(7, 3, 0.9), (4, 5, 0.6)]:
        evaluates(student, reference, rng.dirichlet(np.ones(A), S), *random_mdp(rng, S, A, 2), gamma)


def test_evaluation__continuing(student, reference, rng):
    """evaluate_policy converges when nothing ends, for costs and for gains"""
    for S, mean_reward, gamma in [(5, -5, 0.9), (3, 5, 0.99)]:
        policy = as_policy(rng.integers(2, size=S), 2)
        evaluates(student, reference, policy, *random_mdp(rng, S, 2, 0, mean_reward), gamma)


def test_optimality__terminal_states(student, reference, rng):
    """bellman_optimal matches on MDPs with terminal states"""
    for S, A, gamma in [(7, 3, 0.9), (4, 6, 0.6)]:
        arguments = rng.normal(1, 4, (S, A)), *random_mdp(rng, S, A, 2), gamma
        close(keeps_arguments(student.bellman_optimal, *arguments), reference.bellman_optimal(*arguments))


def test_optimality__negative_values(student, reference, rng):
    """bellman_optimal matches when every value is negative"""
    for S, A in [(5, 3), (4, 4)]:
        arguments = rng.uniform(-9, -1, (S, A)), *random_mdp(rng, S, A, 0, -3), 0.8
        close(student.bellman_optimal(*arguments), reference.bellman_optimal(*arguments))


def test_optimality__greedy(student, rng):
    """greedy_policy picks a best action, among negative, tied and close values too"""
    tables = [rng.normal(0, 3, (30, 4)), rng.uniform(-9, -1, (20, 5)), rng.integers(3, size=(12, 6)) * 1.0]
    ranks = rng.permutation(np.eye(3) + np.roll(np.eye(3), 1, axis=1) / 2)
    for Q in [*tables, 1 + 4e-4 * ranks, 100 * ranks - 1e5]:
        S, A = Q.shape
        actions = integers(student.greedy_policy(Q), (S,), "the actions", below=A)
        close(Q[np.arange(S), actions], Q.max(axis=1), "the values of the chosen actions")


def solves(student, reference, mdp, gamma, tol):
    # The bound can be attained, so the margin covers the reference's own error and rounding.
    optimal = reference.value_iteration(*mdp, gamma, tol / 1000)
    close(student.value_iteration(*mdp, gamma, tol), optimal, rtol=0, atol=1.01 * tol)


def test_planning__episodic(student, reference, rng):
    """is within tol on MDPs with terminal states"""
    for S, A, gamma, tol in [(8, 3, 0.9, 1e-4), (4, 5, 0.5, 1e-8)]:
        solves(student, reference, random_mdp(rng, S, A, 2), gamma, tol)
    # Every action stays put, so one row converges as slowly as the bound allows while the rest are 0.
    _, R, terminal = random_mdp(rng, 5, 2, 4)
    solves(student, reference, (np.stack([np.eye(5)] * 2, axis=1), 1 + np.abs(R), terminal), 0.8, 1e-3)


def test_planning__falling_values(student, reference, rng):
    """is within tol when every reward is negative"""
    P, R, terminal = random_mdp(rng, 5, 3, 0)
    solves(student, reference, (P, -1 - np.abs(R), terminal), 0.8, 1e-5)
    # A terminal row stays at 0 while the others fall, so the largest signed change is 0 from the first sweep.
    P, R, terminal = random_mdp(rng, 6, 2, 1)
    solves(student, reference, (P, -1 - np.abs(R), terminal), 0.8, 1e-5)


def test_planning__far_sighted(student, reference, rng):
    """is within tol, not merely changing by less, when gamma is near 1"""
    for S, gamma, tol in [(4, 0.9, 0.1), (3, 0.99, 1e-6)]:
        solves(student, reference, random_mdp(rng, S, 2, 0, mean_reward=4), gamma, tol)


def random_batch(rng, S, A, n):
    """Flags end episodes at random, so that no zero row can stand in for them."""
    *columns, _ = sample_batch(random_world(rng, S, A, 1), n, rng)
    return *columns, rng.permutation(n) < n // 4


def test_batch__targets(student, reference, rng):
    """td_targets matches, on negative values too"""
    for S, A, n, mean in [(6, 3, 20, 2), (3, 4, 9, -12)]:
        arguments = rng.normal(mean, 3, (S, A)), *random_batch(rng, S, A, n)[2:], 0.8
        close(keeps_arguments(student.td_targets, *arguments), reference.td_targets(*arguments))


def test_batch__tabular(student, reference, rng):
    """fitted_q_tabular matches round by round, with repeated and missing pairs"""
    for S, A, n, gamma in [(5, 2, 60, 0.9), (7, 4, 25, 0.7)]:
        batch = random_batch(rng, S, A, n)
        for rounds in [1, 2, 6]:
            arguments = batch, S, A, gamma, rounds
            close(student.fitted_q_tabular(*arguments), reference.fitted_q_tabular(*arguments), atol=1e-6)
    *moves, _ = random_batch(rng, 3, 2, 12)
    arguments = (
        (*moves[:2], 1 + np.abs(moves[2]), moves[3], np.full(12, False)),
        3,
        2,
        0.5,
        25,
    )  # nearly converged
    close(student.fitted_q_tabular(*arguments), reference.fitted_q_tabular(*arguments), atol=1e-6)


def test_batch__linear(student, reference, rng):
    """fitted_q_linear matches round by round, even with more features than transitions"""
    for S, A, D, n, lam in [(6, 3, 4, 50, 2.5), (5, 2, 9, 8, 0.4)]:
        batch, features = random_batch(rng, S, A, n), rng.normal(0.5, 1, (S, A, D))
        for rounds in [1, 2, 5]:
            arguments = batch, features, 0.8, lam, rounds
            close(student.fitted_q_linear(*arguments), reference.fitted_q_linear(*arguments), atol=1e-6)
    arguments = (*batch[:2], 1e4 * batch[2], *batch[3:]), features, 0.8, lam, 1  # the weights are large too
    close(student.fitted_q_linear(*arguments), reference.fitted_q_linear(*arguments), atol=1e-2)
    *moves, _ = random_batch(rng, 3, 2, 12)
    batch = *moves[:2], 1 + np.abs(moves[2]), moves[3], np.full(12, False)
    arguments = batch, np.eye(6).reshape(3, 2, 6), 0.6, 0.1, 30  # nearly converged
    close(student.fitted_q_linear(*arguments), reference.fitted_q_linear(*arguments), atol=1e-6)


def action_counts(student, q, epsilon, n, rng):
    draws = integers(student.epsilon_greedy.repeat(n, q, epsilon, rng), (n,), "the actions", below=len(q))
    return np.bincount(draws, minlength=len(q))


def drawn_as(counts, probabilities, what):
    """`frequencies`, judged for hints by the direction of each error, which no draw order changes."""
    try:
        frequencies(counts, probabilities, what)
    except Failure as failure:
        require(False, failure.message, got=np.sign(counts - np.sum(counts) * np.array(probabilities)))


def test_exploration__extremes(student, rng):
    """is greedy when epsilon is 0, and draws every action from rng when it is 1"""
    best_is_zero, sum_is_zero = rng.permutation([0.0, -1.0, -2.0]), rng.permutation(5) - 2.0
    for q in [rng.normal(0, 3, 6), rng.uniform(-9, -1, 4), best_is_zero, sum_is_zero]:
        for epsilon, expected in [(0.0, q == q.max()), (1.0, np.full(len(q), True))]:
            seen = action_counts(student, q, epsilon, 200, rng) > 0  # misses one with odds under 1e-15
            equal(seen.astype(int), expected.astype(int), "whether each action came up")
    seed = rng.integers(2**32)
    first, second = (
        integers(student.epsilon_greedy.repeat(60, q, 0.5, np.random.default_rng(seed)), (60,), "the actions")
        for _ in range(2)
    )
    require(np.array_equal(first, second), "Equal generators give different actions.", got="not from rng")


def test_exploration__frequencies(student, rng):
    """takes each action as often as it should"""
    for A, epsilon, n in [(3, 0.7, 3000), (5, 0.25, 3000), (2, 0.005, 1500)]:
        q = rng.normal(0, 3, A)
        expected = as_policy([q.argmax()], A, epsilon)[0]
        drawn_as(action_counts(student, q, epsilon, n, rng), expected, "the actions")


def test_exploration__ties(student, rng):
    """favours only the best actions when two are tied"""
    q = rng.permutation([2.0, 2.0, 1.0, -3.0]) + rng.normal()
    counts, best = action_counts(student, q, 0.6, 3000, rng), q == q.max()
    drawn_as([counts[best].sum(), *counts[~best]], [0.7, 0.15, 0.15], "the best two and the other actions")


def updates_match(student, reference, rng, mean, endings):
    for terminated in endings:
        Q, s, a = rng.normal(mean, 3, (5, 3)), int(rng.integers(5)), int(rng.integers(3))
        s_next, (alpha, gamma) = int(rng.integers(5)), rng.uniform(0.1, 0.9, 2).tolist()
        arguments = Q, s, a, float(rng.normal(0, 3)), s_next, terminated, alpha, gamma
        close(keeps_arguments(student.q_update, *arguments), reference.q_update(*arguments))


def test_update__ongoing(student, reference, rng):
    """matches in the middle of an episode, on negative values too"""
    for mean in [3, -15]:
        updates_match(student, reference, rng, mean, [False] * 5)


def test_update__endings(student, reference, rng):
    """matches when some transitions end the episode"""
    updates_match(student, reference, rng, 5, [True, False] * 3)


class VariedStarts(Environment):
    """Starts each episode in a state that depends on the number of steps so far."""

    def reset(self):
        alive = np.flatnonzero(~self.world.terminal)
        self.world = replace(self.world, start=int(alive[len(self.log) % len(alive)]))
        return super().reset()


def learn(
    student, world, time_limit, Q0, n_steps, alpha, epsilon, gamma, rng, kind=Environment, watched=False
):
    """The student's table and the log of their run. A watched run fails if it changes Q0."""
    env = kind(world, rng.spawn(1)[0], time_limit, budget=n_steps)
    arguments = Remote(env, "reset", "step"), Q0, n_steps, alpha, epsilon, gamma, rng
    Q = keeps_arguments(student.q_learning, *arguments) if watched else student.q_learning(*arguments)
    Q = array(Q, Q0.shape, "the table")
    equal(len(env.log), n_steps, "the number of steps taken")
    return Q, env.log


def replay(log, Q0, alpha, gamma):
    """The table that the log leads to, and for each step the number of actions better than the one taken."""
    Q, ranks = Q0.tolist(), []
    for s, a, reward, s_next, terminated, _ in log:
        ranks.append(sum(value > Q[s][a] + 1e-11 for value in Q[s]))
        Q[s][a] += alpha * (reward + (0 if terminated else gamma * max(Q[s_next])) - Q[s][a])
    return np.array(Q), np.array(ranks)


def test_online__greedy_runs(student, rng):
    """follows its own table and updates it, through endings, time limits and new starts"""
    # One action stays far ahead, for long enough to expose an epsilon of 0.01 in all but 1 run in 300.
    Q0 = -100.0 * rng.permutation(20)[None]
    Q, log = learn(student, random_world(rng, 1, 20, 0), 1000, Q0, 600, 0.01, 0.0, 0.5, rng)
    replayed, ranks = replay(log, Q0, 0.01, 0.5)
    close(Q, replayed, "the table, against a replay of your own steps")
    require(not ranks.any(), "With epsilon = 0, some actions were not greedy.", got="explores")
    for S, A, n_terminal, time_limit in [(6, 3, 2, 1000), (5, 2, 1, 3)]:
        world, Q0 = random_world(rng, S, A, n_terminal), rng.normal(2, 3, (S, A))
        Q, log = learn(student, world, time_limit, Q0, 60, 0.4, 0.0, 0.9, rng, VariedStarts, watched=True)
        replayed, ranks = replay(log, Q0, 0.4, 0.9)
        close(Q, replayed, "the table, against a replay of your own steps")
        equal(int(np.count_nonzero(ranks)), 0, "the number of non-greedy actions with epsilon = 0")


def test_online__exploring_run(student, rng):
    """explores as often as it should, and learns off-policy"""
    world, Q0 = random_world(rng, 7, 3, 1), rng.normal(0, 3, (7, 3))
    Q, log = learn(student, world, 800, Q0, 800, 0.3, 0.66, 0.8, rng)
    replayed, ranks = replay(log, Q0, 0.3, 0.8)
    close(Q, replayed, "the table, against a replay of your own steps")
    # Values are continuous, so never tied: whatever came before, each rank has the same distribution.
    frequencies(np.bincount(ranks, minlength=3), [0.56, 0.22, 0.22], "the best, second and worst actions")
    seed = rng.integers(2**32)
    first, second = (
        learn(student, world, 20, Q0, 20, 0.3, 0.9, 0.8, np.random.default_rng(seed))[1] for _ in range(2)
    )
    require(first == second, "Equal generators give different runs.", got="not from rng")


def relabelled(world, rng):
    """The same world with its states and each state's actions renumbered, so that no route is known."""
    S, A = world.shape
    old = rng.permutation(S)
    new = np.argsort(old).tolist()
    outcomes = [
        [[(p, new[t], reward) for p, t, reward in world.outcomes[s][a]] for a in rng.permutation(A)]
        for s in old
    ]
    return World(outcomes, world.terminal[old], new[world.start])


def learns_a_good_policy(student, reference, world, n_steps, alpha, epsilon, mark, rng):
    world, gamma = relabelled(world, rng), 0.9
    Q0 = rng.uniform(0, 0.01, world.shape)
    Q, log = learn(student, world, n_steps, Q0, n_steps, alpha, epsilon, gamma, rng)
    actions, mdp = Q.argmax(axis=1), (*reference.tabulate(world.outcomes), world.terminal)
    values = reference.evaluate_policy(as_policy(actions, 4), *mdp, gamma)
    # Q-learning itself can miss the mark in so short a run. So a run is excused if its updates replay
    # exactly and it was mostly greedy. A right run is greedy at each step with probability 0.7 or more,
    # so by Hoeffding it falls under a half with probability below exp(-2 * 600 * 0.2**2) < 1e-20.
    replayed, ranks = replay(log, Q0, alpha, gamma)
    if not (np.allclose(Q, replayed) and np.mean(ranks == 0) > 0.5):
        at_least(values[world.start, actions[world.start]], mark, "the true value of the learned policy")


def test_online__cliff(student, reference, rng):
    """learns the shortest path along a cliff"""
    # The shortest path is worth -4.69, and the next shortest -5.22.
    learns_a_good_policy(student, reference, cliff_walk(3, 5), 600, 0.9, 0.2, -4.7, rng)


def test_online__slippery_grid(student, reference, rng):
    """learns a good policy on slippery ground"""
    # The best policy is worth 3.85, and one that never ends an episode -1.
    learns_a_good_policy(student, reference, slippery_grid(("S..H", "....", ".H.G")), 1200, 0.2, 0.4, 2, rng)


def advantage_of_action_1(P, R, terminal, gamma):
    """Q*(0, 1) - Q*(0, 0), exactly: the optimal values are the largest over all deterministic policies."""
    states = np.arange(len(R))
    policies = np.array(list(product([0, 1], repeat=len(R))))
    earned = (R * ~terminal[:, None])[states, policies]
    V = np.linalg.solve(np.eye(len(R)) - gamma * P[states, policies], earned[..., None]).max(axis=0)[:, 0]
    first, second = R[0] + gamma * P[0] @ V
    return second - first


def test_patience__any_interval(student, rng):
    """action 1 is the best inside the interval, and action 0 on both sides of it"""
    for low, high in [(rng.uniform(0.1, 0.4), rng.uniform(0.6, 0.9)), (0.05, 0.95), (0.8, 0.86)]:
        mdp = small_mdp(student.middling_patience(low, high), 6)
        below, inside = [0.01, low / 2, low - 0.002], np.linspace(low + 0.002, high - 0.002, 5)
        above = [high + 0.002, (high + 1) / 2, 0.99]
        for where, gammas, sign in [("inside", inside, 1), ("below", below, -1), ("above", above, -1)]:
            for gamma in gammas:
                lead = advantage_of_action_1(*mdp, gamma)
                require(
                    sign * lead > 1e-9,
                    f"At gamma = {gamma:.3f}, Q*(0, 1) - Q*(0, 0) is {lead:.4g}.",
                    got=where,
                )


def test_switch__any_delay(student, rng):
    """action 0 leads for exactly n sweeps, and action 1 from then on"""
    for n in [int(rng.integers(5, 50)), 1, 60]:
        P, R, terminal = small_mdp(student.late_switch(n), 3)
        Q, leads = np.zeros_like(R), []
        for _ in range(200):
            Q = ~terminal[:, None] * (R + 0.9 * P @ Q.max(axis=1))
            leads.append(Q[0, 1] - Q[0, 0])
        wrong = np.flatnonzero(np.where(np.arange(200) < n, -1, 1) * leads <= 1e-9)
        if wrong.size:
            require(
                False,
                f"After sweep {wrong[0] + 1}, Q(0, 1) - Q(0, 0) is {leads[wrong[0]]:.4g}.",
                got="too soon" if wrong[0] < n else "too late",
            )


def test_optimism__any_casino(student, reference, rng):
    """predicts the expected largest entry, for few and many actions and tries"""
    for n_actions, n in [(int(rng.integers(3, 9)), int(rng.integers(3, 9))), (2, 1), (1, 7), (50, 50)]:
        arguments = n_actions, n, float(rng.uniform(0.25, 0.45))
        close(student.expected_optimism(*arguments), reference.expected_optimism(*arguments), atol=1e-6)


def test_challenge__windy_grids(student, reference, rng):
    """finds good policies from small batches, in 16 fresh worlds"""
    return mean_regret(student.best_policy, reference, rng)
