"""The claims in a question's feedback, each checked by running what is shown as plain Python.

Nothing here uses the grader's instruments. Shapes are read from a paused frame, a float error is made to
raise, a changed argument is made read-only, and a loop is interrupted by a timer.
"""

import ast
import contextlib
import io
import multiprocessing
import re
import resource
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from types import FrameType
from typing import Any

import numpy as np
import psutil

from autograder.checkkit.authoring.display import show
from autograder.checkkit.trusted.local import call_locally
from autograder.checkkit.trusted.outcome import Outcome
from autograder.checkkit.trusted.proxy import Proxy
from autograder.checkkit.trusted.runner import Check, generator
from autograder.grading.grader import Grader
from autograder.policy.results import QuestionOutcome

_FILE = "student.py"
_MEMORY = 400 << 20  # that the code under audit may add
_FLOAT_ERRORS = {"too large": "over", "divided by 0": "divide", "invalid value": "invalid"}


@dataclass(frozen=True)
class Claim:
    """One thing that a student is told. `holds` is None if it could not be checked."""

    kind: str
    text: str
    holds: bool | None


class _Stopped(BaseException):
    """The timer went off."""


def claims(grader: Grader, question: str, source: str, outcome: QuestionOutcome) -> Iterator[Claim]:
    """Yields the claims about one question of the module `source`."""
    module = _Module(grader, source)
    checks = {check.name: check for check in grader.suite.checks[question]}
    failed = [o for o in outcome.checks if o.status == "failed"]
    if fault := outcome.diagnosis.fault:
        yield Claim("The diagnosis finishes", fault, False)
    for one in failed:
        if "...  #" not in (script := one.script or one.call) and not (
            one.timed_out or "of memory" in one.message
        ):
            yield Claim(
                "The call shown", script, _apart(partial(module.repeats, script, checks[one.check], one))
            )
    explanations = {"public": outcome.diagnosis.public, "full": outcome.diagnosis.full}
    for explanation in [
        e for name, e in explanations.items() if name == "public" or e != explanations["public"]
    ]:
        for remark in explanation.remarks:
            kind, test = module.test_of(remark, [checks[o.check] for o in failed], list(checks.values()))
            yield Claim(kind, remark, _apart(test))
        if case := explanation.small_case:
            yield Claim("A small case", case, _apart(partial(module.is_as_said, case)))


