"""Says what watching a student's code showed: facts about their own lines, which need no reference."""

import ast
import re
from collections.abc import Iterator

from .expressions import Value, values
from .listing import Listing
from .observer import Observation, ObservedCheck, Observer, once, ran_away
from .outcome import Outcome

_FLOAT_ERRORS = {
    "overflow": "a number grew too large to hold, as exp(710) does. "
    "Work with logarithms, or subtract the largest value first",
    "divide by zero": "something was divided by 0, or the log of 0 was taken. "
    "A very small number, such as exp(-750), is 0 in floating point",
    "invalid value": "numpy met an invalid value, as in 0/0, 0 * inf, inf - inf, or the log or root of a "
    "negative number. Those give NaN",
}


def remarks(
    observer: Observer,
    listing: Listing,
    checks: list[ObservedCheck],
    failed: ObservedCheck,
    close: Observation,
) -> list[str]:
    """Explains a failed check. `close` is the record of its steps, and `checks` are its question's."""
    return [
        *_endless_loop(observer, listing, failed),
        *_none(listing, failed, close),
        *_changed_argument(listing, failed, close),
        *_float_error(listing, failed, close),
        *_broadcast(observer, listing, failed, close),
        *_idle_branch(listing, checks),
    ]


def whereabouts(listing: Listing, outcomes: list[Outcome], own: list[str]) -> str:
    """Names those of a question's `own` functions that its failed checks called."""
    called = [name for o in outcomes if o.status == "failed" for name in o.functions if name in own]
    found = [function for name in dict.fromkeys(called) if (function := listing.function(name))]
    places = [f"{f.name} ({listing.place(f.file, f.node.lineno)})" for f in found]
    return f"Look at {' and '.join(places)}, which the failed checks called." if places else ""


def _quoted(listing: Listing, file: str, line: int) -> str:
    return f"{listing.place(file, line)} ({listing.text(file, line)[:100]})"


def _endless_loop(observer: Observer, listing: Listing, failed: ObservedCheck) -> Iterator[str]:
    """Names the innermost loop that the code never left in the second half of a rerun."""
    if not (ran_away(failed.outcome) and failed.steps) or "RecursionError" in failed.outcome.message:
        return
    for file, lines in reversed(observer.looping(failed.steps).busy):
        loops = [
            node.lineno
            for function in listing.functions
            for node in ast.walk(function.node)
            if function.file == file and isinstance(node, ast.While | ast.For)
            if node.lineno in lines and node.lineno <= min(lines) and max(lines) <= (node.end_lineno or 0)
        ]
        if loops:
            place = _quoted(listing, file, loops[0])
            yield f"Run again, your code was still going round the loop on {place} when it was stopped."
            return


def _none(listing: Listing, failed: ObservedCheck, close: Observation) -> Iterator[str]:
    """Names the last function that gave None to something that wanted a value."""
    if not re.search(r"(got|gave) None\b|NoneType", failed.outcome.message):
        return
    nodes = [node for function in listing.functions for node in ast.walk(function.node)]
    statements = [node.value for node in nodes if isinstance(node, ast.Expr)]
    used = {
        ast.unparse(n.func).rpartition(".")[2]
        for n in nodes
        if isinstance(n, ast.Call) and n not in statements
    }
    if "raised" not in close.faults:
        used = {step.call.function.rpartition(".")[2] for step in failed.steps[-1:] if step.answer is None}
    for end in reversed(close.nones):
        if end.detail.rpartition(".")[2] in used:
            own = [f.node for f in listing.functions if f.file == end.file and end.line in f.span]
            returns = [
                node for function in own for node in ast.walk(function) if isinstance(node, ast.Return)
            ]
            may_return = any(node.lineno <= end.line <= (node.end_lineno or 0) for node in returns)
            yield (
                f"{end.detail} gave None{'' if may_return or not own else ', as it reached no return'}. "
                f"The last line that it ran was {_quoted(listing, end.file, end.line)}."
            )
            return


