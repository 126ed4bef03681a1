"""Problems to work by hand on information, trees and ensembles."""

import numpy as np

from autograder.quizzes import Question, integers, pick, problem, require, table

ENTROPIES = (
    r"For two labels, $H(1/2) = 1$, $H(1/3) = 0.918$, $H(1/4) = 0.811$, $H(1/5) = 0.722$, $H(2/5) = 0.971$, "
    r"$H(1/6) = 0.650$ and $H(3/8) = 0.954$ bits."
)


def bits(labels):
    p = np.unique(labels, return_counts=True)[1] / len(labels)
    return float(p @ np.log2(1 / p))


def stump(threshold, left, right):
    return {"feature": 0, "threshold": threshold, "left": {"label": left}, "right": {"label": right}}


@problem("entropy", "An entropy", credit={"nats": 0.5, "no_minus_sign": 0.5})
def entropy(rng):
    y = np.sort(rng.integers(pick(rng, 3, 4, 5), size=8))
    p = np.unique(y, return_counts=True)[1] / 8
    require(p.max() < 0.8)
    terms = -p * np.log2(p)
    return Question(
        r"""What is the entropy, in bits, of the labels $@y$? Take $\log_2 3 = 1.585$ and
        $\log_2 5 = 2.322$.""",
        r"""The labels' shares are $@p$. The terms $-p \log_2 p$ are $@terms$, and they sum to $@answer$.""",
        lambda ref: ref.entropy(y),
        locals(),
    )


@problem("gain", "A conditional entropy", ["unweighted_groups", "summed_groups"])
def conditional_entropy(rng):
    x, y = np.sort(rng.integers(3, size=10)), rng.integers(2, size=10)
    sizes = np.bincount(x, minlength=3)
    require(sizes.min() >= 1 and sizes.max() <= 6)
    rows, given = table(range(1, 11), {"$x$": x, "$y$": y}), ENTROPIES
    weights, each = sizes / 10, [bits(y[x == value]) for value in range(3)]
    return Question(
        r"""An attribute $x$ and the labels $y$ are as follows.

        @rows

        What is $H(y \mid x)$ in bits? @given""",
        """The groups of $x = 0, 1, 2$ hold the shares $@weights$ of the rows, and their labels have the
        entropies $@each$. The weighted sum is $@answer$.""",
        lambda ref: ref.conditional_entropy(x, y),
        locals(),
    )


@problem("gain", "The gain of a split", ["unweighted_groups", "entropy_of_the_attribute"])
def gain(rng):
    N = pick(rng, 6, 8, 10)
    cut, y = int(integers(rng, max(2, N - 6), min(6, N - 2))), rng.integers(2, size=N)
    require(abs(y.sum() - N / 2) <= {6: 2, 8: 2, 10: 1}[N])
    left, right, given = y[:cut], y[cut:], ENTROPIES
    before, each, weights = bits(y), [bits(left), bits(right)], [cut / N, 1 - cut / N]
    require(before - np.dot(each, weights) > 0.03)
    return Question(
        """A split sends the labels $@left$ to the left, and $@right$ to the right. What is its information
        gain in bits? @given""",
        """All the labels together have entropy $@before$. The sides have $@each$, with the weights
        $@weights$. The gain is the entropy before, less the weighted sum after: $@answer$.""",
        lambda ref: ref.information_gain(np.arange(N) < cut, y),
        locals(),
    )


@problem("split", "The best threshold", ["least_gain"])
def best_threshold(rng):
    x, y = np.sort(rng.permutation(12)[:6]) + 1.0, rng.integers(2, size=6)
    after = np.array([(i * bits(y[:i]) + (6 - i) * bits(y[i:])) / 6 for i in range(1, 6)])
    least, second = np.sort(after)[:2]
    require(least > 0 and second - least > 0.03)
    rows, given = table(range(1, 7), {"$x$": x, "$y$": y}), ENTROPIES

    def largest_on_the_left(ref):
        return x[x <= ref.best_split(x[:, None], y, [0])[1]].max()

    return Question(
        r"""These rows are split by the test $x \le t$ of greatest information gain.

        @rows

        What is the largest $x$ that goes left? @given""",
        """Cutting after each of the first five rows leaves the weighted entropies $@after$. The least of
        them has the most gain, and comes after $x = @answer$.""",
        largest_on_the_left,
        locals(),
        decimals=0,
    )


