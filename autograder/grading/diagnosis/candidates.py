"""Tries candidate repairs in one confined process, as cheaply as each can be ruled out.

A candidate may hold a piece of the reference. So all that is kept of its run is whether it passed.
"""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from ...checkkit.failure import Failure
from ...checkkit.protocol.calls import Call
from ...checkkit.trusted.evidence import summarise
from ...checkkit.trusted.observer import ObservedCheck, Observer, ran_away
from ...checkkit.trusted.outcome import Evidence, Outcome
from .draft import Draft, Edit

_FIRST_BATCH = 12
_STEPS_FOR_THE_PUT_OFF = 60_000
_BATCH = 48  # candidates that are screened at once, unless they would take more than _BATCH_STEPS
_BATCH_STEPS = 40_000
_RESTART = 100_000  # what it costs in steps to lose the process to a candidate
_MOST = 400_000  # steps in one check, unless the tester is being patient
_REPEATS = 40  # of a repeated call, when screening


@dataclass(frozen=True)
class Candidate:
    """A function with one edit."""

    draft: Draft
    edit: Edit

    @property
    def effort(self) -> int:
        """What it costs in steps to make and compile."""
        return 40 + self.draft.size // 2


class Budget:
    """The steps that a search may still take, so that it ends at the same candidate on every run.

    No step count sees into compiled code or a sleep, so `seconds` of CPU or sleep end a search too.
    """

    def __init__(self, steps: int, seconds: float, observer: Observer) -> None:
        self.steps, self.seconds, self._process = steps, seconds, observer.process
        self._started = time.process_time() + self._process.seconds_spent

    def lasts(self) -> bool:
        """Tells whether the search may go on."""
        return self.steps > 0 and self.seconds_left() > 0

    def seconds_left(self) -> float:
        """Returns what is left after the time of this process and of the observed one."""
        return self.seconds - (time.process_time() + self._process.seconds_spent - self._started)


