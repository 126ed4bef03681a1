"""Everything needed to run one assignment's checks on any code."""

import contextlib
import signal
import threading
import traceback
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from ..checkkit.protocol.rules import Code
from ..checkkit.trusted.course_files import with_files
from ..checkkit.trusted.notebooks.link import Deferred
from ..checkkit.trusted.notebooks.order import NotebookOutcomes, run_notebook
from ..checkkit.trusted.notebooks.process import NotebookProcess, NotebookTests
from ..checkkit.trusted.notebooks.running import GraderTimeOut
from ..checkkit.trusted.notebooks.surroundings import Surroundings
from ..checkkit.trusted.outcome import Outcome
from ..checkkit.trusted.runner import Check, begin_check, run_begun_check
from ..checkkit.trusted.spawn import Child
from ..checkkit.trusted.student_process import StudentProcess
from ..course import Assignment
from ..course.reference import among_files
from ..course.stubs import solution_source
from ..course.suite import read_suite
from ..sandbox.launcher import Sandbox
from .check_cache import CheckCache
from .reference import Reference

SEARCHED_WITHIN = 4  # seconds of the solution's cells: a question that is reached later is not searched


class CheckRunner:
    """Owns an assignment's checks, its reference and a sandbox. Close it when done.

    `answers` are the reference's, if already worked out, and `temporary` is where the sandbox goes.
    """

    def __init__(
        self,
        assignment: Assignment,
        seed: str,
        answers: dict[bytes, bytes] | None = None,
        temporary: Path | None = None,
    ) -> None:
        self.assignment, self.rules, self.seed = assignment, assignment.rules, seed
        self.suite = read_suite(assignment)
        self.reference = Reference(assignment, answers)
        self.solution = self.code(solution_source(assignment))
        self.faulty: dict[str, str] = {}  # checks that the reference fails, and why
        self.disturbed = False  # whether something outside killed a process, as when memory runs short
        self.check_cache = CheckCache()
        self.sandbox = Sandbox(assignment, temporary)
        # Students choose a stand-in's arguments, so it too runs confined and under limits.
        self._stand_in = StudentProcess(self.solution, self.rules, partial(self._launch, self.solution))
        self.notebook_tests: NotebookTests | None = None
        if assignment.is_notebook:
            surroundings = Surroundings(assignment.files | assignment.private_files)
            self.notebook_tests = NotebookTests(assignment.plan, surroundings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops every process, and removes the sandbox."""
        with contextlib.suppress(OSError):
            self._stand_in.stop()
        self.sandbox.close()
        if self.notebook_tests:
            self.notebook_tests.surroundings.close()

    def _launch(self, code: Code) -> Child:
        return with_files(self.sandbox.launch(code), self.sandbox.files, self.rules.files)

    def code(self, source: str) -> Code:
        """Makes a submission of one module from its source."""
        return Code(self.rules.notebook or f"{self.assignment.id}.py", source)

    def process(self, code: Code, stand_ins: Collection[str] = ()) -> StudentProcess:
        """Prepares a process for `code`, in which the reference answers for the functions `stand_ins`."""
        if self.notebook_tests:
            process = self.notebook_process(code)  # for a closer look, which must not wait on slow cells
            seconds = min(self.rules.cell_seconds, 2 * SEARCHED_WITHIN)
            process.rules = replace(self.rules, cell_seconds=seconds, notebook_seconds=2 * seconds)
            process.draws = False
            return process
        self._stand_in.slow.clear()
        return StudentProcess(
            code=code,
            rules=self.rules,
            launch=partial(self._launch, code),
            helper=self._stand_in if stand_ins else None,
            stand_ins=stand_ins,
        )

    def notebook_process(self, code: Code) -> NotebookProcess:
        """Prepares a process for the cells of a notebook."""
        assert self.notebook_tests
        tests = replace(self.notebook_tests, seed=self.seed)
        return NotebookProcess(code, self.rules, partial(self._launch, code), tests)

    def run(self, check: Check, process: StudentProcess, sealed: bool = False) -> Outcome:
        """Runs one check. A fault of the course is an outcome, and one of the machine raises OSError.

        `sealed` is as for `NotebookProcess.run_test`.
        """
        try:
            if check.test and isinstance(process, NotebookProcess):
                with _own_time_limit(max(60, 3 * self.rules.cell_seconds), GraderTimeOut):
                    outcome = process.run_test(check.test, sealed)
            else:
                outcome = self._run_on_module(check, process)
        except (OSError, Deferred):
            raise
        except (
            Exception,
            GraderTimeOut,
        ):  # a fault in describing one student's answer must not stop the class
            if check.test:
                process.stop()  # it may be in the middle of a call
            outcome = Outcome(
                check.name, check.title, check.hidden, "error", message=traceback.format_exc(-6)
            )
        self.disturbed |= process.killed or self._stand_in.killed
        self._stand_in.killed = False
        if outcome.status == "failed" and check.name in self.faulty:
            message = f"The reference itself fails this check.\n{self.faulty[check.name]}"
            return replace(outcome, status="error", message=message)
        return outcome

    def _run_on_module(self, check: Check, process: StudentProcess) -> Outcome:
        live = partial(run_begun_check, check, process, self.suite.parameters, self.seed, self.reference)
        begin_check(check, process)
        with (
            _own_time_limit(max(60, 6 * self.rules.hidden_seconds), RuntimeError),
            among_files(self.assignment),
        ):
            return self.check_cache.run(check, self.seed, process, live) if process.shares_checks else live()

    def run_notebook(self, code: Code) -> NotebookOutcomes:
        """Runs every test of an imported notebook."""
        checks = {check.name: check for group in self.suite.checks.values() for check in group}
        return run_notebook(
            [test for test in self.assignment.plan.tests if test.name in checks],
            partial(self.notebook_process, code),
            lambda process, test, sealed: self.run(checks[test.name], process, sealed),
        )

    def run_question(
        self, question: str, process: StudentProcess, hidden: bool | None = None
    ) -> list[Outcome]:
        """Runs a question's public checks, its hidden ones, or by default both in that order."""
        return [self.run(c, process) for c in self.suite.checks[question] if hidden in (None, c.hidden)]


@contextlib.contextmanager
def _own_time_limit(seconds: float, error: type[BaseException]) -> Iterator[None]:
    """Turns a check or reference that loops into a grader error, where the system has a CPU timer."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*details: object) -> None:
        raise error(f"The check itself ran for more than {seconds:g} s.")

    previous = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
