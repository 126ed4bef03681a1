"""Checks that you can work by hand. Run them with `python check.py`.

A check of weight 0 carries no points itself: it warns of a mistake that hidden checks charge for.
"""

import numpy as np
from qlearning_challenge import GAMMA, SIZE, allowed_actions, draw_problem
from qlearning_forms import small_mdp
from qlearning_tools import Environment, World

from autograder.checkkit import (
    Remote,
    array,
    close,
    equal,
    integers,
    keeps_arguments,
    number,
    require,
    weight,
)

# Three states and two actions. State 2 is terminal, so its rows in P, R and Q must not matter.
P = np.array([[[0.5, 0.5, 0], [0, 0.5, 0.5]], [[1, 0, 0], [0, 0, 1]], [[1, 0, 0], [0, 0, 1]]])
R = np.array([[1.0, 3.5], [0.0, -4.0], [7.0, 7.0]])
TERMINAL = np.array([False, False, True])
Q = np.array([[4.0, 8.0], [-2.0, -6.0], [10.0, 20.0]])

BATCH = (
    np.array([0, 0, 1, 1]),  # states
    np.array([0, 0, 0, 1]),  # actions
    np.array([1.0, 3.0, 4.0, -2.0]),  # rewards
    np.array([1, 0, 0, 0]),  # next states
    np.array([False, False, True, False]),  # terminated
)


def test_returns__three_rewards(student):
    """discounts the rewards 4, -2, 8 by a half"""
    close(keeps_arguments(student.discounted_returns, np.array([4.0, -2.0, 8.0]), 0.5), [5.0, 2.0, 8.0])


@weight(0)
def test_returns__long_episode(student):
    """counts all of 300 rewards when gamma is 0.999"""
    returns = array(student.discounted_returns(np.ones(300), 0.999), (300,), "the returns")
    close(returns[0], (1 - 0.999**300) / 0.001, "the first return")


def test_model__repeated_successor(student):
    """handles two outcomes that lead to the same state"""
    outcomes = [[[(0.25, 0, 4.0), (0.5, 1, -2.0), (0.25, 0, 8.0)]], [[(1.0, 0, 3.0)]]]
    close(student.tabulate(outcomes), (np.array([[[0.5, 0.5]], [[1.0, 0.0]]]), np.array([[2.0], [3.0]])))


@weight(0)
def test_model__identical_outcomes(student):
    """counts two identical outcomes, and keeps a column for a state that is never reached"""
    outcomes = [[[(0.5, 0, 2.0), (0.5, 0, 2.0)]], [[(1.0, 0, 3.0)]]]
    close(student.tabulate(outcomes), (np.array([[[1.0, 0.0]], [[1.0, 0.0]]]), np.array([[2.0], [3.0]])))


def test_evaluation__one_backup(student):
    """backs up the state values 5, -4 and 0"""
    policy = np.array([[0.75, 0.25], [0.5, 0.5], [0.5, 0.5]])
    backed_up = keeps_arguments(student.bellman_policy, Q, policy, P, R, TERMINAL, 0.5)
    close(backed_up, [[1.25, 2.5], [2.5, -4.0], [0.0, 0.0]])


def test_evaluation__always_action_1(student):
    """evaluates the policy that always takes action 1"""
    policy = np.array([[0.0, 1.0], [0.0, 1.0], [0.0, 1.0]])
    values = keeps_arguments(student.evaluate_policy, policy, P, R, TERMINAL, 0.5)
    close(values, [[0.625, 2.5], [1.25, -4.0], [0.0, 0.0]], atol=1e-5)
    # The same MDP with its states numbered backwards, so that the terminal one comes first.
    values = student.evaluate_policy(policy, P[::-1, :, ::-1], R[::-1], TERMINAL[::-1], 0.5)
    close(values, [[0.0, 0.0], [1.25, -4.0], [0.625, 2.5]], atol=1e-5)
    # One state, in which every step costs 1: the value is -1 / (1 - gamma).
    endless = np.ones((1, 1)), np.ones((1, 1, 1)), np.array([[-1.0]]), np.array([False])
    close(student.evaluate_policy(*endless, 0.99), [[-100.0]], rtol=0, atol=1e-5)


