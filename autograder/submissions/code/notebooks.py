"""A notebook as the text of a module."""

import json
import re
import textwrap
from dataclasses import dataclass, field

from ...checkkit.protocol.rules import Rules
from ..files import limits
from ..files.limits import MB, Refusal
from ..files.names import base, storable
from .text_cells import rescue

_RUNS_ITS_BODY = {"time", "timeit", "capture", "prun"}
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*%%(\w+)(.*)")
_TIMED = re.compile(r"([ \t]*+(?:\w[\w., ]*+=[ \t]*+)?)%time[ \t]++(?=\S)")
_NOT_PYTHON = re.compile(r"([ \t]*+)(?:[%!?]|\w[\w., ]*+=[ \t]*+[%!]|[\w.]++\?\??[ \t]*$)")
_TOKEN = re.compile(r"""\\.?|\"\"\"|'''|["'#()\[\]{}]""")


@dataclass
class Notebook:
    """A notebook's code. In `source`, the line `# %% cell N` is followed by the lines of that cell."""

    source: str = ""
    written: dict[str, str] = field(default_factory=dict)  # other modules, made with `%%writefile`
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)


def read_notebook(name: str, data: bytes, rules: Rules) -> Notebook:
    """Joins its code cells in order, with any text cell that holds code which they lack."""
    notebook = Notebook()
    code_cells, text_cells = _cells(data)
    cells = {}
    for number, text in code_cells.items():
        if (python := _python_in(text, rules.module, notebook.written)) is not None:
            cells[number] = python
    graded = {function.partition(".")[0] for q in rules.questions.values() for function in q.functions}
    for found in rescue(text_cells, "\n".join(cells.values()), graded):
        remarks = notebook.notes if found.certain else notebook.doubts
        remarks.append(f"{name}, cell {found.number}, {found.remark}")
        if found.code:
            cells[found.number] = found.code
    notebook.source = "\n".join(f"# %% cell {number}\n{cells[number].rstrip()}\n" for number in sorted(cells))
    return notebook


def _python_in(text: str, module: str, written: dict[str, str]) -> str | None:
    """Gives a code cell's part of the module, line for line. Another module's text goes into `written`."""
    if magic := _CELL_MAGIC.match(text):
        text, options = text[magic.end() :], magic[2].split() or [""]
        target = options[-1].strip("'\"").removeprefix("./")
        if magic[1] in ("writefile", "file") and target.endswith(".py"):
            if base(target) != f"{module}.py":
                earlier = written.get(target, "") if {"-a", "--append"} & {*options} else ""
                written[target] = f"{earlier}{text[1:]}\n"
                return None
        elif magic[1] not in _RUNS_ITS_BODY:
            return None
        text = "\n" * magic[0].count("\n") + text
    if text.lstrip("\n").startswith((" ", "\t")):  # as IPython does
        text = textwrap.dedent(text)
    return _without_magics(text)


def _cells(data: bytes) -> tuple[dict[int, str], dict[int, str]]:
    """Gives the code cells and the others, each by its number."""
    code: dict[int, str] = {}
    others: dict[int, str] = {}
    try:
        for number, cell in enumerate(json.loads(data)["cells"], 1):
            if cell["cell_type"] == "code":
                code[number] = _text(cell["source"])
            elif isinstance(cell.get("source"), str | list):
                others[number] = _text(cell["source"])
    except (ValueError, RecursionError):
        raise Refusal("is a damaged notebook: it is not valid JSON") from None
    except (KeyError, TypeError):
        raise Refusal("is not a notebook in Jupyter's format 4") from None
    if sum(len(text) + 16 for text in code.values()) > limits.FILE_BYTES["module"]:
        raise Refusal(f"has more code than the limit of {limits.FILE_BYTES['module'] // MB} MB")
    return code, others


def _text(lines: list[str]) -> str:
    return re.sub(r"\r\n?", "\n", storable("".join(lines)))


def _without_magics(cell: str) -> str:
    """Only a line that starts a statement can be a magic: `% 2` may continue one, or lie in a string."""
    lines = []
    quote, depth, continued, dropping = "", 0, False, False
    for line in cell.split("\n"):
        if dropping:
            line, dropping = "", line.endswith("\\")
        elif not (quote or depth or continued):
            if timed := _TIMED.match(line):
                line = timed[1] + line[timed.end() :]
            if magic := _NOT_PYTHON.match(line):
                line, dropping = magic[1] and f"{magic[1]}pass", line.endswith("\\")
        quote, depth, continued = _state_after(line, quote, depth)
        lines.append(line)
    return "\n".join(lines)


def _state_after(line: str, quote: str, depth: int) -> tuple[str, int, bool]:
    """The open string, the depth of brackets, and whether a backslash continues the line."""
    token = ""
    for token in _TOKEN.findall(line):
        if quote:
            quote = "" if token.startswith(quote) else quote
        elif token == "#":
            break
        elif token[0] in "\"'":
            quote = token
        else:
            depth = max(0, depth + (token in "([{") - (token in ")]}"))
    continued = token == "\\"
    return quote if len(quote) == 3 or continued else "", depth, continued
