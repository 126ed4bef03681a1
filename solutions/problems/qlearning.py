"""Problems to work by hand on Bellman operators and Q-learning."""

import numpy as np

from autograder.quizzes import Question, integers, pick, problem, require, shares, table


def listed(Q, states="AB"):
    return table(["Left", "Right"], {f"$Q$ in state {state}": row for state, row in zip(states, Q)})


def leading_to(p, reward):
    """Returns (P, R) for an MDP in which every action leads to each state with the chances p."""
    return np.tile(p, (len(p), 2, 1)), np.full((len(p), 2), reward)


@problem("returns", "A discounted return", credit={"first_reward_discounted": 0.5})
def discounted_return(rng):
    gamma = pick(rng, 0.5, 0.5, 0.9)
    rewards = integers(rng, -4, 8, 4 if gamma == 0.5 else 3)
    terms = rewards * gamma ** np.arange(len(rewards))
    return Question(
        r"An episode pays the rewards $@rewards$ and ends. What is its return, with $\gamma = @gamma$?",
        r"""The first reward counts in full, and each later one gets one more factor $\gamma$: $@terms$. The
        sum is $@answer$.""",
        lambda ref: ref.discounted_returns(rewards, gamma)[0],
        locals(),
    )


@problem("evaluation", "A policy's backup", ["policy_ignored"])
def policy_backup(rng):
    Q, p, policy = 2 * integers(rng, -1, 5, 2, 2), shares(rng, 2, 5), np.tile(shares(rng, 2, 4), (2, 1))
    reward, gamma, rows = integers(rng, -2, 4), 0.5, listed(Q)
    (to_a, to_b), left, values = p, policy[0, 0], Q @ policy[0]
    ahead = p @ values
    return Question(
        r"""An action pays $@reward$, and leads to state A with chance $@to_a$ or to B with chance $@to_b$.
        Neither is terminal. In each, the policy goes left with chance $@left$, and otherwise right.

        @rows

        What does $T^\pi$ make of the action's value, with $\gamma = @gamma$?""",
        r"""Under the policy, A and B are worth $@values$, and on average $@ahead$. The backup is
        $@reward + @gamma \cdot (@ahead) = @answer$.""",
        lambda ref: ref.bellman_policy(Q, policy, *leading_to(p, reward), np.zeros(2, bool), gamma)[0][0],
        locals(),
    )


@problem("evaluation", "The value of carrying on")
def policy_value(rng):
    reward, stay, gamma = integers(rng, 1, 9), pick(rng, 0.25, 0.5, 0.75), pick(rng, 0.4, 0.8)
    P, R = leading_to(np.array([stay, 1 - stay]), reward)
    rest = 1 - gamma * stay
    return Question(
        r"""In state A every action pays $@reward$. The agent then stays in A with chance $@stay$, and
        otherwise the episode ends. What is an action in A worth, with $\gamma = @gamma$?""",
        r"""The Bellman equation is $Q = @reward + @gamma \cdot @stay \, Q$. So $Q = @reward / @rest
        = @answer$.""",
        lambda ref: ref.evaluate_policy(np.full((2, 2), 0.5), P, R, np.array([False, True]), gamma)[0][0],
        locals(),
        slips={
            "Your rewards go on for ever. Nothing follows the end of the episode.": reward / (1 - gamma),
            "You leave out the discount.": reward / (1 - stay),
        },
    )


@problem(
    "optimality",
    "An optimal backup",
    ["max_and_expectation_swapped", "reward_discounted", "terminal_successors_counted"],
)
def optimal_backup(rng):
    Q, p, reward = integers(rng, -2, 9, 3, 2), shares(rng, 3), integers(rng, -2, 4)
    gamma, rows, best = 0.5, listed(Q, "ABC"), Q.max(axis=1) * [1, 1, 0]
    ahead, terminal = p @ best, np.array([False, False, True])
    return Question(
        r"""An action pays $@reward$, and leads to the states A, B and C with the chances $@p$. C is terminal.

        @rows

        What does $T^*$ make of the action's value, with $\gamma = @gamma$?""",
        r"""Each next state is worth its best action, and a terminal one is worth 0: $@best$. The average is
        $@ahead$, so the backup is $@reward + @gamma \cdot (@ahead) = @answer$.""",
        lambda ref: ref.bellman_optimal(Q, *leading_to(p, reward), terminal, gamma)[0][0],
        locals(),
    )


@problem("batch", "Regression targets", ["targets_without_terminals"])
def targets(rng):
    Q, rewards, gamma = integers(rng, -4, 8, 2, 2), integers(rng, -3, 5, 3), pick(rng, 0.5, 0.9)
    states, ended = rng.permutation([0, 1, pick(rng, 0, 1)]), rng.permutation([True, False, False])
    names, ends = (
        [rf"\text{{{'AB'[s]}}}" for s in states],
        [rf"\text{{{e}}}" for e in np.where(ended, "yes", "no")],
    )
    rows, batch = listed(Q), table([1, 2, 3], {"Reward": rewards, "Next state": names, "Terminated": ends})
    ahead = Q.max(axis=1)[states] * ~ended
    return Question(
        r"""Fitted Q-iteration has this table, and a batch of three transitions.

        @rows

        @batch

        What are the three regression targets, with $\gamma = @gamma$?""",
        """The best values in the next states, with 0 where the episode terminated, are $@ahead$. Each target
        is the reward plus $@gamma$ times that: $@answer$.""",
        lambda ref: ref.td_targets(Q, rewards, states, ended, gamma),
        locals(),
    )


@problem("update", "A Q-learning step", ["alpha_reversed", "old_value_not_subtracted", "same_action_again"])
def q_update(rng):
    Q, reward, a = integers(rng, -3, 8, 2, 2), integers(rng, -2, 5), int(rng.integers(2))
    alpha, gamma, action = pick(rng, 0.1, 0.2), pick(rng, 0.5, 0.9), ("left", "right")[a]
    rows, old, best = listed(Q), Q[0, a], Q[1].max()
    target = reward + gamma * best
    require(target != old)
    return Question(
        r"""In state A the agent goes @action, is paid $@reward$, and lands in B, which is not terminal.

        @rows

        What is $Q(\text{A}, \text{@action})$ after Q-learning's update, with $\alpha = @alpha$ and
        $\gamma = @gamma$?""",
        r"""The target is $@reward + @gamma \cdot (@best) = @target$. The value moves $@alpha$ of the way
        there from $@old$, to $@answer$.""",
        lambda ref: ref.q_update(Q, 0, a, reward, 1, False, alpha, gamma),
        locals(),
    )
