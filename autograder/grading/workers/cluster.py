"""Grades on a Dask cluster. Each worker has its own copy of the course, which must match."""

import os
import threading
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from ...course import Course
from ...errors import CourseError
from ...policy.results import Result
from ..versions import course_inputs, differences
from .worker import Job, Worker

T = TypeVar("T")
_PATIENCE_SECONDS = 60
_this_thread = threading.local()
_starting = threading.Lock()


@dataclass(frozen=True)
class WorkerSpec:
    """What a worker must have in common with the coordinator before it takes work."""

    assignment: str
    seed: str
    inputs: dict[str, str]
    confinement: str


def grade_on_cluster(
    address: str, spec: WorkerSpec, tasks: Iterator[tuple[T, Job]]
) -> Generator[tuple[T, Result], None, None]:
    """Grades on the workers of the scheduler at `address`, and yields each result with its task's tag."""
    try:
        from distributed import Client, wait
    except ImportError:
        raise CourseError("--scheduler needs Dask. Install this package with its 'cluster' extra.") from None
    with Client(address, timeout=20) as client:
        running: dict[Any, T] = {}
        while True:
            try:
                client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
            except TimeoutError:
                raise CourseError(f"{address} has no workers. Start some, then run this again.") from None
            room = 3 * sum(client.nthreads().values()) - len(running)
            for tag, job in islice(tasks, max(room, not running)):
                running[client.submit(_grade, spec, job, pure=False)] = tag
            if not running:
                return
            try:
                done = wait(list(running), timeout=10, return_when="FIRST_COMPLETED").done
            except TimeoutError:
                continue
            for future in done:
                yield running.pop(future), future.result()


def _grade(spec: WorkerSpec, job: Job) -> Result:
    if getattr(_this_thread, "spec", None) != spec:
        with _starting:  # loading checks changes sys.path for a moment
            worker = _accept(spec)
        if hasattr(_this_thread, "worker"):
            _this_thread.worker.close()
        _this_thread.spec, _this_thread.worker = spec, worker
    result: Result = _this_thread.worker.run(job)
    return result


def _accept(spec: WorkerSpec) -> Worker:
    root = os.environ.get("MLCOURSE_COURSE")
    assignment = Course.find(Path(root) if root else None).assignment(spec.assignment)
    if changed := differences(course_inputs(assignment, spec.seed), spec.inputs):
        raise CourseError(
            f"A worker refused the work: its course at {assignment.course.root} differs in "
            f"{', '.join(changed)}. Give every worker the same course and release."
        )
    worker = Worker(assignment, spec.seed)
    if (level := worker.warm_in_place()) not in ("confined", spec.confinement):
        worker.close()
        raise CourseError(
            f"A worker refused the work: it would run student code {level}, unlike this machine."
        )
    return worker
