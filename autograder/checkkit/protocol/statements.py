"""Splits a module into top-level statements, so that a fault in one costs only that one."""

import ast
import re
import sys
import warnings
from collections.abc import Container, Iterator
from dataclasses import dataclass

from .newer_syntax import refuse_newer_f_strings, reword

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]|# %%")
_DEFINITION = re.compile(r"^(?:async\s+)?(?:def|class)\s+(\w+)", re.MULTILINE)
_METHOD = re.compile(r"([ \t]+)def\s+(\w+)")
_UNFINISHED = re.compile("unterminated triple|never closed|unexpected EOF")
_LOOK_AHEAD = 200
_MOST_TRIES = 10
_RUNNING = (sys.version_info.major, sys.version_info.minor)


@dataclass(frozen=True)
class BrokenStatement:
    """A statement with a syntax error."""

    lineno: int
    error: SyntaxError
    defines: str

    @property
    def error_line(self) -> int:
        """The line of the error, or the statement's first where Python names none within it."""
        return max(self.error.lineno or 0, self.lineno)


def parses(source: str) -> bool:
    """Tells whether the running Python accepts the whole text."""
    try:
        _parse(source, 0, _RUNNING)
    except SyntaxError:
        return False
    return True


def split_statements(source: str, python: tuple[int, int] = _RUNNING) -> Iterator[ast.stmt | BrokenStatement]:
    """Yields each top-level statement as that version of Python reads it."""
    try:
        whole = _parse(source, 0, python)
    except SyntaxError:
        pass
    else:
        yield from whole
        return
    lines = source.split("\n")
    starts = [0]
    decorated = lines[0].startswith("@")
    for index, line in enumerate(lines):
        if index and _START.match(line):
            if not decorated:
                starts.append(index)
            decorated = line.startswith("@") or (decorated and not _DEFINITION.match(line))
    starts.append(len(lines))
    first = 0
    while first < len(starts) - 1:
        found, first = _next_statements(lines, starts, first, python)
        yield from found


def _next_statements(
    lines: list[str], starts: list[int], first: int, python: tuple[int, int]
) -> tuple[list[ast.stmt | BrokenStatement], int]:
    """A line at the margin may lie inside a string or brackets, so an unfinished piece is extended."""
    top = starts[first]
    errors: list[SyntaxError] = []
    unclosed = 0
    for last in range(first + 1, min(first + _LOOK_AHEAD, len(starts))):
        added = "\n".join(lines[starts[last - 1] : starts[last]])
        unclosed += sum(map(added.count, "([{")) - sum(map(added.count, ")]}"))
        if errors and not _may_finish(errors[-1], added, unclosed):
            continue
        try:
            return list(_parse("\n".join(lines[top : starts[last]]), top, python)), last
        except SyntaxError as error:
            errors.append(error)
            if not _UNFINISHED.search(error.msg) or len(errors) > _MOST_TRIES:
                break
    piece = lines[top : starts[first + 1]]
    name = _DEFINITION.search("\n".join(piece))
    if name and name[0].startswith("class") and (parts := _spare_methods(name[1], piece, top, python)):
        return parts, first + 1
    return [BrokenStatement(top + 1, errors[0], name[1] if name else "")], first + 1


def _may_finish(error: SyntaxError, added: str, unclosed: int) -> bool:
    """Tells whether `added` could end what `error` found unfinished. Brackets in strings count too."""
    if "triple" in error.msg:
        return '"""' in added or "'''" in added
    return "never closed" not in error.msg or unclosed <= 0


def _spare_methods(
    name: str, lines: list[str], top: int, python: tuple[int, int]
) -> list[ast.stmt | BrokenStatement]:
    """Gives a class in which each broken method only raises, or nothing if the fault is not in a method."""
    methods = [(index, found) for index, line in enumerate(lines) if (found := _METHOD.match(line))]
    if not 0 < len(methods) < 100:
        return []
    indent = methods[0][1][1]
    member = re.compile(rf"{indent}[^\s#)\]}}]")
    broken: list[ast.stmt | BrokenStatement] = []
    for start, method in [(index, found) for index, found in methods if found[1] == indent]:
        end = next((i for i in range(start + 1, len(lines)) if member.match(lines[i])), len(lines))
        try:
            _parse("\n".join(["if True:", *lines[start:end]]), top + start - 1, python)
        except SyntaxError as error:
            broken.append(lost := BrokenStatement(top + start + 1, error, f"{name}.{method[2]}"))
            lines[start:end] = [""] * (end - start)
            lines[start] = f"{indent}def {method[2]}(*args, **kwargs):"
            lines[min(lost.error_line - top, end) - 1] += f"{indent}  raise SyntaxError({error.msg!r})"
    try:
        return [*_parse("\n".join(lines), top, python), *broken]
    except SyntaxError:
        return []


def _parse(text: str, lines_above: int, python: tuple[int, int]) -> list[ast.stmt]:
    text = "\n" * lines_above + text + "\n"
    python = min(python, _RUNNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(text, feature_version=python).body
            refuse_newer_f_strings(text, python)
    except SyntaxError as error:
        raise reword(error, text, python) from None
    except (RecursionError, MemoryError):
        raise SyntaxError("it is too long or too deeply nested. Split it into several statements") from None
    except (ValueError, SystemError) as error:
        raise SyntaxError(str(error)) from None
    return statements


def module_level(statement: ast.stmt) -> Iterator[ast.AST]:
    """Yields the nodes of a statement, without what is inside its functions and classes."""
    waiting: list[ast.AST] = [statement]
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
            waiting += ast.iter_child_nodes(node)


def bound_names(statement: ast.stmt) -> set[str]:
    """Gives the module's names that a statement defines, imports, assigns or deletes."""
    names = set()
    for node in module_level(statement):
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
    return names


def weight(statement: ast.stmt, own_names: Container[str]) -> str:
    """Tells whether it is an "import", a "definition" that functions may need, or perhaps "scratch" work."""
    if isinstance(statement, DEFINITIONS):
        return "definition"
    nodes = list(module_level(statement))
    calls = [node.func for node in nodes if isinstance(node, ast.Call)]
    loops = any(isinstance(node, ast.While | ast.For) for node in nodes)
    if loops or any(isinstance(call, ast.Name) and call.id in own_names for call in calls):
        return "scratch"
    if not calls and any(isinstance(node, ast.Import | ast.ImportFrom) for node in nodes):
        return "import"
    return "scratch" if calls and not isinstance(statement, ast.Assign | ast.AnnAssign) else "definition"
