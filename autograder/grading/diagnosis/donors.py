"""Edits that borrow an expression from a right answer, spelt in the student's own names.

Variables are paired by the values that they take on a failing input, as Clara and Refactory pair them.
Those tools rewrite a program until it matches a right one. Here one expression is borrowed, and a
variable that the student has no match for is replaced by its own definition.
"""

import ast
import builtins
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product

from ...checkkit.trusted.listing import ListedFunction
from ...checkkit.trusted.observer import Observation
from .draft import NAME, Draft, Edit, assigned, parameters, roots, statements, variables
from .edits import Place, places
from .repairs import Option, expressions, is_value

_TOKEN = re.compile(r"[\w.]+?\b|[-+*/@<>=!&|~:]+")
_VARIABLE = re.compile(rf"""'[^']*'|"[^"]*"|{NAME.pattern}(?!\w|=[^=])""")  # or a string, to be left alone
_SPELLINGS = 4  # of each expression
_LONGEST = 400


@dataclass(frozen=True)
class Piece:
    """An expression or a short statement of a right answer, in the student's names."""

    cost: float
    text: str
    role: str  # the kind of statement that it is the whole value of, "part" or "statement"
    kind: str  # of the variable that it was assigned to, if that is known

    @cached_property
    def tokens(self) -> frozenset[str]:
        """The names, numbers and operators in it."""
        return _tokens(self.text)


def _tokens(text: str) -> frozenset[str]:
    return frozenset(_TOKEN.findall(text.replace(".", " "))) - {"np"}


class Donor:
    """One function of a right answer, set beside one of the student's."""

    def __init__(self, function: ListedFunction, seen: Observation, draft: Draft) -> None:
        self._node, self._draft = function.node, draft
        self._kinds, self._values = variables(seen, function.name)
        self._counts = assigned(function.node)
        self._same = {}  # parameters, which a student may have renamed
        if function.name == draft.function.name:
            self._same = dict(zip(parameters(function.node), draft.parameters))
        self._definitions = dict(self._single_definitions())
        self._options: dict[str, list[Option]] = {}

    def pieces(self) -> Iterator[Piece]:
        """Yields its expressions and short statements, each in its likeliest spellings."""
        for place in statements(self._node):
            statement = place.node
            for root in roots(statement)[:1]:
                kind = self._kinds.get(target_of(statement), "")
                for cost, text in self._spellings(root):
                    yield Piece(cost, text, _role(statement), kind)
                for part in places(root):
                    if isinstance(
                        part.node, ast.BinOp | ast.Call | ast.Compare | ast.Subscript | ast.UnaryOp
                    ):
                        yield from (Piece(c, text, "part", "") for c, text in self._spellings(part.node))
            is_guard = isinstance(statement, ast.If) and len(statement.body) == 1 and not statement.orelse
            if isinstance(statement, ast.AugAssign | ast.Assign | ast.Expr) or is_guard:
                for cost, text in self._spellings(statement):
                    if text.count("\n") <= is_guard:
                        yield Piece(cost, text.replace("\n   ", ""), "statement", "")

    def _single_definitions(self) -> Iterator[tuple[str, ast.expr]]:
        """The variables that are assigned once and never changed in place."""
        changed = {
            ast.unparse(node.value)
            for node in ast.walk(self._node)
            if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
        }
        for node in ast.walk(self._node):
            pairs: list[tuple[ast.expr, ast.expr]] = []
            match node:
                case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                    pairs = list(zip(targets, values))
                case ast.Assign([ast.Tuple(targets)], value):
                    pairs = [(t, ast.Subscript(value, ast.Constant(i))) for i, t in enumerate(targets)]
                case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                    pairs = [(target, value)]
            for target, value in pairs:
                name = ast.unparse(target)
                if self._counts[name] == 1 and name not in changed and not isinstance(value, ast.List):
                    yield name, value

    def _spellings(self, node: ast.AST) -> list[Option]:
        text = ast.unparse(node)
        bound = {
            name
            for inner in ast.walk(node)
            if isinstance(inner, ast.comprehension | ast.arguments)
            for name in assigned(inner)
        }
        names = [name for name in dict.fromkeys(_VARIABLE.findall(text)) if name[0] not in "'\""]
        names = [name for name in names if name not in bound and not keyword.iskeyword(name)]
        choices = islice(product(*map(self._options_for, names)), 100)
        spellings = []
        for choice in sorted(choices, key=lambda chosen: sum(cost for cost, _ in chosen))[:_SPELLINGS]:
            new = {name: option for name, (_, option) in zip(names, choice)}
            spelt = _VARIABLE.sub(lambda found: new.get(found[0], found[0]), text)  # noqa: B023
            if len(spelt) <= _LONGEST:
                spellings.append((sum(cost for cost, _ in choice), spelt))
        return spellings

    def _options_for(self, name: str) -> list[Option]:
        """What the student could have written for one of the donor's names, likeliest first."""
        if name not in self._options:
            self._options[name] = []  # which ends a definition that refers to itself
            self._options[name] = sorted(self._matches(name))[:3]
        return self._options[name]

    def _matches(self, name: str) -> Iterator[Option]:
        draft = self._draft
        if name in self._same:
            yield 0, self._same[name]
            if self._counts[name] == 1:
                return
        elif name not in self._counts and not name.startswith("self."):
            if name == "np" or name in draft.globals or hasattr(builtins, name):
                yield 0, draft.numpy if name == "np" else name
            return
        values, kind = self._values.get(name, set()), self._kinds.get(name)
        for other in draft.locals:
            theirs = draft.values.get(other, set())
            if other == self._same.get(name):
                continue
            if values & theirs:
                overlap = len(values & theirs) / len(values | theirs)
                yield 0.3 * (1 - overlap) + (0 if kind == draft.kinds[other] else 0.3), other
            elif other == name:
                yield 0.3, other
            elif other not in draft.parameters and draft.kinds.get(other, kind) == kind:
                yield 0.6 if other in draft.kinds else 0.9, other
        if name in self._definitions:
            for cost, text in self._spellings(self._definitions[name])[:2]:
                yield cost + 0.25, f"({text})"


