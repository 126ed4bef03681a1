"""Finds the checks in a test file, and runs one against a student."""

import base64
import copy
import hashlib
import inspect
import math
import numbers
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..authoring.display import show, tidy
from ..failure import LAST_ANSWER, Failure, NotStarted, TimedOut
from ..protocol.calls import Call
from ..protocol.figures import MAX_PICTURE_BYTES
from ..protocol.rules import Measure
from ..source.plan import NotebookTest
from .call_log import Blame
from .cases import cases
from .evidence import summarise
from .explanations import explain
from .outcome import Outcome
from .pasting import as_python
from .proxy import Proxy, Trace
from .session import Session
from .steps import detach
from .student_process import StudentProcess


@dataclass(frozen=True)
class Check:
    """One test function, or one case of a parametrized one, whose name then ends in `[label]`."""

    name: str
    title: str
    hidden: bool
    body: Callable[..., float | None]
    parameters: list[str]  # the fixtures that it asks for
    arguments: dict[str, Any] = field(default_factory=dict)  # what `parametrize` gives it
    weight: float = 1
    points: float | None = None  # as `@points` gives them
    test: NotebookTest | None = None  # what runs in the place of `body`, if it is an imported notebook's

    @property
    def question(self) -> str:
        """The question that it belongs to."""
        return question_of(self.name)

    @property
    def function_name(self) -> str:
        """The name of the test function."""
        return self.name.partition("[")[0]

    def run(self, fixtures: dict[str, Any]) -> float | None:
        """Calls the body with the fixtures that it asks for, and with its case."""
        arguments = copy.deepcopy(self.arguments)  # one check serves every student
        return self.body(**{name: fixtures[name] for name in self.parameters}, **arguments)


def question_of(check: str) -> str:
    """Reads the question from a check's name, `test_<question>__<what>`."""
    return check.partition("[")[0].removeprefix("test_").partition("__")[0]


def run_file(path: Path, place: Path | None = None) -> ModuleType:
    """Imports a file of the course under a name of its own, with the modules beside it in reach.

    With `place`, it runs as if it lay there.
    """
    place = place or path
    module = ModuleType(f"_course_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(place)
    sys.modules[module.__name__] = module
    neighbours = [other.stem for other in place.parent.glob("*_*.py")]
    hidden = {name: sys.modules.pop(name) for name in neighbours if name in sys.modules}
    sys.path.insert(0, str(place.parent))
    no_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), vars(module))
    finally:
        sys.dont_write_bytecode = no_bytecode
        sys.path.remove(str(place.parent))
        sys.modules.update(hidden)
    return module


def read_checks(path: Path, hidden: bool) -> list[Check]:
    """Imports a test file and lists its checks in order."""
    checks = []
    for name, body in vars(run_file(path)).items():
        if not (name.startswith("test") and inspect.isfunction(body)):
            continue
        title = (inspect.getdoc(body) or name.partition("__")[2].replace("_", " ")).split("\n")[0]
        own_cases = cases(body)
        for case in own_cases:
            check = Check(
                name=f"{name}[{case.label}]" if case.arguments else name,
                title=f"{title} [{case.label}]" if case.arguments else title,
                hidden=hidden,
                body=body,
                parameters=[p for p in inspect.signature(body).parameters if p not in case.arguments],
                arguments=case.arguments,
                weight=getattr(body, "check_weight", 1) / len(own_cases),
                points=vars(body)["check_points"] / len(own_cases) if "check_points" in vars(body) else None,
            )
            checks.append(check)
    return checks


