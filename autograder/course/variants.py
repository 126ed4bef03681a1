"""Known mistakes, fakes and alternatives: one-function overrides, each turned into a whole module."""

import ast
import copy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ..errors import CourseError
from .model import Assignment
from .reading import suggest
from .stubs import definitions, is_value, solution_source

F = TypeVar("F")


def mistake(function: str, hint: str, *, hidden_only: str = "") -> Callable[[F], F]:
    """Marks a wrong version of a function, with what to tell a student whose answers match it.

    Inside the wrong version, the graded function's name means the right one.

    Args:
        function: The graded function, or a method as "Class.method".
        hint: A sentence that names the mistake and shows no code.
        hidden_only: Why no public check can fail this mistake. Without it, `verify` requires one that does.

    Example:
        >>> @mistake("mean", "Your result matches the sum. Divide by the number of rows.")
        ... def forgets_to_divide(X):
        ...     return mean(X) * len(X)
    """
    return lambda override: override


def harmless(function: str, change: str, reason: str) -> None:
    """Tells `verify` that a mutant which no check catches is a right answer too.

    Args:
        function: The function that was changed.
        change: The change, as `verify` prints it.
        reason: Why it does no harm.

    Example:
        >>> harmless("fit", "1000 -> 1001", "The cap on steps is never reached.")
    """


def fake(function: str) -> Callable[[F], F]:
    """Marks a version of a function that learns nothing, and so must earn no hidden point.

    Args:
        function: The graded function, or a method as "Class.method".

    Example:
        >>> @fake("predict")
        ... def always_the_first_class(model, X):
        ...     return np.zeros(len(X), dtype=int)
    """
    return lambda override: override


def alternative(function: str) -> Callable[[F], F]:
    """Marks a version of a function that is right in another way, and so must earn every point.

    Args:
        function: The graded function, or a method as "Class.method".

    Example:
        >>> @alternative("mean")
        ... def with_a_loop(X):
        ...     return sum(row for row in X) / len(X)
    """
    return lambda override: override


@dataclass(frozen=True)
class Variant:
    """The reference with one function, method or answer replaced."""

    name: str
    function: str
    question: str
    hint: str  # empty for a fake or an alternative
    preamble: str  # the reference, and the helpers of the mistakes file
    override: str
    line: int
    kind: str = "mistake"  # or "fake", or "alternative"
    hidden_only: str = ""  # why no public check fails this mistake

    @property
    def source(self) -> str:
        """The reference with this one function replaced."""
        return self.preamble + self.override


@dataclass(frozen=True)
class Waiver:
    """An author's word that a mutant is a right answer."""

    function: str
    change: str
    reason: str
    line: int


def read_waivers(assignment: Assignment) -> list[Waiver]:
    """Reads the calls of `harmless` in the mistakes file."""
    waivers = []
    for node in _statements(assignment.mistakes_path):
        match node:
            case ast.Expr(ast.Call(ast.Name("harmless")) as call):
                place = f"{assignment.mistakes_path}:{node.lineno}"
                given = _arguments(call, ["function", "change", "reason"], place)
                if len(given) < 3 or not given["reason"].strip():
                    raise CourseError(f"{place}: give the function, the change and why it is harmless.")
                waivers.append(Waiver(given["function"], given["change"], given["reason"], node.lineno))
    return waivers


def _statements(path: Path) -> list[ast.stmt]:
    try:
        return ast.parse(path.read_bytes()).body if path.is_file() else []
    except SyntaxError as error:
        raise CourseError(f"{path}:{error.lineno}: {error.msg}") from None


def _arguments(call: ast.Call, names: list[str], place: str) -> dict[str, str]:
    """Reads a call's arguments by name, or raises `CourseError`."""
    nodes = dict(zip(names, call.args)) | {keyword.arg or "": keyword.value for keyword in call.keywords}
    if len(call.args) > len(names) or not nodes.keys() <= set(names) or names[0] not in nodes:
        raise CourseError(f"{place}: {ast.unparse(call.func)} takes {', '.join(names)}.")
    texts = {n: v.value for n, v in nodes.items() if isinstance(v, ast.Constant) and isinstance(v.value, str)}
    if len(texts) < len(nodes):
        raise CourseError(f"{place}: write the function's name and the rest as plain strings.")
    return texts


