"""What a viva asks."""

from dataclasses import dataclass, field
from typing import Literal

OUTCOMES = ("explained their code", "explained some of it", "did not explain it", "did not take place")
QuestionKind = Literal["shape", "value", "change", "why"]


@dataclass(frozen=True)
class VivaQuestion:
    """One question. Code in its words stands between backticks."""

    kind: QuestionKind
    line: int
    asks: str
    answer: str  # for staff only
    changed: str = ""  # the line as the question changes it


@dataclass(frozen=True)
class CodeExcerpt:
    """A student's function, a call of it, and the questions on that call."""

    file: str
    lines: list[tuple[int, str]]  # the number is 0 where lines are left out
    call: str
    questions: list[VivaQuestion]


@dataclass(frozen=True)
class VivaSheet:
    """One student's page. With no excerpts, `note` says why."""

    student: str
    name: str
    attempt: int
    excerpts: list[CodeExcerpt] = field(default_factory=list)
    note: str = ""
    at_random: bool = False  # whether they, and all who were asked with them, were drawn by lot
