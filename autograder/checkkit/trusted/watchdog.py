"""Stops a student's process that passes a limit.

Time is the process's own CPU time, plus time that it spends asleep while we wait for it. Time that it
or the grader spends queuing for a core does not count, so a busy machine cannot cause a time-out.
"""

import contextlib
import sys
import threading
import time
from dataclasses import dataclass

import psutil

from ..protocol.rules import Rules
from .scratch import holds_more_than
from .spawn import Child

_TICK = 0.05
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP) if sys.platform != "win32" else ()
_INTERPRETER_MB = 100


@dataclass
class Allowance:
    seconds: float
    used: float = 0.0


class Watchdog(threading.Thread):
    def __init__(self, child: Child, rules: Rules) -> None:
        super().__init__(daemon=True)
        self.allowance = Allowance(60)  # for the interpreter to start
        self.waiting = False
        self.messages = 0
        self.spent = 0.0
        self.breach = ""
        self._child, self._rules, self._done = child, rules, threading.Event()
        self._grader = threading.get_native_id()
        self.start()

    def run(self) -> None:
        if self._done.wait(_TICK):
            return
        with contextlib.suppress(psutil.Error):
            self.breach = self._watch(psutil.Process(self._child.pid))
        if not self._done.is_set():
            self._child.kill()

    def _watch(self, process: psutil.Process) -> str:
        before, current, since = 0.0, None, 0.0
        while not self._done.is_set():
            messages = self.messages
            with process.oneshot():
                status, cpu, memory = (
                    process.status(),
                    sum(process.cpu_times()[:2]),
                    process.memory_info().rss,
                )
            if status == psutil.STATUS_ZOMBIE:
                break
            # A process that waits for the grader's reply is asleep too, through no fault of its own.
            asleep = (
                self.waiting and status not in _BUSY and self._grader_idle() and messages == self.messages
            )
            step, before = max(cpu - before, _TICK if asleep and cpu - before < _TICK / 2 else 0), cpu
            self.spent += step
            if current is self.allowance:
                current.used += step
            else:
                current, since = self.allowance, time.monotonic()
            stalled = self.waiting and time.monotonic() - since > 120 + 40 * current.seconds
            if current.used > current.seconds or stalled:
                return "time"
            if memory > (self._rules.memory_mb + _INTERPRETER_MB) << 20:
                return "memory"
            if holds_more_than(self._child.scratch, 4 * self._rules.file_mb << 20):
                return "files"
            self._done.wait(_TICK)
        return ""

    def _grader_idle(self) -> bool:
        """Only Linux tells the state of a thread."""
        return sys.platform != "linux" or psutil.Process(self._grader).status() not in _BUSY

    def stop(self) -> None:
        self._done.set()
        self.join()
