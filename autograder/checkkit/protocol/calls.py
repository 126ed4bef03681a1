"""A call of a graded function, and how it is carried out where the function lives."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import wire
from .figures import draw
from .frames import is_frame, is_series, is_sparse
from .records import spell_record
from .steps import count_steps

_SHARED = {type(None), bool, int, float, str, np.random.Generator}


@dataclass
class Call:
    """One request to a module.

    | Mode     | What is done                                            | The answer                     |
    |----------|---------------------------------------------------------|--------------------------------|
    | `call`   | The function is called                                  | Its result                     |
    | `repeat` | It is called as often as the first argument says        | The list of results            |
    | `watch`  | It is called, and its arguments are compared afterwards | Result, and those that changed |
    | `steps`  | It is called on small and on large arguments            | See `count_steps`              |
    | `plot`   | It is called, and its figure is read                    | See `draw`                     |
    | `get`    | An attribute or a module-level value is read            | The value                      |
    | `set`    | An attribute is given the first argument                | None                           |
    """

    function: str  # as `grading.yml` would list it, where it is graded
    args: tuple[Any, ...]
    kwargs: dict[str, Any] = field(default_factory=dict)
    mode: str = "call"
    member: str = ""  # "#index" or "#index.name", when the call goes to an object that a check holds
    earlier: tuple["Call", ...] = field(default=(), repr=False)  # how that object was made and last used
    session: Any = field(default=None, repr=False, compare=False)  # the check's `Session`

    @property
    def repeatable(self) -> bool:
        """Whether it is an ordinary call of a function, which means the same outside its check."""
        return not self.member and "." not in self.function and self.mode in ("call", "repeat", "watch")

    @property
    def target(self) -> str:
        """What the module looks up."""
        return self.member or self.function


def invoke(function: Callable[..., Any], mode: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Calls a function in one of the modes, in the process where it lives."""
    if mode == "call":
        return function(*args, **kwargs)
    if mode == "repeat":
        count, *rest = args
        return [function(*map(_copy, rest), **{k: _copy(v) for k, v in kwargs.items()}) for _ in range(count)]
    if mode == "watch":
        watched = {i: v for i, v in enumerate([*args, *kwargs.values()]) if _copy(v) is not v}
        before = {i: _snapshot(value) for i, value in watched.items()}
        answer = function(*args, **kwargs)
        return [answer, [i for i, value in watched.items() if _snapshot(value) != before[i]]]
    if mode == "steps":
        small, large, allowed = args
        function(*_copy(small))  # a first call may import, or fill a cache
        return count_steps(function, small, large, allowed)
    if mode == "plot":
        return draw(function, args, kwargs)
    raise ValueError(f"There is no mode {mode}.")


def _snapshot(value: Any) -> bytes:
    return wire.encode(value, lambda item, needed: [id(item)] if needed else None)


def _copy(value: Any) -> Any:
    """Copies data. Generators, handles and the module's own objects are shared."""
    if type(value) in _SHARED:
        return value
    if isinstance(value, np.ndarray):
        return value.copy()
    if type(value) in (list, tuple):
        return type(value)(map(_copy, value))
    if type(value) is dict:
        return {key: _copy(item) for key, item in value.items()}
    if is_frame(value) or is_series(value) or is_sparse(value):
        return value.copy()
    return copy.deepcopy(value) if spell_record(value) or type(value).__module__ == "torch" else value
