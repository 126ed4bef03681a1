"""Tries candidate repairs in one confined process, as cheaply as each can be ruled out.

A candidate may hold a piece of the reference. So all that is kept of its run is whether it passed.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from ...checkkit.failure import Failure
from ...checkkit.protocol.calls import Call
from ...checkkit.trusted.evidence import summarise
from ...checkkit.trusted.observer import ObservedCheck, Observer, ran_away
from ...checkkit.trusted.outcome import Evidence, Outcome
from ...checkkit.trusted.pasting import as_python
from .draft import Draft, Edit
from .watch import Probe

_FIRST_BATCH = 3
_RIVALS_BATCH = 16
_STEPS_FOR_THE_PUT_OFF = 30_000
_BATCH = 48  # candidates that are screened at once, unless they would take more than _BATCH_STEPS
_BATCH_STEPS = 40_000
_RESTART = 100_000  # what it costs in steps to lose the process to a candidate
_LONG, _LONG_FOR_A_RIVAL = 12_000, 4_000  # steps of a check that is left until a repair is graded
_MOST = 400_000  # steps in one check
_PATIENT = 2_000_000  # the same, for a few that get further than the student's code did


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
    """Rules a candidate out by the probe's failing steps if it can, then by its check, then by the others."""

    def __init__(self, observer: Observer, checks: list[ObservedCheck], probe: Probe, budget: Budget) -> None:
        self._observer, self._probe, self._budget = observer, probe.observed, budget
        others = [observed for observed in checks if observed.check is not self._probe.check]
        self._others = sorted(others, key=lambda observed: (observed.effort // 5000, observed.outcome.passed))
        self._expected = _right_answers(probe)
        self._is_unique = not probe.draws and all(_is_near(e, self._expected[0]) for e in self._expected)
        self._call = _call_to_screen(probe, has_answer=bool(self._expected))
        repeats = self._call.args[0] if self._call and self._call.mode == "repeat" else 1
        own = 0 if ran_away(self._probe.outcome) else probe.close.steps
        self._steps = repeats * own  # that one screening takes
        usual = 8 * self._steps + 3 * max(run.values.count for run in probe.right)
        self._limit = 300 + usual + 20 * self._probe.size  # past which a candidate is looping
        self._repeats = max(
            [1, *(s.call.args[0] // repeats for s in self._probe.steps if s.call.mode == "repeat")]
        )
        self._wrong = {""}  # digests of the screened answers that are known to fail the probe
        self._unlike: set[str] = set()  # and of those that differ from the right answers'
        self._misshapen: set[str] = set()  # even in form
        self.is_thorough = False  # whether a candidate must pass the long checks too
        self.has_spared = False  # whether one has been let off any
        self.seeks_rivals = False  # to a repair, and so takes few candidates at a time, and none put off
        self._patience = 2  # how many runs may yet be given far more steps
        self.partial: list[Candidate] = []  # those that passed the probe and failed another check

    def passing(
        self, candidates: Iterable[Candidate], is_wanted: Callable[[Candidate], bool]
    ) -> Iterator[Candidate]:
        """Yields the candidates that pass every check, until the budget is spent.

        Those that give an answer that no right answer gives are put off: until last if the right answers
        agree, and otherwise for as long as they have had their share of the budget.
        """
        waiting = filter(is_wanted, candidates)
        (own,) = self._screen([None])
        if own and own not in self._unlike:  # the answer is right, and something else is wrong
            self._expected = []
            self._call = self._call if self._probe.call else None
        self._wrong.add(own or "")
        put_off: deque[tuple[Candidate, str | None]] = deque()
        largest = max(1, min(_BATCH, _BATCH_STEPS // (400 + self._steps))) if self._call else 1
        size, share = min(largest, _FIRST_BATCH), 0
        while self._budget.lasts() and (batch := list(islice(waiting, size))):
            size = min(_RIVALS_BATCH if self.seeks_rivals else largest, largest, 2 * size)
            before = self._budget.steps
            for candidate, digest in zip(batch, self._screen(batch)):
                if digest in self._unlike:
                    is_hopeless = digest in self._misshapen and own not in self._misshapen
                    put_off += [] if is_hopeless or digest in self._wrong else [(candidate, digest)]
                elif self._budget.steps > -_MOST and is_wanted(candidate) and self.passes(candidate, digest):
                    yield candidate
            share += 0 if self._is_unique else before - self._budget.steps
            while put_off and share > 0 and self._budget.lasts():
                before = self._budget.steps
                candidate, digest = put_off.popleft()
                if is_wanted(candidate) and self.passes(candidate, digest):
                    yield candidate
                share -= (before - self._budget.steps) // 2
        self._budget.steps = 0 if self.seeks_rivals else _STEPS_FOR_THE_PUT_OFF
        yield from (one for one, digest in put_off if self._budget.lasts() and self.passes(one, digest))

    def passes(self, candidate: Candidate, digest: str | None = None) -> bool:
        """Runs the checks on a candidate, unless `digest` is that of an answer known to be wrong."""
        if digest in self._wrong or self._budget.seconds_left() <= 0:
            return False
        outcome, calls = self._run(candidate, self._probe)
        if not outcome.passed and digest and calls == self._probe.count == 1:
            self._wrong.add(digest)
        return outcome.passed and self._passes_the_rest(candidate)

    def verdicts(self, candidate: Candidate) -> dict[str, Outcome]:
        """Runs every check on a candidate, or none if the budget is far overdrawn."""
        if self._budget.steps < -_MOST or self._budget.seconds_left() <= 0:
            return {}
        return {o.check.name: self._run(candidate, o)[0] for o in [self._probe, *self._others]}

    def _passes_the_rest(self, candidate: Candidate) -> bool:
        for position, observed in enumerate(self._others):
            if not self.is_thorough and observed.effort > (_LONG_FOR_A_RIVAL if self.seeks_rivals else _LONG):
                self.has_spared = True
            elif not self._run(candidate, observed)[0].passed:
                self._others.insert(0, self._others.pop(position))  # it may well stop the next one too
                self.partial.append(candidate)
                return False
        return True

    def _screen(self, batch: list[Candidate] | list[None]) -> list[str | None]:
        """Makes the probe's failing steps under each candidate. None stands for an unknown answer."""
        unknown: list[str | None] = [None] * len(batch)
        if (call := self._call) is None:
            return unknown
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
                    summary = summarise("", given)
                    if not any(_is_near(summary, expected) for expected in self._expected):
                        self._unlike.add(str(digest))
                    if all(summary.form != expected.form for expected in self._expected):
                        self._misshapen.add(str(digest))
                self._budget.steps -= max(taken, 0)
                return list(map(str, digests))
        return unknown

    def _run(
        self, candidate: Candidate, observed: ObservedCheck, patient: bool = False
    ) -> tuple[Outcome, int]:
        """Runs one check on a candidate, and also returns how many calls it made."""
        own = 0 if ran_away(observed.outcome) else observed.seen.steps
        limit = self._limit * (3 + observed.count) * self._repeats + 10 * own + 30 * observed.size
        self._budget.steps -= candidate.effort + observed.effort - observed.seen.steps
        calls: list[Call] = []
        try:
            patch = candidate.draft.patch(candidate.edit)
            taken = self._observer.inspect(
                "watch", min(30 * limit, _PATIENT) if patient else min(limit, _MOST), patch
            )
        except Failure:  # it does not compile
            return replace(observed.outcome, status="failed", message=""), 0
        # These are the steps of the run before. A run that passes is followed by another, or ends the search.
        self._budget.steps -= max(taken, 0) if isinstance(taken, int) else 0
        outcome = self._observer.run(observed.check, calls.append)
        if ran_away(outcome) and "RecursionError" not in outcome.message:
            self._budget.steps -= _RESTART
        is_further = observed is not self._probe or len(calls) > observed.count
        if "OutOfSteps" in outcome.message and is_further and self._patience and not patient:
            self._patience -= 1
            return self._run(candidate, observed, patient=True)
        return outcome, len(calls)


def _right_answers(probe: Probe) -> list[Evidence]:
    """Lists what the right answers give in the probe's last step."""
    answers = [run.values.answers for run in probe.right]
    return [summarise("", given[-1]) for given in answers if given and len(given) == len(probe.steps)]


def _call_to_screen(probe: Probe, has_answer: bool) -> Call | None:
    """Returns the probe's one call, or else its steps as Python, with the names that they use."""
    steps = probe.steps
    call = probe.observed.call and steps[0].call
    if call or not has_answer or steps[-1].call.mode not in ("call", "get"):
        return call
    names = {step.call.function.partition(".")[0] for step in steps if not step.call.member}
    source = as_python(steps, {name: [] for name in names})[1]
    is_whole = source and "Mock(" not in source and not steps[-1].gives
    return Call(source, tuple(sorted(names)), mode="source") if is_whole else None


def _is_near(one: Evidence | None, other: Evidence | None) -> bool:
    """Tells whether two answers agree to three digits, as those of two optimisers may."""
    if one is None or other is None or (one.form, len(one.numbers)) != (other.form, len(other.numbers)):
        return False
    return all(
        a == b if isinstance(a, str) or isinstance(b, str) else math.isclose(a, b, rel_tol=1e-3, abs_tol=1e-4)
        for a, b in zip(one.numbers, other.numbers)
    )
