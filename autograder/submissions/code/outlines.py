"""What a module amounts to, for telling copies and untouched stubs from different work."""

import ast
import re
import warnings

from ...checkkit.protocol.statements import weight
from ...course import Assignment
from ...course.stubs import make_stub
from .sources import defined

Outline = dict[str, str]

_PIECES = re.compile(r"^(?=def |# %% )", re.MULTILINE)
_LONGEST_PARSED = 200_000


def expected_names(assignment: Assignment) -> set[str]:
    """Gives the functions and classes that a full answer defines. Practice and short answers are left out."""
    questions = [q for q in assignment.rules.questions.values() if not q.practice]
    questions = [q for q in questions if q.kind != "answer"] or questions
    return {name.partition(".")[0] for question in questions for name in question.functions}


def outline(source: str) -> Outline:
    """Gives its definitions, apart from layout, comments, docstrings, order and scratch work.

    What cannot be parsed is compared as text. This runs outside the sandbox, so each piece is tried once.
    """
    if len(source) > _LONGEST_PARSED:
        return dict.fromkeys(defined(source), source)
    if (whole := _parsed(source)) is not None:
        return whole
    parts: Outline = {}
    for piece in _PIECES.split(source):
        found = _parsed(piece)
        parts |= dict.fromkeys(defined(piece), piece) if found is None else found
    return parts


def _parsed(source: str) -> Outline | None:
    parts: Outline = {}
    functions: set[str] = set()
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(source).body
        for statement in statements:
            match statement:
                case ast.FunctionDef(name=name):
                    statement.body = statement.body[ast.get_docstring(statement) is not None :]
                    unwritten = all(isinstance(line, ast.Raise | ast.Pass) for line in statement.body)
                    parts[name] = "" if unwritten else ast.dump(statement)
                    functions.add(name)
                case ast.ClassDef(name=name):
                    parts[name] = ast.dump(statement)
                case ast.Assign([ast.Name(name)], ast.Lambda() | ast.Attribute() | ast.Name()):
                    parts[name] = ast.dump(statement)
                case _ if not isinstance(statement, ast.Expr) and weight(statement, functions) != "scratch":
                    parts[ast.dump(statement)] = ""
                    nested = (node for node in ast.walk(statement) if isinstance(node, ast.FunctionDef))
                    parts |= {node.name: ast.dump(node) for node in nested}
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return parts


class Stub:
    """The file that students start from."""

    def __init__(self, assignment: Assignment) -> None:
        self._functions = {name.partition(".")[0] for name in assignment.functions}
        self._parts = outline(make_stub(assignment))

    def written_in(self, parts: Outline) -> set[str]:
        """Gives the graded functions of an outline that differ from the stub's."""
        return {name for name in self._functions if parts.get(name, "") not in ("", self._parts.get(name))}
