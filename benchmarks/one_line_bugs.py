"""Right solutions with one line broken, from `bugs/<assignment>.txt`.

A model wrote them from the starter code alone. A comment that starts with `#!` or `#?` is a wrong version of
the line above it. The search was tuned on those with `#?`, and those with `#!` are held out.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.course import Assignment
from autograder.course.stubs import definitions, make_stub

_MARK = re.compile(r"( *)#([!?]) (.*)")


@dataclass(frozen=True)
class Bug:
    """A whole module, and the number of its one wrong line."""

    source: str
    line: int
    held_out: bool

    @property
    def text(self) -> str:
        """The wrong line."""
        return self.source.split("\n")[self.line - 1].strip()


def right_source(assignment: Assignment) -> str:
    """Returns the solution with no line broken."""
    return "\n".join(line for line in _filled_in(assignment) if not _MARK.match(line))


def bugs(assignment: Assignment) -> Iterator[Bug]:
    """Yields each way of breaking the solution."""
    right, number = right_source(assignment).split("\n"), 0
    for line in _filled_in(assignment):
        if marked := _MARK.match(line):
            broken = [*right[: number - 1], marked[1] + marked[3], *right[number:]]
            yield Bug("\n".join(broken), number, held_out=marked[2] == "!")
        else:
            number += 1


def _filled_in(assignment: Assignment) -> list[str]:
    """Puts each body in place of the starter code's `raise`."""
    written = (Path(__file__).with_name("bugs") / f"{assignment.id}.txt").read_text("utf-8")
    own_lines, own = [*written.split("\n"), ""], definitions(ast.parse(written))
    stub = make_stub(assignment)
    lines = stub.split("\n")
    for name, node in sorted(definitions(ast.parse(stub)).items(), key=lambda item: -item[1].lineno):
        if isinstance(node, ast.FunctionDef) and name in own:
            end = own[name].end_lineno or 0
            while _MARK.match(own_lines[end]):
                end += 1
            lines[node.body[-1].lineno - 1 : node.end_lineno] = own_lines[own[name].lineno : end]
    return lines
