"""From Bellman to Q-learning. README.md derives every formula.

There are S states and A actions, numbered from 0. These names mean the same in every function:

    P         (S, A, S)  P[s, a, t] is the probability that action a in state s leads to state t
    R         (S, A)     the expected reward for action a in state s
    terminal  (S,)       True where arriving ends the episode
    policy    (S, A)     policy[s, a] is the probability of choosing a in s
    Q         (S, A)     a table of action values
    gamma                the discount

No function may change its arguments.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Outcomes = list[list[list[tuple[float, int, float]]]]  # [s][a] lists (probability, next state, reward)
Batch = tuple[Ints, Ints, Array, Ints, Bools]  # states, actions, rewards, next_states, terminated


class Env(Protocol):
    """All that a learner can do with an environment."""

    def reset(self) -> int:
        """Starts an episode and returns its first state."""

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        """Acts, and returns (next state, reward, terminated, truncated)."""


def discounted_returns(rewards: Array, gamma: float) -> Array:
    """The discounted return from each step of one episode to its end.

    rewards: (T,) floats, T >= 1. 0 <= gamma < 1. Returns (T,), whose entry t counts rewards[t] in full.

    >>> discounted_returns(np.array([1.0, 0.0, 8.0]), 0.5)
    array([3., 4., 8.])
    """
    # BEGIN SOLUTION
    G = np.array(rewards, dtype=float)
    for t in reversed(range(len(G) - 1)):
        G[t] += gamma * G[t + 1]
    return G
    # END SOLUTION


def tabulate(outcomes: Outcomes) -> tuple[Array, Array]:
    """The tables (P, R) of an MDP that is given as lists of outcomes.

    outcomes[s][a] is a list of (probability, next state, reward), which may name a next state more
    than once. Terminal states get no special treatment here. Returns P (S, A, S) and R (S, A).

    >>> P, R = tabulate([[[(0.5, 0, 2.0), (0.5, 1, 4.0)]], [[(1.0, 1, 0.0)]]])
    >>> P.tolist(), R.tolist()
    ([[[0.5, 0.5]], [[0.0, 1.0]]], [[3.0], [0.0]])
    """
    # BEGIN SOLUTION
    S, A = len(outcomes), len(outcomes[0])
    P, R = np.zeros((S, A, S)), np.zeros((S, A))
    for s, a in np.ndindex(S, A):
        for probability, s_next, reward in outcomes[s][a]:
            P[s, a, s_next] += probability
            R[s, a] += probability * reward
    return P, R
    # END SOLUTION


def bellman_policy(Q: Array, policy: Array, P: Array, R: Array, terminal: Bools, gamma: float) -> Array:
    """One application of the policy's Bellman operator to Q.

    A terminal next state is worth 0, whatever Q holds there. Returns (S, A), with 0 in terminal rows.

    >>> Q, policy = np.array([[2.0, 6.0]]), np.array([[0.5, 0.5]])
    >>> bellman_policy(Q, policy, np.ones((1, 2, 1)), np.array([[1.0, 0.0]]), np.array([False]), 0.5)
    array([[3., 2.]])
    """
    # BEGIN SOLUTION
    V = ~terminal * (policy * Q).sum(axis=1)
    return ~terminal[:, None] * (R + gamma * (P @ V))
    # END SOLUTION


def evaluate_policy(policy: Array, P: Array, R: Array, terminal: Bools, gamma: float) -> Array:
    """The policy's action values, each to within 1e-6, by any method.

    0 < gamma < 1. Returns (S, A), with 0 in terminal rows.

    >>> policy = np.array([[0.5, 0.5]])
    >>> evaluate_policy(policy, np.ones((1, 2, 1)), np.array([[1.0, 0.0]]), np.array([False]), 0.5).round(4)
    array([[1.5, 0.5]])
    """
    # BEGIN SOLUTION
    acting = ~terminal[:, None] * policy  # nothing is done, or earned, in a terminal state
    P_pi = np.einsum("sa,sat->st", acting, P)
    R_pi = (acting * R).sum(axis=1)
    V = np.linalg.solve(np.eye(len(P)) - gamma * P_pi, R_pi)
    return ~terminal[:, None] * (R + gamma * (P @ V))
    # END SOLUTION


def bellman_optimal(Q: Array, P: Array, R: Array, terminal: Bools, gamma: float) -> Array:
    """One application of the Bellman optimality operator to Q.

    A terminal next state is worth 0, whatever Q holds there. Returns (S, A), with 0 in terminal rows.

    >>> Q = np.array([[2.0, 6.0]])
    >>> bellman_optimal(Q, np.ones((1, 2, 1)), np.array([[1.0, 0.0]]), np.array([False]), 0.5)
    array([[4., 3.]])
    """
    # BEGIN SOLUTION
    V = ~terminal * Q.max(axis=1)
    return ~terminal[:, None] * (R + gamma * (P @ V))
    # END SOLUTION


def greedy_policy(Q: Array) -> Ints:
    """An action of highest value in each state. Among tied actions, any will do.

    Returns (S,) integers.

    >>> greedy_policy(np.array([[1.0, 5.0, 2.0], [-1.0, -4.0, -3.0]]))
    array([1, 0])
    """
    # BEGIN SOLUTION
    return Q.argmax(axis=1)
    # END SOLUTION


def value_iteration(P: Array, R: Array, terminal: Bools, gamma: float, tol: float) -> Array:
    """A table whose every entry is within tol of the optimal action value.

    tol bounds the error of the answer, not the last change. 0 < gamma < 1.
    Returns (S, A), with 0 in terminal rows.

    >>> value_iteration(np.ones((1, 2, 1)), np.array([[1.0, 0.0]]), np.array([False]), 0.5, 1e-6).round(4)
    array([[2., 1.]])
    """
    # BEGIN SOLUTION
    Q = np.zeros(R.shape)
    while True:
        previous, Q = Q, bellman_optimal(Q, P, R, terminal, gamma)
        if gamma * np.abs(Q - previous).max() <= (1 - gamma) * tol:
            return Q
    # END SOLUTION


def td_targets(Q: Array, rewards: Array, next_states: Ints, terminated: Bools, gamma: float) -> Array:
    """The regression target of each of N transitions. Where terminated is True, it is the reward alone.

    rewards, next_states, terminated: (N,). Returns (N,).

    >>> Q = np.array([[0.0, 0.0], [2.0, 6.0]])
    >>> td_targets(Q, np.array([1.0, 1.0]), np.array([1, 1]), np.array([False, True]), 0.5)
    array([4., 1.])
    """
    # BEGIN SOLUTION
    return rewards + gamma * ~terminated * Q[next_states].max(axis=1)
    # END SOLUTION


def fitted_q_tabular(batch: Batch, n_states: int, n_actions: int, gamma: float, n_iterations: int) -> Array:
    """The table after n_iterations >= 1 rounds of fitted Q-iteration, starting from zeros.

    batch is (states, actions, rewards, next_states, terminated), each (N,). A round takes all its
    targets from the previous round's table. A pair that is not in the batch stays 0. Returns (S, A).

    >>> zeros = np.array([0, 0])
    >>> batch = (zeros, zeros, np.array([1.0, 3.0]), zeros, np.array([False, False]))
    >>> fitted_q_tabular(batch, 1, 2, 0.5, 2)
    array([[3., 0.]])
    """
    # BEGIN SOLUTION
    states, actions, rewards, next_states, terminated = batch
    Q, counts = np.zeros((n_states, n_actions)), np.zeros((n_states, n_actions))
    np.add.at(counts, (states, actions), 1)
    for _ in range(n_iterations):
        y = td_targets(Q, rewards, next_states, terminated, gamma)
        Q = np.zeros_like(Q)
        np.add.at(Q, (states, actions), y / counts[states, actions])
    return Q
    # END SOLUTION


def fitted_q_linear(batch: Batch, features: Array, gamma: float, lam: float, n_iterations: int) -> Array:
    """The weights after n_iterations >= 1 rounds of fitted Q-iteration, starting from zeros.

    features: (S, A, D); the value of (s, a) is features[s, a] dotted with the weights. A round minimises
    the sum (not the mean) of squared errors plus lam > 0 times the squared norm. Returns (D,).

    >>> batch = (np.array([0]), np.array([0]), np.array([4.0]), np.array([0]), np.array([False]))
    >>> fitted_q_linear(batch, np.ones((1, 1, 1)), 0.5, 1.0, 2)
    array([2.5])
    """
    # BEGIN SOLUTION
    states, actions, rewards, next_states, terminated = batch
    Phi = features[states, actions]
    w: Array = np.zeros(Phi.shape[1])
    for _ in range(n_iterations):
        y = td_targets(features @ w, rewards, next_states, terminated, gamma)
        w = np.linalg.solve(Phi.T @ Phi + lam * np.eye(len(w)), Phi.T @ y).astype(float)
    return w
    # END SOLUTION


def epsilon_greedy(q: Array, epsilon: float, rng: np.random.Generator) -> int:
    """With probability epsilon, an action drawn uniformly from all A; otherwise one of highest value.

    q: (A,), the values in the current state. 0 <= epsilon <= 1. Among tied actions, any will do.

    >>> epsilon_greedy(np.array([1.0, 5.0, 2.0]), 0.0, np.random.default_rng(0))
    1
    """
    # BEGIN SOLUTION
    if rng.random() < epsilon:
        return int(rng.integers(len(q)))
    return int(q.argmax())
    # END SOLUTION


def q_update(
    Q: Array, s: int, a: int, reward: float, s_next: int, terminated: bool, alpha: float, gamma: float
) -> float:
    """The new value of Q[s, a] after one transition, with step size alpha. Q itself is left as it is.

    >>> q_update(np.array([[2.0, 0.0], [2.0, 6.0]]), 0, 0, 1.0, 1, False, 0.25, 0.5)
    2.5
    """
    # BEGIN SOLUTION
    target = reward if terminated else reward + gamma * Q[s_next].max()
    return float(Q[s, a] + alpha * (target - Q[s, a]))
    # END SOLUTION


def q_learning(
    env: Env, Q0: Array, n_steps: int, alpha: float, epsilon: float, gamma: float, rng: np.random.Generator
) -> Array:
    """The table after exactly n_steps >= 1 calls of env.step, starting from a copy of Q0.

    Each action is epsilon-greedy in the table as it then stands, and each step is followed by one
    update. Reset env first, and again whenever an episode is terminated or truncated.
    Q0: (S, A) floats. Returns (S, A), equal to Q0 wherever a pair was never tried.

    >>> class Treadmill:
    ...     def reset(self): return 0
    ...     def step(self, action): return 0, 4.0, False, False
    >>> q_learning(Treadmill(), np.zeros((1, 1)), 2, 0.5, 0.1, 0.5, np.random.default_rng(0))
    array([[3.5]])
    """
    # BEGIN SOLUTION
    Q = Q0.copy()
    s = env.reset()
    for _ in range(n_steps):
        a = epsilon_greedy(Q[s], epsilon, rng)
        s_next, reward, terminated, truncated = env.step(a)
        Q[s, a] = q_update(Q, s, a, reward, s_next, terminated, alpha, gamma)
        s = env.reset() if terminated or truncated else s_next
    return Q
    # END SOLUTION


def middling_patience(low: float, high: float) -> tuple[Array, Array, Bools]:
    """Reasoning: an MDP in whose state 0 action 1 is the best exactly when low < gamma < high.

    0.05 <= low, low + 0.05 <= high <= 0.95. Returns (P, R, terminal), with at most 6 states and 2 actions.

    >>> P, R, terminal = middling_patience(0.3, 0.6)
    >>> np.shape(P) == (len(terminal), 2, len(terminal))
    True
    """
    # BEGIN SOLUTION
    # Action 0 ends at once, for nothing. Action 1 walks a chain that is worth (gamma - low) (high - gamma).
    P = np.eye(4)[[[3, 1], [2, 2], [3, 3], [3, 3]]]
    R = np.array([[0, -low * high], [low + high, low + high], [-1, -1], [0, 0]])
    return P, R, np.array([False, False, False, True])
    # END SOLUTION


def late_switch(n: int) -> tuple[Array, Array, Bools]:
    """Reasoning: an MDP on which value iteration prefers the wrong action in state 0 for exactly n sweeps.

    1 <= n <= 60, gamma = 0.9, and the sweeps start from zeros. Action 0 leads at first, and then action 1.
    Returns (P, R, terminal), with at most 3 states and 2 actions.

    >>> P, R, terminal = late_switch(5)
    >>> np.shape(R) == (len(terminal), 2)
    True
    """
    # BEGIN SOLUTION
    # Action 1 buys a pension of 1 a step, which sweep k values at 9 (1 - 0.9^(k - 1)). Action 0 pays a lump
    # sum between the values of sweeps n and n + 1.
    P = np.eye(3)[[[2, 1], [1, 1], [2, 2]]]
    R = np.array([[9 * (1 - 0.9 ** (n - 0.5)), 0], [1, 1], [0, 0]])
    return P, R, np.array([False, False, True])
    # END SOLUTION


def expected_optimism(n_actions: int, n: int, p: float) -> float:
    """Reasoning: the expected largest entry of the table that `fitted_q_tabular` learns in a casino.

    Each of n_actions <= 50 actions ends the episode, paying 1 with probability p and otherwise -1. The batch
    holds n <= 50 independent tries of each. 0 < p < 1. The answer must be right to within 1e-6.

    >>> round(expected_optimism(2, 1, 0.5), 6)  # the best of two is -1 only if both lose
    0.5
    """
    # BEGIN SOLUTION
    wins = np.ones(1)  # the distribution of one action's number of wins
    for _ in range(n):
        wins = np.convolve(wins, [1 - p, p])
    # The most wins is at most k when every action's is.
    most_wins = np.diff(np.cumsum(wins) ** n_actions, prepend=0)
    return float(most_wins @ np.linspace(-1, 1, n + 1))
    # END SOLUTION


def best_policy(batch: Batch, size: int, gamma: float) -> Ints:
    """The challenge: a good action for each cell of a windy size-by-size grid, from a small batch.

    The batch is drawn by `qlearning_challenge.draw_problem`. Returns (size * size,) integers from 0 to 3.

    >>> batch = np.array([0]), np.array([2]), np.array([10.0]), np.array([1]), np.array([True])
    >>> np.shape(best_policy(batch, 6, 0.9))
    (36,)
    """
    # BEGIN SOLUTION
    states, actions, rewards, next_states, terminated = batch
    cells = np.arange(size * size)
    places = np.column_stack(np.divmod(cells, size))[:, None] + [(-1, 0), (0, 1), (1, 0), (0, -1)]
    neighbours = np.clip(places, 0, size - 1) @ [size, 1]

    # The wind is the same everywhere, so every transition tells of its action's odds.
    fits = neighbours[states] == next_states[:, None]
    odds = 0.5 + np.eye(4)[actions].T @ (fits / fits.sum(axis=1, keepdims=True))
    P = np.einsum("ad,sdt->sat", odds / odds.sum(axis=1, keepdims=True), np.eye(len(cells))[neighbours])

    # A cell's reward is the same from every side. One that was never seen may well be a hole.
    payoff, terminal = np.full(len(cells), -8.0), np.full(len(cells), True)
    payoff[states], terminal[states] = -0.1, False
    payoff[next_states], terminal[next_states] = rewards, terminated
    return greedy_policy(value_iteration(P, P @ payoff, terminal, gamma, 0.05))
    # END SOLUTION
