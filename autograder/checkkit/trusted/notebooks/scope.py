"""The globals of one test: the instructor's imports and functions, and the student's variables."""

import ast
import builtins
import contextlib
import copy
import importlib
import operator
import re
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from ...source.plan import NotebookTest, Plan
from .link import TEST_MODULE, Deferred, Link
from .objects import OBJECTS, StudentFunction, is_held, reference_of, same

UNKNOWN: Any = object()  # what a test would have set, had it not been deferred
_IMPORT = re.compile(r"(?m)^(?:>>> |\.\.\. )? *((?:from [\w.]+ )?import [\w., ]*\w)")
_SCALARS = (bool, int, float, str)


class Scope(dict[str, Any]):
    """Looks each name up on first use. `earlier` holds what earlier tests set."""

    def __init__(self, test: NotebookTest, plan: Plan, link: Link, earlier: dict[str, Any]) -> None:
        own = {"type": _Type, "eval": self._evaluate, "exec": _refuse, "__same__": same, "display": print}
        own |= {"get_ipython": lambda: link.apply(eval, "get_ipython()", link.namespace)}
        super().__init__(__name__=TEST_MODULE, __builtins__=vars(builtins) | own)
        self._test, self._plan, self._link, self._earlier = test, plan, link, earlier
        self.fetched: dict[str, Any] = {}
        self._asked: set[str] = set()
        self._is_defining = False
        self.assigned: set[str] = set()

    def prepare(self, sealed: bool) -> None:
        """Fetches the variables that the test names, whichever way it then goes, and may seal the link."""
        self._link.on_move = self._follow
        for statement in _IMPORT.findall("\n".join([*self._test.given.values(), self._test.code])):
            with contextlib.suppress(Exception):  # first, so that the student's classes get their real bases
                exec(statement, {})
        self._fetch(self._test.variables)
        self._link.sealed = sealed

    def _follow(self, old: Any, new: Any) -> None:
        """Has the test go on with the student's copy of its own object, such as a model that was fitted."""
        dict.update(self, {name: new for name, value in dict.items(self) if value is old})

    def _fetch(self, names: list[str]) -> None:
        found = self._link.ask("variables", names) if names else {}
        self._asked.update(names)
        for name in names if type(found) is dict else []:
            self.fetched.pop(name, None)
            if name in found:
                value = self.fetched[name] = found[name]
                if type(value) is StudentFunction:
                    reference_of(value).name = name

    def __missing__(self, name: str) -> Any:
        test = self._test
        if name in test.given and (name not in test.variables or name in self.fetched):
            self._is_defining, was_defining = True, self._is_defining
            try:
                exec(compile_test(test.given[name], "<given>"), self)
            finally:
                self._is_defining = was_defining
            return super().get(name)
        if name in test.earlier and name in self._earlier:
            if self._earlier[name] is UNKNOWN:
                raise self._link.end(Deferred())
            value = self._earlier[name]
            if test.hidden:  # so that no later public test sees what this one does to it
                with contextlib.suppress(Exception):
                    value = copy.deepcopy(value, {OBJECTS: True})  # type: ignore[dict-item]
            return super().setdefault(name, value)
        if name not in test.variables:
            for module in map(importlib.import_module, reversed(self._plan.stars)):
                if name in getattr(module, "__all__", ()) or name[0] != "_" and _exports_all(module, name):
                    return super().setdefault(name, getattr(module, name))
            if name in super().__getitem__("__builtins__") or name.startswith("__") or name in test.earlier:
                raise KeyError(name)
        stale = type(self.fetched.get(name)) in _SCALARS and self._link.calls
        if name not in self._asked or (stale and name in self._plan.globals):
            self._fetch([name])
        return self.fetched[name]

    def __setitem__(self, name: str, value: Any) -> None:
        if value is sys.modules.get("matplotlib.pyplot", UNKNOWN):  # the figures are in the student's process
            value = self._link.apply(importlib.import_module, "matplotlib.pyplot")
        elif not self._is_defining:
            self.assigned.add(name)
            if self._plan.shared and name in self._plan.globals and type(value) is not type(sys):
                self.send(name, value)
        super().__setitem__(name, value)

    def send(self, name: str, value: Any) -> None:
        """Sets the student's variable too, if the value can cross."""
        with contextlib.suppress(Exception):
            self._link.apply(operator.setitem, self._link.namespace, name, value)

    def __delitem__(self, name: str) -> None:
        self[name]
        super().pop(name, None)
        self.fetched.pop(name, None)
        self.assigned.discard(name)
        if self._plan.shared and name in self._test.variables:
            self._link.apply(dict.pop, self._link.namespace, name, None)

    def __contains__(self, name: object) -> bool:
        return self.get(str(name), UNKNOWN) is not UNKNOWN

    def get(self, name: str, default: Any = None) -> Any:
        """Looks a name up as the test's code would."""
        try:
            return self[name]
        except KeyError:
            return default

    def keys(self) -> Any:
        """Lists the student's names with the test's own, for `dir()`."""
        theirs = self._link.apply(list, self._link.namespace)
        return dict.fromkeys([*(name for name in theirs if type(name) is str), *super().keys()]).keys()

    def __iter__(self) -> Iterator[str]:
        yield from self.keys()

    def _evaluate(self, text: str, *namespaces: Any) -> Any:
        """Takes the place of `eval`, which must not run a student's text in this process."""
        return self._link.apply(eval, text, self._link.namespace)


def _exports_all(module: Any, name: str) -> bool:
    return not hasattr(module, "__all__") and hasattr(module, name)


def _refuse(*args: Any) -> None:
    raise RuntimeError("A test cannot use exec, which could run the student's text in the grader.")


class _TypeOfType(type):
    def __call__(cls, *args: Any) -> Any:
        return args[0].__class__ if len(args) == 1 and is_held(args[0]) else type(*args)

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, type)

    def __eq__(cls, other: object) -> bool:
        return other is cls or isinstance(other, type) and issubclass(other, type)

    def __hash__(cls) -> int:
        return hash(type)


class _Type(metaclass=_TypeOfType):
    """Takes the place of `type`, and gives a held object's own class."""


class _Identity(ast.NodeTransformer):
    """Has `is` see through to the student's objects and classes."""

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Compare(left, [ast.Is() | ast.IsNot() as kind], [right]):
                call = ast.Call(ast.Name("__same__", ast.Load()), [left, right], [])
                return ast.copy_location(
                    call if isinstance(kind, ast.Is) else ast.UnaryOp(ast.Not(), call), node
                )
        return node


def compile_test(source: str | ast.mod, filename: str, mode: str = "exec") -> CodeType:
    """Compiles a test's code to run in a `Scope`."""
    tree = ast.parse(source, filename, mode) if isinstance(source, str) else source
    code: CodeType = compile(ast.fix_missing_locations(_Identity().visit(tree)), filename, mode, 0, True)
    return code
