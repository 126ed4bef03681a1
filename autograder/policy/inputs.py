"""All that the ledger holds about one student on one assignment."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from ..course import Assignment
from ..gradebook.enrolment import Enrolment
from ..store.attempts import Attempt
from ..store.briefs import ResultSummary
from ..store.ledger import Slots
from ..submissions.files import names
from .decisions import (
    Accommodation,
    ChooseAttempt,
    ChooseFile,
    Correction,
    Decision,
    DecisionContext,
    DecisionValue,
    Excuse,
    Extension,
    Mark,
    Override,
    Submitted,
)
from .late import Lateness, measure

R = TypeVar("R", bound=DecisionValue)
_SHARED = {"mark", "comment", "credit", "extension", "submitted", "attempt", "file", "correction", "dismiss"}


@dataclass(frozen=True)
class GradeInputs:
    """One student's attempts and the decisions about them, without any result."""

    assignment: Assignment
    seat: Enrolment
    holder: Enrolment  # whose submission it is: the student's own seat, or their group's
    attempts: list[Attempt]  # oldest first
    own: Slots
    holders: Slots
    for_class: Slots

    @cached_property
    def decisions(self) -> Slots:
        """Those in force: the student's own, over those about the work that they share."""
        shared = {} if self.holder is self.seat else self.holders
        slots = {slot: d for slot, d in shared.items() if d.ruling and self._reaches_partners(d.ruling)}
        return slots | {slot: decision for slot, decision in self.own.items() if decision.ruling}

    def _reaches_partners(self, ruling: DecisionValue) -> bool:
        if isinstance(ruling, Override):
            return self.holder.for_group or self.holder.is_group if ruling.shared is None else ruling.shared
        return ruling.kind in _SHARED

    def decision(self, kind: type[DecisionValue], key: str = "") -> Decision | None:
        """Returns the decision in force in one slot."""
        return self.decisions.get((kind.kind, key))

    def ruling(self, kind: type[R], key: str = "") -> R | None:
        """Returns the ruling in force in one slot."""
        decision = self.decisions.get((kind.kind, key))
        return decision.ruling if decision and isinstance(decision.ruling, kind) else None

    def class_ruling(self, kind: type[R], key: str = "") -> R | None:
        """Returns the ruling in force for the whole class in one slot."""
        decision = self.for_class.get((kind.kind, key))
        return decision.ruling if decision and isinstance(decision.ruling, kind) else None

    @cached_property
    def counted(self) -> Attempt | None:
        """The attempt that counts: staff's choice, or else the latest that is not past the cut-off."""
        if choice := self.ruling(ChooseAttempt):
            for attempt in self.attempts:
                if attempt.number == choice.number:
                    return attempt
        if len(self.attempts) <= 1:
            return self.attempts[0] if self.attempts else None
        accepted = (attempt for attempt in reversed(self.attempts) if not self._lateness(attempt).cut_off)
        return next(accepted, self.attempts[-1])

    def is_current(self, decision: Decision) -> bool:
        """Says whether a decision was about the attempt that counts now."""
        if self.counted is None:
            return True
        return (decision.basis.submission, decision.attempt) == (self.holder.id, self.counted.number)

    @cached_property
    def amendments(self) -> list[Decision]:
        """Staff's choice of file and their correction, where these are about the attempt that counts."""
        decisions = [self.decision(ChooseFile), self.decision(Correction)]
        return [decision for decision in decisions if decision and self.is_current(decision)]

    @property
    def amendments_digest(self) -> str:
        """Tells whether a record was graded with the present amendments."""
        return _digest(*(repr(decision.ruling) for decision in self.amendments)) if self.amendments else ""

    def matches(self, brief: ResultSummary) -> bool:
        """Says whether a result is of the work that counts."""
        number = self.counted.number if self.counted else 0
        return (brief.attempt, brief.amendments) == (number, self.amendments_digest)

    @cached_property
    def standing(self) -> Accommodation:
        """What holds for the student all term."""
        return self.ruling(Accommodation) or Accommodation()

    @cached_property
    def lateness(self) -> Lateness:
        """How late the attempt that counts is, before slip days."""
        return self._lateness(self.counted)

    def _lateness(self, attempt: Attempt | None) -> Lateness:
        said, submitted = self.decision(Submitted), self.ruling(Submitted)
        if said and attempt and said.attempt not in (0, attempt.number):
            # It was about another attempt. It goes on only for a later one that has no time of its own.
            inherits = attempt.number > said.attempt and not attempt.student.submitted_at
            submitted = submitted if inherits else None
        latest = attempt is not None and attempt is self.attempts[-1]
        return measure(
            self.assignment,
            student=attempt.student if attempt else None,
            roster_time=(self.seat.roster_time or self.holder.roster_time) if latest else "",
            extension=self.ruling(Extension),
            submitted=submitted,
            standing_days=self.standing.extension_days,
        )

    @cached_property
    def excusal(self) -> str:
        """Why the assignment does not count for the student: "excused", "added", "dropped" or nothing."""
        if excuse := self.ruling(Excuse):
            return "excused" if excuse.excused else ""
        if self.counted:
            return ""
        added, due = self.standing.added, self.assignment.due
        if added and due and due <= added:
            return "added"
        return "dropped" if self.standing.dropped else ""

    @property
    def is_settled(self) -> bool:
        """Whether an excusal or a final score leaves nothing for the work or its lateness to decide."""
        return bool(self.excusal or self.ruling(Override))

    def basis(self, ruling: DecisionValue, brief: ResultSummary | None) -> DecisionContext:
        """Describes what a ruling rests on, given the result of the attempt that it is about."""
        content, score = "", None
        question = getattr(ruling, "question", "")
        if brief and (isinstance(ruling, Mark) or question in self.assignment.written):
            content = self._answer_digest(brief, question)
        elif brief:
            content = brief.inputs.get("submission", "")
            scores = [q.score for name, q in brief.result.questions.items() if question in ("", name)]
            score = round(sum(scores), 4)
        return DecisionContext(self.holder.id, content, score, len(self.attempts))

    def _answer_digest(self, brief: ResultSummary, question: str) -> str:
        """Changes when the answer does, and not when only the code or another answer does."""
        text = _section(brief.work.written, question, list(self.assignment.written))
        attempt = next((a for a in self.attempts if a.number == brief.attempt), None)
        if attempt is None or (text.strip() and not brief.work.documents and "![" not in text):
            return _digest(" ".join(text.split()))
        others = [digest for path, digest in attempt.files.items() if names.kind(path) != "module"]
        return _digest(" ".join(text.split()), *sorted(others))


def _section(text: str, question: str, questions: list[str]) -> str:
    """Returns what stands under a question's heading, or everything if the headings are not all there."""
    starts = {}
    for name in questions:
        if not (found := re.search(rf"(?im)^#+[ \t]*({name}\b|.*`{name}`).*$", text)):
            return text
        starts[name] = found
    if question not in starts:
        return text
    start = starts[question].end()
    return text[start : min((h.start() for h in starts.values() if h.start() >= start), default=len(text))]


def _digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode("utf-8", "replace")).hexdigest()[:20]
