"""One run of `mlcourse grade`."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

from ..course import Assignment
from ..course.suite import read_suite
from ..course.variants import read_variants
from ..course.versions import version_warnings
from ..course.work import Work
from ..errors import CourseError
from ..gradebook import Grade, Gradebook
from ..gradebook.adjustments import Directory, SheetEntry
from ..gradebook.sheet_import import Sheets, check_roster
from ..grading.versions import course_inputs, differences, submission_input
from ..grading.workers.cluster import WorkerSpec, grade_on_cluster
from ..grading.workers.machine import Confinement, machine_fault
from ..grading.workers.pool import grade_locally
from ..grading.workers.worker import Worker
from ..lms.downloads.download import discover
from ..lms.downloads.records import Download, Student
from ..policy.decisions import CLASS, Mark, Override, Release
from ..policy.inputs import GradeInputs
from ..policy.late import count_of
from ..policy.results import EarlierScore, Record, Result
from ..store.attempts import DamagedFile
from ..store.folder import Damaged
from ..store.history import History
from ..store.migration import LOST, assignment_of
from ..store.workspace import Workspace, workspace
from .keeping import keep_download, put_back_if_replaced_before, recover_lost_records, work_that_counts
from .outputs import update_later_assignments, write_outputs


@dataclass(frozen=True)
class Options:
    """The flags of `mlcourse grade`."""

    jobs: int = 1
    roster: Path | None = None
    adjustments: Path | Sequence[Path] | None = None
    release: bool | None = None  # None keeps what grading.yml or an earlier run says
    scheduler: str | None = None
    force: bool = False  # grade again although nothing has changed
    students: Sequence[str] = ()  # grade only these
    search: bool = True  # look for the line to change, and for a small case, in each failed question


@dataclass(frozen=True)
class Move:
    """A change in what the checks give one student."""

    student: str
    before: float
    after: float
    because: list[str]


@dataclass
class Summary:
    """What a run did."""

    rows: list[Grade] = field(default_factory=list)
    graded: int = 0
    unchanged: int = 0
    moves: list[Move] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    set_aside: int = 0  # files that went to no student
    released: bool = False


@dataclass(frozen=True)
class _Pending:
    """A submission that is waiting for its result."""

    case: GradeInputs
    student: Student
    work: Work
    inputs: dict[str, str]
    because: list[str]


Progress = Callable[[int, int], None]  # done, of how many


def grade_class(
    assignment: Assignment,
    path: Path | None,
    out: Path,
    options: Options,
    progress: Progress = lambda done, total: None,
) -> Summary:
    """Keeps the attempts in `path`, if one is given, grades what has changed, and writes every output."""
    read_suite(assignment)  # a fault in the course or the path stops the run before it writes anything
    read_variants(assignment)
    if path is None:
        if not (out / "staff" / "records").is_dir() and assignment_of(out) is None:
            raise CourseError(f"{out} holds no submissions yet. Give the PATH of a download after the id.")
    elif not path.exists():
        raise CourseError(f"{path} does not exist.")
    elif path.resolve().is_relative_to(out.resolve()):
        raise CourseError("The submissions are inside the output folder. Give --out a folder of its own.")
    with workspace(out) as space:
        download = discover(path, assignment, space.private, ignore=out) if path else None
        return _Batch(Gradebook(assignment, out), options, progress, space).run(download)


class _Batch:
    def __init__(self, book: Gradebook, options: Options, progress: Progress, space: Workspace):
        self._book = book
        self._assignment = book.assignment
        self._options = options
        self._progress = progress
        self._space = space
        self._inputs = course_inputs(book.assignment, book.assignment.course.seed)
        self._confinement = Confinement(book.assignment, space.temporary)
        self._history = History(book.ledger)
        self._summary = Summary(warnings=book.assignment.course.seed_warnings())
        self._summary.warnings += version_warnings(book.assignment.rules.versions)
        self._total = 0

    def run(self, download: Download | None) -> Summary:
        book, summary = self._book, self._summary
        self._check_records()
        sheets = self._take_in(download)
        cases = self._cases()
        self._total = len(cases)
        self._progress(0, self._total)
        book.ledger.set({"last run": datetime.now(UTC).isoformat()})  # from here, earlier exports are stale
        try:
            self._grade(pending for case in cases if (pending := self._pending(case)))
        finally:
            self._history.save()
        sheets.record()
        summary.released = book.released
        summary.rows = write_outputs(book, summary.warnings, everyone=not self._options.students)
        book.ledger.save_copy()
        summary.warnings += update_later_assignments(book)
        return summary

    def _check_records(self) -> None:
        """Names each damaged record. One of a later format stops the run, so that it is not replaced."""
        recover_lost_records(self._book)
        for student, attempts in self._book.ledger.attempts.items():
            path = self._book.store.record_path(student)
            try:
                self._book.brief(student)
            except Damaged:
                if attempts and attempts[-1].work != LOST:
                    self._summary.warnings.append(f"{path} was damaged, so {student} is graded again.")

    def _take_in(self, download: Download | None) -> Sheets:
        """Adds the download, the roster and the sheets to the ledger, once all are known to be sound."""
        book, options, warnings = self._book, self._options, self._summary.warnings
        seats, roster = check_roster(book, self._class_with(download), options.roster, warnings)
        given = [options.adjustments] if isinstance(options.adjustments, Path) else options.adjustments
        sheets = Sheets(book, seats.values(), given or (), warnings)
        # A score that was typed before this run is about the work and the result that staff could see.
        choosing = sheets.choosing_attempts()
        sheets.record(
            lambda entry: entry.student not in choosing and self._is_about_a_result(entry, download)
        )
        if download:
            warnings += keep_download(book, download, roster)
            self._summary.set_aside = len(download.set_aside)
        book.ledger.set(roster | {"course": str(self._assignment.course.root)})
        sheets.record(lambda entry: not isinstance(entry.ruling, Mark | Override))
        last = book.latest(CLASS, Release)
        if options.release is not None and (last is None or last.ruling != Release(options.release)):
            book.decide(CLASS, Release(options.release))
        return sheets

    def _class_with(self, download: Download | None) -> list[Student]:
        """Returns all who have handed something in, before or in this download."""
        students = {student.id: student for student in self._book.submitters()}
        arrived = {entry.student.id: entry.student for entry in download.entries} if download else {}
        if download and (absent := len(students.keys() - arrived.keys())):
            self._summary.warnings.append(
                f"Not in this download: {count_of(absent, 'earlier student')}. They keep their rows."
            )
        students |= arrived
        if len({id.casefold() for id in students}) < len(students):
            root = self._book.store.root
            raise CourseError(f"An id in the download differs only in case from one in {root}. Rename one.")
        return [student for _, student in sorted(students.items())]

    def _is_about_a_result(self, entry: SheetEntry, download: Download | None) -> bool:
        book = self._book
        if not isinstance(entry.ruling, Mark | Override) or entry.student not in book.seats:
            return False
        case = book.case(entry.student)
        return bool(case.counted and (download or book.store.record_path(case.holder.id).exists()))

    def _cases(self) -> list[GradeInputs]:
        """Returns a case for each submission that this run is about."""
        book = self._book
        seats = list(book.seats.values())
        if self._options.students:
            directory = Directory(seats)
            try:
                seats = [book.seats[directory.require(text)] for text in self._options.students]
            except ValueError as fault:
                raise CourseError(f"--student: {fault}") from None
        holders = dict.fromkeys(seat.shares or seat.id for seat in seats)
        return [case for id in holders if (case := book.case(id)).counted]

    def _pending(self, case: GradeInputs) -> _Pending | None:
        """Returns what must be graded, or None if the record stands or the work cannot be read."""
        assert case.counted
        store, id = self._book.store, case.seat.id
        if case.counted.work == LOST:
            self._summary.warnings.append(
                f"{store.record_path(id)} is damaged or gone, so {id} is held back."
            )
            return None
        try:
            work = work_that_counts(self._book, case)
        except DamagedFile as error:
            self._summary.warnings.append(str(error))
            return None
        student = replace(case.counted.student, group=case.counted.student.group or case.seat.group)
        inputs = submission_input(work) | self._inputs
        record = store.record(id)
        because = self._reasons_to_grade(record, inputs) if record else []
        if record is None or because:
            return _Pending(case, student, work, inputs, because)
        same = replace(
            record, student=student, work=work, attempt=case.counted.number, amendments=case.amendments_digest
        )
        if same != record:
            store.save(same)
        self._summary.unchanged += 1
        self._tick()
        return None

    def _reasons_to_grade(self, record: Record, inputs: dict[str, str]) -> list[str]:
        because = differences(record.inputs, inputs)
        if record.machine_fault:
            because.append("a fault of the machine")
        if self._confinement.is_better_than(record.result.confinement):
            because.append("confinement")
        result = record.result
        if not because and self._options.search and not result.searched and result.score < result.max_score:
            because.append("the search")
        return because or (["--force"] if self._options.force else [])

    def _grade(self, waiting: Iterator[_Pending]) -> None:
        if (first := next(waiting, None)) is None:
            return
        tasks = ((pending, pending.work) for pending in chain([first], waiting))
        (memo := self._space.private / "mistakes").mkdir()
        worker = Worker(self._assignment, self._assignment.course.seed, memo, self._space.temporary)
        worker.search = self._options.search
        level = worker.warm_up()
        if worker.faulty:
            self._summary.warnings.append(
                f"The reference itself fails {', '.join(worker.faulty)}. "
                f"Run `mlcourse verify {self._assignment.id}`."
            )
        if address := self._options.scheduler:
            order = WorkerSpec(self._assignment.id, worker.seed, self._inputs, level, search=worker.search)
            results = grade_on_cluster(address, order, tasks)
        else:
            results = grade_locally(worker, tasks, min(self._options.jobs, self._total))
        with contextlib.closing(results):
            for pending, result in results:
                self._keep(pending, result)
                self._summary.graded += 1
                self._tick()

    def _keep(self, pending: _Pending, result: Result) -> None:
        case, id = pending.case, pending.student.id
        assert case.counted
        if fault := machine_fault(result, self._space.temporary):
            self._summary.warnings.append(
                f"The machine failed while {id} was graded: {fault}. Put that right and run `grade` again."
            )
        history = self._history.of(id)
        if old := self._book.store.record(id):
            if not fault and put_back_if_replaced_before(self._book, case, old, result):
                return
            scores = {name: question.score for name, question in old.result.questions.items()}
            earlier = EarlierScore(old.graded_at, old.result.score, scores, pending.because, old.attempt)
            history = old.history if old.machine_fault else [*old.history, earlier]
            self._history.add(id, history)
            if scores != {name: question.score for name, question in result.questions.items()}:
                self._summary.moves.append(Move(id, old.result.score, result.score, pending.because))
        record = Record(
            student=pending.student,
            work=pending.work,
            result=result,
            graded_at=datetime.now(UTC),
            inputs=pending.inputs,
            history=history,
            attempt=case.counted.number,
            amendments=case.amendments_digest,
            machine_fault=fault,
        )
        self._book.store.save(record)

    def _tick(self) -> None:
        self._progress(self._summary.graded + self._summary.unchanged, self._total)
