"""Writes the two editions of an imported notebook, and what the marker reads."""

import hashlib
import json
from string import Template
from typing import Any

from ...checkkit.protocol.cells import Cell, Step, join_steps
from ...checkkit.source.notebook_cells import as_python, cell_ids
from ...checkkit.source.plan import HandoutCell
from ...course import Assignment
from ..sources import TEMPLATES, read
from .source import Source, SourceCell

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def with_setup(source: Source, name: str) -> None:
    """Adds the cell that finds the handout's files in Colab, and makes `grader`."""
    text = Template(read(TEMPLATES / "notebook_setup.py.txt").strip()).substitute(folder=name)
    source.cells.insert(0, SourceCell(0, "code", text, text))


def _ids(source: Source) -> list[str]:
    """Gives each cell its own id, or one made from its text, so that no edit moves an id to another cell."""
    ids: list[str] = []
    above = ""
    for cell in source.cells:
        text = f"{above}{cell.student}{cell.question}"
        own = cell.original.get("id")
        while not own or own in ids:
            own = text = hashlib.sha256(text.encode()).hexdigest()[:12]
        ids.append(own)
        above = cell.student or ""
    return ids


def handout_cells(source: Source) -> list[HandoutCell]:
    """Lists the cells that students get, as grading looks for them."""
    return [
        HandoutCell(c.kind, c.student, c.role, c.question, cell_ids({**c.original, "id": own}), c.tested)
        for own, c in zip(_ids(source), source.cells)
        if c.student is not None
    ]


def notebook(source: Source, solved: bool) -> str:
    """Writes an edition with no outputs. Neither has a hidden test."""
    cells = []
    for own, cell in zip(_ids(source), source.cells):
        if (text := cell.solution if solved and cell.role != "test" else cell.student) is None:
            continue
        metadata = {
            key: value
            for key, value in cell.original.get("metadata", {}).items()
            if key in ("nbgrader", "tags")
        }
        if cell.role in ("test", "check", "locked"):
            metadata |= {"editable": False, "deletable": False}
        made: dict[str, Any] = {"cell_type": cell.kind, "id": own, "metadata": metadata}
        if cell.kind == "code":
            made |= {"execution_count": None, "outputs": []}
        elif shown := {
            n: a
            for n, a in cell.original.get("attachments", {}).items()
            if n.replace(" ", "%20") in text.replace(" ", "%20")
        }:
            made["attachments"] = shown
        cells.append(made | {"source": text.splitlines(keepends=True)})
    whole = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"


def code(source: Source, solved: bool) -> str:
    """Joins an edition's code as a student's is joined. Its cells have the instructor's numbers."""
    steps: list[Step] = []
    for cell in source.cells:
        text = cell.solution if solved else cell.student
        if text and cell.kind == "code" and cell.role != "test":
            steps.append(Cell(cell.number, as_python(text), cell.question if cell.role != "check" else ""))
        steps += cell.tested
    return join_steps(steps)


def marking_texts(source: Source, assignment: Assignment) -> tuple[str, str]:
    """Gives the handout's prose with each written question under its heading, and the model answers."""
    prose = [cell.student for cell in source.cells if cell.kind == "markdown" and cell.student]
    asked = [f"## {assignment.heading(n)}\n\n{_demoted(q.wording)}" for n, q in source.written.items()]
    answers = [f"## {assignment.heading(n)}\n\n{q.model_answer}" for n, q in source.written.items()]
    return "\n\n".join([*asked, "## The notebook's text", *map(_demoted, prose)]) + "\n", "\n\n".join(
        answers
    ) + "\n"


def _demoted(text: str) -> str:
    """Makes headings bold lines, as a heading would end a question's wording."""
    return "\n".join(
        f"**{line.strip('#* ')}**" if line.startswith("#") else line for line in text.split("\n")
    )
