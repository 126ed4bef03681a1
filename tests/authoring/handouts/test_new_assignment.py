import subprocess
import sys

import pytest

from autograder.authoring import build_handout, refresh, stale
from autograder.authoring.new import new_assignment
from autograder.authoring.sample import leftovers
from autograder.authoring.verify.run import verify
from autograder.course import Course
from autograder.course.model import SHIPPED_SEED
from autograder.errors import CourseError

pytestmark = pytest.mark.slow


@pytest.mark.exhaustive
def test_a_new_course_passes_verify_and_pytest_and_builds(mlcourse, tmp_path):
    mlcourse("new", "ridge", cwd=tmp_path)
    mlcourse("new", "lasso", cwd=tmp_path / "solutions")
    course = Course.open(tmp_path)
    assert [stale(assignment) for assignment in course.assignments()] == [[], []]
    assert course.seed != SHIPPED_SEED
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


@pytest.fixture
def begun(stats):
    """The sample with functions of its own in grading.yml, the reference and the checks."""
    for path in [stats.course.root / "grading.yml", stats.solution_path, *stats.check_paths]:
        path.write_text(path.read_text().replace("column_", "feature_"))
    return Course.open(stats.course.root).assignment("stats")


def findings(assignment):
    return next(verify([assignment], 1, 1, answers=True, mutants=False, wrong_on_all_seeds=True))[1]


def test_the_sample_itself_has_no_leftovers(started):
    assert leftovers(started) == {}


def test_verify_names_every_file_left_from_the_sample_at_once(begun):
    assert [problem.partition(" is still the sample")[0] for problem in findings(begun).problems] == [
        "assignments/stats/README.md",
        "assignments/stats/explore.py",
        "solutions/mistakes/stats.py",
        "solutions/alternatives/stats/plain_loops.py",
        "solutions/written/stats.md",
    ]


def test_one_question_can_be_verified_before_the_handout_is_written(begun):
    for path in [begun.mistakes_path, *begun.alternative_paths]:
        path.unlink()
    found = findings(begun.narrowed("mean"))
    assert (found.problems, found.held["reference"]) == ([], 1)
    assert sum("still the sample" in text for text in found.advice) == 3


def test_no_edition_takes_the_samples_text_to_students(begun, tmp_path):
    with pytest.raises(CourseError, match=r"README.md is still the sample.*\n.*explore.py is still"):
        refresh(begun)
    for path in [begun.folder / "README.md", begun.folder / "explore.py", begun.mistakes_path]:
        path.unlink()
    with pytest.raises(CourseError, match=r"written/stats.md is still the sample"):
        build_handout(begun, tmp_path / "out", solutions=True)


@pytest.mark.parametrize(
    ("file", "old", "new", "advice"),
    [
        (
            "assignments/stats/README.md",
            "## 3. The mean is the best guess (`best_guess`)",
            "",
            "does not ask",
        ),
        (
            "solutions/written/stats.md",
            "`best_guess`: The mean is the best guess",
            "Other",
            "no model answer",
        ),
        ("solutions/written/stats.md", "| 1 | Finding", "| one | Finding", "cannot be read. This row needs"),
    ],
)
def test_verify_says_what_a_marker_would_lack(mlcourse, stats, edit, file, old, new, advice):
    edit(stats.course.root / file, old, new)
    output = mlcourse("verify", "--only-mutants", "--jobs", 1, "--course", stats.course.root).stdout
    (line,) = [line for line in output.splitlines() if line.startswith("Advice")]
    assert advice in line and "'best_guess'" in line
