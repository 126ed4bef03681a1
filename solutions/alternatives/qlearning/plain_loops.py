"""Loops and lists, iterative evaluation, in-place sweeps, and ties broken towards the last action."""

import numpy as np


def discounted_returns(rewards, gamma):
    T = len(rewards)
    return [sum(gamma ** (k - t) * float(rewards[k]) for k in range(t, T)) for t in range(T)]


def tabulate(outcomes):
    states = range(len(outcomes))
    P = [[[sum(p for p, t, _ in listed if t == u) for u in states] for listed in row] for row in outcomes]
    R = [[sum(p * r for p, _, r in listed) for listed in row] for row in outcomes]
    return [P, R]


def backup(V, P, R, terminal, gamma, s, a):
    if terminal[s]:
        return 0.0
    return R[s][a] + gamma * sum(P[s][a][t] * V[t] for t in range(len(V)) if not terminal[t])


def bellman_policy(Q, policy, P, R, terminal, gamma):
    V = [sum(p * q for p, q in zip(policy[s], Q[s])) for s in range(len(Q))]
    return [[backup(V, P, R, terminal, gamma, s, a) for a in range(len(Q[0]))] for s in range(len(Q))]


def evaluate_policy(policy, P, R, terminal, gamma):
    Q = [[0.0] * len(row) for row in R]
    while True:
        new = bellman_policy(Q, policy, P, R, terminal, gamma)
        change = max(abs(x - y) for old_row, row in zip(Q, new) for x, y in zip(old_row, row))
        Q = new
        if change < 1e-6 * (1 - gamma) / gamma:
            return Q


def bellman_optimal(Q, P, R, terminal, gamma):
    V = [max(row) for row in Q]
    return [[backup(V, P, R, terminal, gamma, s, a) for a in range(len(Q[0]))] for s in range(len(Q))]


def greedy_policy(Q):
    return [max(range(len(row)), key=lambda a: (row[a], a)) for row in Q]


def value_iteration(P, R, terminal, gamma, tol):
    Q = [[0.0] * len(row) for row in R]
    while True:
        change = 0.0
        for s in range(len(Q)):
            for a in range(len(Q[s])):
                value = backup([max(row) for row in Q], P, R, terminal, gamma, s, a)
                change = max(change, abs(value - Q[s][a]))
                Q[s][a] = value
        if change < tol * (1 - gamma) / gamma:
            return Q


def td_targets(Q, rewards, next_states, terminated, gamma):
    return [r if end else r + gamma * max(Q[t]) for r, t, end in zip(rewards, next_states, terminated)]


def fitted_q_tabular(batch, n_states, n_actions, gamma, n_iterations):
    Q = [[0.0] * n_actions for _ in range(n_states)]
    for _ in range(n_iterations):
        groups = {}
        for s, a, y in zip(batch[0], batch[1], td_targets(Q, *batch[2:], gamma)):
            groups.setdefault((s, a), []).append(y)
        for (s, a), targets in groups.items():
            Q[s][a] = sum(targets) / len(targets)
    return Q


def fitted_q_linear(batch, features, gamma, lam, n_iterations):
    D = len(features[0][0])
    w = [0.0] * D
    for _ in range(n_iterations):
        Q = [[sum(f * v for f, v in zip(phi, w)) for phi in row] for row in features]
        left, right = lam * np.eye(D), np.zeros(D)
        for s, a, y in zip(batch[0], batch[1], td_targets(Q, *batch[2:], gamma)):
            left += np.outer(features[s][a], features[s][a])
            right += y * features[s][a]
        w = (np.linalg.inv(left) @ right).tolist()
    return w


def epsilon_greedy(q, epsilon, rng):
    random_action = int(rng.random() * len(q))
    return greedy_policy([q])[0] if rng.random() >= epsilon else random_action


def q_update(Q, s, a, reward, s_next, terminated, alpha, gamma):
    return (1 - alpha) * Q[s][a] + alpha * td_targets(Q, [reward], [s_next], [terminated], gamma)[0]


def q_learning(env, Q0, n_steps, alpha, epsilon, gamma, rng):
    Q, steps = [list(row) for row in Q0], 0
    while steps < n_steps:
        s, over = env.reset(), False
        while not over and steps < n_steps:
            a = epsilon_greedy(Q[s], epsilon, rng)
            s_next, reward, terminated, truncated = env.step(a)
            Q[s][a] = q_update(Q, s, a, reward, s_next, terminated, alpha, gamma)
            s, over, steps = s_next, terminated or truncated, steps + 1
    return Q
