"""The assignments that ship."""

import doctest
import hashlib
import re
from operator import attrgetter
from pathlib import Path

import pytest

from autograder.authoring import stale
from autograder.checkkit.trusted.runner import run_file
from autograder.course import Course
from autograder.course.variants import read_variants

ROOT = Path(__file__).parents[2]
COURSE = Course.open(ROOT)
each_assignment = pytest.mark.parametrize("assignment", COURSE.assignments(), ids=lambda a: a.id)


def test_the_course_is_whole():
    calendar = ["pac", "linear", "svm", "trees", "em", "mlp", "pca", "als", "qlearning", "lfr"]
    assert list(COURSE.config.assignments) == calendar
    dates = [assignment.due for assignment in COURSE.assignments()]
    assert dates == sorted(set(dates))


@each_assignment
def test_an_assignment_has_all_its_parts(assignment):
    assert assignment.max_score == 100
    assert 6 <= len(assignment.questions) <= 9
    assert len(assignment.config.written) in (3, 4)
    assert len(assignment.alternative_paths) >= 3
    assert len([variant for variant in read_variants(assignment) if variant.hint]) >= 12
    for name in assignment.config.written:
        assert name in assignment.written_path.read_text()
        assert name in (assignment.folder / "README.md").read_text()
    assert stale(assignment) == []


@each_assignment
def test_every_docstring_has_an_example_that_holds(assignment):
    module = run_file(assignment.solution_path)
    assert [name for name in assignment.functions if ">>>" not in attrgetter(name)(module).__doc__] == []
    assert doctest.testmod(module, optionflags=doctest.NORMALIZE_WHITESPACE).failed == 0


@each_assignment
@pytest.mark.exhaustive
def test_verify_finds_nothing_to_fix(assignment, mlcourse):
    said = mlcourse("verify", assignment.id, "--seeds", 3, "--right-only", "--jobs", 1, cwd=ROOT).stdout
    print(said)
    assert re.search(rf"^\| {assignment.id} +\| 3/3 .*\| ok +\|$", said, re.MULTILINE)


def test_the_data_matches_its_checksums():
    credits = (ROOT / "data" / "README.md").read_text()
    paths = {path for assignment in COURSE.assignments() for path in assignment.data_paths}
    assert paths == set((ROOT / "data").glob("*.gz"))
    for path in paths:
        assert f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}" in credits
