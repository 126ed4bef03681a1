"""What `get_ipython()` gives in a graded notebook. Magics that change its state run, and the rest pass."""

import os
import re
import shlex
import sys
import time
from types import SimpleNamespace
from typing import Any

from .silent import Inert


class Shell:
    """Runs the calls that IPython's transformer makes of magics."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.user_ns = namespace

    def run_line_magic(self, name: str, line: str) -> Any:
        """Runs `%time`, `%timeit -o`, `%run`, `%cd`, `%pwd` and `%pylab`."""
        words = shlex.split(line) if name in ("run", "cd") else []
        if name == "time":
            return _evaluate(line, self.user_ns, sys._getframe(1).f_locals)
        if name == "timeit" and "-o" in line.split():  # once, as only its result can matter
            start = time.perf_counter()
            _evaluate(re.sub(r"^(\s*-(?:[nrp] ?\d+|\w+))*\s*", "", line), self.user_ns, {})
            taken = time.perf_counter() - start
            return SimpleNamespace(average=taken, best=taken, worst=taken, stdev=0.0, timings=[taken])
        if name == "run":
            path = next(word for word in words if not word.startswith("-"))
            with open(path if os.path.isfile(path) else f"{path}.py", "rb") as file:
                exec(compile(file.read(), path, "exec"), self.user_ns)
        elif name == "cd":
            os.chdir(words[-1])
        elif name == "pylab":
            exec("import numpy, matplotlib, numpy as np; from pylab import *", self.user_ns)
        return os.getcwd() if name == "pwd" else Inert()

    def magic(self, text: str) -> Any:
        """Runs a line magic as older exports spell it."""
        name, _, line = text.partition(" ")
        return self.run_line_magic(name, line)

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        """Runs `%%writefile`, and `%%time` as an exported script has it."""
        if name in ("writefile", "file"):
            *options, path = shlex.split(line)
            with open(path, "a" if {"-a", "--append"} & {*options} else "w", encoding="utf-8") as file:
                file.write(cell)
            sys.path_importer_cache.pop(os.getcwd(), None)
        elif name in ("time", "capture"):
            exec(cell, self.user_ns)

    def getoutput(self, command: str) -> list[str]:
        """Gives no lines, as no program can be started."""
        return []

    def __getattr__(self, name: str) -> Any:
        return getattr(Inert(), name)


def _evaluate(text: str, namespace: dict[str, Any], local: dict[str, Any]) -> Any:
    try:
        code = compile(text, "<timed>", "eval")
    except SyntaxError:
        code = compile(text, "<timed>", "exec")
    return eval(code, namespace, local)