@weight(0)
def test_evaluation__within_a_millionth(student):
    """is within 1e-6 of 100 when every step pays 1 and gamma is 0.99"""
    endless = np.ones((1, 1)), np.ones((1, 1, 1)), np.array([[1.0]]), np.array([False])
    close(student.evaluate_policy(*endless, 0.99), [[100.0]], rtol=0, atol=2e-6)


def test_optimality__one_backup(student):
    """backs up the state values 8, -2 and 0"""
    backed_up = keeps_arguments(student.bellman_optimal, Q, P, R, TERMINAL, 0.5)
    close(backed_up, [[2.5, 3.0], [4.0, -4.0], [0.0, 0.0]])


def test_optimality__greedy_actions(student):
    """picks the best action in each state"""
    equal(integers(student.greedy_policy(Q), (3,), "the actions"), [1, 0, 1])
    equal(integers(student.greedy_policy(Q - 30), (3,), "the actions"), [1, 0, 1])


@weight(0)
def test_optimality__close_or_low_values(student):
    """tells apart values that differ by 0.0001, and values below -1000"""
    table = np.array([[1.0, 1.0001], [-3000.0, -2000.0], [2.0, 1.0]])
    equal(integers(student.greedy_policy(table), (3,), "the actions"), [1, 1, 0])


def test_planning__three_states(student):
    """solves the three-state MDP"""
    values = keeps_arguments(student.value_iteration, P, R, TERMINAL, 0.5, 1e-6)
    close(values, [[2.5, 4.0], [2.0, -4.0], [0.0, 0.0]], atol=1e-5)


def test_planning__endless_cost(student):
    """is within tol of -1 / (1 - gamma) when every step costs 1"""
    values = student.value_iteration(np.ones((1, 1, 1)), np.array([[-1.0]]), np.array([False]), 0.9, 0.01)
    close(values, [[-10.0]], rtol=0, atol=0.0101)
    values = student.value_iteration(np.ones((1, 1, 1)), np.array([[-1.0]]), np.array([False]), 0.99, 1e-4)
    close(values, [[-100.0]], rtol=0, atol=1.01e-4)


@weight(0)
def test_planning__one_slow_state(student):
    """is within tol in the one state of five whose value keeps changing"""
    for reward in (1.0, -1.0):  # the value rises to 10, or falls to -10
        rewards = np.array([[reward], [0.0], [0.0], [0.0], [0.0]])
        values = student.value_iteration(np.eye(5)[:, None], rewards, np.zeros(5, dtype=bool), 0.9, 0.01)
        close(values, 10 * rewards, rtol=0, atol=0.0101)


def test_batch__targets(student):
    """gives three targets, the last at the end of an episode"""
    transitions = np.array([1.0, 2.0, 3.0]), np.array([1, 0, 2]), np.array([False, False, True])
    close(keeps_arguments(student.td_targets, Q, *transitions, 0.5), [0.0, 6.0, 3.0])


def test_batch__two_tabular_rounds(student):
    """makes two rounds with a table"""
    # The first round gives [[2, 0], [4, -2]], so the second round's targets are 3, 4, 4 and -1.
    close(student.fitted_q_tabular(BATCH, 2, 2, 0.5, 2), [[3.5, 0.0], [4.0, -1.0]])


def test_batch__two_linear_rounds(student):
    """makes two rounds with two features"""
    # The first round gives the weights (1, 1.5), so the second round's targets are 2.75, 2.5, 4 and -1.5.
    features = np.array([[[1.0, 0.0], [0.0, 0.0]], [[0.0, 1.0], [0.0, -1.0]]])
    batch = (*BATCH[:2], np.array([2.0, 2.0, 4.0, -2.0]), *BATCH[3:])
    close(student.fitted_q_linear(batch, features, 0.5, 2.0, 2), [1.3125, 1.375])


