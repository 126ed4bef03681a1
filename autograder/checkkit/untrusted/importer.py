"""What `import` means in a student's files."""

import sys
from collections.abc import Callable, Collection, Mapping
from types import FrameType, SimpleNamespace
from typing import Any

from .import_rules import Guards, Unusable
from .lazy_plots import PLOT_LIBRARIES, LazyPlots
from .silent import INERT_LIBRARIES, Inert

_KIT = __name__.removesuffix(".untrusted.importer")

# Given the importing frame and why a library is refused, tells whether the code is ready for an ImportError.
Refusal = Callable[[FrameType, str], bool]


class Importer:
    """Takes the place of `__import__` in the student's modules and the course's given ones.

    Libraries keep Python's own, so a student's `statistics.py` is theirs alone. `own` gives the name that
    each of the student's top-level modules has in `sys.modules`.
    """

    def __init__(
        self,
        own: Mapping[str, str],
        given_files: Collection[str],
        guards: Guards,
        plots: LazyPlots,
        refuse: Refusal,
    ) -> None:
        self._own = own
        self._given_files = given_files
        self._guards = guards
        self._plots = plots
        self._refuse = refuse

    def __call__(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
        frame: FrameType | None = None,
    ) -> Any:
        """Does the work of `__import__` for the student's code."""
        frame = frame or sys._getframe(1)
        if level:
            package = (globals or {}).get("__package__")
            if package and level <= package.count(".") + 1:
                return __import__(name, globals, locals, fromlist, level)
            if not name:  # above the student's packages, `from . import helpers` means `import helpers`
                return SimpleNamespace(**{each: self._absolute(each, (), frame) for each in fromlist})
        if globals is None and name != "checkkit" and (reason := self._guards.refusal(name)):
            raise ModuleNotFoundError(reason, name=name)
        return self._absolute(name, fromlist, frame)

    def _absolute(self, name: str, fromlist: Any, frame: FrameType) -> Any:
        top = name.partition(".")[0]
        by_student = frame.f_code.co_filename not in self._given_files
        if by_student and top in self._own:
            return __import__(self._own[top] + name.removeprefix(top), fromlist=fromlist)
        if name == "checkkit":
            return sys.modules[_KIT]
        libraries = self._guards.rules.libraries
        if top in PLOT_LIBRARIES and "matplotlib" not in libraries:
            return self._plots.module(name if fromlist else top)
        if top in INERT_LIBRARIES and top not in libraries:
            return Inert()
        if by_student and (reason := self._guards.refusal(name)):
            if self._refuse(frame, reason):
                raise ModuleNotFoundError(reason, name=name)
            return Unusable(reason)
        return __import__(name, fromlist=fromlist)
