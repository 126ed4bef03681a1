"""The trusted side of a student's process: loads it, calls it, and restarts it when it dies."""

import math
import re
import time
from collections.abc import Callable, Collection
from typing import Any, Self

from ..authoring.display import tidy
from ..failure import RAISED, Failure, MissingAttribute, NotStarted, TimedOut
from ..protocol import wire
from ..protocol.calls import Call
from ..protocol.channel import Channel, Closed
from ..protocol.messages import MAX_PRINTED
from ..protocol.rules import Code, Rules
from .endings import describe_exit
from .load_budget import LoadBudget
from .session import Session
from .spawn import Child
from .stand_in_cache import StandInCache
from .watchdog import Allowance, Watchdog

RUNAWAY = "runaway"  # a time-out, endless recursion or exhausted memory: often one bug, spelt three ways
_AFTER_TIME_OUT = 0.1  # the share of the limit that a function gets once it has timed out
_MAX_RESTARTS = 40
_MAX_DEPRECATIONS = 10
_LIBRARY_SECONDS = 10  # for one import of matplotlib in each process
UNLOADABLE = "Your file could not be loaded"
_MAX_NESTING = 12  # of calls that a callback makes while another call waits for it
_CALLBACK_TIME = 3  # a check's functions, like stand-ins, may take this many times the student's limit

CallBack = Callable[[str, bytes, Call], bytes]  # runs what a check has lent: see `Session.call_back`
Relay = Callable[[str, bytes, Call, Session], tuple[str, bytes]]


