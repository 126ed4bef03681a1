"""Known mistakes in `qlearning`, each with its hint, and answers that learn nothing."""

import math

import numpy as np

from autograder.course import alternative, fake, harmless, mistake
from solutions.qlearning import (
    bellman_optimal,
    bellman_policy,
    discounted_returns,
    epsilon_greedy,
    evaluate_policy,
    expected_optimism,
    fitted_q_linear,
    fitted_q_tabular,
    late_switch,
    q_learning,
    q_update,
    tabulate,
    td_targets,
)

ELSEWHERE = np.random.default_rng(0)


@mistake(
    "discounted_returns", "Your returns discount the first reward too. A step's own reward counts in full."
)
def first_reward_discounted(rewards, gamma):
    return gamma * discounted_returns(rewards, gamma)


@mistake(
    "discounted_returns",
    "Your returns are all discounted from the start of the episode. Each is discounted from its own step.",
)
def discounted_from_the_start(rewards, gamma):
    return gamma ** np.arange(len(rewards)) * discounted_returns(rewards, gamma)


@mistake("discounted_returns", "Your result adds up the rewards before each step. A return looks forward.")
def accumulates_the_past(rewards, gamma):
    return discounted_returns(rewards[::-1], gamma)[::-1]


@mistake(
    "tabulate",
    "When outcomes share a next state, your table keeps only the last. Their probabilities add up.",
)
def successors_overwritten(outcomes):
    P, R = tabulate(outcomes)
    for s, a in np.ndindex(R.shape):
        for probability, s_next, _ in outcomes[s][a]:
            P[s, a, s_next] = probability
    return P, R


@mistake("tabulate", "Your R is the plain average of the listed rewards. Weight each by its probability.")
def rewards_unweighted(outcomes):
    R = [[np.mean([reward for _, _, reward in listed]) for listed in row] for row in outcomes]
    return tabulate(outcomes)[0], np.array(R)


@mistake("bellman_policy", "Your backup takes the best next action. This operator averages with the policy.")
def policy_ignored(Q, policy, P, R, terminal, gamma):
    return ~terminal[:, None] * (R + gamma * P @ (~terminal * Q.max(axis=1)))


@mistake("bellman_policy", "Your backup treats terminal states like any other. They are worth 0.")
def policy_backup_without_terminals(Q, policy, P, R, terminal, gamma):
    return bellman_policy(Q, policy, P, R, np.zeros_like(terminal), gamma)


@mistake(
    "evaluate_policy", "Your values go on collecting rewards after a terminal state. Nothing follows one."
)
def evaluation_without_terminals(policy, P, R, terminal, gamma):
    return evaluate_policy(policy, P, R, np.zeros_like(terminal), gamma)


@mistake("evaluate_policy", "You stop at the first terminal state. The states after it have values too.")
def stops_at_a_terminal_state(policy, P, R, terminal, gamma):
    reached = ~np.logical_or.accumulate(terminal)
    return evaluate_policy(reached[:, None] * policy, P, R, terminal, gamma)


@mistake(
    "bellman_optimal",
    "Your backup takes the maximum after averaging over next states. The agent sees where it has landed "
    "before it chooses, so the maximum goes inside the average.",
)
def max_and_expectation_swapped(Q, P, R, terminal, gamma):
    return ~terminal[:, None] * (R + gamma * (P @ (~terminal[:, None] * Q)).max(axis=2))


@mistake(
    "bellman_optimal", "Your backup discounts the reward as well. Only the next state's value is discounted."
)
def reward_discounted(Q, P, R, terminal, gamma):
    return bellman_optimal(Q, P, gamma * R, terminal, gamma)


@mistake("bellman_optimal", "Your backup ignores which states are terminal. They are worth 0.")
def no_terminal_mask(Q, P, R, terminal, gamma):
    return bellman_optimal(Q, P, R, np.zeros_like(terminal), gamma)


@mistake(
    "bellman_optimal",
    "Your terminal rows are 0, but a terminal next state still counts for what Q holds. It is worth 0.",
)
def terminal_successors_counted(Q, P, R, terminal, gamma):
    return ~terminal[:, None] * bellman_optimal(Q, P, R, np.zeros_like(terminal), gamma)


@mistake("bellman_optimal", "Your terminal states' own rows are backed up like the rest. They must be 0.")
def terminal_rows_backed_up(Q, P, R, terminal, gamma):
    return bellman_optimal(~terminal[:, None] * Q, P, R, np.zeros_like(terminal), gamma)


