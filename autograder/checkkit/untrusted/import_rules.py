"""The course's rules on libraries and calls, applied when code is used and not when it is imported."""

import importlib.util
import io
import sys
from collections.abc import Callable, Collection
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder
from types import FrameType, ModuleType
from typing import Any

from ..protocol.rules import Rules
from .hooks import when_imported
from .installed import list_only
from .lazy_plots import PLOT_LIBRARIES
from .silent import INERT_LIBRARIES

_NEED_A_DESKTOP = {"curses", "idlelib", "msvcrt", "tkinter", "turtle", "winreg", "winsound"}
_ALWAYS_ALLOWED = (sys.stdlib_module_names - _NEED_A_DESKTOP).union(PLOT_LIBRARIES, INERT_LIBRARIES, ["tqdm"])
_find_spec = importlib.util.find_spec


class Refused(Exception):
    """Code used something that is forbidden, or that could not be defined."""


class Unusable:
    """Takes the place of a name, and gives the reason when it is used."""

    __all__ = ()

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def __getattr__(self, name: str) -> "Unusable":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Raises, with the reason why the name cannot be used."""
        raise Refused(self._reason)

    __getitem__ = __iter__ = __len__ = __float__ = __index__ = __bool__ = __mro_entries__ = __call__
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = __call__
    __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __pow__ = __array__ = __instancecheck__ = __call__


class _Guard:
    def __init__(self, target: Any, check: Callable[[FrameType], None]) -> None:
        self._target, self._check = target, check

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self._check(sys._getframe(1))
        return self._target(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        self._check(sys._getframe(1))
        return getattr(self._target, name)


def _is_unreadable(name: str, path: Any) -> bool:
    spec = PathFinder.find_spec(name, path)
    try:
        if spec and spec.origin:
            io.FileIO(spec.origin).close()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


class Guards:
    """Refuses libraries and calls. `files` are the student's own, and `modules` the names of those."""

    def __init__(self, rules: Rules, files: Collection[str], modules: Collection[str]) -> None:
        self.rules = rules
        self.files = files
        self.forbidden_now: Collection[str] = ()
        self._allowed = {*rules.libraries, *rules.given, *modules}

    def install(self) -> None:
        """Guards each forbidden function, and the imports and questions that go through `importlib`."""
        for dotted in {name for question in self.rules.questions.values() for name in question.forbidden}:
            when_imported(dotted.rpartition(".")[0], partial(self._guard, dotted))
        sys.meta_path.insert(0, self)
        vars(importlib.util)["find_spec"] = self._probe
        when_imported("importlib.metadata", partial(list_only, self.rules.versions, self._student_is_asking))

    def allow(self, module: str) -> None:
        """Takes a module for one of the student's own."""
        self._allowed.add(module)

    def refusal(self, module: str) -> str:
        """Says why `module` may not be imported, or nothing."""
        top = module.partition(".")[0]
        if top in _ALWAYS_ALLOWED or top in self._allowed:
            return ""
        if top in _NEED_A_DESKTOP:
            return f"{top} is not available here, as grading has no desktop: remove its use"
        libraries = ", ".join(self.rules.libraries)
        return (
            f"{top} is not available here: use only {libraries}, the standard library and files you hand in"
        )

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        """Refuses a library that the student asks `importlib` for, or that the sandbox cannot read.

        An allowed library may try an optional one, and is ready for an ImportError but for no other error.
        """
        if (reason := self.refusal(name)) and (self._student_is_asking() or _is_unreadable(name, path)):
            raise ModuleNotFoundError(reason, name=name)

    def _probe(self, name: str, package: str | None = None) -> ModuleSpec | None:
        if sys._getframe(1).f_code.co_filename in self.files and self.refusal(name):
            return None
        return _find_spec(name, package)

    def _student_is_asking(self) -> bool:
        frame = sys._getframe(2)
        while frame.f_back and "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        return frame.f_code.co_filename in self.files

    def _guard(self, dotted: str, module: ModuleType) -> None:
        def check(caller: FrameType) -> None:
            if dotted in self.forbidden_now and caller.f_code.co_filename in self.files:
                raise Refused(f"{dotted} is not allowed in this question: write that step yourself")

        name = dotted.rpartition(".")[2]
        if hasattr(module, name):
            setattr(module, name, _Guard(getattr(module, name), check))
