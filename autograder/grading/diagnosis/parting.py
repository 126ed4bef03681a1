"""Compares the values in a student's run with those that the right answers compute from the same input."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ...checkkit.trusted.expressions import Value, Values
from ...checkkit.trusted.listing import ListedFunction
from .syntax import ASSIGNMENTS, own_nodes, parameters, statements, written


@dataclass(frozen=True)
class RightValues:
    """The fingerprints of all that the right answers computed, and of what their variables held, by name."""

    everything: frozenset[float | None]
    variables: dict[str, set[float]]


class Comparison:
    """Says which of the student's expressions agree with a right answer's, or with a row or an entry of one.

    A value may differ only because it lies on another route, and a plain one may agree by chance.
    """

    def __init__(self, own: Values, right: RightValues) -> None:
        self.own, self.right, self._right = own, right, right.everything
        self._values: dict[ast.AST, list[Value]] = {}
        self._differs_at: dict[ast.AST, int] = {}  # the place in the run of its first value that differs
        for time, value in enumerate(own.noted if self._right else []):
            if value.fingerprint is not None and value.kind != "bool":
                self._values.setdefault(value.node, []).append(value)
                if value.fingerprint not in self._right:
                    self._differs_at.setdefault(value.node, time)
        self.functions = list(dict.fromkeys(value.function for value in own.noted))

    def of(self, other: Values) -> "Comparison":
        """Compares another run of the same steps with the same right answers."""
        return Comparison(other, self.right)

    def differs(self, node: ast.AST) -> bool:
        """Tells whether an expression took a value that no right answer was seen to compute."""
        return node in self._differs_at

    def matches(self, node: ast.AST) -> bool:
        """Tells whether an expression took values, and only such as the right answers compute."""
        return node in self._values and node not in self._differs_at

    def agrees(self, node: ast.AST) -> bool:
        """Tells whether an expression matches, with a value too particular for chance."""
        return self.matches(node) and any(map(self.is_telling, self._values[node]))

    def differs_at_times(self, node: ast.AST) -> bool:
        """Tells whether an expression differs on some of its turns and not on others."""
        return self.differs(node) and any(value.fingerprint in self._right for value in self._values[node])

    def is_telling(self, value: Value) -> bool:
        """Tells whether a value is neither an argument nor a round number."""
        number = value.fingerprint
        return number is not None and number not in self._arguments and not (4 * number).is_integer()

    def is_idle(self, node: ast.AST) -> bool:
        """Tells whether an operation always gave back one of its own operands."""
        own = self._fingerprints(node)
        receiver = getattr(getattr(node, "func", None), "value", node)  # of a method
        operands = [child for child in [*ast.iter_child_nodes(node), receiver] if child is not node]
        return not {0, 1}.issuperset(own) and own in map(self._fingerprints, operands)

    def _fingerprints(self, node: ast.AST) -> list[float | None]:
        return [value.fingerprint for value in self._values.get(node, [])]

    def statement_differs(self, statement: ast.stmt) -> bool:
        """Tells whether all that a statement gives differs."""
        given = [node for node in results(statement) if node in self._values]
        return bool(given) and all(map(self.differs, given)) and not only_starts(statement)

    def statement_agrees(self, statement: ast.stmt) -> bool:
        """Tells whether something that a statement gives agrees, and nothing differs."""
        given = list(results(statement))
        return any(map(self.agrees, given)) and not any(map(self.differs, given))

    def is_held(self, statement: ast.stmt) -> bool:
        """Tells whether a right answer keeps what a statement assigns in a variable too."""
        return bool(self._holders(statement))

    def fits_its_name(self, statement: ast.stmt) -> bool:
        """Tells whether a right answer keeps it under a name like the student's."""
        return any(_are_alike(name, own) for name in self._holders(statement) for own in written(statement))

    def belies_its_name(self, statement: ast.stmt) -> bool:
        """Tells whether the right answers have such a name, and keep only other values under it."""
        is_known = any(_are_alike(name, own) for name in self.right.variables for own in written(statement))
        return is_known and bool(self._assigned(statement)) and not self.fits_its_name(statement)

    def _assigned(self, statement: ast.stmt) -> list[float | None]:
        match statement:
            case ast.Assign([ast.Name() | ast.Attribute()], node) | ast.AugAssign(node) if not only_starts(
                statement
            ):
                return self._fingerprints(node)[:1]
        return []

    def _holders(self, statement: ast.stmt) -> list[str]:
        own = self._assigned(statement)
        return [name for name, held in self.right.variables.items() if not held.isdisjoint(own)]

    def partings(self) -> list[tuple[ListedFunction, ast.stmt]]:
        """Lists, as they ran, the statements whose value differs and leads to none that agrees again."""
        found = [
            (min(self._differs_at[node] for node in results(s) if self.differs(node)), function, s)
            for function in self.functions
            for s in (place.node for place in statements(function.node))
            if self.statement_differs(s) and s not in self.cleared
        ]
        return [(function, statement) for _, function, statement in sorted(found, key=lambda one: one[0])]

    @cached_property
    def cleared(self) -> set[ast.stmt]:
        """The statements from which a later value is worked out that agrees."""
        agreeing = [node for node in self._values if self.agrees(node)]
        return {
            statement
            for function in self.functions
            for statement in _leading_to(
                [node for node in agreeing if self._values[node][0].function is function], function
            )
        }

    @cached_property
    def first_wrong_writers(self) -> set[ast.stmt]:
        """The statements that fill the first variable that is read with a value that differs."""
        for node in self._differs_at:
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
                above = (place.node for place in statements(self._values[node][0].function.node))
                name = ast.unparse(node)
                writers = {s for s in above if s.lineno < node.lineno and name in written(s)}
                if writers - self.cleared:
                    return {s for s in writers if not only_starts(s)} or writers
        return set()

    @cached_property
    def _arguments(self) -> set[float | None]:
        """The fingerprints of what the first function to run was given."""
        if not self.functions:
            return set()
        first: dict[str, float | None] = {}
        for value in self.own.noted:
            if value.function is self.functions[0] and isinstance(value.node, ast.Name):
                first.setdefault(value.node.id, value.fingerprint)
        return {first.get(name) for name in parameters(self.functions[0].node)}


