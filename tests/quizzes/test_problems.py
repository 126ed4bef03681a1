"""Works every shipped problem again, exactly, from nothing but what its question shows."""

import math
import re
from fractions import Fraction
from functools import cache
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest

from autograder.course import Course
from autograder.quizzes.bank import Bank, generator
from autograder.quizzes.problems import Text
from autograder.reports.prose import prose

COURSE = Course.shipped()


@cache
def bank(name):
    return Bank(COURSE.assignment(name))


def exact(value):
    if isinstance(value, str):
        return value
    if np.ndim(value):
        return [exact(each) for each in value]
    return Fraction(float(value)).limit_denominator(10_000)


def shown(question):
    """The values that the text prints. A table is read back from its Markdown, as a list of rows."""
    values = {name: exact(question.values[name]) for name in Text(question.text).get_identifiers()}
    for name, text in values.items():
        if isinstance(text, str) and text.startswith("|"):
            rows = [re.findall(r"\$([^$]*)\$", line.split(" | ", 1)[1]) for line in text.splitlines()[2:]]
            values[name] = [
                [c if re.search(r"[?a-z]", c) else Fraction(c.strip("{}")) for c in row] for row in rows
            ]
    return SimpleNamespace(**values)


def mean(values):
    values = list(values)
    return sum(values) / len(values)


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def minus(a, b):
    return [x - y for x, y in zip(a, b, strict=True)]


def apart(a, b):
    return dot(minus(a, b), minus(a, b))


def variance(values):
    return mean(v * v for v in values) - mean(values) ** 2


def only(scores, best=min):
    """The position of the best score, which must have no tie."""
    scores = list(scores)
    assert scores.count(best(scores)) == 1
    return scores.index(best(scores))


def fewest(holds):
    return next(m for m in range(1, 10_000) if holds(m))


def lowest(f):
    """The minimum of a parabola, from three of its values."""
    return (f(-1) - f(1)) / (2 * (f(1) + f(-1) - 2 * f(0)))


def slope(f, x):
    """The derivative, which a central difference gives exactly for a piecewise quadratic."""
    h = Fraction(1, 1000)
    return (f(x + h) - f(x - h)) / (2 * h)


def bits(labels):
    return mean(math.log2(len(labels) / labels.count(label)) for label in labels)


def left_in(*groups):
    return sum(len(group) * bits(group) for group in groups) / sum(map(len, groups))


def where(values, keys, key):
    return [value for value, own in zip(values, keys, strict=True) if own == key]


def cost(h, y, alarm, miss):
    return alarm if h > y else miss if h < y else 0


def rectangle_error(q):
    cells = [(Fraction(2 * i + 1, 20), Fraction(2 * j + 1, 20)) for i in range(10) for j in range(10)]
    inside = [[a < x < b and c < y < d for x, y in cells] for a, b, c, d in (q.h_x + q.h_y, q.f_x + q.f_y)]
    return mean(h != f for h, f in zip(*inside))


def ridge_j(x, y, w0, w1, lam):
    return mean((w0 + w1 * a - b) ** 2 for a, b in zip(x, y)) / 2 + lam * w1**2 / 2


def line(q, lam):
    w1 = lowest(lambda w1: ridge_j(q.x, q.y, mean(q.y) - w1 * mean(q.x), w1, lam))
    return lowest(lambda w0: ridge_j(q.x, q.y, w0, w1, lam)), w1


def descent_step(q):
    w0, w1 = q.w
    return (
        w0 - q.step * slope(lambda v: ridge_j(q.x, q.y, v, w1, q.lam), w0),
        w1 - q.step * slope(lambda v: ridge_j(q.x, q.y, w0, v, q.lam), w1),
    )


def smoothing(q):
    own = where(*q.rows, 1)
    return mean(own + [0, 1] * int(q.alpha))


def posterior(q):
    joint = [
        prior * math.prod(t if x else 1 - t for t, x in zip(theta, q.x)) for prior, *theta in zip(*q.rows)
    ]
    return joint[1] / sum(joint)


