"""Tells a repair from a rewrite: a rewrite leaves the student's other lines with nothing to do."""

import ast
from collections import Counter

from .draft import Draft, Edit
from .syntax import NAME, roots, statements, written

_SHARE_ABANDONED = 0.15


def is_rewrite(draft: Draft, edit: Edit) -> bool:
    """Tells whether an edit abandons more than a line or so of the function's work.

    Returning the reference's formula passes every check wherever the bug is, so it points at no line.
    """
    before, after = _live_statements(draft.node), _live_statements(draft.parsed(edit))
    return before - after > max(1, _SHARE_ABANDONED * before)


def abandoned(draft: Draft, edit: Edit) -> list[ast.Assign]:
    """Lists the other lines whose variable nothing reads once the edit is made."""
    old = Counter(NAME.findall(draft.text[edit.start : edit.end]))
    old.subtract(NAME.findall(edit.text))
    return [
        statement
        for name, statement in draft.definitions.items()
        if 0 < draft.reads[name] <= old[name] and not edit.start <= draft.span(statement)[0] < edit.end
    ]


def is_idle(draft: Draft, statement: ast.stmt) -> bool:
    """Tells whether a statement works something out that nothing uses."""
    match statement:
        case ast.Assign([ast.Name(name)]):
            return not draft.reads[name] and not name.startswith("_")
        case ast.Expr(value):
            return not isinstance(value, ast.Call | ast.Yield | ast.YieldFrom)
    return False


def is_view(draft: Draft, statement: ast.stmt) -> bool:
    """Tells whether a statement names an array or a slice of one, and either is changed in place below."""
    match statement:
        case ast.Assign(
            [target], ast.Name() | ast.Subscript() | ast.Call(ast.Attribute(_, "asarray")) as value
        ):
            if draft.kind(value).startswith(("array", "list")):
                inner = value.args[0] if isinstance(value, ast.Call) and value.args else value
                names = {*NAME.findall(ast.unparse(target))[:1], *NAME.findall(ast.unparse(inner))[:1]}
                below = (
                    place.node for place in statements(draft.node) if place.node.lineno > statement.lineno
                )
                return any(names & written(other) for other in below if is_in_place(other))
    return False


def is_in_place(statement: ast.stmt) -> bool:
    """Tells whether a statement may change a value, and not give its name to another."""
    targets = roots(statement)[1:]
    return isinstance(statement, ast.AugAssign | ast.Expr) or any(
        isinstance(t, ast.Subscript) for t in targets
    )


def _live_statements(function: ast.stmt) -> int:
    """Counts the simple statements that the result may depend on, whatever their order."""
    # For each statement: what it writes, or None if it matters in itself, and what it reads.
    facts: list[tuple[set[str] | None, set[str]]] = []
    around: dict[ast.AST, set[str]] = {function: set()}
    for place in statements(function):
        statement = place.node
        names = {name for root in roots(statement) for name in NAME.findall(ast.unparse(root))}
        names |= around.get(place.parent, set())
        if isinstance(statement, ast.If) and ast.unparse(statement.test) in ("False", "0", "None", "[]"):
            around |= {inner: set() for inner in statement.body}  # marks them as never run
        if isinstance(statement, ast.For) and ast.unparse(statement.iter).startswith("enumerate("):
            # A body that uses only the counter has no use for the items.
            facts.append((set(NAME.findall(ast.unparse(statement.target))[1:]), names))
            around[statement] = around.get(place.parent, set())
        elif hasattr(statement, "body"):
            around[statement] = names
        elif statement not in around and not isinstance(statement, ast.Pass):
            facts.append((_effect(statement), names))
    needed: set[str] = set()
    while True:
        live = [reads for writes, reads in facts if writes is None or writes & needed]
        if needed == (needed := needed.union(*live)):
            return len(live)


def _effect(statement: ast.stmt) -> set[str] | None:
    if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign):
        names = set(written(statement))
    elif isinstance(statement, ast.Expr):  # a call may change whatever it is given
        names = set(NAME.findall(ast.unparse(statement)))
        if isinstance(statement.value, ast.Call) and ast.unparse(statement.value.func).endswith(".append"):
            names = set(NAME.findall(ast.unparse(statement))[:1])
    else:
        return None
    return None if any(name.startswith("self.") for name in names) else names
