"""Problems to work by hand on ERM and PAC bounds."""

import numpy as np

from autograder.quizzes import Question, integers, pick, plane, problem, require, shares, table


@problem("risk", "An empirical risk", ["loss_transposed"], credit={"total_for_mean": 0.5})
def empirical_risk(rng):
    m = pick(rng, 5, 8, 10)
    y, h = rng.integers(2, size=(2, m))
    alarm, miss = integers(rng, 1, 3), integers(rng, 4, 9)
    alarms, misses = np.sum(h > y), np.sum(h < y)
    return Question(
        r"""The labels of a sample are $y = @y$, and a hypothesis predicts $@h$. Predicting 1 for a true 0
        costs $@alarm$, predicting 0 for a true 1 costs $@miss$, and a right prediction costs nothing.
        What is the empirical risk?""",
        r"""It predicts 1 for a true 0 at $@alarms$ of the points, and 0 for a true 1 at $@misses$. The mean
        loss is $(@alarms \cdot @alarm + @misses \cdot @miss) / @m = @answer$.""",
        lambda ref: ref.empirical_risk(h, y, np.array([[0, alarm], [miss, 0]])),
        locals(),
    )


@problem("risk", "A true risk", ["ignores_the_loss"], credit={"averages_twice": 0.5})
def true_risk(rng):
    joint, h = shares(rng, 6, 20).reshape(3, 2), rng.integers(2, size=3)
    alarm, miss = integers(rng, 1, 3), integers(rng, 4, 9)
    rows = table("abc", {"$P(x, y = 0)$": joint[:, 0], "$P(x, y = 1)$": joint[:, 1], "$h(x)$": h})
    alarms, misses = joint[h == 1, 0].sum(), joint[h == 0, 1].sum()
    return Question(
        r"""A domain has three points.

        @rows

        Predicting 1 for a true 0 costs $@alarm$, predicting 0 for a true 1 costs $@miss$, and a right
        prediction costs nothing. What is the true risk of $h$?""",
        r"""The chance of predicting 1 for a true 0 is $@alarms$, and that of predicting 0 for a true 1 is
        $@misses$. The risk is $@alarms \cdot @alarm + @misses \cdot @miss = @answer$.""",
        lambda ref: ref.true_risk(h, joint, np.array([[0, alarm], [miss, 0]])),
        locals(),
    )


@problem("bayes", "The Bayes error", ["unweighted_points"], credit={"accuracy_for_error": 0.5})
def bayes_error(rng):
    p, eta = shares(rng, 3), integers(rng, 0, 10, 3) / 10
    rows = table("abc", {"$P(x)$": p, r"$P(y = 1 \mid x)$": eta})
    least = np.minimum(eta, 1 - eta)
    return Question(
        """A domain has three points.

        @rows

        What is the true error of the Bayes classifier?""",
        r"""It predicts the likelier label, so at each point it errs with the smaller of the two chances:
        $@least$. Weighted by $P(x)$, these sum to $@answer$.""",
        lambda ref: ref.bayes_error(p, eta),
        locals(),
    )


@problem("erm", "ERM with unequal costs", ["fewest_errors"])
def erm(rng):
    y, miss = rng.permutation([0, 0, 0, 0, 1, 1]), integers(rng, 3, 5)
    H = np.where(rng.random((5, 6)) < 0.4, 1 - y, y)
    totals = (y < H).sum(axis=1) + miss * (y > H).sum(axis=1)
    require(np.sum(totals == totals.min()) == 1 and len(np.unique(H, axis=0)) == 5)
    errors = (y != H).sum(axis=1)
    require(errors[totals.argmin()] > errors.min())
    names = [f"$h_{i}$" for i in range(1, 6)]
    rows = table(range(1, 7), {"$y$": y, **dict(zip(names, H))})
    return Question(
        """Five hypotheses make these predictions on six points with labels $y$.

        @rows

        Predicting 1 for a true 0 costs $1$, and predicting 0 for a true 1 costs $@miss$. Which does ERM
        return?""",
        "Their total losses are $@totals$. The least is that of @answer.",
        lambda ref: ref.erm(H, y, np.array([[0, 1], [miss, 0]]))[0],
        locals(),
        options=names,
    )


