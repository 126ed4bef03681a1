"""What running one check produces."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Evidence:
    """A failed check's wrong answer in brief, for matching against known mistakes."""

    form: str
    numbers: list[float | str] = field(default_factory=list)  # nan and inf are spelt out


@dataclass(frozen=True)
class Outcome:
    check: str
    title: str
    hidden: bool
    status: Literal["passed", "failed", "not started", "error"]  # "error" is the grader's fault
    call: str = ""
    message: str = ""
    near_miss: str = ""
    printed: str = ""
    timed_out: bool = False
    functions: list[str] = field(default_factory=list)
    evidence: Evidence | None = None

    @property
    def passed(self) -> bool:
        return self.status == "passed"


@dataclass(frozen=True)
class Hint:
    """A known mistake that the student's answers match."""

    mistake: str
    function: str
    text: str
