"""Small mechanical changes to the part of the reference that students write.

The operators are our own because mutation libraries have none for axes, transposes or reductions, and
swap each arithmetic operator for every other, which pads the catch rate with type errors.
"""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..course import Assignment
from ..course.stubs import solution_blocks, solution_source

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
class Mutant:
    line: int
    change: str
    questions: list[str]  # those whose checks must notice
    source: str


def mutants(assignment: Assignment) -> Iterator[Mutant]:
    tree = ast.parse(solution_source(assignment))
    lines = {line for block in solution_blocks(assignment) for line in block}
    for top in tree.body:
        questions = _questions_using(top, tree, assignment)
        for parent, field, index, node in list(_places(top)) if questions else []:
            if getattr(node, "lineno", 0) not in lines:
                continue
            for changed in _changes(node, parent):
                _put(parent, field, index, changed)
                source = ast.unparse(tree)
                _put(parent, field, index, node)
                yield Mutant(node.lineno, f"{_brief(node)}  ->  {_brief(changed)}", questions, source)


def _places(parent: ast.AST) -> Iterator[tuple[ast.AST, str, int | None, Any]]:
    for field, value in ast.iter_fields(parent):
        if field not in ("annotation", "returns"):
            for index, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
                if isinstance(node, ast.AST):
                    yield parent, field, index, node
                    yield from _places(node)


def _put(parent: ast.AST, field: str, index: int | None, node: ast.AST) -> None:
    if index is None:
        setattr(parent, field, node)
    else:
        getattr(parent, field)[index] = node


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _changes(node: ast.AST, parent: ast.AST) -> Iterator[ast.AST]:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if isinstance(node, _DROPPED) and not is_docstring:
        yield ast.Pass()
    match node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            yield from (_with(node, op=other()) for other in _OPERATORS.get(type(node.op), []))
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                yield from (_with(node, ops=[*ops[:i], new(), *ops[i + 1 :]]) for new in _OPERATORS[type(op)])
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T"):
            yield inner
        case ast.Attribute(attr=name) if name in _CALLS:
            yield _with(node, attr=_CALLS[name])
        case ast.Name(id=("min" | "max" | "any" | "all") as name):
            yield _with(node, id=_CALLS[name])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value)) if isinstance(parent, ast.keyword) and parent.arg == "axis":
            yield ast.Constant(0 if value else 1)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)


def _brief(node: ast.AST) -> str:
    return "dropped" if isinstance(node, ast.Pass) else ast.unparse(node).split("\n")[0][:70]


def _questions_using(top: ast.stmt, tree: ast.Module, assignment: Assignment) -> list[str]:
    """A graded function's own question, or the questions that reach a helper through other helpers."""
    owners = assignment.functions
    names, reached = _defines(top), set[str]()
    while names := names - reached:
        reached |= names
        helpers = names - owners.keys()
        users = [s for s in tree.body if any(getattr(node, "id", "") in helpers for node in ast.walk(s))]
        names = {name for user in users for name in _defines(user)}
    return [question for question in assignment.questions if question in map(owners.get, reached)]


def _defines(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    return {n.id for n in ast.walk(statement) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
