"""Makes the students' stub from the marked solution."""

import ast
import re

from ..errors import CourseError
from .model import Assignment

_MARKER = re.compile(r"^\s*#+\s*(BEGIN|END)[ _]+SOLUTION\b", re.IGNORECASE)


def solution_source(assignment: Assignment) -> str:
    path = assignment.solution_path
    if not path.is_file():
        raise CourseError(f"{path} is missing. Write the reference solution there.")
    source = path.read_text(encoding="utf-8-sig")
    try:
        ast.parse(source)
    except SyntaxError as error:
        raise CourseError(f"{path}:{error.lineno}: {error.msg}") from None
    return source


def solution_blocks(assignment: Assignment) -> list[range]:
    """The line numbers of each part to strip, its two markers included."""
    path, blocks, start = assignment.solution_path, [], None
    for number, line in enumerate(solution_source(assignment).split("\n"), 1):
        if not (marker := _MARKER.match(line)):
            continue
        if marker[1].upper() == "BEGIN":
            if start is not None:
                break
            start = number
        elif start is None:
            raise CourseError(f"{path}:{number}: END SOLUTION has no BEGIN SOLUTION above it. Add one.")
        else:
            blocks.append(range(start, number + 1))
            start = None
    if start is not None:
        raise CourseError(f"{path}:{start}: BEGIN SOLUTION is never closed. Add '# END SOLUTION'.")
    return blocks


def make_stub(assignment: Assignment) -> str:
    source, path = solution_source(assignment), assignment.solution_path
    lines = source.split("\n")
    blocks = solution_blocks(assignment)
    definitions = {node.name: node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)}
    owners: dict[int, str] = {}
    for function, question in assignment.functions.items():
        if function not in definitions:
            raise CourseError(f"{path} does not define {function}, which question '{question}' lists.")
        node = definitions[function]
        inside = [block for block in blocks if node.lineno < block.start <= (node.end_lineno or 0)]
        if not inside:
            raise CourseError(
                f"{path}:{node.lineno}: {function} would be handed out solved. "
                "Put its body between '# BEGIN SOLUTION' and '# END SOLUTION'."
            )
        owners |= {block.start: question for block in inside}
    for block in reversed(blocks):
        indent = lines[block.start - 1].split("#")[0]
        message = f'("question {owners[block.start]}")' if block.start in owners else ""
        body = [f"{indent}raise NotImplementedError{message}"] if indent else []
        lines[block.start - 1 : block.stop - 1] = body
    text = re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines)).rstrip() + "\n"
    return re.sub(r"\n{3}(?=\w+ = )", "\n\n", text)