@problem("tree", "Following a tree", ["strict_in_predict", "sides_swapped"])
def follow_tree(rng):
    t, u, v = integers(rng, 2, 6, 3)
    a, b, c, d = rng.permutation(6)[:4].tolist()
    X = np.array([t, u]) + integers(rng, -1, 1, 3, 2)
    require(len(np.unique(X, axis=0)) == 3)
    left, right = stump(u, a, b) | {"feature": 1}, stump(v, c, d) | {"feature": 1}
    tree = {"feature": 0, "threshold": t, "left": left, "right": right}
    sides = ", ".join("left" if value <= t else "right" for value in X[:, 0])
    return Question(
        r"""A row goes left when a node's test holds. The root tests $x_1 \le @t$. Its left child tests
        $x_2 \le @u$, and has the leaves $@a$ (left) and $@b$ (right). Its right child tests $x_2 \le @v$, and
        has the leaves $@c$ and $@d$. What does the tree predict for the rows $(x_1, x_2)$ of $@X$?""",
        """At the root the rows go @sides. A value equal to a threshold goes left. The second tests lead to
        the leaves $@answer$.""",
        lambda ref: ref.predict_tree(tree, X),
        locals(),
        decimals=0,
    )


@problem("votes", "An out-of-bag error", ["all_trees_vote", "oob_accuracy"], {"divides_by_all_rows": 0.5})
def out_of_bag(rng):
    N = pick(rng, 6, 7, 8)
    x, y, samples = np.arange(1, N + 1), rng.integers(2, size=N), np.sort(rng.integers(N, size=(3, N)))
    trees = [stump(integers(rng, 1, N - 1), *rng.permutation(2).tolist()) for _ in range(3)]
    says = np.array([np.where(x <= t["threshold"], t["left"]["label"], t["right"]["label"]) for t in trees])
    missed = np.array([np.bincount(sample, minlength=N) == 0 for sample in samples])
    lead, voted = ((2 * says - 1) * missed).sum(axis=0), missed.any(axis=0)
    require(np.all(lead[voted] != 0) and 4 <= voted.sum() < N)
    rows = table(x, {"$y$": y, **{f"Tree {b + 1} predicts": row for b, row in enumerate(says)}})
    first, second, third = samples + 1
    judged, votes, truth = x[voted], lead[voted] > 0, y[voted]
    return Question(
        """Three trees were grown on the bootstrap samples of rows $@first$, $@second$ and $@third$.

        @rows

        What is the out-of-bag error? A row that is in every sample does not count.""",
        """Only a tree that missed a row votes on it. The rows $@judged$ get the votes $@votes$, and their
        labels are $@truth$. The share that is wrong is $@answer$.""",
        lambda ref: ref.oob_error(trees, samples, x[:, None] + 0.0, y),
        locals(),
    )


@problem("variance", "Bias and variance", ["error_for_bias"], credit={"divides_by_r_minus_1": 0.5})
def bias_variance(rng):
    predictions, truth = integers(rng, 1, 9, 4), integers(rng, 1, 9)
    mean = predictions.mean()
    require(mean % 1 == 0)
    squares = (predictions - mean) ** 2
    return Question(
        """A learner is trained on four training sets. At a point whose true value is $@truth$, it predicts
        $@predictions$. What are its squared bias and its variance there? The variance divides by the number
        of training sets.""",
        """The mean prediction is $@mean$, so the squared bias is $(@mean - @truth)^2$. The squared distances
        from that mean are $@squares$, and the variance is their mean. That gives $@answer$.""",
        lambda ref: ref.bias_variance(predictions[:, None], np.array([truth])),
        locals(),
    )
