"""An output folder, opened to read its grades and to record decisions."""

import base64
import getpass
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from ..course import Assignment
from ..errors import CourseError
from ..files import as_argument, write_atomic
from ..lms.downloads.records import Student
from ..policy.decisions import (
    CLASS,
    ChooseAttempt,
    ChooseFile,
    Correction,
    Decision,
    DecisionContext,
    DecisionValue,
    MatchSubmission,
    Release,
)
from ..policy.final_grade import Outset, final_grade, lateness_charged
from ..policy.grade import Grade
from ..policy.inputs import GradeInputs
from ..policy.validation import validate
from ..store.attempts import Attempt
from ..store.briefs import ResultSummary
from ..store.folder import Damaged, FileStamp, LaterFormat, Store, file_stamp
from ..store.ledger import Ledger, Slots
from ..store.migration import LOST, open_ledger
from .enrolment import Enrolment, enrol, give_submission
from .slip_days import EarlierAssignments

_ABOUT_THE_SUBMISSION = (ChooseAttempt, ChooseFile, Correction)


@dataclass(frozen=True)
class Proposal:
    """A decision that is about to be recorded."""

    student: str  # or `CLASS`
    ruling: DecisionValue
    expect: int | None = None  # the id of the slot's latest entry as the decider saw it; 0 for none
    attempt: int | None = None  # the one that the decider looked at, if perhaps not the one that counts
    withdraw: bool = False  # empties the ruling's slot instead


class Conflict(CourseError):
    """Somebody else decided first. `current` is their entry."""

    def __init__(self, current: Decision | None) -> None:
        super().__init__(f"{current.by if current else 'Somebody'} changed this in the meantime.")
        self.current = current


def current_user() -> str:
    """Returns the name that decisions are recorded under when nobody gives one."""
    try:
        return os.environ.get("MLCOURSE_USER") or getpass.getuser()
    except (OSError, KeyError):
        return "staff"


