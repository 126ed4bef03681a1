"""Sweeps counted in advance from the contraction bound, random tie-breaks, and all draws made up front."""

import itertools
import math

import numpy as np


def discounted_returns(rewards, gamma):
    return list(itertools.accumulate(rewards[::-1], lambda later, reward: reward + gamma * later))[::-1]


def tabulate(outcomes):
    S, A = len(outcomes), len(outcomes[0])
    rows = [(s, a, t, p, r) for s in range(S) for a in range(A) for p, t, r in outcomes[s][a]]
    s, a, t, p, r = map(np.array, zip(*rows))
    P, R = np.zeros((S, A, S)), np.zeros((S, A))
    np.add.at(P, (s, a, t), p)
    np.add.at(R, (s, a), p * r)
    return P, R


def look_ahead(V, P, R, terminal, gamma):
    Q = R + gamma * np.tensordot(P[:, :, ~terminal], V[~terminal], axes=1)
    Q[terminal] = 0
    return Q


def sweeps(R, gamma, tol):
    return math.ceil(math.log(tol * (1 - gamma) / max(np.abs(R).max(), tol), gamma))


def bellman_policy(Q, policy, P, R, terminal, gamma):
    return look_ahead(np.einsum("sa,sa->s", policy, Q), P, R, terminal, gamma)


def evaluate_policy(policy, P, R, terminal, gamma):
    Q = np.zeros(R.shape)
    for _ in range(sweeps(R, gamma, 1e-6)):
        Q = bellman_policy(Q, policy, P, R, terminal, gamma)
    return Q


def bellman_optimal(Q, P, R, terminal, gamma):
    return look_ahead(np.max(Q, axis=1), P, R, terminal, gamma)


def greedy_policy(Q):
    rng = np.random.default_rng(1)
    return np.array([rng.choice(np.flatnonzero(row == row.max())) for row in Q], dtype=np.int32)


def value_iteration(P, R, terminal, gamma, tol):
    Q = np.zeros(R.shape)
    for _ in range(sweeps(R, gamma, tol)):
        Q = bellman_optimal(Q, P, R, terminal, gamma)
    return Q


def td_targets(Q, rewards, next_states, terminated, gamma):
    y = rewards.copy()
    y[~terminated] += gamma * Q.max(axis=1)[next_states[~terminated]]
    return y


def fitted_q_tabular(batch, n_states, n_actions, gamma, n_iterations):
    cells = batch[0] * n_actions + batch[1]
    Q = np.zeros((n_states, n_actions))
    for _ in range(n_iterations):
        totals = np.bincount(cells, td_targets(Q, *batch[2:], gamma), Q.size)
        Q = (totals / np.maximum(np.bincount(cells, minlength=Q.size), 1)).reshape(Q.shape)
    return Q


def fitted_q_linear(batch, features, gamma, lam, n_iterations):
    Phi = features[batch[0], batch[1]]
    smoother = Phi.T @ np.linalg.inv(Phi @ Phi.T + lam * np.eye(len(Phi)))
    w = np.zeros(features.shape[2])
    for _ in range(n_iterations):
        w = smoother @ td_targets(features @ w, *batch[2:], gamma)
    return w


def epsilon_greedy(q, epsilon, rng):
    order = rng.permutation(len(q))
    return order[0] if rng.binomial(1, epsilon) else order[np.argmax(q[order])]


def q_update(Q, s, a, reward, s_next, terminated, alpha, gamma):
    y = td_targets(Q, np.array([reward]), np.array([s_next]), np.array([terminated]), gamma)[0]
    return y - (1 - alpha) * (y - Q[s, a])


def q_learning(env, Q0, n_steps, alpha, epsilon, gamma, rng):
    Q, s = Q0 + 0.0, env.reset()
    for random_action, coin in zip(rng.integers(Q.shape[1], size=n_steps), rng.random(n_steps)):
        a = random_action if coin < epsilon else np.argmax(Q[s])
        s_next, reward, terminated, truncated = env.step(a)
        Q[s, a] += alpha * (reward + (0.0 if terminated else gamma * np.max(Q[s_next])) - Q[s, a])
        s = env.reset() if terminated or truncated else s_next
    return Q
