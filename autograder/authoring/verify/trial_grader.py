"""A grader that can watch a module's answers, and spare checks whose outcome is already known."""

import ast
from collections.abc import Collection
from typing import Any

from ...checkkit.protocol.calls import Call
from ...checkkit.trusted.evidence import summarise
from ...checkkit.trusted.outcome import Evidence, Outcome
from ...checkkit.trusted.runner import Check
from ...checkkit.trusted.student_process import StudentProcess
from ...course import Assignment
from ...course.stubs import definitions
from ...grading.grader import Grader


class TrialGrader(Grader):
    """A check that is in `settled` is not run, and has that outcome."""

    def __init__(self, assignment: Assignment, seed: str) -> None:
        super().__init__(assignment, seed)
        self.settled: dict[str, Outcome] = {}

    def run(self, check: Check, process: StudentProcess, sealed: bool = False) -> Outcome:
        """Runs one check, unless it is settled."""
        return self.settled.get(check.name) or super().run(check, process, sealed)

    def try_question(
        self, question: str, source: str, hidden: bool | None = None
    ) -> tuple[list[Outcome], list[Any]]:
        """Runs a question's checks on a module, and also returns what it answered to each call."""
        answers = []
        with self.process(self.code(source)) as process:
            perform = process.call

            def watched(call: Call) -> Any:
                answers.append(perform(call))
                return answers[-1]

            process.call = watched  # type: ignore[method-assign]
            return self.run_question(question, process, hidden), answers

    def out_of_reach(self, function: str) -> list[str]:
        """Lists the short answers and open tasks whose reference code never leads to `function`."""
        source = self.solution.source
        return [
            name
            for name in self.suite.checks
            if self.rules.questions[name].form_only
            and function.partition(".")[0] not in _reached(source, self.rules.questions[name].functions)
        ]


def in_brief(answers: list[Any]) -> list[Evidence]:
    """Reduces answers to a form in which equal ones compare equal, whether lists or arrays."""
    return [summarise("", answer) for answer in answers]


def _reached(source: str, functions: Collection[str]) -> set[str]:
    defined = definitions(ast.parse(source))
    reached: set[str] = set()
    names = {function.partition(".")[0] for function in functions}
    while names := (names & defined.keys()) - reached:
        reached |= names
        names = {node.id for name in names for node in ast.walk(defined[name]) if isinstance(node, ast.Name)}
    return reached
