"""All that one student's grade on one assignment is made from."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import TypeVar

from ..course import Assignment
from ..text import digest
from .attempts import Attempt
from .decisions import (
    Accommodation,
    ChooseAttempt,
    ChooseFile,
    Correction,
    Decision,
    DecisionValue,
    Excuse,
    Extension,
    Latest,
    Override,
    Submitted,
)
from .late import Lateness, due_date, measure
from .results import ResultSummary

V = TypeVar("V", bound=DecisionValue)
_SHARED = {
    "mark",
    "comment",
    "credit",
    "extension",
    "submitted",
    "attempt",
    "file",
    "correction",
    "dismiss",
    "page",
}
_NO_ACCOMMODATION = Accommodation()


@dataclass(slots=True)
class Submitter:
    """One row of an assignment's grades: a student, a group or an unmatched upload."""

    id: str  # the `student` column of grades.csv
    name: str = ""
    other_ids: list[str] = field(default_factory=list)
    submitted: bool = True  # whether an attempt bears this id
    shares: str = ""  # the id of their group's submission
    is_group: bool = False  # the id is a group's own or a misnamed upload's, and no student's
    for_group: bool = False  # the submission bears a group's name, whoever's id it has
    group: str = ""  # as the roster names it
    lms_time: datetime | None = None  # when the roster says that they last handed in
    lms_due: datetime | None = None  # their own due date, if the roster gives one
    lms_status: str = ""  # "draft" or "excused", if the roster says so
    notes: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)  # what matching left open, by cause
    person: int = 0  # their enrolment in the term; 0 for a group
    pk: int = 0  # in the database


@dataclass
class ClassInputs:
    """What the grades of a whole class have in common."""

    assignment: Assignment
    version: str | None = None  # of the checks whose results count; None for any
    decisions: Latest = field(default_factory=dict)
    collected_at: datetime | None = None  # all that was handed in by then is known; None if all is
    source: str = ""  # the kind of the last download, or "site" if there has been none
    lms_due: datetime | None = None  # the class's due date in the LMS
    faults: list[str] = field(default_factory=list)  # what every grade depends on, and cannot be read
    outdated: str = ""  # why the checks may no longer be the ones that staff mean


