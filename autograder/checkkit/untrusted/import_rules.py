"""The course's rules on libraries and calls, applied when code is used and not when it is imported."""

import ast
import importlib.util
import sys
from collections.abc import Callable, Collection
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from ..protocol.rules import Rules
from .fake_plots import INERT_LIBRARIES, InertLoader


class Refused(Exception):
    """Code used something that is forbidden, or that could not be defined."""


class Unusable:
    """Takes the place of a name, and gives the reason when it is used."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def __getattr__(self, name: str) -> "Unusable":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        raise Refused(self._reason)

    __getitem__ = __iter__ = __float__ = __bool__ = __mro_entries__ = __call__


class _Guard:
    def __init__(self, target: Any, check: Callable[[FrameType], None]) -> None:
        self._target, self._check = target, check

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self._check(sys._getframe(1))
        return self._target(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        self._check(sys._getframe(1))
        return getattr(self._target, name)


class Guards:
    """An import hook. `files` are the student's own, and `modules` the names that they import by."""

    def __init__(self, rules: Rules, files: Collection[str], modules: Collection[str]) -> None:
        self.rules, self.files = rules, files
        self.allowed = {*sys.stdlib_module_names, *rules.libraries, *rules.given, *modules, *INERT_LIBRARIES}
        self.forbidden_now: Collection[str] = ()
        self._watched: dict[str, set[str]] = {}
        for question in rules.questions.values():
            for dotted in question.forbidden:
                module, _, name = dotted.rpartition(".")
                self._watched.setdefault(module, set()).add(name)

    def install(self) -> None:
        for name in [name for name in self._watched if name in sys.modules]:
            self._guard(name, sys.modules[name])
        sys.meta_path.insert(0, self)

    def refusal(self, module: str) -> str:
        """Why `module` may not be imported, or nothing."""
        top = module.partition(".")[0]
        if top in self.allowed:
            return ""
        libraries = ", ".join(self.rules.libraries)
        return (
            f"{top} is not available here: use only {libraries}, the standard library and files you hand in"
        )

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        if top in INERT_LIBRARIES and top not in self.rules.libraries:
            return ModuleSpec(name, InertLoader(), is_package=True)
        if (reason := self.refusal(name)) and self._student_is_importing():
            raise ModuleNotFoundError(reason, name=name)
        if not (names := self._watched.pop(name, None)):
            return None
        spec = importlib.util.find_spec(name)
        self._watched[name] = names
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_then_guard(module: ModuleType) -> None:
                execute(module)
                self._guard(name, module)

            spec.loader.exec_module = execute_then_guard  # type: ignore[method-assign]
        return spec

    def _student_is_importing(self) -> bool:
        frame = sys._getframe(2)
        while frame.f_back and "importlib" in frame.f_code.co_filename:
            frame = frame.f_back
        return frame.f_code.co_filename in self.files

    def _guard(self, module_name: str, module: ModuleType) -> None:
        for name in self._watched[module_name]:

            def check(caller: FrameType, dotted: str = f"{module_name}.{name}") -> None:
                if dotted in self.forbidden_now and caller.f_code.co_filename in self.files:
                    raise Refused(f"{dotted} is not allowed in this question: write that step yourself")

            if hasattr(module, name):
                setattr(module, name, _Guard(getattr(module, name), check))


class DeferImports(ast.NodeTransformer):
    """Rewrites a refused import to bind `Unusable` names. Inside `try`, it still raises ImportError."""

    def __init__(self, guards: Guards, note: Callable[[int, str], None]) -> None:
        self._guards, self._note = guards, note

    def generic_visit(self, node: ast.AST) -> ast.AST:
        return node if isinstance(node, ast.expr | ast.Try) else super().generic_visit(node)

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        return [
            self._deferred(node, alias.name, [alias.asname or alias.name.partition(".")[0]])
            or ast.copy_location(ast.Import([alias]), node)
            for alias in node.names
        ]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        names = [alias.asname or alias.name.replace("*", "_") for alias in node.names]
        return node if node.level else self._deferred(node, node.module or "", names) or node

    def _deferred(self, node: ast.stmt, module: str, names: list[str]) -> ast.stmt | None:
        if not (reason := self._guards.refusal(module)):
            return None
        self._note(node.lineno, reason)
        assignment = ast.parse(f"{' = '.join(names)} = __unusable__({reason!r})").body[0]
        for child in ast.walk(assignment):
            ast.copy_location(child, node)
        return assignment
