"""The `student` and `reference` that a check is handed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import wire
from .display import show_call
from .failure import Failure


@dataclass
class Call:
    function: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any] = field(default_factory=dict)
    mode: str = "call"  # "repeat" takes a count first; "watch" also returns the changed arguments


@dataclass
class Trace:
    """What a check has asked of the student so far."""

    functions: list[str] = field(default_factory=list)
    count: int = 0
    last: Call | None = None
    answer: Any = None


@dataclass
class Function:
    name: str
    perform: Callable[[Call], Any]
    trace: Trace

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.make(Call(self.name, args, kwargs))

    def repeat(self, count: int, /, *args: Any, **kwargs: Any) -> list[Any]:
        answers = self.make(Call(self.name, (count, *args), kwargs, "repeat"))
        if not isinstance(answers, list) or len(answers) != count:
            raise Failure("Your code did not answer every call.")
        return answers

    def make(self, call: Call) -> Any:
        trace = self.trace
        trace.last, trace.count = call, trace.count + 1
        if self.name not in trace.functions:
            trace.functions.append(self.name)
        trace.answer = self.perform(call)
        return trace.answer


class Proxy:
    def __init__(self, perform: Callable[[Call], Any], functions: list[str] | None = None) -> None:
        self._perform, self._functions, self._trace = perform, functions, Trace()

    def __getattr__(self, name: str) -> Function:
        if name.startswith("__"):
            raise AttributeError(name)
        if self._functions is not None and name not in self._functions:
            raise AttributeError(
                f"student.{name} is not one of this question's functions, {self._functions}."
            )
        return Function(name, self._perform, self._trace)


def keeps_arguments(function: Function, /, *args: Any, **kwargs: Any) -> Any:
    """Calls the function, fails if it changed an argument, and returns its answer."""
    match function.make(Call(function.name, args, kwargs, "watch")):
        case [answer, []]:
            function.trace.answer = answer
            return answer
        case [_, [int(position), *_]]:
            message = f"Your function changed argument {position + 1} in place. Work on a copy."
            raise Failure(message, position, "changed argument")
    raise Failure("Your code did not answer the call.")


def describe(call: Call, parameters: list[str]) -> str:
    if call.mode == "repeat":
        return f"{call.args[0]} calls of " + show_call(call.function, parameters, call.args[1:], call.kwargs)
    return show_call(call.function, parameters, call.args, call.kwargs)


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