class CandidateTester:
    """`probe` is the failed check to try first, and one call of it may take `limit` steps.

    `expected` holds what the right answers give for its failing call, if that is known.
    """

    def __init__(
        self,
        observer: Observer,
        checks: list[ObservedCheck],
        probe: ObservedCheck,
        limit: int,
        budget: Budget,
        expected: list[Any],
    ) -> None:
        self._observer, self._probe, self._limit, self._budget = observer, probe, limit, budget
        others = [observed for observed in checks if observed.check is not probe.check]
        self._others = sorted(others, key=lambda observed: (observed.effort // 5000, observed.outcome.passed))
        self._wrong = {""}  # digests of the answers to the probe's failing call that are known to fail it
        right = [summarise("", answer) for answer in expected]
        self._expected = right[0] if right and all(_is_near(one, right[0]) for one in right) else None
        self._unlike: set[str] = set()  # digests of the answers that differ from that
        self._patience = 2  # how many runs may yet be given far more steps
        self.partial: list[Candidate] = []  # those that passed the probe and failed another check

    def passing(self, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        """Yields the candidates that pass every check, until the budget is spent.

        Where the right answers agree on the probe's call, those that give another answer are tried last.
        """
        waiting = iter(candidates)
        self._wrong.update(filter(None, self._screen([None])))
        if not self._unlike & self._wrong:  # the answer is right, and something else is wrong
            self._expected = None
        put_off: list[tuple[Candidate, str | None]] = []
        largest = max(1, min(_BATCH, _BATCH_STEPS // self._probe.effort)) if self._probe.call else 1
        size = min(largest, _FIRST_BATCH)
        while self._budget.lasts() and (batch := list(islice(waiting, size))):
            size = min(largest, 2 * size)
            for candidate, digest in zip(batch, self._screen(batch)):
                if self._expected and digest in self._unlike:
                    put_off.append((candidate, digest))
                elif self._passes(candidate, digest):
                    yield candidate
        self._budget.steps = _STEPS_FOR_THE_PUT_OFF
        yield from (one for one, digest in put_off if self._budget.lasts() and self._passes(one, digest))

    def _passes(self, candidate: Candidate, digest: str | None) -> bool:
        if digest in self._wrong or self._budget.seconds_left() <= 0:
            return False
        outcome, calls = self._run(candidate, self._probe)
        if not outcome.passed and digest and (calls == self._probe.count == 1 or self._fails_alike(outcome)):
            self._wrong.add(digest)
        return outcome.passed and self._passes_the_rest(candidate)

    def _fails_alike(self, outcome: Outcome) -> bool:
        """Tells whether a failure is about the very call that the student's own was about."""
        return (
            bool(outcome.call) and outcome.call == self._probe.outcome.call and "# gave" not in outcome.call
        )

    def verdicts(self, candidate: Candidate) -> dict[str, Outcome]:
        """Runs every check on a candidate, or none if the budget is far overdrawn."""
        if self._budget.steps < -_MOST or self._budget.seconds_left() <= 0:
            return {}
        return {o.check.name: self._run(candidate, o)[0] for o in [self._probe, *self._others]}

    def _passes_the_rest(self, candidate: Candidate) -> bool:
        for position, observed in enumerate(self._others):
            outcome = self._run(candidate, observed)[0]
            if "OutOfSteps" in outcome.message and self._patience:
                self._patience -= 1
                outcome = self._run(candidate, observed, patient=True)[0]
            if not outcome.passed:
                self._others.insert(0, self._others.pop(position))  # it may well stop the next one too
                self.partial.append(candidate)
                return False
        return True

    def _screen(self, batch: list[Candidate] | list[None]) -> list[str | None]:
        """Makes the probe's failing call under each candidate. None stands for an unknown answer."""
        unknown: list[str | None] = [None] * len(batch)
        if (call := self._probe.call) is None:
            return unknown
        if call.mode == "repeat":
            call = replace(call, args=(min(call.args[0], _REPEATS), *call.args[1:]))
        patches = [candidate and candidate.draft.patch(candidate.edit) for candidate in batch]
        self._budget.steps -= sum(candidate.effort for candidate in batch if candidate)
        self._budget.steps -= len(batch) * self._probe.size // (50 * self._probe.count)
        try:
            arguments = (call.args, call.kwargs)
            answer = self._observer.inspect(
                "screen", patches, self._limit, call.function, call.mode, arguments
            )
        except Failure:  # one of them stopped the process, so the batch is given up
            self._budget.steps -= _RESTART
            return [""] * len(batch)
        match answer:
            case (list(digests), list(answers), int(taken)) if len(digests) == len(batch):
                for digest, given in answers if self._expected else []:
                    is_watched = call.mode == "watch" and isinstance(given, list) and given
                    if not _is_near(summarise("", given[0] if is_watched else given), self._expected):
                        self._unlike.add(str(digest))
                self._budget.steps -= max(taken, 0)
                return list(map(str, digests))
        return unknown

    def _run(
        self, candidate: Candidate, observed: ObservedCheck, patient: bool = False
    ) -> tuple[Outcome, int]:
        """Runs one check on a candidate, and also returns how many calls it made."""
        own = 0 if ran_away(observed.outcome) else observed.seen.steps
        limit = self._limit * (3 + observed.count) + 10 * own + 30 * observed.size
        self._budget.steps -= candidate.effort + observed.effort - observed.seen.steps
        calls: list[Call] = []
        try:
            patch = candidate.draft.patch(candidate.edit)
            taken = self._observer.inspect("watch", min(limit, _MOST) * (10 if patient else 1), patch)
        except Failure:  # it does not compile
            return replace(observed.outcome, status="failed", message=""), 0
        # These are the steps of the run before. A run that passes is followed by another, or ends the search.
        self._budget.steps -= max(taken, 0) if isinstance(taken, int) else 0
        outcome = self._observer.run(observed.check, calls.append)
        if ran_away(outcome) and "RecursionError" not in outcome.message:
            self._budget.steps -= _RESTART
        return outcome, len(calls)


def _is_near(one: Evidence | None, other: Evidence | None) -> bool:
    """Tells whether two answers agree to three digits, as those of two optimisers may."""
    if one is None or other is None or (one.form, len(one.numbers)) != (other.form, len(other.numbers)):
        return False
    return all(
        a == b if isinstance(a, str) or isinstance(b, str) else math.isclose(a, b, rel_tol=1e-3, abs_tol=1e-4)
        for a, b in zip(one.numbers, other.numbers)
    )
