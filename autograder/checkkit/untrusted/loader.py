"""Loads a student's module one statement at a time. The laptop and the grader both use these rules."""

import __future__

import ast
import builtins
import difflib
import importlib
import linecache
import os
import re
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType
from typing import Any

from ..protocol.messages import UNREAD_FILE
from ..protocol.rules import Code, Rules
from ..protocol.statements import DEFINITIONS, BrokenStatement, bound_names, split_statements
from ..source.text import place
from . import os_shims
from .import_rules import Guards, Refused, Unusable
from .importer import Importer
from .lazy_plots import LazyObject, LazyPlots
from .top_level import TopLevel, is_plain

# Given a statement's key and weight, returns the reason to skip it, or nothing.
Permission = Callable[[str, str], str]

_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
_SHADOW = "_own_"  # before the name of a student's module that is called as a library is
_MOST_NOTES = 30
_LONG_FILE = 100_000


class Submission(Loader):
    """A student's modules in this process. The course's given modules are in the last folder on `sys.path`.

    `on_disk` gives real file names to compile with, which is how a debugger finds its breakpoints.
    """

    def __init__(
        self, code: Code, rules: Rules, permission: Permission, on_disk: Mapping[str, str] | None = None
    ) -> None:
        self.rules = rules
        self.filename = code.filename
        self.permission = permission
        self.off_the_clock: Callable[[], AbstractContextManager[None]] = nullcontext
        self.notes: list[str] = []
        self._code = code
        self._sources = {
            path: text.replace("\r\n", "\n").replace("\r", "\n")
            for path, text in (code.helpers | {code.filename: code.source}).items()
        }
        self._compiled_as = {path: (on_disk or {}).get(path, path) for path in self._sources}
        self._path_of = {filename: path for path, filename in self._compiled_as.items()}
        self._given = {name: os.path.join(sys.path[-1], f"{name}.py") for name in rules.given}
        self._folder = os.getcwd()
        self._modules: list[ModuleType] = []
        self._statements: dict[str, list[ast.stmt]] = {}
        self._graded = {name.partition(".")[0] for q in rules.questions.values() for name in q.functions}

        own = {name: name for name in (*rules.given, rules.module)}
        self._files = {rules.module: code.filename}  # by each module's name in `sys.modules`
        for path in code.helpers:
            top, dot, rest = _module_name(path).partition(".")
            taken = top in sys.stdlib_module_names or top in sys.modules
            self._files[own.setdefault(top, _SHADOW + top if taken else top) + dot + rest] = path
        if (stem := _module_name(code.filename)) not in sys.stdlib_module_names | {*rules.libraries}:
            own.setdefault(stem, rules.module)
        self.guards = Guards(rules, self._path_of, {*own, *own.values()})
        self._plots = LazyPlots(lambda: self.off_the_clock())
        self._importer = Importer(own, self._given.values(), self.guards, self._plots, self._refuse_import)

    def load(self) -> None:
        """Runs the module. What goes wrong is in `notes`, and is never raised."""
        for path, text in self._sources.items():
            name = self._compiled_as[path]
            linecache.cache[name] = (len(text), None, [line + "\n" for line in text.split("\n")], name)
        self.guards.install()
        sys.meta_path.insert(0, self)
        for name in (self.rules.module, *self._given):
            sys.modules.pop(name, None)
        if os_shims.scratch:
            sys.argv = [self.filename]
            os_shims.scratch.provide(self._code.files)
        self.namespace = vars(importlib.import_module(self.rules.module))
        self.permission = lambda key, weight: ""

    def begin(self, question: str) -> None:
        """Applies a question's rules to the calls that follow."""
        questions = self.rules.questions
        self.guards.forbidden_now = questions[question].forbidden
        pyplot = sys.modules.get("matplotlib.pyplot")
        if pyplot and any(other.kind == "plot" for other in questions.values()):
            # Such an assignment has the real library, and its other questions should not pay for that.
            lazy = self._plots.module("matplotlib.pyplot")
            old, new = (lazy, pyplot) if questions[question].kind == "plot" else (pyplot, lazy)
            for namespace in map(vars, self._modules):
                namespace.update({name: new for name, value in namespace.items() if value is old})

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Tells Python's import system which modules are loaded here."""
        is_package = any(other.startswith(f"{name}.") for other in self._files)
        if is_package or name in self._files or name in self._given:
            return ModuleSpec(name, self, is_package=is_package)
        return None

    def exec_module(self, module: ModuleType) -> None:
        """Runs one module. A student's additions to a given one run after the course's own text."""
        name, namespace = module.__name__, vars(module)
        namespace["__builtins__"] = vars(builtins) | {"__import__": self._importer}
        if given := self._given.get(name):
            namespace["__file__"] = given
            with open(given, "rb") as file:
                exec(compile(file.read(), given, "exec", _LAZY_ANNOTATIONS, True), namespace)
        if name.startswith(_SHADOW) and "." not in name:
            namespace["__getattr__"] = _names_of_library(name.removeprefix(_SHADOW))
        if path := self._files.get(name):
            namespace.setdefault("__file__", os.path.join(self._folder, self._compiled_as[path]))
            self._modules.append(module)
            self._run_file(path, namespace)

    def _run_file(self, path: str, namespace: dict[str, Any]) -> None:
        source = self._sources[path]
        if problem := self.permission(f"read {path}", "import"):
            self._note(path, 1, f"{UNREAD_FILE}, as {problem}")
            return
        statements = list(split_statements(source, self.rules.python))
        self._statements[path] = [s for s in statements if not isinstance(s, BrokenStatement)]
        top_level = TopLevel(self._statements[path], self._wanted_from(path))
        defined: set[str] = set()
        for index, statement in enumerate(statements):
            if isinstance(statement, BrokenStatement):
                names = {statement.defines} if statement.defines.isidentifier() else set()
                self._skip(
                    path, statement.error_line, f"SyntaxError: {statement.error.msg}", names, namespace
                )
                continue
            problem = ""
            if len(source) > _LONG_FILE or not is_plain(statement):
                problem = self.permission(f"{index} {path}", top_level.weight(statement, defined))
            if problem := problem or self._execute(statement, path, namespace):
                names = bound_names(statement)
                if not isinstance(statement, DEFINITIONS):
                    names = names - namespace.keys() if top_level.needs(statement) else set()
                self._skip(path, statement.lineno, problem, names - vars(builtins).keys(), namespace)
            if isinstance(statement, DEFINITIONS):
                defined.add(statement.name)
            top_level.protect(statement, namespace, self._graded)

    def _wanted_from(self, path: str) -> set[str]:
        """Gives the names that something outside one file may take from it."""
        others = (text for other, text in self._sources.items() if other != path)
        return self._graded.union(*(re.findall(r"\w+", text) for text in others))

    def _execute(self, statement: ast.stmt, path: str, namespace: dict[str, Any]) -> str:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), "show"))):
                if isinstance(namespace.get(owner), LazyObject):
                    return "plots are not drawn during checks"
        try:
            tree = ast.Module([statement], [])
            exec(compile(tree, self._compiled_as[path], "exec", _LAZY_ANNOTATIONS, True), namespace)
        except BaseException as error:
            return summary(error)
        return ""

    def _skip(self, path: str, line: int, problem: str, names: set[str], namespace: dict[str, Any]) -> None:
        self._note(path, line, problem)
        for name in names:
            namespace[name] = Unusable(f"{name} could not be defined. {self.place(path, line)}: {problem}")

    def _refuse_import(self, frame: FrameType, reason: str) -> bool:
        """Notes a refused import, unless it is inside `try`, where the code expects an ImportError."""
        if (path := self._path_of.get(frame.f_code.co_filename)) is None:
            return True
        line = frame.f_lineno
        around = [s for s in self._statements[path] if s.lineno <= line <= (s.end_lineno or line)]
        for node in (node for statement in around for node in ast.walk(statement)):
            match node:
                case ast.Try(body, [_, *_]) | ast.With([ast.withitem(ast.Call(_, [ast.Name(), *_]))], body):
                    expects = isinstance(node, ast.Try) or "suppress" in self._line(path, node.lineno)
                    if expects and body[0].lineno <= line <= (body[-1].end_lineno or line):
                        return True
        if frame.f_code.co_name == "<module>":
            self._note(path, line, reason)
        return False

    def _note(self, path: str, line: int, problem: str) -> None:
        if len(self.notes) < _MOST_NOTES:
            self.notes.append(
                f"Skipped {self.place(path, line)} ({self._line(path, line)}): {problem.rstrip('.')}."
            )

    def place(self, filename: str, line: int) -> str:
        """Names a line of one of the student's files as they know it."""
        path = self._path_of.get(filename, filename)
        return place(path, self._sources[path], line)

    def _line(self, path: str, line: int) -> str:
        return "".join(self._sources[path].split("\n")[line - 1 : line]).strip()[:100]

    def function(self, name: str) -> Callable[..., Any]:
        """Gives the student's function of that name, or raises `Refused` with advice."""
        found = self.namespace.get(name)
        if callable(found):
            return found  # type: ignore[no-any-return]
        graded = self._graded
        others = {n.lower(): n for n, value in self.namespace.items() if callable(value) and n not in graded}
        similar = difflib.get_close_matches(name.lower(), others, n=1)
        advice = f" If {others[similar[0]]} is meant to be it, rename that." if similar else ""
        kind = "class" if name in self.rules.classes else "function"
        raise Refused(f"{self.filename} has no {kind} called {name}.{advice}")

    def replace(self, name: str, stand_in: Callable[..., Any]) -> None:
        """Puts `stand_in` wherever the student's modules hold their own function of that name."""
        own = self.namespace.get(name)
        for namespace in map(vars, self._modules):
            namespace.update(
                {n: stand_in for n, value in namespace.items() if callable(own) and value is own}
            )
        self.namespace[name] = stand_in

    def explain(self, error: BaseException, function: str) -> tuple[str, str]:
        """Says what went wrong in a call of `function`: a summary, and the student's own line."""
        frames = [(f.f_code, n) for f, n in traceback.walk_tb(error.__traceback__)]
        own = [(code, line) for code, line in frames if code.co_filename in self._path_of]
        if not own:
            if isinstance(error, TypeError):
                return f"{function} does not take these arguments. Keep the stub's signature. {error}", ""
            return summary(error), ""
        code, line = own[-1]
        path = self._path_of[code.co_filename]
        where = f"{self.place(path, line)}, in {code.co_name}:\n  {self._line(path, line)}"
        if isinstance(error, NotImplementedError):
            if code.co_name == function.rpartition(".")[2]:
                return f"{function} is not written yet.", ""
            return f"{function} calls {code.co_name}, which is not written yet.", where
        if isinstance(error, MemoryError):
            return f"MemoryError: it ran out of memory (the limit is {self.rules.memory_mb} MB).", where
        return summary(error), where


def _module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _names_of_library(library: str) -> Callable[[str], Any]:
    """Lets a student's `random.py` pass on the names that only the real `random` has."""

    def look_up(name: str) -> Any:
        if name.startswith("__") or library not in sys.stdlib_module_names:
            raise AttributeError(f"module {library!r} has no attribute {name!r}")
        return getattr(importlib.import_module(library), name)

    return look_up


def summary(error: BaseException) -> str:
    """Says in a line what was raised."""
    if isinstance(error, Refused):
        return str(error).rstrip(".") + "."
    if isinstance(error, SystemExit):
        return "SystemExit: it called sys.exit() or exit()."
    if isinstance(error, RecursionError):
        return "RecursionError: it recurses without end, or too deeply."
    if isinstance(error, ModuleNotFoundError):  # Python 3.15 would list folders that the sandbox cannot
        return f"ModuleNotFoundError: {error}"[:500]
    text = "".join(traceback.format_exception_only(error)[-1:]).strip()
    if os_shims.scratch:
        text = os_shims.scratch.without_folder(text)
    if isinstance(error, FileNotFoundError):
        return f"{text[:300].rstrip('.')}. {os_shims.FILE_ADVICE}"
    return text[:500]
