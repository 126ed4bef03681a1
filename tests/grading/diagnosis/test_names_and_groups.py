"""Wider matching, groups of like failures, and keeping one as a known mistake."""

import pytest

from autograder.course.work import Work
from autograder.errors import CourseError
from autograder.grading.diagnosis.new_mistake import keep_as_mistake
from autograder.grading.grader import Grader
from autograder.policy.failure_groups import failure_modes, group_failures
from autograder.policy.results import Record

N_MINUS_1 = """
from numpy import cov as covariance_of
def _helper(X):
    '''By A. Student.'''
    return covariance_of(X.T)
def scatter(X):
    return _helper(X)  # my own comment
"""


def test_like_failures_are_grouped_largest_first(hw_grader, hw_source):
    sources = {
        "right": "",
        "a": "def position(x, items): return items[9]",
        "b": N_MINUS_1,
        "c": "def scatter(Y): return (Y - Y.mean(0)).T @ (Y - Y.mean(0)) / (len(Y) - 1)",
        "d": "def position(x, items): return tuple(items)[8]",
        "e": "def scatter(X): return np.cov(X, rowvar=False).tolist()",
        "f": "def scatter(X): return X.T @ X",
        "g": "def scatter(X): raise NotImplementedError",
    }
    results = {name: hw_grader.grade(Work(hw_grader.code(hw_source(s)[0]))) for name, s in sources.items()}
    groups = group_failures((name, mode) for name, r in results.items() for mode in failure_modes(r))
    assert [(g.question, g.submissions) for g in groups] == [
        ("scatter", ["b", "c", "e"]),
        ("position", ["a", "d"]),
        ("scatter", ["f"]),
    ]


@pytest.mark.exhaustive
def test_a_kept_mistake_is_named_even_beside_a_variation_or_a_second_bug(own_hw, examine, hw_source):
    record = Record(*examine(N_MINUS_1)[:2])
    text = keep_as_mistake(own_hw, record, "scatter", "n_minus_1", 'Divide by "N".').read_text()
    assert "Student" not in text and "my own" not in text
    with pytest.raises(CourseError, match="already used"):
        keep_as_mistake(own_hw, record, "scatter", "n_minus_1", "Again.")
    bodies = {
        "return np.cov(X.T)": True,
        "return np.cov(X.T) + 1e-8": True,
        "X -= X.mean(axis=0); return np.cov(X.T)": True,
        "assert len(X) > X.shape[1]; return np.cov(X.T)": True,
        # The same on the public input, where D = N - 1, and another bug.
        "return np.cov(X.T, ddof=0) * len(X) / X.shape[1]": False,
        "return np.cov(X.T, ddof=int(len(X) < 30))": False,
    }
    with Grader(own_hw, own_hw.course.seed) as grader:
        for body, named in bodies.items():
            result = grader.grade(Work(grader.code(hw_source(f"def scatter(X):\n    {body}")[0])))
            hints = [hint.text for hint in result.questions["scatter"].outcome.hints]
            assert hints == (['Divide by "N".'] if named else []), body


@pytest.mark.exhaustive
def test_a_failure_that_cannot_be_reproduced_is_not_kept(own_hw, examine):
    record = Record(*examine("seen = []\nseen.append(2)\ndef spread(X): return sum(seen)")[:2])
    with pytest.raises(CourseError, match="by hand"):
        keep_as_mistake(own_hw, record, "spread", "odd", "A hint.")
    assert not own_hw.mistakes_path.exists()
