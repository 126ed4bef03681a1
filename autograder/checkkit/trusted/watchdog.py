"""Stops a student's process that passes a limit.

Time is the process's own CPU time, plus time that it spends asleep while we wait for it. Time that it
or the grader spends queuing for a core does not count, so a busy machine cannot cause a time-out.
"""

import contextlib
import threading
import time
from dataclasses import dataclass

import psutil

from ..protocol.rules import Rules
from .meter import TICK, Meter
from .scratch import holds_more_than
from .spawn import Child

_INTERPRETER_MB = 100


@dataclass
class Allowance:
    """The seconds that one check or statement may take, and how many it has used."""

    seconds: float
    used: float = 0.0


class Watchdog(threading.Thread):
    """Watches one process from now on. If it has to kill it, `breach` is "time", "memory" or "files"."""

    def __init__(self, child: Child, rules: Rules) -> None:
        super().__init__(daemon=True)
        self.allowance = Allowance(60)  # for the interpreter to start
        self.waiting = False
        self.messages = 0
        self.spent = 0.0
        self.breach = ""
        self._child = child
        self._rules = rules
        self._done = threading.Event()
        self._grader = threading.get_native_id()
        self.start()

    def run(self) -> None:
        """Watches until the process ends, passes a limit or is no longer wanted."""
        if self._done.wait(TICK):
            return
        with contextlib.suppress(psutil.Error):
            self.breach = self._watch(Meter(self._child.pid, self._grader)) or self.breach
        if not self._done.is_set():
            self._child.kill()

    def _watch(self, meter: Meter) -> str:
        current = None
        since = 0.0
        while not self._done.is_set():
            messages = self.messages
            meter.read()
            if meter.has_ended:
                break
            awaited = self.waiting and messages == self.messages
            step = meter.charge(awaited, exchange=(messages, id(self.allowance)))
            self.spent += step
            if current is self.allowance:
                current.used += step
            else:
                current = self.allowance
                since = time.monotonic()
            stalled = self.waiting and time.monotonic() - since > 120 + 40 * current.seconds
            if current.used > current.seconds or stalled:
                return "time"
            if meter.memory > (self._rules.memory_mb + _INTERPRETER_MB) << 20:
                return "memory"
            if self.wrote_too_much():
                return "files"
            self._done.wait(TICK)
        return ""

    def wrote_too_much(self) -> bool:
        """Measures the scratch folder now, and notes a breach. A quick writer is done between two ticks."""
        if too_much := holds_more_than(self._child.scratch, 4 * self._rules.file_mb << 20):
            self.breach = "files"
        return too_much

    def stop(self) -> None:
        """Stops watching, and leaves the process as it is."""
        self._done.set()
        self.join()