def one_loop(reward):
    """A batch of one transition, from the only state back to itself."""
    return np.array([0]), np.array([0]), np.array([reward]), np.array([0]), np.array([False])


@weight(0)
def test_batch__small_rewards(student):
    """makes all three rounds, though each changes little"""
    close(student.fitted_q_tabular(one_loop(1e-4), 1, 1, 0.5, 3), [[1.75e-4]], rtol=1e-4, atol=0)


@weight(0)
def test_batch__small_and_large_weights(student):
    """makes both rounds with a reward of 0.00004, and keeps a weight of 2500"""
    for reward in (4e-5, 4000.0):
        close(
            student.fitted_q_linear(one_loop(reward), np.ones((1, 1, 1)), 0.5, 1.0, 2),
            [0.625 * reward],
            atol=0,
        )


def actions_seen(student, q, epsilon, rng):
    draws = integers(student.epsilon_greedy.repeat(200, q, epsilon, rng), (200,), "the actions")
    return [int(action in draws) for action in range(len(q))]


def test_exploration__never(student, rng):
    """takes only the best action when epsilon is 0"""
    seen = actions_seen(student, np.array([-3.0, -1.0, -2.0]), 0.0, rng)
    equal(seen, [0, 1, 0], "whether each action came up in 200 draws")


def test_exploration__always(student, rng):
    """takes every action when epsilon is 1"""
    seen = actions_seen(student, np.array([-3.0, -1.0, -2.0]), 1.0, rng)  # misses one with odds of 2e-35
    equal(seen, [1, 1, 1], "whether each action came up in 200 draws")
    twins = np.random.default_rng(1), np.random.default_rng(1)
    draws = [student.epsilon_greedy.repeat(20, np.arange(3.0), 1.0, twin) for twin in twins]
    first, second = (integers(actions, (20,), "the actions") for actions in draws)
    require(np.array_equal(first, second), "Equal generators should give equal actions.", got="different")


@weight(0)
def test_exploration__seldom(student, rng):
    """explores about once in 1000 draws when epsilon is 0.001"""
    draws = integers(student.epsilon_greedy.repeat(1000, np.arange(4.0), 0.001, rng), (1000,), "the actions")
    require(np.sum(draws != 3) < 20, f"{np.sum(draws != 3)} of 1000 actions are not greedy.", got="often")


@weight(0)
def test_exploration__values_of_zero(student, rng):
    """stays greedy when the best value is 0, and when the values add up to 0"""
    for q in ([-1.0, 0.0, -2.0], [-1.0, 2.0, -1.0]):
        equal(
            actions_seen(student, np.array(q), 0.0, rng),
            [0, 1, 0],
            "whether each action came up in 200 draws",
        )


def test_update__a_quarter_of_the_way(student):
    """moves 8 a quarter of the way to the target 2"""
    close(keeps_arguments(student.q_update, Q, 0, 1, 3.0, 1, False, 0.25, 0.5), 6.5)


def test_update__end_of_episode(student):
    """moves -2 a quarter of the way to a final reward of 6"""
    close(student.q_update(Q, 1, 0, 6.0, 2, True, 0.25, 0.5), 0.0)


def learn(student, world, time_limit, Q0, n_steps, alpha, epsilon, rng):
    """Runs your learner with gamma = 0.5."""
    env = Remote(Environment(world, rng, time_limit, budget=n_steps), "reset", "step")
    return student.q_learning(env, np.array(Q0), n_steps, alpha, epsilon, 0.5, rng)


def test_online__corridor(student, rng):
    """walks a two-step corridor twice, and leaves Q0 as it was"""
    # 0 -> 1 pays 2 and 1 -> 2 pays 8. The four updates give 1, 4, 2.5 and 6.
    world = World([[[(1.0, 1, 2.0)]], [[(1.0, 2, 8.0)]], [[(1.0, 2, 0.0)]]], TERMINAL, start=0)
    env = Remote(Environment(world, rng, 10, budget=4), "reset", "step")
    Q0 = np.array([[0.0], [0.0], [100.0]])
    close(keeps_arguments(student.q_learning, env, Q0, 4, 0.5, 0.0, 0.5, rng), [[2.5], [6.0], [100.0]])


