"""Spells the right answers' expressions in the student's own names.

Variables are paired by the values that they take on a failing input, as Clara and Refactory pair them.
An expression whose value the student already has is replaced by the student's, and a variable that they
have no match for is replaced by its own definition.
"""

import ast
import builtins
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ...checkkit.trusted.expressions import Values
from ...checkkit.trusted.listing import ListedFunction
from .draft import Draft, Option, variables
from .edits import altered, places
from .liveness import is_in_place
from .parting import Comparison, only_starts
from .phrases import Phrases, Tokens, outline, tokens
from .syntax import NAME, assigned, parameters, roots, statements, written

_VARIABLE = re.compile(rf"""('[^']*'|"[^"]*"|{NAME.pattern}(?!\w|=[^=]))""")  # or a string, to be left alone
_PARTS = (ast.BinOp, ast.Call, ast.Compare, ast.Subscript, ast.UnaryOp, ast.Attribute, ast.IfExp)
_COMPOUND = (*_PARTS, ast.Tuple, ast.keyword, ast.BoolOp)
_SPELLINGS = 3  # of each expression
_LONGEST = 300


@dataclass(frozen=True, slots=True)
class Piece:
    """An expression or a short statement of a right answer, in the student's names."""

    cost: float
    text: str
    role: str  # the kind of statement that it is the whole value of, "part", "keyword" or "statement"
    kind: str  # of its value if that is known, or the function that a keyword is passed to
    is_missing: bool  # whether the student's run never computed its value
    is_likeliest: bool  # of the expression's spellings
    tokens: Tokens


class Donor:
    """One function of a right answer, set beside one of the student's."""

    def __init__(self, function: ListedFunction, run: Values, draft: Draft, comparison: Comparison) -> None:
        self._node, self._draft = function.node, draft
        self._kinds, self._values = variables(run, function)
        self._counts, self._definitions = _bindings(function.node)
        self._first = run.first_in(function)
        self._computed = {value.fingerprint for value in comparison.own.noted}
        self._theirs = {
            n: text
            for n, (value, text) in draft.computed.items()
            if comparison.is_telling(value) or (text in draft.definitions and value.kind != "bool")
        }
        self._same = {}  # parameters, which a student may have renamed
        if function.name == draft.function.name:
            self._same = dict(zip(parameters(function.node), draft.parameters))
        self._options: dict[str, list[Option]] = {}

    def pieces(self) -> Iterator[Piece]:
        """Yields its expressions and short statements, each in its likeliest spellings."""
        for node, role in _borrowable(self._node):
            value = self._first.get(node)
            kind = value.kind if value else ""
            is_missing = value is not None and value.fingerprint not in self._computed
            for rank, (cost, text) in enumerate(self._spellings(node)):
                if role == "statement":
                    text = text.replace("\n   ", "")
                if "\n" not in text:
                    yield Piece(cost, text, role, kind, is_missing, not rank, tokens(text))
            for passed in node.keywords if isinstance(node, ast.Call) else []:
                for cost, text in self._spellings(passed.value)[:2] if passed.arg else []:
                    text = f"{passed.arg}={text}"
                    yield Piece(cost, text, "keyword", callee(node), is_missing, False, tokens(text))

    def outlines(self) -> Iterator[Tokens]:
        """Yields its lines, with no names for their variables."""
        for node, role in _borrowable(self._node):
            if role != "part":
                yield outline(tokens("".join(_template(node)[0]).split("\n")[0]), self._counts)

    def _spellings(self, node: ast.AST) -> list[Option]:
        """Lists the spelling with the student's own values in it, if there is one, and then the others."""
        plain = self._spelt(node)
        short = self._with_their_values(node) if self._theirs else node
        return [*self._spelt(short)[:1], *plain[: _SPELLINGS - 1]] if short is not node else plain

    def _spelt(self, node: ast.AST) -> list[Option]:
        """Takes each name's likeliest match, and then lets one name at a time take another."""
        parts, names = _template(node)
        options = {name: self._options_for(name) for name in names}
        if not all(options.values()):
            return []
        best = {name: found[0][1] for name, found in options.items()}
        cost = sum(found[0][0] for found in options.values())
        others = [(c - found[0][0], name, text) for name, found in options.items() for c, text in found[1:]]
        choices = [
            (0.0, best),
            *((c, best | {name: text}) for c, name, text in sorted(others)[: _SPELLINGS - 1]),
        ]
        spelt = [(cost + more, "".join([new.get(part, part) for part in parts])) for more, new in choices]
        return [option for option in spelt if len(option[1]) <= _LONGEST]

    def _with_their_values(self, node: ast.AST, is_whole: bool = True) -> ast.AST:
        """Returns the node itself, or a copy with a name for each part that the student has worked out."""
        value = None if is_whole else self._first.get(node)
        if value and isinstance(node, _PARTS) and (text := self._theirs.get(value.fingerprint)):
            name = f"_theirs_{len(self._options)}"
            self._options[name] = [(0, text)]
            return ast.Name(name)
        changes: dict[str, object] = {}
        for field, child in ast.iter_fields(node):
            children = child if isinstance(child, list) else [child]
            is_whole = isinstance(node, ast.stmt)
            new = [self._with_their_values(c, is_whole) if isinstance(c, _COMPOUND) else c for c in children]
            if any(a is not b for a, b in zip(new, children)):
                changes[field] = new if isinstance(child, list) else new[0]
        return altered(node, **changes) if changes else node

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
            if name in ("np", "math"):
                yield 0, draft.numpy if name == "np" else draft.math
            elif name in draft.globals or hasattr(builtins, name):
                yield 0, name
            else:  # a helper, for which the student may have their own
                yield from ((0.7, helper) for helper in draft.helpers)
            return
        values, kind = self._values.get(name, set()), self._kinds.get(name)
        for other in draft.locals:
            theirs = draft.values.get(other, set())
            if other == self._same.get(name):
                continue
            if values & theirs:
                overlap = len(values & theirs) / len(values | theirs)
                is_alike = kind == draft.kinds.get(other)
                yield 0.3 * (1 - overlap) + 0.3 * (not is_alike) + 0.05 * (other != name), other
            elif kind and kind == draft.kinds.get(other) and not values:  # an object
                yield 0.05 * (other != name), other
            elif other == name:
                yield 0.3, other
            elif other not in draft.parameters and draft.kinds.get(other, kind) == kind:
                yield 0.6 if kind and other in draft.kinds else 0.9, other
        yield from ((0.2, self._theirs[value]) for value in sorted(values.intersection(self._theirs))[:1])
        if name in self._definitions and (values or not kind):
            for cost, text in self._spellings(self._definitions[name])[:2]:
                yield cost + 0.25, f"({text})"


