"""The true value of the policies that the `qlearning` reference learns, beside the optimum."""

from collections.abc import Callable

import numpy as np

from assignments.qlearning import qlearning_tools as tools
from solutions import qlearning

Row = tuple[str, str, str]

GAMMA, RUNS = 0.95, 5
EPSILON, STOPS = 0.3, (50_000, 500_000)
STEP_SIZES: dict[str, Callable[[int], float]] = {
    "α = 0.05": lambda n: 0.05,
    "α = 5/(4 + n) at a pair's n-th update": lambda n: 5 / (4 + n),
}


def _start_value(world: tools.World, Q: tools.Array) -> float:
    policy = tools.as_policy(qlearning.greedy_policy(Q), 4)
    values = qlearning.evaluate_policy(policy, *qlearning.tabulate(world.outcomes), world.terminal, GAMMA)
    return float(policy[world.start] @ values[world.start])


def _row(name: str, world: tools.World, method: str, tables: list[tools.Array]) -> Row:
    values = [_start_value(world, Q) for Q in tables]
    result = f"{np.mean(values):.2f}"
    if len(tables) > 1:
        method += f"; mean and worst of {len(tables)} runs"
        result += f", {min(values):.2f}"
    return name, f"true value of the policy (γ = {GAMMA}): {method}", result


def _offline_rows(name: str, world: tools.World) -> list[Row]:
    optimal = qlearning.value_iteration(*qlearning.tabulate(world.outcomes), world.terminal, GAMMA, 1e-8)
    batches = [tools.sample_batch(world, 10_000, rng) for rng in np.random.default_rng(0).spawn(RUNS)]
    fitted = [qlearning.fitted_q_tabular(batch, *world.shape, GAMMA, 100) for batch in batches]
    return [
        _row(name, world, "value iteration", [optimal]),
        _row(name, world, "fitted Q-iteration on 10,000 transitions", fitted),
    ]


def rows() -> list[Row]:
    """Returns planning, batch learning and Q-learning on the cliff, and then on the slippery grid."""
    cliff, grid = tools.cliff_walk(), tools.slippery_grid()
    online = [
        qlearning.q_learning(
            tools.Environment(cliff, rng), np.zeros(cliff.shape), 10_000, 0.5, 0.1, GAMMA, rng
        )
        for rng in np.random.default_rng(0).spawn(RUNS)
    ]
    table = [
        *_offline_rows("Cliff walk", cliff),
        _row("Cliff walk", cliff, "Q-learning for 10,000 steps, ε = 0.1, α = 0.5", online),
        *_offline_rows("Slippery grid", grid),
    ]
    for rule, step_size in STEP_SIZES.items():
        runs = [
            tools.learn_by_counts(qlearning, grid, step_size, EPSILON, GAMMA, STOPS, rng)
            for rng in np.random.default_rng(0).spawn(RUNS)
        ]
        for index, steps in enumerate(STOPS):
            method = f"Q-learning for {steps:,} steps, ε = {EPSILON}, {rule}"
            table.append(_row("Slippery grid", grid, method, [run[index] for run in runs]))
    return table
