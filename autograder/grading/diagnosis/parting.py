"""Finds the first line at which a student's values part from every right answer's."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...checkkit.trusted.expressions import Value
from ...checkkit.trusted.listing import ListedFunction
from ...checkkit.trusted.observer import Observation
from .draft import NAME, roots, statements

_UNTELLING = ("bool", "NoneType", "int")  # values that match, or fail to, by chance


@dataclass(frozen=True)
class Parting:
    """A statement whose value no right answer was seen to compute."""

    function: ListedFunction
    line: int


def first_parting(own: list[Value], seen: Observation, right: set[str], barred: set[str]) -> Parting | None:
    """`own` and `seen` record the student's run, and `right` has the digests of the right answers' values.

    A value may differ only because it lies on another route. So one is passed over if a later value that
    is worked out from it agrees with a right answer again.
    """
    functions = list(dict.fromkeys(value.function for value in own))
    places = {
        root: (function, place.node)
        for function in functions
        if barred.isdisjoint((function.name, function.owner))
        for place in statements(function.node)
        for root in roots(place.node)[:1]
    }
    ran = [(*places[value.node], value) for value in own if value.node in places]
    changes = {(e.file, e.line): {v.digest for v in e.changes} for e in reversed(seen.events) if e.changes}
    arguments = {v.digest for event in seen.events[:1] for v in event.changes}
    cleared = {
        function: _leading_to(
            [v.node for v in own if v.function == function and _agrees(v, right, arguments)], function
        )
        for function in functions
    }
    for function, statement, value in ran:
        stored = changes.get((function.file, statement.lineno), set())
        is_new = value.digest not in right and not (stored and stored <= right)
        makes_data = isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return)
        if makes_data and is_new and statement not in cleared[function] and not _only_starts(statement):
            return Parting(function, statement.lineno)
    return None


def _only_starts(statement: ast.stmt) -> bool:
    """Tells whether a statement gives a variable a constant or an empty array, to be filled in."""
    match statement:
        case ast.Assign([ast.Name() | ast.Tuple()], value):
            is_constant = not any(isinstance(node, ast.Name) and node.id != "np" for node in ast.walk(value))
            return is_constant or bool(re.match(r"\(?(\w+\.)?(zeros|ones|empty|full)", ast.unparse(value)))
    return False


def _agrees(value: Value, right: set[str], arguments: set[str]) -> bool:
    return value.digest in right and value.digest not in arguments and value.kind not in _UNTELLING


def _leading_to(nodes: list[ast.expr], function: ListedFunction) -> set[ast.stmt]:
    """The statements above those expressions whose variables they read, directly or not."""
    found: set[ast.stmt] = set()
    assignments = list(_assignments(function))
    waiting = set(nodes)
    while waiting:
        node = waiting.pop()
        names = set(NAME.findall(ast.unparse(node)))
        for statement, written in assignments:
            if statement not in found and statement.lineno < node.lineno and written & names:
                found.add(statement)
                waiting.add(roots(statement)[0])
    return found


def _assignments(function: ListedFunction) -> Iterator[tuple[ast.stmt, set[str]]]:
    for place in statements(function.node):
        if isinstance(place.node, ast.Assign | ast.AugAssign | ast.AnnAssign):
            targets = [t for root in roots(place.node)[1:] for t in getattr(root, "elts", [root])]
            yield place.node, {name for target in targets for name in NAME.findall(ast.unparse(target))[:1]}