def callee(call: Any) -> str:
    """Gives the last part of the name that is called."""
    return getattr(call.func, "attr", getattr(call.func, "id", ""))


def role_of(statement: ast.stmt) -> str:
    """Names what a statement does with its expression."""
    if isinstance(statement, ast.If | ast.While):
        return "test"
    return {ast.For: "loop", ast.Return: "return"}.get(type(statement), "value")


def gather(donors: list[Donor]) -> tuple[list[Piece], Phrases]:
    """Returns the donors' pieces, each text once in each role, and how the donors read."""
    found = sorted((piece for donor in donors for piece in donor.pieces()), key=lambda piece: piece.cost)
    pieces: dict[tuple[str, str], Piece] = {}
    for piece in found:
        pieces.setdefault((piece.text, piece.role), piece)
    likeliest = [piece for piece in found if piece.is_likeliest or piece.cost < 0.3]
    return list(pieces.values()), Phrases(
        (piece.tokens for piece in likeliest),
        (piece.tokens for piece in likeliest if piece.role not in ("part", "keyword")),
        (line for donor in donors for line in donor.outlines()),
    )


@lru_cache(maxsize=512)
def _borrowable(function: ast.FunctionDef) -> list[tuple[ast.AST, str]]:
    found: list[tuple[ast.AST, str]] = []
    for statement in (place.node for place in statements(function)):
        for root in roots(statement)[:1]:
            found.append((root, role_of(statement)))
        for root in roots(statement):
            inner = [p for p in places(root) if getattr(p.parent, "func", None) is not p.node]
            found += [(p.node, "part") for p in inner if isinstance(p.node, _PARTS)]
        is_guard = isinstance(statement, ast.If) and len(statement.body) == 1 and not statement.orelse
        if isinstance(statement, ast.AugAssign | ast.Assign | ast.Expr) or is_guard:
            found.append((statement, "statement"))
    return found


@lru_cache(maxsize=8192)
def _template(node: ast.AST) -> tuple[list[str], list[str]]:
    """Returns a node's text cut at its names, and those of the names that are bound outside it."""
    binders = (inner for inner in ast.walk(node) if isinstance(inner, ast.comprehension | ast.arguments))
    bound = {name for binder in binders for name in assigned(binder)}
    parts = _VARIABLE.split(ast.unparse(node))
    names = [name for name in dict.fromkeys(parts[1::2]) if name[0] not in "'\"" and name not in bound]
    return parts, [name for name in names if not keyword.iskeyword(name)]


@lru_cache(maxsize=512)
def _bindings(function: ast.FunctionDef) -> tuple[dict[str, int], dict[str, ast.expr]]:
    """Counts how often each name is bound, and defines those that are assigned once and never changed."""
    counts, definitions = assigned(function), {}
    simple = [place.node for place in statements(function)]
    changed = {name for statement in simple if is_in_place(statement) for name in written(statement)}
    for node in simple:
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
            if counts[name] == 1 and name not in changed and not only_starts(node):
                definitions[name] = value
    return counts, definitions
