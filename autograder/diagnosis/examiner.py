"""The step after grading that looks closer at each failed question. It changes no score."""

import ast
import traceback
from dataclasses import replace

from ..checking.check_runner import CheckRunner
from ..checkkit.protocol.rules import Code
from ..checkkit.trusted.listing import Listing
from ..checkkit.trusted.observer import Observer
from ..checkkit.trusted.outcome import Outcome
from ..checkkit.trusted.remarks import remarks
from ..checkkit.trusted.small_case import CaseFinder
from ..store.diagnoses import Diagnosis, Explanation
from ..store.results import Attempt, Result
from .right_answers import RightAnswers
from .search import FailedQuestion, LineSearch

SECONDS = 40  # for one submission's searches. Only code that is very slow meets this limit


class Examiner:
    """Adds a `Diagnosis` to graded results. Close it when done."""

    def __init__(self, runner: CheckRunner) -> None:
        self._runner = runner
        self._right = RightAnswers(runner)

    def close(self) -> None:
        """Stops the processes that it keeps between submissions."""
        self._right.close()

    def examine(self, code: Code, result: Result, skipped: dict[str, str]) -> Result:
        """Returns `result` with its failed questions diagnosed. `skipped` is what loading `code` found."""
        attempts = {name: question.attempt for name, question in result.questions.items()}
        search = LineSearch(self._runner, self._right, SECONDS)
        questions = dict(result.questions)
        for name, attempt in attempts.items():
            if not self._runner.rules.questions[name].form_only:
                try:
                    found = self._diagnose(
                        FailedQuestion(name, code, {}, [], dict(skipped)), attempts, search
                    )
                except Exception:  # the score is settled, and no fault here may hold it up
                    found = Diagnosis(fault=traceback.format_exc(-6))
                questions[name] = replace(questions[name], attempt=replace(attempt, diagnosis=found))
        return replace(result, questions=questions, searched=True)

    def _diagnose(
        self, question: FailedQuestion, attempts: dict[str, Attempt], search: LineSearch
    ) -> Diagnosis:
        attempt = attempts[question.name]
        needs = [attempts.get(name) for name in self._runner.rules.questions[question.name].needs]
        found = Diagnosis()
        # Whether this part exists, and all that it says, must follow from the public checks alone.
        if _has_a_bug(attempt.public) and all(other and _all_pass(other.public) for other in needs):
            found = replace(
                found, public=self._explain(replace(question, outcomes=_by_check(attempt.public)))
            )
        # With no stand-in, a bug in a function that it builds on could pass for its own.
        if not _has_a_bug(attempt.checks) or not (
            attempt.stand_ins or all(map(_passed, filter(None, needs)))
        ):
            return found
        as_graded = replace(question, outcomes=_by_check(attempt.checks), stand_ins=attempt.stand_ins)
        enough = found.public != Explanation() and not attempt.stand_ins
        found = replace(found, full=found.public if enough else self._explain(as_graded))
        if not attempt.hints and all(outcome.status in ("passed", "failed") for outcome in attempt.checks):
            found = replace(found, lines=search.find(as_graded))
        return found

    def _explain(self, failed: FailedQuestion) -> Explanation:
        """Runs the student's own code, and never a candidate, so what it raises may be shown."""
        with failed.process(self._runner) as process:
            observer = Observer(process, failed.name, self._runner.run)
            checks = failed.observe(self._runner, observer)
            failures = [observed for observed in checks if observed.outcome.status == "failed"]
            first = min(failures, key=lambda observed: (observed.check.hidden, observed.size))
            said = remarks(Listing(failed.code), checks, first, observer.closely(first))
            if first.last is None:
                return Explanation(said)
            function = first.last.function
            definition = self._right.reference.function(function)
            finder = CaseFinder(observer, [right for _, right in self._right.observers(failed.name)])
            case = finder.find(
                first,
                valid=[call for observed in checks for call in observed.calls],
                parameters=self._runner.suite.parameters.get(function, []),
                docstring=(definition and ast.get_docstring(definition.node)) or "",
            )
            return Explanation(said, case.text if case else "")


def _by_check(outcomes: list[Outcome]) -> dict[str, Outcome]:
    return {outcome.check: outcome for outcome in outcomes}


def _has_a_bug(outcomes: list[Outcome]) -> bool:
    return any(outcome.status == "failed" for outcome in outcomes)


def _passed(attempt: Attempt) -> bool:
    return _all_pass(attempt.checks)


def _all_pass(outcomes: list[Outcome]) -> bool:
    return all(outcome.passed for outcome in outcomes)
