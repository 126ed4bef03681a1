"""`mlcourse worker`: hands tasks to warm graders, and keeps the site up to date with the clock."""

import logging
import multiprocessing
import os
import socket
import threading
import time
from collections.abc import Callable
from typing import Any

from django.db import connections

from ...db.tasks import Task
from ...errors import CourseError
from ...sandbox.launcher import Sandbox
from ..lti.tasks import Sweeper
from ..quizzes import own_code
from ..results import ask_for_practice
from ..site import handouts, schedule
from ..term import Term
from . import grading, tasks
from .slot import BuildHandout, Slot
from .tasks import BACKGROUND, QUICK

log = logging.getLogger(__name__)
_POLL, _BEAT, _SWEEP, _BACKUP = 0.05, 3, 20, 3600  # seconds between each
NOT_CONFINED = (
    "This machine cannot confine students' code, so it grades no hand-ins. A site needs Linux with Landlock "
    "and libseccomp, and MLCOURSE_CONFINEMENT not set."
)


def worker_name(pid: int) -> str:
    """Returns what a worker on this machine is called."""
    return f"{socket.gethostname()}:{pid}"


class Worker:
    """`jobs` graders for the public checks, and half as many for the rest, which give way to those."""

    def __init__(self, term: Term, jobs: int, build_handout: BuildHandout) -> None:
        self._term, self._name = term, worker_name(os.getpid())
        self._slots = [Slot(term, QUICK, 5, build_handout) for _ in range(jobs)]
        self._slots += [Slot(term, BACKGROUND, 19, build_handout) for _ in range((jobs + 1) // 2)]
        self._stop, self._wake = threading.Event(), threading.Event()
        self._level = ""
        self._swept: dict[str, tuple[object, float]] = {}
        self._backed_up = term.revision

    def run(self, ready: Callable[[], None] = lambda: None) -> None:
        """Works until it is interrupted or stopped. It raises `CourseError` if code cannot be confined."""
        term = self._term
        tasks.prepare(term)
        self._level = self._confinement()
        tasks.report_gone(term, self._name)  # a container gives each start the same name
        self._beat()
        if self._level != "confined":
            raise CourseError(NOT_CONFINED)
        ready()
        chores = {self._beat: _BEAT, self._sweep: _BEAT, Sweeper(term).sweep: _BEAT, self._back_up: _BACKUP}
        for chore, seconds in chores.items():
            threading.Thread(target=self._repeat, args=(chore, seconds), daemon=True).start()
        try:
            while not self._stop.is_set():
                self._wake.clear()
                self._wake.wait(_POLL if _carrying_on(self._dispatch) else _BEAT)
        finally:
            self._stop.set()
            tasks.report_gone(term, self._name)

    def stop(self) -> None:
        """Makes `run` return."""
        self._stop.set()

    def close(self) -> None:
        """Ends the graders. One that is busy is killed, as its task is back in the queue."""
        for slot in self._slots:
            slot.process.is_retired = True
            if not slot.is_busy:
                slot.process.close()
        for process in multiprocessing.active_children():
            process.kill()
        for slot in self._slots:
            slot.process.close()

    def _confinement(self) -> str:
        if not self._term.assignments:
            raise CourseError("The course has no assignments yet.")
        sandbox = Sandbox(self._term.assignments[0], None)
        try:
            return sandbox.level
        finally:
            sandbox.close()

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        while not self._stop.is_set():
            _carrying_on(chore)
            self._stop.wait(seconds)

    def _beat(self) -> None:
        tasks.report_alive(self._term, self._name, len(self._slots), self._level)

    def _back_up(self) -> None:
        if self._backed_up != (revision := self._term.revision):
            self._term.database.back_up()
            self._backed_up = revision

    def _sweep(self) -> None:
        """Looks over each assignment now and then, and less often while nothing about it changes."""
        term = self._term
        term.follow_course()
        schedule.open_assignments(term)
        own_code.sweep(term)
        for name, book in term.books.items():
            state = book.row.revision, book.assignment
            last, at = self._swept.get(name, (None, float("-inf")))
            if time.monotonic() - at < _SWEEP * (3 if state == last else 1):
                continue
            book.all_inputs()  # loaded first, so that the transaction is short
            if is_in_use := schedule.is_in_use(book):
                ask_for_practice(book)
            wanted = handouts.is_stale(book)
            with term.transaction():
                tasks.prune()
                outstanding = tasks.outstanding()
                schedule.follow_clock(book)
                if is_in_use:
                    grading.sweep(book, outstanding)
                if wanted and (handouts.make_handout.module_path, name) not in outstanding:
                    tasks.enqueue(handouts.make_handout, name)
            self._swept[name] = state, time.monotonic()

    def _dispatch(self) -> None:
        waiting = tasks.waiting_queues(self._term)
        for queue in (QUICK, BACKGROUND):
            free = [slot for slot in self._slots if slot.queue == queue and not slot.is_busy]
            is_rush = QUICK in waiting and all(slot.is_busy for slot in self._slots if slot.queue == QUICK)
            if not free or queue not in waiting or (queue == BACKGROUND and is_rush):
                continue
            if task := tasks.claim(self._term, queue, self._name):
                assignment = task.args_kwargs["args"][0]
                slot = next((slot for slot in free if slot.last == assignment), free[0])
                slot.is_busy, slot.last = True, assignment
                threading.Thread(target=self._do, args=(slot, task), daemon=True).start()
                self._wake.set()

    def _do(self, slot: Slot, task: Task[..., Any]) -> None:
        error = None
        try:
            self._term.follow_course()
            self._term.poll()
            task.task.call(slot, *task.args_kwargs["args"])
        except Exception as raised:
            error = raised
            if not self._stop.is_set():
                log.warning("%s of %s failed, and will be tried again: %s", task.task_name, slot.last, error)
        while not self._stop.is_set() and not _carrying_on(lambda: tasks.finish(self._term, task, error)):
            self._stop.wait(_BEAT)
        connections.close_all()
        slot.is_busy = False
        self._wake.set()


def _carrying_on(step: Callable[[], None]) -> bool:
    """Takes a step, and says whether it worked. The database or grading.yml may be mended by the next."""
    try:
        step()
    except Exception as error:
        log.warning("%s", error, exc_info=not isinstance(error, CourseError | OSError))
        connections.close_all()
        return False
    return True
