"""The checks run on a module in this process, with no grader round them."""

import contextlib
import inspect
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from autograder.checkkit.protocol.calls import Call
from autograder.checkkit.trusted.local import call_locally
from autograder.checkkit.trusted.proxy import Proxy
from autograder.checkkit.trusted.runner import Check, generator, read_checks, run_file


class Checks:
    """`seconds` adds up the time inside the student's functions, and nothing else."""

    def __init__(self, folder: Path, solution: Path, seed: str) -> None:
        self.seconds, self._seed = 0.0, seed
        self._reference = vars(run_file(solution))
        self.all = [
            *read_checks(folder / "test_public.py", hidden=False),
            *read_checks(folder / "test_hidden.py", hidden=True),
        ]

    def run(self, check: Check, student: Mapping[str, Any]) -> None:
        def timed(call: Call) -> Any:
            return call_locally(stopwatches, call)

        def stopwatch(function: Any) -> Any:
            def run(*args: Any, **kwargs: Any) -> Any:
                start = time.perf_counter()
                try:
                    return function(*args, **kwargs)
                finally:
                    self.seconds += time.perf_counter() - start

            return run

        stopwatches = {n: stopwatch(f) if inspect.isfunction(f) else f for n, f in student.items()}
        fixtures = {
            "student": Proxy(timed),
            "reference": Proxy(lambda call: call_locally(self._reference, call)),
            "rng": generator(self._seed if check.hidden else "", check.body.__name__),
        }
        with np.errstate(all="ignore"):
            check.run(fixtures)


open_checks = cache(Checks)


def own_seconds(folder: Path, solution: Path, seed: str, submission: Path) -> float:
    """The limit for any grader: running the student's file, and their functions on the checks' inputs."""
    checks = open_checks(folder, solution, seed)
    start = time.perf_counter()
    student = vars(run_file(submission))
    checks.seconds = time.perf_counter() - start
    for check in checks.all:
        with contextlib.suppress(Exception):  # a wrong answer ends the check, as in grading
            checks.run(check, student)
    return checks.seconds
