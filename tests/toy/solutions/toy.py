"""A toy assignment for testing the grader."""

import numpy as np


def mean(X):
    """The mean of the rows of X."""
    # BEGIN SOLUTION
    return np.sum(X, axis=0) / len(X)
    # END SOLUTION


def variance(X):
    """The variance of each column of X, dividing by N."""
    # BEGIN SOLUTION
    return mean((X - mean(X)) ** 2)
    # END SOLUTION


def walk(env, steps, rng):
    """The total reward of `steps` uniformly random actions."""
    # BEGIN SOLUTION
    return sum(env.step(rng.integers(env.n_actions)) for _ in range(steps))
    # END SOLUTION
