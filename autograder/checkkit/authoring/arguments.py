"""Checks on how a function works: that it leaves its arguments alone, and that it has no loop."""

from typing import TYPE_CHECKING, Any

from ..failure import Failure
from .display import tidy

if TYPE_CHECKING:
    from ..trusted.session import Function

_LEAST_GROWTH = 200


def keeps_arguments(function: "Function", /, *args: Any, **kwargs: Any) -> Any:
    """Calls a function, fails if it changed an argument, and returns its answer.

    Args:
        function: The student's function, as in `student.double`.
        *args: Its positional arguments.
        **kwargs: Its keyword arguments.

    Example:
        >>> def test_double__leaves_its_input(student):
        ...     close(keeps_arguments(student.double, np.ones(2)), [2, 2])
    """
    match function.ask("watch", args, kwargs):
        case [answer, []]:
            return answer
        case [_, [int(position), *_]]:
            message = f"Your function changed argument {position + 1} in place. Work on a copy."
            raise Failure(message, position, "changed argument")
    raise Failure("Your code did not answer the call.")


def vectorised(function: "Function", small: tuple[Any, ...], large: tuple[Any, ...]) -> Any:
    """Fails if a function's Python steps grow with its input, and returns its answer for `large`.

    The steps may grow by half as much as the input's length, which allows a loop over blocks and no loop over
    items.

    Args:
        function: The student's function, as in `student.double`.
        small: A tuple of arguments.
        large: Another, in which some length is greater by 200 or more.

    Raises:
        ValueError: `small` and `large` are not tuples, or no length grows by 200.

    Example:
        >>> def test_double__no_loop(student):
        ...     x = np.arange(1000.0)
        ...     close(vectorised(student.double, (x[:50],), (x,)), 2 * x)
    """
    if not (isinstance(small, tuple) and isinstance(large, tuple)):
        raise ValueError("Give vectorised two tuples of arguments, as in (X[:50],) and (X,).")
    growth = max((b - a for a, b in zip(_lengths(small), _lengths(large))), default=0)
    if growth < _LEAST_GROWTH:
        raise ValueError(f"Make some length grow by {_LEAST_GROWTH} or more. It grows by {growth}.")
    match function.ask("steps", (small, large, growth // 2), {}):
        case [answer, int(few), int(many), str()] if 0 <= few < 10**9 and many <= few + growth // 2:
            return answer
        case [_, int(), int(), str(busiest)]:
            message = (
                "Your function is not vectorised: the number of Python steps that it takes grows with its "
                "input. Replace the loop with operations on whole arrays."
            )
            place = f"\nThe line that runs most often: {tidy(busiest, 100)}." if busiest else ""
            raise Failure(message + place, "grows", "steps")
    raise Failure("Your code did not answer the call.")


def _lengths(arguments: tuple[Any, ...]) -> list[int]:
    """Lists every axis of every argument. A whole number counts as a length, as it may be a count."""
    lengths: list[int] = []
    for argument in arguments:
        if isinstance(argument, int):
            lengths.append(argument)
        elif isinstance(argument, list | tuple | dict | str):
            lengths.append(len(argument))
        elif isinstance(shape := getattr(type(argument), "shape", None) and argument.shape, tuple):
            lengths += shape
    return lengths