@mistake(
    "bellman_optimal",
    "Your maximum never goes below 0, yet every action in a state can have a negative value.",
)
def max_starts_at_zero(Q, P, R, terminal, gamma):
    return bellman_optimal(np.maximum(Q, 0), P, R, terminal, gamma)


@mistake(
    "greedy_policy",
    "You return action 0 when all values are negative. The least bad action is the greedy one.",
)
def best_starts_at_zero(Q):
    return np.maximum(Q, 0).argmax(axis=1)


@mistake(
    "value_iteration",
    "Your loop stops as soon as no value rises. Values can fall too: measure the size of the change.",
)
def stops_on_a_signed_difference(P, R, terminal, gamma, tol):
    Q = np.zeros(R.shape)
    while True:
        previous, Q = Q, bellman_optimal(Q, P, R, terminal, gamma)
        if gamma * (Q - previous).max() <= (1 - gamma) * tol:
            return Q


@mistake(
    "value_iteration",
    "You take the absolute value after the maximum, so an entry that stays put hides those that fall. "
    "Take it before.",
)
def absolute_value_of_the_maximum(P, R, terminal, gamma, tol):
    Q = np.zeros(R.shape)
    while True:
        previous, Q = Q, bellman_optimal(Q, P, R, terminal, gamma)
        if gamma * abs((Q - previous).max()) <= (1 - gamma) * tol:
            return Q


@mistake(
    "value_iteration",
    "Your loop stops when the change is below tol, but the error can be far larger than the last change. "
    "See the stopping rule in the handout.",
)
def change_taken_for_error(P, R, terminal, gamma, tol):
    Q = np.zeros(R.shape)
    while True:
        previous, Q = Q, bellman_optimal(Q, P, R, terminal, gamma)
        if np.abs(Q - previous).max() < tol:
            return Q


@mistake(
    "td_targets",
    "Your targets look ahead even when the episode has terminated. There the target is the reward.",
)
def targets_without_terminals(Q, rewards, next_states, terminated, gamma):
    return td_targets(Q, rewards, next_states, np.zeros_like(terminated), gamma)


@mistake(
    "fitted_q_tabular",
    "Your targets use entries changed earlier in the same round. Freeze the table for the whole round.",
)
def moving_target(batch, n_states, n_actions, gamma, n_iterations):
    states, actions, rewards, next_states, terminated = batch
    Q = np.zeros((n_states, n_actions))
    for _ in range(n_iterations):
        for s, a in sorted(set(zip(states, actions))):
            Q[s, a] = td_targets(Q, rewards, next_states, terminated, gamma)[
                (states == s) & (actions == a)
            ].mean()
    return Q


@mistake(
    "fitted_q_tabular",
    "A pair that appears several times keeps only its last target. Least squares takes their mean.",
)
def last_target_wins(batch, n_states, n_actions, gamma, n_iterations):
    last = list({pair: i for i, pair in enumerate(zip(*batch[:2]))}.values())
    return fitted_q_tabular(tuple(column[last] for column in batch), n_states, n_actions, gamma, n_iterations)


@mistake(
    "fitted_q_tabular",
    "Your values are cut to whole numbers. Check that your table holds floats, not integers.",
)
def integer_table(batch, n_states, n_actions, gamma, n_iterations):
    states, actions, rewards, next_states, terminated = batch
    Q = np.full((n_states, n_actions), 0)
    for _ in range(n_iterations):
        y = td_targets(Q, rewards, next_states, terminated, gamma)
        for s, a in set(zip(states, actions)):
            Q[s, a] = y[(states == s) & (actions == a)].mean()
    return Q


@mistake(
    "fitted_q_linear",
    "Your weights match a penalty added to the mean squared error. Here it is added to the sum.",
)
def ridge_on_the_mean(batch, features, gamma, lam, n_iterations):
    return fitted_q_linear(batch, features, gamma, lam * len(batch[0]), n_iterations)


@mistake("epsilon_greedy", "You act greedily with probability epsilon. It is the probability of exploring.")
def epsilon_reversed(q, epsilon, rng):
    return epsilon_greedy(q, 1 - epsilon, rng)


@mistake("epsilon_greedy", "Your exploration leaves out the greedy action. It draws from all the actions.")
def greedy_action_left_out(q, epsilon, rng):
    if rng.random() < epsilon:
        return int(rng.choice(np.delete(np.arange(len(q)), q.argmax())))
    return int(q.argmax())


