import numpy as np
from toy_tools import Bandit

from autograder.checkkit import Remote, close, frequencies, keeps_arguments


def test_mean__tall(student, reference, rng):
    """SECRET tall data"""
    X = rng.normal(777, 1, size=(17, 3))
    close(student.mean(X), reference.mean(X))


def test_mean__wide(student, reference, rng):
    """SECRET wide data, left unchanged"""
    X = rng.normal(777, 1, size=(2, 5))
    close(keeps_arguments(student.mean, X), reference.mean(X))


def test_spread__tall(student, reference, rng):
    """SECRET tall data"""
    X = rng.normal(777, 1, size=(17, 3))
    close(student.variance(X), reference.variance(X))


def test_walk__uniform(student, rng):
    """SECRET uniform actions"""
    env = Bandit(rng.normal(size=3))
    total = student.walk(Remote(env, "n_actions", "step"), 300, rng)
    frequencies(np.bincount(np.array(env.actions, int), minlength=3), [1 / 3] * 3, "the actions")
    close(total, env.rewards[env.actions].sum())
