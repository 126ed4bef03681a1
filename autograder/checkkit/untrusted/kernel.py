"""Runs a notebook's cells one at a time, as Jupyter's kernel would."""

import ast
import builtins
import contextlib
import os
import random
import signal
import sys
import traceback
from collections.abc import Iterator
from importlib.machinery import PathFinder
from types import ModuleType
from typing import Any

import numpy as np

from ..protocol.figures import picture
from ..protocol.rules import Code, Rules
from .hooks import do_nothing
from .loader import Submission, summary
from .magics import Shell
from .silent import Inert

_NOT_NEEDED = ("checkkit", "google", "otter")  # they check and export work on the student's own machine
_MOST_PICTURES = 4  # of one cell


class TimeUp(BaseException):
    """Interrupts a cell or a call. The watchdog ends a process that carries on regardless."""


class Kernel(Submission):
    """A student's notebook in this process, as the module `__main__`."""

    def __init__(self, code: Code, rules: Rules) -> None:
        super().__init__(code, rules, lambda key, weight: "")
        self._given = {name: os.path.join(self._folder, f"{name}.py") for name in rules.given}
        self._import_by_rules, self._importer = self._importer, self._import  # type: ignore[assignment]
        self.lines = code.source.splitlines(keepends=True)

    def load(self) -> None:
        """Makes the empty namespace. The cells are run on request."""
        super().load()
        sys.modules["__main__"] = sys.modules[self.rules.module]
        sys.path.insert(0, self._folder)
        shell = Shell(self.namespace)
        self.namespace.update(__name__="__main__")
        self.namespace["__builtins__"].update(get_ipython=lambda: shell, display=do_nothing, grader=Inert())
        self.namespace["__builtins__"].update(exit=do_nothing, quit=do_nothing, help=do_nothing)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(0)

    def exec_module(self, module: ModuleType) -> None:
        """Runs a helper module. The notebook's own starts empty."""
        if module.__name__ == self.rules.module:
            vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._importer}
        else:
            super().exec_module(module)

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        top = name.partition(".")[0]
        if top in _NOT_NEEDED:
            return Inert()
        beside = [folder for folder in sys.path if os.path.abspath(folder).startswith(self._folder)]
        if not level and self.guards.refusal(top) and PathFinder.find_spec(top, beside):
            self.guards.allow(top)  # a package beside the notebook, or a module that it wrote
        return self._import_by_rules(name, globals, locals, fromlist, level, sys._getframe(1))

    def _refuse_import(self, frame: Any, reason: str) -> bool:
        """Lets the cell go on, unless the import is indented, as it is under `try`."""
        lines = self._sources.get(frame.f_code.co_filename, "").split("\n")
        return "".join(lines[frame.f_lineno - 1 : frame.f_lineno])[:1] in ("", " ", "\t")

    def run_cell(self, text: str, line: int, seconds: float, draw: bool) -> list[Any]:
        """Runs a cell that starts at `line`. Gives what went wrong, where, and with `draw` its figures."""
        problem, place, pictures = "", "", []
        try:
            with time_limit(seconds):
                tree = ast.parse("\n" * (line - 1) + text, self.filename)
                exec(compile(tree, self.filename, "exec", dont_inherit=True), self.namespace)
        except BaseException as error:
            problem, place = self.describe(error, seconds)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            with contextlib.suppress(BaseException), time_limit(seconds):
                figures = map(pyplot.figure, pyplot.get_fignums()[:_MOST_PICTURES] if draw else [])
                pictures = [picture(figure) for figure in figures if figure.axes]
            with contextlib.suppress(Exception):
                pyplot.close("all")
        return [problem, place, pictures]

    def describe(self, error: BaseException, seconds: float) -> tuple[str, str]:
        """Gives a summary of the error, and the last of the student's own lines that it passed."""
        lines = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.lineno:
            lines.append((error.filename or "", error.lineno))
        own = [f"{self.place(f, n)}: {self._line(f, n)}" for f, n in lines if f in self._sources]
        stopped = f"It timed out: it was stopped after {seconds:g} s."
        return stopped if isinstance(error, TimeUp) else summary(error), "".join(own[-1:])

    def seed(self, value: int, variable: str) -> None:
        """Seeds the next cell as otter does."""
        if variable:
            self.namespace[variable] = value
        else:
            np.random.seed(value)
            random.seed(value)


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises `TimeUp` after that much CPU time, where the system can, so that the variables survive."""
    if sys.platform == "win32":
        yield
        return

    def interrupt(*details: object) -> None:
        raise TimeUp

    signal.signal(signal.SIGPROF, interrupt)
    outer = signal.setitimer(signal.ITIMER_PROF, seconds, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, *outer)