class StudentProcess:
    """One submission. With `helper`, calls of the functions in `stand_ins` are answered by that process."""

    def __init__(
        self,
        code: Code,
        rules: Rules,
        launch: Callable[[], Child],
        helper: "StudentProcess | None" = None,
        stand_ins: Collection[str] = (),
    ) -> None:
        self.code, self.rules, self._launch = code, rules, launch
        self._helper, self._stand_ins = helper, list(stand_ins)
        self._replaced = {*stand_ins, *(f"{c}.{m}" for c in stand_ins for m in rules.classes.get(c, []))}
        self._depth = 0
        self._callback_seconds = 0.0
        self._ending = Failure("Your code ended the Python process.")  # why the process last ended
        self.notes: list[str] | None = None
        self.skipped: dict[str, str] = {}  # for each statement met, the reason to skip it or nothing
        self.deprecations: list[str] = []  # they may come from hidden checks, so only `check.py` shows them
        self.slow: set[str] = set()
        self.printed = ""
        self.killed = False  # by a signal that neither a limit nor a crash explains
        self.listener: Callable[[Call], None] | None = None  # is told of each call before it is made
        self.shares_checks = (
            False  # whether a check may reuse its work on others, as nobody watches the calls
        )
        self.relay: Relay | None = None  # takes each call's request in place of `exchange`
        self._stand_in_cache = StandInCache()
        self._spent_before = 0.0
        self._child: Child | None = None
        self._load_budget = LoadBudget(rules)
        self._may_import = False
        self._unloadable = ""
        self._question, self._begun, self._seconds, self._allowance = "", False, 0.0, Allowance(0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    @property
    def seconds_spent(self) -> float:
        """The time that the code has used so far, as the watchdog counts it, over all restarts."""
        return self._spent_before + (self._watchdog.spent if self._child else 0)

    @property
    def is_running(self) -> bool:
        """Tells whether the process has been started, and has not ended since."""
        return self._child is not None

    @property
    def has_stand_ins(self) -> bool:
        """Tells whether the reference answers for any function."""
        return self._helper is not None

    def begin_again(self) -> None:
        """Starts the current check afresh, in a new process."""
        self.stop()
        self.begin(self._question, self._seconds)

    def begin(self, question: str, seconds: float) -> None:
        """Starts a check, whose calls share `seconds`."""
        self._question, self._begun, self.printed = question, False, ""
        self._seconds, self._allowance = seconds, Allowance(seconds)
        self._callback_seconds = 0.0
        if self._helper:
            self._helper.begin(question, 3 * seconds)

    def hurry_if_waiting(self, question: str) -> None:
        """Gives a question the shorter limit when a function that it depends on has timed out."""
        questions = self.rules.questions
        if any(self.slow.intersection(questions[name].functions) for name in questions[question].needs):
            self.slow.update(questions[question].functions)

    def call(self, call: Call) -> Any:
        """Sends a call to the student's code. Returns the answer, or raises `Failure`."""
        if self.listener:
            self.listener(call)
        session: Session = call.session or Session()
        request = session.encode((call.args, call.kwargs))
        label = f"{call.mode} {call.target}"
        if self.relay:
            kind, reply = self.relay(label, request, call, session)
        else:
            kind, reply = self.exchange(label, request, call, session.call_back)
        try:
            value = session.decode(reply, call)
        except wire.NotData as error:
            raise Failure(f"The result of {call.function} cannot be checked: {error}.", "not data") from None
        if kind == "value":
            return value
        match value:
            case [str("NotImplementedError"), str(summary), str("")]:
                raise NotStarted(tidy(summary), "not started")
            case [str("NoSuchAttribute"), str(summary), _]:
                raise MissingAttribute(tidy(summary), call.function, "missing")
            case [str(error_type), str(summary), str(place)]:
                if error_type == "MemoryError":
                    self.stop()
                cause = RUNAWAY if error_type in ("MemoryError", "RecursionError") else summary
                raise RAISED.get(error_type, Failure)(tidy(f"{summary}\n{place}".strip()), cause, "error")
        raise Failure("Your code interfered with the checker.", "not data")

    def exchange(
        self,
        label: str,
        request: bytes,
        call: Call,
        call_back: CallBack,
        caller: "StudentProcess | None" = None,
        received: tuple[str, str, bytes] | None = None,
    ) -> tuple[str, bytes]:
        """Sends one request, and serves what the process asks until it answers.

        `call` is the check's own, which led to this. `caller` is the student, if this process is a helper.
        With `received`, the request has been sent already, and that message is the first to serve.
        """
        self.load()
        if (child := self._child) is None:
            raise Failure(self._unloadable, "unloadable")
        if self._depth >= _MAX_NESTING:
            raise Failure("RecursionError: calls go to and fro without end.", RUNAWAY, "error")
        name = label.partition(" ")[2] if caller else call.function
        channel, watchdog = child.channel, self._watchdog
        self._allowance.seconds = self._seconds * (_AFTER_TIME_OUT if name in self.slow else 1)
        watchdog.allowance = self._allowance
        self._depth += 1
        try:
            if not self._begun:
                channel.send(f"begin {self._question}", flush=False)
                self._begun = True
            if not received:
                watchdog.waiting = True
                channel.send(label, request)
            while True:
                kind, target, payload = received or self._receive(channel)
                received = None
                watchdog.waiting, watchdog.messages = False, watchdog.messages + 1
                if kind in ("value", "error"):
                    if watchdog.wrote_too_much():
                        raise Closed
                    return kind, payload
                reply = self._serve(kind, target, payload, call, call_back, caller)
                if self._child is not child:  # it ended during a nested call
                    raise self._ending
                watchdog.waiting = True
                if reply:
                    channel.send(*reply)
        except Closed:
            self._ending = self._failure_at_ending(name)
            raise self._ending from None
        finally:
            self._depth -= 1

    def _receive(self, channel: Channel) -> tuple[str, str, bytes]:
        """Gives the next message that needs more than noting."""
        watchdog, paused = self._watchdog, None
        while (message := channel.receive())[0] in ("deprecated", "library"):
            kind, step, payload = message
            if kind == "deprecated":
                warning = tidy(payload[:2000].decode(errors="replace"), 500)
                if warning not in self.deprecations and len(self.deprecations) < _MAX_DEPRECATIONS:
                    self.deprecations.append(warning)
            elif step == "start" and self._may_import:
                self._may_import = False
                paused = watchdog.allowance
                watchdog.allowance = Allowance(_LIBRARY_SECONDS)
            elif paused:
                watchdog.allowance = paused
        if paused:
            watchdog.allowance = paused
        return message

    def _failure_at_ending(self, name: str) -> Failure:
        cause, breach = self._cause(self._allowance.seconds), self._watchdog.breach
        if breach != "time":
            return Failure(f"{name} {cause}.", RUNAWAY if breach == "memory" else cause, "error")
        if name in self.slow:
            cause += " (the limit is shorter after a first time-out)"
        self.slow.add(name)
        return TimedOut(f"{name} {cause}. Look for an endless loop, or vectorise.", RUNAWAY, "error")

    def _serve(
        self,
        kind: str,
        target: str,
        payload: bytes,
        call: Call,
        call_back: CallBack,
        caller: "StudentProcess | None",
    ) -> tuple[str, bytes] | None:
        if kind == "printed":
            self.printed = (self.printed + payload.decode(errors="replace"))[:MAX_PRINTED]
            return None
        # A peer is only ever called. A member of one could lead anywhere in the reference.
        may_pass_on = target in self._replaced if kind == "stand-in" else re.fullmatch(r"#\d{1,9}", target)
        try:
            if kind == "remote":
                return "value", self._call_back(target, payload, call, call_back)
            if kind in ("stand-in", "peer") and may_pass_on and self._helper:
                return self._helper._stand_in_for(self, f"{kind} {target}", payload, call, call_back)
            if kind == "peer" and may_pass_on and caller:
                return _passed_on(*caller.exchange(f"{kind} {target}", payload, call, call_back))
        except Exception as error:  # the student chose the arguments, so it is theirs to see
            return "error", wire.encode([type(error).__name__, str(error), ""])
        raise Closed

    def _stand_in_for(
        self, caller: "StudentProcess", label: str, request: bytes, call: Call, call_back: CallBack
    ) -> tuple[str, bytes]:
        """Answers a student's call of a stand-in."""
        if (kept := self._stand_in_cache.get(label, request)) is not None:
            return "value", kept
        status, reply = _passed_on(*self.exchange(label, request, call, call_back, caller))
        if status == "value":
            self._stand_in_cache.put(label, request, reply)
        return status, reply

    def _call_back(self, target: str, payload: bytes, call: Call, call_back: CallBack) -> bytes:
        """Runs the check's own function, whose time is bounded too, as the student chooses how often."""
        start = time.thread_time()
        try:
            return call_back(target, payload, call)
        finally:
            self._callback_seconds += time.thread_time() - start
            if self._callback_seconds > _CALLBACK_TIME * self._seconds:
                self._allowance.used = math.inf

    def load(self) -> None:
        """Starts the process if need be. A statement that hangs or kills it is skipped on the next start."""
        for _ in range(_MAX_RESTARTS):
            if self._child or self._unloadable:
                return
            self._try_to_load()
        self._unloadable = f"{UNLOADABLE}: too many top-level statements hang or crash. Remove them."
        self.stop()

    def _try_to_load(self) -> None:
        self._child = self._launch()
        channel, rules, budget = self._child.channel, self.rules, self._load_budget
        watchdog = self._watchdog = Watchdog(self._child, rules)
        self._begun = False
        self._may_import = True
        key = None
        weight = ""
        try:
            watchdog.waiting = True
            channel.send("load", wire.encode([self.code, self._stand_ins]))
            while (message := self._receive(channel))[0] == "statement":
                if watchdog.wrote_too_much():
                    raise Closed
                budget.charge(weight, watchdog.allowance)
                key = message[2][:500].decode(errors="replace")
                weight = message[1] if key not in self.skipped else "known"
                if budget.is_spent(watchdog.spent) or len(self.skipped) > 20_000:
                    self._unloadable = f"{UNLOADABLE}: it takes too long. Put experiments under a main guard."
                    raise Closed
                seconds, reason = budget.terms(weight)
                watchdog.allowance = Allowance(seconds)
                channel.send("reason", self.skipped.setdefault(key, reason).encode())
            if watchdog.wrote_too_much():
                raise Closed
            notes = wire.decode(message[2])
            if self.notes is None and isinstance(notes, list):
                self.notes = [tidy(note, 700) for note in notes[:30] if isinstance(note, str)]
            watchdog.waiting, watchdog.allowance = False, Allowance(self.rules.hidden_seconds)
        except (Closed, wire.NotData):
            cause = self._cause(watchdog.allowance.seconds)
            budget.charge_failed_start(watchdog.spent)
            budget.charge(weight, watchdog.allowance)
            if key is not None:
                self.skipped[key] = f"it {cause}"
            elif watchdog.breach:
                self._unloadable = f"{UNLOADABLE}: reading it {cause}."
            else:
                raise OSError(f"The process for student code {cause} before it ran any.") from None

    def _cause(self, seconds: float) -> str:
        code = self.stop()
        if breach := self._watchdog.breach:
            return {
                "time": f"timed out: it was stopped after {seconds:g} s",
                "memory": f"ran out of memory (the limit is {self.rules.memory_mb} MB)",
                "files": "wrote too much to disk",
            }[breach]
        self.killed |= code == -9
        return describe_exit(code)

    def stop(self) -> int:
        """Ends the process, and returns its exit code."""
        child, self._child = self._child, None
        if child is None:
            return 0
        self._watchdog.stop()
        self._spent_before += self._watchdog.spent
        child.kill()
        child.channel.close()
        return child.finish()


def _passed_on(status: str, reply: bytes) -> tuple[str, bytes]:
    """Takes the line out of an error, as it may be the reference's."""
    return status, reply if status == "value" else wire.encode([*wire.decode(reply)[:2], ""])
