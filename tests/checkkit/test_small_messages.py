import numpy as np
import pytest

from autograder.checkkit.protocol import wire
from autograder.checkkit.protocol.host import Host
from autograder.checkkit.untrusted.small_messages import SmallMessages


@pytest.fixture
def messages():
    return SmallMessages(Host({}, None, None, ()))


def test_equal_arguments_of_different_types_keep_their_own_spelling(messages):
    for args in [(1,), (True,), (1.0,), (np.int64(1),), (0.0,), (-0.0,), ([1],), ()] * 2:
        assert messages.encode_call(args, {}) == wire.encode([args, {}])
    assert messages.encode_call((1,), {"k": 2}) == wire.encode([(1,), {"k": 2}])


@pytest.mark.parametrize("answer", [([1, 2], 3), (np.array([1, 2]), 3)])
def test_a_change_to_one_answer_does_not_reach_the_next(messages, answer):
    data = wire.encode(answer)
    messages.decode_answer(data)[0][0] = 9
    assert list(messages.decode_answer(data)[0]) == [1, 2]


def test_a_plain_answer_reads_the_same_twice(messages):
    data = wire.encode((3, -1.0, False, None))
    assert [repr(messages.decode_answer(data)) for _ in range(2)] == ["(3, -1.0, False, None)"] * 2
