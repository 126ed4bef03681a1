import numpy as np
from solutions.toy import variance

from autograder.course import mistake


@mistake("mean", "Your result matches the sum.")
def sum_for_mean(X):
    return X.sum(axis=0)


@mistake("variance", "Your result matches dividing by N - 1.")
def n_minus_1(X):
    return variance(X) * len(X) / (len(X) - 1)


@mistake("variance", "Your result matches the standard deviation.")
def deviation(X):
    return np.sqrt(variance(X))
