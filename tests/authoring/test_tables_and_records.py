"""Frames, series, sparse matrices and records cross as data, and a forgery is refused."""

import contextlib
import dataclasses
import json
import struct
import tracemalloc
from collections import namedtuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from autograder.checkkit import Failure, close, parts
from autograder.checkkit.authoring.display import show
from autograder.checkkit.protocol import wire
from autograder.checkkit.protocol.calls import Call
from autograder.checkkit.protocol.host import Host
from autograder.checkkit.trusted.evidence import summarise
from autograder.checkkit.trusted.session import Session

MIXED = pd.DataFrame(
    {
        "x": [1.5, np.nan, 3],
        "n": pd.array([1, None, 3], "Int64"),
        "word": ["a", None, "é"],
        "kind": pd.Categorical(["lo", "hi", None], ["lo", "hi"], ordered=True),
        "when": pd.to_datetime(["2027-03-14", None, "2027-03-15"]).tz_localize("America/Toronto"),
        "wait": pd.to_timedelta([1, 2, 3], "s"),
        "list": [[1], [2, 3], []],
    },
    index=pd.Index(["p", "q", "r"], name="id"),
)
SMALL = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0]}, index=["x", "y"])
GROUPED = pd.DataFrame({"g": list("aab"), "h": [1, 2, 2], "v": [1.0, 2, 3]}).groupby(["g", "h"])
FRAMES = [MIXED, SMALL, GROUPED.agg(["mean", "count"]), MIXED.iloc[:0], MIXED[[]], SMALL[["a", "a"]]]
Fit = namedtuple("Fit", "slope count")
Eigen = dataclasses.make_dataclass("Eigen", ["values", "items"])


def crossed(value):
    return wire.decode(wire.encode(value))


@pytest.mark.parametrize("frame", FRAMES, ids=range(len(FRAMES)))
def test_a_frame_arrives_as_it_left(frame):
    pd.testing.assert_frame_equal(crossed(frame), frame)
    close(crossed(frame), frame)


@pytest.mark.parametrize("series", [*(MIXED[name] for name in MIXED), GROUPED.v.sum()], ids=lambda s: s.name)
def test_a_series_arrives_as_it_left(series):
    pd.testing.assert_series_equal(crossed(series), series)


