"""How a check says that the student's answer is wrong."""

from typing import Any

LAST_ANSWER: Any = object()


class Failure(AssertionError):
    """`got` is the wrong value and `what` names it. Together they are matched against known mistakes."""

    def __init__(self, message: str, got: Any = LAST_ANSWER, what: str = "", near_miss: str = "") -> None:
        super().__init__(f"{message}\n{near_miss}".strip())
        self.message, self.got, self.what, self.near_miss = message, got, what, near_miss


class NotStarted(Failure):
    """The function still raises NotImplementedError."""


class TimedOut(Failure):
    """The function was stopped."""