def out_of_bag(q):
    (y, *says), wrong = q.rows, []
    for i, label in enumerate(y):
        if votes := [s[i] for s, sample in zip(says, (q.first, q.second, q.third)) if i + 1 not in sample]:
            wrong.append(only([votes.count(0), votes.count(1)], max) != label)
    return mean(wrong)


def margins(q):
    return [y * (dot(q.w, x) + q.b) for *x, y in zip(*q.rows)]


def hinges(q):
    return sum(1 - margin for margin in margins(q) if margin < 1)


def kmeans_step(q):
    own = [x for x in zip(*q.rows) if only([apart(x, q.a), apart(x, q.b)]) == 0]
    return [mean(column) for column in zip(*own)]


def next_centre(q):
    weights = {x: min(abs(x - q.a), abs(x - q.b)) ** 2 for x in q.x}
    return weights[q.asked] / sum(weights.values())


def responsibility(q):
    joint = [
        w * math.exp(-((q.x - m) ** 2) / (2 * v)) / math.sqrt(2 * math.pi * v) for w, m, v in zip(*q.rows)
    ]
    return joint[0] / sum(joint)


def m_step(q):
    quarters = [x for x, r in zip(*q.rows) for _ in range(int(4 * r))]
    return len(quarters) / 16, mean(quarters), variance(quarters)


def network(q, W):
    return sum(max(0, dot(q.x, column) + b) * v for column, b, (v,) in zip(zip(*W), q.b, q.v))


def softmax_gradient(q):
    def loss(scores):
        return math.log(sum(map(math.exp, scores))) - scores[int(q.label)]

    scores = [math.log(size) for size in (q.a, q.b, q.c)]
    return [slope(lambda s, i=i: loss([*scores[:i], s, *scores[i + 1 :]]), scores[i]) for i in range(3)]


def top_eigenvalue(q):
    (a, b), (_, c) = q.S
    angle = math.atan2(2 * b, a - c) / 2
    return a * math.cos(angle) ** 2 + 2 * b * math.sin(angle) * math.cos(angle) + c * math.sin(angle) ** 2


def reconstruction(q):
    def at(z):
        return [m + z * u for m, u in zip(q.mean, q.u)]

    return at(lowest(lambda z: apart(at(z), q.x)))


def errors(rows, u, z):
    return [r - u[n] * z[m] for n, row in enumerate(rows) for m, r in enumerate(row) if r != "?"]


def als_loss(rows, u, z, lam):
    return (sum(e * e for e in errors(rows, u, z)) + lam * (dot(u, u) + dot(z, z))) / 2


def sgd_step(q):
    return (
        q.u - q.step * slope(lambda u: als_loss([[q.rating]], [u], [q.z], q.lam), q.u),
        q.z - q.step * slope(lambda z: als_loss([[q.rating]], [q.u], [z], q.lam), q.z),
    )


def recommend(q):
    scores = {i: c + q.u * z for i, (c, z) in enumerate(zip(*q.rows), 1) if i not in (q.a, q.b)}
    assert len(set(scores.values())) == 3
    return sorted(scores, key=scores.get, reverse=True)[:2]


def error_gaps(q):
    rates = [accepted / people for people, accepted in zip(*q.rows)]
    return abs(rates[0] - rates[2]), max(abs(rates[0] - rates[2]), abs(rates[1] - rates[3]))


def consistency(q):
    x, y = q.rows
    return 1 - mean(abs(b - y[only(abs(a - other) or 99 for other in x)]) for a, b in zip(x, y))


def memberships(q):
    sizes = [math.exp(-math.log(q.base) * (q.x - mu) ** 2) for mu in q.mu]
    return [size / sum(sizes) for size in sizes]


