"""Finds the values that a module's expressions take, by running a copy in which each reports its own."""

import ast
import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from textwrap import indent
from typing import Any

from ..failure import Failure
from .listing import ListedFunction
from .observer import Observer
from .steps import Step, replay

_NOTED = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Subscript, ast.ListComp, ast.IfExp, ast.BoolOp)
_FILLING = ("append", "extend", "add", "insert")
_HOOK = "__note__"
_MOST = 5000  # notes that are read
_SITES = 1 << 20  # numbers that are set aside for each function's expressions


@dataclass(frozen=True, slots=True)
class Value:
    """What one expression came to, once. A variable that is being assigned gives its new value."""

    function: ListedFunction
    node: ast.expr
    turn: int  # how often it had been worked out before
    kind: str  # as on `Variable`
    fingerprint: float | None  # the same for equal values, or None if it is not data


@dataclass(frozen=True)
class Values:
    """The first values of each expression in one run, in the order in which they were worked out."""

    noted: list[Value] = field(default_factory=list)
    parts: frozenset[float] = frozenset()  # the fingerprints of their rows, columns and entries, if wanted
    count: int = 0  # of all values, noted or not
    answers: list[Any] = field(default_factory=list)  # of the steps, as far as they got

    def first_in(self, function: ListedFunction) -> dict[Any, Value]:
        """Gives the first value of each of a function's expressions, by its node."""
        return {value.node: value for value in self.noted if value.function is function and not value.turn}


def values(
    observer: Observer,
    functions: Sequence[ListedFunction],
    steps: Sequence[Step],
    limit: float = math.inf,
    turns: int = 8,
    with_parts: bool = False,
) -> Values:
    """Makes the steps, and notes `turns` values of each expression in those functions.

    The code is stopped once it has worked out `limit` values.
    """
    rewritten = [_reporting(function) for function in functions]
    patches = [(f.file, f.first_line, f.owner, text) for f, (text, _, _) in zip(functions, rewritten)]
    sites = {start: (function, nodes) for function, (_, start, nodes) in zip(functions, rewritten)}
    try:
        observer.inspect("note", patches, limit, turns, with_parts)
        made = replay(steps, observer.process.call)
        places, kinds, fingerprints, parts, count = observer.inspect("notes")
        noted = []
        for (site, turn), kind, number in zip(
            places[:_MOST].tolist(), kinds.split("\n"), fingerprints.tolist()
        ):
            function, nodes = sites[site - site % _SITES]
            fingerprint = None if math.isnan(number) else float(number)
            noted.append(Value(function, nodes[site % _SITES], int(turn), kind, fingerprint))
        return Values(noted, frozenset(parts.tolist()), int(count), made.answers)
    except (Failure, TypeError, ValueError, LookupError, AttributeError):
        return Values()


@lru_cache(maxsize=256)
def _reporting(function: ListedFunction) -> tuple[str, int, list[ast.expr]]:
    """Returns a function's text with the hook round its expressions, the first one's number, and those."""
    start = hash((function.file, function.first_line)) % 2**40 * _SITES
    sites: list[ast.expr] = []
    local = {node.arg for node in ast.walk(function.node) if isinstance(node, ast.arg)}
    local |= {node.id for node in _stored(function.node)}

    def hooked(node: ast.expr, new: ast.expr) -> ast.expr:
        sites.append(node)
        return ast.Call(ast.Name(_HOOK), [ast.Constant(start + len(sites) - 1), new], [])

    def rewrite(node: Any, parent: Any) -> Any:
        if isinstance(node, list):
            return [new for item in node for new in [rewrite(item, parent), *afterwards(item)]]
        if not isinstance(node, ast.AST) or isinstance(node, ast.JoinedStr | ast.pattern | ast.arguments):
            return node
        new: Any = copy.copy(node)
        for name, child in ast.iter_fields(node):
            if name not in ("annotation", "returns", "decorator_list"):
                setattr(new, name, rewrite(child, node))
        return hooked(node, new) if isinstance(node, ast.expr) and _is_noted(node, parent, local) else new

    def afterwards(node: Any) -> list[ast.stmt]:
        match node:
            case ast.Assign([ast.Tuple() as target]) | ast.AugAssign(ast.Name() as target):
                return [ast.Expr(hooked(name, ast.Name(name.id))) for name in _stored(target)]
        return []

    tree = rewrite(function.node, None)
    tree.decorator_list = []
    return indent(ast.unparse(tree), " " * bool(function.owner)) + "\n", start, sites


def _stored(tree: ast.AST) -> list[ast.Name]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


def _is_noted(node: ast.expr, parent: ast.AST, local: set[str]) -> bool:
    """Leaves out modules, functions, and a variable that is only named in order to be filled in."""
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load) or getattr(parent, "func", None) is node:
        return False
    if isinstance(parent, ast.Return | ast.Assign | ast.AugAssign | ast.BinOp | ast.Compare):
        return not isinstance(node, ast.Constant) or isinstance(parent, ast.stmt)
    is_filled = getattr(parent, "attr", "") in _FILLING or isinstance(getattr(parent, "ctx", 0), ast.Store)
    if is_filled and getattr(parent, "value", None) is node:
        return False
    owner = node
    while isinstance(owner, ast.Attribute):
        owner = owner.value
    return owner.id in local if isinstance(owner, ast.Name) else isinstance(owner, _NOTED)
