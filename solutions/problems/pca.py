"""Problems to work by hand on principal components."""

import numpy as np

from autograder.quizzes import Question, integers, pick, plane, problem, require, shares, table


def four_points(rng):
    """Returns distinct points whose mean is whole."""
    X = integers(rng, 0, 6, 4, 2)
    X[3] += -X.sum(axis=0) % 4
    require(X.max() <= 8 and len(np.unique(X, axis=0)) == 4)
    return X, table("PQRS", {"$x_1$": X[:, 0], "$x_2$": X[:, 1]}), X.mean(axis=0)


def direction(rng):
    return rng.permutation([0.6, 0.8]) * [1, pick(rng, 1, -1)]


@problem("covariance", "A covariance", ["no_centring", "never_divides"], {"divides_by_n_minus_1": 0.5})
def covariance(rng):
    X, rows, mean = four_points(rng)
    products = np.prod(X - mean, axis=1)
    return Question(
        """Here are four points.

        @rows

        What is the covariance of $x_1$ and $x_2$, as this course defines it?""",
        """The mean is $@mean$. The products of the centred coordinates are $@products$. Their sum over
        $N = 4$ is $@answer$.""",
        lambda ref: ref.covariance(X)[0][1],
        locals(),
        picture=plane(0, 8, dict(zip("PQRS", X))),
    )


@problem("eigenvectors", "The variance of the first component", ["keeps_the_smallest"])
def top_eigenvalue(rng):
    half, b = pick(rng, (0, 1), (0, 2), (0, 3), (1.5, 2), (3, 4), (4, 3), (-1.5, 2), (-3, 4))
    root = np.hypot(half, b)
    middle = root + integers(rng, 1, 6)
    S = np.array([[middle + half, b], [b, middle - half]]) * (np.eye(2) + pick(rng, 1, -1) * (1 - np.eye(2)))
    trace, determinant = 2 * middle, middle**2 - root**2
    return Question(
        "Data has the covariance $@S$. What is the variance along its first principal component?",
        r"""It is the larger eigenvalue. The trace and determinant give
        $\lambda^2 - @trace \lambda + @determinant = 0$, so $\lambda = @middle \pm @root$. The larger is
        $@answer$.""",
        lambda ref: ref.top_eigenvectors(S, 1)[0],
        locals(),
        slips={"That is one feature's variance. A slanted direction has more.": S.diagonal().max()},
    )


@problem("codes", "A code", ["encodes_without_centring"])
def code(rng):
    (x, mean), u = integers(rng, 0, 8, 2, 2), direction(rng)
    offset = x - mean
    require(offset.all())
    return Question(
        "PCA has found the mean $@mean$ and the one component $u = @u$. What is the code of $x = @x$?",
        "Its offset from the mean is $@offset$. The inner product of that with $u$ is $@answer$.",
        lambda ref: ref.encode(x[None], mean, u[:, None]),
        locals(),
        picture=plane(0, 8, {"x": x}, {"mean": mean}, lines=[(u[1], -u[0], u[0] * mean[1] - u[1] * mean[0])]),
    )


@problem("codes", "A reconstruction", ["encodes_without_centring"], credit={"mean_not_restored": 0.5})
def reconstruction(rng):
    (x, mean), u = integers(rng, 0, 8, 2, 2), direction(rng)
    offset = x - mean
    z = offset @ u
    require(offset.all() and abs(z) > 0.5 and round(z, 6) % 1 == 0)
    along = z * u
    return Question(
        "PCA has found the mean $@mean$ and the one component $u = @u$. How does it reconstruct $x = @x$?",
        r"""The code is $@offset \cdot u = @z$, which stands for the offset $@along$. Adding the mean gives
        $@answer$.""",
        lambda ref: ref.decode(np.asarray(ref.encode(x[None], mean, u[:, None])), mean, u[:, None]),
        locals(),
    )


@problem("directions", "The variance along a line", ["direction_not_normalised"], {"sample_variance": 0.5})
def projected_variance(rng):
    (X, rows, mean), w = four_points(rng), np.array(pick(rng, (1.0, 1), (1.0, -1), (2.0, 1), (1.0, -2)))
    along, length = (X - mean) @ w, w @ w
    square = along @ along / 4
    return Question(
        """Here are four points.

        @rows

        What is their variance, dividing by $N$, along the direction of $w = @w$?""",
        r"""The mean is $@mean$. The centred points' inner products with $w$ are $@along$, with the mean
        square $@square$. As $w$ is not a unit vector, divide by $\lVert w \rVert^2 = @length$, to get
        $@answer$.""",
        lambda ref: ref.projected_variance(X, w),
        locals(),
    )


@problem("explained", "Explained variance", ["ratio_over_kept", "shares_of_squares", "shares_unsorted"])
def explained_variance(rng):
    total, K = pick(rng, 20, 25, 50), pick(rng, 2, 3)
    eigenvalues = np.round(shares(rng, 5, total) * total)
    kept = np.sort(eigenvalues)[::-1][:K]
    return Question(
        """A covariance matrix has the eigenvalues $@eigenvalues$. What share of the variance do the first
        $@K$ principal components explain together?""",
        "The largest are $@kept$, and all five sum to $@total$. The share is $@answer$.",
        lambda ref: np.sum(ref.explained_variance(eigenvalues, K)),
        locals(),
    )


@problem("explained", "Choosing K", ["index_for_count"])
def choose_k(rng):
    eigenvalues, fraction = np.round(shares(rng, 8, 50) * 50), pick(rng, 0.55, 0.65, 0.75, 0.85, 0.95)
    sums, needed = np.cumsum(np.sort(eigenvalues)[::-1]), 50 * fraction
    return Question(
        """A covariance matrix has the eigenvalues $@eigenvalues$. What is the fewest principal components
        that explain at least $@fraction$ of the variance?""",
        """From the largest down, the running sums are $@sums$. They first reach $@needed$ after $@answer$
        of them.""",
        lambda ref: ref.choose_k(eigenvalues, fraction),
        locals(),
        decimals=0,
    )
