"""Writes small notebooks from text, in which a line `--- KIND [POINTS]` starts each cell."""

import json
import re
from pathlib import Path

import pytest

from autograder.authoring.importing.run import import_notebook
from autograder.grading.grader import Grader
from autograder.submissions import read_work

HERE = Path(__file__).parent
_NBGRADER = {
    "answer": {"solution": True},
    "test": {"grade": True, "locked": True},
    "locked": {"locked": True},
    "manual": {"grade": True, "solution": True},
    "essay": {"grade": True, "solution": True},
    "task": {"task": True},
}


def _notebook(text):
    """A code cell's saved output follows a line `=>`."""
    cells = []
    for kind, words, body in re.findall(r"(?ms)^--- (\w+)([^\n]*)\n(.*?)(?=^--- |\Z)", text):
        source, _, output = body.rstrip("\n").partition("\n=>\n")
        cell_type = {"text": "markdown", "essay": "markdown", "task": "markdown", "raw": "raw"}.get(
            kind, "code"
        )
        cell = {"cell_type": cell_type, "id": f"c{len(cells)}", "metadata": {}, "source": source}
        if kind in _NBGRADER:
            name, points = [*words.split(), "0", "0"][:2] if words else (f"cell{len(cells)}", "0")
            cell["metadata"]["nbgrader"] = _NBGRADER[kind] | {"grade_id": name, "points": float(points)}
        if cell_type == "code":
            saved = {"output_type": "stream", "name": "stdout", "text": output}
            cell |= {"execution_count": None, "outputs": [saved] if output else []}
        cells.append(cell)
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


class Imported:
    """An imported notebook with a warm grader, and ways to make a student's copy of it."""

    def __init__(self, root, text, files):
        self.root, self.path = root, root / "source" / "hw.ipynb"
        for name, content in ({"hw.ipynb": _notebook(text)} | files).items():
            (self.path.parent / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path.parent / name).write_text(content)
        self.report = import_notebook(root, self.path, "hw")
        self.assignment = self.report.assignment
        self._grader = None

    @property
    def grader(self):
        self._grader = self._grader or Grader(self.assignment, self.assignment.course.seed)
        return self._grader

    def cells(self, *edits, solved=True):
        """The cells of the solution or of the handout, with each (old, new) text replaced."""
        text = (self.assignment.folder / ("solution" if solved else "") / "hw.ipynb").read_text()
        cells = [cell | {"source": "".join(cell["source"])} for cell in json.loads(text)["cells"]]
        for old, new in edits:
            cell = next(cell for cell in cells if old in cell["source"])
            cell["source"] = cell["source"].replace(old, new)
        return cells

    def work(self, cells, name="hw.ipynb"):
        (path := self.root / "handed-in").write_text(json.dumps({"cells": cells, "nbformat": 4}))
        return read_work({name: path}, self.assignment)

    def grade(self, *edits, cells=None, search=False):
        return self.grader.grade(self.work(cells or self.cells(*edits)), search)

    def lost(self, *edits, cells=None):
        """The points lost, by question."""
        questions = self.grade(*edits, cells=cells).questions
        return {name: q.max_score - q.score for name, q in questions.items() if q.score < q.max_score}


@pytest.fixture(scope="session")
def notebook():
    return _notebook


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    made = []

    def make(text, files=None):
        made.append(Imported(tmp_path_factory.mktemp("course"), text, files or {}))
        return made[-1]

    yield make
    for one in made:
        if one._grader:
            one._grader.close()


@pytest.fixture(scope="session")
def otter(imported):
    files = {
        "data/heights.csv": "150\n160\n200\n",
        "held_out.txt": "170.0",
        "figure.png": "png",
        "key.txt": "b",
    }
    return imported((HERE / "otter.txt").read_text(), files)


@pytest.fixture(scope="session")
def nbgrader(imported):
    return imported((HERE / "nbgrader.txt").read_text(), {"tools.py": "def double(x):\n    return 2 * x\n"})
