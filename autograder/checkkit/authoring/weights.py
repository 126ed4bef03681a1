"""Says what a check is worth: more than another, or so many points."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

Body = TypeVar("Body", bound=Callable[..., Any])


def weight(share: float) -> Callable[[Body], Body]:
    """Makes a check count `share` times as much as a plain check of its question in the same file.

    The cases of a parametrized check divide its weight equally.
    """
    return _mark("weight", "A weight is", share)


def points(worth: float) -> Callable[[Body], Body]:
    """Makes a check worth that many of its question's points, whether it is public or hidden.

    The question's other checks share what is left. The cases of a parametrized check divide its points.

    >>> @points(3)
    ... def test_mean__two_rows(student): ...
    """
    return _mark("points", "Points are", worth)


def _mark(name: str, subject: str, value: float) -> Callable[[Body], Body]:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise ValueError(f"{subject} a number from 0 up, as in @{name}(2), and not {value!r}.")

    def mark(body: Body) -> Body:
        vars(body)[f"check_{name}"] = value
        return body

    return mark
