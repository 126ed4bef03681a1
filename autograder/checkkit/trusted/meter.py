"""Measures a student's process: the time that it is charged for, and its memory.

It is charged for its CPU time, and for time that it spends asleep while the grader waits for it. Only
Linux tells sleep from queuing for a core: psutil calls every process "running" on macOS and Windows.
There a process is asleep once it has made next to no progress for a while, as one in a queue still moves.
"""

import sys
import time

import psutil

from .windows import is_wine

TICK = 0.05  # seconds between readings
_BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
_STILL_SECONDS = 2  # so long without progress is sleep, and is charged from its start
_LEAST_SHARE = 0.01  # of a core, which counts as progress
_APPLE_TICK = 125 / 3  # nanoseconds


def _clock_correction() -> float:
    """Gives the factor for psutil's CPU times, which are in ticks for an Intel Python on Apple silicon."""
    if sys.platform != "darwin":
        return 1
    own = psutil.Process().cpu_times()
    is_in_ticks = time.process_time() > _APPLE_TICK / 2 * (own.user + own.system)
    return _APPLE_TICK if is_in_ticks else 1


class Stillness:
    """Infers sleep from a lack of progress. It counts readings, so a suspended laptop adds nothing."""

    def __init__(self) -> None:
        self._restart(cpu=0, memory=0)

    def _restart(self, cpu: float, memory: int) -> None:
        self._cpu = cpu
        self._memory = memory
        self._seconds = 0.0
        self._charged = 0.0

    def slept(self, cpu: float, memory: int, awaited: bool) -> float:
        """Takes one reading, and gives the seconds of sleep that it brings to light."""
        self._seconds += TICK
        computes = cpu - self._cpu > _LEAST_SHARE * max(self._seconds, _STILL_SECONDS)
        loads = memory > self._memory  # as when a library comes from a slow disk
        if computes or loads or not awaited:
            self._restart(cpu, memory)
        if self._seconds < _STILL_SECONDS:
            return 0
        new = self._seconds - self._charged
        self._charged = self._seconds
        return new


class Meter:
    """Reads one process, once a tick. `grader` is the native id of the thread that talks to it."""

    def __init__(self, pid: int, grader: int) -> None:
        self.memory = 0  # in bytes
        self.has_ended = False
        self._process = psutil.Process(pid)
        self._grader = grader
        self._correction = _clock_correction()
        self._cpu = 0.0
        self._computed = 0.0  # since the reading before
        self._both_idle = False
        self._system_tells_sleep = False
        self._stillness = Stillness()
        self._exchange: object = None

    def read(self) -> None:
        """Takes a reading. Raises `psutil.Error` if the process is gone."""
        with self._process.oneshot():
            cpu = max(self._cpu, self._cpu_seconds())
            self.memory = self._process.memory_info().rss
            if sys.platform == "linux":
                self._read_states()
        self._computed = cpu - self._cpu
        self._cpu = cpu

    def _cpu_seconds(self) -> float:
        if is_wine():  # which answers `cpu_times` with the times of the process that asks
            return sum(thread.user_time + thread.system_time for thread in self._process.threads())
        times = self._process.cpu_times()
        return (times.user + times.system) * self._correction

    def _read_states(self) -> None:
        status = self._process.status()
        self.has_ended = status == psutil.STATUS_ZOMBIE
        self._both_idle = False
        if status not in _BUSY or not self._system_tells_sleep:
            # A process that waits for the grader's reply is asleep too, through no fault of its own.
            states = [status, psutil.Process(self._grader).status()]
            self._both_idle = not any(state in _BUSY for state in states)
            self._system_tells_sleep |= psutil.STATUS_SLEEPING in states

    def charge(self, awaited: bool, exchange: object) -> float:
        """Gives the seconds that the last reading costs.

        `awaited` says that the grader waited throughout. `exchange` changes with each message or statement.
        """
        if not self._system_tells_sleep:
            unanswered = awaited and exchange == self._exchange
            self._exchange = exchange
            return self._computed + self._stillness.slept(self._cpu, self.memory, unanswered)
        if awaited and self._both_idle and self._computed < TICK / 2:
            return TICK
        return self._computed
