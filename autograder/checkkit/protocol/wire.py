"""Data as bytes: JSON, followed by the contents of its arrays. Nothing in it can run.

What is not data stays where it is, and crosses as a "handle": a few names and numbers that the sender's
`Lend` makes up, and that the receiver's `Borrow` turns into a way to call back.
"""

import json
import math
import numbers
import struct
import sys
from array import ArrayType
from collections import deque
from collections.abc import Callable, Iterator, Mapping, MappingView, Set
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np

from .frames import build_frame, build_series, build_sparse, spell_table
from .records import build_record, spell_record

MAX_BYTES = 32 << 20
MAX_JSON_BYTES = 8 << 20
MAX_DEPTH = 150
MAX_BUILT_BYTES = 128 << 20  # for the tables, generators and handles of one message

# Given a value and whether it has turned out not to be data, gives its handle or None.
Lend = Callable[[Any, bool], list[Any] | None]
Borrow = Callable[[list[Any]], Any]

_LENGTH = struct.Struct("<I")
_NUMERIC = {np.dtype(code).str: np.dtype(np.dtype(code).str) for code in "?bhiqBHIQefdFD"}
_NUMPY = (np.ndarray, np.generic)
_AS_IS = {type(None), float, str, bool}
_LISTED = (np.float64, np.int64)  # what plain loops over arrays fill their lists with
_TABLES = {"frame": build_frame, "series": build_series, "sparse": build_sparse}
_SMALL_OBJECT_BYTES = 2000
_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class NotData(TypeError):
    """A value cannot be sent, or bytes do not hold a value."""


class _TooDeep(NotData):
    def __str__(self) -> str:
        return f"it is nested more than {MAX_DEPTH} deep, or contains itself"


def encode(value: Any, lend: Lend | None = None) -> bytes:
    """Spells `value`, or raises `NotData`. A generator is sent as a seed drawn from it."""
    buffers: list[bytes] = []
    try:
        packed = _pack(value, buffers, lend, 0)
    except _TooDeep:
        buffers.clear()
        packed = _pack(_without_back_links(value, ()), buffers, lend, 0)
    head = _dumps(packed).encode()
    if len(head) > MAX_JSON_BYTES or len(head) + sum(map(len, buffers)) > MAX_BYTES:
        raise NotData(
            f"it is too large (the limit is {MAX_BYTES >> 20} MB, or {MAX_JSON_BYTES >> 20} as lists)"
        )
    return b"".join([_LENGTH.pack(len(head)), head, *buffers])


def _without_back_links(value: Any, above: tuple[int, ...]) -> Any:
    """Copies `value` with None for each link to a dict that holds it, such as a node's "parent"."""
    if len(above) > MAX_DEPTH:
        raise _TooDeep
    inside = (*above, id(value))
    if isinstance(value, dict):
        return None if id(value) in above else {k: _without_back_links(v, inside) for k, v in value.items()}
    if type(value) in (list, tuple):
        return type(value)([_without_back_links(item, inside) for item in value])
    return value


def _pack(value: Any, buffers: list[bytes], lend: Lend | None, depth: int) -> Any:
    kind = type(value)
    if kind in _AS_IS:
        return value
    if kind is int:
        return value if value.bit_length() < 64 else {"big": hex(value)}
    if depth > MAX_DEPTH:
        raise _TooDeep

    def each(items: Any) -> list[Any]:
        return [item if type(item) in _AS_IS else _pack(item, buffers, lend, depth + 1) for item in items]

    if kind is list:
        kinds = set(map(type, value))
        if kinds <= _AS_IS:
            return value
        if len(kinds) == 1 and type(value[0]) in _LISTED:
            return {"scalars": [value[0].dtype.str, np.array(value).tolist()]}
        return each(value)
    if kind is tuple:
        return {"tuple": each(value)}
    if kind is dict:
        return {"dict": each(chain.from_iterable(value.items()))}
    if isinstance(value, _NUMPY):
        array = np.asarray(value)
        if array.dtype.kind == "f" and array.dtype.str not in _NUMERIC:
            array = array.astype(float)
        if array.dtype.str not in _NUMERIC:
            items = each([array.tolist()])[0]
            tag = {"U": "strings", "O": "objects"}.get(array.dtype.kind)
            return {tag: items} if tag and array.ndim else items
        if array.nbytes > MAX_BYTES:
            raise NotData(f"it is too large (the limit is {MAX_BYTES >> 20} MB)")
        buffers.append(array.tobytes())
        return {"array": [array.dtype.str, array.shape]}
    if isinstance(value, np.random.Generator):
        return {"rng": int(value.integers(2**63))}
    if lend and (handle := lend(value, False)):
        return {"handle": each(handle)}
    if tagged := _tagged(value):
        return {tagged[0]: each(tagged[1])}
    if (plainer := _plainer(value)) is not value:
        return each([plainer])[0]
    if lend and (handle := lend(value, True)):
        return {"handle": each(handle)}
    raise NotData(f"it holds a {kind.__name__} object, not arrays, numbers, strings, lists or dicts")


