"""Has otter run its test files, whose cases call the checks through the `student` proxy."""

import copy
import importlib
import importlib.util
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from types import ModuleType
from typing import Any

from ..checkkit.trusted.outcome import Outcome
from ..checkkit.trusted.runner import Check
from ..checkkit.trusted.student_process import StudentProcess
from .check_runner import CheckRunner
from .otter_files import otter_test_files


@dataclass
class OtterStudent:
    """What an otter case is handed as `student`: the way to check it, and how its checks have gone."""

    run: Callable[[Check], Outcome]
    outcomes: list[Outcome] = field(default_factory=list)


@dataclass(frozen=True)
class FileRun:
    """Some of a test file's cases, as run: the outcome of each check, and otter's result for its case."""

    outcomes: list[Outcome]
    cases: list[Any]

    def __add__(self, other: "FileRun") -> "FileRun":
        return FileRun(self.outcomes + other.outcomes, self.cases + other.cases)

    @property
    def passed(self) -> bool:
        """Tells whether every case passed."""
        return all(case.passed for case in self.cases)

    @property
    def score(self) -> float:
        """Adds up the points of the cases that passed, and the share that a measure earns of the others."""
        shares = [1 if case.passed else outcome.credit for case, outcome in zip(self.cases, self.outcomes)]
        return round(sum(share * float(case.test_case.points) for case, share in zip(self.cases, shares)), 9)


class _MachineFault(BaseException):
    """Carries an error past otter, which would count any `Exception` as the student's failure."""


class OtterFiles:
    """An assignment's test files, as otter has parsed them."""

    def __init__(self, runner: CheckRunner) -> None:
        self._runner = runner
        self._otter = _import_test_files()
        self._files = {
            question: self._otter.ExceptionTestFile.from_string(text, f"tests/{question}.py")
            for question, text in otter_test_files(runner.suite).items()
        }
        self._checks = {
            check.name: partial(self._call, check)
            for group in runner.suite.checks.values()
            for check in group
        }

    def run(self, question: str, process: StudentProcess, hidden: bool | None = None) -> FileRun:
        """Runs a question's public cases, its hidden ones, or by default the whole file."""
        return self.run_with(question, lambda check: self._runner.run(check, process), hidden)

    def run_with(self, question: str, run: Callable[[Check], Outcome], hidden: bool | None = None) -> FileRun:
        """Does as `run`, with a function that gives each check's outcome."""
        file, student = copy.copy(self._files[question]), OtterStudent(run)
        file.test_cases = [case for case in file.test_cases if hidden in (None, case.hidden)]
        try:
            file.run({"student": student, "checks": self._checks})
        except _MachineFault as fault:
            raise fault.args[0] from None
        return FileRun(student.outcomes, file.test_case_results)

    def _call(self, check: Check, student: OtterStudent) -> None:
        try:
            outcome = student.run(check)
        except Exception as error:
            raise _MachineFault(error) from None
        student.outcomes.append(outcome)
        if not outcome.passed:
            raise AssertionError(outcome.status)  # otter's summary must hold nothing of a hidden check

    def results(self, runs: dict[str, FileRun]) -> Any:
        """Makes otter's `GradingResults` from the run that counts for each question."""
        files = []
        for question, run in runs.items():
            file = copy.copy(self._files[question])
            file.test_case_results = run.cases
            if any(outcome.credit for outcome in run.outcomes):  # otter's cases are pass or fail
                file.update_score(run.score)
            files.append(file)
        return self._otter.GradingResults(files)


def _import_test_files() -> ModuleType:
    """Imports `otter.test_files`, and puts off the rest of otter until something uses it.

    Otter's own `__init__` loads pandas and nbconvert. That is five sixths of its start-up, and memory
    that a small container needs for the student.
    """
    if "otter" not in sys.modules and (spec := importlib.util.find_spec("otter")):
        package = sys.modules["otter"] = importlib.util.module_from_spec(spec)

        def finish_importing(name: str) -> Any:
            if name not in ("api", "logs", "Notebook", "__version__", "__all__"):
                raise AttributeError(name)
            del package.__getattr__
            return getattr(importlib.reload(package), name)

        vars(package)["__getattr__"] = finish_importing
    return importlib.import_module("otter.test_files")
