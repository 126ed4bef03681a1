"""Splits a module into top-level statements, so that a fault in one costs only that one."""

import ast
import re
import warnings
from dataclasses import dataclass

_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]|# %%")
_DEFINITION = re.compile(r"^(?:async\s+)?(?:def|class)\s+(\w+)", re.MULTILINE)
_UNFINISHED = re.compile("unterminated triple|never closed|unexpected EOF")
_LOOK_AHEAD = 200


@dataclass(frozen=True)
class BrokenStatement:
    """A statement with a syntax error."""

    lineno: int
    error: SyntaxError
    defines: str


def split_statements(source: str) -> list[ast.stmt | BrokenStatement]:
    try:
        return list(_parse(source, 0))
    except SyntaxError:
        lines = source.split("\n")
    starts = [0]
    for index, line in enumerate(lines):
        if index and _START.match(line) and not _awaits_definition(lines[starts[-1] : index]):
            starts.append(index)
    starts.append(len(lines))
    statements: list[ast.stmt | BrokenStatement] = []
    first = 0
    while first < len(starts) - 1:
        found, first = _next_statements(lines, starts, first)
        statements += found
    return statements


def _awaits_definition(lines: list[str]) -> bool:
    return lines[0].startswith("@") and not any(_DEFINITION.match(line) for line in lines)


def _next_statements(
    lines: list[str], starts: list[int], first: int
) -> tuple[list[ast.stmt | BrokenStatement], int]:
    """A line at the margin may lie inside a string or brackets, so an unfinished piece is extended."""
    top, errors = starts[first], []
    for last in range(first + 1, min(first + _LOOK_AHEAD, len(starts))):
        try:
            return list(_parse("\n".join(lines[top : starts[last]]), top)), last
        except SyntaxError as error:
            errors.append(error)
            if not _UNFINISHED.search(error.msg):
                break
    name = _DEFINITION.search("\n".join(lines[top : starts[first + 1]]))
    return [BrokenStatement(top + 1, errors[0], name[1] if name else "")], first + 1


def _parse(text: str, lines_above: int) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse("\n" * lines_above + text + "\n").body
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "too deeply nested") from None


def weight(statement: ast.stmt, own_names: set[str]) -> str:
    """Whether it is an "import", a "definition" that functions may need, or perhaps "scratch" work."""
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return "definition"
    nodes = list(ast.walk(statement))
    calls = [node.func for node in nodes if isinstance(node, ast.Call)]
    if any(isinstance(n, ast.While | ast.For) for n in nodes) or any(
        ast.unparse(c) in own_names for c in calls
    ):
        return "scratch"
    if not calls and any(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes):
        return "import"
    return "scratch" if calls and not isinstance(statement, ast.Assign | ast.AnnAssign) else "definition"