@problem("rectangles", "The true error of a rectangle", ["assumes_nested"])
def rectangle_error(rng):
    h, f = np.sort(integers(rng, 0, 10, 2, 2, 2)).reshape(2, 4) / 10
    require(min(*(h[1::2] - h[::2]), *(f[1::2] - f[::2])) > 0.15)
    width, height = np.minimum(h, f)[1::2] - np.maximum(h, f)[::2]
    require(min(width, height) > 0.05)
    h_x, h_y, f_x, f_y = h[:2], h[2:], f[:2], f[2:]
    h_area, f_area, both = np.prod(h[1::2] - h[::2]), np.prod(f[1::2] - f[::2]), width * height
    return Question(
        """Papayas are uniform on the unit square. The tasty ones, $f$, have colour in $@f_x$ and softness in
        $@f_y$. A hypothesis $h$ predicts tasty for colour in $@h_x$ and softness in $@h_y$. What is its true
        error?""",
        r"""It errs in the area that lies in just one rectangle. Their areas are $@h_area$ and $@f_area$, and
        they share $@both$. The error is $@h_area + @f_area - 2 \cdot @both = @answer$.""",
        lambda ref: ref.rectangle_error(h, f),
        locals(),
        picture=plane(0, 1, boxes={"h": h, "f": f}, step=0.1),
    )


@problem("realisable", "A realisable sample size", ["log_base_2", "log_base_10"], {"rounds_m_down": 0.5})
def realisable_size(rng):
    k, epsilon, delta = int(integers(rng, 3, 20)), pick(rng, 0.5, 0.25, 0.2, 0.1), pick(rng, 0.1, 0.01, 0.001)
    logs = k * np.log(2) - np.log(delta)
    least = round(logs / epsilon, 2)
    require(0.1 < least % 1 < 0.9)
    return Question(
        r"""A class has $|H| = 2^{@k}$ hypotheses, and one of them is perfect. By the bound
        $|H| e^{-\epsilon m} \le \delta$, how many points are enough for $\epsilon = @epsilon$ and
        $\delta = @delta$? Give the fewest. Take $\ln 2 = 0.693$ and $\ln 10 = 2.303$.""",
        r"""$m \ge (\ln |H| + \ln (1 / \delta)) / \epsilon \approx @logs / @epsilon \approx @least$. Rounding
        up gives $@answer$.""",
        lambda ref: ref.realisable_sample_size(2**k, epsilon, delta),
        locals(),
        decimals=0,
    )


@problem("agnostic", "An agnostic sample size", ["epsilon_not_squared", "deviation_not_halved"])
def agnostic_size(rng):
    k, epsilon, delta = int(integers(rng, 3, 14)), pick(rng, 0.5, 0.25, 0.2), pick(rng, 0.1, 0.01)
    logs = (k + 1) * np.log(2) - np.log(delta)
    least = round(2 * logs / epsilon**2, 2)
    require(0.1 < least % 1 < 0.9)
    return Question(
        r"""With probability $1 - \delta$, every sample error in a class $H$ is within
        $\sqrt{\ln (2 |H| / \delta) / (2 m)}$ of its true error. For $|H| = 2^{@k}$ and $\delta = @delta$,
        what is the fewest $m$ for which this puts ERM within $\epsilon = @epsilon$ of the best in the class?
        Take $\ln 2 = 0.6931$ and $\ln 10 = 2.3026$.""",
        r"""ERM can lose twice the deviation, which must therefore be at most $\epsilon / 2$. So
        $m \ge 2 \ln (2 |H| / \delta) / \epsilon^2 \approx 2 \cdot @logs / @epsilon^2 \approx @least$, which
        rounds up to $@answer$.""",
        lambda ref: ref.agnostic_sample_size(2**k, epsilon, delta),
        locals(),
        decimals=0,
    )
