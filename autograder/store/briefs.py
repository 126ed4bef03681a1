"""The fields of a record that a grade is made from. Reading only these makes a term's totals quick."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ..policy.results import EarlierScore, Status


@dataclass(frozen=True)
class StudentBrief:
    """Whose record it is."""

    id: str


@dataclass(frozen=True)
class WorkBrief:
    """What intake found, without the code."""

    problem: str = ""
    written: str = ""
    flags: list[str] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    written_from: str = ""


@dataclass(frozen=True)
class QuestionBrief:
    """One question's score, without its checks."""

    score: float
    max_score: float


@dataclass(frozen=True)
class ResultBrief:
    """A result's scores."""

    status: Status
    questions: dict[str, QuestionBrief]
    confinement: str


@dataclass(frozen=True)
class ResultSummary:
    """A view of a `Record`, read from the same file."""

    student: StudentBrief
    work: WorkBrief
    result: ResultBrief
    graded_at: datetime
    inputs: dict[str, str]
    history: list[EarlierScore] = field(default_factory=list)
    format: Literal[1] = 1
    attempt: int = 1
    amendments: str = ""
    machine_fault: str = ""
