"""Compares the values in a student's run with those that the right answers compute from the same input."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...checkkit.trusted.expressions import Value
from ...checkkit.trusted.listing import ListedFunction
from ...checkkit.trusted.observer import Observation
from .draft import NAME, roots, statements, written

_UNTELLING = ("bool", "NoneType", "int")  # values that match by chance
_RESHAPING = ("set", "sorted", "reversed", "sum", "min", "max", "len", "round", "abs")
_ASSIGNMENTS = (ast.Assign, ast.AugAssign, ast.AnnAssign)


@dataclass(frozen=True)
class RightValues:
    """Digests of all that the right answers' variables held, and of all that their expressions came to."""

    variables: frozenset[str]
    everything: frozenset[str]


class Comparison:
    """`own` and `seen` record the student's run."""

    def __init__(self, own: list[Value], seen: Observation, right: RightValues) -> None:
        self._right = right
        self._arguments = {variable.digest for event in seen.events[:1] for variable in event.changes}
        functions = list(dict.fromkeys(value.function for value in own))
        places = {root: p.node for f in functions for p in statements(f.node) for root in roots(p.node)[:1]}
        self._ran = [(places[value.node], value) for value in own if value.node in places]
        self._stored: dict[tuple[str, int], set[str]] = {}
        for event in seen.events:
            self._stored.setdefault((event.file, event.line), set()).update(v.digest for v in event.changes)
        self._results: dict[ast.stmt, set[str]] = {}
        for statement, value in self._ran:
            stored = self._stored.get((value.function.file, statement.lineno))
            if _is_plain(statement) and not _only_starts(statement):
                self._results.setdefault(statement, set()).add(value.digest)
            elif stored and isinstance(statement, (*_ASSIGNMENTS, ast.Expr)) and not _only_starts(statement):
                self._results[statement] = stored
        agreeing = [value for value in own if self._agrees(value)]
        self._cleared = {
            statement
            for function in functions
            for statement in _leading_to([v.node for v in agreeing if v.function is function], function)
        }

    def _agrees(self, value: Value) -> bool:
        is_telling = value.digest not in self._arguments and value.kind not in _UNTELLING
        return is_telling and value.digest in self._right.everything

    def agreement(self, statement: ast.stmt) -> int:
        """Returns 2 if a statement gives only what the right answers' variables hold, or else 0 or 1.

        It is 1 if their expressions come to the same. Copying or unpacking agrees with nothing, as the bug
        may be in which value gets which name.
        """
        results = self._results.get(statement, set())
        if not results - self._arguments or len(written(statement)) > 1:
            return 0
        return (results <= self._right.variables) + (results <= self._right.everything)

    def partings(self) -> Iterator[tuple[ListedFunction, ast.stmt]]:
        """Yields, as they ran, the statements whose value no right answer was seen to compute.

        A value may differ only because it lies on another route. So one is passed over if a later value that
        is worked out from it agrees with a right answer again.
        """
        for statement, value in self._ran:
            results = self._results.get(statement, {value.digest} if _returns_a_formula(statement) else set())
            if not results <= self._right.everything and statement not in self._cleared:
                yield value.function, statement


def _is_plain(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name)


def _returns_a_formula(statement: ast.stmt) -> bool:
    """A wrong name or constant is mostly returned because of some other line."""
    formulas = (ast.BinOp, ast.Compare, ast.Subscript, ast.comprehension, ast.Attribute)
    return isinstance(statement, ast.Return) and any(
        isinstance(node, formulas) or (isinstance(node, ast.Call) and ast.unparse(node.func) in _RESHAPING)
        for node in ast.walk(statement)
    )


def _only_starts(statement: ast.stmt) -> bool:
    """Tells whether a statement gives a variable a constant or an empty array, to be filled in."""
    match statement:
        case ast.Assign([ast.Name() | ast.Tuple()], value):
            is_constant = not any(isinstance(node, ast.Name) and node.id != "np" for node in ast.walk(value))
            return is_constant or bool(re.match(r"\(?(\w+\.)?(zeros|ones|empty|full)", ast.unparse(value)))
    return False


def _leading_to(nodes: list[ast.expr], function: ListedFunction) -> set[ast.stmt]:
    """The statements above those expressions whose variables they read, directly or not."""
    found: set[ast.stmt] = set()
    assignments = [
        (p.node, written(p.node)) for p in statements(function.node) if isinstance(p.node, _ASSIGNMENTS)
    ]
    waiting = set(nodes)
    while waiting:
        node = waiting.pop()
        names = set(NAME.findall(ast.unparse(node)))
        for statement, targets in assignments:
            if statement not in found and statement.lineno < node.lineno and targets & names:
                found.add(statement)
                waiting.update(roots(statement)[:1])
    return found
