"""Makes the students' stub from the marked solution."""

import ast
import re
from typing import TYPE_CHECKING

from ..checkkit.protocol.statements import bound_names, split_statements
from ..errors import CourseError
from .reading import suggest

if TYPE_CHECKING:
    from .model import Assignment

_MARKER = re.compile(r"^\s*#+\s*(BEGIN|END)[ _]+SOLUTION\b", re.IGNORECASE)


def solution_source(assignment: "Assignment") -> str:
    """Reads the reference, or raises `CourseError` if it is missing or does not parse."""
    path = assignment.solution_path
    if not path.is_file():
        raise CourseError(f"{path} is missing. Write the reference solution there.")
    source = path.read_text(encoding="utf-8-sig")
    try:
        ast.parse("" if assignment.is_notebook else source)  # a notebook's cell may be meant to fail
    except SyntaxError as error:
        raise CourseError(f"{path}:{error.lineno}: {error.msg}") from None
    return source


def solution_blocks(assignment: "Assignment") -> list[range]:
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


def definitions(tree: ast.Module) -> dict[str, ast.stmt]:
    """Finds all that a question can list: functions, classes, `Class.method` and module-level values."""
    found: dict[str, ast.stmt] = {}
    for node in tree.body:
        match node:
            case ast.FunctionDef(name=name):
                found[name] = node
            case ast.ClassDef(name=name):
                found[name] = node
                for member in node.body:
                    if isinstance(member, ast.FunctionDef):
                        found.setdefault(f"{name}.{member.name}", member)
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                found.setdefault(name, node)
    return found


def valid_statements(source: str) -> list[ast.stmt]:
    """Gives the top-level statements that have no syntax error."""
    return [statement for statement in split_statements(source) if isinstance(statement, ast.stmt)]


def is_value(node: ast.stmt) -> bool:
    """Tells whether one of `definitions` is a plain value, as a short answer may be."""
    return isinstance(node, ast.Assign | ast.AnnAssign)


def parameter_names(source: str) -> dict[str, list[str]]:
    """Names the parameters of each function, method and class, without `self`, for showing a call."""
    names: dict[str, list[str]] = {}
    for name, node in definitions(ast.Module(valid_statements(source), [])).items():
        if isinstance(node, ast.FunctionDef):
            own = [arg.arg for arg in node.args.posonlyargs + node.args.args]
            is_static = "staticmethod" in map(ast.unparse, node.decorator_list)
            names[name.removesuffix(".__init__")] = own[1:] if "." in name and not is_static else own
    return names


def outline(assignment: "Assignment") -> tuple[dict[str, list[str]], list[str]]:
    """Lists the stub's classes, each with the methods left to write, and its answers that are plain values.

    A `Protocol` is left out, as it has no instances to carry to a stand-in.
    A reference that cannot be read gives none. That is reported wherever the stub itself is needed.
    """
    try:
        defined = definitions(ast.parse(make_stub(assignment)))
    except (CourseError, SyntaxError, UnicodeError):
        return {}, []
    classes: dict[str, list[str]] = {}
    for name, node in defined.items():
        owner, _, method = name.partition(".")
        if isinstance(node, ast.ClassDef) and "Protocol" not in map(ast.unparse, node.bases):
            classes[name] = []
        elif method and owner in classes and "raise NotImplementedError('question" in ast.unparse(node):
            classes[owner].append(method)
    return classes, [name for name in assignment.functions if name in defined and is_value(defined[name])]


def make_stub(assignment: "Assignment") -> str:
    """Writes the module that students get: the reference with each marked part taken out."""
    if assignment.is_notebook:
        return assignment.stub_path.read_text(encoding="utf-8")
    source = solution_source(assignment)
    lines = source.split("\n")
    blocks = solution_blocks(assignment)
    fillings = _fillings(assignment, ast.parse(source), blocks)
    for block in reversed(blocks):
        indent = lines[block.start - 1].split("#")[0]
        plain = ["raise NotImplementedError"] if indent else []
        lines[block.start - 1 : block.stop - 1] = [indent + line for line in fillings.get(block, plain)]
    text = re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines)).rstrip() + "\n"
    return re.sub(r"\n{3}(?=\w+ = (?!\.\.\.))", "\n\n", text)


def _fillings(assignment: "Assignment", tree: ast.Module, blocks: list[range]) -> dict[range, list[str]]:
    """Gives the lines that replace each marked part of what the questions list."""
    path, defined = assignment.solution_path, definitions(tree)
    fillings = _fillings_between_methods(tree, blocks)
    for function, question in assignment.functions.items():
        if (node := defined.get(function)) is None:
            raise CourseError(
                f"{path} does not define {function}, which question '{question}' lists. "
                f"{suggest(function, defined)}"
            )
        if is_value(node):
            node = _marked_assignment(tree, function, blocks) or node
            if assignment.config.questions[question].kind != "answer":
                raise CourseError(
                    f"{path}:{node.lineno}: {function} is a plain value. Give '{question}' 'kind: answer'."
                )
            own = [block for block in blocks if node.lineno in block]
            for block in own:
                fillings.setdefault(block, []).append(f"{function} = ...  # question {question}")
        else:
            own = [block for block in blocks if node.lineno < block.start <= (node.end_lineno or 0)]
            unwritten = [f'raise NotImplementedError("question {question}")']
            fillings = dict.fromkeys(own, unwritten) | fillings
        if not own:
            what = "it" if is_value(node) else "its body"
            raise CourseError(
                f"{path}:{node.lineno}: {function} would be handed out solved. "
                f"Put {what} between '# BEGIN SOLUTION' and '# END SOLUTION'."
            )
    return fillings


def _marked_assignment(tree: ast.Module, name: str, blocks: list[range]) -> ast.stmt | None:
    """Finds where a marked part sets the name. Given code above it may set the name too."""
    marked = (node for node in tree.body if any(node.lineno in block for block in blocks))
    return next((node for node in marked if is_value(node) and name in bound_names(node)), None)


def _fillings_between_methods(tree: ast.Module, blocks: list[range]) -> dict[range, list[str]]:
    """A marked part that holds whole members of a class, such as a helper method, leaves nothing behind."""
    fillings: dict[range, list[str]] = {}
    for node in [node for node in tree.body if isinstance(node, ast.ClassDef)]:
        for block in blocks:
            kept = [member for member in node.body if member.lineno not in block]
            if len(kept) < len(node.body):
                fillings[block] = [] if kept else ["pass"]
    return fillings
