"""The `qlearning` reference and its worlds, against gymnasium, scikit-learn and the theorems."""

import gymnasium
import numpy as np
import pytest
from sklearn.linear_model import Ridge

from assignments.qlearning import qlearning_tools as tools
from solutions import qlearning


def tables(world):
    return *qlearning.tabulate(world.outcomes), world.terminal


def gym_tables(env):
    table = env.unwrapped.P
    return qlearning.tabulate([[[o[:3] for o in table[s][a]] for a in range(4)] for s in range(len(table))])


def frozen_lake():
    return tools.gridworld(["S...", ".H.H", "...H", "H..G"], 2 / 3, {"S": 0, ".": 0, "H": 0, "G": 1})


def random_mdp(rng):
    return rng.dirichlet(np.ones(6), (6, 3)), rng.normal(-1, 3, (6, 3)), rng.permutation(6) < 2


def test_the_cliff_is_gymnasiums():
    for ours, theirs in zip(tables(tools.cliff_walk()), gym_tables(gymnasium.make("CliffWalking-v1"))):
        np.testing.assert_array_equal(ours, theirs)


def test_slipping_is_frozen_lakes():
    world = frozen_lake()
    for ours, theirs in zip(tables(world), gym_tables(gymnasium.make("FrozenLake-v1"))):
        # FrozenLake numbers its actions left, down, right, up: ours backwards.
        np.testing.assert_allclose(ours[~world.terminal], theirs[~world.terminal, ::-1])


def test_the_planned_value_is_the_mean_return_in_gymnasium():
    env = gymnasium.make("FrozenLake-v1").unwrapped
    Q = qlearning.value_iteration(*gym_tables(env), frozen_lake().terminal, 0.95, 1e-8)
    actions, returns = qlearning.greedy_policy(Q), []
    for seed in range(1000):
        s, rewards, over = env.reset(seed=seed)[0], [], False
        while not over:
            s, reward, over, *_ = env.step(actions[s])
            rewards.append(reward)
        returns.append(qlearning.discounted_returns(np.array(rewards), 0.95)[0])
    assert np.mean(returns) == pytest.approx(Q[0].max(), abs=4 * np.std(returns) / np.sqrt(1000))


def test_q_learning_finds_the_13_step_path_in_gymnasium():
    cliff = gymnasium.make("CliffWalking-v1", max_episode_steps=100)

    class Adapter:
        def reset(self):
            return cliff.reset(seed=0)[0]

        def step(self, action):
            return cliff.step(action)[:4]

    Q = qlearning.q_learning(Adapter(), np.zeros((48, 4)), 8000, 0.9, 0.1, 0.95, np.random.default_rng(0))
    policy = tools.as_policy(qlearning.greedy_policy(Q), 4)
    values = qlearning.evaluate_policy(policy, *tables(tools.cliff_walk()), 0.95)
    assert policy[36] @ values[36] == pytest.approx(-(1 - 0.95**13) / 0.05)


@pytest.mark.parametrize("seed", range(10))
def test_both_operators_contract(seed):
    rng = np.random.default_rng(seed)
    mdp, policy, (Q, other) = random_mdp(rng), rng.dirichlet(np.ones(3), 6), rng.normal(0, 5, (2, 6, 3))
    for T in [
        lambda Q: qlearning.bellman_optimal(Q, *mdp, 0.8),
        lambda Q: qlearning.bellman_policy(Q, policy, *mdp, 0.8),
    ]:
        for near in [other, Q + 1]:
            assert np.abs(T(Q) - T(near)).max() <= 0.8 * np.abs(Q - near).max() + 1e-12


@pytest.mark.parametrize("seed", range(10))
def test_the_greedy_policy_attains_the_optimum_and_no_policy_beats_it(seed):
    rng = np.random.default_rng(seed)
    mdp, policy = random_mdp(rng), rng.dirichlet(np.ones(3), 6)
    optimal = qlearning.value_iteration(*mdp, 0.9, 1e-9)
    greedy = tools.as_policy(qlearning.greedy_policy(optimal), 3)
    np.testing.assert_allclose(qlearning.evaluate_policy(greedy, *mdp, 0.9), optimal, rtol=0, atol=1e-9)
    values = qlearning.evaluate_policy(policy, *mdp, 0.9)
    np.testing.assert_allclose(qlearning.bellman_policy(values, policy, *mdp, 0.9), values)
    assert (values <= optimal + 1e-9).all()


