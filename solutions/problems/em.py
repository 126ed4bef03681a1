"""Problems to work by hand on k-means and EM."""

import numpy as np

from autograder.quizzes import Question, integers, pick, plane, problem, require, shares, table


def scattered(rng, N, K):
    """Returns points and centres that are all distinct, and the squared distances between them."""
    cells = np.column_stack(np.divmod(rng.permutation(49)[: N + K], 7)) + 0.0
    X, centres = cells[:N], cells[N:]
    return X, centres, np.sum((X[:, None] - centres) ** 2, axis=2)


def listed(X, **more):
    return table("PQRST"[: len(X)], {"$x_1$": X[:, 0], "$x_2$": X[:, 1], **more})


def drawn(X, centres):
    return plane(0, 6, dict(zip("PQRST", X)), {f"μ{k}": centre for k, centre in enumerate(centres)})


@problem("steps", "An assignment step", ["manhattan"])
def assignment(rng):
    X, centres, squares = scattered(rng, 3, 3)
    nearest, second = np.sort(squares).T[:2]
    require(np.all(nearest < second))
    rows, (a, b, c) = listed(X), centres
    return Question(
        r"""The centres are $\mu_0 = @a$, $\mu_1 = @b$ and $\mu_2 = @c$.

        @rows

        To which centre does k-means assign each point? Give the centres' numbers, for P, Q and R.""",
        """With a row for each point, the squared distances are $@squares$. The least in each row gives
        $@answer$.""",
        lambda ref: ref.assign(X, centres),
        locals(),
        decimals=0,
        picture=drawn(X, centres),
    )


@problem("steps", "A step of k-means", ["mean_of_all_entries", "integer_centres"])
def kmeans_step(rng):
    X, centres, squares = scattered(rng, 5, 2)
    own = squares[:, 0] < squares[:, 1]
    require(np.all(squares[:, 0] != squares[:, 1]) and 2 <= own.sum() <= 4)
    rows, (a, b), names = listed(X), centres, ", ".join(np.array(list("PQRST"))[own])
    to_a, to_b = squares.T
    return Question(
        r"""k-means starts from $\mu_0 = @a$ and $\mu_1 = @b$.

        @rows

        It assigns the points, and then refits the centres. Where is $\mu_0$ now?""",
        r"""The squared distances are $@to_a$ to $\mu_0$, and $@to_b$ to $\mu_1$. So $\mu_0$ gets @names, and
        moves to their mean, $@answer$.""",
        lambda ref: ref.refit(X, np.asarray(ref.assign(X, centres)), centres.astype(int))[0],
        locals(),
        picture=drawn(X, centres),
    )


@problem("kmeans", "The cost of a clustering", ["unsquared_cost", "mean_cost", "ignores_the_labels"])
def cost(rng):
    X, centres, squares = scattered(rng, 4, 2)
    labels = rng.permutation([0, 0, 1, 1])
    rows, (a, b), own = listed(X, Cluster=labels), centres, squares[range(4), labels]
    require(own.max() <= 20)
    return Question(
        r"""The centres are $\mu_0 = @a$ and $\mu_1 = @b$.

        @rows

        What is the k-means cost of these centres and clusters, as they stand?""",
        "The squared distances from the points to their own clusters' centres are $@own$. The sum is "
        "$@answer$.",
        lambda ref: ref.cost(X, labels, centres),
        locals(),
        as_choice=True,
    )


@problem("restarts", "A draw of k-means++", ["distances_not_squared"])
def next_centre(rng):
    x = np.sort(rng.permutation(10)[:5]) + 0.0
    a, b, asked = rng.permutation(x)[:3]
    squares = np.minimum((x - a) ** 2, (x - b) ** 2)
    own, total = squares[x == asked][0], squares.sum()

    def chance(ref):
        nearest = np.min(ref.squared_distances(x[:, None], np.array([[a], [b]])), axis=1)
        return nearest[x == asked] / nearest.sum()

    return Question(
        """The points $@x$ lie on a line. k-means++ has drawn $@a$ and $@b$ as centres. What is the chance
        that it draws $@asked$ next?""",
        """The chances follow the squared distances to the nearest centre, $@squares$. So this one is
        $@own / @total = @answer$.""",
        chance,
        locals(),
    )


@problem("e_step", "A responsibility", ["no_log_determinant", "no_weights"])
def responsibility(rng):
    x, weights, sigmas = integers(rng, 0, 6), shares(rng, 2), rng.permutation(4)[:2] + 1.0
    z = integers(rng, 0, 1, 2)
    means, variances = x + z * sigmas * [-1, 1], sigmas**2
    rows = table([1, 2], {"Weight": weights, "Mean": means, "Variance": variances})
    first, second = weights / sigmas * np.exp(-z / 2)
    model = weights, means[:, None], variances[:, None, None]
    return Question(
        r"""A mixture on the line has two Gaussian components.

        @rows

        What is the responsibility of component 1 for $x = @x$? Take $e^{-1/2} = 0.607$.""",
        r"""Leaving out the shared $\sqrt{2 \pi}$, each weight times its density is
        $\frac{\pi_k}{\sigma_k} e^{-(x - \mu_k)^2 / (2 \sigma_k^2)}$: $@first$ and $@second$. The first one's
        share of their sum is $@answer$.""",
        lambda ref: ref.responsibilities(np.array([[x]]), model)[0][0],
        locals(),
    )


@problem("m_step", "An M-step", ["covariance_over_n", "responsibility_squared"], {"counts_for_weights": 0.5})
def m_step(rng):
    x, r = np.sort(rng.permutation(9)[:4]) + 0.0, integers(rng, 0, 4, 4) / 4
    total = r.sum()
    require(total in (1, 2, 2.5) and r @ x / total % 1 == 0)
    rows, mean = table(range(1, 5), {"$x$": x, "$r$": r}), r @ x / total
    moment, spread = r @ x, r @ (x - mean) ** 2
    return Question(
        """One component of a mixture on the line has the responsibilities $r$ for four points.

        @rows

        What are its weight, mean and variance after the M-step, with no floor?""",
        r"""Its total responsibility is $@total$, so its weight is $@total / 4$. Its mean is
        $\sum_i r_i x_i / @total = @moment / @total$. Its variance is
        $\sum_i r_i (x_i - @mean)^2 / @total = @spread / @total$. That gives $@answer$.""",
        lambda ref: [np.ravel(part)[0] for part in ref.m_step(x[:, None], np.column_stack([r, 1 - r]), 0.0)],
        locals(),
    )


@problem("gda", "Fitting a class", ["covariance_over_n"])
def class_variance(rng):
    x, y = integers(rng, 0, 9, 6), rng.permutation([0, 0, 1, 1, 1, pick(rng, 0, 1)])
    own, floor = x[y == 1], pick(rng, 0.1, 0.5)
    mean = own.mean()
    require(mean % 1 == 0)
    rows, squares = table(range(1, 7), {"$x$": x, "Class": y}), (own - mean) ** 2
    return Question(
        """Gaussian discriminant analysis is fitted by maximum likelihood, and $@floor$ is then added to each
        variance.

        @rows

        What is the variance of class 1?""",
        """Class 1 holds $@own$, with mean $@mean$. The squared distances from it are $@squares$. Their mean,
        plus the floor, is $@answer$.""",
        lambda ref: ref.fit_gda(x[:, None], y, 2, floor)[2][1],
        locals(),
    )
