"""The shipped course, under the `parts` that its settings recommend."""

import re
import zipfile
from pathlib import Path

import pytest

from autograder.course import Course
from autograder.course.stubs import make_stub
from autograder.course.work import Work
from autograder.grading.grader import Grader

ROOT = Path(__file__).parents[2]
each_assignment = pytest.mark.parametrize("name", Course.open(ROOT).config.assignments)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("parts")
    (root / "grading.yml").write_text(re.sub(r"(?m)^# *parts:", "parts:", (ROOT / "grading.yml").read_text()))
    for folder in ("assignments", "solutions", "data"):
        (root / folder).symlink_to(ROOT / folder)
    return Course.open(root)


def scores(assignment, sources):
    with Grader(assignment, assignment.course.seed) as grader:
        return [round(grader.grade(Work(grader.code(source))).score, 3) for source in sources]


@each_assignment
def test_the_reference_earns_75_before_anything_is_marked(course, name):
    assignment = course.assignment(name)
    assert scores(assignment, [assignment.solution_path.read_text()]) == [75]
    assert assignment.max_score == pytest.approx(100)


@pytest.mark.exhaustive
@each_assignment
def test_a_released_module_earns_50_and_the_stub_nothing(course, name):
    assignment = course.assignment(name)
    expected = {make_stub(assignment): 0}
    with zipfile.ZipFile(ROOT / "tests" / "release_1" / "written.zip") as written:
        if (released := f"modules/{name}/right.py") in written.namelist():
            expected[written.read(released).decode()] = 50
    assert scores(assignment, expected) == list(expected.values())
