"""Values are compared with the right answers' by fingerprints, whatever holds them."""

import numpy as np
import pytest

from autograder.checkkit.untrusted.notes import Notes
from autograder.checkkit.untrusted.recorder import OutOfSteps

TABLE = np.random.default_rng(0).normal(size=(4, 3))


def noted(*values):
    notes = Notes(limit=100, turns=1, with_parts=True)
    for site, value in enumerate(values):
        assert notes.take(site, value) is value
    _, _, fingerprints, parts, _ = notes.report()
    return fingerprints.tolist(), set(parts.tolist())


@pytest.mark.parametrize(
    "alike",
    [
        (3, 3.0, np.int64(3), np.array(3.0), [3]),
        ([1, 2, 5], (1.0, 2.0, 5.0), np.array([1, 2, 5]), {5, 1, 2}, np.array([[1], [2], [5]])),
        (0.1 + 0.2, 0.3),
        (TABLE.sum(axis=0), TABLE[::-1].sum(axis=0)),
        ([0.0, -np.inf], np.array([0, -np.inf])),
    ],
)
def test_equal_numbers_have_one_fingerprint(alike):
    assert len(set(noted(*alike)[0])) == 1


def test_order_length_and_small_changes_count():
    values = [
        [1, 2],
        [2, 1],
        [1, 2, 0],
        [1, 2.0001],
        [1, np.inf],
        [1, np.nan],
        {"a": 1},
        {"a": 2},
        TABLE,
        TABLE.T,
    ]
    assert len(set(noted(*values)[0])) == len(values)


def test_a_loops_values_are_found_among_an_arrays_parts():
    in_loop, _ = noted(TABLE[2], TABLE[:, 1], TABLE[3, 0])
    assert set(in_loop) <= noted(TABLE)[1]
    assert noted(TABLE[2] + 1)[0][0] not in noted(TABLE)[1]


def test_noting_uses_up_no_iterator():
    items = iter([1, 2])
    assert np.isnan(noted(items)[0][0]) and list(items) == [1, 2]


def test_an_endless_loop_is_stopped():
    notes = Notes(limit=50, turns=2, with_parts=False)
    with pytest.raises(OutOfSteps):
        for turn in range(51):
            notes.take(0, turn)
    assert notes.report()[2].tolist() == [0, 1]
