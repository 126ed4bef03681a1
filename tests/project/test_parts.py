"""The shipped course, under the `parts` that its settings recommend."""

import re
import zipfile
from pathlib import Path

import pytest

from autograder.course import Course
from autograder.course.stubs import make_stub
from autograder.grading.grader import Grader
from autograder.intake.records import Work

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("parts")
    (root / "grading.yml").write_text(re.sub(r"(?m)^# *parts:", "parts:", (ROOT / "grading.yml").read_text()))
    for folder in ("assignments", "solutions", "data"):
        (root / folder).symlink_to(ROOT / folder)
    return Course.open(root)


@pytest.mark.parametrize("name", Course.open(ROOT).config.assignments)
def test_the_reference_earns_75_a_released_module_50_and_the_stub_nothing(course, name):
    assignment = course.assignment(name)
    expected = {assignment.solution_path.read_text(): 75, make_stub(assignment): 0}
    with zipfile.ZipFile(ROOT / "tests" / "release_1" / "written.zip") as written:
        if (released := f"modules/{name}/right.py") in written.namelist():
            expected[written.read(released).decode()] = 50
    with Grader(assignment, course.seed) as grader:
        scores = [grader.grade(Work(grader.code(source))).score for source in expected]
    assert scores == pytest.approx(list(expected.values()), abs=1e-3)
    assert assignment.max_score == pytest.approx(100)
