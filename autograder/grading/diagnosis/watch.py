"""A failed question, and one process in which its checks are run again under observation."""

import math
from dataclasses import dataclass, replace
from typing import Self

from ...checkkit.protocol.rules import Code
from ...checkkit.trusted.call_log import NO_ANSWER
from ...checkkit.trusted.expressions import Values, values
from ...checkkit.trusted.listing import Listing
from ...checkkit.trusted.observer import SHORT_LEASH, Observation, ObservedCheck, Observer, ran_away
from ...checkkit.trusted.outcome import Outcome
from ...checkkit.trusted.small_case import failing_steps
from ...checkkit.trusted.steps import Step, passes_a_generator
from ...checkkit.trusted.student_process import StudentProcess
from ..check_runner import CheckRunner
from .draft import variables
from .parting import Comparison, RightValues
from .right_answers import RightAnswers, RightRun

_REPEATS, _FEWEST_REPEATS = 40, 4  # of a repeated call
_STEPS_IN_REPEATS = 3000
_VALUES = 20_000  # after which code that never finished is stopped


@dataclass(frozen=True)
class FailedQuestion:
    """A question as it was graded, which is how a repair must pass it."""

    name: str
    listing: Listing
    outcomes: dict[str, Outcome]  # by check
    stand_ins: list[str]
    skipped: dict[str, str]  # top-level statements known to hang or crash
    broken: frozenset[str] = frozenset()  # the functions that fail the checks of other questions
    sound: frozenset[str] = frozenset()  # and those that the questions which pass have called

    def process(self, runner: CheckRunner, code: Code | None = None) -> StudentProcess:
        """Prepares a new process for the code, or for a mended copy."""
        process = runner.process(code or self.listing.code, self.stand_ins)
        process.skipped = self.skipped
        return process


@dataclass(frozen=True)
class Probe:
    """One failure, set beside the right answers. `close` is the record of its steps."""

    observed: ObservedCheck
    close: Observation
    right: list[RightRun]
    comparison: Comparison
    steps: list[Step]  # as they are made for a comparison, with fewer repeats

    @property
    def draws(self) -> bool:
        """Whether a generator is passed, from which a right answer may draw in another order."""
        return passes_a_generator(self.steps)


class Watch:
    """Observes each check, and records each failure, at most once. Close it when done."""

    def __init__(self, runner: CheckRunner, right: RightAnswers, failed: FailedQuestion) -> None:
        self._runner, self._right, self._listing = runner, right, failed.listing
        self.observer = Observer(failed.process(runner), failed.name, runner.run)
        self._observed: dict[str, ObservedCheck] = {}
        self._probes: dict[str, Probe] = {}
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
        if observed.check.name not in self._probes:
            self._probes[observed.check.name] = self._probe(*self.closely(observed))
        return self._probes[observed.check.name]

    def _probe(self, observed: ObservedCheck, close: Observation) -> Probe:
        repeats = max(_FEWEST_REPEATS, min(_REPEATS, _STEPS_IN_REPEATS // (close.steps + 1)))
        steps = [_with_fewer_repeats(step, repeats) for step in observed.steps]
        runs = self._right.runs(observed, steps)
        own, is_endless = Values(), ran_away(observed.outcome)
        if steps and (not is_endless or close.steps >= SHORT_LEASH):
            functions = self._listing.functions_holding(close.lines)
            own = values(self.observer, functions, steps, _VALUES if is_endless else math.inf)
        return Probe(observed, close, runs, Comparison(own, _right_values(runs)), steps)


def _right_values(runs: list[RightRun]) -> RightValues:
    everything = {value.fingerprint for run in runs for value in run.values.noted}
    held: dict[str, set[float]] = {}
    for run in runs:
        for function in run.functions:
            for name, fingerprints in variables(run.values, function)[1].items():
                held.setdefault(name, set()).update(fingerprints)
    return RightValues(frozenset(everything.union(*(run.values.parts for run in runs))), held)


def _with_fewer_repeats(step: Step, most: int) -> Step:
    if step.call.mode != "repeat":
        return step
    count, *args = step.call.args
    return replace(
        step, call=replace(step.call, args=(1 if step.answer is NO_ANSWER else min(count, most), *args))
    )


def culprit(outcome: Outcome) -> str:
    """Names the graded function that a failed check called last."""
    return outcome.functions[-1] if outcome.functions else ""


def failures(checks: list[ObservedCheck]) -> list[ObservedCheck]:
    """Lists the checks that failed in code of the student's, which a missing function is not."""
    return [observed for observed in checks if observed.outcome.status == "failed" and observed.seen.lines]
