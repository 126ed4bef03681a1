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
        # BEGIN SOLUTION
        classes = X.groupby(y)
        self.priors_ = classes.size() / len(X)
        self.means_ = classes.mean()
        self.variances_ = classes.var(ddof=0)
        return self
        # END SOLUTION

    def log_joint(self, X):
        """Returns log p(x, c) as a frame, with the index of X and one column for each class, in order."""
        # BEGIN SOLUTION
        columns = {}
        for c, prior in self.priors_.items():
            mean, variance = self.means_.loc[c], self.variances_.loc[c]
            terms = (X - mean) ** 2 / variance + np.log(2 * np.pi * variance)
            columns[c] = np.log(prior) - terms.sum(axis=1) / 2
        return pd.DataFrame(columns)
        # END SOLUTION

    def predict(self, X):
        """Returns the most probable class of each row, as a Series with the index of X."""
        # BEGIN SOLUTION
        return self.log_joint(X).idxmax(axis=1)
        # END SOLUTION


def plot_densities(model, column, grid):
    """Draws p(column | c) over the array `grid`, as one line for each class, labelled with its name.

    The x axis is labelled with the column's name, and there is a legend.
    """
    # BEGIN SOLUTION
    for c, mean in model.means_[column].items():
        variance = model.variances_.loc[c, column]
        plt.plot(
            grid, np.exp(-((grid - mean) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance), label=c
        )
    plt.xlabel(column)
    plt.legend()
    # END SOLUTION


# The posterior odds of A against B once the column has been copied. See the handout.
# BEGIN SOLUTION
ODDS_TWICE = 18
# END SOLUTION
