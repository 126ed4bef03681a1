"""What people can decide, and the entry that records a decision in the log.

Of the decisions with the same student, kind and `key`, the latest counts. Decisions about the whole class
have the student `CLASS`.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar

CLASS = ""


@dataclass(frozen=True)
class DecisionValue:
    """What was decided. `kind` is its name in the log, so it never changes."""

    kind: ClassVar[str]
    _keyed_by: ClassVar[tuple[str, ...]] = ()

    @property
    def key(self) -> str:
        """Tells apart the decisions of this kind that one student can have at once."""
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
    bonus: bool = False  # staff confirm that `points` above the maximum are meant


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
    code: str = ""  # the text of that line, by which it is found again in a corrected copy
    saved: str = ""  # the id of a saved comment, whose present words replace `text`
    above: str = ""  # the text of the lines just above that line, to tell it from its like


@dataclass(frozen=True)
class Override(DecisionValue):
    """Sets a question's points before any penalty or, with no question, the final score."""

    kind = "override"
    _keyed_by = ("question",)
    score: float
    question: str = ""
    student_message: str = ""
    shared: bool | None = None  # whether partners get it too; None: only if the work bears the group's name
    bonus: bool = False  # staff confirm that a score above the maximum is meant


@dataclass(frozen=True)
class Credit(DecisionValue):
    """Adds points to a graded question, up to its maximum, as for a group who failed in the same way."""

    kind = "credit"
    _keyed_by = ("question",)
    question: str
    points: float
    student_message: str = ""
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
    """For a person: what holds all term."""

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
class PageAssignment(DecisionValue):
    """Says which written questions a picture or a page of a PDF answers, and which way up it is."""

    kind = "page"
    file: str  # the SHA-256 of its content, so that this holds for every attempt with the same file
    page: int = 0  # from 0
    questions: list[str] | None = None  # None leaves it to the file's name, links and headings
    turns: int = 0  # quarter turns clockwise

    @property
    def key(self) -> str:
        """Names the page."""
        return f"{self.file}/{self.page}"


@dataclass(frozen=True)
class MatchSubmission(DecisionValue):
    """Says that a student's work is the submission with another id: their group's, or a misnamed one."""

    kind = "match"
    submission: str


@dataclass(frozen=True)
class Dismiss(DecisionValue):
    """Says that a flag, named by its `key`, needs nothing: for one student, or for the class."""

    kind = "dismiss"
    _keyed_by = ("flag",)
    flag: str


@dataclass(frozen=True)
class Release(DecisionValue):
    """For the class: shows students their whole result, or takes that back."""

    kind = "release"
    released: bool = True
    setting: bool | None = None  # what grading.yml said then. Once that is edited, it has the last word


@dataclass(frozen=True)
class SamePerson(DecisionValue):
    """For a person: they are the one with another id in the term or, with no `other`, nobody else in it."""

    kind = "same person"
    other: str = ""


@dataclass(frozen=True)
class Remark(DecisionValue):
    """A note for staff, which changes nothing."""

    kind = "remark"
    _keyed_by = ("text",)
    text: str


@dataclass(frozen=True)
class MarkerAssignment(DecisionValue):
    """For the class: divides a written question's answers among markers."""

    kind = "markers"
    _keyed_by = ("question",)
    question: str
    markers: list[str]
    dealt: dict[str, str]  # the marker of each answer, by its key


@dataclass(frozen=True)
class SimilarityReview(DecisionValue):
    """What staff make of one student's similarity match. It changes no score."""

    kind = "similarity review"
    _keyed_by = ("match",)
    match: str  # the medium and the source, such as "code like a classmate"
    status: str  # "open", "noted" or "dismissed"
    note: str
    about: str  # a digest of the work and its closest match, so that a change reopens it


@dataclass(frozen=True)
class VivaResult(DecisionValue):
    """How a viva went. It changes no score."""

    kind = "viva"
    outcome: str
    note: str = ""


KINDS: dict[str, type[DecisionValue]] = {kind.kind: kind for kind in DecisionValue.__subclasses__()}
ABOUT_A_PERSON = (Accommodation, SamePerson)  # these hold in every assignment


@dataclass(slots=True)
class Decision:
    """One entry of the log. With no `value`, it withdraws the last of its student, kind and key."""

    student: str
    kind: str
    key: str
    value: DecisionValue | None
    author: str
    at: datetime
    staff_note: str = ""
    submitter: str = ""  # whose attempt it was about: the student's own, or their group's
    attempt: int = 0  # the number of that attempt; 0 if there was none
    attempts: int = 0  # how many had been handed in
    code: str = ""  # a digest of the code that had been graded
    score: float | None = None  # what the checks had given
    sheet: str = ""  # the sheet that it was read from
    undoes: int = 0
    id: int = 0  # given by the database, and increasing
    decided_by: str = ""  # the author or, for an undo, whoever made the decision that it puts back


Latest = dict[tuple[str, str], Decision]  # for each kind and key
