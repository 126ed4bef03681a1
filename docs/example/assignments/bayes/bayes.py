"""Gaussian naive Bayes. README.md has the theory."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd


class NaiveBayes:
    """Models each column of a data frame as an independent Gaussian within each class."""

    def fit(self, X, y):
        """Sets `priors_`, `means_` and `variances_` from the frame X and the series y, and returns self.

        `priors_` is a Series, and the other two are frames with the columns of X. Each has one row for
        each class, sorted and labelled by class. Variances divide by the size of the class.
        """
        raise NotImplementedError("question fit")

    def log_joint(self, X):
        """Returns log p(x, c) as a frame, with the index of X and one column for each class, in order."""
        raise NotImplementedError("question predict")

    def predict(self, X):
        """Returns the most probable class of each row, as a Series with the index of X."""
        raise NotImplementedError("question predict")


def plot_densities(model, column, grid):
    """Draws p(column | c) over the array `grid`, as one line for each class, labelled with its name.

    The x axis is labelled with the column's name, and there is a legend.
    """
    raise NotImplementedError("question densities")


# The posterior odds of A against B once the column has been copied. See the handout.
ODDS_TWICE = ...  # question twice
