"""The step after grading that looks closer at each failed question. It changes no score."""

import ast
import traceback
from dataclasses import replace

from ...checkkit.protocol.rules import Code
from ...checkkit.trusted.listing import Listing
from ...checkkit.trusted.observer import ObservedCheck, Observer
from ...checkkit.trusted.outcome import Outcome
from ...checkkit.trusted.remarks import remarks
from ...checkkit.trusted.small_case import CaseFinder, SmallCase
from ...policy.diagnoses import Diagnosis, Explanation
from ...policy.results import QuestionOutcome, Result
from ..check_runner import CheckRunner
from .right_answers import RightAnswers
from .search import FailedQuestion, LineSearch

# Last resorts for one submission, which only very slow code meets.
SEARCH_SECONDS = 40
EXPLAINING_SECONDS = 10  # for what shows before release, and again for the rest


class Examiner:
    """Adds a `Diagnosis` to graded results. Close it when done."""

    def __init__(self, runner: CheckRunner) -> None:
        self._runner = runner
        self._right = RightAnswers(runner)

    def close(self) -> None:
        """Stops the processes that it keeps between submissions."""
        self._right.close()

    def examine(self, code: Code, result: Result) -> Result:
        """Returns `result` with its failed questions diagnosed."""
        skipped: dict[str, str] = {}  # filled in by the first process that loads the code
        attempts = {name: question.outcome for name, question in result.questions.items()}
        examination = _Examination(self._runner, self._right, attempts)
        questions = dict(result.questions)
        for name, attempt in attempts.items():
            if not self._runner.rules.questions[name].form_only:
                found = examination.diagnose(FailedQuestion(name, code, {}, [], skipped))
                questions[name] = replace(questions[name], outcome=replace(attempt, diagnosis=found))
        return replace(result, questions=questions, searched=True)


class _Examination:
    """One submission's. Whether a public explanation exists, and what it says, follows from public checks."""

    def __init__(
        self, runner: CheckRunner, right: RightAnswers, attempts: dict[str, QuestionOutcome]
    ) -> None:
        self._runner, self._attempts = runner, attempts
        self._public, self._full = _Explainer(runner, right), _Explainer(runner, right)
        self._search = LineSearch(runner, right, SEARCH_SECONDS)

    def diagnose(self, question: FailedQuestion) -> Diagnosis:
        attempt = self._attempts[question.name]
        needs = [self._attempts.get(name) for name in self._runner.rules.questions[question.name].needs]
        # With no stand-in, a bug in a function that it builds on could pass for its own.
        own_in_public = all(other and _all_pass(other.public) for other in needs)
        own_as_graded = bool(attempt.stand_ins) or all(_all_pass(other.checks) for other in needs if other)
        found = Diagnosis()
        try:
            if own_in_public and _has_a_bug(attempt.public):
                found = Diagnosis(self._public.explain(replace(question, outcomes=_by_check(attempt.public))))
            if own_as_graded and _has_a_bug(attempt.checks):
                graded = replace(question, outcomes=_by_check(attempt.checks), stand_ins=attempt.stand_ins)
                enough = found.public != Explanation() and not attempt.stand_ins
                found = replace(found, full=found.public if enough else self._full.explain(graded))
                if not attempt.hints and all(o.status in ("passed", "failed") for o in attempt.checks):
                    found = replace(found, lines=self._search.find(graded))
        except Exception:  # the score is settled, and no fault here may hold it up
            found = replace(found, fault=traceback.format_exc(-6))
        return found


class _Explainer:
    """Runs the student's own code, and never a candidate, so what it raises may be shown."""

    def __init__(self, runner: CheckRunner, right: RightAnswers) -> None:
        self._runner, self._right = runner, right
        self._seconds = float(EXPLAINING_SECONDS)

    def explain(self, failed: FailedQuestion) -> Explanation:
        if self._seconds <= 0:
            return Explanation()
        with failed.process(self._runner) as process:
            observer = Observer(process, failed.name, self._runner.run)
            checks = failed.observe(self._runner, observer)
            failures = [observed for observed in checks if observed.outcome.status == "failed"]
            first = min(failures, key=lambda observed: (observed.check.hidden, observed.size))
            said = remarks(Listing(failed.code), checks, first, observer.closely(first))
            case = self._small_case(observer, checks, first)
            self._seconds -= process.seconds_spent
        return Explanation(said, case.text if case else "")

    def _small_case(
        self, observer: Observer, checks: list[ObservedCheck], first: ObservedCheck
    ) -> SmallCase | None:
        if first.last is None:
            return None
        definition = self._right.reference.function(first.last.function)
        return CaseFinder(observer, [right for _, right in self._right.observers(observer.question)]).find(
            first,
            valid=[call for observed in checks for call in observed.calls],
            parameters=self._runner.suite.parameters.get(first.last.function, []),
            docstring=(definition and ast.get_docstring(definition.node)) or "",
        )


def _by_check(outcomes: list[Outcome]) -> dict[str, Outcome]:
    return {outcome.check: outcome for outcome in outcomes}


def _has_a_bug(outcomes: list[Outcome]) -> bool:
    return any(outcome.status == "failed" for outcome in outcomes)


def _all_pass(outcomes: list[Outcome]) -> bool:
    return all(outcome.passed for outcome in outcomes)
