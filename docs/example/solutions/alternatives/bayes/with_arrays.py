"""A right answer that works in numpy, and draws on axes of its own."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

ODDS_TWICE = 2 * 3.0**2


def log_density(x, mean, variance):
    return -((x - mean) ** 2) / (2 * variance) - np.log(2 * np.pi * variance) / 2


class NaiveBayes:
    def fit(self, X, y):
        names = sorted(set(y))
        groups = [X.to_numpy()[y.to_numpy() == name] for name in names]
        self.priors_ = pd.Series([len(group) / len(X) for group in groups], names)
        self.means_ = pd.DataFrame([group.mean(axis=0) for group in groups], names, X.columns)
        self.variances_ = pd.DataFrame([group.var(axis=0) for group in groups], names, X.columns)
        return self

    def log_joint(self, X):
        terms = log_density(X.to_numpy()[:, None], self.means_.to_numpy(), self.variances_.to_numpy())
        return pd.DataFrame(terms.sum(axis=2) + np.log(self.priors_.to_numpy()), X.index, self.priors_.index)

    def predict(self, X):
        return pd.Series(self.priors_.index[self.log_joint(X).to_numpy().argmax(axis=1)], X.index)


def plot_densities(model, column, grid):
    figure, axes = plt.subplots()
    means, variances = model.means_[column].to_numpy(), model.variances_[column].to_numpy()
    axes.plot(grid, np.exp(log_density(grid[:, None], means, variances)))
    axes.set(xlabel=column, ylabel="density")
    axes.legend(list(model.priors_.index))
    return figure
