"""From a student's work to their result."""

import re
from functools import cached_property
from pathlib import Path

from ..checking.check_runner import CheckRunner
from ..checkkit.protocol.rules import Code
from ..course import Assignment
from ..diagnosis.hints import Mistakes
from ..intake.records import Work
from ..store.results import Attempt, QuestionResult, Result, Status
from .scoring import Scorer
from .submission_run import SubmissionRun


class Grader(CheckRunner):
    def __init__(
        self,
        assignment: Assignment,
        seed: str,
        answers: dict[bytes, bytes] | None = None,
        memo: Path | None = None,
        temporary: Path | None = None,
    ) -> None:
        super().__init__(assignment, seed, answers, temporary)
        self.mistakes = Mistakes(self, memo)

    @cached_property
    def scorer(self) -> Scorer:
        """Made on first use: otter takes memory that a small container needs while student code runs."""
        return Scorer(self.suite)

    def reseed(self, seed: str) -> None:
        self.seed, self.reference.answers, self.reference.learning = seed, {}, True
        self.mistakes.known.clear()

    def warm_up(self) -> dict[str, str]:
        """Computes the reference's answers, and returns the checks that the reference itself fails."""
        with self.process(self.solution) as process:
            outcomes = [o for question in self.suite.checks for o in self.run_question(question, process)]
        self.reference.learning = False
        self.faulty = {outcome.check: outcome.message for outcome in outcomes if not outcome.passed}
        return self.faulty

    def grade(self, work: Work) -> Result:
        code = work.code or Code(f"{self.assignment.id}.py", "")
        for _ in range(2):
            self.disturbed = False
            run = SubmissionRun(self, self.mistakes, code)
            attempts = run.attempts()
            if not self.disturbed:
                break
        return self.result(attempts, _status(work, attempts), run.notes)

    def result(self, attempts: dict[str, Attempt], status: Status, notes: list[str]) -> Result:
        scores = self.scorer(attempts)
        questions = {
            name: QuestionResult(
                title=question.title,
                score=round(float(scores.get_score(name)), 4),
                max_score=question.points,
                points={check.name: self.suite.points[check.name] for check in self.suite.checks[name]},
                attempt=attempts[name],
            )
            for name, question in self.assignment.questions.items()
        }
        return Result(status, questions, notes, self.sandbox.level)


def _status(work: Work, attempts: dict[str, Attempt]) -> Status:
    statuses = {outcome.status for attempt in attempts.values() for outcome in attempt.checks}
    if work.code is None:
        return "needs review"
    if not re.search(r"^[ \t]*[^\s#]", work.code.source, re.MULTILINE):
        return "empty"
    if "error" in statuses:
        return "grader error"
    return "untouched stub" if statuses == {"not started"} else "graded"
