"""From a student's work to their result."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..checkkit.protocol.messages import UNREAD_FILE
from ..checkkit.trusted.student_process import UNLOADABLE
from ..course import Assignment
from ..course.work import Work
from ..policy.results import QuestionOutcome, QuestionResult, Result, Status
from .check_runner import CheckRunner
from .diagnosis.examiner import Examiner
from .diagnosis.hints import Mistakes
from .notebook_run import NotebookRun
from .otter_runs import OtterFiles
from .regrade import check_versions, public_checks_agree, still_standing
from .submission_run import SubmissionRun


class Grader(CheckRunner):
    """Grades submissions to one assignment. Graders that share the folder `memo` share known mistakes."""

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
        self._test_files = OtterFiles(self)
        self._versions = check_versions(assignment)
        self.examiner = Examiner(self)

    def close(self) -> None:
        """Stops every process, and removes the sandbox."""
        self.examiner.close()
        super().close()

    def reseed(self, seed: str) -> None:
        """Draws the hidden inputs from another seed, and forgets all that came from the last."""
        self.seed = seed
        self.reference.answers = {}
        self.reference.learning = True
        self.mistakes.known.clear()

    def warm_up(self, hidden: bool | None = None) -> dict[str, str]:
        """Computes the reference's answers, and returns the checks that the reference itself fails.

        With `hidden` false, it readies a grader that will only ever run public checks.
        """
        self.mistakes.hidden = hidden
        if self.assignment.is_notebook:
            outcomes = list(self.run_notebook(self.solution).outcomes.values())
        else:
            with self.process(self.solution) as process:
                outcomes = [o for name in self.suite.checks for o in self.run_question(name, process, hidden)]
        self.reference.learning = False
        self.faulty = {outcome.check: outcome.message for outcome in outcomes if not outcome.passed}
        return self.faulty

    def grade(self, work: Work, search: bool = False) -> Result:
        """Grades one submission. With `search`, it then looks for the cause of each failed question."""
        return self.grade_with_otter_results(work, search)[0]

    def regrade(self, work: Work, earlier: Result) -> Result:
        """Grades work again after an edit to the checks, running only the questions that it can affect."""
        if kept := still_standing(earlier, self._versions, self.rules):
            result = self.grade_with_otter_results(work, kept=kept)[0]
            if public_checks_agree(earlier, result):
                lost = any(q.score < q.max_score for name, q in result.questions.items() if name not in kept)
                return replace(result, searched=earlier.searched and not lost)
        return self.grade(work)

    def search(self, work: Work, result: Result) -> Result:
        """Adds the cause of each failed question to the result of `work`, which any grader may have given.

        It changes no score, and sets `searched`.
        """
        code = work.code or self.code("")
        if not self.assignment.is_notebook:
            return self.examiner.examine(code, result)
        functions = {n: q for n, q in result.questions.items() if self.rules.questions[n].functions}
        examined = self.examiner.examine(code, replace(result, questions=functions))
        return replace(examined, questions=result.questions | examined.questions)

    def grade_with_otter_results(
        self, work: Work, search: bool = False, kept: dict[str, QuestionResult] | None = None
    ) -> tuple[Result, Any]:
        """Grades one submission, and also returns otter's `GradingResults`, from which the scores come.

        The questions in `kept` are not run.
        """
        code, kept = work.code or self.code(""), kept or {}
        before = {name: question.outcome for name, question in kept.items()}
        for _ in range(2):  # once more if something outside killed a process
            self.disturbed = False
            run = (
                NotebookRun(self, self._test_files, code)
                if self.assignment.is_notebook
                else SubmissionRun(self, self._test_files, self.mistakes, code, before)
            )
            attempts = before | run.attempts()
            if not self.disturbed:
                break
        scores = self._test_files.results(run.counted)
        questions = {
            name: kept.get(name)
            or QuestionResult(
                title=question.title,
                score=round(float(scores.get_score(name)), 4),
                max_score=question.points,
                points={check.name: self.suite.points[check.name] for check in self.suite.checks[name]},
                outcome=attempts[name],
                version=self._versions.get(name, ""),
            )
            for name, question in self.assignment.questions.items()
        }
        result = Result(
            status=status_of(work, attempts, run.notes),
            questions=questions,
            notes=run.notes,
            confinement=self.sandbox.level,
            plots=run.plots if isinstance(run, NotebookRun) else {},
        )
        return self.search(work, result) if search else result, scores


def status_of(work: Work, attempts: dict[str, QuestionOutcome], notes: list[str]) -> Status:
    """Says how a submission as a whole has gone."""
    statuses = {outcome.status for attempt in attempts.values() for outcome in attempt.checks}
    if work.code is None:
        return "needs review"
    if not re.search(r"^[ \t]*[^\s#]", work.code.source, re.MULTILINE):
        return "empty"
    if "error" in statuses:
        return "grader error"
    if attempts and all(
        o.message.startswith(UNLOADABLE) for attempt in attempts.values() for o in attempt.checks
    ):
        return "needs review"
    if "passed" not in statuses and any(UNREAD_FILE in note for note in notes):
        return "needs review"
    return "untouched stub" if statuses == {"not started"} else "graded"
