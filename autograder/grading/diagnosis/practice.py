"""Judges the practice questions, which carry no points and so are left out of grading."""

from functools import cached_property

from ...checkkit.protocol.rules import Code
from ...policy.disclosure import practice_questions
from ...policy.results import QuestionOutcome
from ..check_runner import CheckRunner
from .hints import Mistakes


class Practice:
    """Starts a runner of its own when it is first needed. Close it when done."""

    def __init__(self, graded: CheckRunner) -> None:
        self._assignment, self._seed, self._names = (
            graded.assignment,
            graded.seed,
            practice_questions(graded.assignment),
        )

    @cached_property
    def _tools(self) -> tuple[CheckRunner, Mistakes]:
        assignment = self._assignment.with_practice().narrowed(*self._names)
        runner = CheckRunner(assignment, self._seed)
        return runner, Mistakes(runner)

    def verdicts(self, code: Code) -> dict[str, QuestionOutcome]:
        """Runs every check of each practice question on the student's own code."""
        if not self._names or self._assignment.is_notebook:
            return {}
        runner, mistakes = self._tools
        with runner.process(code) as process:
            outcomes = {name: runner.run_question(name, process) for name in runner.suite.checks}
        return {name: QuestionOutcome(own, [], mistakes.hints(name, own)) for name, own in outcomes.items()}

    def close(self) -> None:
        """Stops its runner, if it started one."""
        if "_tools" in vars(self):
            self._tools[0].close()
