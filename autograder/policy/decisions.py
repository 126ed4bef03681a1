"""What people can decide, and the entry that records a decision in the log.

Each kind of ruling has a slot for each student and `key`. The latest entry in a slot is the one that counts.
Rulings about the whole class have the student `CLASS`.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar

CLASS = ""


@dataclass(frozen=True)
class DecisionValue:
    """What was decided. `kind` is its name in the log, so it never changes."""

    kind: ClassVar[str]
    _keyed_by: ClassVar[tuple[str, ...]] = ()

    @property
    def key(self) -> str:
        """Tells apart the rulings of this kind that one student can have at once."""
        return "/".join(getattr(self, name) for name in self._keyed_by)


@dataclass(frozen=True)
class RubricItem:
    """One line of a rubric. Negative `marks` are a deduction."""

    id: str
    marks: float
    text: str


@dataclass(frozen=True)
class Rubric(DecisionValue):
    """For the class: a written question's items. `out_of` marks earn all of the question's points."""

    kind = "rubric"
    _keyed_by = ("question",)
    question: str
    out_of: float
    items: list[RubricItem]


@dataclass(frozen=True)
class Mark(DecisionValue):
    """Marks a written answer with rubric `items` and `extra` marks, or else with `points` outright."""

    kind = "mark"
    _keyed_by = ("question",)
    question: str
    items: list[str] = field(default_factory=list)
    extra: float = 0
    points: float | None = None


@dataclass(frozen=True)
class SavedComment(DecisionValue):
    """For the class: words to use again. Changing them changes every comment that names this `id`."""

    kind = "saved comment"
    _keyed_by = ("id",)
    id: str
    text: str
    question: str = ""


@dataclass(frozen=True)
class Comment(DecisionValue):
    """Words for the student, on the whole work, on a question or on a line of code."""

    kind = "comment"
    _keyed_by = ("id",)
    id: str
    text: str
    question: str = ""
    file: str = ""
    line: int = 0
    saved: str = ""  # the id of a saved comment, whose present words replace `text`


@dataclass(frozen=True)
class Override(DecisionValue):
    """Sets a question's points before any penalty or, with no question, the final score."""

    kind = "override"
    _keyed_by = ("question",)
    score: float
    question: str = ""
    told: str = ""  # for the student; the entry's `why` stays with staff
    shared: bool | None = None  # whether partners get it too; None: only if the work bears the group's name


@dataclass(frozen=True)
class Credit(DecisionValue):
    """Adds points to a graded question, up to its maximum, as for a group who failed in the same way."""

    kind = "credit"
    _keyed_by = ("question",)
    question: str
    points: float
    told: str = ""
    group: str = ""  # names the failure, so that all who got this credit can be found


@dataclass(frozen=True)
class Extension(DecisionValue):
    """Moves one student's due date to `until`, or by `days`."""

    kind = "extension"
    until: datetime | None = None
    days: float = 0


@dataclass(frozen=True)
class Submitted(DecisionValue):
    """Says when an attempt came in: `at` a time, or `days_late` after the assignment's own due date."""

    kind = "submitted"
    at: datetime | None = None
    days_late: float = 0


@dataclass(frozen=True)
class Excuse(DecisionValue):
    """Excuses one student from the assignment."""

    kind = "excuse"
    excused: bool = True


@dataclass(frozen=True)
class Accommodation(DecisionValue):
    """What holds for one student all term."""

    kind = "standing"
    extension_days: float = 0
    extra_slip_days: int = 0
    added: datetime | None = None  # when they joined the course
    dropped: bool = False


@dataclass(frozen=True)
class ChooseAttempt(DecisionValue):
    """Makes an attempt count in place of the latest."""

    kind = "attempt"
    number: int


@dataclass(frozen=True)
class ChooseFile(DecisionValue):
    """Says which of an attempt's files is the module to grade."""

    kind = "file"
    path: str


@dataclass(frozen=True)
class Correction(DecisionValue):
    """Staff's copy of an attempt's code, which is graded in place of it. The attempt stays as it came."""

    kind = "correction"
    source: str
    helpers: dict[str, str] = field(default_factory=dict)  # only those that staff changed


@dataclass(frozen=True)
class MatchSubmission(DecisionValue):
    """Says that a student's work is the submission with another id: their group's, or a misnamed one."""

    kind = "match"
    submission: str


@dataclass(frozen=True)
class Dismiss(DecisionValue):
    """Says that a flag, named by its `key`, was looked at and needs nothing."""

    kind = "dismiss"
    _keyed_by = ("flag",)
    flag: str


@dataclass(frozen=True)
class Release(DecisionValue):
    """For the class: shows students their whole result, or takes that back."""

    kind = "release"
    released: bool = True


@dataclass(frozen=True)
class Memo(DecisionValue):
    """Anything else that staff record and that changes no grade, such as who marks what, or a viva."""

    kind = "memo"
    _keyed_by = ("topic", "id")
    topic: str
    id: str = ""
    data: dict[str, Any] = field(default_factory=dict)


KINDS: dict[str, type[DecisionValue]] = {kind.kind: kind for kind in DecisionValue.__subclasses__()}


@dataclass(frozen=True)
class DecisionContext:
    """What stood when a decision was made, so that a later change can be noticed."""

    submission: str = ""  # whose attempt it was about: the student's own, or their group's
    content: str = ""  # a digest of the answer or the code
    score: float | None = None  # what the checks had given
    attempts: int = 0  # how many had been handed in


@dataclass(frozen=True)
class Decision:
    """One entry of the log. With no `ruling`, it withdraws what its slot held."""

    student: str
    kind: str
    key: str
    ruling: DecisionValue | None
    by: str
    at: datetime
    why: str = ""  # for staff only
    attempt: int = 0  # the number of the attempt that it was about; 0 if there was none
    basis: DecisionContext = DecisionContext()
    sheet: str = ""  # the sheet that it was read from
    undoes: int = 0
    id: int = 0  # given by the log, and increasing
