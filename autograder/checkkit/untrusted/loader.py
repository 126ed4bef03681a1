"""Loads a student's module one statement at a time. The laptop and the grader both use these rules."""

import __future__

import ast
import difflib
import importlib
import linecache
import sys
import traceback
from collections.abc import Callable
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ..protocol.rules import Code, Rules
from ..protocol.statements import BrokenStatement, split_statements, weight
from .fake_plots import Inert
from .import_rules import DeferImports, Guards, Refused, Unusable

# Given a statement's key and weight, returns the reason to skip it, or nothing.
Permission = Callable[[str, str], str]


class Submission(Loader):
    def __init__(self, code: Code, rules: Rules, permission: Permission) -> None:
        self.rules, self.filename, self.permission = rules, code.filename, permission
        self.notes: list[str] = []
        self._files = {_module_name(path): path for path in code.helpers} | {rules.module: code.filename}
        self._sources = {
            path: text.replace("\r\n", "\n").replace("\r", "\n")
            for path, text in (code.helpers | {code.filename: code.source}).items()
        }
        self._modules: list[ModuleType] = []
        self.guards = Guards(rules, self._sources, {name.partition(".")[0] for name in self._files})

    def load(self) -> None:
        for path, text in self._sources.items():
            linecache.cache[path] = (len(text), None, [line + "\n" for line in text.split("\n")], path)
        self.guards.install()
        sys.meta_path.insert(0, self)
        sys.modules.pop(self.rules.module, None)
        self.namespace = vars(importlib.import_module(self.rules.module))
        self.permission = lambda key, weight: ""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_package = any(other.startswith(f"{name}.") for other in self._files)
        return ModuleSpec(name, self, is_package=is_package) if is_package or name in self._files else None

    def exec_module(self, module: ModuleType) -> None:
        if (path := self._files.get(module.__name__)) is None:
            return
        self._modules.append(module)
        namespace = vars(module)
        namespace.update(__file__=path, __unusable__=Unusable)
        defined: dict[str, Any] = {}
        for index, statement in enumerate(split_statements(self._sources[path])):
            if isinstance(statement, BrokenStatement):
                name, line = statement.defines, statement.error.lineno or statement.lineno
                problem = f"SyntaxError: {statement.error.msg}"
            else:
                name, line = getattr(statement, "name", ""), statement.lineno
                problem = self.permission(f"{index} {path}", weight(statement, set(defined)))
                problem = problem or self._execute(statement, path, namespace)
            if problem:
                self._note(path, line, problem)
                if name:
                    namespace[name] = Unusable(f"{name} could not be defined. {path}, line {line}: {problem}")
            if name and isinstance(name, str):
                defined[name] = namespace.get(name)
            # Scratch work such as `entropy = entropy(y)` must not replace a function with its result.
            namespace.update({n: f for n, f in defined.items() if not callable(namespace.get(n))})

    def _execute(self, statement: ast.stmt, path: str, namespace: dict[str, Any]) -> str:
        try:
            defer = DeferImports(self.guards, lambda line, reason: self._note(path, line, reason))
            tree: Any = defer.visit(ast.Module([statement], []))
            match statement:
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), "show"))):
                    if isinstance(getattr(namespace.get(owner), "show", None), Inert):
                        return "plots are not drawn during checks"
            exec(compile(tree, path, "exec", __future__.annotations.compiler_flag, True), namespace)
        except BaseException as error:
            return _summary(error)
        return ""

    def _note(self, path: str, line: int, problem: str) -> None:
        if len(self.notes) < 30:
            self.notes.append(
                f"Skipped {path}, line {line} ({self._line(path, line)}): {problem.rstrip('.')}."
            )

    def _line(self, path: str, line: int) -> str:
        return "".join(self._sources[path].split("\n")[line - 1 : line]).strip()[:100]

    def function(self, name: str) -> Callable[..., Any]:
        found = self.namespace.get(name)
        if callable(found):
            return found  # type: ignore[no-any-return]
        graded = {f for question in self.rules.questions.values() for f in question.functions}
        others = {n.lower(): n for n, value in self.namespace.items() if callable(value) and n not in graded}
        similar = difflib.get_close_matches(name.lower(), others, n=1)
        advice = f" If {others[similar[0]]} is meant to be it, rename that." if similar else ""
        raise Refused(f"{self.filename} has no function called {name}.{advice}")

    def replace(self, name: str, stand_in: Callable[..., Any]) -> None:
        """Puts `stand_in` wherever the student's modules hold their own function of that name."""
        own = self.namespace.get(name)
        for namespace in map(vars, self._modules):
            namespace.update(
                {n: stand_in for n, value in namespace.items() if callable(own) and value is own}
            )
        self.namespace[name] = stand_in

    def explain(self, error: BaseException, function: str) -> tuple[str, str]:
        """What went wrong in a call of `function`: a summary, and the student's own line."""
        frames = [(f.f_code, n) for f, n in traceback.walk_tb(error.__traceback__)]
        own = [(code, line) for code, line in frames if code.co_filename in self._sources]
        if not own:
            if isinstance(error, TypeError):
                return f"{function} does not take these arguments. Keep the stub's signature. {error}", ""
            return _summary(error), ""
        code, line = own[-1]
        place = f"{code.co_filename}, line {line}, in {code.co_name}:\n  {self._line(code.co_filename, line)}"
        if isinstance(error, NotImplementedError):
            if code.co_name == function:
                return f"{function} is not written yet.", ""
            return f"{function} calls {code.co_name}, which is not written yet.", place
        if isinstance(error, MemoryError):
            return f"MemoryError: it ran out of memory (the limit is {self.rules.memory_mb} MB).", place
        return _summary(error), place


def _module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _summary(error: BaseException) -> str:
    if isinstance(error, Refused):
        return str(error).rstrip(".") + "."
    if isinstance(error, SystemExit):
        return "SystemExit: it called sys.exit() or exit()."
    if isinstance(error, RecursionError):
        return "RecursionError: it recurses without end, or too deeply."
    return "".join(traceback.format_exception_only(error)[-1:]).strip()[:500]
