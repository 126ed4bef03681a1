"""Plain data as bytes: JSON, followed by the contents of its arrays. Nothing in it can run."""

import dataclasses
import json
import math
import numbers
import struct
from collections import deque
from collections.abc import Callable, Iterator, Mapping, MappingView, Set
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np

MAX_BYTES = 32 << 20
MAX_JSON_BYTES = 8 << 20
MAX_DEPTH = 150

_LENGTH = struct.Struct("<I")
_NUMERIC = {np.dtype(code).str: np.dtype(np.dtype(code).str) for code in "?bhiqBHIQefdFD"}
_NUMPY = (np.ndarray, np.generic)
_AS_IS = {type(None), float, str, bool}
_LISTED = (np.float64, np.int64)  # what plain loops over arrays fill their lists with
_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class NotData(TypeError):
    """A value cannot be sent, or bytes do not hold a value."""


class Remote:
    """An object that stays with the check. The function sees only `names`; methods are called back."""

    def __init__(self, target: object, *names: str) -> None:
        members = {name: getattr(target, name) for name in names}
        self.methods = {name: member for name, member in members.items() if callable(member)}
        self.values = {name: member for name, member in members.items() if not callable(member)}
        self.label = type(target).__name__

    def __repr__(self) -> str:
        return f"<{self.label}>"


class Handle:
    """What a function holds in place of a `Remote`."""

    def __init__(self, spec: list[Any], call: Callable[..., Any]) -> None:
        self._spec = spec
        index, values, methods = spec
        vars(self).update(values)
        for name in methods:
            setattr(self, name, lambda *a, _name=f"{index} {name}", **k: call(_name, a, k))


def encode(value: Any, remotes: list[Remote] | None = None) -> bytes:
    """A generator is sent as a seed drawn from it. Each `Remote` is appended to `remotes`."""
    buffers: list[bytes] = []
    head = _dumps(_pack(value, buffers, remotes, 0)).encode()
    if len(head) > MAX_JSON_BYTES or len(head) + sum(map(len, buffers)) > MAX_BYTES:
        raise NotData(
            f"it is too large (the limit is {MAX_BYTES >> 20} MB, or {MAX_JSON_BYTES >> 20} as lists)"
        )
    return b"".join([_LENGTH.pack(len(head)), head, *buffers])


def _pack(value: Any, buffers: list[bytes], remotes: list[Remote] | None, depth: int) -> Any:
    kind = type(value)
    if kind in _AS_IS:
        return value
    if kind is int:
        return value if value.bit_length() < 64 else {"big": hex(value)}
    if depth > MAX_DEPTH:
        raise NotData(f"it is nested more than {MAX_DEPTH} deep, or contains itself")

    def each(items: Any) -> list[Any]:
        return [item if type(item) in _AS_IS else _pack(item, buffers, remotes, depth + 1) for item in items]

    if isinstance(value, list):
        if value and type(value[0]) in _LISTED and len(set(map(type, value))) == 1:
            return {"scalars": [value[0].dtype.str, np.array(value).tolist()]}
        return each(value)
    if isinstance(value, tuple):
        return {"tuple": each(value)}
    if kind is dict:
        return {"dict": each(chain.from_iterable(value.items()))}
    if isinstance(value, _NUMPY):
        array = np.asarray(value)
        if array.dtype.kind == "f" and array.dtype.str not in _NUMERIC:
            array = array.astype(float)
        if array.dtype.str not in _NUMERIC:
            items = each([array.tolist()])[0]
            return {"strings": items} if array.dtype.kind == "U" and array.ndim else items
        if array.nbytes > MAX_BYTES:
            raise NotData(f"it is too large (the limit is {MAX_BYTES >> 20} MB)")
        buffers.append(array.tobytes())
        return {"array": [array.dtype.str, array.shape]}
    if isinstance(value, Mapping):
        return _pack(dict(value), buffers, remotes, depth)
    if isinstance(value, np.random.Generator):
        return {"rng": int(value.integers(2**63))}
    if isinstance(value, Remote) and remotes is not None:
        remotes.append(value)
        return {"remote": each([len(remotes) - 1, value.values, list(value.methods)])}
    if isinstance(value, Handle):
        return {"remote": each(value._spec)}
    return each([_plainer(value)])[0]


def _plainer(value: Any) -> Any:
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, complex):
        return np.complex128(value)
    if isinstance(value, range | deque | Set | MappingView | Iterator):
        return list(value)  # type: ignore[arg-type]
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if type(value).__module__.startswith("scipy.sparse"):
        return value.toarray()
    raise NotData(f"it holds a {type(value).__name__} object, not arrays, numbers, strings, lists or dicts")


def decode(data: bytes, call: Callable[..., Any] | None = None) -> Any:
    """The value in `data`, or `NotData` whatever is wrong with it. Handles call back through `call`."""
    position = 0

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
            case "strings" if call is not None:
                return np.array(body)
            case "strings":
                return body
            case "rng" if call is not None:
                return np.random.default_rng(body)
            case "remote" if call is not None:
                return Handle(body, call)
        raise ValueError(f"it holds a {tag[:20]}, which is not data")

    try:
        (length,) = _LENGTH.unpack_from(data)
        if length > MAX_JSON_BYTES:
            raise ValueError("too large")
        position = _LENGTH.size + length
        return json.loads(data[_LENGTH.size : position].decode(), object_hook=build)
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError, struct.error) as error:
        raise NotData(str(error)[:200]) from None
