"""A notebook's bytes as cells, and a cell's text as Python."""

import json
import re
import textwrap
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from ..protocol.statements import parses
from .text import FILE_BYTES, NotPython

_RUNS_ITS_BODY = re.compile(r"\s*%%(?:time|capture|prun)\b.*")
_EXPORTED_CELL = re.compile(r"^# (?:In\[[ \d*]*\]:|%%.*)$", re.MULTILINE)
_LONGEST_TRANSFORMED = 50_000


@dataclass(frozen=True)
class NotebookCell:
    """One cell of a student's notebook."""

    number: int
    kind: str
    text: str
    ids: list[str] = field(default_factory=list)


def is_notebook(data: bytes) -> bool:
    """Tells whether a file holds a notebook, whatever it is called."""
    start = re.match(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat\w*)"\s*:', data[:200])
    return bool(start) and b'"cell_type"' in data


def read_cells(data: bytes) -> list[NotebookCell]:
    """Reads a notebook's cells, or raises `NotPython`."""
    try:
        cells = [
            NotebookCell(n, str(c["cell_type"]), _text(c["source"]), cell_ids(c))
            for n, c in enumerate(json.loads(data)["cells"], 1)
            if c["cell_type"] == "code" or isinstance(c.get("source"), str | list)
        ]
    except (ValueError, RecursionError):
        raise NotPython("is a damaged notebook: it is not valid JSON") from None
    except (KeyError, TypeError, AttributeError):
        raise NotPython("is not a notebook in Jupyter's format 4") from None
    if sum(len(cell.text) + 16 for cell in cells if cell.kind == "code") > FILE_BYTES:
        raise NotPython(f"has more code than the limit of {FILE_BYTES >> 20} MB")
    return cells


def script_cells(text: str) -> list[NotebookCell]:
    """Cuts a script that was exported from a notebook into its cells."""
    return [NotebookCell(n, "code", part.strip("\n")) for n, part in enumerate(_EXPORTED_CELL.split(text), 1)]


def cell_ids(cell: Any) -> list[str]:
    """Gives the ids that Jupyter and nbgrader keep with a cell."""
    metadata = cell.get("metadata")
    grading = metadata.get("nbgrader") if isinstance(metadata, dict) else None
    ids = [cell.get("id"), grading.get("grade_id") if isinstance(grading, dict) else None]
    return [found for found in ids if found and isinstance(found, str)]


def _text(lines: list[str]) -> str:
    return re.sub(r"\r\n?", "\n", "".join(lines).encode("utf-8", "replace").decode())


@lru_cache(maxsize=512)
def as_python(text: str) -> str:
    """Turns a cell's magics into calls as IPython does, line for line."""
    if magic := _RUNS_ITS_BODY.match(text):  # the body stays code, for tracebacks and for comparing work
        text = "\n" * magic[0].count("\n") + text[magic.end() :]
    if parses(text) or len(text) > _LONGEST_TRANSFORMED:
        return text
    from IPython.core.inputtransformer2 import TransformerManager

    blank = len(text) - len(text.lstrip("\n"))
    text = re.sub(r"(?m)^% +(?=matplotlib\b)", "%", textwrap.dedent(text))  # which IPython once accepted
    try:
        return "\n" * blank + TransformerManager().transform_cell(text)  # type: ignore[no-untyped-call]
    except (SyntaxError, RuntimeError, IndexError):  # running it will say what is wrong
        return text
