"""`init`, `reschedule` and `updates`, with a small course in the place of the release."""

import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from autograder.authoring import stale
from autograder.cli import main
from autograder.course import Course
from autograder.course.suite import read_suite

SECOND = """
  # The second week.
  later:
    title: Later
    points: 10
    due: 2027-03-19   # a date alone
    released: true
    questions:
      mean: {title: The mean, points: 10, functions: [mean]}
"""
YML, HIDDEN, PUBLIC = "grading.yml", "assignments/toy/test_hidden.py", "assignments/toy/test_public.py"


@pytest.fixture
def release(toy_root, edit, monkeypatch):
    edit(toy_root / YML, "    points: 100\n", "    points: 100\n    due: 2027-03-12 23:59\n")
    (toy_root / YML).write_text((toy_root / YML).read_text() + SECOND)
    shutil.copyfile(toy_root / "solutions/toy.py", toy_root / "solutions/later.py")
    (toy_root / "assignments/toy/README.md").write_text("# Toy\n\n<!-- tasks -->\n<!-- /tasks -->\n")
    monkeypatch.setattr(Course, "shipped", lambda: Course.open(toy_root))
    return toy_root


@pytest.fixture
def run(release, tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path / "mine")
    return lambda line: " ".join(CliRunner().invoke(main, line, catch_exceptions=False).output.split())


def test_init_copies_the_chosen_assignments_with_a_fresh_seed(run):
    assert "Put toy in" in run("init . toy")
    course = Course.open(Path())
    assert list(course.config.assignments) == ["toy"] and len(course.seed) == 32
    assert read_suite(course.assignment("toy")).checks and not stale(course.assignment("toy"))
    assert not Path("solutions/later.py").exists()
    assert "already has 'toy'" in run("init . toy")
    assert "Put later in" in run("init .") and Course.open(Path()).seed == course.seed
    run("init ../other toy")
    assert Course.open(Path("../other")).seed != course.seed


def test_init_replaces_nothing(run):
    assert "Did you mean 'toy'" in run("init . tyo")
    Path("solutions").mkdir()
    Path("solutions/toy.py").write_text("mine")
    assert "already exists" in run("init . toy")
    assert [path.name for path in Path().rglob("*") if path.is_file()] == ["toy.py"]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_reschedule_moves_every_date_and_keeps_the_rest_of_the_file(run, line_end):
    assert "Start a course" in run("reschedule 2027-11-05")
    run("init .")
    Path(YML).write_bytes(before := Path(YML).read_bytes().replace(b"\n", line_end))
    said = run("reschedule 2027-11-05")
    assert "Fri 2027-03-19 -> Fri 2027-11-12" in said and "hidden again" in said
    moved = before.replace(b"03-12", b"11-05").replace(b"03-19", b"11-12")
    after, named = re.subn(rb'(?m)^offering: "2027-11-05".*\n', b"", Path(YML).read_bytes())
    assert (after, named) == (moved.replace(b"released: true", b"released: false"), 1)
    assert "5 November 2027" in Path("assignments/toy/README.md").read_text()
    seed = Course.open(Path()).seed
    assert "days of the week" in run("reschedule 2028-01-10 --new-seed")
    assert Course.open(Path()).seed != seed


def test_updates_shows_a_releases_changes_and_never_replaces_an_edit(run, release, edit):
    run("init . toy")
    run("reschedule 2027-11-05")
    edit(Path(HIDDEN), "777", "555")
    assert "up to date" in run("updates")
    edit(release / HIDDEN, "size=(2, 5)", "size=(2, 6)")
    edit(release / PUBLIC, "import numpy as np", "import numpy as np  # new")
    edit(release / YML, "A random walk", "A stroll")
    said = run("updates --diff")
    assert "test_hidden.py: yours differs" in said and "test_public.py: you have not edited it" in said
    assert "+ X = rng.normal(777, 1, size=(2, 6))" in said and "also has later" in said
    assert "# new" not in Path(PUBLIC).read_text()
    assert "merge by hand" in run("updates --take")
    toy = Course.open(Path()).assignment("toy")
    assert (toy.questions["walk"].title, toy.due.month) == ("A stroll", 11)
    assert "# new" in Path(PUBLIC).read_text() and "(555, 1, size=(2, 5))" in Path(HIDDEN).read_text()
    assert "test_hidden.py" in run("updates --merged")
    assert "up to date" in run("updates")


def test_a_course_with_no_record_has_every_difference_kept(run, release, edit):
    run("init . toy")
    shutil.rmtree(".mlcourse")
    edit(release / HIDDEN, "777", "888")
    for _ in range(2):
        assert "test_hidden.py: yours differs" in run("updates --take")
    assert "777" in Path(HIDDEN).read_text()
