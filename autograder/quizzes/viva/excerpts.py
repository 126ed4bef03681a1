"""Picks out all of a student's code that a call depends on, so that it can be worked from the page."""

import ast
import re
from collections.abc import Collection, Iterator
from pathlib import PurePath

from ...checkkit.authoring.display import tidy
from ...checkkit.trusted.listing import ListedFunction, Listing
from ...checkkit.trusted.observer import Line
from ...grading.diagnosis.edits import is_docstring

Lines = list[tuple[int, str]]
Part = tuple[str, ast.stmt]  # a file, and a function, method or other statement in it
COLUMNS = 110
_MARKER = re.compile(r"\s*# (BEGIN|END) SOLUTION")
_USUAL_IMPORTS = ("import numpy as np", "import math")


def needed_lines(
    listing: Listing, asked: ListedFunction, ran: Collection[Line], given: Collection[str]
) -> Lines | None:
    """Returns the functions that ran, and the helpers, constants and imports that they name.

    The lines of the file that is `asked` about have their numbers, and all others have 0. Returns None if
    the call needs a module that is `given` by the course, or a line is too long to print.
    """
    parts: list[Part] = [
        (f.file, f.node)
        for f in listing.functions
        if any((f.file, line) in ran for line in f.span[1:] or f.span)
    ]
    called = {"__init__", *(node.name for _, node in parts if isinstance(node, ast.FunctionDef))}
    for file, node in parts:  # which grows
        parts += [part for part in dict.fromkeys(_named_by(node, file, listing, called)) if part not in parts]
    if any(_modules(node) & set(given) for _, node in parts):
        return None
    lines: Lines = []
    for file in sorted({file for file, _ in parts}, key=lambda file: (file != asked.file, file)):
        own = [node for other, node in parts if other == file and ast.unparse(node) not in _USUAL_IMPORTS]
        numbers = {number for node in own for number in _line_numbers(node)}
        for top in listing.statements[file]:
            if isinstance(top, ast.ClassDef) and any(member in own for member in top.body):
                plain = [m for m in top.body if not isinstance(m, ast.FunctionDef) and not is_docstring(m)]
                numbers |= {top.lineno, *(number for member in plain for number in _line_numbers(member))}
        lines += [(0, f"# In {file}:")] if file != asked.file else []
        for number in sorted(numbers):
            text = listing.lines[file][number - 1].expandtabs(4).rstrip()
            if text and not _MARKER.match(text):
                lines.append((number if file == asked.file else 0, tidy(text, 4 * COLUMNS)))
    return lines if all(len(text) <= 3 * COLUMNS for _, text in lines) else None


def rows(lines: Lines) -> int:
    """Counts the rows that lines fill on a page."""
    return sum(len(text) // COLUMNS + 1 for _, text in lines)


def _named_by(node: ast.stmt, file: str, listing: Listing, called: set[str]) -> Iterator[Part]:
    """Yields what gives a value to a name that `node` reads. Of a class, the methods `called`."""
    nodes = list(_walk(node))
    names = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    if isinstance(node, ast.FunctionDef):
        shared = {name for n in nodes if isinstance(n, ast.Global) for name in n.names}
        names -= ({n.arg for n in nodes if isinstance(n, ast.arg)} | _bound(*node.body)) - shared
    attributes = {(ast.unparse(n.value), n.attr) for n in nodes if isinstance(n, ast.Attribute)}
    for top in listing.statements[file]:
        if isinstance(top, ast.ClassDef):
            methods = [member for member in top.body if isinstance(member, ast.FunctionDef)]
            yield from ((file, m) for m in methods if node in top.body and ("self", m.name) in attributes)
            yield from ((file, m) for m in methods if top.name in names and m.name in called)
        elif isinstance(top, ast.FunctionDef):
            is_last = (last := listing.function(top.name)) and (last.node is top or last.file != file)
            yield from [(file, top)] if top.name in names and is_last else []
        elif _bound(top) & names and not ast.unparse(top).startswith("if __name__"):
            yield file, top
            for other in listing.statements:
                wanted = _taken_from(PurePath(other).stem, top, names, attributes)
                yield from ((other, s) for s in listing.statements[other] if _bound(s) & wanted)


def _taken_from(module: str, top: ast.stmt, names: set[str], attributes: set[tuple[str, str]]) -> set[str]:
    """Returns those of a module's names that are used by way of an import."""
    if isinstance(top, ast.ImportFrom) and top.module == module:
        return {alias.name for alias in top.names if (alias.asname or alias.name) in names}
    aliases = (
        [a.asname or a.name for a in top.names if a.name == module] if isinstance(top, ast.Import) else []
    )
    return {attribute for owner, attribute in attributes if owner in aliases}


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    """Yields every node but those in type annotations, which nobody needs in order to work a call."""
    yield node
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in ("annotation", "returns"):
                yield from _walk(child)


def _bound(*statements: ast.stmt) -> set[str]:
    names = set()
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names.add(statement.name)
            continue
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                names.add(node.id)
            elif isinstance(node, ast.alias):
                names.add(node.asname or node.name.partition(".")[0])
    return names


def _modules(node: ast.stmt) -> set[str]:
    imports = [n for n in ast.walk(node) if isinstance(n, ast.Import | ast.ImportFrom)]
    return {(n.module or "") if isinstance(n, ast.ImportFrom) else a.name for n in imports for a in n.names}


def _line_numbers(node: ast.stmt) -> set[int]:
    """Returns a statement's lines, with its decorators and without its docstring."""
    first = min([node.lineno, *(d.lineno for d in getattr(node, "decorator_list", []))])
    numbers = set(range(first, (node.end_lineno or first) + 1))
    if isinstance(node, ast.FunctionDef) and is_docstring(text := node.body[0]) and text.lineno > node.lineno:
        numbers -= set(range(text.lineno, (text.end_lineno or text.lineno) + 1))
    return numbers
