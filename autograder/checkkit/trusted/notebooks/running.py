"""Runs one test's code in its scope, and says why it failed."""

import ast
import contextlib
import doctest
import io
import numbers
import re
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...authoring.display import show, tidy
from ...source.plan import NotebookTest
from .link import Interrupted
from .objects import is_held
from .scope import Scope, compile_test

OLDER_NUMPY = "numpy 1"  # among what a test is allowed, if its saved output has `1.5` for `np.float64(1.5)`
_FILE = "<test>"
_NUMPY_SCALAR = re.compile(r"np\.(?:(True|False)_|(?:u?int|float|str_)\d*\(([^()]*)\))")
_MOST_SHOWN = 4  # variables


class GraderTimeOut(BaseException):
    """A test itself ran for too long. It is raised from outside, and passes through the test's handlers."""


@dataclass(frozen=True)
class Verdict:
    """How a test's code ended. Without `message` it passed."""

    line: str = ""
    message: str = ""
    printed: str = ""
    credit: float = 0


def run_code(test: NotebookTest, scope: Scope, permits: Callable[[str], bool]) -> Verdict:
    """Runs a test. `permits` is `Link.permits`."""
    output = io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()):
        if test.style == "doctest":
            return _run_doctest(test, scope, output, permits)
        tree, score = ast.parse(test.code), None
        last: Any = tree.body[-1] if tree.body and test.style == "cell" else None
        shows_a_value = isinstance(last, ast.Expr) and not test.code.rstrip().endswith(";")
        try:
            exec(compile_test(ast.Module(tree.body[: -1 if shows_a_value else None], []), _FILE), scope)
            if shows_a_value:
                score = eval(compile_test(ast.Expression(last.value), _FILE, "eval"), scope)
        except (Interrupted, GraderTimeOut, KeyboardInterrupt):
            raise
        except BaseException as error:  # pytest's failures are not of the class Exception
            return _raised(error, test.code, scope, output.getvalue())
    is_score = not is_held(score) and isinstance(score, numbers.Real) and not isinstance(score, bool)
    if is_score and 0 <= (earned := float(score)) < test.points:  # type: ignore[arg-type]
        return Verdict(
            "", f"It earns {earned:g} of {test.points:g}.", output.getvalue(), earned / test.points
        )
    return Verdict()


def _run_doctest(
    test: NotebookTest, scope: Scope, output: io.StringIO, permits: Callable[[str], bool]
) -> Verdict:
    """Does as `doctest`'s runner, which would copy the scope and compile the examples itself."""
    matches = doctest.OutputChecker().check_output
    for example in doctest.DocTestParser().get_examples(test.code):
        output.seek(0)
        output.truncate()
        flags = sum(flag for flag, is_on in example.options.items() if is_on)
        want, display, sys.displayhook = example.want, sys.displayhook, _display
        try:
            exec(compile_test(example.source, _FILE, "single"), scope)
            got = output.getvalue()
        except (Interrupted, GraderTimeOut, KeyboardInterrupt):
            raise
        except BaseException as error:
            if example.exc_msg is None:
                return _raised(error, example.source, scope, output.getvalue())
            want, got = example.exc_msg, traceback.format_exception_only(error)[-1]
        finally:
            sys.displayhook = display
        got += "\n" if got and not got.endswith("\n") else ""
        if matches(want, got, flags) or matches(_older(want), _older(got), flags) and permits(OLDER_NUMPY):
            continue
        want, got = (text.rstrip() or "(nothing)" for text in (want, got))
        gap = "\n" if "\n" in want + got else " "
        message = f"Expected:{gap}{tidy(want, 800)}\nGot:{gap}{tidy(got, 800)}"
        return Verdict(
            example.source.strip(), message + (_values(example.source, scope) if want == "True" else "")
        )
    return Verdict()


def _display(value: Any) -> None:
    if value is not None:
        print(repr(value))


def _older(text: str) -> str:
    return _NUMPY_SCALAR.sub(lambda found: found[1] or found[2], text)


def _raised(error: BaseException, code: str, scope: Scope, printed: str) -> Verdict:
    lines = [n for frame, n in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == _FILE]
    nodes = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.stmt) and lines]
    around = [node for node in nodes if node.lineno <= lines[0] <= (node.end_lineno or 0)]
    line = ast.unparse(around[-1]) if around else ""
    text = str(error).strip()
    if isinstance(error, AssertionError) and "student_line" not in vars(error):
        return Verdict(line, (text or "This does not hold.") + _values(line, scope), printed)
    summary = f"{type(error).__name__}: {text}" if text else type(error).__name__
    return Verdict(line, f"{summary}\n{vars(error).get('student_line', '')}".strip(), printed)


def _values(line: str, scope: Scope) -> str:
    """Shows the student's plain variables that the line names."""
    found = [
        (name, scope.fetched[name])
        for name in dict.fromkeys(re.findall(r"\w+", line))
        if name in scope.fetched
    ]
    shown = [(name, value) for name, value in found if not callable(value) and not is_held(value)]
    return "".join(
        f"\nYour {name} is {show(value)}" for name, value in shown[:_MOST_SHOWN] if name not in scope.assigned
    )