def read_variants(assignment: Assignment) -> list[Variant]:
    """Returns the mistakes, fakes and alternatives of the questions that are graded."""
    return [variant for variant in all_variants(assignment) if variant.question in assignment.questions]


def all_variants(assignment: Assignment) -> list[Variant]:
    """Reads the mistakes file. It is never imported: a mistake may loop, so it runs only in the sandbox."""
    path = assignment.mistakes_path
    if not (body := _statements(path)):
        return []
    _refuse_misplaced_marks(body, path)
    marked = [node for node in body if isinstance(node, ast.FunctionDef) and _mark(node)]
    shared = [node for node in body if node not in marked and not _left_out(node, assignment.id)]
    preamble = "\n\n".join([solution_source(assignment), *map(ast.unparse, shared)])
    defined = definitions(ast.parse(solution_source(assignment)))
    variants: dict[str, Variant] = {}
    for node in marked:
        call, place = _mark(node)[0], f"{path}:{node.lineno}"
        given = _arguments(call, ["function", "hint", "hidden_only"], place)
        function, hint = given["function"], given.get("hint", "")
        listed = function if function in assignment.functions else function.partition(".")[0]
        if listed not in assignment.functions or function not in defined:
            raise CourseError(
                f"{place}: '{function}' is not graded. {suggest(function, assignment.functions)}"
            )
        if ast.unparse(call.func) == "mistake" and not hint:
            raise CourseError(f"{place}: give this mistake a hint.")
        if node.name in variants:
            raise CourseError(f"{place}: the name {node.name} is used twice. Rename one.")
        variants[node.name] = Variant(
            name=node.name,
            function=listed,
            question=assignment.functions[listed],
            hint=hint,
            preamble=preamble,
            override=f"\n\n\n{_override(node, function, defined[function])}\n",
            line=node.lineno,
            kind=ast.unparse(call.func),
            hidden_only=given.get("hidden_only", "").strip(),
        )
    return list(variants.values())


def _refuse_misplaced_marks(body: list[ast.stmt], path: Path) -> None:
    """Raises `CourseError` for a mark on a class or inside one, which would never be tried."""
    for top in body:
        for node in ast.walk(top):
            is_in_place = node is top and isinstance(node, ast.FunctionDef)
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and _mark(node) and not is_in_place:
                raise CourseError(
                    f"{path}:{node.lineno}: @{ast.unparse(_mark(node)[0].func)} goes above a function at the "
                    'top level. To replace a method, name it as "Class.method", and take self first.'
                )


def _mark(node: ast.FunctionDef | ast.ClassDef) -> list[ast.Call]:
    calls = [d for d in node.decorator_list if isinstance(d, ast.Call)]
    return [call for call in calls if ast.unparse(call.func) in ("mistake", "fake", "alternative")]


def _left_out(node: ast.stmt, module: str) -> bool:
    if isinstance(node, ast.ImportFrom):
        return node.module in ("__future__", "autograder.course", f"solutions.{module}")
    return isinstance(node, ast.Expr)


def _override(node: ast.FunctionDef, function: str, original: ast.stmt) -> str:
    """Writes the code that puts `node` in the place of `function`. A value becomes what `node` returns."""
    plain = f"_plain_{function.replace('.', '_')}"
    owner = function.rpartition(".")[0]
    own_name = function if isinstance(original, ast.FunctionDef) and not owner else f"_new_{node.name}"
    changed = _Renamer({function: plain, node.name: own_name}).visit(copy.deepcopy(node))
    changed.name = own_name
    changed.decorator_list = getattr(original, "decorator_list", []) if owner else []
    lines = [f"{plain} = {function}\n\n\n{ast.unparse(changed)}"]
    if owner:
        lines.append(f"{function} = {own_name}")
    elif own_name != function:
        lines.append(f"{function} = {own_name}()" if is_value(original) else f"{function} = {own_name}")
    return "\n\n\n".join(lines)


class _Renamer(ast.NodeTransformer):
    """Inside an override, the graded name means the right version, and its own name means itself."""

    def __init__(self, names: dict[str, str]) -> None:
        self._names = names

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Name | ast.Attribute) and (name := self._names.get(ast.unparse(node))):
            return ast.Name(name, node.ctx)
        return self.generic_visit(node)
