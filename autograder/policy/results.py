"""The result of grading one submission. Every table, page and file is a view of it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from ..checkkit.trusted.outcome import Hint, Outcome
from ..course.work import Work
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
    outcome: QuestionOutcome
    version: str = ""  # a digest of its checks


@dataclass(frozen=True)
class Result:
    """What the checks made of one submission."""

    status: Status
    questions: dict[str, QuestionResult]
    notes: list[str]  # skipped statements and the like, for the student
    confinement: str  # "confined", "unprivileged" or "unconfined"
    searched: bool = False  # whether its failed questions were diagnosed
    practice: dict[str, QuestionOutcome] = field(default_factory=dict)  # for after release; worth no points
    wants_practice: bool = False  # whether the next search is to fill that in
    plots: dict[str, list[str]] = field(default_factory=dict)  # PNGs in base64, by written question

    @property
    def needs_search(self) -> bool:
        """Whether `Grader.search` has anything to add."""
        return self.wants_practice or (not self.searched and self.score < self.max_score)

    @property
    def score(self) -> float:
        """The points earned, before any decision or penalty."""
        return round(sum(question.score for question in self.questions.values()), 4)

    @property
    def max_score(self) -> float:
        """The points that the checks can give."""
        return round(sum(question.max_score for question in self.questions.values()), 4)


@dataclass(slots=True)
class ResultSummary:
    """The part of a stored result that a grade is made from."""

    attempt: int  # its number; 0 if that is not known
    graded_at: datetime
    scores: dict[str, float]
    version: str = ""  # a digest of all in the course that can change a score
    inputs: dict[str, str] = field(default_factory=dict)  # a digest of each thing that it depends on
    amendments: str = ""  # a digest of staff's choice of file and correction, if there are any
    code: str = ""  # a digest of the code
    status: Status = "graded"
    confinement: str = "confined"
    problem: str = ""  # why there was no code
    flags: list[str] = field(default_factory=list)  # reasons to doubt that the right code was graded
    broken: list[str] = field(default_factory=list)  # the questions with a grader error
    machine_fault: str = ""  # what went wrong with the machine, so that this is graded again
    because: list[str] = field(default_factory=list)  # what had changed since the last: "checks", "seed", ...
    id: int = 0  # in the database

    @property
    def score(self) -> float:
        """The points earned, before any decision or penalty."""
        return round(sum(self.scores.values()), 4)


@dataclass(frozen=True)
class Record:
    """A stored result in full, with the work that it is of."""

    work: Work
    result: Result
