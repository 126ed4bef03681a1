"""From a graded result to a final score."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ..course import Assignment
from ..errors import CourseError
from ..files import write_whole
from ..intake.records import Student
from ..store.folder import Store
from ..store.results import Record
from . import state
from .adjustments import Adjustment, blank_sheet, read_adjustments
from .cells import decimal, moment
from .enrolment import Enrolment, enrol
from .late import days_late, late_penalty
from .rows import Row

_ANY_DAY = datetime(2000, 1, 1, tzinfo=UTC)  # to count from, when all is given in days
_DAYS_FIX = "with no penalty yet: give days_late in the adjustments sheet."


@dataclass(frozen=True)
class Policy:
    assignment: Assignment
    store: Store
    seats: dict[str, Enrolment]
    adjustments: dict[str, Adjustment]
    warnings: list[str]

    @classmethod
    def load(
        cls,
        assignment: Assignment,
        students: list[Student],
        out: Path,
        roster: Path | None,
        sheet: Path | None,
    ) -> "Policy":
        """Reads the roster and the sheet, or those last given for `out`, and remembers them."""
        earlier, warnings = state.load(out, state.Sources) or state.Sources(), list[str]()
        default, copy = out / state.Sources.sheet, out / "staff" / "roster.csv"
        given, sheet = sheet, sheet or out / earlier.sheet
        if not given and sheet != default and not sheet.exists():
            raise CourseError(f"{sheet}, the adjustments of the last run, is gone. Give --adjustments again.")
        if roster is None and earlier.roster and not (roster := out / earlier.roster).exists():
            warnings.append(f"{roster} is gone, so its copy {copy} is the roster.")
            roster = copy
        if sheet.resolve() == default.resolve() and not sheet.exists():
            write_whole(sheet, blank_sheet(assignment))
        seats = enrol(students, roster, warnings)
        digest = state.digest(sheet)
        adjustments = read_adjustments(sheet, assignment, seats.values())
        for other in dict.fromkeys([default, out / earlier.sheet]):
            if other.is_file() and not other.samefile(sheet) and len(other.read_bytes().splitlines()) > 1:
                warnings.append(f"The entries in {other} do not count: the adjustments are in {sheet}.")
        if roster:
            write_whole(copy, roster.read_bytes())
        state.save(out, state.Sources(_place(roster, out) if roster else "", _place(sheet, out), digest))
        return cls(assignment, Store(out), seats, adjustments, warnings)

    def row(self, record: Record) -> Row:
        return self._row(self.seats[record.student.id], record)

    def absent_rows(self) -> list[Row]:
        """Those on the roster with no submission under their own id. Call it once the class is graded."""
        absent = [seat for seat in self.seats.values() if not seat.submitted]
        return [self._row(seat, self.store.record(seat.shares) if seat.shares else None) for seat in absent]

    def _row(self, seat: Enrolment, record: Record | None) -> Row:
        own = self._adjustment(seat)
        marks = self._marks(record) | own.questions
        raw = round(sum(mark or 0 for mark in marks.values()), 4)
        notes = [*seat.notes, *[f"Shares the submission of {seat.shares}."] * bool(seat.shares)]
        notes += [
            f"{q} set to {decimal(own.questions[q])}."
            for q in self.assignment.questions
            if q in own.questions
        ]
        if record:
            percent, lateness, unknown = self._lateness(record.student, seat, own)
            faults, status = _faults(record, own), str(record.result.status)
            notes += lateness
            attention = [*seat.attention, *record.student.flags, *record.work.flags, *faults, *unknown]
            written = self.assignment.config.written
            if unmarked := [name for name in written if written[name].points and marks[name] is None]:
                attention.append(f"Written marks are missing: {', '.join(unmarked)}.")
            held = bool(faults)
        else:
            percent, status, held = 0, "missing", seat.doubtful or own.extension is not None
            attention = seat.attention + ["Has an extension and no submission yet."] * (
                own.extension is not None
            )
        penalty = round(raw * percent / 100, 4)
        row = Row(
            *(seat.id, seat.name, marks, raw, penalty, round(raw - penalty, 4), self.assignment.max_score),
            *(status, notes, attention, seat.other_ids, held, seat.shares, seat.is_group),
        )
        return _settled(row, own, seat)

    def _adjustment(self, seat: Enrolment) -> Adjustment:
        """A member's own entries, over those for the submission they share. An excusal is personal."""
        own = self.adjustments.get(seat.id, Adjustment())
        group = self.adjustments.get(seat.shares, Adjustment())
        given = {name: value for name, value in vars(own).items() if value not in (None, [])}
        given |= {"excused": own.excused, "questions": group.questions | own.questions}
        return replace(group, **given)

    def _marks(self, record: Record | None) -> dict[str, float | None]:
        graded = record.result.questions if record else {}
        names = [*self.assignment.questions, *self.assignment.config.written]
        return {name: graded[name].score if name in graded else None for name in names}

    def _lateness(
        self, student: Student, seat: Enrolment, own: Adjustment
    ) -> tuple[float, list[str], list[str]]:
        """The penalty in percent, the notes on it, and the reasons to look."""
        assignment, zone = self.assignment, self.assignment.course.config.timezone
        start = (assignment.due or _ANY_DAY).astimezone(zone)
        due = (
            start + own.extension if isinstance(own.extension, timedelta) else own.extension or assignment.due
        )
        at: datetime | None = None
        doubts = [f"Late by an unknown length, {_DAYS_FIX}"] * student.late
        if isinstance(own.submitted, timedelta):
            at, due = start + own.submitted, due or start
        elif assignment.due or isinstance(own.extension, datetime):
            at = own.submitted or student.submitted_at
            if at is None and seat.roster_time:
                try:
                    at = moment(seat.roster_time, zone, needs_time=True)
                except ValueError:
                    doubts = [f"The roster's time, {seat.roster_time}, could not be read, {_DAYS_FIX}"]
        notes = []
        if isinstance(own.extension, datetime):
            notes.append(f"Extension to {own.extension.astimezone(zone):%Y-%m-%d %H:%M}.")
        elif own.extension:
            notes.append(f"Extension of {_days(own.extension / timedelta(days=1))}.")
        if at is None or due is None:
            return 0, notes, doubts
        percent = late_penalty(assignment, at, due)
        if days := days_late(assignment, at, due):
            notes.append(f"{_days(days)} late" + f", which costs {percent:g}%" * bool(percent) + ".")
        return percent, notes, []


