"""Checks that you can work by hand."""

import numpy as np
import pandas as pd

from autograder.checkkit import close, equal, number, plotted, require

X = pd.DataFrame({"bill": [1.0, 3, 6, 10, 6, 10], "wing": [0.0, 2, 1, 1, 7, 7]}, index=list("pqrstu"))
y = pd.Series(["A", "A", "B", "B", "B", "B"], index=X.index)


def test_fit__six_birds(student):
    """finds the priors, means and variances of six birds"""
    model = student.NaiveBayes().fit(X, y)
    close(model.priors_, pd.Series({"A": 1 / 3, "B": 2 / 3}))
    close(model.means_, pd.DataFrame({"bill": [2, 8], "wing": [1, 4]}, index=["A", "B"]))
    close(model.variances_, pd.DataFrame({"bill": [1, 4], "wing": [1, 9]}, index=["A", "B"]))


def test_predict__log_joint(student):
    """adds the log prior to each column's log density"""
    bird = pd.DataFrame({"bill": [4.0], "wing": [1.0]}, index=["new"])
    expected = {"A": np.log(1 / 3 / (2 * np.pi)) - 2, "B": np.log(2 / 3 / (12 * np.pi)) - 2.5}
    close(student.NaiveBayes().fit(X, y).log_joint(bird), pd.DataFrame(expected, index=["new"]))


def test_predict__six_birds(student):
    """names the class of each of the six birds"""
    equal(student.NaiveBayes().fit(X, y).predict(X), y)


def test_densities__two_classes(student):
    """draws a labelled curve for each class"""
    plot = plotted(student.plot_densities, student.NaiveBayes().fit(X, y), "bill", np.array([6.0, 8.0]))
    close(plot.labelled("B").y, np.exp([-0.5, 0]) / np.sqrt(8 * np.pi), "the density of B", rtol=1e-4)
    require("bill" in plot.xlabel, "Label the x axis with the column's name.", plot.xlabel)
    equal(sorted(plot.legend), ["A", "B"], "the legend")


def test_twice__form(student):
    """is a number"""
    number(student.ODDS_TWICE)