@mistake(
    "epsilon_greedy", "Your exploration never draws the last action. The generator's upper limit is excluded."
)
def last_action_left_out(q, epsilon, rng):
    return int(rng.integers(len(q) - 1) if rng.random() < epsilon else q.argmax())


@mistake(
    "q_update",
    "Your update looks ahead even when the episode has terminated. There the target is the reward.",
)
def update_without_terminals(Q, s, a, reward, s_next, terminated, alpha, gamma):
    return q_update(Q, s, a, reward, s_next, False, alpha, gamma)


@mistake("q_update", "Your update gives the weight alpha to the old value. It is the weight of the target.")
def alpha_reversed(Q, s, a, reward, s_next, terminated, alpha, gamma):
    return q_update(Q, s, a, reward, s_next, terminated, 1 - alpha, gamma)


@mistake(
    "q_update",
    "Your update adds a share of the target and keeps all of the old value. Step along their difference.",
)
def old_value_not_subtracted(Q, s, a, reward, s_next, terminated, alpha, gamma):
    return q_update(Q, s, a, reward, s_next, terminated, alpha, gamma) + alpha * Q[s, a]


@mistake("q_update", "Your target repeats the same action in the next state. It takes the best action there.")
def same_action_again(Q, s, a, reward, s_next, terminated, alpha, gamma):
    return q_update(Q[:, [a]], s, 0, reward, s_next, terminated, alpha, gamma)


@mistake(
    "q_learning",
    "You treat the time limit as the end of the world. After a truncated step, reset, but still look ahead "
    "in the update.",
)
def time_limit_taken_for_termination(env, Q0, n_steps, alpha, epsilon, gamma, rng):
    Q, s = Q0.copy(), env.reset()
    for _ in range(n_steps):
        a = epsilon_greedy(Q[s], epsilon, rng)
        s_next, reward, terminated, truncated = env.step(a)
        Q[s, a] = q_update(Q, s, a, reward, s_next, terminated or truncated, alpha, gamma)
        s = env.reset() if terminated or truncated else s_next
    return Q


@mistake(
    "q_learning",
    "Your values match a target that follows the exploring policy, as SARSA's does. Q-learning uses the "
    "best next action, whatever is then taken.",
)
def sarsa_target(env, Q0, n_steps, alpha, epsilon, gamma, rng):
    Q, s = Q0.copy(), env.reset()
    a = epsilon_greedy(Q[s], epsilon, rng)
    for _ in range(n_steps):
        s_next, reward, terminated, truncated = env.step(a)
        a_next = epsilon_greedy(Q[s_next], epsilon, rng)
        Q[s, a] += alpha * (reward + (0 if terminated else gamma * Q[s_next, a_next]) - Q[s, a])
        s, a = s_next, a_next
        if terminated or truncated:
            s = env.reset()
            a = epsilon_greedy(Q[s], epsilon, rng)
    return Q


@mistake("q_learning", "Your table starts from zeros. It starts from a copy of Q0.")
def starts_from_zeros(env, Q0, n_steps, alpha, epsilon, gamma, rng):
    return q_learning(env, np.zeros(Q0.shape), n_steps, alpha, epsilon, gamma, rng)


@mistake("q_learning", "Your updates change the caller's Q0. Start from a copy of it.")
def learns_in_place(env, Q0, n_steps, alpha, epsilon, gamma, rng):
    Q0[:] = q_learning(env, Q0, n_steps, alpha, epsilon, gamma, rng)
    return Q0


@mistake("q_learning", "You choose actions from Q0. Choose them from the table as it now stands.")
def acts_on_the_starting_table(env, Q0, n_steps, alpha, epsilon, gamma, rng):
    Q, s = Q0.copy(), env.reset()
    for _ in range(n_steps):
        a = epsilon_greedy(Q0[s], epsilon, rng)
        s_next, reward, terminated, truncated = env.step(a)
        Q[s, a] = q_update(Q, s, a, reward, s_next, terminated, alpha, gamma)
        s = env.reset() if terminated or truncated else s_next
    return Q


@mistake("discounted_returns", "Your returns leave out distant rewards. With gamma near 1, they still count.")
def horizon_cut_short(rewards, gamma):
    return [discounted_returns(rewards[t : t + 200], gamma)[0] for t in range(len(rewards))]


@mistake("tabulate", "You count identical outcomes once. Each entry of the list adds its own probability.")
def identical_outcomes_merged(outcomes):
    return tabulate([[list(dict.fromkeys(map(tuple, listed))) for listed in state] for state in outcomes])


