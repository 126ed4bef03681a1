"""One student's grade on one assignment, and the reasons behind it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from .decisions import Comment, Decision, RubricItem
from .late import Lateness, SlipDays

NOT_GRADED = "not graded"  # the status of work that has no result from the present checks
REVIEWED = "reviewed"  # the status of work that could not be graded, once staff have settled its score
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
    "bonus",  # make the flag's `decision` again, confirmed as a bonus
    "reconsider",  # make the flag's `decision` again, or withdraw it
    "withdraw",
    "regrade",
    "dismiss",
]


@dataclass(slots=True)
class Flag:
    """Something that a person must look at, and the actions that would settle it."""

    kind: str  # its cause, by which a sheet or a form settles it for all who share it
    text: str
    actions: tuple[Action, ...]
    question: str = ""
    holds: bool = True  # whether the grade is held back until then
    decision: Decision | None = None  # one that has become doubtful
    about: str = ""  # the facts behind it: when they change, a dismissal no longer applies
    for_class: bool = False  # whether those facts are the same for everybody, so one dismissal serves all
    key: str = ""  # for `Dismiss`


@dataclass(frozen=True, slots=True)
class QuestionGrade:
    """One question's points, and who or what gave them."""

    points: float | None
    max_points: float
    source: Literal["checks", "credit", "override", "mark", "none"]
    automatic: float | None = None  # what the checks gave
    items: Sequence[RubricItem] = ()  # those that a marker gave, in the rubric's marks
    rubric: Sequence[RubricItem] = ()  # all that could have been given
    extra: float = 0  # marks given outside the items
    out_of: float | None = None  # the rubric's marks that earn `max_points`
    student_message: str = ""  # about an override or credit
    decision: Decision | None = None


@dataclass(slots=True)
class Grade:
    """One row of grades.csv. `notes`, `flags` and each decision's `staff_note` are for staff only."""

    student: str
    name: str
    breakdown: dict[str, QuestionGrade]  # graded questions, then written ones
    raw_score: float | None
    penalty: float  # in points
    score: float | None  # as things stand, held or not; None if excused or not graded
    max_score: float
    status: str  # the result's status, "missing", "excused", "reviewed" or "not graded"
    notes: list[str] = field(default_factory=list)
    flags: list[Flag] = field(default_factory=list)
    other_ids: list[str] = field(default_factory=list)  # from the download and the roster
    shares: str = ""  # the id of the group's submission, for a member who has none of their own
    is_group: bool = False  # the row is a group's submission and no student, so it is not exported
    unmarked: list[str] = field(default_factory=list)  # written questions that have points and no mark
    submission: str = ""  # the id that the attempts are kept under; empty if there are none
    attempt: int = 0  # the number of the attempt that counts
    attempts: int = 0  # how many there are
    origin: list[str] = field(default_factory=list)  # for the student: whose work counts, and why
    result: int = 0  # the id of the result that counts
    corrected: bool = False  # whether staff's corrected copy was graded
    overridden: bool = False  # whether staff set the final score
    student_message: str = ""  # about that
    comments: list[Comment] = field(default_factory=list)
    lateness: Lateness = field(default_factory=Lateness)
    slip_days_after: SlipDays | None = None
    decided: list[int] = field(default_factory=list)  # the ids of the decisions in force

    @property
    def questions(self) -> dict[str, float | None]:
        """Each question's points, or None where there is no mark."""
        return {name: question.points for name, question in self.breakdown.items()}

    @property
    def attention(self) -> list[str]:
        """Why a person must look."""
        return [flag.text for flag in self.flags]

    @property
    def in_review(self) -> bool:
        """Whether a flag holds the grade back."""
        return any(flag.holds for flag in self.flags)

    @property
    def held_for(self) -> str:
        """The first reason that the score may be wrong or unfinished, if there is one."""
        for flag in self.flags:
            if flag.holds:
                return flag.text
        return f"Written marks are missing: {', '.join(self.unmarked)}." if self.unmarked else ""

    @property
    def held(self) -> bool:
        """Whether the score is left blank in every table, export and post."""
        return bool(self.held_for)

    @property
    def final_score(self) -> float | None:
        """The score, unless it is held."""
        return None if self.held else self.score

    def without_stale_marks(self) -> "Grade":
        """Returns the grade as its student sees it: an answer that has changed since its mark is unmarked."""
        stale = [flag.question for flag in self.flags if "mark" in flag.actions]
        parts = {name: self.breakdown[name] for name in stale if name in self.breakdown}
        blank = {name: QuestionGrade(None, part.max_points, "none") for name, part in parts.items()}
        unmarked = self.unmarked + [name for name, part in parts.items() if part.max_points]
        return replace(self, breakdown=self.breakdown | blank, unmarked=unmarked) if parts else self

    @property
    def excused(self) -> bool:
        """Whether the assignment does not count for this student."""
        return self.status == "excused"
