"""Checks that a function leaves its arguments alone."""

from typing import TYPE_CHECKING, Any

from ..failure import Failure
from ..protocol.calls import Call

if TYPE_CHECKING:
    from ..trusted.proxy import Function


def keeps_arguments(function: "Function", /, *args: Any, **kwargs: Any) -> Any:
    """Calls the function, fails if it changed an argument, and returns its answer."""
    match function.make(Call(function.name, args, kwargs, "watch")):
        case [answer, []]:
            function.trace.answer = answer
            return answer
        case [_, [int(position), *_]]:
            message = f"Your function changed argument {position + 1} in place. Work on a copy."
            raise Failure(message, position, "changed argument")
    raise Failure("Your code did not answer the call.")
