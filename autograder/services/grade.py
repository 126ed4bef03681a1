"""One run of `mlcourse grade`."""

import contextlib
import logging
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import TypeVar

from ..course.suite import read_suite
from ..course.variants import read_variants
from ..course.versions import version_warnings
from ..db.file_store import DamagedFile
from ..errors import CourseError
from ..files import as_argument
from ..grading.workers.cluster import WorkerSpec, grade_on_cluster
from ..grading.workers.machine import Confinement, machine_fault
from ..grading.workers.pool import grade_locally
from ..grading.workers.worker import Job, Worker
from ..lms.downloads.download import discover
from ..lms.sheets.roster import read_roster
from ..policy.decisions import CLASS, Release
from ..policy.grade import Grade
from ..policy.results import Record, Result
from ..sandbox.launcher import require_level
from ..text import digest
from .decide import decide
from .gradebook import Gradebook
from .hand_in import store_download, take_in
from .opening import gradebook_for
from .outputs import write_outputs
from .results import Pending, ask_for_practice, pending, save_results, save_searches, unsearched
from .sheets.sheet_import import require_sound_sheets, take_adjustments, take_in_sheets
from .similarity import search_class
from .term_course import keep_files
from .workspace import Workspace, workspace

T = TypeVar("T")
Progress = Callable[[int, int], None]  # done, of how many
_SAVE_SECONDS = 0.25
_MEMO_SECONDS = 24 * 3600  # for which a run that began before an edit may still use its own
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    """The flags of `mlcourse grade`."""

    jobs: int = 1
    roster: Path | None = None
    adjustments: Sequence[Path] = ()
    release: bool | None = None  # None keeps what grading.yml or an earlier run says
    scheduler: str | None = None
    force: bool = False  # grade again although nothing has changed
    students: Sequence[str] = ()  # grade only these
    search: bool = True  # look for the line to change, and for a small case, in each failed question
    course: Path | None = None
    own_code: bool = False  # the work is the course's own, as in the demo, so it may run unconfined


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

    book: Gradebook
    rows: list[Grade] = field(default_factory=list)
    graded: int = 0
    unchanged: int = 0
    moves: list[Move] = field(default_factory=list)
    set_aside: int = 0  # files that went to no student
    matches: int = 0  # sets of similar work


def grade_class(
    id: str, path: Path | None, out: Path, options: Options, progress: Progress = lambda done, total: None
) -> Summary:
    """Keeps the attempts in `path`, if one is given, grades what has changed, and writes every output."""
    if path and not path.exists():
        raise CourseError(f"{path} does not exist.")
    if path and path.resolve().is_relative_to(out.resolve()):
        raise CourseError("The submissions are inside the output folder. Give --out a folder of its own.")
    book = gradebook_for(out, id, options.course, create=path is not None)
    term = book.term
    if term.read_only:
        raise CourseError(f"{term.folder} cannot be written to, so nothing can be graded into it.")
    if term.is_past and path:
        raise CourseError(
            f"The course has been rescheduled since the term in {term.folder}. Start a new term: give --out "
            "a folder inside a new one. For late work from the old term, give --course "
            f"{as_argument(term.staff / 'course')}."
        )
    read_suite(book.assignment)
    read_variants(book.assignment)
    for warning in version_warnings(book.assignment.rules.versions):
        log.warning(warning)
    with workspace(term.staff) as space:
        return _Run(book, options, progress, space).run(path)


