"""Grades in worker processes on this machine."""

import gc
import multiprocessing
import multiprocessing.util
import os
import signal
import sys
import threading
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from itertools import chain, islice
from typing import TypeVar

from ...errors import CourseError
from ...policy.results import Result
from .worker import Job, Worker

T = TypeVar("T")
_MAX_DEATHS_IN_A_ROW = 5
_worker: Worker


def grade_locally(
    worker: Worker, tasks: Iterator[tuple[T, Job]], jobs: int
) -> Generator[tuple[T, Result], None, None]:
    """Holds only a few tasks at a time. If a worker dies, its unfinished tasks go to a new pool."""
    # Forked workers inherit otter, already imported. Students are forked from the zygote, never from these.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    unfinished: dict[int, tuple[T, Job]] = {}
    numbered, deaths = enumerate(tasks), 0
    while deaths < _MAX_DEATHS_IN_A_ROW:
        queue = chain(list(unfinished.items()), numbered)
        running: dict[Future[Result], int] = {}
        others = set(multiprocessing.active_children())
        pool = ProcessPoolExecutor(jobs, context, _start, (worker,))
        try:
            while True:
                for number, task in islice(queue, 3 * jobs - len(running)):
                    unfinished[number] = task
                    running[pool.submit(_grade, task[1])] = number
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    result, deaths = future.result(), 0
                    yield unfinished.pop(running.pop(future))[0], result
        except BrokenExecutor:
            deaths += 1
        finally:
            for process in set(multiprocessing.active_children()) - others if running else ():
                process.kill()
            pool.shutdown(cancel_futures=True)
    raise CourseError("Workers keep dying. Try fewer --jobs: the same command resumes where this stopped.")


def _start(worker: Worker) -> None:
    global _worker
    _worker = worker
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    multiprocessing.util.Finalize(None, worker.close, exitpriority=0)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def exit_with_parent() -> None:
    """Waits for the process that started this one to end, and then ends this one."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _grade(job: Job) -> Result:
    return _worker.run(job)
