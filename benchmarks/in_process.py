"""The checks run on a module in this process, with no grader round them."""

import contextlib
import time
from collections.abc import Collection, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from autograder.checkkit.protocol.calls import invoke
from autograder.checkkit.protocol.host import Host
from autograder.checkkit.trusted.local import call_locally
from autograder.checkkit.trusted.proxy import Proxy
from autograder.checkkit.trusted.runner import Check, generator, read_checks, run_file
from autograder.checkkit.trusted.session import Session


class _TimedHost(Host):
    """Adds up the time inside the module's functions. What a check lends is called with no wire between."""

    def __init__(self, namespace: Mapping[str, Any], session: Session) -> None:
        def call_back(label: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            _, index, method = label.split()
            return session.lent[int(index)].methods[method](*args, **kwargs)

        super().__init__(namespace, namespace.__getitem__, call_back, ())
        self.seconds = 0.0

    def answer(self, mode: str, target: str, request: bytes) -> bytes:
        """Carries out a call, and times only the function."""
        if mode in ("get", "set"):
            return super().answer(mode, target, request)
        args, kwargs = self.decode(request)
        start = time.perf_counter()
        try:
            result = invoke(self.resolve(target), mode, args, kwargs)
        finally:
            self.seconds += time.perf_counter() - start
        return self.encode(result)


class Checks:
    """An assignment's checks. `seconds` adds up the time inside the student's functions, and nothing else."""

    def __init__(self, folder: Path, solution: Path, seed: str) -> None:
        self.seconds = 0.0
        self._seed = seed
        self._reference = vars(run_file(solution))
        self.all = read_checks(folder / "test_public.py", hidden=False)
        self.all += read_checks(folder / "test_hidden.py", hidden=True)

    def run(self, check: Check, module: Mapping[str, Any]) -> None:
        """Runs a check on the module with those globals, and raises if it fails."""
        student = Proxy(partial(call_locally, module))
        host = student._session.host = _TimedHost(module, student._session)
        case = check.name.removeprefix(check.function_name)
        fixtures = {
            "student": student,
            "reference": Proxy(partial(call_locally, self._reference)),
            "rng": generator(self._seed if check.hidden else "", check.body.__name__ + case),
        }
        try:
            with np.errstate(all="ignore"):
                check.run(fixtures)
        finally:
            self.seconds += host.seconds


open_checks = cache(Checks)


def own_seconds(
    folder: Path, solution: Path, seed: str, questions: Collection[str], submission: Path
) -> float:
    """Times the limit for any grader: the student's file, and their functions on the questions' inputs."""
    checks = open_checks(folder, solution, seed)
    start = time.perf_counter()
    module = vars(run_file(submission))
    checks.seconds = time.perf_counter() - start
    for check in checks.all:
        if check.question in questions:
            with contextlib.suppress(Exception):  # a wrong answer ends the check, as in grading
                checks.run(check, module)
    return checks.seconds
