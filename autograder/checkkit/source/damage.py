"""Finds damage that is left after repair, and that would otherwise cost questions unnoticed."""

import re
from collections.abc import Mapping

from ..protocol.newer_syntax import TOO_NEW
from ..protocol.rules import Rules
from ..protocol.statements import BrokenStatement, bound_names, split_statements
from .text import place

_MOST_BROKEN = 30  # reading stops there, which bounds the time that one file can take
_MOST_LINES = 3000  # of a file with syntax errors, for the same reason


def doubts_about(texts: Mapping[str, str], repaired: set[str], rules: Rules) -> list[str]:
    """Gives the reasons for a person to look at this code. One plain syntax error is not a reason."""
    doubts = []
    bound: set[str] = set()
    for path, text in texts.items():
        names, broken = _read(text, rules.python)
        bound |= names
        lost = [statement for statement in broken if statement.defines]
        too_new = [statement for statement in lost if TOO_NEW in statement.error.msg]
        if len(broken) >= _MOST_BROKEN or (len(lost) > 1 and 2 * len(lost) >= _count_definitions(text)):
            doubts.append(
                f"{path} hardly parses. The first of its errors is at {_error(path, text, broken)}."
            )
            return doubts
        if too_new:
            doubts.append(f"{too_new[0].defines} could not be run. {_error(path, text, too_new)}.")
        elif lost and path in repaired:
            doubts.append(f"{lost[0].defines} is still damaged after repair. {_error(path, text, lost)}.")
    graded = [
        name.partition(".")[0] for q in rules.questions.values() if not q.dropped for name in q.functions
    ]
    for name in dict.fromkeys(name for name in graded if name not in bound):
        for path, text in texts.items():
            if found := re.search(rf"(?:def|class)\s{{1,20}}{name}\b", text):
                where = place(path, text, text.count("\n", 0, found.start()) + 1)
                doubts.append(
                    f"{name} is not defined. At {where} it is inside a comment, a string or another block."
                )
                break
    return doubts[:5]


def _read(text: str, python: tuple[int, int]) -> tuple[set[str], list[BrokenStatement]]:
    """Gives the names that a module binds or tries to, and its broken statements."""
    names: set[str] = set()
    broken = []
    for statement in split_statements(text, python):
        if not isinstance(statement, BrokenStatement):
            names |= bound_names(statement)
            continue
        names.add(statement.defines)
        broken.append(statement)
        if len(broken) >= _MOST_BROKEN:
            break
        if len(broken) == 1 and text.count("\n") > _MOST_LINES:
            return names, [statement] * _MOST_BROKEN
    return names, broken


def _count_definitions(text: str) -> int:
    return len(re.findall(r"(?m)^(?:def|class)\s", text))


def _error(path: str, text: str, broken: list[BrokenStatement]) -> str:
    return f"{place(path, text, broken[0].error_line)}: {broken[0].error.msg.rstrip('.')}"
