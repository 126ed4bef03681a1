"""What running one check produces."""

import re
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Evidence:
    """A failed check's wrong answer in brief, for matching against known mistakes."""

    form: str
    numbers: list[float | str] = field(default_factory=list)  # nan and inf are spelt out

    @property
    def call(self) -> int:
        """The number of the check's last call, from 1, or 0 if it is not known."""
        found = re.match(r"call (\d+)", self.form)
        return int(found[1]) if found else 0


@dataclass(frozen=True)
class Outcome:
    """The verdict of one check, with what a student needs in order to understand it."""

    check: str
    title: str
    hidden: bool
    status: Literal["passed", "failed", "not started", "error"]  # "error" is the grader's fault
    call: str = ""  # the steps that failed, as Python, with `...` for a long value
    message: str = ""
    near_miss: str = ""
    printed: str = ""
    timed_out: bool = False
    functions: list[str] = field(default_factory=list)
    evidence: Evidence | None = None
    credit: float = 0.0  # the share of its points that a check earns without passing, as a measure can
    measured: float | None = None  # the value of an open task's measure
    picture: str = ""  # the check's last plot: a PNG in base64, whose bytes the student's process chose
    script: str = ""  # `call` in full, where that has gaps and the whole is not too long

    @property
    def passed(self) -> bool:
        """Tells whether the check passed outright."""
        return self.status == "passed"

    @property
    def share(self) -> float:
        """Returns the share of the check's points that is earned, from 0 to 1."""
        return 1.0 if self.passed else self.credit


@dataclass(frozen=True)
class Hint:
    """A known mistake that the student's answers match."""

    mistake: str
    function: str
    text: str
