"""How a check says that the student's answer is wrong."""

from typing import Any

LAST_ANSWER: Any = object()


class Comparisons:
    """Counts the comparisons that checks have made, which tells what calls the next one is about."""

    count = 0


class Failure(AssertionError):
    """Says that the student's answer is wrong. Every comparison raises it, and a check may too.

    Args:
        message: What the student is told.
        got: The wrong value, which is matched against known mistakes. By default it is the student's last
            answer.
        what: The name of that value, which is matched too.
        near_miss: A further line, which says how the answer nearly fits.

    Example:
        >>> def test_sample__no_repeats(student, rng):
        ...     if len(set(student.sample(5, rng))) < 5:
        ...         raise Failure("Your sample holds a row twice.")
    """

    entry: int | None = None  # the first entry of `got` that is wrong, along its first axis

    def __init__(self, message: str, got: Any = LAST_ANSWER, what: str = "", near_miss: str = "") -> None:
        super().__init__(f"{message}\n{near_miss}".strip())
        self.message, self.got, self.what, self.near_miss = message, got, what, near_miss


class NotStarted(Failure):
    """The function still raises NotImplementedError."""


class TimedOut(Failure):
    """The function was stopped."""


class WrongShape(Failure):
    """The answer has the shape `shape`, where the check needs `wanted`."""

    shape: tuple[int, ...] = ()
    wanted: tuple[int | None, ...] = ()


class MissingAttribute(Failure, AttributeError):
    """The student's object or record lacks what a check reads. `hasattr` takes it for an answer."""


class NotPlain(Failure, ValueError):
    """The student answered with an object or a function where the check uses numbers."""


# What the student's code raised is a failure that `pytest.raises` can also catch by its usual type.
RAISED: dict[str, type[Failure]] = {
    kind.__name__: type("Failure", (Failure, kind), {"__str__": Failure.__str__})
    for kind in (AttributeError, IndexError, KeyError, RuntimeError, TypeError, ValueError, ZeroDivisionError)
}
