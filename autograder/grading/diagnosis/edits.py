"""Small mechanical changes to a syntax tree. `verify` breaks code with them, and the search mends it.

The operators are our own because mutation libraries have none for axes, transposes or reductions, and
swap each arithmetic operator for every other, which pads the catch rate with type errors.
"""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)

_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
_PAIRS = ("min max", "argmin argmax", "minimum maximum", "sum mean", "any all", "ceil floor", "zeros ones")
_CALLS = {a: b for pair in _PAIRS for a, b in (pair.split(), pair.split()[::-1])}
_DROPPED = (
    ast.Assign,
    ast.AugAssign,
    ast.Expr,
    ast.If,
    ast.For,
    ast.While,
    ast.Break,
    ast.Continue,
    ast.Return,
)


@dataclass(frozen=True)
class Place:
    """Where a node sits in its tree."""

    parent: ast.AST
    field: str
    position: int | None  # in that field, when it is a list
    node: Any

    def put(self, node: ast.AST) -> None:
        """Puts `node` here. `put(place.node)` restores the tree."""
        if self.position is None:
            setattr(self.parent, self.field, node)
        else:
            getattr(self.parent, self.field)[self.position] = node

    def unparse_with(self, node: ast.AST, root: ast.AST) -> str:
        """Returns the text of `root` as it would be with `node` here."""
        self.put(node)
        try:
            return ast.unparse(root)
        finally:
            self.put(self.node)


def places(parent: ast.AST) -> Iterator[Place]:
    """Yields the place of every node below `parent`, apart from type annotations."""
    for field, value in ast.iter_fields(parent):
        if field not in ("annotation", "returns"):
            for position, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
                if isinstance(node, ast.AST):
                    yield Place(parent, field, position, node)
                    yield from places(node)


def subexpressions(node: ast.AST) -> Iterator[tuple[ast.expr, ast.AST]]:
    """Yields each expression below `node`, with its parent."""
    return ((place.node, place.parent) for place in places(node) if isinstance(place.node, ast.expr))


def with_keyword(call: ast.Call, keyword: str) -> str:
    """Returns a call's text with a keyword, such as "axis=0", in place of any of that name."""
    key, _, value = keyword.partition("=")
    others = [passed for passed in call.keywords if passed.arg != key]
    return ast.unparse(altered(call, keywords=[*others, ast.keyword(key, ast.Name(value))]))


def altered(node: Node, **fields: Any) -> Node:
    """Returns a shallow copy of `node` with other values in some fields."""
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def is_docstring(node: ast.AST) -> bool:
    """Tells whether a statement is a bare constant, which does nothing."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def mutations(node: ast.AST, parent: ast.AST) -> Iterator[ast.AST]:
    """Yields what a slip of the pen could have put in place of `node`."""
    if isinstance(node, _DROPPED) and not is_docstring(node):
        yield ast.Pass()
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            yield from (altered(node, op=other()) for other in _OPERATORS.get(type(node.op), []))
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                for new in _OPERATORS[type(op)]:
                    yield altered(node, ops=[*ops[:i], new(), *ops[i + 1 :]])
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T"):
            yield inner
        case ast.Attribute(attr=name) if name in _CALLS:
            yield altered(node, attr=_CALLS[name])
        case ast.Name(id=("min" | "max" | "any" | "all") as name):
            yield altered(node, id=_CALLS[name])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)) if isinstance(parent, ast.keyword) and parent.arg == "axis":
            yield ast.Constant(0 if value else 1)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