def _tagged(value: Any) -> tuple[str, list[Any]] | None:
    if record := spell_record(value):
        return "record", record
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        return "tensor", [value.detach().to_dense().numpy(force=True), value.requires_grad]
    if isinstance(value, date) and value == value:  # pandas spells a missing time as an unequal date
        return "datetime" if isinstance(value, datetime) else "date", [value.isoformat()]
    return spell_table(value)


def _plainer(value: Any) -> Any:
    """Gives the plain data that a value stands for, or else the value itself."""
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, tuple):
        return tuple(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, complex):
        return np.complex128(value)
    if isinstance(value, list | range | deque | ArrayType | Set | MappingView | Iterator):
        return list(value)  # type: ignore[arg-type]
    if pandas := sys.modules.get("pandas"):
        if value is pandas.NA or value is pandas.NaT:
            return None
        if isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray):
            return np.asarray(value)
    return value


def decode(
    data: bytes,
    borrow: Borrow | None = None,
    namespace: Mapping[str, Any] | None = None,
    generators: bool = False,
) -> Any:
    """Gives the value in `data`, or raises `NotData` whatever is wrong with it.

    `namespace` is that of the module that receives the value, and is never given for bytes that go from
    a student to a check. With it, records take the module's classes, and tensors and arrays of strings
    arrive as such. Without it they are records, arrays and lists, none larger than what was sent.
    Random `generators` may be among arguments, but are no answer.
    """
    position = 0
    room = MAX_BUILT_BYTES

    def spend(size: int) -> None:
        nonlocal room
        if (room := room - size) < 0:
            raise ValueError("it is too large, or holds too many tables or objects")

    def build(tagged: dict[str, Any]) -> Any:
        nonlocal position
        ((tag, body),) = tagged.items()
        # Only what the JSON spells out is unpacked, so MAX_JSON_BYTES bounds the objects that are made.
        if type(body) not in (list, str, int):
            raise ValueError(f"it holds a {tag[:20]}, which is not data")
        match tag:
            case "tuple":
                return tuple(body)
            case "array":
                dtype, shape = _NUMERIC[body[0]], body[1]
                if any(type(n) is not int or n < 0 for n in shape):
                    raise ValueError("bad shape")
                if math.prod(max(n, 1) for n in shape) > MAX_BYTES:
                    raise ValueError("bad shape")
                array = np.frombuffer(data, dtype, math.prod(shape), position).reshape(shape)
                position += array.nbytes
                return array.copy() if shape else array[()]
            case "scalars" if type(body[1][0]) in (int, float):
                return list(np.fromiter(body[1], _NUMERIC[body[0]]))
            case "dict":
                return dict(zip(body[::2], body[1::2], strict=True))
            case "big":
                return int(body, 16)
            case "rng" if generators and type(body) is int:
                spend(_SMALL_OBJECT_BYTES)
                return np.random.default_rng(body)
            case "handle" if borrow and type(body) is list:
                spend(_SMALL_OBJECT_BYTES)
                return borrow(body)
            case _ if tag in _TABLES and type(body) is list:
                return _TABLES[tag](body, spend)
        return _build_other(tag, body, namespace)

    try:
        (length,) = _LENGTH.unpack_from(data)
        if length > MAX_JSON_BYTES:
            raise ValueError("too large")
        position = _LENGTH.size + length
        return json.loads(data[_LENGTH.size : position].decode(), object_hook=build)
    except Exception as error:  # pandas and scipy refuse bad parts with errors of many kinds
        raise NotData(str(error)[:200]) from None


def _build_other(tag: str, body: Any, namespace: Mapping[str, Any] | None) -> Any:
    match tag, body:
        case "record", list():
            return build_record(body, namespace)
        case "strings" | "objects", list():
            return body if namespace is None else np.array(body, dtype=object if tag == "objects" else None)
        case "tensor", [np.ndarray() | np.generic() as values, bool(requires_grad)]:
            if namespace is None:
                return values
            return __import__("torch").tensor(values, requires_grad=requires_grad)
        case "datetime", [str(text)]:
            return datetime.fromisoformat(text)
        case "date", [str(text)]:
            return date.fromisoformat(text)
    raise ValueError(f"it holds a {tag[:20]}, which is not data")