class Gradebook:
    """One assignment's grades. Threads may share it, and it sees what other processes add."""

    def __init__(self, assignment: Assignment, out: Path) -> None:
        """Opens the folder as it stands. `open_gradebook` also takes in what was typed in its sheets."""
        self.assignment = assignment
        self.store = Store(out)
        self.ledger: Ledger = open_ledger(out, assignment.id, assignment.course.root)
        self.earlier = EarlierAssignments(assignment, out, Gradebook)
        self._seats: tuple[object, dict[str, Enrolment]] = (None, {})
        self._wanted: tuple[int, dict[str, int]] = (0, {})
        self._briefs: dict[str, tuple[FileStamp, ResultSummary | None]] = {}

    def refresh(self) -> None:
        """Takes in what other processes have added. `grade`, `grades` and each decision do this first."""
        with self.ledger.lock:
            self.ledger.refresh()
            self.earlier.refresh()

    @property
    def source(self) -> str:
        """The kind of download that was last graded, such as "canvas" or "folder"."""
        return str(self.ledger.settings.get("source", "folder"))

    @property
    def released(self) -> bool:
        """Whether students may see their whole result."""
        decision = self.latest(CLASS, Release)
        if decision and isinstance(decision.ruling, Release):
            return decision.ruling.released
        return self.assignment.config.released

    @property
    def seats(self) -> dict[str, Enrolment]:
        """Everyone who has a row, by id and in its order."""
        with self.ledger.lock:
            if self._seats[0] is not self.ledger.class_version:
                seats = enrol(self.submitters(), self.roster(), [])
                for student, slots in self.ledger.slots.items():
                    decision = slots.get((MatchSubmission.kind, ""))
                    if decision and isinstance(decision.ruling, MatchSubmission):
                        give_submission(seats, student, decision.ruling.submission)
                self._seats = self.ledger.class_version, dict(sorted(seats.items()))
            return self._seats[1]

    def submitters(self) -> list[Student]:
        """Returns all who have an attempt, as their latest describes them."""
        attempts = sorted(self.ledger.attempts.items())
        return [own[-1].student if own else Student(id) for id, own in attempts]

    def roster(self) -> Path | None:
        """Returns a copy of the roster that was last given."""
        if not (content := self.ledger.settings.get("roster")):
            return None
        write_atomic(copy := self.store.root / "staff" / "roster.csv", base64.b64decode(content))
        return copy

    def case(self, student: str) -> GradeInputs:
        """Returns a student's attempts, or their group's, with the decisions about them."""
        with self.ledger.lock:
            seats, slots = self.seats, self.ledger.slots
            if student not in seats:
                raise CourseError(f"No student in {self.store.root} has the id '{student}'.")
            seat = seats[student]
            holder = seats[seat.shares] if seat.shares else seat
            return GradeInputs(
                assignment=self.assignment,
                seat=seat,
                holder=holder,
                attempts=self.ledger.attempts.get(holder.id, []),
                own=self._slots(seat),
                holders=self._slots(holder),
                for_class=dict(slots.get(CLASS, {})),
            )

    def _slots(self, seat: Enrolment) -> Slots:
        """Includes what was decided under another of their ids, which they had until they handed in."""
        slots = self.ledger.slots
        former = [id for id in seat.other_ids if id in slots and id not in self.seats]
        return {slot: entry for id in [*former, seat.id] for slot, entry in slots.get(id, {}).items()}

    def attempts(self, student: str) -> list[Attempt]:
        """Returns a student's attempts, oldest first. `store.vault` reads their files."""
        return self.case(student).attempts

    def grade(self, student: str) -> Grade:
        """Returns one student's grade as it stands now."""
        with self.ledger.lock:
            self.refresh()
            return self._grade(student)

    def grades(self, students: Iterable[str] | None = None) -> list[Grade]:
        """Returns the grades of `students` or of everyone, as they stand now."""
        with self.ledger.lock:
            self.refresh()
            return [self._grade(student) for student in (self.seats if students is None else students)]

    def _grade(self, student: str) -> Grade:
        case = self.case(student)
        brief, no_result = self._result(case)
        unreadable = [
            f"In {self.ledger.path}, {fault} is damaged or from a later release."
            for fault in self.ledger.faults(student, case.holder.id)
        ]
        slip_days, doubts = self.earlier.slip_days_left(case, self.source)
        if case.lateness.days and not case.is_settled:
            unreadable += doubts
        broken = self._broken(case.holder.id) if brief and brief.result.status == "grader error" else []
        outset = Outset(brief, no_result, broken, slip_days, unreadable)
        return final_grade(case, outset)

    def slip_days_wanted(self, student: str) -> int:
        """Returns the slip days that a student would spend here, if they had enough."""
        with self.ledger.lock:
            if self._wanted[0] != self.ledger.position:
                self._wanted = self.ledger.position, {}
            wanted = self._wanted[1]
            if student not in wanted:
                case = self.case(student)
                wanted[student] = lateness_charged(case, case.lateness.days).slip_days
            return wanted[student]

    def _result(self, case: GradeInputs) -> tuple[ResultSummary | None, str]:
        """Returns the result of the work that counts, or else why there is none."""
        if case.counted is None:
            return None, ""
        again = f"Run `mlcourse grade {self.assignment.id} --out {as_argument(self.store.root)}`."
        if case.counted.work == LOST:
            path = self.store.record_path(case.holder.id)
            return None, f"{path} is damaged or gone. Grade a download that holds this student's work."
        try:
            brief = self.brief(case.holder.id)
        except (Damaged, LaterFormat) as error:
            return None, str(error)
        if brief is None or not case.matches(brief):
            return None, f"Attempt {case.counted.number} has no result yet. {again}"
        scored = brief.result.questions
        for name, question in self.assignment.questions.items():
            if name not in scored or abs(scored[name].max_score - question.points) > 1e-6:
                return None, f"The points of {name} have changed since this was graded. {again}"
        return brief, ""

    def brief(self, submission: str) -> ResultSummary | None:
        """Returns the scores in a submission's record, which is read again only when it has changed."""
        stamp = file_stamp(self.store.record_path(submission))
        if submission not in self._briefs or self._briefs[submission][0] != stamp:
            self._briefs.pop(submission, None)
            self._briefs[submission] = stamp, self.store.brief(submission)
        return self._briefs[submission][1]

    def brief_seen(self, submission: str) -> ResultSummary | None:
        """Returns the scores that the last grade of a submission was made from."""
        return self._briefs.get(submission, (None, None))[1]

    def stamp_seen(self, submission: str) -> FileStamp:
        """Returns the stamp of the record that those scores were read from."""
        return self._briefs.get(submission, (None, None))[0]

    def positions(self) -> dict[str, int]:
        """Returns how far each ledger behind these grades has been read, by its path from this folder."""
        start = self.store.root.resolve()
        books = [self, *self.earlier.books.values()]
        return {os.path.relpath(book.store.root.resolve(), start): book.ledger.position for book in books}

    def _broken(self, submission: str) -> list[str]:
        if (record := self.store.record(submission)) is None:
            return list(self.assignment.questions)
        questions = record.result.questions.items()
        return [name for name, q in questions if any(check.status == "error" for check in q.outcome.checks)]

    def log(self, student: str | None = None, after: int = 0) -> list[Decision]:
        """Returns the entries with an id above `after`, oldest first: all, or those about one student."""
        with self.ledger.lock:
            self.ledger.refresh()
            return [d for d in self.ledger.log if d.id > after and student in (None, d.student)]

    def latest(self, student: str, kind: type[DecisionValue], key: str = "") -> Decision | None:
        """Returns a slot's latest entry, which may be a withdrawal. Its id is what `expect` takes."""
        return self.ledger.slots.get(student, {}).get((kind.kind, key))

    def decide(
        self, student: str, ruling: DecisionValue, by: str = "", why: str = "", expect: int | None = None
    ) -> Decision:
        """Records one decision. It is on disk when this returns."""
        return self.decide_all([Proposal(student, ruling, expect)], by, why)[0]

    def decide_all(self, proposals: Iterable[Proposal], by: str = "", why: str = "") -> list[Decision]:
        """Records all of the decisions or, on a `Conflict` or another `CourseError`, none."""
        with self.ledger.transaction():
            return self.ledger.append([self.draft(proposal, by, why) for proposal in proposals])

    def undo(self, ids: Iterable[int], by: str = "") -> list[Decision]:
        """Puts back what each of these entries replaced, with new entries. Each must be its slot's latest."""
        with self.ledger.transaction():
            return self.ledger.append([self._undoing(id, by or current_user()) for id in ids])

    def _undoing(self, id: int, by: str) -> Decision:
        log = self.ledger.log
        if (entry := next((d for d in reversed(log) if d.id == id), None)) is None:
            raise CourseError(f"The log has no decision {id}.")
        slot = [d for d in log if d.student == entry.student and (d.kind, d.key) == (entry.kind, entry.key)]
        standing = slot[:1]
        for later in slot[1:]:  # an entry that was undone counts as never made, so undoing can go on back
            if standing and later.undoes == standing[-1].id:
                standing.pop()
            else:
                standing.append(later)
        if entry is slot[-1]:
            earlier = slot[:-1]
        elif standing and entry is standing[-1]:
            earlier = standing[:-1]
        else:
            raise Conflict(slot[-1])
        before = earlier[-1] if earlier else replace(entry, ruling=None, why="")
        return replace(before, by=by, at=datetime.now(UTC), sheet="", undoes=id)

    def draft(self, proposal: Proposal, by: str = "", why: str = "") -> Decision:
        """Checks a proposal, and returns its entry for the log with what it rests on."""
        student, ruling = proposal.student, proposal.ruling
        case = None if student == CLASS or proposal.withdraw else self.case(student)
        if isinstance(ruling, _ABOUT_THE_SUBMISSION) and (seat := self.seats.get(student)) and seat.shares:
            student = seat.shares
        current = self.latest(student, type(ruling), ruling.key)
        if proposal.expect is not None and proposal.expect != (current.id if current else 0):
            raise Conflict(current)
        if not proposal.withdraw:
            validate(ruling, self.assignment, case, self.seats)
        attempt, basis = self._grounds(case, ruling, proposal.attempt) if case else (0, DecisionContext())
        return Decision(
            student=student,
            kind=ruling.kind,
            key=ruling.key,
            ruling=None if proposal.withdraw else ruling,
            by=by or current_user(),
            at=datetime.now(UTC),
            why=why,
            attempt=attempt,
            basis=basis,
        )

    def _grounds(
        self, case: GradeInputs, ruling: DecisionValue, attempt: int | None
    ) -> tuple[int, DecisionContext]:
        if isinstance(ruling, ChooseAttempt):
            attempt = ruling.number
        elif attempt is None:
            attempt = case.counted.number if case.counted else 0
        try:
            brief = self.brief(case.holder.id)
        except (Damaged, LaterFormat):
            brief = None
        return attempt, case.basis(ruling, brief if brief and brief.attempt == attempt else None)
