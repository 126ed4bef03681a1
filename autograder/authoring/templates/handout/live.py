"""Keeps a notebook in step with the student's module."""

import importlib
import sys
from pathlib import Path
from typing import Any


class Follower:
    """Reloads the student's module before a cell runs, and explains a cell that waits for it."""

    def __init__(self, shell: Any, module: str) -> None:
        self._shell, self._module, self._folder = shell, module, Path.cwd()
        self._sources = self._read()

    def _read(self) -> dict[str, bytes]:
        return {path.stem: path.read_bytes() for path in self._folder.glob("*.py")}

    def reload(self, *_: object) -> None:
        """The module goes last, so that it gets the new versions of the student's own helpers."""
        sources = self._read()
        edited = [name for name in sources if sources[name] != self._sources.get(name)]
        names = [*(name for name in edited if name != self._module), self._module] if edited else []
        try:
            for name in filter(sys.modules.__contains__, names):
                importlib.reload(sys.modules[name])
        except Exception:
            self._shell.showtraceback()
            print(f"{self._module}.py did not load, so this cell may use older code.", file=sys.stderr)
        else:
            self._sources = sources

    def explain(self, _: Any, kind: type, error: BaseException, trace: Any, tb_offset: Any = None) -> None:
        """Names the function that a cell is waiting for, and shows any other error as usual."""
        if not _waiting(error):
            self._shell.showtraceback((kind, error, trace))
            return
        while trace.tb_next:
            trace = trace.tb_next
        print(
            f"This cell is waiting for {error}: write {trace.tb_frame.f_code.co_name} in {self._module}.py."
        )
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")

    def carry_on(self, result: Any) -> None:
        """A waiting cell does not count as failed, so Run All goes on to the next."""
        if result is not None and _waiting(result.error_in_exec):
            result.error_in_exec = None


def _waiting(error: BaseException | None) -> bool:
    return isinstance(error, NotImplementedError) and str(error).startswith("question ")


def follow(shell: Any, module: str) -> None:
    """Reloads `module` when its file changes, and names the question that a cell is waiting for."""
    if hasattr(shell, "course_follower"):
        return
    sys.dont_write_bytecode = True  # Cached bytecode misses a second edit within one second.
    follower = shell.course_follower = Follower(shell, module)
    shell.events.register("pre_run_cell", follower.reload)
    shell.events.register("post_run_cell", follower.carry_on)
    shell.set_custom_exc((NotImplementedError,), lambda *args, **kwargs: follower.explain(*args, **kwargs))