def fault_report(error: BaseException, file: str) -> str:
    """Describes an error in a file of checks: its place in that file first, and then the traceback."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [index for index, frame in enumerate(frames) if frame.filename == file]
    summary = "".join(traceback.format_exception_only(error)).strip()
    if not own:
        line = f":{error.lineno}" if isinstance(error, SyntaxError) else ""
        return f"{file}{line}: {summary}"
    below = "".join(traceback.format_list(frames[own[0] :][-6:]))
    cause = f"Caused by:\n{''.join(traceback.format_exception(error.__cause__, limit=-2))}"
    return tidy(
        f"{file}:{frames[own[-1]].lineno}: {summary}\n{below}{cause if error.__cause__ else ''}", 4000
    )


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
    """Runs one check on the student's process. `parameters` names each function's, for showing the call."""
    begin_check(check, process)
    return run_begun_check(check, process, parameters, seed, reference)


def begin_check(check: Check, process: StudentProcess) -> None:
    """Starts the clock for a check."""
    rules = process.rules
    process.begin(check.question, rules.hidden_seconds if check.hidden else rules.public_seconds)


def run_begun_check(
    check: Check,
    process: StudentProcess,
    parameters: dict[str, list[str]],
    seed: str,
    reference: Callable[[Call], Any] | None,
) -> Outcome:
    """Runs a check's body, after `begin_check`, and turns whatever happens into an outcome."""
    rules, question = process.rules, process.rules.questions[check.question]
    student = Proxy(process.call, rules.checked_by(check.question), rules)
    trace = student._trace
    fixtures: dict[str, Any] = {"student": student, "reference": reference and Proxy(reference, rules=rules)}
    if "rng" in check.parameters:
        case = check.name.removeprefix(check.function_name)
        fixtures["rng"] = generator(seed if check.hidden else "", check.body.__name__ + case)
    outcome = partial(_outcome, check, trace)
    try:
        with np.errstate(all="ignore"):
            returned = check.run(fixtures)
    except (KeyboardInterrupt, OSError):  # the machine's trouble, which a later run may not have
        raise
    except BaseException as error:
        if trace.last is None or (failure := _as_failure(error, trace)) is None:
            return outcome("error", message=fault_report(error, check.body.__code__.co_filename))
        asserted_on = (
            0 if failure is error else [line for _, line in traceback.walk_tb(error.__traceback__)][-1]
        )
        blame = student._session.log.explain(failure, asserted_on)
        got = trace.answer if failure.got is LAST_ANSWER else failure.got
        return outcome(
            "not started" if isinstance(failure, NotStarted) else "failed",
            **({} if process.listener else _as_python(blame, student._session, failure, parameters)),
            message=tidy(failure.message),
            near_miss=failure.near_miss or explain(failure, blame.calls[-1].call, parameters),
            printed=tidy(process.printed),
            timed_out=isinstance(failure, TimedOut),
            evidence=summarise(f"call {trace.count} {failure.what}", got),
        )
    if trace.last is None:
        return outcome("error", message=f"{_place(check)}: the check never calls the student's code.")
    if question.measure and check.hidden:
        if not isinstance(returned, numbers.Real):
            return outcome("error", message=f"{_place(check)}: the check must return its measure, a number.")
        return _measured(outcome, question.measure, float(returned))
    return outcome("passed")


def _as_python(
    blame: Blame, session: Session, failure: Failure, parameters: dict[str, list[str]]
) -> dict[str, str]:
    """Writes the calls behind a failure as Python, for the fields `call` and `script` of its outcome.

    A run that somebody listens to is a rerun, whose outcome is never shown.
    """
    if isinstance(failure, NotStarted):
        return {"call": f"{blame.calls[-1].call.function}(...)"}
    shown, complete = as_python(detach(blame.calls, session), parameters)
    if not (blame.whole and all(logged.whole for logged in blame.calls)):
        return {"call": f"...  # There were too many calls to show them all.\n{shown}"}
    note = "" if blame.entry is None else f"  # gave entry [{blame.entry}] of what is compared"
    return {"call": shown + note, "script": "" if complete == shown else complete}


def _outcome(check: Check, trace: Trace, status: Any, **details: Any) -> Outcome:
    is_picture = trace.picture.startswith(b"\x89PNG") and len(trace.picture) <= MAX_PICTURE_BYTES
    return Outcome(
        check=check.name,
        title=check.title,
        hidden=check.hidden,
        status=status,
        functions=trace.functions,
        picture=base64.b64encode(trace.picture).decode() if is_picture else "",
        **details,
    )


def _as_failure(error: BaseException, trace: Trace) -> Failure | None:
    """Tells a wrong answer from a fault in the check, for which it gives None.

    A check may use an answer as an object or a function. An answer that is not one is then wrong.
    """
    if isinstance(error, Failure):
        return error
    if isinstance(error, AssertionError) or type(error).__name__ == "Failed":  # the latter is pytest's
        return Failure(str(error) or "The result is not right.")
    for call, answer in reversed(trace.recent):
        for part in [answer, *answer[:20]] if type(answer) in (list, tuple) else [answer]:
            found = f"{call.function} gave {show(part)}"
            advice = ""
            if part is None and call.mode != "get":
                advice = " Is `return self` missing?" if call.member else " Is a return statement missing?"
            if isinstance(error, AttributeError) and error.name and error.obj is part:
                return Failure(f"{found}, which has no attribute called {error.name}.{advice}", part, "type")
            if isinstance(error, TypeError) and f"{type(part).__name__}' object is not callable" in str(
                error
            ):
                return Failure(f"{found}, where a function was expected.{advice}", part, "type")
    return None


def _place(check: Check) -> str:
    return f"{check.body.__code__.co_filename}:{check.body.__code__.co_firstlineno}"


def _measured(outcome: Callable[..., Outcome], measure: Measure, value: float) -> Outcome:
    """Scores an open task. Short of the target it counts as failed, and keeps its share of the points."""
    evidence = summarise("measure", value)
    if not math.isfinite(value):
        return outcome("failed", message=f"Your {measure.name} is {value}.", evidence=evidence)
    credit = measure.credit(value)
    message = (
        f"Your {measure.name} is {value:.4g}. Points run from {measure.baseline:g} to {measure.target:g}, "
        f"so it earns {math.floor(100 * credit + 1e-9)}% of them."
    )
    if credit == 1:
        return outcome("passed", message=message, credit=credit, measured=value)
    return outcome("failed", message=message, credit=credit, measured=value, evidence=evidence)
