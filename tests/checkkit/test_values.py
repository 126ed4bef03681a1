import datetime
import random
from collections import Counter, OrderedDict, defaultdict, deque
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from autograder.checkkit.protocol import values, wire

VALUES = [
    *(
        {1, (2, 3)},
        frozenset("a"),
        deque([1], 3),
        Counter("aab"),
        OrderedDict(a={1}),
        defaultdict(list, a=[]),
    ),
    *(b"\0", 1j, range(2, 9, 3), slice(1), ..., Decimal("0.10"), Fraction(1, 3), 2**80, {(1, 2): {3}}),
    *(datetime.date(2020, 1, 2), datetime.timedelta(1, 2), np.array(2.0), np.float32(1), np.str_("a")),
    *(np.array([["ab"], ["c"]]), np.array([{1}, None]), np.array(["2020"], "M8[Y]"), np.dtype("f4")),
    *(pd.NA, pd.Timestamp("2020-01-02"), pd.Index(["a"], name="k"), pd.Series(["a"]).unique()),
    *(
        pd.cut(pd.Series([1, 9]), [0, 5, 10]).value_counts(),
        pd.Series(pd.period_range("2020-01", periods=2, freq="M")),
    ),
    pd.DataFrame({"sets": [{1}, {2}], "text": ["a", None]}, index=[3, 4]),
]


def refuse(value):
    raise ValueError(f"{value!r} was lent")


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_a_value_arrives_with_its_exact_type_and_text(value):
    arrived = values.decode(values.encode(value, refuse), refuse)
    assert (type(arrived), repr(arrived)) == (type(value), repr(value))
    if isinstance(value, pd.Series):
        pd.testing.assert_series_equal(arrived, value)


def test_damaged_bytes_give_a_value_or_a_refusal_and_nothing_else():
    rng, refused = random.Random(0), 0
    for value in VALUES * 5:
        data = bytearray(values.encode(value, refuse))
        data[rng.randrange(4, len(data))] = rng.choice(b'019"[]O')
        try:
            values.decode(bytes(data), refuse)
        except wire.NotData:
            refused += 1
    assert refused > len(VALUES)


def test_an_array_of_pointers_is_refused():
    forged = values.Tagged("buffer", np.ones(8, np.uint8), "|O", (1,), True)
    with pytest.raises(wire.NotData):
        values.decode(wire.encode(forged, lambda item, _: item.parts), refuse)
