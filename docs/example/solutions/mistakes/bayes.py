"""Known mistakes. Each replaces one method, function or answer, and carries its hint."""

import numpy as np
from solutions.bayes import NaiveBayes

from autograder.course import mistake


@mistake("NaiveBayes.fit", "Your variances divide by N - 1, as pandas does unless it is told otherwise.")
def sample_variance(self, X, y):
    NaiveBayes.fit(self, X, y)
    self.variances_ = X.groupby(y).var()
    return self


@mistake("NaiveBayes.log_joint", "Your result matches the log-likelihood. The joint also has the prior.")
def no_prior(self, X):
    return NaiveBayes.log_joint(self, X) - np.log(self.priors_)


@mistake("ODDS_TWICE", "You squared the prior odds too. Only the likelihood is counted twice.")
def squares_everything():
    return 36