def test_online__time_limit(student, rng):
    """still looks ahead when the time limit cuts an episode off"""
    # Episodes are cut off after one step, 0 -> 1, which pays 2. The target is 7 both times.
    world = World([[[(1.0, 1, 2.0)]], [[(1.0, 1, 0.0)]]], np.array([False, False]), start=0)
    close(learn(student, world, 1, [[0.0], [10.0]], 2, 0.5, 0.0, rng), [[5.25], [10.0]])


def test_online__off_policy(student, rng):
    """learns the greedy policy's values while acting at random"""
    # One state, whose actions pay 1 and 5. Always taking the second is worth 10.
    world = World([[[(1.0, 0, 1.0)], [(1.0, 0, 5.0)]]], np.array([False]), start=0)
    table = array(learn(student, world, 100, [[0.0, 10.0]], 50, 1.0, 1.0, rng), (1, 2), "the table")
    errors = np.sign(np.round(table - [[6.0, 10.0]], 6))
    require(not errors.any(), f"expected [[6.0, 10.0]], got {table.tolist()}.", got=errors)


def bandit(n_actions):
    """One state, in which action a pays a."""
    return World([[[(1.0, 0, float(a))] for a in range(n_actions)]], np.array([False]), start=0)


@weight(0)
def test_online__uses_the_generator(student):
    """learns the same table twice from equal generators"""
    tables = [
        learn(student, bandit(4), 100, [[0.0] * 4], 20, 0.5, 1.0, np.random.default_rng(1)) for _ in "ab"
    ]
    first, second = (array(table, (1, 4), "the table") for table in tables)
    require(np.array_equal(first, second), "Equal generators should give equal tables.", got="different")


@weight(0)
def test_online__never_explores(student, rng):
    """tries only the best action in 600 steps when epsilon is 0"""
    table = array(learn(student, bandit(4), 1000, [[-1.0, -1.0, -1.0, 6.0]], 600, 0.5, 0.0, rng), (1, 4))
    require(np.all(table[0, :3] == -1), "You tried an action that was not greedy.", got="explores")


@weight(0)
def test_online__changes_its_mind(student, rng):
    """switches action as soon as an update makes another the best"""
    # Action 0 leads, and falls to 0 + 4 / 2. Then action 1 leads, and falls to 1 + 3 / 2.
    close(learn(student, bandit(2), 100, [[4.0, 3.0]], 2, 1.0, 0.0, rng), [[2.0, 2.5]])


class TwoDoors:
    """Episodes of one step, which start in the states 0 and 1 by turns. A step from state s pays 2 + 4 s."""

    state = 1

    def reset(self):
        return 1 - self.state

    def step(self, action):
        self.state = 1 - self.state
        return 2, 2.0 + 4 * self.state, True, False


@weight(0)
def test_online__two_starts(student, rng):
    """starts each episode in the state that reset returns"""
    table = student.q_learning(Remote(TwoDoors(), "reset", "step"), np.zeros((3, 1)), 2, 0.5, 0.0, 0.5, rng)
    close(table, [[1.0], [3.0], [0.0]])


def test_patience__form(student):
    """returns an MDP with at most 6 states"""
    small_mdp(student.middling_patience(0.3, 0.6), 6)


def test_switch__form(student):
    """returns an MDP with at most 3 states"""
    small_mdp(student.late_switch(3), 3)


def test_optimism__form(student):
    """returns a number"""
    number(student.expected_optimism(2, 2, 0.5))


def test_challenge__form(student, rng):
    """returns an action for each cell"""
    allowed_actions(student.best_policy(draw_problem(rng)[0], SIZE, GAMMA))
