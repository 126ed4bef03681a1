import numpy as np
from toy_tools import Bandit

from autograder.checkkit import Remote, close

X = np.array([[1.0, 2.0], [2.0, 4.0], [6.0, 12.0]])


def test_mean__by_hand(student):
    """three rows"""
    close(student.mean(X), [3, 6])


def test_spread__by_hand(student):
    """three rows"""
    close(student.variance(X), [14 / 3, 56 / 3])


def test_walk__equal_arms(student, rng):
    """equal rewards add up"""
    close(student.walk(Remote(Bandit([2, 2, 2]), "n_actions", "step"), 4, rng), 8)