def results(statement: ast.stmt) -> Iterator[ast.expr]:
    """Yields the expressions that stand for what a statement gives. An `if` or a `while` has none."""
    match statement:
        case ast.Assign(_, ast.Tuple(items)) | ast.Return(ast.Tuple(items)):
            yield from [item for item in items if not isinstance(item, ast.Name)] or items
        case ast.Assign([ast.Tuple(targets)], value):
            yield from [value, *targets]
        case ast.AugAssign(target, _, value):
            yield from (value, target)
        case ast.Assign(_, value) | ast.Return(ast.expr() as value) | ast.For(_, value):
            yield value
        case ast.Expr(ast.Call(_, [*_, last]) as call):
            yield last if written(statement) else call


def only_starts(statement: ast.stmt) -> bool:
    """Tells whether a statement gives a variable a constant or an empty array, to be filled in."""
    match statement:
        case ast.Assign([ast.Name() | ast.Tuple() | ast.Attribute()], value):
            names = {node.id for node in ast.walk(value) if isinstance(node, ast.Name)}
            is_constant = names <= {"np", "math", "float"}
            return is_constant or bool(re.match(r"\(?(\w+\.)?(zeros|ones|empty|full)", ast.unparse(value)))
    return False


def _are_alike(one: str, other: str) -> bool:
    """Two names are alike if they are the same but for case, underscores, or an ending such as a plural."""
    short, long = sorted((name.replace("_", "").lower() for name in (one, other)), key=len)
    return one == other or (len(short) > 2 and long.startswith(short))


def _leading_to(nodes: list[ast.AST], function: ListedFunction) -> set[ast.stmt]:
    """The statements above those expressions whose variables they read, directly or not."""
    found: set[ast.stmt] = set()
    simple = (place.node for place in statements(function.node))
    writers = [(s, written(s)) for s in simple if isinstance(s, (*ASSIGNMENTS, ast.Expr))]
    waiting = [(getattr(node, "lineno", 0), _read(ast.walk(node))) for node in nodes]
    while waiting:
        line, names = waiting.pop()
        for statement, targets in writers:
            if statement not in found and statement.lineno < line and targets & names:
                found.add(statement)
                waiting.append((statement.lineno, _read(own_nodes(statement))))
    return found


def _read(nodes: Iterator[ast.AST]) -> set[str]:
    names = set()
    for node in nodes:
        match node:
            case ast.Name(name, ast.Load()):
                names.add(name)
            case ast.Attribute(ast.Name("self"), name, ast.Load()):
                names.add(f"self.{name}")
    return names