def _changed_argument(listing: Listing, failed: ObservedCheck, close: Observation) -> Iterator[str]:
    evidence, fault = failed.outcome.evidence, close.faults.get("changed")
    if fault and evidence and "changed argument" in evidence.form:
        yield (
            f"The caller's {fault.detail} is changed on {_quoted(listing, fault.file, fault.line)}. "
            "A slice, a transpose or a second name is the same data, and not a copy."
        )


def _float_error(listing: Listing, failed: ObservedCheck, close: Observation) -> Iterator[str]:
    """Such errors are often harmless, so one is told of only when the answer shows it."""
    evidence = failed.outcome.evidence
    kinds = [kind for kind in close.faults if kind in _FLOAT_ERRORS]
    if kinds and evidence and any(isinstance(number, str) for number in evidence.numbers):
        fault = close.faults[kinds[0]]
        yield f"On {_quoted(listing, fault.file, fault.line)}, {_FLOAT_ERRORS[kinds[0]]}."


def _broadcast(
    observer: Observer, listing: Listing, failed: ObservedCheck, close: Observation
) -> Iterator[str]:
    """A column and a flat array of one length, joined entry by entry, make a square table."""
    kinds = {variable.kind for event in close.events for variable in event.changes}
    if not failed.steps or ran_away(failed.outcome) or not any(kind.startswith("array") for kind in kinds):
        return
    latest: dict[tuple[ast.AST, int], str] = {}
    for value in values(observer, listing.functions_holding(close.lines), once(failed.steps)).noted:
        latest[value.node, value.turn] = value.kind
        square = re.fullmatch(r"array \((\d+), \1\)", value.kind)
        if not square or (n := square[1]) == "1":
            continue
        for column, flat in _operands(value):
            shapes = latest.get((column, value.turn)), latest.get((flat, value.turn))
            if shapes == (f"array ({n}, 1)", f"array ({n},)") and not _is_made_a_column(column):
                yield (
                    f"On {_quoted(listing, value.function.file, value.node.lineno)}, "
                    f"`{ast.unparse(column)}` has shape ({n}, 1) and `{ast.unparse(flat)}` has shape ({n},), "
                    f"so they broadcast to ({n}, {n})."
                )
                return


def _operands(value: Value) -> list[tuple[ast.expr, ast.expr]]:
    match value.node:
        case ast.BinOp(_, ast.MatMult(), _):
            return []
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]):
            return [(left, right), (right, left)]
    return []


def _is_made_a_column(node: ast.expr) -> bool:
    """Whoever writes `x[:, None] - x` wants the table, and needs no remark."""
    return bool(re.search(r"(None|newaxis)\]$", ast.unparse(node)))


def _idle_branch(listing: Listing, checks: list[ObservedCheck]) -> Iterator[str]:
    """A guard may rightly never fire, and an error stops a run early, so neither is told of."""
    outcomes = [observed.outcome for observed in checks]
    if any(o.evidence and re.match(r"call \d+ error", o.evidence.form) for o in outcomes):
        return
    if not all(observed.seen.complete for observed in checks):
        return
    which = "checks" if any(outcome.hidden for outcome in outcomes) else "public checks"
    ran = {line for observed in checks for line in observed.seen.lines}
    failing = {line for observed in checks if not observed.outcome.passed for line in observed.seen.lines}
    for function in listing.functions:
        for node in ast.walk(function.node):
            if (
                not isinstance(node, ast.If | ast.For | ast.While)
                or (function.file, node.lineno) not in failing
            ):
                continue
            for block in (node.body, node.orelse):
                lines = range(block[0].lineno, (block[-1].end_lineno or 0) + 1) if block else []
                if lines and not _is_guard(block) and ran.isdisjoint((function.file, n) for n in lines):
                    yield (
                        f"In this question's {which}, {_quoted(listing, function.file, lines[0])} never ran. "
                        f"If it should have, look at {listing.place(function.file, node.lineno)}."
                    )
                    return


def _is_guard(block: list[ast.stmt]) -> bool:
    match block[-1]:
        case ast.Raise() | ast.Continue() | ast.Break() | ast.Pass() | ast.Expr(ast.Call(ast.Name("print"))):
            return True
        case ast.Return(value) | ast.Assign(_, value) if len(block) == 1:
            return value is None or not any(isinstance(node, ast.BinOp) for node in ast.walk(value))
    return False
