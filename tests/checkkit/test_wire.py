import contextlib
import dataclasses
import json
import struct
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.checkkit import close
from autograder.checkkit.authoring.display import show
from autograder.checkkit.failure import Failure
from autograder.checkkit.protocol import wire
from autograder.checkkit.trusted.evidence import summarise

pytestmark = pytest.mark.slow
quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)
leaves = st.one_of(
    st.none(),
    st.booleans(),
    st.integers() | st.integers(10**400, 10**401),
    st.floats(),
    st.text(),
    st.lists(st.floats().map(np.float64)),
    st.lists(st.integers(-(2**63), 2**63 - 1).map(np.int64) | st.just(np.float64(0.5))),
    arrays.arrays(
        st.sampled_from(["?", "i1", "i8", "u2", "f4", "f8", "c16"]), arrays.array_shapes(min_side=0)
    ),
)
values = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text() | st.integers(), inner)
    ),
    max_leaves=8,
)


@quick
@given(values)
def test_data_arrives_as_it_left(value):
    assert repr(wire.decode(wire.encode(value))) == repr(value)


@quick
@given(values, st.integers(0, 400), st.binary(max_size=4))
def test_damaged_bytes_give_data_or_a_refusal(value, position, damage):
    data = wire.encode(value)
    position %= len(data)
    with contextlib.suppress(wire.NotData):
        survivor = wire.decode(data[:position] + damage + data[position + 1 :])
        assert isinstance(wire.encode(survivor), bytes)


@quick
@given(values, st.sampled_from([0.123456, [[1.5, 2.5]], ([0.25], "a"), {"a": 0.75}]))
def test_any_wrong_answer_is_a_failure_that_can_be_shown_and_stored(value, expected):
    with pytest.raises(Failure):
        close(value, expected)
    assert len(show(value)) < 500
    json.dumps(dataclasses.asdict(summarise("", value)), allow_nan=False)


@pytest.mark.parametrize(
    "head",
    [
        b'{"array":["|O",[1]]}',
        b'{"array":["<f8",[-1]]}',
        b'{"array":["<f8",[0,99999999999]]}',
        b'{"array":["<f8",[9]]}',
        b'{"handle":["check",0,"f",[],{"dict":[]}]}',
        b'{"dict":[[],1]}',
        b'{"scalars":["<f8",{"array":["|i1",[8]]}]}',
        b'{"scalars":["<f8",[{"array":["|i1",[8]]}]]}',
        b'{"scalars":["<i8",[1e400]]}',
        b'{"scalars":["<f8",{"scalars":["<f8",[1]]}]}',
        b'{"tuple":{"array":["|i1",[8,0]]}}',
        b'{"dict":{"array":["|i1",[8]]}}',
        b"[" * 100_000,
    ],
    ids=lambda head: head[:30].decode(),
)
def test_forged_messages_are_refused(head):
    with pytest.raises(wire.NotData):
        wire.decode(struct.pack("<I", len(head)) + head + bytes(8))


def test_other_honest_types_become_plain_data():
    point = dataclasses.make_dataclass("Point", ["x"])(1)
    sent = [Fraction(1, 2), range(2), point, np.array([1, None]), 2**5000, (n for n in [3])]
    assert wire.decode(wire.encode(sent)) == [0.5, [0, 1], {"x": 1}, [1, None], 2**5000, [3]]
