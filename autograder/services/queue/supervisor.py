"""Keeps a worker running beside the site, from when the term has students or an LMS course."""

import logging
import subprocess
import sys
import threading
import time

from ...errors import CourseError
from ..lti.platforms import linked_course
from ..site.schedule import has_students
from ..term import Term
from .tasks import living_workers, report_gone
from .worker import worker_name

log = logging.getLogger(__name__)
_START_SECONDS, _STOP_SECONDS, _LONGEST_PAUSE = 30, 10, 300


class Supervisor:
    """Starts `mlcourse worker`, and again whenever it ends. That ends when this process does."""

    def __init__(self, term: Term, jobs: int) -> None:
        self._term, self._jobs = term, jobs
        self._process: subprocess.Popen[bytes] | None = None
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        """Returns once a worker that is needed has said whether it can grade."""
        if not self._jobs or self._term.read_only:
            return
        if self._has_work():
            process, until = self._spawn(), time.monotonic() + _START_SECONDS
            while process.poll() is None and time.monotonic() < until:
                if worker_name(process.pid) in [worker.name for worker in living_workers()]:
                    break
                time.sleep(0.05)
        self._thread.start()

    def stop(self) -> None:
        """Ends the worker. What it had not finished stays in the queue."""
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()
        if self._process:
            try:
                self._process.communicate(timeout=_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self._process.kill()

    def _has_work(self) -> bool:
        return has_students(self._term) or linked_course() is not None

    def _spawn(self) -> subprocess.Popen[bytes]:
        options = ["--jobs", str(self._jobs), "--supervised", "--", str(self._term.folder)]
        command = [sys.executable, "-P", "-m", "autograder", "worker", *options]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)
        return self._process

    def _watch(self) -> None:
        pause = 1.0
        while not self._stop.wait(0.5):
            try:
                if self._process and (code := self._process.poll()) is not None:
                    ended, self._process = self._process, None
                    ended.communicate()
                    report_gone(self._term, worker_name(ended.pid))
                    pause = min(4 * pause, _LONGEST_PAUSE) if code > 0 else 1  # it refused, or was killed
                    if code > 0 and self._stop.wait(pause):
                        return
                if not self._process and self._has_work():
                    self._spawn()
            except (CourseError, OSError) as error:
                log.warning("No worker could be started. %s", error)
                self._stop.wait(_START_SECONDS)