class _Run:
    def __init__(self, book: Gradebook, options: Options, progress: Progress, space: Workspace):
        self._book = book
        self._options = options
        self._progress = progress
        self._space = space
        self._confinement = Confinement(book.assignment, space.temporary)
        self._summary = Summary(book)
        self._worker: Worker | None = None
        self._level = ""
        self._total = 0
        self._seen: set[tuple[str, int]] = set()
        self._ran: set[str] = set()
        self._kept: set[str] = set()

    def run(self, path: Path | None) -> Summary:
        book, summary = self._book, self._summary
        self._take_in(path)
        chosen = self._chosen()
        self._total = len(chosen)
        self._progress(0, self._total)
        keep_files(book.assignment, book.term.staff)
        write_outputs(book, only_withdraw=True)
        while self._grade(chosen):  # an attempt that proves empty gives way to the one before
            pass
        summary.graded, summary.unchanged = len(self._ran), len(self._kept - self._ran)
        ask_for_practice(book)
        waiting = unsearched(book) & {grade.result for grade in book.grades(chosen)}
        if self._options.search and waiting:
            write_outputs(book)
            self._search(waiting)
        summary.matches = len(search_class(book).leads)
        summary.rows = write_outputs(book, report=True)
        for other in book.term.books.values():
            if other is not book and any(a.id == book.assignment.id for a in book.term.earlier(other)):
                write_outputs(other)
        book.term.database.back_up()
        return summary

    def _take_in(self, path: Path | None) -> None:
        """Adds the download, the roster and the sheets to the term: all of them, or on any fault none."""
        book, options = self._book, self._options
        roster = read_roster(options.roster) if options.roster else None
        download = (
            discover(path, book.assignment, self._space.private, [book.out, book.term.staff])
            if path
            else None
        )
        arrivals = store_download(book, download) if download else {}
        with book.term.transaction():
            if download:  # what was typed before this run is about the work that staff could see
                take_adjustments(book, options.adjustments, before_download=True)
                self._summary.set_aside = len(download.set_aside)
            if download or roster:
                take_in(book, download, arrivals, roster)
            take_adjustments(book, options.adjustments)
            take_in_sheets(book.term)
            require_sound_sheets(book)
            if options.release is not None and (
                options.release != book.released or not book.latest(CLASS, Release)
            ):
                decide(book, CLASS, Release(options.release))

    def _chosen(self) -> list[str]:
        """Returns a student for each attempt that counts for somebody whom this run is about."""
        inputs = self._book.all_inputs()
        students = list(inputs)
        if self._options.students:
            directory = self._book.directory()
            try:
                students = [directory.require(text) for text in self._options.students]
            except ValueError as fault:
                raise CourseError(f"--student: {fault}") from None
        # A partner with an extension of their own may have another attempt count.
        counted = {
            (own.submitter.id, own.counted.number): id for id in students if (own := inputs[id]).counted
        }
        return list(counted.values())

    def _waiting(self, students: list[str]) -> Iterator[tuple[Pending, Job]]:
        """Yields the work that must run. Work whose code has a result already gets that."""
        book, known = self._book, []
        everyone = book.all_inputs()
        for inputs in (everyone[student] for student in students):
            if not inputs.counted or (key := (inputs.submitter.id, inputs.counted.number)) in self._seen:
                continue
            self._seen.add(key)
            try:
                one = pending(book, inputs, self._options.force, self._confinement.is_better_than)
            except DamagedFile as error:
                log.warning(error)
                continue
            if one and not one.known:
                yield one, Job(one.work, earlier=one.earlier)
                continue
            known += [(one, one.known, "")] if one and one.known else []
            self._kept.add(inputs.submitter.id)
            self._tick()
        save_results(book, known)

    def _grade(self, students: list[str]) -> bool:
        """Grades what has changed, and says whether there was anything new to look at."""
        before = len(self._seen)
        waiting = self._waiting(students)
        if first := next(waiting, None):
            self._run_all(chain([first], waiting), self._keep)
        return len(self._seen) > before

    def _keep(self, done: list[tuple[Pending, Result]]) -> None:
        faults = [machine_fault(result, self._space.temporary) for _, result in done]
        save_results(self._book, [(one, result, fault) for (one, result), fault in zip(done, faults)])
        for (one, result), fault in zip(done, faults):
            if fault:
                log.warning(
                    "The machine failed while %s was graded: %s. Put that right and run `grade` again.",
                    one.student,
                    fault,
                )
            scores = {name: question.score for name, question in result.questions.items()}
            if one.last and one.last.scores != scores:
                self._summary.moves.append(Move(one.student, one.last.score, result.score, one.because))
            self._ran.add(one.student)
        self._tick()

    def _search(self, results: set[int]) -> None:
        def keep(done: list[tuple[tuple[int, Record], Result]]) -> None:
            save_searches(self._book, [(id, Record(record.work, result)) for (id, record), result in done])

        records = self._book.records(sorted(results))
        self._run_all((((id, r), Job(r.work, r.result)) for id, r in records), keep)

    def _run_all(
        self, tasks: Iterator[tuple[T, Job]], keep: Callable[[list[tuple[T, Result]]], None]
    ) -> None:
        """Runs jobs on the workers, and hands the results to `keep` a few at a time."""
        worker, assignment = self._warm_worker(), self._book.assignment
        if address := self._options.scheduler:
            spec = WorkerSpec(assignment.id, worker.seed, self._book.course_inputs, self._level)
            results = grade_on_cluster(address, spec, tasks)
        else:
            results = grade_locally(worker, tasks, min(self._options.jobs, self._total))
        done, saved = [], 0.0
        with contextlib.closing(results):
            try:
                for pair in results:
                    done.append(pair)
                    if time.monotonic() - saved > _SAVE_SECONDS:
                        batch, done, saved = done, [], time.monotonic()
                        keep(batch)
            finally:
                keep(done)

    def _warm_worker(self) -> Worker:
        if self._worker is None:
            assignment = self._book.assignment
            worker = Worker(assignment, assignment.course.seed, self._memo(), self._space.temporary)
            self._level = worker.warm_up()
            if not self._options.own_code:
                require_level(self._level)
            if worker.faulty:
                log.warning(
                    "The reference itself fails %s. Run `mlcourse verify %s`.",
                    ", ".join(worker.faulty),
                    assignment.id,
                )
            self._worker = worker
        return self._worker

    def _memo(self) -> Path:
        """Returns the folder of the known mistakes' answers, which lasts until the course changes."""
        folder = self._book.out / "staff" / "mistakes"
        memo = folder / digest([self._book.course_inputs, version("mlcourse"), version("numpy")])
        for other in folder.glob("*"):
            if other != memo and time.time() - other.stat().st_mtime > _MEMO_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
        memo.mkdir(parents=True, exist_ok=True)
        return self._space.private if self._options.force else memo

    def _tick(self) -> None:
        self._progress(len(self._ran | self._kept), self._total)
