"""Problems to work by hand on recommenders."""

import numpy as np

from autograder.quizzes import Question, integers, pick, problem, require, table


def two_by_two(rng):
    """Returns factors with K = 1 for two users and two items, three ratings, and their table."""
    U, Z, ratings = integers(rng, 1, 3, 2, 1), integers(rng, 1, 2, 2, 1), integers(rng, 1, 5, 3)
    users, items = np.divmod(np.sort(rng.permutation(4)[:3]), 2)
    cells = np.full((2, 2), "?", dtype=object)
    cells[users, items] = ratings
    rows = table(["Item 1", "Item 2"], {"User 1": cells[0], "User 2": cells[1]})
    return U, Z, (users, items, ratings), rows, ratings - U[users, 0] * Z[items, 0]


@problem("predictions", "An RMSE", ["rmse_over_all_cells", "divides_by_all_cells"], credit={"no_root": 0.5})
def rmse(rng):
    U, Z = integers(rng, 1, 2, 2, 1), integers(rng, 1, 3, 3, 1)
    users, items = np.divmod(np.sort(rng.permutation(6)[:4]), 3)
    sizes = pick(rng, (0, 0, 0, 1), (0, 1, 2, 2), (0, 0, 0, 4), (1, 2, 2, 4), (1, 1, 3, 5), (1, 1, 1, 1))
    errors = rng.permutation(sizes) * pick(rng, 1, 0.5) * rng.choice([-1.0, 1.0, 1.0], 4)
    ratings = U[users, 0] * Z[items, 0] + errors
    require(ratings.min() >= 1)
    cells = np.full((2, 3), "?", dtype=object)
    cells[users, items] = ratings
    rows = table(["Item 1", "Item 2", "Item 3"], {"User 1": cells[0], "User 2": cells[1]})
    u, z, square = U[:, 0], Z[:, 0], errors @ errors / 4
    return Question(
        """With $K = 1$, the users' factors are $@u$ and the items' are $@z$. Four ratings are known.

        @rows

        What is the RMSE?""",
        "The errors on the known ratings are $@errors$. Their mean square is $@square$, with root $@answer$.",
        lambda ref: ref.rmse(U, Z, users, items, ratings),
        locals(),
    )


@problem("loss", "The regularised loss", ["ridge_per_rating", "loss_over_all_cells", "ridge_not_halved"])
def loss(rng):
    (U, Z, known, rows, errors), lam = two_by_two(rng), pick(rng, 1, 2, 4)
    u, z = U[:, 0], Z[:, 0]
    fit, size = errors @ errors, u @ u + z @ z
    return Question(
        r"""With $K = 1$, the users' factors are $@u$ and the items' are $@z$. Three ratings are known.

        @rows

        The loss is half the sum of squared errors, plus $\lambda / 2$ times the sum of squared factors. What
        is it for $\lambda = @lam$?""",
        r"""The errors on the known ratings are $@errors$, whose squares sum to $@fit$. The factors' squares
        sum to $@size$. The loss is $(@fit + @lam \cdot @size) / 2 = @answer$.""",
        lambda ref: ref.loss(U, Z, *known, lam),
        locals(),
    )


@problem("gradient", "The gradient", ["error_sign"], credit={"gradient_without_ridge": 0.5})
def gradient(rng):
    (U, Z, known, rows, errors), lam = two_by_two(rng), pick(rng, 1, 2, 3)
    u, z = U[:, 0], Z[:, 0]
    pulls, ridge = np.bincount(known[0], errors * z[known[1]]), lam * u
    return Question(
        r"""With $K = 1$, the users' factors are $u = @u$ and the items' are $z = @z$.

        @rows

        The loss is $\frac{1}{2} \sum (R_{nm} - u_n z_m)^2$ over the known ratings, plus
        $\frac{\lambda}{2} (\lVert u \rVert^2 + \lVert z \rVert^2)$. What is its gradient in $u$, for
        $\lambda = @lam$?""",
        r"""Row by row, the errors $e = R - u z$ are $@errors$. Each user's sum of $e z$ is $@pulls$. The
        gradient is $\lambda u$ less that: $@ridge - @pulls = @answer$.""",
        lambda ref: ref.gradient(U, Z, *known, lam)[0],
        locals(),
        decimals=0,
    )


@problem("half_step", "An ALS update", ["gram_over_everyone", "lam_scaled_by_counts"])
def half_step(rng):
    z, lam = rng.choice([-1.0, 1, 2, 3], 4), pick(rng, 1, 2, 3)
    items, ratings = np.sort(rng.permutation(4)[:2]), integers(rng, 1, 5, 2)
    cells = np.full(4, "?", dtype=object)
    cells[items] = ratings
    rows = table(range(1, 5), {"Item's factor": z, "Rating": cells})
    pull, gram = ratings @ z[items], z[items] @ z[items]
    return Question(
        r"""With $K = 1$, one user has rated two of four items.

        @rows

        The loss is half the sum of squared errors, plus $\lambda / 2$ times the sum of squared factors, with
        $\lambda = @lam$. What factor does the half-step of ALS give this user?""",
        r"""Over the rated items only, $u = \sum R z / (\sum z^2 + \lambda) = @pull / (@gram + @lam)
        = @answer$.""",
        lambda ref: ref.half_step(z[:, None], np.zeros(2, int), items, ratings, 1, lam),
        locals(),
    )


@problem("sgd", "A step of SGD", credit={"just_updated_factor": 0.5})
def sgd_step(rng):
    (u, z), rating, lam = integers(rng, 1, 3, 2), integers(rng, 1, 5), pick(rng, 1, 2)
    step, error, one = pick(rng, 0.1, 0.2), rating - u * z, np.array([0])
    moves = [error * z - lam * u, error * u - lam * z]
    return Question(
        r"""A user with the factor $u = @u$ gives the rating $R = @rating$ to an item with $z = @z$. SGD takes
        one step of size $@step$ on $\frac{1}{2} (R - u z)^2 + \frac{\lambda}{2} (u^2 + z^2)$, with
        $\lambda = @lam$. What is the new $(u, z)$?""",
        r"""The error is $e = @error$. From the old values, downhill is $(e z - \lambda u, e u - \lambda z)
        = @moves$. Adding $@step$ times that gives $@answer$.""",
        lambda ref: ref.sgd_epoch(np.array([[u]]), np.array([[z]]), one, one, np.array([rating]), lam, step),
        locals(),
    )


@problem("recommending", "What to recommend", ["recommends_rated_items", "worst_first"])
def recommend(rng):
    c, z, u = integers(rng, -2, 2, 5) / 2, integers(rng, -2, 2, 5) / 2, pick(rng, -2.0, 2.0, 3.0)
    rated, scores = np.sort(rng.permutation(5)[:2]), c + u * z
    require(len(set(scores)) == 5)
    rows, (a, b) = table(range(1, 6), {"Item's bias": c, "Item's factor": z}), rated + 1
    model = 3.0, np.zeros(1), c, np.array([[u]]), z[:, None]
    return Question(
        """A model has biases and $K = 1$. A user with the factor $@u$ has rated the items $@a$ and $@b$.

        @rows

        Which two items does it recommend to them? Give their numbers, the best first.""",
        """The mean and the user's bias are the same for every item. Each item's bias plus $@u$ times its
        factor is $@scores$. The best two that are not yet rated are $@answer$.""",
        lambda ref: np.asarray(ref.top_n(model, 0, rated, 2)) + 1,
        locals(),
        decimals=0,
    )
