"""The true value of the policies that the `qlearning` reference learns, beside the optimum."""

import numpy as np

from assignments.qlearning import qlearning_tools as tools
from solutions import qlearning

GAMMA, RUNS = 0.95, 5


def _start_value(world: tools.World, Q: tools.Array) -> float:
    policy = tools.as_policy(qlearning.greedy_policy(Q), 4)
    values = qlearning.evaluate_policy(policy, *qlearning.tabulate(world.outcomes), world.terminal, GAMMA)
    return float(policy[world.start] @ values[world.start])


def rows() -> list[tuple[str, str, str]]:
    table = []
    for name, world, n_steps, alpha, epsilon in [
        ("Cliff walk", tools.cliff_walk(), 10_000, 0.5, 0.1),
        ("Slippery grid", tools.slippery_grid(), 50_000, 0.05, 0.5),
    ]:
        optimal = qlearning.value_iteration(*qlearning.tabulate(world.outcomes), world.terminal, GAMMA, 1e-8)
        fitted, online = [], []
        for rng in np.random.default_rng(0).spawn(RUNS):
            Q = qlearning.fitted_q_tabular(tools.sample_batch(world, 10_000, rng), *world.shape, GAMMA, 100)
            fitted.append(_start_value(world, Q))
            env = tools.Environment(world, rng)
            Q = qlearning.q_learning(env, np.zeros(world.shape), n_steps, alpha, epsilon, GAMMA, rng)
            online.append(_start_value(world, Q))
        for method, values in [
            ("value iteration", [_start_value(world, optimal)]),
            (f"fitted Q-iteration on 10,000 transitions, mean of {RUNS} runs", fitted),
            (f"Q-learning for {n_steps:,} steps, mean of {RUNS} runs", online),
        ]:
            table.append(
                (name, f"true value of the policy (γ = {GAMMA}): {method}", f"{np.mean(values):.2f}")
            )
    return table
