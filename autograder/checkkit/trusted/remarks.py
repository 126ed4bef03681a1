"""Says what watching a student's code showed: facts about their own lines, which need no reference."""

import ast
import re
from collections.abc import Iterator

from .listing import Listing
from .observer import Observation, ObservedCheck

_FLOAT_ERRORS = {
    "overflow": "a number grew too large for a float and became infinite, as exp(710) does. "
    "Work with logarithms, or subtract the largest value first",
    "divide by zero": "something was divided by 0, or the log of 0 was taken. "
    "A very small number, such as exp(-750), is 0 in floating point",
    "invalid value": "a NaN was made, from 0/0, 0 * inf, inf - inf, or the log or root of a negative number",
}


def remarks(
    listing: Listing, checks: list[ObservedCheck], failed: ObservedCheck, close: Observation
) -> list[str]:
    """Explains a failed check. `close` is the record of its last call, and `checks` are its question's."""
    return [
        *_changed_argument(listing, failed, close),
        *_float_error(listing, failed, close),
        *_broadcast(listing, close),
        *_idle_branch(listing, checks),
    ]


def _quoted(listing: Listing, file: str, line: int) -> str:
    return f"{listing.place(file, line)} ({listing.text(file, line)[:100]})"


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


def _broadcast(listing: Listing, close: Observation) -> Iterator[str]:
    """A column and a flat array of one length, joined entry by entry, make a square table."""
    kinds: dict[str, dict[str, str]] = {}
    for event in close.events:
        own = kinds.setdefault(event.function, {})
        for a, b in re.findall(
            r"(?<![\w.])(?=(\w+) *(?:[-+*/<>]|[=!<>]=) *(\w+)\b(?![.\[(]))",
            listing.text(event.file, event.line),
        ):
            for column, flat in ((a, b), (b, a)):
                size = re.fullmatch(r"array \((\d+), 1\)", own.get(column, ""))
                if size and size[1] != "1" and own.get(flat) == f"array ({size[1]},)":
                    n = size[1]
                    yield (
                        f"On {_quoted(listing, event.file, event.line)}, {column} has shape ({n}, 1) and "
                        f"{flat} has shape ({n},), so they broadcast to ({n}, {n})."
                    )
                    return
        own |= {variable.name: variable.kind for variable in event.changes}


def _idle_branch(listing: Listing, checks: list[ObservedCheck]) -> Iterator[str]:
    """A guard may rightly never fire, and an error stops a run early, so neither is told of."""
    outcomes = [observed.outcome for observed in checks]
    if any(o.evidence and re.match(r"call \d+ error", o.evidence.form) for o in outcomes):
        return
    if not all(observed.complete for observed in checks):
        return
    which = "checks" if any(outcome.hidden for outcome in outcomes) else "public checks"
    ran = {line for observed in checks for line in observed.seen.lines}
    for function in listing.functions:
        for node in ast.walk(function.node):
            if not isinstance(node, ast.If | ast.For | ast.While) or (function.file, node.lineno) not in ran:
                continue
            for block in (node.body, node.orelse):
                lines = range(block[0].lineno, (block[-1].end_lineno or 0) + 1) if block else []
                if lines and not _is_guard(block) and ran.isdisjoint((function.file, n) for n in lines):
                    yield (
                        f"In the {which}, {_quoted(listing, function.file, lines[0])} never ran. "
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
