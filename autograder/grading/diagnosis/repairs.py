"""The edits to a statement that undo real bugs: to its expressions, to its form or place, or beside it."""

import ast
from collections.abc import Iterator

from .draft import Draft, Edit, Option
from .edits import Place, mutations
from .expression_repairs import NUMBERS, expression_options, expressions, simple_values, throughout, wraps
from .syntax import roots


def repairs(draft: Draft, place: Place) -> Iterator[Edit]:
    """Yields the edits of the statement at `place`."""
    statement = place.node
    for cost, text in _statement_options(draft, statement):
        yield draft.replace(statement, text, cost)
    yield from _moves(draft, place)
    yield from _additions(draft, place)
    for node, parent in expressions(statement):
        for cost, text in expression_options(draft, node, parent):
            yield draft.replace(node, text, cost)
    yield from throughout(draft, statement)
    if isinstance(statement, ast.If | ast.While):
        for cost, text in _condition_options(draft, statement.test):
            yield draft.replace(statement.test, text, cost)


def _tests(draft: Draft, names: list[str]) -> Iterator[str]:
    """Conditions that pick out an edge case."""
    for name in names:
        kind = draft.kinds.get(name, "")
        if kind in NUMBERS:
            yield f"{name} == 0"
        elif kind in ("list", "tuple", "dict", "set", "str"):
            yield f"len({name}) == 0"
        elif kind.startswith("array"):
            yield from (f"len({name}) == 0", f"not {name}.any()")
        elif kind == "NoneType":
            yield f"{name} is None"


def _condition_options(draft: Draft, test: ast.expr) -> Iterator[Option]:
    old = draft.source(test)
    yield from ((1.6, f"not {old}"), (2.6, "True"), (2.6, "False"))
    for new in _tests(draft, draft.locals):
        yield from ((2.4, new), (2.8, f"{new} or {old}"), (2.8, f"not ({new}) and {old}"))
    for items in (name for name in draft.locals if draft.kinds.get(name) in ("list", "tuple")):
        for index in (name for name in draft.locals if draft.kinds.get(name) == "int"):
            past = f"{index} >= len({items})"
            yield from ((3.0, past), (3.2, f"{past} or {old}"), (3.2, f"not {past} and {old}"))


def _statement_options(draft: Draft, statement: ast.stmt) -> Iterator[Option]:
    if hasattr(statement, "body"):
        return
    for changed in mutations(statement, draft.node):
        yield 2.3 if isinstance(changed, ast.Pass) else 1.0, ast.unparse(changed)
    match statement:
        case ast.AugAssign(target, op, value):
            old, new = ast.unparse(target), draft.source(value)
            yield 1.0, f"{old} = {ast.unparse(ast.BinOp(target, op, value))}"  # no longer in place
            yield from ((1.5, f"{old} = {new}"), (1.8, f"{old}.append({new})"))
        case ast.Assign([target], value):
            old, new = ast.unparse(target), draft.source(value)
            yield from ((1.5, f"{old} += {new}"), (2.0, f"{old} -= {new}"), (2.2, new))
            yield 2.6, f"{old} = {'max' if not draft.has_arrays else draft.numpy + '.maximum'}({old}, {new})"
        case ast.Expr(ast.Call(ast.Name("print"), [value])):
            yield 1.2, f"return {draft.source(value)}"
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            yield 0.5, f"{ast.unparse(left)} = {draft.source(right)}"
        case ast.Expr(value):
            yield 1.4, f"return {draft.source(value)}"
            used = [node.id for node in ast.walk(value) if isinstance(node, ast.Name)]
            for name in draft.locals:
                yield 1.6 if name in used else 2.4, f"{name} = {draft.source(value)}"
                yield 2.2 if name in used else 3.0, f"{name} = {draft.source(value)}[0]"
        case ast.Return(None) | ast.Pass() | ast.Break() | ast.Continue():
            yield from ((1.6, "break"), (1.6, "continue"))
            yield from ((cost - 0.5, f"return {text}") for cost, text in simple_values(draft))
    if isinstance(statement, ast.Assign | ast.AugAssign) and draft.has_arrays:
        target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
        if isinstance(target, ast.Subscript) and isinstance(statement, ast.AugAssign):
            ufunc = "subtract" if isinstance(statement.op, ast.Sub) else "add"  # so that repeats add up
            parts = map(ast.unparse, (target.value, target.slice, statement.value))
            yield 1.8, f"{draft.numpy}.{ufunc}.at({', '.join(parts)})"


def _moves(draft: Draft, place: Place) -> Iterator[Edit]:
    """A line at the wrong depth, two lines in the wrong order, or the wrong keyword."""
    statement, block = place.node, getattr(place.parent, place.field)
    start, line = draft.offset(statement.lineno), statement.lineno
    if (indentation := draft.indentation(statement)) is None:
        return
    words = start + len(indentation)
    for old, new in (("if", "while"), ("if", "elif"), ("elif", "if"), ("while", "if")):
        if isinstance(statement, ast.If | ast.While) and draft.text.startswith(old, words):
            yield Edit(1.8, words, words + len(old), new, line)
    if isinstance(statement, ast.If) and statement.orelse and statement is block[-1]:
        above = statement.orelse[0].lineno - 1  # an `else` that was meant for the loop
        at = draft.offset(max(above, line))
        if isinstance(place.parent, ast.For | ast.While) and draft.text.startswith(f"{indentation}else", at):
            yield Edit(1.6, at, at + len(indentation), draft.indentation(place.parent) or "", above)
    if hasattr(statement, "body"):
        return
    depths = []
    before = block[place.position - 1] if place.position else None
    while inner := getattr(before, "orelse", None) or getattr(before, "body", None):
        before = inner[-1]
        depths.append(draft.indentation(before))
    if statement is block[-1]:
        depths += [indentation[:n] for n in range(1, len(indentation))]
    yield from (Edit(1.2, start, words, depth, line) for depth in depths if depth)
    for other in block[(place.position or 0) + 1 :][:3]:
        if draft.indentation(other) is not None and statement.end_lineno < other.lineno:
            middle, end = draft.offset(statement.end_lineno + 1), draft.offset(other.end_lineno + 1)
            yield Edit(2.7, start, end, draft.text[middle:end] + draft.text[start:middle], line)


def _additions(draft: Draft, place: Place) -> Iterator[Edit]:
    """A missing guard, copy, step or return."""
    statement, block = place.node, getattr(place.parent, place.field)
    used = {node.id for root in roots(statement) for node in ast.walk(root) if isinstance(node, ast.Name)}
    names = [name for name in draft.locals if name in used]
    at_top = place.parent is draft.node
    for test in _tests(draft, list(dict.fromkeys([*names, *draft.parameters])) if at_top else names):
        for action in ("return 0", "return []", "return None") if at_top else ("continue", "break"):
            yield from draft.insert(statement, f"if {test}: {action}", 3.6)
    for name in names:
        if name in draft.parameters and draft.kinds.get(name, "").startswith(("array", "list")):
            for cost, text in wraps(draft, ast.Name(name), name):
                if cost < 3.4:
                    yield from draft.insert(statement, f"{name} = {text}", cost + 1.6)
    if statement is block[-1] and not isinstance(statement, ast.Return):
        if at_top:
            for cost, text in simple_values(draft):
                yield from draft.insert(statement, f"return {text}", cost - 0.5, after=True)
        else:
            yield from draft.insert(statement, "break", 3.4, after=True)
            for name in draft.locals:
                if draft.kinds.get(name) == "int":
                    yield from draft.insert(statement, f"{name} += 1", 3.8, after=True)
