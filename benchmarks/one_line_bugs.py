"""Right solutions with one line broken, from `bugs/<set>/<assignment>.txt`.

Models wrote them from the handouts, with no sight of the checks. A file holds what its writer added to the
starter code. A comment that starts with `#!` is a wrong version of the line above it. The search's weights
are fitted to the sets named `fit`, and not to those named `test`.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.course import Assignment
from autograder.course.stubs import definitions, make_stub

_FOLDER = Path(__file__).with_name("bugs")
SETS = sorted(path.name for path in _FOLDER.iterdir())
_MARK = re.compile(r"( *)#! (.*)")


@dataclass(frozen=True)
class Bug:
    """A whole module, the number of its one wrong line, and what should stand there."""

    source: str
    line: int
    right: str

    @property
    def text(self) -> str:
        """The wrong line."""
        return self.source.split("\n")[self.line - 1].strip()


def right_source(assignment: Assignment, name: str) -> str:
    """Returns a set's solution with no line broken."""
    return "\n".join(line for line in _filled_in(assignment, name) if not _MARK.match(line))


def bugs(assignment: Assignment, name: str) -> Iterator[Bug]:
    """Yields each way of breaking a set's solution."""
    right, number = right_source(assignment, name).split("\n"), 0
    for line in _filled_in(assignment, name):
        if marked := _MARK.match(line):
            broken = [*right[: number - 1], marked[1] + marked[2], *right[number:]]
            yield Bug("\n".join(broken), number, right[number - 1].strip())
        else:
            number += 1


def _filled_in(assignment: Assignment, name: str) -> list[str]:
    """Puts each body in place of the starter code's `raise`, and the writer's imports and helpers last."""
    written = (_FOLDER / name / f"{assignment.id}.txt").read_text("utf-8")
    tree, own_lines = ast.parse(written), [*written.split("\n"), ""]
    own = definitions(tree)

    def text(node: ast.stmt) -> list[str]:
        end = node.end_lineno or 0
        while _MARK.match(own_lines[end]):
            end += 1
        return own_lines[node.lineno - 1 : end]

    stub = make_stub(assignment)
    lines, given = stub.split("\n"), definitions(ast.parse(stub))
    for label, node in sorted(given.items(), key=lambda item: -item[1].lineno):
        if isinstance(node, ast.FunctionDef) and label in own:
            lines[node.body[-1].lineno - 1 : node.end_lineno] = text(own[label])[1:]
    added = [node for node in tree.body if getattr(node, "name", "") not in given]
    return lines + [line for node in added for line in [*text(node), ""]]