@pytest.mark.parametrize("make", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_a_sparse_matrix_stays_sparse(make):
    matrix = make(([2.0, 3.0], ([0, 99_999], [5, 99_999])), shape=(10**5, 10**5))
    assert type(crossed(matrix)) is make
    close(crossed(matrix), matrix)
    with pytest.raises(Failure, match=r"\[99999, 99999\]:\nexpected 3\ngot +6"):
        close(2 * matrix, matrix)
    close(crossed(make(np.eye(2))), np.eye(2))


@pytest.mark.parametrize(
    ("got", "message"),
    [
        (SMALL.to_numpy(), "expected a DataFrame"),
        (SMALL.rename(columns={"b": "B"}), "Missing: 'b'. Not expected: 'B'."),
        (SMALL[["b", "a"]], "(?s)columns.*another order"),
        (SMALL.iloc[::-1], "(?s)index.*another order"),
        (SMALL.reset_index(drop=True), "Your index counts from 0"),
        (SMALL.T, "transpose"),
        (
            SMALL.replace(4.0, 5.0),
            "column 'b': 1 of 2 values differ. The first, at index 'y', is 5 and should be 4",
        ),
        (SMALL.replace(4.0, np.nan), "pandas gives NaN"),
        (SMALL.astype(str), "is '1.0' and should be 1"),
    ],
)
def test_a_wrong_frame_is_described_by_its_labels(got, message):
    with pytest.raises(Failure, match=message):
        close(got, SMALL)


def test_a_table_may_stand_for_an_array_and_dtypes_may_differ():
    close(SMALL, SMALL.to_numpy())
    close(pd.Series(["a", "b"]), np.array(["a", "b"]))
    close(SMALL.astype(int), SMALL)
    close(MIXED.kind.astype(object), MIXED.kind)


def test_a_record_is_read_by_name_and_as_the_plain_data_that_it_is():
    fit, eigen = crossed([Fit(2.0, 3), Eigen([1.0], "b")])
    assert (fit.slope, fit.count, eigen.values, eigen.items) == (2.0, 3, [1.0], "b")
    assert fit == (2.0, 3) and eigen == {"values": [1.0], "items": "b"}
    assert parts(eigen, "items", "values") == ("b", [1.0])
    close([fit, fit, eigen], (Fit(2, 3), {"slope": 2}, Eigen([1], "b")))
    assert type(wire.decode(wire.encode(eigen), namespace={"Eigen": Eigen})) is Eigen


def forged(head, buffers=b""):
    text = json.dumps(head).encode()
    return struct.pack("<I", len(text)) + text + buffers


def receive(data):
    """Does with a message all that grading does with a wrong answer."""
    with contextlib.suppress(wire.NotData):
        value = Session(lambda call: None).decode(data, Call("f", ()))
        assert len(show(value)) < 1000
        json.dumps(dataclasses.asdict(summarise("", value)), allow_nan=False)
        for expected in (SMALL, MIXED.word, sparse.eye_array(2), Fit(1.0, "a"), Eigen(1, 2), [[0.5]], ["a"]):
            with contextlib.suppress(Failure):
                close(value, expected)


def places(tree, path=()):
    yield path
    if isinstance(tree, list | dict):
        for key in range(len(tree)) if isinstance(tree, list) else tree:
            yield from places(tree[key], (*path, key))


def _message(value):
    data = Host({}, None, None, ()).encode(value)
    end = 4 + struct.unpack_from("<I", data)[0]
    return data[4:end], data[end:]


HONEST = [MIXED, SMALL, MIXED.word, GROUPED.v.sum(), sparse.eye_array(2), Fit(1, "a"), Eigen(1, 2), Fit, show]
MESSAGES = [_message(value) for value in HONEST]
ODD = [None, True, -1, 0, 3, 2**62, 1e308, "", "object", "../x", "__class__", [], [[]], [0, 10**12, 1]]
ODD += [{"tuple": []}, {"dict": []}, {"array": ["|i1", [2]]}, {"array": ["<c16", [1, 1]]}, {"big": "f" * 400}]
ODD += [json.loads(MESSAGES[index][0]) for index in (2, 5, 6, 8)]


def fuzz(data):
    head, buffers = data.draw(st.sampled_from(MESSAGES))
    tree = [json.loads(head)]
    for _ in range(data.draw(st.integers(1, 2))):
        *path, last = data.draw(st.sampled_from(list(places(tree))[1:]))
        parent = tree
        for step in path:
            parent = parent[step]
        parent[last] = json.loads(json.dumps(data.draw(st.sampled_from(ODD))))
    receive(forged(tree[0], buffers + bytes(64)))


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.data())
def test_a_message_with_a_part_replaced_is_refused_or_is_a_wrong_answer(data):
    fuzz(data)


@pytest.mark.exhaustive
@settings(derandomize=True, max_examples=1000, deadline=None, database=None)
@given(st.data())
def test_many_more_such_messages(data):
    fuzz(data)


RANGE, EMPTY = ["range", [0, 0, 1], [None]], {"array": ["<i8", [0]]}


@pytest.mark.parametrize(
    "head",
    [
        {"sparse": ["csr", False, [2**40, 1], EMPTY, [EMPTY, EMPTY]]},
        [{"sparse": ["csr", False, [10**7, 1], EMPTY, [EMPTY, EMPTY]]}] * 50,
        {"frame": [["range", [0, 10**12, 1], [None]], RANGE, []]},
        {"frame": [RANGE, ["range", [0, 10**7, 1], [None]], {"array": ["|i1", [0, 10**7]]}]},
        {"series": [RANGE, None, ["times", EMPTY, "<M8[s]", "../../etc/passwd"]]},
        {"series": [RANGE, None, ["listed", [], "os.system"]]},
        [{"handle": ["module", index, ["C"], []]} for index in range(5001)],
        {"handle": ["helper", 0, ["function"], ["__call__"]]},
        {"handle": ["name", "fit"]},
    ],
    ids=range(9),
)
def test_a_small_message_cannot_ask_for_much(head):
    data = forged(head)
    tracemalloc.start()
    try:
        with pytest.raises(wire.NotData):
            Session().decode(data, Call("f", ()))
        assert tracemalloc.get_traced_memory()[1] < wire.MAX_BUILT_BYTES
    finally:
        tracemalloc.stop()
