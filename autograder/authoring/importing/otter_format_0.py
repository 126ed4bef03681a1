"""Rewrites otter's first format, which otter itself no longer reads, as the blocks of the present one."""

import re
from typing import Any

Numbered = tuple[int, Any]  # a cell with its number in the instructor's notebook

_FENCED = re.compile(r"(?ms)^```[ \t]*\n\s*BEGIN (QUESTION|ASSIGNMENT)[ \t]*\n(.*?)^```[ \t]*$\n?")
_TEST = re.compile(r"(?i)\s*#+\s*(hidden\s*)?test\s*#*[ \t]*(\n|\Z)|\s*\S*\s*#\s*BEGIN TEST CONFIG")
_IGNORED = re.compile(r"(?i)#+\s*ignore\b")
_TEXT_SOLUTION = re.compile(r"(?i)\s*(<strong>|\*\*)solution:?(</strong>|\*\*)")


def upgraded(cells: list[Numbered]) -> list[Numbered]:
    """Gives the cells with a raw cell at each block's edge. A notebook in the present format is unchanged."""
    result: list[Numbered] = []
    state = ""  # "asked" until a question's answer, then "answered", then "tests"

    def edge(number: int, *lines: str) -> None:
        result.extend((number, {"cell_type": "raw", "source": line, "metadata": {}}) for line in lines)

    def close(number: int) -> None:
        edge(number, *["# END TESTS"] * (state == "tests"), *["# END QUESTION"] * bool(state))

    for number, cell in cells:
        kind, text = cell["cell_type"], cell["source"]
        fenced = _FENCED.search(text) if kind == "markdown" else None
        if fenced:
            close(number)
            state = "asked" if fenced[1] == "QUESTION" else ""
            edge(number, f"# {'BEGIN QUESTION' if state else 'ASSIGNMENT CONFIG'}\n{fenced[2]}")
            if rest := _FENCED.sub("", text).strip():
                result.append((number, {**cell, "source": rest}))
        elif not state or _IGNORED.match(text):
            result.append((number, cell))
        elif kind == "code" and _TEST.match(text):
            edge(number, *["# BEGIN TESTS"] * (state != "tests"))
            state = "tests"
            result.append((number, cell))
        elif state == "asked" or (state == "answered" and kind == "markdown" and _TEXT_SOLUTION.match(text)):
            block = "SOLUTION" if kind == "code" or _TEXT_SOLUTION.match(text) else "PROMPT"
            edge(number, f"# BEGIN {block}")
            result.append((number, cell))
            edge(number, f"# END {block}")
            state = "answered"
        elif state == "answered" and kind == "code" and _tests_follow(cells, number):
            result.append((number, cell))
        else:
            close(number)
            state = ""
            result.append((number, cell))
    close(len(cells))
    return result


def _tests_follow(cells: list[Numbered], number: int) -> bool:
    """Tells whether only code stands between a cell and a test."""
    for _, cell in cells[number:]:
        if cell["cell_type"] != "code" or _TEST.match(cell["source"]):
            return bool(cell["cell_type"] == "code")
    return False
