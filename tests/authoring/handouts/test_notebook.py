import json

import nbformat
import pytest

from autograder.authoring import build_handout
from autograder.authoring.notebook import execute_notebook


def outputs(notebook):
    return [output for cell in json.loads(notebook)["cells"] for output in cell.get("outputs", [])]


def files_in(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.exhaustive
def test_a_cell_waits_for_its_question_and_follows_edits(started, started_zip):
    files = files_in(started_zip.with_suffix(""))
    notebook = nbformat.reads(files["explore.ipynb"].decode(), as_version=4)
    nbformat.validate(notebook)
    assert outputs(files["explore.ipynb"]) == []
    experiment = notebook.cells[-1].source
    for function in ("column_means(X): return X.mean(0)", "column_variances(X): return X.var(0)"):
        write = f"with open('stats.py', 'a') as file:\n    file.write('def {function}\\n')"
        notebook.cells += [nbformat.v4.new_code_cell(write), nbformat.v4.new_code_cell(experiment)]
    files["explore.ipynb"] = nbformat.writes(notebook).encode()
    first, second, plot = outputs(execute_notebook(started, files))
    assert first["text"] == ["This cell is waiting for question mean: write column_means in stats.py.\n"]
    assert "waiting for question variance" in second["text"][0]
    assert "image/png" in plot["data"]


@pytest.mark.exhaustive
def test_the_solutions_edition_is_solved_executed_and_repeatable(started, unzip, tmp_path):
    archive, again = (build_handout(started, tmp_path / out, solutions=True) for out in "ab")
    assert archive.read_bytes() == again.read_bytes()
    laptop = unzip(archive)
    assert "25 of 25 public points" in laptop.check()
    files = files_in(laptop.folder)
    assert b"SOLUTION" not in files["stats.py"]
    assert ["image/png" in output["data"] for output in outputs(files["explore.ipynb"])] == [True]
    assert b"parabola" in files["answers.html"]
    assert "test_hidden.py" not in files
