"""Written by a model that saw only the built handout, and had not run a check."""

from collections import defaultdict

import numpy as np


def discounted_returns(rewards, gamma):
    returns, g = [], 0.0
    for r in reversed(rewards):
        g = r + gamma * g
        returns.append(g)
    return returns[::-1]


def tabulate(outcomes):
    S, A = len(outcomes), len(outcomes[0])
    P, R = np.zeros((S, A, S)), np.zeros((S, A))
    for s, a in np.ndindex(S, A):
        for p, t, r in outcomes[s][a]:
            P[s, a, t] += p
            R[s, a] += p * r
    return P, R


def _backup(V, P, R, terminal, gamma):
    Q = R + gamma * P @ np.where(terminal, 0.0, V)
    Q[terminal] = 0.0
    return Q


def bellman_policy(Q, policy, P, R, terminal, gamma):
    return _backup((policy * Q).sum(axis=1), P, R, terminal, gamma)


def evaluate_policy(policy, P, R, terminal, gamma):
    Q = np.zeros(R.shape)
    while True:
        old, Q = Q, bellman_policy(Q, policy, P, R, terminal, gamma)
        if gamma / (1 - gamma) * np.abs(Q - old).max() <= 1e-6:
            return Q


def bellman_optimal(Q, P, R, terminal, gamma):
    return _backup(Q.max(axis=1), P, R, terminal, gamma)


def greedy_policy(Q):
    return np.array([np.flatnonzero(row == row.max())[-1] for row in Q])


def value_iteration(P, R, terminal, gamma, tol):
    Q, V = np.zeros(R.shape), np.zeros(len(R))
    while True:
        change = 0.0
        for s in np.flatnonzero(~terminal)[::-1]:  # in place, last state first
            row = R[s] + gamma * (P[s] @ V)
            change = max(change, np.abs(row - Q[s]).max())
            Q[s], V[s] = row, row.max()
        if gamma * change <= tol * (1 - gamma):
            return Q


def td_targets(Q, rewards, next_states, terminated, gamma):
    return np.where(terminated, rewards, rewards + gamma * Q.max(axis=1)[next_states])


def fitted_q_tabular(batch, n_states, n_actions, gamma, n_iterations):
    states, actions, rewards, next_states, terminated = batch
    rows = defaultdict(list)
    for i, pair in enumerate(zip(states, actions)):
        rows[pair].append(i)
    Q = np.zeros((n_states, n_actions))
    for _ in range(n_iterations):
        y = td_targets(Q, rewards, next_states, terminated, gamma)
        for pair, which in rows.items():
            Q[pair] = y[which].mean()
    return Q


def fitted_q_linear(batch, features, gamma, lam, n_iterations):
    states, actions, rewards, next_states, terminated = batch
    Phi = features[states, actions]
    w = np.zeros(Phi.shape[1])
    gram = Phi.T @ Phi + lam * np.eye(len(w))
    for _ in range(n_iterations):
        w = np.linalg.solve(gram, Phi.T @ td_targets(features @ w, rewards, next_states, terminated, gamma))
    return w


def epsilon_greedy(q, epsilon, rng):
    best = q == q.max()
    return int(rng.choice(len(q), p=epsilon / len(q) + (1 - epsilon) * best / best.sum()))


def q_update(Q, s, a, reward, s_next, terminated, alpha, gamma):
    target = reward if terminated else reward + gamma * max(Q[s_next])
    return float((1 - alpha) * Q[s, a] + alpha * target)


def q_learning(env, Q0, n_steps, alpha, epsilon, gamma, rng):
    Q = Q0.copy()
    s = env.reset()
    for _ in range(n_steps):
        a = epsilon_greedy(Q[s], epsilon, rng)
        s_next, reward, terminated, truncated = env.step(a)
        Q[s, a] = q_update(Q, s, a, reward, s_next, terminated, alpha, gamma)
        s = env.reset() if terminated or truncated else s_next
    return Q