def target_of(statement: ast.stmt) -> str:
    """Returns the variable that a statement assigns to, or nothing."""
    match statement:
        case ast.Assign([target]) | ast.AnnAssign(target) | ast.AugAssign(target):
            return ast.unparse(target.value if isinstance(target, ast.Subscript) else target)
    return ""


def _role(statement: ast.stmt) -> str:
    if isinstance(statement, ast.If | ast.While):
        return "test"
    return {ast.For: "loop", ast.Return: "return"}.get(type(statement), "value")


def gather(donors: list[Donor]) -> list[Piece]:
    """Returns the donors' pieces, each text once in each role."""
    pieces: dict[tuple[str, str], Piece] = {}
    for piece in sorted((p for donor in donors for p in donor.pieces()), key=lambda p: p.cost):
        pieces.setdefault((piece.text, piece.role), piece)
    return list(pieces.values())


def borrowings(draft: Draft, place: Place, pieces: list[Piece]) -> Iterator[Edit]:
    """Yields the edits that put a piece into the statement at `place`. Like is tried for like first."""
    statement = place.node
    for node, parent in expressions(statement):
        if not is_value(draft, node, parent) or isinstance(node, ast.Constant) and parent is not statement:
            continue
        old = draft.source(node)
        tokens, whole = _tokens(old), node is roots(statement)[0]
        kind = draft.kinds.get(target_of(statement), "") if whole else draft.kinds.get(old, "")
        for piece in pieces:
            shared = len(tokens & piece.tokens) / (len(tokens | piece.tokens) or 1)
            cost = 3.9 + piece.cost - 2.2 * shared
            if kind and piece.kind:
                cost += -0.7 if kind == piece.kind else 0.7
            if whole and piece.role == _role(statement):
                yield draft.replace(node, piece.text, cost - 0.6)
                if piece.role == "test":
                    yield draft.replace(node, f"({piece.text}) or {old}", 3.2 + piece.cost)
                    yield draft.replace(node, f"({piece.text}) and {old}", 3.2 + piece.cost)
            elif piece.role in ("part", "value", "return") and (
                whole or shared > 0.2 or kind == piece.kind != ""
            ):
                yield draft.replace(node, piece.text, cost + 0.3)
    tokens = _tokens(draft.source(statement).split("\n")[0])
    for piece in pieces:
        if piece.role == "statement" and not piece.text.startswith("("):
            shared = len(tokens & piece.tokens) / (len(tokens | piece.tokens) or 1)
            yield from draft.insert(statement, piece.text, 4.4 + piece.cost - shared)
            if not hasattr(statement, "body") and shared > 0.2:
                yield draft.replace(statement, piece.text, 4.2 + piece.cost - 2.2 * shared)
