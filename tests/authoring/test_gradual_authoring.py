"""An assignment that starts small: public checks only, points by check, a plain data file."""

import json
import subprocess
import sys
import textwrap

import pytest

from autograder.course import Course
from autograder.course.stubs import make_stub
from autograder.course.suite import read_suite
from autograder.errors import CourseError
from autograder.grading.grader import Grader
from autograder.grading.versions import course_inputs
from autograder.submissions import read_work

FILES = {
    "grading.yml": """
        course: Small
        seed: a secret of some length
        assignments:
          small:
            title: Small
            points: 12
            questions:
              rows: {title: Rows, points: 2, kind: answer, functions: [rows]}
              pack: {title: Packing, points: 4, functions: [pack]}
              unpack: {title: Unpacking, points: 6, functions: [unpack], depends_on: [pack]}
        """,
    "assignments/conftest.py": "from autograder.course.fixtures import *\n",
    "assignments/small/README.md": "# Small\n",
    "assignments/small/rows.csv": "1\n-2\n3\n",
    "assignments/small/later.txt": "7\n9\n",
    "assignments/small/notes to self.txt": "Nobody reads this.",
    "assignments/small/small_tools.py": """
        import numpy as np

        def load():
            return np.loadtxt("rows.csv")
        """,
    "solutions/small.py": """
        from small_tools import load

        rows = load()
        print("loaded", len(rows))
        # BEGIN SOLUTION
        rows = rows[rows > 0]
        # END SOLUTION

        def pack(x):
            # BEGIN SOLUTION
            return 2 * x + 1
            # END SOLUTION

        def unpack(y):
            # BEGIN SOLUTION
            return (y - 1) * 0.5
            # END SOLUTION

        def forgotten(x):
            # BEGIN SOLUTION
            return -x
            # END SOLUTION
        """,
    "solutions/alternatives/small/other.py": """
        def pack(x):
            return x + x + 1

        def unpack(y):
            return y / 2 - 0.5
        """,
    "assignments/small/test_public.py": """
        from autograder.checkkit import close, points
        from small_tools import load

        ROWS = load()

        def test_rows__positive(student):
            close(student.rows, ROWS[[0, 2]])

        @points(3)
        def test_pack__one(student):
            close(student.pack(1), 3)

        def test_pack__zero(student):
            close(student.pack(0), 1)

        @points(1)
        def test_unpack__three(student):
            close(student.unpack(3), 1)
        """,
    "assignments/small/test_hidden.py": """
        import numpy as np
        from autograder.checkkit import close, points

        @points(2)
        def test_unpack__undoes_pack(student):
            close(student.unpack(student.pack(5.0)), 5)

        def test_unpack__later(student, reference):
            y = np.loadtxt("later.txt")
            close(student.unpack(y), reference.unpack(y))
        """,
}


@pytest.fixture
def root(tmp_path):
    for name, text in FILES.items():
        (tmp_path / "course" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "course" / name).write_text(textwrap.dedent(text).lstrip())
    return tmp_path / "course"


def small(root):
    return Course.open(root).assignment("small")


def test_checks_have_their_own_points_and_share_the_rest(root):
    assert list(read_suite(small(root)).points.values()) == pytest.approx([2, 3, 1, 1, 2, 3])


def test_points_that_do_not_add_up_are_refused_with_the_line(root, edit):
    edit(root / "assignments/small/test_public.py", "@points(3)", "@points(5)")
    with pytest.raises(CourseError, match=r"grading.yml:9: .*@points add up to 5, not 4"):
        read_suite(small(root))


def test_files_are_given_or_private_by_who_names_them_and_an_edit_regrades(root):
    assert (list(small(root).files), list(small(root).private_files)) == (["rows.csv"], ["later.txt"])
    before = course_inputs(small(root), "seed")
    (root / "assignments/small/later.txt").write_text("8\n")
    assert course_inputs(small(root), "seed")["data"] != before["data"]


def test_the_stub_keeps_the_given_line_above_an_answer_of_the_same_name(root):
    assert 'rows = load()\nprint("loaded", len(rows))\nrows = ...' in make_stub(small(root))


def test_a_check_relates_two_functions_and_one_bug_costs_once(root, capsys):
    assignment = small(root)
    source = assignment.solution_path.read_text()
    with Grader(assignment, "seed") as grader:
        assert grader.warm_up() == {}
        (root / "small.py").write_text(source.replace("2 * x + 1", "2 * x + 2"))
        result = grader.grade(read_work({"small.py": root / "small.py"}, assignment))
    assert {name: q.score for name, q in result.questions.items()} == {"rows": 2, "pack": 0, "unpack": 6}
    assert capsys.readouterr().out == ""


def test_a_reference_that_lacks_its_file_is_named_with_the_line_and_the_fix(root, edit):
    edit(root / "solutions/small.py", "rows = load()", 'rows = open("absent.csv")')
    with pytest.raises(CourseError, match=r"(?s)small.py:3: FileNotFoundError.*Put a data file in"):
        Grader(small(root), "seed")


def test_a_notebook_whose_answers_are_all_variables_is_not_flagged(root, edit):
    config = (root / "grading.yml").read_text()
    (root / "grading.yml").write_text(
        config[: config.index("      pack:")].replace("points: 12", "points: 2")
    )
    (root / "work.ipynb").write_text(
        json.dumps({"cells": [{"cell_type": "code", "source": "rows = [1, 3]"}]})
    )
    work = read_work({"work.ipynb": root / "work.ipynb"}, small(root))
    assert work.code and not work.flags


@pytest.mark.exhaustive
def test_from_verify_to_the_students_own_checks(root, mlcourse, tmp_path):
    said = mlcourse("--course", root, "verify", "--jobs", "1").stdout
    assert "'pack' has only public checks" in said and "forgotten is marked as a solution" in said
    assert "loaded" not in said
    subprocess.run([sys.executable, "-m", "pytest", "-q", "assignments"], cwd=root, check=True)
    mlcourse("--course", root, "handout", "--out", tmp_path)
    handout = tmp_path / "small"
    assert [path.name for path in handout.glob("*.csv")] == ["rows.csv"] and not (
        handout / "later.txt"
    ).exists()
    (handout / "small.py").write_text((root / "solutions/small.py").read_text())
    done = subprocess.run([sys.executable, handout / "check.py"], capture_output=True, text=True)
    assert "7 of 7 public points. 5 points are still hidden." in done.stdout, done.stdout + done.stderr