BY_HAND = {
    "pac/empirical_risk": lambda q: mean(cost(h, y, q.alarm, q.miss) for h, y in zip(q.h, q.y)),
    "pac/true_risk": lambda q: sum(p0 * q.alarm if h else p1 * q.miss for p0, p1, h in zip(*q.rows)),
    "pac/bayes_error": lambda q: sum(p * (1 - eta if eta >= 0.5 else eta) for p, eta in zip(*q.rows)),
    "pac/erm": lambda q: only(sum(cost(h, y, 1, q.miss) for h, y in zip(r, q.rows[0])) for r in q.rows[1:]),
    "pac/rectangle_error": rectangle_error,
    "pac/realisable_size": lambda q: fewest(lambda m: 2**q.k * math.exp(-q.epsilon * m) <= q.delta),
    "pac/agnostic_size": lambda q: fewest(
        lambda m: 2 * math.sqrt(math.log(2 * 2**q.k / q.delta) / (2 * m)) <= q.epsilon
    ),
    "linear/least_squares": lambda q: line(q, 0),
    "linear/ridge_weight": lambda q: line(q, q.lam)[1],
    "linear/ridge_objective": lambda q: ridge_j(q.x, q.y, *q.w, q.lam),
    "linear/descent_step": descent_step,
    "linear/noise_variance": lambda q: variance(q.y),
    "linear/smoothing": smoothing,
    "linear/posterior": posterior,
    "trees/entropy": lambda q: bits(q.y),
    "trees/conditional_entropy": lambda q: left_in(*(where(q.rows[1], q.rows[0], x) for x in range(3))),
    "trees/gain": lambda q: bits(q.left + q.right) - left_in(q.left, q.right),
    "trees/best_threshold": lambda q: q.rows[0][
        only(round(left_in(q.rows[1][:i], q.rows[1][i:]), 9) for i in range(1, 6))
    ],
    "trees/follow_tree": lambda q: [
        (q.d, q.c)[y <= q.v] if x > q.t else (q.b, q.a)[y <= q.u] for x, y in q.X
    ],
    "trees/out_of_bag": out_of_bag,
    "trees/bias_variance": lambda q: (
        mean((p - q.truth) ** 2 for p in q.predictions) - variance(q.predictions),
        variance(q.predictions),
    ),
    "svm/hinge_loss": hinges,
    "svm/geometric_margin": lambda q: min(margins(q)) / math.hypot(*q.w),
    "svm/support_vectors": lambda q: [i for i, margin in enumerate(margins(q)) if not margin > 1],
    "svm/primal_objective": lambda q: dot(q.w, q.w) / 2 + q.C * hinges(q),
    "svm/weights": lambda q: [sum(map(math.prod, zip(x, *q.rows[2:]))) for x in q.rows[:2]],
    "svm/dual_objective": lambda q: (
        2 * q.a - q.a**2 * (dot(q.p, q.p) - 2 * dot(q.p, q.q) + dot(q.q, q.q)) / 2
    ),
    "svm/polynomial_kernel": lambda q: (dot(q.p, q.q) + q.c) ** q.degree,
    "em/assignment": lambda q: [only(apart(x, c) for c in (q.a, q.b, q.c)) for x in zip(*q.rows)],
    "em/kmeans_step": kmeans_step,
    "em/cost": lambda q: sum(apart(x, q.b if k else q.a) for *x, k in zip(*q.rows)),
    "em/next_centre": next_centre,
    "em/responsibility": responsibility,
    "em/m_step": m_step,
    "em/class_variance": lambda q: variance(where(*q.rows, 1)) + q.floor,
    "mlp/forward": lambda q: network(q, q.W) + q.c,
    "mlp/backward": lambda q: (
        q.g * slope(lambda w: network(q, [[w, q.W[0][1]], q.W[1]]), q.W[0][0]),
        q.g * slope(lambda w: network(q, [[q.W[0][0], w], q.W[1]]), q.W[0][1]),
    ),
    "mlp/linear_gradients": lambda q: [dot(x, g) for x in (*zip(*q.X), (1, 1)) for g in zip(*q.G)],
    "mlp/softmax_gradient": softmax_gradient,
    "mlp/momentum": lambda q: q.w - q.rate * ((1 + q.beta) * q.g + q.h),
    "mlp/central_difference": lambda q: 3 * q.x**2 + 2 * q.a * q.x + q.h**2,
    "pca/covariance": lambda q: dot(*q.rows) / 4 - mean(q.rows[0]) * mean(q.rows[1]),
    "pca/top_eigenvalue": top_eigenvalue,
    "pca/code": lambda q: lowest(lambda z: apart([z * u for u in q.u], minus(q.x, q.mean))),
    "pca/reconstruction": reconstruction,
    "pca/projected_variance": lambda q: variance([dot(x, q.w) / math.hypot(*q.w) for x in zip(*q.rows)]),
    "pca/explained_variance": lambda q: (
        max(map(sum, combinations(q.eigenvalues, int(q.K)))) / sum(q.eigenvalues)
    ),
    "pca/choose_k": lambda q: fewest(
        lambda K: sum(sorted(q.eigenvalues)[-K:]) >= q.fraction * sum(q.eigenvalues)
    ),
    "als/rmse": lambda q: math.sqrt(mean(e * e for e in errors(q.rows, q.u, q.z))),
    "als/loss": lambda q: als_loss(q.rows, q.u, q.z, q.lam),
    "als/gradient": lambda q: (
        slope(lambda u: als_loss(q.rows, [u, q.u[1]], q.z, q.lam), q.u[0]),
        slope(lambda u: als_loss(q.rows, [q.u[0], u], q.z, q.lam), q.u[1]),
    ),
    "als/half_step": lambda q: lowest(lambda u: als_loss(q.rows[1:], [u], q.rows[0], q.lam)),
    "als/sgd_step": sgd_step,
    "als/recommend": recommend,
    "qlearning/discounted_return": lambda q: np.polyval(q.rewards[::-1], q.gamma),
    "qlearning/policy_backup": lambda q: (
        q.reward
        + q.gamma * sum(p * dot(row, (q.left, 1 - q.left)) for p, row in zip((q.to_a, q.to_b), q.rows))
    ),
    "qlearning/policy_value": lambda q: sum(q.reward * float(q.gamma * q.stay) ** t for t in range(100)),
    "qlearning/optimal_backup": lambda q: q.reward + q.gamma * dot(q.p[:2], map(max, q.rows[:2])),
    "qlearning/targets": lambda q: [
        reward if "yes" in ended else reward + q.gamma * max(q.rows["B" in state])
        for reward, state, ended in zip(*q.batch)
    ],
    "qlearning/q_update": lambda q: (
        (1 - q.alpha) * q.rows[0][q.action == "right"] + q.alpha * (q.reward + q.gamma * max(q.rows[1]))
    ),
    "lfr/parity_gap": lambda q: abs(
        mean(where(q.rows[1], q.rows[0], 0)) - mean(where(q.rows[1], q.rows[0], 1))
    ),
    "lfr/error_gaps": error_gaps,
    "lfr/consistency": consistency,
    "lfr/memberships": memberships,
    "lfr/linear_head": lambda q: sum(
        r / (1 + math.exp(-w)) for r, w in zip(q.r, (math.log(q.a), -math.log(q.b)))
    ),
    "lfr/choose": lambda q: only((accuracy * (gap <= q.limit) for accuracy, gap in zip(*q.rows)), max),
}


@pytest.mark.exhaustive
def test_every_assignment_has_six_problems_and_each_is_worked_here():
    names = {a.id: [f"{a.id}/{name}" for name in bank(a.id).problems] for a in COURSE.assignments()}
    assert min(map(len, names.values())) >= 6
    assert {name for own in names.values() for name in own} == BY_HAND.keys()


@pytest.mark.exhaustive
@pytest.mark.parametrize("problem", BY_HAND)
def test_an_independent_calculation_agrees(problem):
    assignment, name = problem.split("/")
    for number in range(40):
        item, question = bank(assignment).draw_with_source(name, generator(problem, number))
        worked = np.ravel(BY_HAND[problem](shown(question))).astype(float)
        if question.as_choice:
            assert float(item.prompt.options[int(item.answer[0])].strip("$")) == pytest.approx(worked[0])
        else:
            assert item.answer == pytest.approx(worked, abs=1e-6), item.prompt.text
    page = prose(f"{item.prompt.text}\n\n{item.solution}")
    assert not re.search(r'class="latex"|[$@\\]|---', page), page  # every formula and table was drawn
