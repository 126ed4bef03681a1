"""Runs a check or some steps with the instruments on. What they report comes from the student's process."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..authoring.display import tidy
from ..failure import Failure
from ..protocol.calls import Call
from .outcome import Outcome
from .runner import Check
from .session import Session
from .steps import Replay, Step, can_replay, detach, replay
from .student_process import RUNAWAY, StudentProcess

Line = tuple[str, int]  # a file and a line number
RunCheck = Callable[[Check, StudentProcess], Outcome]

MAX_STEPS = 200_000  # lines of the student's code in one observed call
SHORT_LEASH = 5_000  # the same, for a call that is known to run without end
_WATCHED_STEPS = 15_000  # of a graded check, which then goes on unwatched
_EVERY_ENTRY = -1
_KEPT_CALLS = 20
_LOOPING_SECONDS = 0.3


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
    """Where something went wrong."""

    file: str
    line: int
    detail: str


@dataclass(frozen=True)
class Observation:
    """What the instruments saw. Faults: the last "raised", the first "changed", and numpy's float errors."""

    steps: int = 0
    complete: bool = False  # whether every line that ran was seen
    lines: frozenset[Line] = frozenset()
    events: list[Event] = field(default_factory=list)
    faults: dict[str, Fault] = field(default_factory=dict)
    nones: list[Fault] = field(default_factory=list)  # where each function last ended with None, latest last
    busy: list[tuple[str, list[int]]] = field(default_factory=list)  # see `Recorder.stop`


@dataclass(frozen=True)
class ObservedCheck:
    """A check, how it went, and the calls that it made."""

    check: Check
    outcome: Outcome
    seen: Observation
    count: int  # of calls
    size: int  # of all their arguments, in numbers
    calls: list[Call]  # the first few that hold only data
    steps: list[Step]  # those behind its failure, or else its last call; none if they cannot be made again
    judged: int = 1  # how many of the last steps gave what was compared

    @property
    def call(self) -> Call | None:
        """The one call behind its failure, if that holds only data."""
        return self.steps[0].call if len(self.steps) == 1 and _size(self.steps[0].call) is not None else None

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
        self.process.listener = lambda call: None if call.mode == "inspect" else listen(call)
        try:
            return self._run(check, self.process)
        finally:
            self.process.listener = None

    def check(self, check: Check, limit: int = MAX_STEPS, entry: int = 0) -> ObservedCheck:
        """Runs a check, noting its lines, and the variables from that entry into the student's code."""
        self.start(limit, None, entry)
        return self._observe(check)

    def graded(self, check: Check, outcome: Outcome) -> ObservedCheck:
        """Observes a check that has been graded, and stops a call that ran away then. `outcome` stands."""
        self.start(_WATCHED_STEPS, None, 0, True)
        runaway = outcome.evidence.call if outcome.evidence and ran_away(outcome) else 0
        return replace(self._observe(check, runaway), outcome=outcome)

    def _observe(self, check: Check, runaway: int = 0) -> ObservedCheck:
        calls: list[Call] = []
        session = Session()
        count = size = 0

        def listen(call: Call) -> None:
            nonlocal session, count, size
            session = call.session or session
            session.copies = session.copies or {}
            numbers = _size(call)
            count, size = count + 1, size + (numbers or 0)
            if numbers is not None and len(calls) < _KEPT_CALLS:
                calls.append(copy.deepcopy(replace(call, session=None)))
            if count == runaway:
                self.process.call(Call("allow", (SHORT_LEASH,), mode="inspect"))

        outcome = self.run(check, listen)
        blame = session.log.blame or (session.log.explain(Failure("")) if session.log.calls else None)
        steps = detach(blame.calls, session) if blame and blame.whole else []
        steps = steps if can_replay(steps) else []
        judged = blame.judged if blame else 1
        return ObservedCheck(check, outcome, self._report(), count, size, calls, steps, judged)

    def closely(self, observed: ObservedCheck) -> Observation:
        """Records the variables in a check's steps, by making those again or else the whole check."""
        limit = SHORT_LEASH if ran_away(observed.outcome) else MAX_STEPS
        if observed.steps:
            return self.record(once(observed.steps), limit)[1]
        return self.check(observed.check, limit, _EVERY_ENTRY).seen

    def looping(self, steps: Sequence[Step]) -> Observation:
        """Makes steps that never finished, and stops them after a moment."""
        self.start(10**9, None, 0, False, _LOOPING_SECONDS)
        replay(steps, self.process.call)
        return self._report()

    def record(self, steps: Sequence[Step], limit: int = MAX_STEPS) -> tuple[Replay, Observation]:
        """Makes steps with their variables recorded."""
        self.start(limit, None, _EVERY_ENTRY, False)
        return replay(steps, self.process.call), self._report()

    def attempt(self, steps: Sequence[Step], limit: int = MAX_STEPS) -> Replay:
        """Makes steps, which may run `limit` lines between them."""
        self.start(limit)
        return replay(steps, self.process.call)

    def start(self, *settings: Any) -> None:
        """Switches the instruments on, with the arguments of `Instruments.watch`."""
        try:
            self.inspect("watch", *settings)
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


def once(steps: Sequence[Step]) -> list[Step]:
    """Returns the steps with each repeated or watched call as one plain call."""
    return [replace(s, call=single(s.call)) if s.call.mode in ("repeat", "watch") else s for s in steps]


def _size(call: Call) -> int | None:
    return data_size([call.args, call.kwargs]) if call.repeatable else None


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

    def fault(file: Any, line: Any, detail: Any) -> Fault:
        return Fault(text(file), int(line), text(detail))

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
    return Observation(
        steps=max(0, int(raw["steps"])),
        complete=raw["complete"] is True,
        lines=frozenset((text(file), int(line)) for file, line in raw["lines"]),
        events=events,
        faults={text(kind): fault(*found) for kind, found in raw["faults"].items()},
        nones=[fault(*found) for found in raw["nones"][-20:]],
        busy=[(text(file), [int(line) for line in lines]) for file, lines in raw["busy"][-20:]],
    )
