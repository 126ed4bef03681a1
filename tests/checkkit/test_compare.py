import numpy as np
import pytest
from scipy.stats import binom

from autograder.checkkit import close, equal, frequencies, integers, same_steps
from autograder.checkkit.failure import Failure

M = np.array([[1.0, 2.5, 4.0], [7.0, 3.0, 9.0]])


def failure(compare, *args, **options):
    with pytest.raises(Failure) as caught:
        compare(*args, **options)
    return caught.value


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        (M.tolist(), M),
        (np.float32(0.1), 0.1),
        ([3], 3),
        ([], np.zeros((0, 2))),
        ([1, M], (1.0, M)),
        (-np.inf, -np.inf),
    ],
)
def test_other_containers_and_precisions_pass(got, expected):
    assert close(got, expected) is None


@pytest.mark.parametrize(
    ("got", "expected"), [(1e300, np.inf), (np.nan, 1), ("1", 1), (1 + 1j, 1), (M[:1], M[0])]
)
def test_lookalikes_fail(got, expected):
    assert "expected" in failure(close, got, expected).message


@pytest.mark.parametrize(
    ("got", "expected", "words"),
    [(M.T, M, "transpose"), (-M, M, "opposite sign"), (M / 2, M, "times 0.5"), (461, 460, "one more")],
)
def test_near_misses_are_noticed(got, expected, words):
    assert words in failure(close, got, expected).near_miss


@pytest.mark.parametrize(("got", "expected"), [(0.3, 0.6), (1, 0), (-1, 1), (0 * M, M), (M + 0.1, M)])
def test_what_chance_could_explain_gets_no_hint(got, expected):
    assert failure(close, got, expected).near_miss == ""


def test_the_first_diverging_iteration_is_named():
    assert "first diverge at entry 2" in failure(same_steps, [9, 5, 4, 1], [9, 5, 3, 2]).near_miss


def test_a_small_difference_is_shown_with_enough_digits():
    assert "1.00001" in failure(close, 1.00001, 1).message


def test_whole_numbers_are_checked_for_range():
    assert "from 0 to 2" in failure(integers, [0, 3], (2,), below=3).message
    assert "whole" in failure(integers, [0.5], (1,)).message
    assert "expected" in failure(equal, [1, 2], [1, 3]).message


def test_the_false_alarm_rate_of_frequencies_is_as_stated():
    n, p, rejected = 400, 0.1, []
    for count in range(n + 1):
        try:
            frequencies([count, n - count], [p, 1 - p], "coin")
        except Failure:
            rejected.append(count)
    assert binom.pmf(rejected, n, p).sum() < 1e-9
    assert binom.pmf(rejected, n, 0.35).sum() > 0.999
