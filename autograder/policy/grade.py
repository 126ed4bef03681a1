"""One student's grade: its line in the gradebook, and the reasons behind it."""

from dataclasses import dataclass, field
from typing import Literal

from .decisions import Comment, Decision, RubricItem
from .late import Lateness

NOT_GRADED = "not graded"  # the status of work whose result is missing, damaged or out of date
Action = Literal[
    "choose attempt",
    "choose file",
    "correct",
    "match",
    "lateness",
    "extend",
    "excuse",
    "override",
    "mark",
    "reconsider",  # make the flag's `decision` again, or withdraw it
    "regrade",
    "dismiss",
]


@dataclass(frozen=True)
class Row:
    """One line of grades.csv, with all that an export or the term needs."""

    student: str
    name: str
    questions: dict[str, float | None]  # graded, then written; None where there is no mark
    raw_score: float | None
    penalty: float  # in points
    score: float | None  # final; None if excused or not graded
    max_score: float
    status: str  # the result's status, "missing", "excused" or "not graded"
    notes: list[str] = field(default_factory=list)  # for staff
    attention: list[str] = field(default_factory=list)  # why a human must look
    other_ids: list[str] = field(default_factory=list)  # from the download and the roster
    held: bool = False  # the score is a placeholder, and is not exported until staff settle it
    shares: str = ""  # the id of the group's submission, for a member who has none of their own
    is_group: bool = False  # the row is a group's submission and no student, so it is not exported
    unmarked: list[str] = field(default_factory=list)  # written questions that have points and no mark
    unmarked_points: float = 0  # what those are worth
    submission: str = ""  # the id that the attempts and the record are kept under; empty if there are none
    overridden: bool = False  # whether staff set the final score
    slip_days: int = 0  # spent on this assignment
    held_for: str = ""  # the first reason that it is held
    has_left: bool = False  # the student has dropped the course


@dataclass(frozen=True)
class Flag:
    """Something that a person must look at, and the actions that would settle it."""

    kind: str
    text: str
    actions: tuple[Action, ...]
    question: str = ""
    holds: bool = False  # whether the grade is held back until then
    decision: Decision | None = None  # one that has become doubtful
    key: str = ""  # for `Dismiss`; it changes when there is something new to look at


@dataclass(frozen=True)
class QuestionGrade:
    """One question's points, and who or what gave them."""

    points: float | None
    max_points: float
    source: Literal["checks", "credit", "override", "mark", "none"]
    automatic: float | None = None  # what the checks gave
    items: list[RubricItem] = field(default_factory=list)  # those that a marker gave, in the rubric's marks
    extra: float = 0  # marks given outside the items
    out_of: float | None = None  # the rubric's marks that earn `max_points`
    told: str = ""  # staff's words to the student about an override or credit
    decision: Decision | None = None


@dataclass(frozen=True)
class Grade(Row):
    """A row with its reasons. `notes`, `attention`, `flags` and each decision's `why` are for staff only."""

    attempt: int = 0  # the number of the attempt that counts
    attempts: int = 0  # how many there are
    corrected: bool = False  # whether staff's corrected copy was graded
    breakdown: dict[str, QuestionGrade] = field(default_factory=dict)
    comments: list[Comment] = field(default_factory=list)
    lateness: Lateness = Lateness()
    told: str = ""  # staff's words to the student about a final score that they set
    flags: list[Flag] = field(default_factory=list)

    @property
    def excused(self) -> bool:
        """Whether the assignment does not count for this student."""
        return self.status == "excused"