def _faults(record: Record, own: Adjustment) -> list[str]:
    """Why the result cannot stand as a grade. Overriding the questions concerned settles it."""
    left = {
        name: q for name, q in record.result.questions.items() if name not in own.questions and q.max_score
    }
    if record.result.status == "needs review" and (left or not own.questions):
        return [record.work.problem or "The submission could not be graded."]
    broken = [name for name, q in left.items() if any(c.status == "error" for c in q.attempt.checks)]
    return [f"Grader error in {', '.join(broken)}."] if broken else []


def _settled(row: Row, own: Adjustment, seat: Enrolment) -> Row:
    """An excusal or a whole score is staff's last word, and leaves only doubts about who the student is."""
    reasons = [f"Reason: {reason}" for reason in own.reasons]
    if not own.excused and own.score is None:
        return replace(row, notes=row.notes + reasons)
    row = replace(row, penalty=0, held=False, attention=seat.attention if seat.submitted else [])
    if own.excused:
        return replace(row, score=None, status="excused", notes=seat.notes + reasons)
    return replace(row, score=own.score, notes=[*seat.notes, f"Score set to {decimal(own.score)}.", *reasons])


def _days(count: float) -> str:
    return f"{count:g} day" + "s" * (count != 1)


def _place(path: Path, out: Path) -> str:
    path, out = path.resolve(), out.resolve()
    return str(path.relative_to(out) if path.is_relative_to(out) else path)
