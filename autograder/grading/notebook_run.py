"""Runs a student's notebook through every question."""

from dataclasses import replace

from ..checkkit.protocol.rules import Code
from ..policy.results import QuestionOutcome
from .check_runner import CheckRunner
from .otter_runs import FileRun, OtterFiles


class NotebookRun:
    """One notebook's way through otter's test files. It has the members of `SubmissionRun`."""

    def __init__(self, runner: CheckRunner, files: OtterFiles, code: Code) -> None:
        self._runner, self._files, self._code = runner, files, code
        self.notes: list[str] = []
        self.counted: dict[str, FileRun] = {}
        self.plots: dict[str, list[str]] = {}  # PNGs in base64, by the question whose cells drew them

    def attempts(self) -> dict[str, QuestionOutcome]:
        """Grades every question. The tests run in the notebook's order, and otter then scores each file."""
        run = self._runner.run_notebook(self._code)
        self.notes = run.process.cell_notes()
        for cell, pictures in run.process.pictures.items():
            self.plots.setdefault(cell.question, []).extend(pictures)
        attempts = {}
        for question in self._runner.suite.checks:
            counted = self._files.run_with(question, lambda check: run.outcomes[check.name])
            self.counted[question], (first, *others) = counted, counted.outcomes
            checks = [replace(first, picture=self.plots.pop(question, [""])[-1]), *others]
            attempts[question] = QuestionOutcome(checks, [o for o in counted.outcomes if not o.hidden])
        return attempts
