"""The result of grading one submission. Every table, page and file is a view of it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AliasChoices, Field

from ..checkkit.trusted.outcome import Hint, Outcome
from ..course.work import Work
from ..lms.downloads.records import Student
from .diagnoses import Diagnosis

Status = Literal["graded", "empty", "untouched stub", "needs review", "grader error"]


@dataclass(frozen=True)
class QuestionOutcome:
    """One question, graded. Only the `public` fields may reach a student before release."""

    checks: list[Outcome]  # those that count, public first
    public: list[Outcome]  # the public checks on the student's own code, as on their laptop
    hints: list[Hint] = field(default_factory=list)
    public_hints: list[Hint] = field(default_factory=list)
    stand_ins: list[str] = field(default_factory=list)  # functions the reference supplied for `checks`
    public_stand_ins: list[str] = field(default_factory=list)  # those that public failures account for
    diagnosis: Diagnosis = field(default_factory=Diagnosis)


@dataclass(frozen=True)
class QuestionResult:
    """One question's score and checks."""

    title: str
    score: float
    max_score: float
    points: dict[str, float]  # what each check is worth
    outcome: Annotated[QuestionOutcome, Field(validation_alias=AliasChoices("outcome", "attempt"))]


@dataclass(frozen=True)
class Result:
    """What the checks made of one submission."""

    status: Status
    questions: dict[str, QuestionResult]
    notes: list[str]  # skipped statements and the like, for the student
    confinement: str  # "confined", "unprivileged" or "unconfined"
    searched: bool = False  # whether its failed questions were diagnosed

    @property
    def score(self) -> float:
        """The points earned, before any decision or penalty."""
        return round(sum(question.score for question in self.questions.values()), 4)

    @property
    def max_score(self) -> float:
        """The points that the checks can give."""
        return round(sum(question.max_score for question in self.questions.values()), 4)


@dataclass(frozen=True)
class EarlierScore:
    """What the checks gave before a regrade or a new attempt."""

    graded_at: datetime
    score: float
    questions: dict[str, float]
    replaced_because: list[str]  # what changed: "submission", "checks", "reference", "data", "seed", ...
    attempt: int = 0  # the number of the attempt; 0 for a score from the first release


@dataclass(frozen=True)
class Record:
    """All that is kept about one student, in `staff/records/` of the output folder."""

    student: Student
    work: Work
    result: Result
    graded_at: datetime
    inputs: dict[str, str]  # a digest of each thing the result depends on
    history: list[EarlierScore] = field(default_factory=list)
    format: Literal[1] = 1
    attempt: int = 1  # its number in the ledger
    amendments: str = ""  # a digest of staff's choice of file and correction, if there are any
    machine_fault: str = ""  # what went wrong with the machine, so that this is graded again
