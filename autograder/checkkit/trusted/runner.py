"""Finds the checks in a test file, and runs one against a student."""

import hashlib
import inspect
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..authoring.display import tidy
from ..failure import LAST_ANSWER, Failure, NotStarted, TimedOut
from ..protocol.calls import Call
from .evidence import summarise
from .outcome import Outcome
from .proxy import Proxy, describe
from .student_process import StudentProcess


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    hidden: bool
    body: Callable[..., None]
    parameters: list[str]

    @property
    def question(self) -> str:
        return question_of(self.name)


def question_of(check: str) -> str:
    return check.removeprefix("test_").partition("__")[0]


def run_file(path: Path) -> ModuleType:
    """Imports a file of the course under a name of its own, with the modules beside it in reach."""
    module = ModuleType(f"_course_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    neighbours = [other.stem for other in path.parent.glob("*_*.py")]
    hidden = {name: sys.modules.pop(name) for name in neighbours if name in sys.modules}
    sys.path.insert(0, str(path.parent))
    no_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    finally:
        sys.dont_write_bytecode = no_bytecode
        sys.path.remove(str(path.parent))
        sys.modules.update(hidden)
    return module


def read_checks(path: Path, hidden: bool) -> list[Check]:
    checks = []
    for name, body in vars(run_file(path)).items():
        if name.startswith("test") and inspect.isfunction(body):
            title = (inspect.getdoc(body) or name.partition("__")[2].replace("_", " ")).split("\n")[0]
            checks.append(Check(name, title, hidden, body, list(inspect.signature(body).parameters)))
    return checks


def generator(seed: str, check: str) -> np.random.Generator:
    """Hashed, so that nothing a student's code is handed leads back to the course's seed."""
    return np.random.default_rng(int.from_bytes(hashlib.sha256(f"{seed}\n{check}".encode()).digest()))


def run_check(
    check: Check,
    process: StudentProcess,
    parameters: dict[str, list[str]],
    seed: str = "",
    reference: Callable[[Call], Any] | None = None,
) -> Outcome:
    """`parameters` names each function's parameters, for showing the call."""
    rules = process.rules
    process.begin(check.question, rules.hidden_seconds if check.hidden else rules.public_seconds)
    student = Proxy(process.call, rules.questions[check.question].functions)
    trace = student._trace
    fixtures: dict[str, Any] = {"student": student, "reference": reference and Proxy(reference)}
    if "rng" in check.parameters:
        fixtures["rng"] = generator(seed if check.hidden else "", check.body.__name__)
    outcome = partial(Outcome, check.name, check.title, check.hidden, functions=trace.functions)
    try:
        with np.errstate(all="ignore"):
            check.body(**{name: fixtures[name] for name in check.parameters})
    except (KeyboardInterrupt, OSError):  # the machine's trouble, which a later run may not have
        raise
    except BaseException as error:
        by_pytest = type(error).__name__ == "Failed"
        if trace.last is None or not (isinstance(error, AssertionError) or by_pytest):
            return outcome("error", message=tidy(traceback.format_exc(-6), 4000))
        failure = error if isinstance(error, Failure) else Failure(str(error) or "The result is not right.")
        got = trace.answer if failure.got is LAST_ANSWER else failure.got
        return outcome(
            "not started" if isinstance(failure, NotStarted) else "failed",
            call=describe(trace.last, parameters.get(trace.last.function, [])),
            message=tidy(failure.message),
            near_miss=failure.near_miss,
            printed=tidy(process.printed),
            timed_out=isinstance(failure, TimedOut),
            evidence=summarise(f"call {trace.count} {failure.what}", got),
        )
    if trace.last is None:
        return outcome("error", message="The check never calls the student's code.")
    return outcome("passed")
