"""Says what a check is worth: more than another, or so many points."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

Body = TypeVar("Body", bound=Callable[..., Any])


def weight(share: float) -> Callable[[Body], Body]:
    """Makes a check count more or less than the other checks of its question in the same file.

    The cases of a parametrized check divide its weight equally.

    Args:
        share: How many plain checks it counts as.

    Raises:
        ValueError: `share` is not a finite number from 0 up.

    Example:
        >>> @weight(2)
        ... def test_mean__many_rows(student): ...
    """
    return _mark("weight", "A weight is", share)


def points(worth: float) -> Callable[[Body], Body]:
    """Makes a check worth a fixed number of its question's points, whether it is public or hidden.

    The question's other checks share what is left. The cases of a parametrized check divide its points.

    Args:
        worth: The points.

    Raises:
        ValueError: `worth` is not a finite number from 0 up.

    Example:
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
