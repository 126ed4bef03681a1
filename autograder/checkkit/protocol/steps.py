"""Counts the lines of Python that a call runs, in a library or not, so that no clock is involved."""

import os
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

_MOST = 10**9


class _TooMany(BaseException):
    """Ends a call whose verdict is already known."""


def count_steps(
    function: Callable[..., Any], small: tuple[Any, ...], large: tuple[Any, ...], allowed: int
) -> list[Any]:
    """Calls the function on both sets of arguments, and stops the second `allowed` steps past the first.

    Returns the second result, the two counts, and the student's line that ran most often.
    """
    _, few, _ = _counted(function, small, _MOST)
    answer, many, busiest = _counted(function, large, few + allowed)
    return [answer, few, many, busiest]


def _counted(function: Callable[..., Any], args: tuple[Any, ...], limit: int) -> tuple[Any, int, str]:
    steps = 0
    answer = None
    lines: Counter[str] = Counter()

    def step(frame: FrameType, event: str, value: Any) -> Any:
        nonlocal steps
        steps += 1
        file = frame.f_code.co_filename
        if not (os.path.isabs(file) or file.startswith("<")):  # the student's files have relative names
            lines[f"{file}, line {frame.f_lineno}"] += 1
        if steps > limit:
            raise _TooMany
        return step

    previous, for_threads = sys.gettrace(), threading.gettrace()
    threading.settrace(step)
    sys.settrace(step)
    try:
        answer = function(*args)
        if isinstance(answer, Iterator):
            answer = list(answer)
        if sys.gettrace() is not step:  # the code has turned the count off
            steps = limit + 1
    except _TooMany:
        pass
    finally:
        sys.settrace(previous)
        threading.settrace(for_threads)
    return answer, steps, max(lines, key=lines.__getitem__, default="")
