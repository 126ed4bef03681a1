"""Harmless changes to the reference: the `+ 1e-8` that students put in logarithms, roots and denominators.

A guard is a right answer unless the function's docstring, which students read, has a paragraph that starts
with "Exact:". If that paragraph names variables in backticks, it covers only expressions that use them.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...course import Assignment
from ...course.stubs import solution_blocks, solution_source

SIZE = 1e-8
_GUARDED_CALLS = {"log", "log2", "log10", "sqrt"}
_EXACT = re.compile(r"^Exact:(.*?)(?=\n\n|\Z)", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Guarded:
    """The reference with guards added, and the questions that must still pass."""

    label: str
    questions: list[str]
    source: str


@dataclass(frozen=True)
class _Site:
    function: str
    expression: ast.expr


def each_guard(assignment: Assignment) -> Iterator[Guarded]:
    """Yields the reference with one guard, for each place that could have one."""
    for index, site in enumerate(_sites(ast.parse(solution_source(assignment)), assignment)):
        owner = assignment.functions.get(site.function)
        place = f"solutions/{assignment.id}.py:{site.expression.lineno}"
        yield Guarded(
            label=f"+ 1e-8 on {ast.unparse(site.expression)[:60]} ({place})",
            questions=[name for name in assignment.questions if owner in (None, name)],
            source=_with_guards(assignment, only=index),
        )


def all_guards(assignment: Assignment) -> Guarded | None:
    """Returns the reference with every guard at once, or None if it has no place for one."""
    if not _sites(ast.parse(solution_source(assignment)), assignment):
        return None
    return Guarded(
        label="+ 1e-8 in every logarithm, root and denominator",
        questions=list(assignment.questions),
        source=_with_guards(assignment),
    )


def _with_guards(assignment: Assignment, only: int | None = None) -> str:
    tree = ast.parse(solution_source(assignment))
    sites = _sites(tree, assignment)
    chosen = {site.expression for index, site in enumerate(sites) if only in (None, index)}

    class AddGuards(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            self.generic_visit(node)
            if isinstance(node, ast.expr) and node in chosen:
                return ast.BinOp(node, ast.Add(), ast.Constant(SIZE))
            return node

    return ast.unparse(AddGuards().visit(tree))


def _sites(tree: ast.Module, assignment: Assignment) -> list[_Site]:
    marked = {line for block in solution_blocks(assignment) for line in block}
    return [
        _Site(name, expression)
        for name, function in _functions(tree)
        for expression in _guardable(function)
        if expression.lineno in marked and not _is_exact(function, expression)
    ]


def _functions(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef]]:
    for node in scope.body:
        if isinstance(node, ast.FunctionDef):
            yield prefix + node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node, f"{prefix}{node.name}.")


def _guardable(function: ast.FunctionDef) -> Iterator[ast.expr]:
    """Yields each denominator, and each argument of a logarithm or root, that is not a plain number."""
    for node in ast.walk(function):
        match node:
            case ast.BinOp(op=ast.Div(), right=inner) | ast.AugAssign(op=ast.Div(), value=inner):
                pass
            case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name), args=[inner, *_]) if (
                name in _GUARDED_CALLS
            ):
                pass
            case _:
                continue
        if not isinstance(inner, ast.Constant):
            yield inner


def _is_exact(function: ast.FunctionDef, expression: ast.expr) -> bool:
    paragraph = _EXACT.search(ast.get_docstring(function) or "")
    if paragraph is None:
        return False
    named = set(re.findall(r"`([A-Za-z_]\w*)`", paragraph[1]))
    used = {node.id for node in ast.walk(expression) if isinstance(node, ast.Name)}
    return not named or bool(named & used)
