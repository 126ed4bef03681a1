"""A failed question, and one process in which its checks are run again under observation."""

from dataclasses import dataclass, replace
from typing import Any, Self

from ...checkkit.protocol.rules import Code
from ...checkkit.trusted.expressions import values
from ...checkkit.trusted.listing import Listing
from ...checkkit.trusted.observer import Observation, ObservedCheck, Observer, once, ran_away
from ...checkkit.trusted.outcome import Outcome
from ...checkkit.trusted.small_case import failing_steps, is_random
from ...checkkit.trusted.student_process import StudentProcess
from ..check_runner import CheckRunner
from .parting import Comparison, RightValues
from .right_answers import RightAnswers


@dataclass(frozen=True)
class FailedQuestion:
    """A question as it was graded, which is how a repair must pass it."""

    name: str
    listing: Listing
    outcomes: dict[str, Outcome]  # by check
    stand_ins: list[str]
    skipped: dict[str, str]  # top-level statements known to hang or crash
    broken: frozenset[str] = frozenset()  # the functions that fail the checks of other questions

    def process(self, runner: CheckRunner, code: Code | None = None) -> StudentProcess:
        """Prepares a new process for the code, or for a mended copy."""
        process = runner.process(code or self.listing.code, self.stand_ins)
        process.skipped = self.skipped
        return process


@dataclass(frozen=True)
class RightRun:
    """What one right answer does in the steps that the student got wrong."""

    listing: Listing
    seen: Observation
    answers: list[Any]


@dataclass(frozen=True)
class Probe:
    """One failure, set beside the right answers. `close` is the record of its steps."""

    observed: ObservedCheck
    close: Observation
    right: list[RightRun]
    comparison: Comparison
    is_random: bool  # whether a right answer depends on the generator


class Watch:
    """Observes each check, and records each failure, at most once. Close it when done."""

    def __init__(self, runner: CheckRunner, right: RightAnswers, failed: FailedQuestion) -> None:
        self._runner, self._right, self._listing = runner, right, failed.listing
        self.observer = Observer(failed.process(runner), failed.name, runner.run)
        self._observed: dict[str, ObservedCheck] = {}
        self._closely: dict[str, tuple[ObservedCheck, Observation]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.observer.process.stop()

    def checks(self, outcomes: dict[str, Outcome]) -> list[ObservedCheck]:
        """Observes the checks that were graded with these outcomes."""
        for check in self._runner.suite.checks[self.observer.question]:
            if check.name in outcomes and check.name not in self._observed:
                self._observed[check.name] = self.observer.graded(check, outcomes[check.name])
        return [replace(self._observed[name], outcome=outcome) for name, outcome in outcomes.items()]

    def closely(self, observed: ObservedCheck) -> tuple[ObservedCheck, Observation]:
        """Returns a failed check with only the steps that failed, and the record of those."""
        name = observed.check.name
        if name not in self._closely:
            cut = failing_steps(
                observed, [right for _, right in self._right.observers(self.observer.question)]
            )
            self._closely[name] = cut, self.observer.closely(cut)
        return self._closely[name]

    def probe(self, observed: ObservedCheck) -> Probe:
        """Makes the failing steps of a check on every right answer too."""
        observed, close = self.closely(observed)
        steps, runs, digests = once(observed.steps), [], set[str]()
        observers = list(self._right.observers(self.observer.question))
        for listing, observer in observers:
            if steps:
                made, seen = observer.record(steps)
                runs.append(RightRun(listing, seen, made.answers))
                digests |= {value.digest for value in values(observer, listing, seen.lines, steps)}
            else:
                runs.append(RightRun(listing, observer.closely(observed), []))
        held = frozenset(v.digest for run in runs for event in run.seen.events for v in event.changes)
        random = bool(steps) and is_random(observers[0][1], steps)
        comparable = steps and not random and not ran_away(observed.outcome)
        own = values(self.observer, self._listing, close.lines, steps) if comparable else []
        return Probe(observed, close, runs, Comparison(own, close, RightValues(held, held | digests)), random)


def culprit(outcome: Outcome) -> str:
    """Names the graded function that a failed check called last."""
    return outcome.functions[-1] if outcome.functions else ""


def failures(checks: list[ObservedCheck]) -> list[ObservedCheck]:
    """Lists the checks that failed in code of the student's, which a missing function is not."""
    return [observed for observed in checks if observed.outcome.status == "failed" and observed.seen.lines]
