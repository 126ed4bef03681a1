"""A notebook as the text of a module."""

import json
import re
import textwrap

from ..files import limits
from ..files.limits import MB, Refusal
from ..files.names import base, storable

_RUNS_ITS_BODY = {"time", "timeit", "capture", "prun"}
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*%%(\w+)(.*)")
_TIMED = re.compile(r"([ \t]*+(?:\w[\w., ]*+=[ \t]*+)?)%time[ \t]++(?=\S)")
_NOT_PYTHON = re.compile(r"([ \t]*+)(?:[%!?]|\w[\w., ]*+=[ \t]*+[%!]|[\w.]++\?\??[ \t]*$)")
_TOKEN = re.compile(r"""\\.?|\"\"\"|'''|["'#()\[\]{}]""")


def notebook_source(data: bytes, module: str) -> tuple[str, dict[str, str]]:
    """Its code cells in order, and the other modules that it writes with `%%writefile`."""
    cells: list[str] = []
    written: dict[str, str] = {}
    for number, text in _code_cells(data):
        if magic := _CELL_MAGIC.match(text):
            text, options = text[magic.end() :], magic[2].split() or [""]
            target = options[-1].strip("'\"").removeprefix("./")
            if magic[1] in ("writefile", "file") and target.endswith(".py"):
                if base(target) != f"{module}.py":
                    earlier = written.get(target, "") if {"-a", "--append"} & {*options} else ""
                    written[target] = f"{earlier}{text[1:]}\n"
                    continue
            elif magic[1] not in _RUNS_ITS_BODY:
                continue
        if text.lstrip("\n").startswith((" ", "\t")):  # as IPython does
            text = textwrap.dedent(text)
        cells.append(f"# %% cell {number}\n{_without_magics(text).rstrip()}\n")
    return "\n".join(cells), written


def _code_cells(data: bytes) -> list[tuple[int, str]]:
    try:
        cells = [
            (number, "".join(cell["source"]))
            for number, cell in enumerate(json.loads(data)["cells"], 1)
            if cell["cell_type"] == "code"
        ]
    except (ValueError, RecursionError):
        raise Refusal("is a damaged notebook: it is not valid JSON") from None
    except (KeyError, TypeError):
        raise Refusal("is not a notebook in Jupyter's format 4") from None
    if sum(len(text) + 16 for _, text in cells) > limits.FILE_BYTES["module"]:
        raise Refusal(f"has more code than the limit of {limits.FILE_BYTES['module'] // MB} MB")
    return [(number, re.sub(r"\r\n?", "\n", storable(text))) for number, text in cells]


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
