"""Runs a check or a call with the instruments on. What they report comes from the student's process."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..authoring.display import tidy
from ..failure import Failure
from ..protocol.calls import Call
from .outcome import Outcome
from .runner import Check
from .student_process import RUNAWAY, StudentProcess

Line = tuple[str, int]  # a file and a line number
RunCheck = Callable[[Check, StudentProcess], Outcome]

MAX_STEPS = 200_000  # lines of the student's code in one observed check
SHORT_LEASH = 5_000  # the same, for code that is known to run without end
_KEPT_CALLS = 20


@dataclass(frozen=True)
class Variable:
    """A variable's value just after a line changed it."""

    name: str
    shown: str
    kind: str  # its type, with the shape of an array
    digest: str  # equal values have equal digests


@dataclass(frozen=True)
class Event:
    """One run of one line. The first event of a call is at its `def`, and holds the arguments."""

    file: str
    function: str
    line: int
    depth: int
    changes: list[Variable]


@dataclass(frozen=True)
class Fault:
    """Where something first went wrong."""

    file: str
    line: int
    detail: str


@dataclass(frozen=True)
class Observation:
    """What the instruments saw. Faults are "raised", "changed" and numpy's floating-point errors."""

    steps: int = 0
    entries: int = 0  # how often the student's code was entered from outside
    lines: frozenset[Line] = frozenset()
    events: list[Event] = field(default_factory=list)
    faults: dict[str, Fault] = field(default_factory=dict)


@dataclass(frozen=True)
class ObservedCheck:
    """A check, how it went, and the calls that it made."""

    check: Check
    outcome: Outcome
    seen: Observation
    count: int  # of calls
    size: int  # of all their arguments, in numbers
    calls: list[Call]  # the first few that hold only data
    last: Call | None  # the last call, if it holds only data and so can be made again

    @property
    def complete(self) -> bool:
        """Whether it ran to its end within the step limit."""
        return self.seen.steps < MAX_STEPS

    @property
    def effort(self) -> int:
        """What it costs to run, in steps. A run and each call have a fixed cost, as has moving data."""
        return 400 + 50 * self.count + self.size // 10 + self.seen.steps


class Observer:
    """Drives the instruments in one process, while that works on one question."""

    def __init__(self, process: StudentProcess, question: str, run: RunCheck) -> None:
        self.process, self.question, self._run = process, question, run

    def inspect(self, instrument: str, *args: Any) -> Any:
        """Calls a method of `Instruments`. Raises `Failure` if that fails."""
        self.process.begin(self.question, self.process.rules.hidden_seconds)
        return self.process.call(Call(instrument, args, mode="inspect"))

    def run(self, check: Check, listen: Callable[[Call], None]) -> Outcome:
        """Runs a check, and tells `listen` of each call before it is made."""
        self.process.listener = listen
        try:
            return self._run(check, self.process)
        finally:
            self.process.listener = None

    def check(self, check: Check, limit: int = MAX_STEPS, entry: int = 0) -> ObservedCheck:
        """Runs a check, noting its lines, and the variables from that entry into the student's code."""
        calls: list[Call] = []
        last: Call | None = None
        count = size = 0

        def listen(call: Call) -> None:
            nonlocal last, count, size
            numbers = data_size([call.args, call.kwargs]) if call.repeatable else None
            last = None if numbers is None else copy.deepcopy(replace(call, session=None))
            count, size = count + 1, size + (numbers or 0)
            if last and len(calls) < _KEPT_CALLS:
                calls.append(last)

        self._start(limit, entry)
        outcome = self.run(check, listen)
        return ObservedCheck(check, outcome, self._report(), count=count, size=size, calls=calls, last=last)

    def closely(self, observed: ObservedCheck) -> Observation:
        """Records the variables in the last call of a check, by making that call or the whole check again."""
        limit = SHORT_LEASH if ran_away(observed.outcome) else MAX_STEPS
        if observed.last:
            return self.record(single(observed.last), limit)[1]
        return self.check(observed.check, limit, observed.seen.entries).seen

    def graded(self, check: Check, outcome: Outcome) -> ObservedCheck:
        """Observes a check that has been graded. `outcome` stands, as the step limit may cut this run."""
        return replace(self.check(check, SHORT_LEASH if ran_away(outcome) else MAX_STEPS), outcome=outcome)

    def record(self, call: Call, limit: int = MAX_STEPS) -> tuple[Any, Observation]:
        """Makes a call with its variables recorded. Returns what `attempt` does, and the record."""
        return self.attempt(call, limit, entry=1), self._report()

    def attempt(self, call: Call, limit: int, entry: int | None = None) -> Any:
        """Makes a call of at most `limit` steps. Returns its answer, or the `Failure` that it raised."""
        self._start(limit, entry)
        try:
            return self.process.call(copy.deepcopy(call))
        except Failure as failure:
            return failure

    def _start(self, limit: int, entry: int | None) -> None:
        try:
            self.inspect("watch", limit, None, entry)
        except Failure:
            self.process.stop()

    def _report(self) -> Observation:
        try:
            return _observation(self.inspect("report"))
        except (Failure, TypeError, ValueError, LookupError, AttributeError, OverflowError):
            return Observation()


def ran_away(outcome: Outcome) -> bool:
    """Tells whether the code ran out of time, memory or stack."""
    return outcome.evidence is not None and RUNAWAY in outcome.evidence.form


def single(call: Call) -> Call:
    """Returns one plain call with the arguments of `call`."""
    return replace(call, args=call.args[1:] if call.mode == "repeat" else call.args, mode="call")


def data_size(value: Any) -> int | None:
    """Counts the numbers in a value. Returns None if it holds anything but data and random generators."""
    if isinstance(value, np.ndarray):
        return int(value.size)
    if isinstance(value, list | tuple | dict):
        sizes = [data_size(item) for item in (value.values() if isinstance(value, dict) else value)]
        return None if None in sizes else sum(filter(None, sizes))
    plain = value is None or isinstance(value, int | float | str | np.generic | np.random.Generator)
    return 1 if plain else None


def _observation(raw: dict[str, Any]) -> Observation:
    def text(value: Any) -> str:
        return tidy(str(value), 400)

    events = [
        Event(
            file=text(event["file"]),
            function=text(event["function"]),
            line=int(event["line"]),
            depth=min(int(event["depth"]), 8),
            changes=[Variable(*map(text, change)) for change in event["changes"][:40]],
        )
        for event in raw["events"][:400]
    ]
    faults = {
        text(kind): Fault(text(file), int(line), text(detail))
        for kind, (file, line, detail) in raw["faults"].items()
    }
    return Observation(
        steps=max(0, int(raw["steps"])),
        entries=int(raw["calls"]),
        lines=frozenset((text(file), int(line)) for file, line in raw["lines"]),
        events=events,
        faults=faults,
    )