@mistake("tabulate", "Your P stops at the last state that is reached. It has a column for each of S states.")
def size_from_the_arrivals(outcomes):
    P, R = tabulate(outcomes)
    return P[:, :, : np.flatnonzero(P.any(axis=(0, 1)))[-1] + 1], R


@mistake("evaluate_policy", "You stop after a fixed number of sweeps, too few when gamma is near 1.")
def evaluation_capped(policy, P, R, terminal, gamma):
    Q = np.zeros(R.shape)
    for _ in range(1000):
        Q = bellman_policy(Q, policy, P, R, terminal, gamma)
    return Q


@mistake("evaluate_policy", "You stop when the change is small. The error can be far larger than the change.")
def evaluation_stops_on_the_change(policy, P, R, terminal, gamma):
    old, Q = np.full(R.shape, np.inf), np.zeros(R.shape)
    while np.abs(Q - old).max() > 1e-7:
        old, Q = Q, bellman_policy(Q, policy, P, R, terminal, gamma)
    return Q


@mistake("value_iteration", "You stop after a fixed number of sweeps, too few when gamma is near 1.")
def planning_capped(P, R, terminal, gamma, tol):
    Q = np.zeros(R.shape)
    for _ in range(1000):
        Q = bellman_optimal(Q, P, R, terminal, gamma)
    return Q


@mistake("greedy_policy", "You treat close values as tied. Only an action of the highest value is greedy.")
def close_values_tied(Q):
    return np.argmax(Q.max(axis=1, keepdims=True) - Q < 1e-3, axis=1)


@mistake(
    "greedy_policy", "You miss the best action when all values are very low. Values have no lower bound."
)
def best_starts_at_a_floor(Q):
    return np.maximum(Q, -1000).argmax(axis=1)


@mistake("fitted_q_tabular", "You stop once the table changes little. Make exactly n_iterations rounds.")
def rounds_stop_early(batch, n_states, n_actions, gamma, n_iterations):
    Q = np.zeros((n_states, n_actions))
    for rounds in range(1, n_iterations + 1):
        old, Q = Q, fitted_q_tabular(batch, n_states, n_actions, gamma, rounds)
        if np.abs(Q - old).max() < 1e-3:
            break
    return Q


@mistake("fitted_q_linear", "You clip the weights. Return the solution of the regression, however large.")
def weights_clipped(batch, features, gamma, lam, n_iterations):
    return np.clip(fitted_q_linear(batch, features, gamma, lam, n_iterations), -100, 100)


@mistake("epsilon_greedy", "You explore too often when epsilon is small. Use it as given, without rounding.")
def epsilon_in_tenths(q, epsilon, rng):
    return epsilon_greedy(q, float(rng.integers(10) < 10 * epsilon), rng)


@mistake("epsilon_greedy", "You explore when the best value is 0. That is a value like any other.")
def zero_taken_for_untried(q, epsilon, rng):
    return epsilon_greedy(q, epsilon if q.max() else 1.0, rng)


@mistake("epsilon_greedy", "Some of your randomness does not come from the rng that is passed in.")
def action_from_another_generator(q, epsilon, rng):
    return epsilon_greedy(q, epsilon, ELSEWHERE)


@mistake("q_learning", "Some of your randomness does not come from the rng that is passed in.")
def run_from_another_generator(env, Q0, n_steps, alpha, epsilon, gamma, rng):
    return q_learning(env, Q0, n_steps, alpha, epsilon, gamma, ELSEWHERE)


@mistake(
    "q_learning", "You start every episode from the first one's state. Use the state that reset returns."
)
def first_start_reused(env, Q0, n_steps, alpha, epsilon, gamma, rng):
    Q = Q0.copy()
    s = start = env.reset()
    for _ in range(n_steps):
        a = epsilon_greedy(Q[s], epsilon, rng)
        s_next, reward, terminated, truncated = env.step(a)
        Q[s, a] = q_update(Q, s, a, reward, s_next, terminated, alpha, gamma)
        s = s_next
        if terminated or truncated:
            env.reset()
            s = start
    return Q


@mistake("value_iteration", "Your loop stops on the mean change. The stopping rule needs the largest change.")
def stops_on_the_mean_change(P, R, terminal, gamma, tol):
    Q = np.zeros(R.shape)
    while True:
        previous, Q = Q, bellman_optimal(Q, P, R, terminal, gamma)
        if gamma * np.abs(Q - previous).mean() <= (1 - gamma) * tol:
            return Q


