"""The `student` and `reference` that a check is handed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ..authoring.display import show_call
from ..failure import Failure
from ..protocol.calls import Call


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


def describe(call: Call, parameters: list[str]) -> str:
    if call.mode == "repeat":
        return f"{call.args[0]} calls of " + show_call(call.function, parameters, call.args[1:], call.kwargs)
    return show_call(call.function, parameters, call.args, call.kwargs)