def _apart(test: Callable[[], bool | None]) -> bool | None:
    """Runs a test in a fork, so that what the code does to its process goes no further."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)

    def run() -> None:
        room = psutil.Process().memory_info().vms + _MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (room, room))
        with contextlib.redirect_stdout(io.StringIO()), np.errstate(all="ignore"):
            writer.send(test())

    child = context.Process(target=run)
    child.start()
    writer.close()
    try:
        return reader.recv() if reader.poll(60) else None
    except EOFError:
        return None
    finally:
        child.kill()
        child.join()


def _caught(run: Callable[[], Any], seconds: float = 5) -> Any:
    """Returns what `run` returns or raises, which is `_Stopped` if it takes too long."""

    def stop(*details: object) -> None:
        raise _Stopped

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return run()
    except BaseException as error:
        return error
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _own_lines(error: Any) -> list[int]:
    frames = traceback.extract_tb(getattr(error, "__traceback__", None))
    return [frame.lineno or 0 for frame in frames if frame.filename == _FILE]


class _Module:
    def __init__(self, grader: Grader, source: str) -> None:
        self._grader, self._source = grader, source

    def _load(self, source: str = "") -> dict[str, Any]:
        sys.path.insert(0, str(self._grader.assignment.folder))
        namespace: dict[str, Any] = {"__name__": "student"}
        exec(compile(source or self._source, _FILE, "exec"), namespace)
        return namespace

    def _paste(self, text: str, source: str = "", seconds: float = 5) -> Any:
        namespace, (*setup, last) = self._load(source), ast.parse(text).body

        def run() -> Any:
            exec(compile(ast.Module(setup, []), "pasted", "exec"), namespace)
            return eval(ast.unparse(last), namespace)

        return _caught(run, seconds)

    def _check(self, check: Check, answers: list[Any] | None = None, seconds: float = 5) -> Any:
        """Runs a check in this process, and adds the module's answers to `answers`."""
        grader, namespace = self._grader, self._load()

        def call(one: Any) -> Any:
            answer = call_locally(namespace, one)
            if answers is not None:
                answers.append(answer[0] if one.mode == "watch" else answer)
            return answer

        case = check.name.removeprefix(check.function_name)
        fixtures = {
            "student": Proxy(call, rules=grader.rules),
            "reference": Proxy(grader.reference, rules=grader.rules),
            "rng": generator(grader.seed if check.hidden else "", check.body.__name__ + case),
        }
        return _caught(lambda: check.run(fixtures), seconds)

    def repeats(self, script: str, check: Check, outcome: Outcome) -> bool | None:
        """Tells whether the script raises the error that is shown, or gives an answer that the check got."""
        pasted = self._paste(script)
        if isinstance(pasted, BaseException):
            place = re.search(r", line (\d+), in ", outcome.message)
            is_runaway = isinstance(pasted, RecursionError)  # which strikes wherever the stack runs out
            at_that_line = is_runaway or not place or _own_lines(pasted)[-1:] == [int(place[1])]
            return type(pasted).__name__ in outcome.message and at_that_line
        answers: list[Any] = []
        self._check(check, answers)
        return any(_text(answer) == _text(pasted) for answer in answers)

    def is_as_said(self, case: str) -> bool | None:
        """Tells whether a small case does what its last lines say."""
        if said := re.search(
            r"(?s)# (?:As result(\S+), y|Y)our code gives (.*?)\.(?:\n# The reference gives (.*)\.)?$", case
        ):
            sources = [self._source, self._grader.solution.source]
            parts = [eval(f"x{said[1] or ''}", {"x": self._paste(case, source)}) for source in sources]
            is_replayed = "Mock(" in case  # its replies suit only the code that they were given to
            return show(parts[0], 6) == said[2] and (is_replayed or said[3] in (None, show(parts[1], 6)))
        if said := re.search(r"changes argument (\d+) in place", case):
            return "read-only" in str(self._paste(_read_only(case)))
        error = self._paste(case, seconds=0.5)
        if "still going" in case:
            return isinstance(error, _Stopped | MemoryError)
        return isinstance(error, BaseException) and f"# {type(error).__name__}" in case.replace(
            "numpy.linalg.", ""
        ).replace("numpy.exceptions.", "")

    def test_of(
        self, remark: str, failed: list[Check], every: list[Check]
    ) -> tuple[str, Callable[[], bool | None]]:
        """Names the kind of a remark, and gives a test of it."""
        line = int((re.findall(r"line (\d+)", remark) or ["0"])[0])
        if found := re.search(r"`(.+)` has shape (\(.*?\)) and `(.+)` has shape (\(.*?\)), so", remark):
            return "A broadcast", partial(self._meet, failed, line, *found.groups())
        if "never ran" in remark:
            checks = [check for check in every if not (check.hidden and "public checks" in remark)]
            return "A line that never ran", lambda: all(n != line for _, n, _, _ in self._trace(checks))
        if "gave None" in remark:
            return "A missing return", partial(self._gives_none, failed, line, remark)
        if "round the loop" in remark:
            return "An endless loop", partial(self._loops, failed, line)
        if "is changed on" in remark:
            return "A changed argument", partial(self._writes, failed, line)
        for words, kind in _FLOAT_ERRORS.items():
            if words in remark:
                return "A float error", partial(self._raises, failed, line, kind)
        return "An unknown remark", lambda: None

    def _trace(
        self, checks: list[Check], look: Callable[[FrameType], Any] = lambda frame: None, seconds: float = 5
    ) -> list[tuple[str, int, str, Any]]:
        """Lists each event in the module: its kind, line and function, and the value or what `look` saw."""
        events = []

        def note(frame: FrameType, event: str, value: Any) -> Any:
            if frame.f_code.co_filename != _FILE or frame.f_code.co_name == "<module>":
                return None
            if event in ("line", "return"):
                seen = look(frame) if event == "line" else value
                events.append((event, frame.f_lineno, frame.f_code.co_qualname, seen))
            return note

        for check in checks:
            sys.settrace(note)
            self._check(check, seconds=seconds)
            sys.settrace(None)
        return events

    def _meet(self, failed: list[Check], line: int, *said: str) -> bool:
        left, left_shape, right, right_shape = said
        nodes = [node for node in ast.walk(ast.parse(self._source)) if getattr(node, "lineno", 0) == line]
        pairs = [
            [n.left, n.right] for n in nodes if isinstance(n, ast.BinOp) and not isinstance(n.op, ast.MatMult)
        ]
        pairs += [[n.left, *n.comparators] for n in nodes if isinstance(n, ast.Compare)]

        def shapes(frame: FrameType) -> Any:
            scope = frame.f_globals | frame.f_locals
            with contextlib.suppress(Exception):
                return frame.f_lineno == line and [str(np.shape(eval(text, scope))) for text in (left, right)]

        are_operands = any({*map(ast.unparse, pair)} == {left, right} for pair in pairs)
        return are_operands and any(
            seen == [left_shape, right_shape]
            for kind, *_, seen in self._trace(failed, shapes)
            if kind == "line"
        )

    def _gives_none(self, failed: list[Check], line: int, remark: str) -> bool:
        name, last = remark.partition(" gave None")[0], 0
        is_return = self._source.split("\n")[line - 1].strip().startswith("return")
        for kind, at, function, value in self._trace(failed):
            if function == name and kind == "return" and value is None and line in (last, at):
                return not (is_return and "reached no return" in remark)
            last = at if function == name and kind == "line" else last
        return False

    def _loops(self, failed: list[Check], line: int) -> bool:
        nodes = ast.walk(ast.parse(self._source))
        loop = next(n for n in nodes if isinstance(n, ast.While | ast.For) and n.lineno == line)
        for check in failed:
            # The timer may strike at a jump that has no line, so the lines are traced.
            events = self._trace([check], seconds=0.3)
            function = next((name for _, at, name, _ in events if at == line), "")
            late = {
                at for kind, at, name, _ in events[len(events) // 2 :] if (kind, name) == ("line", function)
            }
            if len(events) > 1000 and line in late and late <= set(range(line, (loop.end_lineno or 0) + 1)):
                return True
        return False

    def _writes(self, failed: list[Check], line: int) -> bool:
        def freeze(frame: FrameType, event: str, value: Any) -> None:
            if frame.f_code.co_filename == _FILE and frame.f_back and frame.f_back.f_code.co_name == "invoke":
                _freeze(list(frame.f_locals.values()))

        sys.settrace(freeze)
        errors = [self._check(check) for check in failed]
        return any("read-only" in str(error) and _own_lines(error)[-1:] == [line] for error in errors)

    def _raises(self, failed: list[Check], line: int, kind: str) -> bool:
        with np.errstate(**{kind: "raise"}):  # type: ignore[arg-type]
            errors = [self._check(check) for check in failed]
        return any(isinstance(e, FloatingPointError) and _own_lines(e)[-1:] == [line] for e in errors)


def _freeze(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    for item in value if isinstance(value, list | tuple) else []:
        _freeze(item)
    return value


def _read_only(case: str) -> str:
    """Makes each array in the text read-only as it is built."""
    return "from benchmarks.claims import _freeze\n" + re.sub(
        r"np\.(array|full)\(", r"(lambda *a, **k: _freeze(np.\1(*a, **k)))(", case
    )


def _text(value: Any) -> str:
    """Spells a value in full, the same for a list and an array."""
    if isinstance(value, np.ndarray | np.generic):
        return _text(value.tolist())
    if isinstance(value, dict):
        return _text(sorted(value.items(), key=lambda item: str(item[0])))
    if isinstance(value, list | tuple | set | Iterator):
        return f"[{', '.join(map(_text, value))}]"
    return repr(value) if value is None or isinstance(value, int | float | complex | str) else "an object"
