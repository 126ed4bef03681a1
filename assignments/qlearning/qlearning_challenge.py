"""Given code: the challenge's problems, and its measure. The hidden check calls `mean_regret` too."""

from collections.abc import Callable
from typing import Any

import numpy as np
from qlearning_tools import Array, Bools, Ints

from autograder.checkkit import integers

Batch = tuple[Ints, Ints, Array, Ints, Bools]

SIZE, HOLES, TRANSITIONS, GAMMA = 6, 5, 120, 0.9
WORLDS = 16


def draw_problem(rng: np.random.Generator) -> tuple[Batch, tuple[Array, Array, Bools]]:
    """Invents a windy grid, with cells numbered row by row. Returns a batch, and (P, R, terminal)."""
    S = SIZE * SIZE
    row, column = np.divmod(np.arange(S), SIZE)
    up, down = np.maximum(row - 1, 0) * SIZE + column, np.minimum(row + 1, SIZE - 1) * SIZE + column
    left, right = row * SIZE + np.maximum(column - 1, 0), row * SIZE + np.minimum(column + 1, SIZE - 1)
    reached = np.column_stack([up, right, down, left])

    # wind[a, d] is the chance that action a moves in direction d. The actions are shuffled, too.
    wind = 0.6 * rng.permutation(np.eye(4)) + 0.4 * rng.dirichlet(np.ones(4), 4)
    P = wind @ np.eye(S)[reached]
    while True:  # until the goal has been seen
        payoff = rng.permutation([10.0] + [-10.0] * HOLES + [-0.1] * (S - HOLES - 1))
        terminal = np.abs(payoff) == 10
        states = rng.choice(np.flatnonzero(~terminal), TRANSITIONS)
        actions = rng.integers(4, size=TRANSITIONS)
        arrivals = reached[states, rng.multinomial(1, wind[actions]).argmax(axis=1)]
        if payoff[arrivals].max() > 0:
            return (states, actions, payoff[arrivals], arrivals, terminal[arrivals]), (
                P,
                P @ payoff,
                terminal,
            )


def allowed_actions(answer: Any) -> Ints:
    """Returns the answer of `best_policy` as an array, or fails unless it is an action for each cell."""
    return integers(answer, (SIZE * SIZE,), "the actions", below=4)


def mean_regret(learn: Callable[..., Any], solver: Any, rng: np.random.Generator) -> float:
    """Measures `learn`: the optimal value minus its policy's, over the live cells of fresh worlds.

    `solver` has the functions `value_iteration` and `evaluate_policy`, as your module does.
    """
    regrets = []
    for _ in range(WORLDS):
        batch, (P, R, terminal) = draw_problem(rng)
        policy = np.eye(4)[allowed_actions(learn(batch, SIZE, GAMMA))]
        best = np.max(solver.value_iteration(P, R, terminal, GAMMA, 1e-3), axis=1)
        own = np.sum(policy * solver.evaluate_policy(policy, P, R, terminal, GAMMA), axis=1)
        regrets.append(np.mean((best - own)[~terminal]))
    return float(np.mean(regrets))
