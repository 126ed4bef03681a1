"""Small cases, and what values, tracebacks and watching the code explain."""

import numpy as np
import pytest

from autograder.checkkit import Failure, close
from autograder.checkkit.protocol.calls import Call
from autograder.checkkit.trusted.shrinking import shrink


def smallest(docstring, fails=lambda call: True, others=(), **arguments):
    call = Call("f", tuple(arguments.values()))
    return shrink(call, [Call("f", other) for other in others], list(arguments), docstring, fails).args


@pytest.mark.parametrize("seed", range(3))
def test_shrinking_keeps_the_stated_conditions(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(20, 6)), rng.permutation(20) % 2 * 2.0 - 1
    small_X, small_y, K = smallest("X: (N, D), with N >= 3; y: (N,); 2 <= K <= D.", X=X, y=y, K=4)
    assert (small_X.shape, small_y.shape, K, set(small_y)) == ((3, 2), (3,), 2, {-1, 1})

    S, p = smallest("", lambda call: len(call.args[0]) > 1, S=X.T @ X, p=rng.dirichlet(np.ones(6)))
    assert S.shape == (2, 2) and (S == S.T).all() and np.linalg.eigvalsh(S).min() > 0
    assert p.shape == (2,) and p.min() > 0 and p.sum() == pytest.approx(1)

    U, rows = smallest("", U=X, rows=np.array([17, 3, 17, 9]))
    assert rows.max() < len(U) < 4


def test_shrinking_keeps_what_makes_it_fail():
    items = [1, 4, 9, 16, 16, 25, 36]
    assert smallest("", lambda call: len(set(call.args[0])) < len(call.args[0]), items=items) == ([16, 16],)


def test_a_wrong_answer_gets_a_case_to_work_by_hand(examine):
    _, result, _ = examine("def scatter(X): return np.atleast_2d(np.cov(X.T))")
    found = result.questions["scatter"].outcome.diagnosis
    assert found.public.small_case == (
        "import numpy as np\nX = np.array([[1.0], [4.0]])\nscatter(X)\n"
        "# Your code gives [[4.5]].\n# The reference gives [[2.25]]."
    )


def test_a_case_from_a_hidden_check_waits_for_release(examine):
    _, result, _ = examine("def position(x, items): return sum(item <= x for item in items)")
    found = result.questions["position"].outcome.diagnosis
    assert found.public.small_case == ""
    assert found.full.small_case.startswith("x = 777\nitems = [777]\nposition(x, items)")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "Z = X.T\n    Z -= Z.mean(axis=1)[:, None]\n    return Z @ Z.T / len(X)",
            "caller's X is changed on line 31",
        ),
        (
            "Z = np.exp(200 * X)\n    return Z.T @ Z",
            "On line 30 (Z = np.exp(200 * X)), a number grew too large",
        ),
        ("a, b = X[:, :1], X[:, 1]\n    gaps = a - b\n    return gaps[:2, :2]", "broadcast to (3, 3)"),
        ("if len(X) < 0:\n        X = X - X.mean(axis=0)\n    return X.T @ X / len(X)", "look at line 30"),
        ("Z = X - X.mean(axis=1)\n    return Z.T @ Z / len(X)", "lines shapes up from the right"),
    ],
)
def test_common_errors_are_explained(examine, body, words, monkeypatch):
    monkeypatch.setattr("autograder.grading.diagnosis.search.STEPS", 0)
    attempt = examine(f"def scatter(X):\n    {body}")[1].questions["scatter"].outcome
    assert words in " ".join([*attempt.diagnosis.public.remarks, attempt.public[0].near_miss])


def test_the_wrong_axis_is_explained(grade_source, right):
    result = grade_source(right + "def mean(X): return X.mean(axis=1)")
    assert "as many entries as X has rows" in result.questions["mean"].outcome.public[0].near_miss


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [
        ([1, 7, 2], [1.5, 7.5, 2], "fractions cut off"),
        ([[0.2, 0.6], [0.8, 0.4]], [[0.25, 0.75], [0.7, 0.3]], "wrong axis"),
        ([-2, 0.5, -1, 3], [0, 0.5, 0, 3], "just where it should be 0"),
        ([0.5, 1.5, 0, 0], [0.5, 1.5, 2.5, 3.5], "never filled in"),
        ([1, np.inf], [1, 2], "overflow"),
        ([0, 0], [0.5, 0.25], ""),
        ([1, 2, 4], [1, 2, 3], ""),
    ],
)
def test_values_are_explained_only_where_chance_cannot(got, expected, words):
    with pytest.raises(Failure) as failure:
        close(np.array(got), np.array(expected))
    assert words in failure.value.near_miss if words else failure.value.near_miss == ""


def test_a_long_array_shows_where_it_first_differs():
    expected = np.arange(500.0)
    with pytest.raises(Failure, match=r"The first, at \[321\], is -1 and should be 321"):
        close(np.where(expected == 321, -1, expected), expected)
