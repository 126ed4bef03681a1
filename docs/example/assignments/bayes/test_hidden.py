"""Checks against the reference, on birds drawn from the course's seed."""

import numpy as np
import pytest
from bayes_tools import load_penguins

from autograder.checkkit import close, equal, plotted, weight


def some_birds(rng, count):
    X, y = load_penguins()
    rows = rng.permutation(len(X))[:count]
    return X.iloc[rows], y.iloc[rows]


@pytest.mark.parametrize("attribute", ["priors_", "means_", "variances_"])
def test_fit__penguins(student, reference, rng, attribute):
    """matches on some of the penguins"""
    X, y = some_birds(rng, 150)
    mine, right = student.NaiveBayes().fit(X, y), reference.NaiveBayes().fit(X, y)
    close(getattr(mine, attribute), getattr(right, attribute), attribute)


@weight(2)
def test_predict__log_joint_of_penguins(student, reference, rng):
    """matches the log joint of unseen birds"""
    X, y = some_birds(rng, 170)
    mine, right = (side.NaiveBayes().fit(X[:150], y[:150]) for side in (student, reference))
    close(mine.log_joint(X[150:]), right.log_joint(X[150:]), rtol=1e-5)


def test_predict__penguins(student, reference, rng):
    """names the species of unseen birds"""
    X, y = some_birds(rng, 190)
    mine, right = (side.NaiveBayes().fit(X[:150], y[:150]) for side in (student, reference))
    equal(mine.predict(X[150:]), right.predict(X[150:]))


def test_densities__penguins(student, reference, rng):
    """draws the density of each species"""
    X, y = some_birds(rng, 150)
    grid = np.linspace(30, 60, 20)
    mine, right = (
        plotted(side.plot_densities, side.NaiveBayes().fit(X, y), "bill_length_mm", grid)
        for side in (student, reference)
    )
    for line in right.lines():
        own = mine.labelled(line.label)
        close((own.x, own.y), (line.x, line.y), f"the curve of {line.label}", rtol=1e-4)


def test_twice__value(student):
    """squares the likelihood ratio, and not the prior odds"""
    close(student.ODDS_TWICE, 18)
