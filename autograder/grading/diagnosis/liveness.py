"""Tells a repair from a rewrite: a rewrite leaves the student's other lines with nothing to do."""

import ast

from .draft import NAME, Draft, Edit, roots, statements

_SHARE_ABANDONED = 0.15


def is_rewrite(draft: Draft, edit: Edit) -> bool:
    """Tells whether an edit abandons more than a line or so of the function's work.

    Returning the reference's formula passes every check wherever the bug is, so it points at no line.
    """
    before, after = _live_statements(draft.node), _live_statements(draft.parsed(edit))
    return before - after > max(1, _SHARE_ABANDONED * before)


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
            facts.append((_written(statement), names))
    needed: set[str] = set()
    while True:
        live = [reads for writes, reads in facts if writes is None or writes & needed]
        if needed == (needed := needed.union(*live)):
            return len(live)


def _written(statement: ast.stmt) -> set[str] | None:
    if isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign):
        targets = [t for root in roots(statement)[1:] for t in getattr(root, "elts", [root])]
        names = {name for target in targets for name in NAME.findall(ast.unparse(target))[:1]}
    elif isinstance(statement, ast.Expr):  # a call may change whatever it is given
        names = set(NAME.findall(ast.unparse(statement)))
        if isinstance(statement.value, ast.Call) and ast.unparse(statement.value.func).endswith(".append"):
            names = set(NAME.findall(ast.unparse(statement))[:1])
    else:
        return None
    return None if any(name.startswith("self.") for name in names) else names
