"""Given code: the gridworlds, a simulator for them, and batches of experience."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Outcome = tuple[float, int, float]  # probability, next state, reward

MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]  # actions 0 to 3 are up, right, down and left


@dataclass(frozen=True)
class World:
    """A finite MDP. In a gridworld, the states are the cells of `layout`, numbered row by row."""

    outcomes: list[list[list[Outcome]]]
    terminal: Bools
    start: int
    layout: tuple[str, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        """(S, A), the shape of a table of action values."""
        return len(self.outcomes), len(self.outcomes[0])


def gridworld(layout: Sequence[str], slip: float, rewards: dict[str, float]) -> World:
    """A world drawn with S (start), . (floor), G (goal), H (hole) and C (cliff).

    A move veers left or right with probability slip / 2 each, and stays put at the border. It earns
    the reward of the cell that it reaches. G and H end the episode; C sends the walker back to S.
    """
    height, width, cells = len(layout), len(layout[0]), "".join(layout)
    start = cells.index("S")

    def move(state: int, direction: int) -> tuple[int, float]:
        down, right = MOVES[direction % 4]
        row = min(max(state // width + down, 0), height - 1)
        column = min(max(state % width + right, 0), width - 1)
        cell = layout[row][column]
        return (start if cell == "C" else row * width + column), rewards[cell]

    veers = [(-1, slip / 2), (0, 1 - slip), (1, slip / 2)]
    outcomes = [
        [[(chance, *move(state, action + turn)) for turn, chance in veers if chance] for action in range(4)]
        for state in range(len(cells))
    ]
    return World(outcomes, np.array([cell in "GH" for cell in cells]), start, tuple(layout))


def slippery_grid(layout: Sequence[str] = ("S....", ".H.H.", "...H.", "H...G"), slip: float = 0.2) -> World:
    """The goal pays 10, a hole costs 10, and any other move costs 0.1."""
    return gridworld(layout, slip, {"S": -0.1, ".": -0.1, "G": 10.0, "H": -10.0})


def cliff_walk(height: int = 4, width: int = 12) -> World:
    """Nothing slips. A move costs 1, or 100 if it goes over the cliff between start and goal."""
    layout = ["." * width] * (height - 1) + ["S" + "C" * (width - 2) + "G"]
    return gridworld(layout, 0.0, {"S": -1.0, ".": -1.0, "G": -1.0, "C": -100.0})


class Step(NamedTuple):
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    truncated: bool


class Environment:
    """Simulates a world, cuts episodes off after `time_limit` steps, and keeps every step in `log`.

    It raises ValueError if it is misused, or asked for more than `budget` steps in all.
    """

    def __init__(
        self, world: World, rng: np.random.Generator, time_limit: int = 100, budget: int = 1_000_000
    ) -> None:
        self.world, self.rng, self.time_limit, self.budget = world, rng, time_limit, budget
        self.log: list[Step] = []
        self._state: int | None = None  # None between episodes
        self._age = 0
        self._resets = 0

    def reset(self) -> int:
        """Starts an episode and returns its first state."""
        if self._state is not None and self._age:
            raise ValueError("reset() was called in the middle of an episode.")
        self._resets += 1
        if self._resets > 2 * len(self.log) + 10:
            raise ValueError("reset() is being called again and again, with no step between.")
        self._state, self._age = self.world.start, 0
        return self._state

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        """Acts, and returns (next state, reward, terminated, truncated)."""
        if self._state is None:
            raise ValueError("No episode is running. Call reset() first, and after each episode ends.")
        if len(self.log) >= self.budget:
            raise ValueError(f"step() was called more than the {self.budget} times allowed.")
        n_actions = self.world.shape[1]
        try:
            action = range(n_actions).index(operator.index(action))
        except (TypeError, ValueError):
            raise ValueError(f"An action is an integer from 0 to {n_actions - 1}, not {action!r}.") from None
        arrival, reward = _draw(self.world.outcomes[self._state][action], self.rng)
        self._age += 1
        terminated = bool(self.world.terminal[arrival])
        truncated = not terminated and self._age >= self.time_limit
        self.log.append(Step(self._state, action, reward, arrival, terminated, truncated))
        self._state = None if terminated or truncated else arrival
        return arrival, reward, terminated, truncated

    def episodes(self) -> list[Array]:
        """The rewards of each finished episode."""
        ends = [t + 1 for t, step in enumerate(self.log) if step.terminated or step.truncated]
        return np.split(np.array([step.reward for step in self.log]), ends)[:-1]


def _draw(outcomes: list[Outcome], rng: np.random.Generator) -> tuple[int, float]:
    left = rng.random()
    for chance, arrival, reward in outcomes:
        left -= chance
        if left < 0:
            return arrival, reward
    return outcomes[-1][1:]  # the probabilities may add up to a hair under 1


def sample_batch(world: World, n: int, rng: np.random.Generator) -> tuple[Ints, Ints, Array, Ints, Bools]:
    """(states, actions, rewards, next_states, terminated) for n random actions in random live states."""
    states = rng.choice(np.flatnonzero(~world.terminal), size=n)
    actions = rng.integers(world.shape[1], size=n)
    arrivals, rewards = zip(*(_draw(world.outcomes[s][a], rng) for s, a in zip(states, actions)))
    return states, actions, np.array(rewards), np.array(arrivals), world.terminal[list(arrivals)]


def as_policy(actions: Ints, n_actions: int, epsilon: float = 0.0) -> Array:
    """The (S, A) policy that takes actions[s] in state s, but acts at random with probability epsilon."""
    return (1 - epsilon) * np.eye(n_actions)[np.asarray(actions)] + epsilon / n_actions


def polynomial_features(world: World, degree: int) -> Array:
    """(S, A, D) features of a gridworld: each action has its own polynomial in the row and column."""
    height, width = len(world.layout), len(world.layout[0])
    y, x = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    terms = [(y**i * x**j).ravel() for i in range(degree + 1) for j in range(degree + 1 - i)]
    blocks = np.einsum("ds,ab->sabd", np.array(terms), np.eye(world.shape[1]))
    return blocks.reshape(*world.shape, -1)


def learn_by_counts(
    learner: Any,
    world: World,
    step_size: Callable[[int], float],
    epsilon: float,
    gamma: float,
    stops: Iterable[int],
    rng: np.random.Generator,
) -> list[Array]:
    """Runs Q-learning from zeros, and returns the table after each of a rising list of numbers of steps.

    A pair's n-th update has the step size `step_size(n)`. `learner` has the functions `epsilon_greedy` and
    `q_update`, as your module does. Episodes have no time limit.
    """
    Q = np.zeros(world.shape)
    updates = np.zeros(world.shape, dtype=int).tolist()
    ends = world.terminal.tolist()
    here, done, tables = world.start, 0, []
    for stop in stops:
        for _ in range(stop - done):
            action = learner.epsilon_greedy(Q[here], epsilon, rng)
            there, reward = _draw(world.outcomes[here][action], rng)
            updates[here][action] += 1
            alpha = step_size(updates[here][action])
            Q[here, action] = learner.q_update(Q, here, action, reward, there, ends[there], alpha, gamma)
            here = world.start if ends[there] else there
        done = stop
        tables.append(Q.copy())
    return tables
