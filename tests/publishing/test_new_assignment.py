import subprocess
import sys

import pytest

from autograder.course import Course
from autograder.errors import CourseError
from autograder.publishing import stale
from autograder.publishing.new import new_assignment


@pytest.mark.exhaustive
def test_a_new_course_passes_verify_and_pytest_and_builds(mlcourse, tmp_path):
    mlcourse("new", "ridge", cwd=tmp_path)
    mlcourse("new", "lasso", cwd=tmp_path / "solutions")
    course = Course.open(tmp_path)
    assert [stale(assignment) for assignment in course.assignments()] == [[], []]
    assert not course.seed_warnings()
    assert "lasso: nothing to fix" in mlcourse("verify", "lasso", cwd=tmp_path).stdout
    checks = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert "8 passed" in checks.stdout
    mlcourse("handout", "ridge", cwd=tmp_path)
    assert (tmp_path / "handouts" / "ridge" / "figures" / "shrinking.png").is_file()


@pytest.mark.exhaustive
def test_an_existing_course_keeps_its_text(toy_root):
    config = toy_root / "grading.yml"
    before, tail = config.read_text(), "\n# Our policy.\nlate: {grace_minutes: 5}\n"
    config.write_text(before + tail)
    new_assignment(toy_root, "no")  # YAML would read this id as false
    assert config.read_text().startswith(before)
    assert config.read_text().endswith(tail)
    assert list(Course.open(toy_root).config.assignments) == ["toy", "no"]


@pytest.mark.parametrize("name", ["toy", "random", "numpy", "check", "class", "Week-1", "../up", "mine"])
def test_a_bad_or_taken_id_writes_nothing(name, toy_root):
    (toy_root / "solutions" / "mine.py").write_text("# work in progress")
    before = {path: path.read_bytes() for path in toy_root.rglob("*") if path.is_file()}
    with pytest.raises(CourseError, match=name):
        new_assignment(toy_root, name)
    assert {path: path.read_bytes() for path in toy_root.rglob("*") if path.is_file()} == before