@mistake("fitted_q_linear", "You stop once the weights change little. Make exactly n_iterations rounds.")
def linear_rounds_stop_early(batch, features, gamma, lam, n_iterations):
    w = np.zeros(features.shape[2])
    for rounds in range(1, n_iterations + 1):
        old, w = w, fitted_q_linear(batch, features, gamma, lam, rounds)
        if np.abs(w - old).max() < 1e-4:
            break
    return w


@mistake("epsilon_greedy", "You explore when the values add up to 0. They can do so without being tied.")
def zero_sum_taken_for_untried(q, epsilon, rng):
    return epsilon_greedy(q, epsilon if q.sum() else 1.0, rng)


@mistake("q_learning", "You take actions that are not greedy even when epsilon is 0. Use epsilon as given.")
def epsilon_has_a_floor(env, Q0, n_steps, alpha, epsilon, gamma, rng):
    return q_learning(env, Q0, n_steps, alpha, max(epsilon, 0.01), gamma, rng)


@fake("q_learning")
def wanders_and_learns_nothing(env, Q0, n_steps, alpha, epsilon, gamma, rng):
    env.reset()
    for _ in range(n_steps):
        if any(env.step(int(rng.integers(Q0.shape[1])))[2:]):
            env.reset()
    return Q0


@fake("epsilon_greedy")
def always_random(q, epsilon, rng):
    return int(rng.integers(len(q)))


@fake("value_iteration")
def immediate_rewards(P, R, terminal, gamma, tol):
    return ~terminal[:, None] * R


@mistake("middling_patience", "Action 1 stays the best for the most patient agents. They must turn it down.")
def pay_now_and_gain_later(low, high):
    return np.eye(3)[[[2, 1], [2, 2], [2, 2]]], [[0, -low], [1, 1], [0, 0]], [False, False, True]


@mistake(
    "middling_patience", "Action 1 is the best for the least patient agents too. They must turn it down."
)
def gain_now_and_pay_later(low, high):
    return np.eye(3)[[[2, 1], [2, 2], [2, 2]]], [[0, high], [-1, -1], [0, 0]], [False, False, True]


@alternative("middling_patience")
def a_debt_that_never_ends(low, high):
    # The lead of action 1, times 1 - gamma, is 100 (gamma - low) (high - gamma). Nothing is terminal.
    now, forever = -100 * low * high, -100 * (1 - low) * (1 - high)
    R = [[0, now], [100 + forever, -999], [forever, forever], [0, 0]]
    return np.eye(4)[[[3, 1], [2, 2], [2, 2], [3, 3]]], R, [0, 0, 0, 0]


@mistake("late_switch", "Action 1 takes the lead too soon. The first sweep sees only the first reward.")
def switches_a_sweep_early(n):
    return late_switch(n - 1)


@mistake("late_switch", "Action 1 does not lead after sweep n + 1. Write down both values after k sweeps.")
def switches_a_sweep_late(n):
    return late_switch(n + 1)


@alternative("late_switch")
def a_slow_fine(n):
    # Action 0 is free at first and then costs 50 a step, and action 1 costs a lump sum.
    P = [[[0, 0, 1], [0, 1, 0]], [[0, 0, 0], [0, 0, 0]], [[0, 0, 1], [0, 0, 1]]]
    return P, [[0, -450 * (1 - 0.9 ** (n - 0.3))], [7, 7], [-50, -50]], [False, True, False]


@mistake("expected_optimism", "That is an action's true value. The largest of several estimates is higher.")
def maximum_of_the_means(n_actions, n, p):
    return 2 * p - 1


@mistake("expected_optimism", "Your answer is for payments of 1 and 0. A loss pays -1.")
def losses_pay_nothing(n_actions, n, p):
    return (expected_optimism(n_actions, n, p) + 1) / 2


@mistake("expected_optimism", "That is a bound for many actions and tries. Find the exact expectation.")
def gaussian_bound(n_actions, n, p):
    return 2 * p - 1 + np.sqrt(8 * p * (1 - p) * np.log(n_actions) / n)


@alternative("expected_optimism")
def by_tail_sums(n_actions, n, p):
    fewer = [sum(math.comb(n, j) * p**j * (1 - p) ** (n - j) for j in range(k)) for k in range(1, n + 1)]
    return 2 * sum(1 - chance**n_actions for chance in fewer) / n - 1


@fake("best_policy")
def fitted_q_as_it_stands(batch, size, gamma):
    return fitted_q_tabular(batch, size * size, 4, gamma, 40).argmax(axis=1)


harmless("epsilon_greedy", "rng.random() < epsilon -> rng.random() <= epsilon", "A tie has no chance.")
