"""A notebook's values as data that keeps their exact types, as its tests ask for `type` and `repr`.

`wire` gives a set as a list, and an array of strings too. Here each such value is spelt as a tag with
parts, in the place where `wire` has a handle. Whatever has no tag is lent by the caller.
"""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from . import wire
from .frames import Label, build_frame, build_series, build_sparse, is_sparse, spell_table

_AS_IS = {type(None), bool, int, float, str}
_FACTORIES = {kind.__name__: kind for kind in (int, float, list, set, dict, str)}
_LONGEST_RANGE = 10**7
_TABLES = {"frame": build_frame, "series": build_series, "sparse": build_sparse}

# For each type, how to take it apart and how to put it together.
_PARTS: dict[type, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    set: (list, set),
    frozenset: (list, frozenset),
    deque: (lambda v: [list(v), v.maxlen], lambda p: deque(*p)),
    Counter: (dict, Counter),
    OrderedDict: (dict, OrderedDict),
    defaultdict: (
        lambda v: [getattr(v.default_factory, "__name__", ""), dict(v)],
        lambda p: defaultdict(_FACTORIES.get(p[0]), p[1]),
    ),
    bytes: (lambda v: np.frombuffer(v, np.uint8), lambda p: p.tobytes()),
    complex: (lambda v: [v.real, v.imag], lambda p: complex(*p)),
    range: (lambda v: [v.start, v.stop, v.step], lambda p: _short(range(*p))),
    slice: (lambda v: [v.start, v.stop, v.step], lambda p: slice(*p)),
    type(...): (lambda v: None, lambda p: ...),
    type(NotImplemented): (lambda v: None, lambda p: NotImplemented),
    Decimal: (str, Decimal),
    Fraction: (lambda v: [v.numerator, v.denominator], lambda p: Fraction(int(p[0]), int(p[1]))),
    date: (date.isoformat, date.fromisoformat),
    datetime: (datetime.isoformat, datetime.fromisoformat),
    time: (time.isoformat, time.fromisoformat),
    timedelta: (lambda v: [v.days, v.seconds, v.microseconds], lambda p: timedelta(*p)),
    np.matrix: (np.asarray, np.matrix),
    np.ma.MaskedArray: (lambda v: [v.data, np.ma.getmaskarray(v)], lambda p: np.ma.MaskedArray(p[0], p[1])),
}
_BUILDERS = {kind.__name__: build for kind, (_, build) in _PARTS.items()}


class Tagged:
    """A tag and its parts, which are already spelt."""

    def __init__(self, *parts: Any) -> None:
        self.parts = list(parts)


Lend = Callable[[Any], Tagged]


def encode(value: Any, lend: Lend) -> bytes:
    """Spells a value, or raises `NotData` if it is too large or too deep."""
    try:
        return wire.encode(spell(value, lend), lambda item, _: item.parts if type(item) is Tagged else None)
    except RecursionError:
        raise wire.NotData("it is nested too deeply, or contains itself") from None


def spell(value: Any, lend: Lend) -> Any:
    """Gives what `wire` can carry without loss, with `Tagged` for the rest."""
    kind = type(value)
    if kind in _AS_IS:
        return value
    if kind is Label:
        return spell(value.original, lend)
    if kind in (list, tuple):
        return kind([item if type(item) in _AS_IS else spell(item, lend) for item in value])
    if kind is dict:
        return {spell(key, lend): spell(item, lend) for key, item in value.items()}
    if kind is np.ndarray or issubclass(kind, np.generic):
        array = np.asarray(value)
        if array.dtype.kind in "biufc":
            return value if array.ndim or kind is not np.ndarray else Tagged("0-d", value)
        if array.dtype.kind == "O":
            return Tagged("objects", spell(array.ravel().tolist(), lend), array.shape)
        if array.dtype.kind in "USMm" and array.dtype.itemsize:
            raw = np.frombuffer(array.tobytes(), np.uint8)
            return Tagged("buffer", raw, array.dtype.str, array.shape, kind is np.ndarray)
    if issubclass(kind, np.dtype) and value.kind in "biufcUSMmO":
        return Tagged("dtype", value.str)
    if kind in _PARTS:
        return Tagged(kind.__name__, spell(_PARTS[kind][0](value), lend))
    if tagged := _of_pandas(value):
        return Tagged(tagged[0], *spell(tagged[1], lend))
    return lend(value)


def _of_pandas(value: Any) -> tuple[str, list[Any]] | None:
    if is_sparse(value):
        return spell_table(value)
    pandas = sys.modules.get("pandas")
    if pandas is None or not type(value).__module__.startswith("pandas"):
        return None
    if value is pandas.NA or value is pandas.NaT:
        return "missing", [value is pandas.NA]
    if isinstance(value, pandas.Index):
        return "index", [pandas.Series(0, value)]
    if isinstance(value, pandas.Timestamp | pandas.Timedelta):
        return "item", [pandas.Series([value])]
    if isinstance(value, pandas.api.extensions.ExtensionArray):
        return "column", [pandas.Series(value)]
    if isinstance(value, pandas.api.extensions.ExtensionDtype):
        return "column type", [pandas.Series([], dtype=value)]
    if isinstance(value, pandas.Interval):
        return "interval", [value.left, value.right, value.closed]
    if isinstance(value, pandas.Period):
        return "period", [str(value), value.freqstr]
    return spell_table(value)


def decode(data: bytes, borrow: wire.Borrow) -> Any:
    """Reverses `encode`, or raises `NotData`. `borrow` is given each tag that was lent."""
    room = wire.MAX_BUILT_BYTES

    def spend(size: int) -> None:
        nonlocal room
        if (room := room - size) < 0:
            raise ValueError("it is too large, or holds too many tables")

    def build(spec: list[Any]) -> Any:
        match spec:
            case [str(tag), parts] if tag in _BUILDERS:
                return _BUILDERS[tag](parts)
            case [str(tag), *body] if tag in _TABLES:
                return _TABLES[tag](body, spend)
            case ["0-d", np.generic() as number]:
                return np.asarray(number)
            case ["objects", list(items), tuple(shape)]:
                return np.fromiter(items, object, len(items)).reshape(shape)
            case ["buffer", np.ndarray() as raw, str(code), tuple(shape), bool(is_array)]:
                array = np.frombuffer(raw.tobytes(), _dtype(code, "USMm")).reshape(shape).copy()
                return array if is_array else array[()]
            case ["dtype", str(code)]:
                return _dtype(code, "biufcUSMmO")
            case ["missing", bool(is_na)]:
                return __import__("pandas").NA if is_na else __import__("pandas").NaT
            case ["period", str(text), str(frequency)]:
                return __import__("pandas").Period(text, frequency)
            case ["interval", *bounds]:
                return __import__("pandas").Interval(*bounds)
            case ["index" | "item" | "column" | "column type" as tag, series]:
                if type(series) is __import__("pandas").Series:
                    parts = {"index": series.index, "column": series.array, "column type": series.dtype}
                    return series.iloc[0] if tag == "item" else parts[tag]
        return borrow(spec)

    return wire.decode(data, build)


def _dtype(code: str, kinds: str) -> Any:
    if (dtype := np.dtype(code)).kind not in kinds:  # a record could hold pointers
        raise ValueError("bad dtype")
    return dtype


def _short(span: range) -> range:
    if len(span) > _LONGEST_RANGE:
        raise ValueError("it holds a range that is too long")
    return span
