"""Reads a function's syntax tree: its statements, and the names that each reads and writes."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from .edits import Place, is_docstring

NAME = re.compile(r"(?<![\w.])(?:self\.)?[^\W\d]\w*")
ASSIGNMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign)
_FILLING = ("append", "extend", "add", "insert", "remove", "pop", "sort")


def statements(parent: ast.AST) -> Iterator[Place]:
    """Yields the place of every statement below `parent` that does something."""
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        for position, node in enumerate(getattr(parent, field, [])):
            if isinstance(node, ast.stmt) and not is_docstring(node):
                yield Place(parent, field, position, node)
            yield from statements(node)


def roots(statement: ast.stmt) -> list[ast.expr]:
    """Returns the outermost expressions on a statement's own line, without those of its body."""
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"))) | ast.Raise():
            return []
        case ast.Assign(targets, value):
            return [value, *targets]
        case ast.AugAssign(target, _, value) | ast.AnnAssign(target, _, ast.expr() as value):
            return [value, target]
        case ast.For(target, value):
            return [value, target]
        case ast.Return(ast.expr() as value) | ast.Expr(value) | ast.If(value) | ast.While(value):
            return [value]
        case ast.Assert(value):
            return [value]
        case ast.Delete(targets):
            return list(targets)
    return []


def own_nodes(statement: ast.stmt) -> Iterator[ast.AST]:
    """Yields the nodes on a statement's own line, without those of its body or inside a formatted string."""
    waiting: list[ast.AST] = list(roots(statement))
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, ast.JoinedStr):
            waiting += ast.iter_child_nodes(node)


@lru_cache(maxsize=1024)
def written(statement: ast.stmt) -> frozenset[str]:
    """Names the variables that an assignment or a loop sets or changes, or that a call adds to."""
    targets = [target for root in roots(statement)[1:] for target in getattr(root, "elts", [root])]
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(target, method))) if method in _FILLING:
            targets = [target]
    return frozenset(name for target in targets for name in NAME.findall(ast.unparse(target))[:1])


def parameters(function: ast.FunctionDef) -> list[str]:
    """Returns the names of a function's parameters, in order."""
    arguments = function.args
    return [argument.arg for argument in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]


def assigned(function: ast.AST) -> Counter[str]:
    """Counts how often each name is bound in a function, its inner functions included."""
    counts = Counter[str]()
    for node in ast.walk(function):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                counts[name] += 1
            case ast.Attribute(ast.Name("self"), name, ast.Store()):
                counts[f"self.{name}"] += 1
    return counts
