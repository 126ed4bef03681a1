"""What a student has added to a file that the course gave them."""

import ast

from ..protocol.statements import BrokenStatement, parses, split_statements


def additions(edited: str, original: str) -> str:
    """Empties the lines of every statement that is the course's own. It is "" if nothing else is left."""
    edited, original = (text.replace("autograder.checkkit", "checkkit") for text in (edited, original))
    if edited.split() == original.split():
        return ""
    lines = edited.split("\n")
    if len(lines) > 3000 and not parses(edited):  # too slow to take apart
        return edited
    given = {_meaning(statement) for statement in split_statements(original)} - {""}
    own: set[int] = set()
    course: set[int] = set()
    for count, statement in enumerate(split_statements(edited)):
        if count > 3000:
            return edited
        if isinstance(statement, BrokenStatement):
            own.add(statement.lineno)
        else:
            first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
            owner = course if _meaning(statement) in given else own
            owner.update(range(first, (statement.end_lineno or first) + 1))
    if not own:
        return ""
    return "\n".join("" if n in course and n not in own else line for n, line in enumerate(lines, 1))


def _meaning(statement: ast.stmt | BrokenStatement) -> str:
    try:
        return "" if isinstance(statement, BrokenStatement) else ast.dump(statement)
    except RecursionError:
        return ""
