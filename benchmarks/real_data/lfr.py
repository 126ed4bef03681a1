"""LFR and logistic regression on Adult and German Credit, beside the figures of Zemel et al. (2013)."""

import numpy as np

from assignments.lfr.lfr_audit import auc, neighbour_scores
from assignments.lfr.lfr_tools import Array, Data, load_adult, load_german, split, start, with_ones
from solutions import lfr

Row = tuple[str, str, str]

K, BETA, LAMBDA_R = 10, 0.2, 0.01
ADULT_GRID, GERMAN_GRID = (5.0, 7.0, 10.0), (0.5, 1.0, 2.0, 4.0, 8.0)
# Adult's target is 0.02, and its validation figure has a standard error near 0.008, so the limit leaves room.
# German's validation set holds about 40 young people, which cannot resolve a gap that small.
ADULT_LIMIT, GERMAN_LIMIT = 0.01, 0.05
GERMAN_SPLITS = 5

# Accuracy and discrimination in Table 2 of the paper's supplement.
PAPER = {
    "Adult": {
        "logistic regression": (0.7931, 0.1960),
        "fair naive Bayes": (0.7847, 0.0136),
        "regularised logistic regression": (0.6758, 0.0264),
        "LFR": (0.7721, 0.0020),
    },
    "German Credit": {
        "logistic regression": (0.6790, 0.1273),
        "fair naive Bayes": (0.6888, 0.0574),
        "regularised logistic regression": (0.6447, 0.0404),
        "LFR": (0.6708, 0.0302),
    },
}


def figures(y: Array, t: Array, s: Array) -> Array:
    """Accuracy and discrimination of the decisions, and then of the probabilities."""
    decisions = (y >= 0.5).astype(float)
    return np.array([[1 - np.abs(t - p).mean(), lfr.discrimination(p, s)] for p in (decisions, y)]).ravel()


def experiment(
    parts: list[Data], grid: tuple[float, ...], limit: float, rng: np.random.Generator
) -> tuple[dict[str, Array], float]:
    """Each method's figures on the test part, and the parity weight that the validation part chose."""
    train, validation, (X, t, s) = parts
    settings = [(LAMBDA_R, 1.0, lambda_d) for lambda_d in grid]
    mus, ws, accuracies, gaps = zip(
        *lfr.trade_off(train, validation, *start(train[0], train[1], K, rng), BETA, settings)
    )
    best = lfr.choose(np.array(accuracies), np.array(gaps), limit)
    baseline = lfr.fit_logistic(with_ones(train[0]), train[1], 1 / len(train[1]))
    predictions = {
        "majority": np.full(len(t), train[1].mean().round()),
        "logistic regression": lfr.predict(with_ones(X), baseline),
        "LFR": lfr.predict(lfr.memberships(X, mus[best], BETA), ws[best]),
    }
    return {method: figures(y, t, s) for method, y in predictions.items()}, grid[best]


def adult(binarise: bool) -> list[tuple[dict[str, Array], float]]:
    """Fits LFR on each split of Adult."""
    rng = np.random.default_rng(0)
    train, test = load_adult(binarise)
    parts = [*split(train, [20000, 10162], rng), (test.X, test.t, test.s)]
    return [experiment(parts, ADULT_GRID, ADULT_LIMIT, rng)]


def german(binarise: bool) -> list[tuple[dict[str, Array], float]]:
    """Fits LFR on each split of German Credit."""
    rng = np.random.default_rng(0)
    splits = [split(load_german(binarise), [500, 200, 300], rng) for _ in range(GERMAN_SPLITS)]
    return [experiment(parts, GERMAN_GRID, GERMAN_LIMIT, rng) for parts in splits]


def describe(name: str, binarise: bool, runs: list[tuple[dict[str, Array], float]]) -> list[Row]:
    """A row for each method. The paper binarises its features, so those rows are set beside it."""
    result = []
    for method in ("logistic regression", "LFR"):
        each = np.array([run[method] for run, _ in runs])
        mean = each.mean(axis=0)
        what = f"{method}, {'binarised' if binarise else 'standardised'} features"
        if method == "LFR":
            what += f", λ_d = {', '.join(f'{lambda_d:g}' for _, lambda_d in runs)}"
        value = "decisions {:.3f}, {:.3f}; probabilities {:.3f}, {:.3f}".format(*mean)
        if len(runs) > 1:
            value += f"; standard deviation over splits up to {each.std(axis=0, ddof=1).max():.3f}"
        if binarise:
            paper = PAPER[name][method]
            value += "; paper {:.4f}, {:.4f}; our probabilities differ by {:+.3f}, {:+.3f}".format(
                *paper, *(mean[2:] - paper)
            )
        result.append((name, what, value))
    return result


def audit() -> list[Row]:
    """Returns how well two auditors recover sex, from Adult's features and from LFR's memberships."""
    rng = np.random.default_rng(0)
    people, test = load_adult()
    train, (X, _, s) = split(people, [20000, 10162], rng)
    mu, _ = lfr.fit_lfr(*train, *start(train[0], train[1], K, rng), BETA, (LAMBDA_R, 1.0, 7.0))
    result = []
    for name, known, new in [
        ("the features", X, test.X),
        ("the memberships at λ_d = 7", lfr.memberships(X, mu, BETA), lfr.memberships(test.X, mu, BETA)),
    ]:
        linear = with_ones(new) @ lfr.fit_logistic(with_ones(known), s, 1 / len(s))
        found = f"{auc(linear, test.s):.2f}, {auc(neighbour_scores(known, s, new), test.s):.2f}"
        result.append(
            ("Adult", f"AUC for sex from {name}: logistic regression, 25 nearest neighbours", found)
        )
    return result


def rows() -> list[Row]:
    """Returns the rows for both data sets, and then the audit."""
    result = [
        (
            "Adult, German Credit",
            "each pair below is accuracy and discrimination on the test part",
            "decisions: y thresholded at 1/2. Probabilities: y itself, with the paper's accuracy, "
            "1 - mean abs(t - y)",
        )
    ]
    protocols = [
        ("Adult", adult, "sex; 20,000 to train, 10,162 to validate, 15,060 to test", ADULT_GRID, ADULT_LIMIT),
        (
            "German Credit",
            german,
            f"age 25 or under; mean of {GERMAN_SPLITS} splits into 500, 200 and 300",
            GERMAN_GRID,
            GERMAN_LIMIT,
        ),
    ]
    for name, run, protocol, grid, limit in protocols:
        standardised, binarised = run(False), run(True)
        majority = np.mean([results["majority"] for results, _ in standardised], axis=0)
        choice = (
            f"K = {K}, β = {BETA}, λ_r = {LAMBDA_R}, λ_p = 1; λ_d from {', '.join(f'{g:g}' for g in grid)}: "
            f"the most accurate with validation discrimination at most {limit}, or else the fairest"
        )
        others = [
            "{} {:.4f}, {:.4f}".format(method, *pair)
            for method, pair in PAPER[name].items()
            if method not in binarised[0][0]
        ]
        result += [
            (name, protocol, choice),
            (name, "the majority class, under either definition", "{:.3f}, {:.3f}".format(*majority)),
            *describe(name, False, standardised),
            *describe(name, True, binarised),
            (name, "the paper's other methods, not run here", "; ".join(others)),
        ]
    differences = (
        "not a replication: the head, the scaling of the losses, the bound on w, the encoding, "
        "the splits and the choice of model are this course's own"
    )
    return [*result, *audit(), ("Adult, German Credit", "how this differs from the paper", differences)]
