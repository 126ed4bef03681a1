"""The course's versions reach the handout, the laptop, the grader and the bundle."""

import os
import re
import zipfile
from pathlib import Path

import pytest

from autograder.bundle import build
from autograder.checkkit.protocol.versions import installed
from autograder.course import Course
from autograder.course.versions import DEFAULT_VERSIONS
from autograder.errors import CourseError
from benchmarks.habits import Habit, Roads, read_habits


@pytest.fixture
def with_versions(toy_root, edit):
    def state(text):
        edit(toy_root / "grading.yml", "assignments:", f"versions: {text}\nassignments:")
        return Course.open(toy_root)

    return state


def test_the_defaults_are_the_bundles_tested_pins():
    pins = (Path(build.__file__).parent / "scripts" / "requirements.txt").read_text().split()
    assert all(f"{name}=={DEFAULT_VERSIONS[name]}" in pins for name in ("numpy", "scipy"))


@pytest.mark.parametrize("text", ["{python: 3.9}", "{python: 3.12.1}", "{numpy: latest}"])
def test_a_version_that_is_none_is_refused(with_versions, text):
    with pytest.raises(CourseError, match="and not"):
        with_versions(text)


def test_the_laptop_names_other_versions_and_deprecated_lines(with_versions):
    body = "import warnings\nwarnings.warn('going', DeprecationWarning)"
    habit = Habit("old", "toy", top="import warnings; warnings.simplefilter('ignore')", inside={"mean": body})
    with Roads(with_versions("{numpy: 9.1.2}")) as roads:
        journey = roads.travel(habit)
    assert f"numpy {installed('numpy')} (not 9.1.2)" in journey.laptop
    assert "toy.py, line 10: DeprecationWarning: going" in journey.laptop
    assert journey.result.score == 100 and "going" not in repr(journey.result)


@pytest.mark.exhaustive
def test_grade_warns_and_the_bundle_installs_them(with_versions, toy_root, right, tmp_path, mlcourse):
    toy = with_versions('{python: "3.19", numpy: "9.1"}').assignment("toy")
    (tmp_path / "toy.py").write_text(right)
    done = mlcourse("grade", "toy", tmp_path / "toy.py", "--out", tmp_path / "out", cwd=toy_root)
    assert re.search(r"\(not\s+3\.19\),\s+numpy", done.stdout + done.stderr)
    with zipfile.ZipFile(build.build_bundle(toy, tmp_path)) as bundle:
        assert re.findall("(?m)^numpy.*", bundle.read("requirements.txt").decode()) == ["numpy==9.1.*"]
        assert b"minor=19\n" in bundle.read("setup.sh")


@pytest.mark.skipif("MLCOURSE_LAPTOP_PYTHON" not in os.environ, reason="needs Python 3.13 with numpy 2.1")
def test_a_laptop_with_a_later_python_and_an_earlier_numpy():
    habits = {habit.name: habit for habit in read_habits(Path(__file__).with_name("course.toml"))}
    with Roads(Course.open(Path(__file__).parents[2]), os.environ["MLCOURSE_LAPTOP_PYTHON"]) as roads:
        syntax = roads.travel(habits["f_string_from_a_later_python"])
        deprecated = roads.travel(habits["array_put_in_one_cell"])
    assert (syntax.surprises, syntax.disagreements) == ([], [])
    assert "Python 3.13 (not 3.11), numpy 2.1" in deprecated.laptop
    assert "DeprecationWarning: Conversion of an array" in deprecated.laptop
