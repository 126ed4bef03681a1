"""Lets one check count for more than another."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

Body = TypeVar("Body", bound=Callable[..., Any])


def weight(share: float) -> Callable[[Body], Body]:
    """Makes a check count `share` times as much as a plain check of its question in the same file.

    The cases of a parametrized check divide its weight equally.
    """
    if isinstance(share, bool) or not isinstance(share, int | float) or not 0 <= share < math.inf:
        raise ValueError(f"A weight is a number from 0 up, as in @weight(2), and not {share!r}.")

    def mark(body: Body) -> Body:
        vars(body)["check_weight"] = share
        return body

    return mark