def test_tabular_fitting_is_value_iteration_when_the_batch_covers_a_deterministic_world():
    world = tools.cliff_walk(3, 5)
    batch = tools.sample_batch(world, 1500, np.random.default_rng(0))
    optimal = qlearning.value_iteration(*tables(world), 0.9, 1e-10)
    np.testing.assert_allclose(qlearning.fitted_q_tabular(batch, *world.shape, 0.9, 30), optimal)


def test_a_linear_round_is_scikit_learns_ridge():
    world = tools.slippery_grid()
    batch, features = (
        tools.sample_batch(world, 300, np.random.default_rng(0)),
        tools.polynomial_features(world, 2),
    )
    y = qlearning.td_targets(
        features @ qlearning.fitted_q_linear(batch, features, 0.9, 2.0, 3), *batch[2:], 0.9
    )
    ridge = Ridge(alpha=2.0, fit_intercept=False).fit(features[batch[0], batch[1]], y)
    np.testing.assert_allclose(qlearning.fitted_q_linear(batch, features, 0.9, 2.0, 4), ridge.coef_)


def test_linear_fitting_diverges_from_five_sixths():
    batch = np.array([0, 1]), np.array([0, 0]), np.array([1.0, 0.0]), np.array([1, 1]), np.zeros(2, bool)
    features = np.array([[[1.0]], [[2.0]]])
    assert qlearning.fitted_q_linear(batch, features, 0.8, 0.0, 500) == pytest.approx([5.0])
    assert qlearning.fitted_q_linear(batch, features, 0.85, 0.0, 500)[0] > 1e4


def test_the_simulator_draws_from_the_table():
    world = tools.slippery_grid()
    env = tools.Environment(world, np.random.default_rng(0), time_limit=1)
    for _ in range(4000):
        env.reset()
        env.step(1)
    seen = np.bincount([step.next_state for step in env.log], minlength=20) / 4000
    np.testing.assert_allclose(seen, tables(world)[0][world.start, 1], atol=0.025)
    assert len(env.episodes()) == 4000 and all(step.truncated for step in env.log)


@pytest.mark.parametrize("action", [-1, 4, 1.0, "up", None, np.array([0, 1])])
def test_an_invalid_action_is_refused(action):
    env = tools.Environment(tools.cliff_walk(), np.random.default_rng(0))
    env.reset()
    with pytest.raises(ValueError, match="integer from 0 to 3"):
        env.step(action)
    assert not env.log


def test_misuse_and_runaway_loops_are_refused():
    env = tools.Environment(tools.cliff_walk(), np.random.default_rng(0), time_limit=2, budget=2)
    with pytest.raises(ValueError, match="No episode"):
        env.step(0)
    env.reset()
    env.step(0)
    with pytest.raises(ValueError, match="middle of an episode"):
        env.reset()
    env.step(0)
    env.reset()
    with pytest.raises(ValueError, match="more than the 2 times"):
        env.step(0)
    with pytest.raises(ValueError, match="again and again"):
        for _ in range(100):
            env.reset()


@pytest.mark.exhaustive
def test_shrinking_steps_converge_on_the_slippery_grid_and_a_constant_one_does_not():
    world = tools.slippery_grid()
    optimal = qlearning.value_iteration(*qlearning.tabulate(world.outcomes), world.terminal, 0.95, 1e-8)

    def error(step_size):
        (Q,) = tools.learn_by_counts(
            qlearning, world, step_size, 0.3, 0.95, [300_000], np.random.default_rng(7)
        )
        return np.sqrt(np.mean((Q.max(axis=1) - optimal.max(axis=1))[~world.terminal] ** 2))

    assert error(lambda n: 5 / (4 + n)) < 0.3 < error(lambda n: 0.05)
