"""Finds the values that a module's expressions take, by running a copy in which each reports its own."""

import ast
import copy
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import indent
from typing import Any

from ..failure import Failure
from .listing import ListedFunction, Listing
from .observer import MAX_STEPS, Line, Observer
from .steps import Step, replay

_NOTED = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Subscript, ast.ListComp, ast.IfExp, ast.BoolOp)
_HOOK = "__note__"


@dataclass(frozen=True)
class Value:
    """What one expression came to, once."""

    function: ListedFunction
    node: ast.expr
    kind: str  # as on `Variable`
    digest: str


def values(observer: Observer, listing: Listing, ran: frozenset[Line], steps: Sequence[Step]) -> list[Value]:
    """Makes the steps, and lists the first values of the expressions in the functions that hold `ran`."""
    sites: list[tuple[ListedFunction, ast.expr]] = []
    patches = [
        (function.file, function.first_line, function.owner, _reporting(function, sites))
        for function in listing.functions
        if any((function.file, line) in ran for line in function.span)
    ]
    try:
        observer.inspect("note", patches, MAX_STEPS)
        replay(steps, observer.process.call)
        return [
            Value(sites[site][0], sites[site][1], str(kind), str(digest))
            for site, kind, digest in observer.inspect("notes")
        ]
    except (Failure, TypeError, ValueError, LookupError):
        return []


def _reporting(function: ListedFunction, sites: list[tuple[ListedFunction, ast.expr]]) -> str:
    """Returns a function's text with a call of the hook round each expression, which it adds to `sites`."""

    def rewrite(node: Any, parent: Any) -> Any:
        if isinstance(node, list):
            return [rewrite(item, parent) for item in node]
        if not isinstance(node, ast.AST) or isinstance(node, ast.JoinedStr | ast.pattern | ast.arguments):
            return node
        new = copy.copy(node)
        for name, child in ast.iter_fields(node):
            if name not in ("annotation", "returns", "decorator_list"):
                setattr(new, name, rewrite(child, node))
        is_operand = isinstance(node, ast.Name | ast.Attribute) and isinstance(
            parent, ast.BinOp | ast.Compare
        )
        is_whole = isinstance(node, ast.expr) and isinstance(parent, ast.Return | ast.Assign)
        if (isinstance(node, _NOTED) or is_operand or is_whole) and isinstance(
            getattr(node, "ctx", ast.Load()), ast.Load
        ):
            sites.append((function, node))  # type: ignore[arg-type]
            return ast.Call(ast.Name(_HOOK), [ast.Constant(len(sites) - 1), new], [])  # type: ignore[list-item]
        return new

    tree = rewrite(function.node, None)
    tree.decorator_list = []
    return indent(ast.unparse(tree), " " * bool(function.owner)) + "\n"
