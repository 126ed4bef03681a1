"""One run of `mlcourse grade`."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path

from ..course import Assignment
from ..course.suite import read_suite
from ..course.variants import read_variants
from ..errors import CourseError
from ..gradebook import Policy, Row
from ..intake import discover, read_work
from ..intake.records import Entry, Student, Work
from ..store.folder import Run, Store
from ..store.inputs import course_inputs, differences, submission_input
from ..store.results import EarlierScore, Record, Result
from ..store.workspace import Workspace, workspace
from .cluster import Order, grade_on_cluster
from .outputs import write_outputs
from .pool import grade_locally
from .worker import Worker


@dataclass(frozen=True)
class Options:
    jobs: int = 1
    roster: Path | None = None
    adjustments: Path | None = None
    release: bool | None = None  # None keeps what grading.yml or an earlier run says
    scheduler: str | None = None


@dataclass(frozen=True)
class Move:
    student: str
    before: float
    after: float
    because: list[str]


@dataclass
class Summary:
    rows: list[Row] = field(default_factory=list)
    graded: int = 0
    unchanged: int = 0
    moves: list[Move] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    set_aside: int = 0  # files that went to no student
    released: bool = False


Progress = Callable[[int, int], None]  # done, of how many
Pending = tuple[Student, Work, dict[str, str]]


def grade_class(
    assignment: Assignment,
    path: Path,
    out: Path,
    options: Options,
    progress: Progress = lambda done, total: None,
) -> Summary:
    read_suite(assignment)  # a fault in the course or the path stops the run before it writes anything
    read_variants(assignment)
    if not path.exists():
        raise CourseError(f"{path} does not exist.")
    if path.resolve().is_relative_to(out.resolve()):
        raise CourseError("The submissions are inside the output folder. Give --out a folder of its own.")
    with workspace(out) as space:
        return _Batch(assignment, Store(out), options, progress, space).run(path)


class _Batch:
    def __init__(
        self, assignment: Assignment, store: Store, options: Options, progress: Progress, space: Workspace
    ):
        self._assignment, self._store, self._options = assignment, store, options
        self._progress, self._space = progress, space
        self._inputs = course_inputs(assignment, assignment.course.seed)
        self._summary = Summary(warnings=assignment.course.seed_warnings())

    def run(self, path: Path) -> Summary:
        assignment, store, options, summary = self._assignment, self._store, self._options, self._summary
        earlier = store.run()
        if earlier and earlier.assignment != assignment.id:
            raise CourseError(f"{store.root} holds grades for {earlier.assignment}. Choose another --out.")
        download = discover(path, assignment, self._space.private, ignore=store.root)
        entries = {entry.student.id: entry for entry in download.entries}
        kept = [
            r.student
            for name in (earlier.students if earlier else [])
            if name not in entries and (r := store.record(name))
        ]
        if kept:
            summary.warnings.append(
                f"{len(kept)} students from earlier runs are not in {path}. They keep their rows."
            )
        students = sorted(
            [*(entry.student for entry in entries.values()), *kept], key=lambda student: student.id
        )
        if len({student.id.casefold() for student in students}) < len(students):
            raise CourseError(f"An id in {path} differs only in case from one in {store.root}. Rename one.")
        policy = Policy.load(assignment, students, store.root, options.roster, options.adjustments)
        summary.warnings += policy.warnings
        summary.set_aside = len(download.set_aside)
        asked = earlier.released if earlier and options.release is None else bool(options.release)
        summary.released = asked or (assignment.config.released and options.release is None)
        run = Run(assignment.id, download.source, [s.id for s in students], asked, download.set_aside)
        store.save_run(run)
        self._total = len(students)
        self._progress(0, self._total)
        self._grade(self._pending(students, entries))
        summary.rows = write_outputs(assignment, store, run, policy, summary.released, summary.warnings)
        return summary

    def _pending(self, students: list[Student], entries: dict[str, Entry]) -> Iterator[tuple[Pending, Work]]:
        for student in students:
            record = self._store.record(student.id)
            work = (
                record.work
                if record and student.id not in entries
                else read_work(entries[student.id].files, self._assignment)
            )
            inputs = submission_input(work) | self._inputs
            if record is None or differences(record.inputs, inputs):
                yield (student, work, inputs), work
                continue
            if (record.student, record.work) != (student, work):
                self._store.save(replace(record, student=student, work=work))
            self._summary.unchanged += 1
            self._tick()

    def _grade(self, tasks: Iterator[tuple[Pending, Work]]) -> None:
        if (first := next(tasks, None)) is None:
            return
        tasks = chain([first], tasks)
        (memo := self._space.private / "mistakes").mkdir()
        worker = Worker(self._assignment, self._assignment.course.seed, memo, self._space.temporary)
        level = worker.warm_up()
        if worker.faulty:
            self._summary.warnings.append(
                f"The reference itself fails {', '.join(worker.faulty)}. "
                f"Run `mlcourse verify {self._assignment.id}`."
            )
        if address := self._options.scheduler:
            results = grade_on_cluster(
                address, Order(self._assignment.id, worker.seed, self._inputs, level), tasks
            )
        else:
            results = grade_locally(worker, tasks, min(self._options.jobs, self._total))
        with contextlib.closing(results):
            for pending, result in results:
                self._keep(*pending, result)

    def _keep(self, student: Student, work: Work, inputs: dict[str, str], result: Result) -> None:
        history = []
        if old := self._store.record(student.id):
            because = differences(old.inputs, inputs)
            scores = {name: question.score for name, question in old.result.questions.items()}
            history = [*old.history, EarlierScore(old.graded_at, old.result.score, scores, because)]
            if scores != {name: question.score for name, question in result.questions.items()}:
                self._summary.moves.append(Move(student.id, old.result.score, result.score, because))
        self._store.save(Record(student, work, result, datetime.now(UTC), inputs, history))
        self._summary.graded += 1
        self._tick()

    def _tick(self) -> None:
        self._progress(self._summary.graded + self._summary.unchanged, self._total)
