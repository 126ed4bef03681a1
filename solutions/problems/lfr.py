"""Problems to work by hand on fairness and Learning Fair Representations."""

import numpy as np

from autograder.quizzes import Question, integers, pick, problem, require, shares, table


@problem("groups", "A parity gap", ["group_sums_over_n", "thresholds_first"])
def parity_gap(rng):
    s = rng.permutation([0, 0, 1, 1, 1, 1, *pick(rng, [], [1])]) ^ int(rng.integers(2))
    y = integers(rng, 1, 9, len(s)) / 10
    rows = table(range(1, len(s) + 1), {"Group": s, "Prediction": y})
    zero, one = y[s == 0].mean(), y[s == 1].mean()
    return Question(
        """A model predicts these probabilities.

        @rows

        What is their demographic parity gap, with no threshold applied?""",
        "The groups' mean predictions are $@zero$ and $@one$. The gap between them is $@answer$.",
        lambda ref: ref.discrimination(y, s),
        locals(),
    )


@problem("groups", "Opportunity and odds", ["odds_averaged", "opportunity_among_negatives"])
def error_gaps(rng):
    sizes = rng.choice([4, 5, 10], 4)
    accepted = rng.integers(1, sizes)
    s, t = np.repeat([0, 0, 1, 1], sizes), np.repeat([1, 0, 1, 0], sizes)
    y = np.concatenate([np.arange(size) < count for size, count in zip(sizes, accepted)]).astype(int)
    heads = [f"Group {group}, $t = {target}$" for group in (0, 1) for target in (1, 0)]
    rows = table(heads, {"People": sizes, "Accepted": accepted})
    true, false = (accepted / sizes)[::2], (accepted / sizes)[1::2]
    return Question(
        """People who deserve to be accepted have $t = 1$.

        @rows

        What are the gaps in equal opportunity and in equalised odds, in that order?""",
        """The true positive rates are $@true$, and their gap is that in opportunity. The false positive rates
        are $@false$. The gap in odds is the larger of the two gaps. That gives $@answer$.""",
        lambda ref: ref.error_gaps(y, t, s)[:2],
        locals(),
    )


@problem("consistency", "Consistency among neighbours", ["own_neighbour"])
def consistency(rng):
    x, y = np.sort(rng.permutation(12)[:4]) + 0.0, integers(rng, 0, 10, 4) / 10
    require(np.all(np.diff(x, 2) != 0))
    nearest = np.argsort(np.abs(x[:, None] - x))[:, 1]
    rows, theirs = table(range(1, 5), {"$x$": x, "Prediction": y}), y[nearest]
    gaps = np.abs(y - theirs)
    return Question(
        """Four people have one feature $x$.

        @rows

        What is the consistency of the predictions, with $k = 1$ neighbour?""",
        """Nobody is their own neighbour. The nearest others have the predictions $@theirs$, which differ from
        each person's by $@gaps$. One minus the mean of those is $@answer$.""",
        lambda ref: ref.consistency(x[:, None], y, 1),
        locals(),
        slips={"That is the mean difference. Consistency is one minus it.": gaps.mean()},
    )


@problem("representation", "Memberships", ["softmax_sign", "distance_not_squared"])
def memberships(rng):
    x, base = integers(rng, 0, 5), pick(rng, 2, 3)
    mu = x + rng.permutation(5)[:3] - 2
    squares = (mu - x) ** 2
    sizes = float(base) ** (squares.max() - squares)
    return Question(
        r"""LFR has prototypes at $@mu$ on the line, and $\beta = \ln @base$. What are the memberships of
        $x = @x$, in the prototypes' order?""",
        r"""The squared distances $d^2$ are $@squares$, and $e^{-\beta d^2} = @base^{-d^2}$. These are in the
        proportions $@sizes$. Dividing by their sum gives $@answer$.""",
        lambda ref: ref.memberships(np.array([[x]]), mu[:, None], np.log(base)),
        locals(),
    )


@problem("representation", "The linear head", ["sigmoid_outside"])
def linear_head(rng):
    r, a, b = shares(rng, 2), pick(rng, 3, 4, 9, 19), pick(rng, 3, 4, 9, 19)
    squashed = [a / (a + 1), 1 / (b + 1)]
    return Question(
        r"""A person has the memberships $r = @r$, and the prototypes have the weights
        $w = (\ln @a, -\ln @b)$. What does the linear head, which mixes the prototypes' own probabilities,
        predict?""",
        r"""As $\sigma(\ln a) = a / (a + 1)$, the prototypes predict $@squashed$. Weighted by $r$, these sum
        to $@answer$.""",
        lambda ref: ref.predict_linear(r[None], np.log([a, 1 / b])),
        locals(),
    )


@problem("tradeoff", "Choosing a model", ["always_the_fairest", "strict_limit"])
def choose(rng):
    accuracies, gaps = (75 + rng.permutation(12)[:5]) / 100, rng.permutation(12)[:5] / 100
    limit = pick(rng, *gaps)
    require(gaps[accuracies.argmax()] > limit)
    rows = table(range(1, 6), {"Accuracy": accuracies, "Discrimination": gaps})
    allowed = np.flatnonzero(gaps <= limit) + 1
    return Question(
        """Five models were measured on validation data.

        @rows

        Discrimination may be at most $@limit$. Which model is the best that is allowed?""",
        "The models $@allowed$ are within the limit. The most accurate of them is @answer.",
        lambda ref: ref.choose(accuracies, gaps, limit),
        locals(),
        options=[f"Model {number}" for number in range(1, 6)],
    )
