"""A process that keeps graders warm, for a caller that must not run checks or students' code itself."""

import multiprocessing
import multiprocessing.util
import os
import signal
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from ...course import Assignment
from ...errors import CourseError
from ...policy.results import Result
from ...sandbox.launcher import require_level
from .machine import machine_fault
from .pool import exit_with_parent
from .worker import Job, Worker

T = TypeVar("T")
_MOST_WARM = 3  # assignments
_workers: dict[str, tuple[object, Worker]] = {}  # in the warm process


class WarmProcess:
    """Runs one call at a time in a process of its own, which is started on first use and after it dies."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._lock = threading.Lock()
        self.is_retired = False  # once set, no call starts a process

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Starts a call, and does not wait for it."""
        with self._lock:
            if self.is_retired:
                raise CourseError("The grader has been stopped.")
            if self._pool:
                try:
                    return self._pool.submit(function, *arguments)
                except BrokenExecutor:
                    self._pool.shutdown(wait=False)
            self._pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start)
            return self._pool.submit(function, *arguments)

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Makes a call, once more if the process dies under it."""
        for _ in range(2):
            try:
                return self.submit(function, *arguments).result()
            except BrokenExecutor:
                continue
        raise CourseError("The grader keeps dying. Check that the machine has memory to spare.")

    def close(self) -> None:
        """Ends the process."""
        with self._lock:
            pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(cancel_futures=True)


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in [name for name in os.environ if name.startswith(("MLCOURSE_DATABASE", "MLCOURSE_SECRET"))]:
        del os.environ[name]
    multiprocessing.util.Finalize(None, _close_all, exitpriority=0)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _close_all() -> None:
    for _, worker in _workers.values():
        worker.close()


def warm_up(assignment: Assignment, inputs: dict[str, str], public_only: bool = False) -> None:
    """In the warm process: has a grader ready for the version of the assignment that `inputs` describes."""
    if known := _workers.pop(assignment.id, None):
        if known[0] == (inputs, public_only):
            _workers[assignment.id] = known
            return
        known[1].close()
    if len(_workers) >= _MOST_WARM:
        _workers.pop(next(iter(_workers)))[1].close()
    worker = Worker(assignment, assignment.course.seed)
    try:
        require_level(worker.warm_in_place(public_only))
    except BaseException:
        worker.close()
        raise
    _workers[assignment.id] = (inputs, public_only), worker


def run_job(assignment: Assignment, inputs: dict[str, str], job: Job) -> tuple[Result, str]:
    """In the warm process: grades or searches. Returns the result, and any fault of the machine."""
    warm_up(assignment, inputs, job.public_only)
    result = _workers[assignment.id][1].run(job)
    return result, machine_fault(result, Path(tempfile.gettempdir()))
