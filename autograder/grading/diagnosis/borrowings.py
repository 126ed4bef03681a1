"""Edits that put a piece of a right answer, or of the student's other lines, into a statement."""

import ast
import heapq
import re
from collections.abc import Iterator
from itertools import permutations

from .donors import Piece, callee, role_of
from .draft import Draft, Edit, Option
from .edits import Place, altered, subexpressions, with_keyword
from .expression_repairs import expressions, is_value
from .phrases import tokens
from .syntax import assigned, roots

_FOR_A_PART = 14  # pieces that are tried in place of one expression
_FOR_THE_WHOLE = 60


def borrowings(draft: Draft, place: Place, pieces: list[Piece]) -> Iterator[tuple[Edit, Piece]]:
    """Yields the edits that put a piece into the statement at `place`. Like is tried for like first."""
    statement = place.node
    values = [(p, frozenset(p.tokens)) for p in pieces if p.role not in ("statement", "keyword")]
    for node, parent in expressions(statement):
        if is_value(draft, node, parent) or isinstance(node, ast.Slice):
            for cost, text, piece in _in_place_of(draft, node, statement, values):
                yield draft.replace(node, text, cost), piece
        for piece in pieces if isinstance(node, ast.Call) else []:
            if piece.role == "keyword" and isinstance(node, ast.Call) and piece.kind == callee(node):
                yield draft.replace(node, with_keyword(node, piece.text), 1.6 + piece.cost), piece
    own = frozenset(tokens(draft.head(statement)))
    for piece in pieces:
        if piece.role == "statement" and not piece.text.startswith("("):
            shared = _shared(own, frozenset(piece.tokens))
            for edit in draft.insert(statement, piece.text, 4.4 + piece.cost - shared):
                yield edit, piece
            if not hasattr(statement, "body") and shared > 0.2:
                yield draft.replace(statement, piece.text, 4.2 + piece.cost - 2.2 * shared), piece


def _in_place_of(
    draft: Draft, node: ast.expr, statement: ast.stmt, pieces: list[tuple[Piece, frozenset[str]]]
) -> Iterator[tuple[float, str, Piece]]:
    old, role = draft.source(node), role_of(statement)
    own, is_whole, kind = frozenset(tokens(old)), node is roots(statement)[0], draft.kind(node)
    options = []
    for number, (piece, theirs) in enumerate(pieces):
        shared = _shared(own, theirs)
        cost = 3.9 + piece.cost - 2.2 * shared
        if kind and piece.kind:
            cost += -0.7 if kind == piece.kind else 0.7
        if is_whole and piece.role == role:
            options.append((cost - 0.6, number))
        elif piece.role != "loop" and (is_whole or shared > 0.2 or kind == piece.kind != ""):
            options.append((cost + 0.3, number))
    for cost, number in heapq.nsmallest(_FOR_THE_WHOLE if is_whole else _FOR_A_PART, options):
        piece = pieces[number][0]
        yield cost, piece.text, piece
        if is_whole and piece.role == role == "test":
            yield from ((3.2 + piece.cost, f"({piece.text}) {word} {old}", piece) for word in ("or", "and"))


def transplants(draft: Draft, place: Place) -> Iterator[Edit]:
    """Yields the edits that bring in an entry of one of the student's arrays, or one of their helpers."""
    statement = place.node
    entries = _entries(draft, statement)
    for node, parent in expressions(statement):
        if is_value(draft, node, parent):
            for cost, text in _with_entries(draft, node, entries):
                yield draft.replace(node, text, cost)
            for cost, text in _with_helpers(draft, node):
                yield draft.replace(node, text, cost)


def _entries(draft: Draft, statement: ast.stmt) -> list[str]:
    """Lists the entries that the student reads, entries at a loop's counter, and objects' attributes."""
    counters = [name for name in draft.loop_variables(statement) if draft.kinds.get(name, "int") == "int"]
    own = [draft.source(node) for node in draft.entries]
    tables = [name for name in draft.sequences if re.match(r"array \(\d+, \d", draft.kinds[name])]
    own += [f"{name}[{i}, {j}]" for i, j in permutations(counters[-2:], 2) for name in tables]
    own += [
        f"{name}.{member[5:]}"
        for name in draft.locals
        for function in draft.listing.functions
        if function.owner and function.owner == draft.kinds.get(name)
        for member in assigned(function.node)
        if member.startswith("self.")
    ]
    return list(dict.fromkeys([*own, *(f"{name}[{i}]" for i in counters[::-1] for name in draft.sequences)]))[
        :24
    ]


def _with_entries(draft: Draft, node: ast.expr, entries: list[str]) -> Iterator[Option]:
    old = draft.source(node)
    for entry in entries:
        yield 3.2, entry
        if not isinstance(node, ast.Constant):
            yield from ((4.2, f"{old} {sign} {entry}") for sign in "*-+/")
        match node:
            case ast.BinOp(left, ast.Div(), _) | ast.Call(_, [left]):  # an average, where weights were meant
                yield 3.8, f"{draft.source(left)} * {entry}"
        match node:
            case ast.Call(_, [inner]) | ast.Call(ast.Attribute(inner), []) if is_value(draft, inner, node):
                yield 3.8, f"{draft.source(inner)}[{entry}]"


def _with_helpers(draft: Draft, node: ast.expr) -> Iterator[Option]:
    inner = [draft.source(part) for part, parent in subexpressions(node) if is_value(draft, part, parent)]
    for helper, count in draft.helpers.items():
        if count == 1 and not isinstance(node, ast.Constant):
            yield 3.0, f"{helper}({draft.source(node)})"
            yield from ((3.2, f"{helper}({text})") for text in inner[:6])
        if isinstance(node, ast.Call) and len(node.args) + len(node.keywords) == count:
            yield 2.0, ast.unparse(altered(node, func=ast.Name(helper)))


def _shared(one: frozenset[str], other: frozenset[str]) -> float:
    common = len(one & other)
    return common / (len(one) + len(other) - common) if common else 0
