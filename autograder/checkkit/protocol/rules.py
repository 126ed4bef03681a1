"""The public facts about an assignment, and the code that a student hands in."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class QuestionRules:
    title: str
    points: float  # 0 when the question is dropped
    functions: list[str]
    needs: list[str]  # every question it depends on, directly or not
    forbidden: list[str]


@dataclass(frozen=True)
class Rules:
    module: str
    title: str
    questions: dict[str, QuestionRules]
    written: dict[str, str]
    libraries: list[str]
    given: list[str]
    hidden_share: float
    public_seconds: float
    hidden_seconds: float
    statement_seconds: float
    memory_mb: int
    file_mb: int

    @classmethod
    def from_dict(cls, raw: dict[str, Any]) -> "Rules":
        fields: dict[str, Any] = {"questions": {n: QuestionRules(**q) for n, q in raw["questions"].items()}}
        return cls(**raw | fields)


@dataclass(frozen=True)
class Code:
    """A student's module, and their own helper modules by relative path (`helpers.py`, `util/io.py`)."""

    filename: str
    source: str
    helpers: dict[str, str] = field(default_factory=dict)
