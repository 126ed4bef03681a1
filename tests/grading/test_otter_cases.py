"""Otter's cases are what run the checks."""

import subprocess
import sys

import pytest

from autograder.course.suite import read_suite
from autograder.course.work import Work
from autograder.grading import otter_runs
from autograder.grading.grader import Grader
from autograder.grading.otter_files import otter_test_files


def test_a_test_file_shows_each_check_and_calls_it(toy):
    text = otter_test_files(read_suite(toy))["mean"]
    assert "@test_case(name='three rows', points=10.0, hidden=False)" in text
    assert "#     close(student.mean(X), [3, 6])" in text
    assert "checks['test_mean__by_hand'](student)" in text


def test_the_score_is_otters(toy, right, monkeypatch):
    files = otter_test_files(read_suite(toy))
    files["mean"] = files["mean"].replace("points=10.0", "points=3.0")
    monkeypatch.setattr(otter_runs, "otter_test_files", lambda suite: files)
    with Grader(toy, "seed") as grader:
        result, otters = grader.grade_with_otter_results(Work(grader.code(right)))
    assert result.score == otters.total == 93


def test_every_public_case_runs_before_any_hidden_one(graders, right, monkeypatch):
    grader, hidden = graders["best"], []
    run = grader.run
    monkeypatch.setattr(
        grader, "run", lambda check, process: hidden.append(check.hidden) or run(check, process)
    )
    grader.grade(Work(grader.code(right)))
    assert hidden == [False] * 3 + [True] * 4


def test_otter_does_not_count_a_fault_of_the_machine_as_a_failure(graders, right, monkeypatch):
    def full_disk(check, process):
        raise OSError("No space left on device")

    monkeypatch.setattr(graders["best"], "run", full_disk)
    with pytest.raises(OSError, match="No space"):
        graders["best"].grade(Work(graders["best"].code(right)))


@pytest.mark.exhaustive
def test_the_rest_of_otter_is_put_off_and_still_works():
    script = """
import sys
from autograder.grading.otter_runs import _import_test_files
_import_test_files()
assert "pandas" not in sys.modules
import otter.generate, otter.plugins, otter.execute
print(otter.Notebook.__name__)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).stdout.strip() == b"Notebook"
