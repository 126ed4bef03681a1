"""What a task runs with: the term, and a warm process that holds no connection to it."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from ...course import Assignment
from ...grading.workers.warm import WarmProcess, run_job
from ...grading.workers.worker import Job
from ...policy.results import Result
from ..gradebook import Gradebook
from ..term import Term

T = TypeVar("T")
BuildHandout = Callable[[Assignment, Path], Path]


@dataclass
class Slot:
    """One of a worker's graders, which runs one task at a time."""

    term: Term
    queue: str
    niceness: int  # so that pages come before checks
    build_handout: BuildHandout  # given by the command, as services do not import `authoring`
    process: WarmProcess = field(default_factory=WarmProcess)
    is_busy: bool = False
    last: str = ""  # the assignment of its last task

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Makes a call in the warm process."""
        return self.process.call(_nicely, self.niceness, function, *arguments)  # type: ignore[return-value]

    def run(self, book: Gradebook, inputs: dict[str, str], job: Job) -> tuple[Result, str]:
        """Grades or searches. Returns the result, and any fault of the machine."""
        return self.call(run_job, book.assignment, inputs, job)


def _nicely(niceness: int, function: Callable[..., object], *arguments: Any) -> object:
    os.nice(max(niceness - os.nice(0), 0))
    return function(*arguments)
