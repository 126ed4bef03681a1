"""Known mistakes and fakes: one-function overrides, each turned into a whole module."""

import ast
import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from ..errors import CourseError
from .model import Assignment
from .reading import suggest
from .stubs import solution_source

F = TypeVar("F")


def mistake(function: str, hint: str) -> Callable[[F], F]:
    """Marks a wrong version of `function`, with what to tell a student whose answers match it."""
    return lambda override: override


def fake(function: str) -> Callable[[F], F]:
    """Marks a version of `function` that learns nothing and must earn no hidden point."""
    return lambda override: override


@dataclass(frozen=True)
class Variant:
    name: str
    function: str
    question: str
    hint: str  # empty for a fake
    preamble: str  # the reference, and the helpers of the mistakes file
    override: str
    line: int

    @property
    def source(self) -> str:
        """The reference with this one function replaced."""
        return self.preamble + self.override


def read_variants(assignment: Assignment) -> list[Variant]:
    """The mistakes file is read, never imported: a mistake may loop, so it runs only in the sandbox."""
    path = assignment.mistakes_path
    if not path.is_file():
        return []
    try:
        body = ast.parse(path.read_bytes()).body
    except SyntaxError as error:
        raise CourseError(f"{path}:{error.lineno}: {error.msg}") from None
    marked = [node for node in body if isinstance(node, ast.FunctionDef) and _mark(node)]
    shared = [node for node in body if node not in marked and not _left_out(node, assignment.id)]
    preamble = "\n\n".join([solution_source(assignment), *map(ast.unparse, shared)])
    variants: dict[str, Variant] = {}
    for node in marked:
        call, place = _mark(node)[0], f"{path}:{node.lineno}"
        try:
            function, *hint = map(ast.literal_eval, [*call.args, *(k.value for k in call.keywords)])
        except ValueError:
            raise CourseError(f"{place}: write the function's name and the hint as plain strings.") from None
        if function not in assignment.functions:
            raise CourseError(
                f"{place}: '{function}' is not graded. {suggest(function, assignment.functions)}"
            )
        if ast.unparse(call.func) == "mistake" and not any(hint):
            raise CourseError(f"{place}: give this mistake a hint.")
        if node.name in variants:
            raise CourseError(f"{place}: the name {node.name} is used twice. Rename one.")
        question, override = assignment.functions[function], f"\n\n\n{_override(node, function)}\n"
        variants[node.name] = Variant(
            node.name, function, question, "".join(hint), preamble, override, node.lineno
        )
    return [variant for variant in variants.values() if variant.question in assignment.questions]


def _mark(node: ast.FunctionDef) -> list[ast.Call]:
    calls = [d for d in node.decorator_list if isinstance(d, ast.Call)]
    return [call for call in calls if ast.unparse(call.func) in ("mistake", "fake")]


def _left_out(node: ast.stmt, module: str) -> bool:
    if isinstance(node, ast.ImportFrom):
        return node.module in ("__future__", "autograder.course", f"solutions.{module}")
    return isinstance(node, ast.Expr)


def _override(node: ast.FunctionDef, function: str) -> str:
    """Inside an override, the graded name means the right version, and its own name means itself."""
    renamed = {function: f"_plain_{function}", node.name: function}
    node = copy.deepcopy(node)
    for name in ast.walk(node):
        if isinstance(name, ast.Name):
            name.id = renamed.get(name.id, name.id)
    node.name, node.decorator_list = function, []
    return f"_plain_{function} = {function}\n\n\n{ast.unparse(node)}"
