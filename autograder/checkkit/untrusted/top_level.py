"""Tells the top-level statements that graded functions rely on from a student's experiments."""

import ast
from collections.abc import Container, Iterable, Iterator
from functools import cache, cached_property
from types import ModuleType
from typing import Any

from ..protocol.statements import DEFINITIONS, bound_names, module_level, weight

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_SETTINGS = ("seterr", "setrecursionlimit", "getcontext")


def is_plain(statement: ast.stmt) -> bool:
    """Tells whether it is a docstring or a function definition that runs nothing, so cannot hang."""
    match statement:
        case ast.Expr(ast.Constant()):
            return True
        case ast.FunctionDef(args=arguments, decorator_list=[]):
            defaults = [*arguments.defaults, *arguments.kw_defaults]
            return all(value is None or isinstance(value, ast.Constant | ast.Name) for value in defaults)
    return False


class TopLevel:
    """One module's statements. `wanted` are the names that are used from outside it.

    Nothing is worked out until it is asked for, and a module of plain definitions never asks.
    """

    def __init__(self, statements: list[ast.stmt], wanted: set[str]) -> None:
        self._statements = statements
        self._wanted = wanted
        self._tools: dict[str, Any] = {}  # each name's latest function, class or module

    def weight(self, statement: ast.stmt, own_names: Container[str]) -> str:
        """Gives the statement's weight, which is "needed" for work that a wanted name may depend on."""
        plain = weight(statement, own_names)
        calls = plain == "definition" and any(isinstance(n, ast.Call) for n in module_level(statement))
        return "needed" if (calls or plain == "scratch") and self.needs(statement) else plain

    def needs(self, statement: ast.stmt) -> bool:
        """Tells whether a wanted name may depend on the statement."""
        sets_one = isinstance(statement, ast.Assign) and not self._wanted.isdisjoint(bound_names(statement))
        return sets_one or statement in self._needed

    @cached_property
    def _needed(self) -> set[ast.stmt]:
        definitions = {s.name: s for s in self._statements if isinstance(s, DEFINITIONS)}
        imports = [s for s in self._statements if isinstance(s, ast.Import | ast.ImportFrom)]
        fixed = {name for statement in imports for name in bound_names(statement)} | definitions.keys()
        changes = cache(lambda name: set(_changed_by_call(definitions[name])) - fixed)
        setters: dict[str, list[ast.stmt]] = {}
        for statement in self._statements:
            names = bound_names(statement)
            if isinstance(statement, ast.For | ast.While):
                names -= definitions.keys()
            if not isinstance(statement, DEFINITIONS):
                names |= set(_changed_in_place(module_level(statement))) - fixed
                names = names.union(*map(changes, definitions.keys() & _globals_read(statement)))
            for name in names:
                setters.setdefault(name, []).append(statement)
        needed = {statement for statement in self._statements if _changes_a_setting(statement)}
        waiting = list(self._wanted)
        while waiting:
            for statement in setters.pop(waiting.pop(), []):
                if statement not in needed:
                    needed.add(statement)
                    waiting += _globals_read(statement)
        return needed

    def protect(self, statement: ast.stmt, namespace: dict[str, Any], graded: set[str]) -> None:
        """Undoes a statement's rebinding of a name that functions still call or take attributes from.

        So `entropy = entropy(y)` and `max = 3` do no harm, while `config = config()` stands.
        """
        for name in bound_names(statement):
            value, tool = namespace.get(name), self._tools.get(name)
            if isinstance(value, ModuleType) or (callable(value) and not _calls_itself(statement, name)):
                self._tools[name] = value
            elif tool is None:
                if name in namespace and name in namespace["__builtins__"] and name in self._called:
                    del namespace[name]
            elif isinstance(tool, ModuleType):
                used = self._attributes.get(name, ())
                if any(hasattr(tool, member) and not hasattr(value, member) for member in used):
                    namespace[name] = tool
            elif name in graded or (name in self._called and not callable(value)):
                namespace[name] = tool

    @cached_property
    def _uses(self) -> list[ast.AST]:
        """Gives the calls and attribute look-ups of global names that are inside functions."""
        uses: list[ast.AST] = []
        for function in (n for s in self._statements for n in ast.walk(s) if isinstance(n, _FUNCTIONS)):
            names = _globals_read(function)
            for node in ast.walk(function):
                match node:
                    case ast.Call(ast.Name(name)) | ast.Attribute(ast.Name(name)) if name in names:
                        uses.append(node)
        return uses

    @cached_property
    def _called(self) -> set[str]:
        return {_owner(node.func) for node in self._uses if isinstance(node, ast.Call)}

    @cached_property
    def _attributes(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for node in self._uses:
            if isinstance(node, ast.Attribute):
                found.setdefault(_owner(node), set()).add(node.attr)
        return found


def _globals_read(root: ast.AST) -> set[str]:
    """Gives the names that it reads, less the local names of a function or of a class's methods."""
    if isinstance(root, ast.ClassDef):
        return set().union(*map(_globals_read, ast.iter_child_nodes(root)))
    nodes = list(ast.walk(root))
    read = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    if not isinstance(root, _FUNCTIONS):
        return read
    local = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    local -= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    defaults = {node.id for node in ast.walk(root.args) if isinstance(node, ast.Name)}
    return (read - local) | defaults


def _changed_in_place(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Yields `TABLE` for `TABLE[i] = x`, `TABLE.append(x)` and `fill(TABLE)`."""
    for node in nodes:
        match node:
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                yield _owner(node)
            case ast.Expr(ast.Call(ast.Name(function), [ast.Name(name), *_])) if function != "print":
                yield name
            case ast.Expr(ast.Call(ast.Attribute() as method)):
                yield _owner(method)


def _changed_by_call(definition: ast.stmt) -> Iterator[str]:
    """Yields the global names that a call of the function may change."""
    yield from _globals_read(definition).intersection(_changed_in_place(ast.walk(definition)))
    for node in ast.walk(definition):
        if isinstance(node, ast.Global):
            yield from node.names


def _owner(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _changes_a_setting(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr | ast.Assign) and any(
        isinstance(node, ast.Attribute) and node.attr in _SETTINGS for node in module_level(statement)
    )


def _calls_itself(statement: ast.stmt, name: str) -> bool:
    match statement:
        case ast.Assign(value=ast.Call(ast.Name(called))):
            return called == name
    return False
