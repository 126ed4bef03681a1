"""State-action matrices, policy iteration, least squares by SVD, and one draw from the whole distribution."""

import numpy as np


def discounted_returns(rewards, gamma):
    T = len(rewards)
    return np.linalg.solve(np.eye(T) - gamma * np.eye(T, k=1), rewards)


def tabulate(outcomes):
    lists = [np.array(listed).T for row in outcomes for listed in row]
    S = len(outcomes)
    P = [np.bincount(t.astype(int), weights=p, minlength=S) for p, t, _ in lists]
    return np.reshape(P, (S, -1, S)), np.reshape([p @ r for p, _, r in lists], (S, -1))


def affine_map(policy, P, R, terminal, gamma):
    live = 1.0 - terminal
    M = gamma * np.einsum("s,sat,t,tb->satb", live, P, live, policy)
    return M.reshape(R.size, R.size), (live[:, None] * R).ravel()


def bellman_policy(Q, policy, P, R, terminal, gamma):
    M, r = affine_map(policy, P, R, terminal, gamma)
    return (r + M @ Q.ravel()).reshape(R.shape)


def evaluate_policy(policy, P, R, terminal, gamma):
    M, r = affine_map(policy, P, R, terminal, gamma)
    return np.linalg.solve(np.eye(R.size) - M, r).reshape(R.shape)


def greedy_policy(Q):
    return np.argsort(Q, axis=1)[:, -1]


def bellman_optimal(Q, P, R, terminal, gamma):
    return bellman_policy(Q, np.eye(Q.shape[1])[greedy_policy(Q)], P, R, terminal, gamma)


def value_iteration(P, R, terminal, gamma, tol):
    Q = np.zeros_like(R)
    while np.abs(bellman_optimal(Q, P, R, terminal, gamma) - Q).max() > (1 - gamma) * tol:
        Q = evaluate_policy(np.eye(R.shape[1])[greedy_policy(Q)], P, R, terminal, gamma)
    return Q


def td_targets(Q, rewards, next_states, terminated, gamma):
    return np.where(terminated, rewards, rewards + gamma * Q[next_states, greedy_policy(Q)[next_states]])


def fitted_q_linear(batch, features, gamma, lam, n_iterations):
    D = features.shape[2]
    w = np.zeros(D)
    design = np.vstack([features[batch[0], batch[1]], np.sqrt(lam) * np.eye(D)])
    for _ in range(n_iterations):
        y = td_targets(features @ w, *batch[2:], gamma)
        w = np.linalg.lstsq(design, np.concatenate([y, np.zeros(D)]), rcond=None)[0]
    return w


def fitted_q_tabular(batch, n_states, n_actions, gamma, n_iterations):
    one_hot = np.eye(n_states * n_actions).reshape(n_states, n_actions, -1)
    return one_hot @ fitted_q_linear(batch, one_hot, gamma, 0.0, n_iterations)


def epsilon_greedy(q, epsilon, rng):
    best = q == q.max()
    return rng.choice(len(q), p=epsilon / len(q) + (1 - epsilon) * best / best.sum())


def q_update(Q, s, a, reward, s_next, terminated, alpha, gamma):
    return np.average(
        [Q[s, a], reward + gamma * (1 - terminated) * Q[s_next].max()], weights=[1 - alpha, alpha]
    )


def q_learning(env, Q0, n_steps, alpha, epsilon, gamma, rng):
    Q, over = np.array(Q0), True
    for _ in range(n_steps):
        if over:
            s = env.reset()
        a = epsilon_greedy(Q[s], epsilon, rng)
        s_next, reward, terminated, truncated = env.step(a)
        Q[s, a] = q_update(Q, s, a, reward, s_next, terminated, alpha, gamma)
        s, over = s_next, terminated or truncated
    return Q
