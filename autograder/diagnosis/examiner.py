"""The step after grading that looks closer at each failed question. It changes no score."""

import ast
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
            rules = self._runner.rules.questions[name]
            if rules.form_only:
                continue
            needs = [attempts[other] for other in rules.needs if other in attempts]
            own_code = FailedQuestion(name, code, _by_check(attempt.public), [], skipped)
            as_graded = FailedQuestion(name, code, _by_check(attempt.checks), attempt.stand_ins, skipped)
            found = Diagnosis()
            # Whether this part exists, and all that it says, must follow from the public checks alone.
            if _has_a_bug(attempt.public) and all(o.passed for other in needs for o in other.public):
                found = replace(found, public=self._explain(own_code))
            if _has_a_bug(attempt.checks) and (attempt.stand_ins or all(map(_passed, needs))):
                same = found.public != Explanation() and not attempt.stand_ins
                found = replace(found, full=found.public if same else self._explain(as_graded))
                if not attempt.hints and all(o.status in ("passed", "failed") for o in attempt.checks):
                    found = replace(found, lines=search.find(as_graded))
            questions[name] = replace(questions[name], attempt=replace(attempt, diagnosis=found))
        return replace(result, questions=questions)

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
    return all(outcome.passed for outcome in attempt.checks)
