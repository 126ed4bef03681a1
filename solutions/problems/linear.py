"""Problems to work by hand on linear models."""

import numpy as np

from autograder.quizzes import Question, integers, pick, plane, problem, require, shares, table


def with_ones(x):
    return np.column_stack([np.ones(len(x)), x])


@problem("least_squares", "A least-squares line", ["one_column_at_a_time"])
def least_squares(rng):
    x, y = integers(rng, 0, 3) + pick(rng, 1, 2) * np.arange(3.0), integers(rng, 0, 8, 3)
    require(y.sum() % 3 == 0 and y[0] != y[2])
    x_mean, y_mean = x.mean(), y.mean()
    sxy, sxx = (x - x_mean) @ y, np.sum((x - x_mean) ** 2)
    return Question(
        r"Fit $y = w_0 + w_1 x$ by least squares to $x = @x$ and $y = @y$. What is $(w_0, w_1)$?",
        r"""The means are $\bar x = @x_mean$ and $\bar y = @y_mean$. The slope is
        $\sum_i (x_i - \bar x) y_i / \sum_i (x_i - \bar x)^2 = @sxy / @sxx$, and
        $w_0 = \bar y - w_1 \bar x$. So $(w_0, w_1) = @answer$.""",
        lambda ref: ref.least_squares(with_ones(x), y),
        locals(),
        picture=plane(0, 8, dict(zip("123", zip(x, y)))),
    )


@problem("ridge", "A ridge weight", ["ridge_penalises_intercept"], credit={"ridge_without_n": 0.5})
def ridge_weight(rng):
    x, y, lam = integers(rng, 1, 3) + np.array([-1.0, -1, 1, 1]), integers(rng, 0, 9, 4), pick(rng, 1, 3, 4)
    x_mean = x.mean()
    sxy = (x - x_mean) @ y / 4
    return Question(
        r"""Ridge regression minimises
        $\frac{1}{2N} \sum_i (y_i - w_0 - w_1 x_i)^2 + \frac{\lambda}{2} w_1^2$. What is $w_1$ for $x = @x$,
        $y = @y$ and $\lambda = @lam$?""",
        r"""The free intercept centres the data about $\bar x = @x_mean$. The mean of $(x_i - \bar x) y_i$ is
        $@sxy$, and that of $(x_i - \bar x)^2$ is $1$. So $w_1 = @sxy / (1 + @lam) = @answer$.""",
        lambda ref: ref.ridge(with_ones(x), y, lam)[1],
        locals(),
    )


@problem(
    "ridge",
    "The ridge objective",
    ["objective_penalises_intercept", "objective_sums", "objective_not_halved"],
)
def ridge_objective(rng):
    x, w, lam = integers(rng, -2, 3, 4), integers(rng, 1, 3, 2), pick(rng, 0.5, 1, 2)
    residuals = integers(rng, -3, 3, 4)
    y = w[0] + w[1] * x + residuals
    fit, penalty = residuals @ residuals / 8, lam / 2 * w[1] ** 2
    return Question(
        r"""The model is $y = w_0 + w_1 x$, with $(w_0, w_1) = @w$. The objective $J$ is half the mean squared
        residual, plus $\lambda / 2$ times the squared weights other than the intercept. What is $J$ for
        $x = @x$, $y = @y$ and $\lambda = @lam$?""",
        r"""The residuals are $@residuals$, and half their mean square is $@fit$. The penalty is $@penalty$.
        Together they make $@answer$.""",
        lambda ref: ref.ridge_objective(with_ones(x), y, w, lam),
        locals(),
    )


@problem("descent", "A step of gradient descent", ["gradient_penalises_intercept", "gradient_sums", "climbs"])
def descent_step(rng):
    x, y, w = rng.permutation(4)[:2] + 0.0, integers(rng, 0, 7, 2), integers(rng, 1, 3, 2)
    lam, step = pick(rng, 1, 2), pick(rng, 0.1, 0.2, 0.5)
    errors = w[0] + w[1] * x - y
    gradient = [errors.mean(), errors @ x / 2 + lam * w[1]]
    return Question(
        r"""Let $J = \frac{1}{2N} \sum_i (w_0 + w_1 x_i - y_i)^2 + \frac{\lambda}{2} w_1^2$, with $x = @x$,
        $y = @y$ and $\lambda = @lam$. From $(w_0, w_1) = @w$, take one step of gradient descent of size
        $@step$. What is the new $(w_0, w_1)$?""",
        r"""The errors are $e = @errors$. The gradient is the mean of $e_i$, and the mean of $e_i x_i$ plus
        $\lambda w_1$: $@gradient$. Subtracting $@step$ times that gives $@answer$.""",
        lambda ref: ref.descend(with_ones(x), y, w, lam, step, 1)[1],
        locals(),
    )


@problem("likelihood", "The likeliest noise", ["deviation_for_variance"], credit={"unbiased_variance": 0.5})
def noise_variance(rng):
    y = integers(rng, 0, 9, pick(rng, 4, 5))
    N, mean = len(y), y.mean()
    require(mean % 1 == 0)
    squares = (y - mean) ** 2
    return Question(
        r"""The targets $y = @y$ are modelled as a constant $w_0$ plus Gaussian noise. Both are fitted by
        maximum likelihood. What is the noise's variance?""",
        r"""The constant is the mean, $@mean$. The squared residuals are $@squares$, and the likeliest
        variance is their sum over $N = @N$: $@answer$.""",
        lambda ref: ref.maximum_likelihood(np.ones((N, 1)), y)[1],
        locals(),
    )


@problem("naive_bayes", "Smoothing a count", credit={"one_alpha_below": 0.5})
def smoothing(rng):
    x, y, alpha = integers(rng, 0, 1, 8), rng.integers(2, size=8), pick(rng, 1, 2)
    require(2 <= y.sum() <= 6)
    rows = table(range(1, 9), {"$x$": x, "$y$": y})
    ones, size = x[y == 1].sum(), y.sum()
    return Question(
        r"""Naive Bayes is fitted to one binary feature $x$, adding $\alpha = @alpha$ to each count.

        @rows

        What is its estimate of $P(x = 1 \mid y = 1)$?""",
        r"""Class 1 has $@size$ points, and $x = 1$ at $@ones$ of them. Both values of $x$ get $\alpha$, so
        the estimate is $(@ones + @alpha) / (@size + 2 \cdot @alpha) = @answer$.""",
        lambda ref: ref.fit_naive_bayes(x[:, None], y, 2, alpha)[1][1][0],
        locals(),
    )


@problem("naive_bayes", "A naive Bayes posterior", ["absences_ignored", "priors_ignored"])
def posterior(rng):
    priors, theta, x = shares(rng, 2, 5), integers(rng, 1, 4, 2, 2) / 5, rng.permutation(2) + 0.0
    rows = table(
        ["$y = 0$", "$y = 1$"],
        {"$P(y)$": priors, r"$P(x_1 = 1 \mid y)$": theta[:, 0], r"$P(x_2 = 1 \mid y)$": theta[:, 1]},
    )
    zero, one = priors * np.where(x == 1, theta, 1 - theta).prod(axis=1)
    return Question(
        r"""A naive Bayes model has two binary features.

        @rows

        What is $P(y = 1 \mid x)$ for $x = @x$?""",
        r"""Multiply each prior by the chance of each feature's value, the 0 included. That gives $@zero$ for
        class 0 and $@one$ for class 1. The posterior is $@one / (@zero + @one) = @answer$.""",
        lambda ref: ref.naive_bayes_posterior(x[None], priors, theta)[0][1],
        locals(),
    )
