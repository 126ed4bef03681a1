import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from autograder.authoring.importing.nbgrader_format import read_nbgrader
from autograder.authoring.importing.otter_format import read_otter
from autograder.authoring.importing.run import import_notebook
from autograder.course import Course
from autograder.course.suite import read_suite
from autograder.errors import CourseError

HERE = Path(__file__).parent
SMALL = "--- answer\nx = 1\n--- test one 2\nassert x == 1\n"
QUESTION = "--- raw\n# BEGIN QUESTION\nname: q1\n"
FORMAT_0 = """
--- text
```
BEGIN ASSIGNMENT
generate: {seed: 3}
```
--- text
Set `x`.
```
BEGIN QUESTION
name: q1
points: 3
```
--- code
## Ignore ##
x = 0
--- code
x = 2  # SOLUTION
--- code
## Test ##
x > 0
=>
True
--- code
## Hidden Test ##
x
=>
2
--- text
Why?
```
BEGIN QUESTION
name: q2
manual: true
```
--- text
**SOLUTION:** It is even.
--- text
The end.
--- code
## Hidden Test ##
x == 2
"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("--- code\nx = 1\n", "neither an otter-assign nor an nbgrader"),
        (QUESTION, "Cell 1: this question never ends"),
        (f"{QUESTION}--- raw\n# END TESTS\n", "Cell 2: END TESTS closes nothing"),
        (f"{QUESTION}--- code\n# BEGIN SOLUTION\nx = 1\n", "Cell 2: BEGIN SOLUTION without END"),
        ("--- test one 1\n### BEGIN HIDDEN TESTS\nassert x\n", "Cell 1: BEGIN HIDDEN TESTS is never closed"),
        ("--- test one 1\nassert (\n", "Cell 1, line 1"),
        (
            f"{SMALL}--- code\nimport no_such_library\n",
            "(?s)Cell 3 imports no_such_library.*pip install no_such",
        ),
    ],
)
def test_a_notebook_that_cannot_be_imported_is_refused_and_nothing_is_written(
    tmp_path, notebook, text, message
):
    (tmp_path / "hw.ipynb").write_text(notebook(text))
    with pytest.raises(CourseError, match=message):
        import_notebook(tmp_path, tmp_path / "hw.ipynb", "hw")
    assert os.listdir(tmp_path) == ["hw.ipynb"]


def test_an_assignment_that_is_not_a_notebook_is_never_replaced(toy_root, notebook):
    (toy_root / "hw.ipynb").write_text(notebook(SMALL))
    with pytest.raises(CourseError, match="already has an assignment 'toy'"):
        import_notebook(toy_root, toy_root / "hw.ipynb", "toy")


def test_otters_first_format_is_read_and_nothing_for_staff_is_handed_out(notebook, tmp_path):
    source = read_otter(json.loads(notebook(FORMAT_0))["cells"], tmp_path)
    assert [(t.cell, t.hidden, t.points) for t in source.tests] == [(5, False, 1.5), (6, True, 1.5)]
    assert (source.seed, source.written["q2"].model_answer) == (3, "**SOLUTION:** It is even.")
    assert [cell.student for cell in source.cells if cell.student] == [
        *("Set `x`.", "x = ...", 'grader.check("q1")'),
        *("Why?", "_Type your answer here, replacing this text._", "The end."),
    ]
    assert [number for number, _ in source.notes] == [7, 10]


def test_nbgraders_markers_are_found_in_any_case_and_as_the_course_spells_them(notebook, tmp_path):
    (tmp_path / "nbgrader_config.py").write_text(
        "c.ClearHiddenTests.begin_test_delimeter = 'SECRET ON'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'SECRET OFF'"
    )
    text = "--- test a 1\n# SECRET ON\nassert 5\n# SECRET OFF\n"
    text += "--- test b 1\n#begin hidden tests\nassert 6\n#end hidden tests"
    source = read_nbgrader(json.loads(notebook(text))["cells"], tmp_path)
    assert [cell.student for cell in source.cells] == ["", ""]


@pytest.mark.exhaustive
def test_an_edit_is_noticed_and_the_instructors_settings_are_kept(imported, notebook, mlcourse, edit):
    course = imported(SMALL)
    edit(course.root / "grading.yml", "    points: 2\n", "    points: 2\n    due: 2027-03-12 23:59\n")
    due = Course.open(course.root).assignment("hw").due
    course.path.write_text(notebook(f"{SMALL}--- test two 3\nassert x == 2\n--- test three 1\nassert x < 2"))
    with pytest.raises(CourseError, match="has changed since it was imported"):
        read_suite(Course.open(course.root).assignment("hw"))
    said = mlcourse("handout", cwd=course.root).stdout
    assert "Cell 3: The solution does not pass this test of two" in said
    again = Course.open(course.root).assignment("hw")
    assert (again.due, again.max_score, list(read_suite(again).checks)) == (due, 6, ["one", "two", "three"])
    said = mlcourse("verify", "--jobs", "1", cwd=course.root).stdout
    assert "All zeros passes the test in cell 4 (three), which is worth 1" in said and "cell 2" not in said


@pytest.mark.exhaustive
def test_from_the_handout_through_jupyter_and_check_py_to_grades_and_the_bundle(
    otter, mlcourse, grades, tmp_path
):
    mlcourse("--course", otter.root, "handout", "--out", tmp_path)
    folder, cells = tmp_path / "hw", otter.cells(("centred / x.std()", "centred"))
    (folder / "hw.ipynb").write_text(json.dumps({"cells": cells}))
    code = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    shell = f"import IPython\nfor cell in {code!r}: IPython.InteractiveShell.instance().run_cell(cell)"
    script = shell.replace("%matplotlib inline", "")
    said = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True).stdout
    assert "Q1.a - 1: passed" in said and "scale - 1: passed" in said

    done = subprocess.run(
        [sys.executable, "check.py", "--submit"], cwd=folder, capture_output=True, text=True
    )
    assert "1.5 of 1.5 public points. 5.5 points are still hidden." in done.stdout, done.stdout + done.stderr
    (tmp_path / "class").mkdir()
    handed_in = (folder / "hw-submission.zip").rename(tmp_path / "class" / "ada.zip")
    mlcourse(
        "--course",
        otter.root,
        "grade",
        "hw",
        handed_in.parent,
        "--out",
        tmp_path / "graded" / "hw",
        "--jobs",
        "1",
    )
    assert [grades(tmp_path / "graded" / "hw")["ada"][name] for name in ("q1_a", "scale", "draw")] == [
        "4",
        "0.5",
        "2",
    ]

    mlcourse("--course", otter.root, "bundle", "--out", tmp_path)
    zipfile.ZipFile(tmp_path / "hw-autograder.zip").extractall(tmp_path / "box" / "source")
    zipfile.ZipFile(handed_in).extractall(tmp_path / "box" / "submission")
    variables = os.environ | {"MLCOURSE_PYTHON": sys.executable}
    subprocess.run(["bash", "source/run_autograder"], cwd=tmp_path / "box", env=variables, check=True)
    assert json.loads((tmp_path / "box" / "results" / "results.json").read_text())["score"] == 6.5
