"""A call of a graded function, and how it is carried out where the function lives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import wire


@dataclass
class Call:
    """One request to run a function."""

    function: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any] = field(default_factory=dict)
    mode: str = "call"  # "repeat" takes a count first; "watch" also returns the changed arguments


def invoke(function: Callable[..., Any], mode: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Carries out a call, in the process where the function lives."""
    if mode == "repeat":
        count, *rest = args
        return [function(*map(_copy, rest), **{k: _copy(v) for k, v in kwargs.items()}) for _ in range(count)]
    if mode == "watch":
        watched = {i: v for i, v in enumerate([*args, *kwargs.values()]) if _copy(v) is not v}
        before = {i: wire.encode(value) for i, value in watched.items()}
        answer = function(*args, **kwargs)
        return [answer, [i for i, value in watched.items() if wire.encode(value) != before[i]]]
    return function(*args, **kwargs)


def _copy(value: Any) -> Any:
    """A copy of data. Generators and handles are shared."""
    if isinstance(value, list | tuple):
        return type(value)(map(_copy, value))
    if isinstance(value, dict):
        return {key: _copy(item) for key, item in value.items()}
    return value.copy() if hasattr(value, "copy") else value
