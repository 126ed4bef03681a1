"""The step after grading that looks closer at each failed question. It changes no score."""

import contextlib
import traceback
from dataclasses import replace

from ...checkkit.protocol.rules import Code
from ...checkkit.trusted.listing import Listing
from ...checkkit.trusted.observer import ObservedCheck
from ...checkkit.trusted.outcome import Outcome
from ...checkkit.trusted.remarks import remarks, whereabouts
from ...checkkit.trusted.small_case import CaseFinder
from ...policy.diagnoses import Diagnosis, Explanation
from ...policy.results import QuestionOutcome, Result
from ..check_runner import CheckRunner
from .practice import Practice
from .right_answers import RightAnswers
from .search import LineSearch
from .watch import FailedQuestion, Watch, culprit, failures

# Last resorts for one submission, which only very slow code meets.
SEARCH_SECONDS = 40
EXPLAINING_SECONDS = 10  # for what shows before release, and again for the rest


class Examiner:
    """Adds a `Diagnosis` to graded results. Close it when done."""

    def __init__(self, runner: CheckRunner) -> None:
        self._runner = runner
        self._right = RightAnswers(runner)
        self._practice = Practice(runner)

    def close(self) -> None:
        """Stops the processes that it keeps between submissions."""
        self._right.close()
        self._practice.close()

    def examine(self, code: Code, result: Result, public_only: bool = False) -> Result:
        """Returns `result` with its failed questions diagnosed, and practice judged if it wants that.

        With `public_only` it finds only what shows before release, and runs no hidden check.
        """
        if result.wants_practice:
            result = replace(result, practice=self._practice.verdicts(code), wants_practice=False)
            if result.searched:
                return result
        attempts = {name: question.outcome for name, question in result.questions.items()}
        examination = _Examination(self._runner, self._right, code, attempts)
        questions = dict(result.questions)
        for name, attempt in attempts.items():
            is_open = attempt.diagnosis == Diagnosis()  # a regrade keeps that of a question that it spares
            if (
                is_open
                and not self._runner.rules.questions[name].form_only
                and result.status
                in (
                    "graded",
                    "grader error",
                )
            ):
                found = examination.diagnose(name, public_only)
                questions[name] = replace(questions[name], outcome=replace(attempt, diagnosis=found))
        return replace(result, questions=questions, searched=True)


class _Examination:
    """One submission's. Whether a public explanation exists, and what it says, follows from public checks."""

    def __init__(
        self, runner: CheckRunner, right: RightAnswers, code: Code, attempts: dict[str, QuestionOutcome]
    ) -> None:
        self._runner, self._right, self._listing, self._attempts = runner, right, Listing(code), attempts
        self._public, self._full = _Explainer(runner, right), _Explainer(runner, right)
        self._search = LineSearch(runner, right, SEARCH_SECONDS)
        self._skipped: dict[str, str] = {}  # filled in by the first process that loads the code

    def diagnose(self, name: str, public_only: bool) -> Diagnosis:
        attempt = self._attempts[name]
        needs = [self._attempts.get(other) for other in self._runner.rules.questions[name].needs]
        # With no stand-in, a bug in a function that it builds on could pass for its own.
        own_in_public = all(other and _all_pass(other.public) for other in needs)
        own_as_graded = bool(attempt.stand_ins) or all(_all_pass(other.checks) for other in needs if other)
        public = FailedQuestion(name, self._listing, _by_check(attempt.public), [], self._skipped)
        elsewhere = [o for other, one in self._attempts.items() if other != name for o in one.checks]
        broken = frozenset(culprit(outcome) for outcome in elsewhere if outcome.status == "failed")
        passed = [
            one.checks for one in self._attempts.values() if _all_pass(one.checks) and not one.stand_ins
        ]
        sound = frozenset(function for checks in passed for o in checks for function in o.functions)
        graded = replace(
            public,
            outcomes=_by_check(attempt.checks),
            stand_ins=attempt.stand_ins,
            broken=broken,
            sound=sound,
        )
        found = Diagnosis()
        try:
            with contextlib.ExitStack() as stack:
                # The public explanation is finished before this process meets a hidden input or a candidate.
                watch = stack.enter_context(Watch(self._runner, self._right, public))
                if _has_a_bug(attempt.public) and own_in_public:
                    found = Diagnosis(self._public.explain(public, watch))
                if own_as_graded and _has_a_bug(attempt.checks) and not public_only:
                    if attempt.stand_ins:
                        watch.observer.process.stop()
                        watch = stack.enter_context(Watch(self._runner, self._right, graded))
                    enough = (found.public.remarks or found.public.small_case) and not attempt.stand_ins
                    found = replace(found, full=found.public if enough else self._full.explain(graded, watch))
                    if all(outcome.status != "error" for outcome in attempt.checks):
                        found = replace(found, lines=self._search.find(graded, watch))
        except Exception:  # the score is settled, and no fault here may hold it up
            found = replace(found, fault=traceback.format_exc(-6))
        return found


class _Explainer:
    """Runs the student's own code, and never a candidate, so what it raises may be shown."""

    def __init__(self, runner: CheckRunner, right: RightAnswers) -> None:
        self._runner, self._right = runner, right
        self._seconds = float(EXPLAINING_SECONDS)

    def explain(self, failed: FailedQuestion, watch: Watch) -> Explanation:
        """Gives remarks on one failure of each function, and a small case for the first of them."""
        own = self._runner.rules.questions[failed.name].functions
        where = whereabouts(failed.listing, list(failed.outcomes.values()), own)
        if self._seconds <= 0:
            return Explanation(function=where)
        observer = watch.observer
        start = observer.process.seconds_spent
        checks = watch.checks(failed.outcomes)
        simplest: dict[str, ObservedCheck] = {}
        for observed in sorted(failures(checks), key=lambda one: (one.check.hidden, one.size)):
            simplest.setdefault(culprit(observed.outcome), observed)
        looks = [watch.closely(observed) for observed in simplest.values()]
        said = [remark for look in looks for remark in remarks(observer, failed.listing, checks, *look)]
        case = None
        if looks:
            finder = CaseFinder(observer, [right for _, right in self._right.observers(failed.name)])
            valid = [call for observed in checks for call in observed.calls]
            case = finder.find(looks[0][0], valid, self._runner.suite.parameters, self._right.reference)
        self._seconds -= observer.process.seconds_spent - start
        return Explanation(list(dict.fromkeys(said)), case.text if case else "", where)


def _by_check(outcomes: list[Outcome]) -> dict[str, Outcome]:
    return {outcome.check: outcome for outcome in outcomes}


def _has_a_bug(outcomes: list[Outcome]) -> bool:
    return any(outcome.status == "failed" for outcome in outcomes)


def _all_pass(outcomes: list[Outcome]) -> bool:
    return all(outcome.passed for outcome in outcomes)
