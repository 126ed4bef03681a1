"""Code in a notebook's text cells. One stray key turns a code cell into one, and the kernel runs on."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...checkkit.protocol.statements import BrokenStatement, bound_names, parses, split_statements
from ...checkkit.source.repair import repair

_LOOKS_LIKE_CODE = re.compile(
    r"^(?:#+ )?(?:def \w|class \w|import \w|from [\w.]+ import|\w+ = )", re.MULTILINE
)
_DEFINES = re.compile(r"\b(?:def|class) ++(\w++) *+[(:]")
_FENCED = re.compile(r"^```[^\n]*+\n(?:(?!```)[^\n]*+\n)*+```", re.MULTILINE)
_MOST_CELLS = 60
_LONGEST_CELL = 20_000
_MOST_CODE_LINES = 3000


@dataclass(frozen=True)
class TextCell:
    """A text cell that has something the code cells lack. `code` is empty if it cannot be run."""

    number: int
    code: str
    certain: bool
    remark: str  # the rest of a sentence that starts with the cell's name


def rescue(text_cells: dict[int, str], code: str, graded: set[str]) -> Iterator[TextCell]:
    """Yields each cell that defines a graded or used name which `code` leaves unwritten."""
    likely = [
        (number, text)
        for number, text in text_cells.items()
        if len(text) < _LONGEST_CELL and (_LOOKS_LIKE_CODE.search(text) or _DEFINES.search(text))
    ]
    if not likely:
        return
    written = _written(code) if code.count("\n") < _MOST_CODE_LINES else set(re.findall(r"\w+", code))
    used = _used(code) if code.count("\n") < _MOST_CODE_LINES else set()
    missing = (graded | used) - written
    for number, text in reversed(likely[-_MOST_CELLS:]):  # last first, as cells use what is above them
        python, whole = _as_python(text)
        if names := _written(python) & missing:
            missing = (missing | _used(python)) - written - _written(python)
            remark = f"is a text cell that holds {', '.join(sorted(names)[:5])}, so it was run as code."
            if not whole:
                remark += " It may be only a draft or a quotation."
            yield TextCell(number, python, whole, f"{remark} Make it a code cell.")
        elif names := set(_DEFINES.findall(text)) & missing:
            remark = f"is a text cell that seems to hold {', '.join(sorted(names)[:5])}, which was not run."
            yield TextCell(number, "", False, f"{remark} Make it a code cell.")


def _as_python(text: str) -> tuple[str, bool]:
    """Gives the cell's Python line for line, and whether that is the whole cell."""
    text = repair("", text).text
    # Jupyter's heading keys put `# ` before the first line, as well as making the cell text.
    for whole in (re.sub(r"\A#+ (?=(def|class|import|from) .*\n)", "", text), text):
        if parses(whole):
            return whole, True
    lines = [""] * (text.count("\n") + 1)
    for block in _FENCED.finditer(text):
        inside = block[0].split("\n")[1:-1]
        first = text.count("\n", 0, block.start()) + 1
        lines[first : first + len(inside)] = inside
    fenced = "\n".join(lines)
    return (fenced if parses(fenced) else ""), False


def _statements(code: str) -> Iterator[ast.stmt | BrokenStatement]:
    broken = 0
    for statement in split_statements(repair("", code).text):
        broken += isinstance(statement, BrokenStatement)
        if broken > 30:
            return
        yield statement


def _written(code: str) -> set[str]:
    """Gives the names that it binds, apart from functions that are still stubs."""
    names = set()
    for statement in _statements(code):
        match statement:
            case BrokenStatement(defines=name):
                names.add(name)
            case ast.FunctionDef(body=[ast.Raise() | ast.Pass()] | [ast.Expr(), ast.Raise() | ast.Pass()]):
                pass
            case _:
                names |= bound_names(statement)
    return names


def _used(code: str) -> set[str]:
    """Gives the names that a statement reads and does not set itself."""
    used: set[str] = set()
    for statement in _statements(code):
        nodes = [] if isinstance(statement, BrokenStatement) else list(ast.walk(statement))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        local = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        used |= {node.id for node in names} - local
    return used