class GradeInputs:
    """One student's attempts and results, or their group's, and the decisions about them."""

    def __init__(
        self,
        common: ClassInputs,
        student: Submitter,
        submitter: Submitter,
        attempts: list[Attempt],
        results: list[ResultSummary],
        own: Latest,
        shared: Latest,
        faults: list[str],
    ) -> None:
        """`submitter` is the row whose attempts count, and `shared` the decisions about it, if another's."""
        self.common, self.assignment = common, common.assignment
        self.student, self.submitter = student, submitter
        self.attempts, self.results = attempts, results  # oldest first
        self.faults = common.faults + faults
        self.decisions = {key: d for key, d in shared.items() if d.value and self._reaches_partners(d.value)}
        self.decisions |= {key: decision for key, decision in own.items() if decision.value}
        self.accommodation = self.value(Accommodation) or _NO_ACCOMMODATION
        self.counted = self._counted()
        self.amendments = self._amendments()
        self.amendments_digest = digest([asdict(v) for v in self.amendments]) if self.amendments else ""
        self.result = self._result()
        self.has_work = self.counted is not None and not self.is_empty(self.counted)
        self.lateness = self.lateness_of(self.counted)
        self.excusal = self._excusal()
        # Whether an excusal or a final score leaves nothing for the work or its lateness to decide.
        self.is_settled = bool(self.excusal or self.value(Override))

    def _reaches_partners(self, value: DecisionValue) -> bool:
        if isinstance(value, Override):
            bears_group_name = self.submitter.for_group or self.submitter.is_group
            return bears_group_name if value.shared is None else value.shared
        return value.kind in _SHARED

    def decision(self, kind: type[DecisionValue], key: str = "") -> Decision | None:
        """Returns the decision in force, the student's own before one about the work that they share."""
        return self.decisions.get((kind.kind, key))

    def value(self, kind: type[V], key: str = "") -> V | None:
        """Returns what the decision in force says."""
        decision = self.decisions.get((kind.kind, key))
        return decision.value if decision and isinstance(decision.value, kind) else None

    def class_value(self, kind: type[V], key: str = "") -> V | None:
        """Returns what the decision in force for the whole class says."""
        decision = self.common.decisions.get((kind.kind, key))
        return decision.value if decision and isinstance(decision.value, kind) else None

    def _counted(self) -> Attempt | None:
        """Returns staff's choice, or else the latest attempt that is accepted and not empty."""
        if len(self.attempts) <= 1:
            return self.attempts[0] if self.attempts else None
        if (choice := self.value(ChooseAttempt)) and (chosen := self.attempt(choice.number)):
            return chosen
        accepted = [attempt for attempt in self.attempts if not self.lateness_of(attempt).cut_off]
        with_work = [attempt for attempt in accepted if not self.is_empty(attempt)]
        return (with_work or accepted or self.attempts)[-1]

    def attempt(self, number: int) -> Attempt | None:
        """Returns the attempt with this number."""
        return next((attempt for attempt in self.attempts if attempt.number == number), None)

    def last_result(self, attempt: Attempt) -> ResultSummary | None:
        """Returns an attempt's latest result, from whichever checks."""
        return next((result for result in reversed(self.results) if result.attempt == attempt.number), None)

    def is_empty(self, attempt: Attempt) -> bool:
        """Says whether an attempt holds no code of the student's own and no answer."""
        result = self.last_result(attempt)
        if result is None or result.status not in ("empty", "untouched stub") or result.flags:
            return False
        return not any(attempt.answers.values()) and not any(
            decision and (decision.submitter, decision.attempt) == (self.submitter.id, attempt.number)
            for decision in (self.decision(ChooseFile), self.decision(Correction))
        )

    def is_current(self, decision: Decision) -> bool:
        """Says whether a decision was about the attempt that counts now."""
        if self.counted is None:
            return True
        return (decision.submitter, decision.attempt) == (self.submitter.id, self.counted.number)

    def _amendments(self) -> list[DecisionValue]:
        """Returns staff's choice of file and their correction, if they are about the attempt that counts."""
        decisions = (self.decision(ChooseFile), self.decision(Correction))
        return [d.value for d in decisions if d and d.value and self.is_current(d)]

    def _result(self) -> ResultSummary | None:
        """Returns the result of the work that counts, from the present checks."""
        if self.counted is None:
            return None
        wanted, version = (self.counted.number, self.amendments_digest), self.common.version
        for result in reversed(self.results):
            if (result.attempt, result.amendments) == wanted and version in (None, result.version):
                return result
        return None

    def lateness_of(self, attempt: Attempt | None, class_due: datetime | None = None) -> Lateness:
        """Works out how late an attempt is, before slip days, by grading.yml's date or by `class_due`."""
        said, submitted = self.decision(Submitted), self.value(Submitted)
        if said and attempt and said.attempt not in (0, attempt.number):
            # It was about another attempt. It goes on only for a later one that has no time of its own.
            inherits = attempt.number > said.attempt and not attempt.submitted_at
            submitted = submitted if inherits else None
        lms_due = (attempt.due if attempt else None) or self.student.lms_due or self.submitter.lms_due
        extension, standing = self.value(Extension), self.accommodation.extension_days
        due = due_date(self.assignment, class_due or self.assignment.due, lms_due, extension, standing)
        return measure(self.assignment, Lateness(due, None, extension, standing), attempt, submitted)

    def _excusal(self) -> str:
        """Says why the assignment does not count: "excused", "added", "dropped" or nothing."""
        if excuse := self.value(Excuse):
            return "excused" if excuse.excused else ""
        if self.student.lms_status == "excused":
            return "excused"
        if self.has_work:
            return ""
        added, due = self.accommodation.added, self.assignment.due
        if added and due and due <= added:
            return "added"
        return "dropped" if self.accommodation.dropped else ""
