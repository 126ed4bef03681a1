"""Problems to work by hand on margins and duality."""

import numpy as np

from autograder.quizzes import Question, integers, pick, plane, problem, require, table

NAMES = "PQRST"


def classifier(rng, N):
    """Returns distinct points with both labels, and a line with small whole coefficients."""
    X, w, b = integers(rng, -3, 3, N, 2), integers(rng, -2, 2, 2), integers(rng, -2, 2)
    y = np.where(X @ w + b + integers(rng, -2, 2, N) >= 0, 1.0, -1.0)
    require(w.any() and abs(y.sum()) < N and len(np.unique(X, axis=0)) == N)
    return X, y, w, b


def listed(X, y):
    return table(NAMES[: len(y)], {"$x_1$": X[:, 0], "$x_2$": X[:, 1], "$y$": y})


def drawn(X, y, w, b):
    groups = [{name: x for name, x, label in zip(NAMES, X, y) if label == side} for side in (1, -1)]
    return plane(-4, 4, *groups, lines=[(*w, b)])


@problem("losses", "A hinge loss", ["perceptron_loss", "hinge_not_clamped", "hinge_without_labels"])
def hinge_loss(rng):
    X, y, w, b = classifier(rng, 4)
    y[rng.integers(4)] *= -1
    rows, margins = listed(X, y), y * (X @ w + b)
    losses = np.maximum(0, 1 - margins)
    return Question(
        r"""A classifier has $w = @w$ and $b = @b$.

        @rows

        What is the sum of these points' hinge losses?""",
        r"""The margins $y (w \cdot x + b)$ are $@margins$. The losses $\max(0, 1 - \text{margin})$ are
        $@losses$, which sum to $@answer$.""",
        lambda ref: np.sum(ref.hinge_losses(X @ w + b, y)),
        locals(),
        decimals=0,
        picture=drawn(X, y, w, b),
    )


@problem("margins", "A geometric margin", ["squared_length", "assumes_canonical"])
def geometric_margin(rng):
    w, b = rng.permutation([3.0, 4.0]) * rng.choice([-1, 1], 2), integers(rng, -4, 4)
    X = integers(rng, -3, 3, 3, 2)
    y = np.sign(X @ w + b)
    require(y.all() and abs(y.sum()) < 3 and len(np.unique(X, axis=0)) == 3)
    rows, margins = listed(X, y), y * (X @ w + b)
    least = margins.min()
    return Question(
        """A classifier has $w = @w$ and $b = @b$.

        @rows

        What is its geometric margin on these points?""",
        r"""The algebraic margins $y (w \cdot x + b)$ are $@margins$. Divide the least by
        $\lVert w \rVert = 5$: $@least / 5 = @answer$.""",
        lambda ref: ref.geometric_margin(X, y, w, b),
        locals(),
        picture=drawn(X, y, w, b),
    )


@problem("duality", "The support vectors")
def support_vectors(rng):
    X, y, w, b = classifier(rng, 5)
    rows, margins = listed(X, y), y * (X @ w + b)
    require(np.any(margins == 1) and np.any(margins < 1) and np.any(margins > 1))
    return Question(
        r"""A soft-margin SVM has its optimum at $w = @w$ and $b = @b$. These are five of its training points.

        @rows

        For which of them do the KKT conditions allow $\alpha > 0$?""",
        r"""The margins $y (w \cdot x + b)$ are $@margins$. Above 1, $\alpha = 0$. Below 1, $\alpha = C$. At
        exactly 1, it may be anything between. That leaves @answer.""",
        lambda ref: [ref.algebraic_margin(X[[i]], y[[i]], w, b) <= 1 for i in range(5)],
        locals(),
        options=[f"Point {name}" for name in NAMES],
        slips={
            "You leave out the points exactly on the margin. They can be support vectors.": margins < 1,
            "You leave out the points with slack. Their multipliers are at the bound C.": margins == 1,
        },
        picture=drawn(X, y, w, b),
    )


@problem("primal", "The primal objective", ["hinge_averaged", "b_regularised", "primal_without_half"])
def primal_objective(rng):
    X, y, w, b = classifier(rng, 3)
    C, rows, slacks = pick(rng, 2, 3, 10), listed(X, y), np.maximum(0, 1 - y * (X @ w + b))
    penalty, total = w @ w / 2, slacks.sum()
    return Question(
        """A soft-margin classifier has $w = @w$, $b = @b$ and $C = @C$.

        @rows

        What is the primal objective, with each slack as small as it can be?""",
        r"""The slacks are the hinge losses, $@slacks$. So
        $\frac{1}{2} \lVert w \rVert^2 + C \sum_i \xi_i = @penalty + @C \cdot @total = @answer$.""",
        lambda ref: ref.primal_objective(X, y, w, b, C),
        locals(),
        as_choice=True,
    )


@problem("recovery", "From multipliers to weights", ["weights_without_labels"])
def weights(rng):
    X, y = integers(rng, -3, 3, 3, 2), pick(rng, 1, -1) * np.array([1.0, 1, -1])
    require(len(np.unique(X, axis=0)) == 3)
    alpha = integers(rng, 1, 3, 2) / 2
    alpha = np.append(alpha, alpha.sum())
    rows = table("PQR", {"$x_1$": X[:, 0], "$x_2$": X[:, 1], "$y$": y, r"$\alpha$": alpha})
    first, second, third = (alpha * y)[:, None] * X
    return Question(
        """A linear SVM's dual solver holds these multipliers.

        @rows

        What $w$ do they stand for?""",
        r"$w = \sum_i \alpha_i y_i x_i = @first + @second + @third = @answer$.",
        lambda ref: ref.weights(X, y, alpha),
        locals(),
    )


@problem(
    "duality", "The dual objective", ["labels_missing", "dual_without_half"], credit={"dual_negated": 0.5}
)
def dual_objective(rng):
    p, q = integers(rng, -2, 3, 2, 2)
    X, y, a = np.array([p, q]), np.array([1.0, -1]), pick(rng, 0.5, 1, 2)
    w, total = a * (p - q), 2 * a
    half = w @ w / 2
    return Question(
        r"""A linear SVM has two points: $@p$ with label $+1$, and $@q$ with label $-1$. What is the dual
        objective, which the dual problem maximises, at $\alpha_1 = \alpha_2 = @a$?""",
        r"""It is $\sum_i \alpha_i - \frac{1}{2} \lVert w \rVert^2$, where
        $w = \sum_i \alpha_i y_i x_i = @w$. That is $@total - @half = @answer$.""",
        lambda ref: ref.dual_objective(X @ X.T, y, np.array([a, a])),
        locals(),
    )


@problem("kernels", "A polynomial kernel", ["constant_outside", "constant_always_one"])
def polynomial_kernel(rng):
    (p, q), degree, c = integers(rng, -2, 3, 2, 3), pick(rng, 2, 3), pick(rng, 2, 3, 4)
    dot = p @ q
    require(abs(dot + c) <= (12 if degree == 2 else 6))
    return Question(
        "What is the polynomial kernel of degree $@degree$, with the constant $@c$, between $@p$ and $@q$?",
        "Their inner product is $@dot$, so the kernel is $(@dot + @c)^{@degree} = @answer$.",
        lambda ref: ref.polynomial_kernel(p[None], q[None], degree, c),
        locals(),
        decimals=0,
    )
