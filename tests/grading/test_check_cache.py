"""Sharing a check's work among the class changes no result."""

import random

import pytest

from autograder.course import Course
from autograder.course.work import Work
from autograder.grading.check_cache import CheckCache
from autograder.grading.grader import Grader

WALK = """
def walk(env, steps, rng):
    total = 0
    for step in range(steps):
        action = rng.integers(env.n_actions)
        if step == {step}:
            {change}
        total += env.step(action)
    return total
"""
CHANGES = [
    "",
    "def mean(X): print('mine'); return X.sum(axis=0)",
    "def mean(X): print('another'); return X.sum(axis=0)",
    "def mean(X): return list(X.mean(axis=0))",
    "def mean(X): return X.mean(axis=0) * (len(X) == 3)",
    "def variance(X): __import__('os')._exit(3)",
    "def variance(X): raise NotImplementedError",
    WALK.format(step=2, change="action = (action + 1) % 3"),
    WALK.format(step=200, change="total += 1"),
    WALK.format(step=200, change="action = 7"),
    WALK.format(step=200, change="return total"),
    WALK.format(step=200, change="__import__('os')._exit(3)"),
]


@pytest.mark.slow
def test_each_result_is_the_one_that_the_student_would_get_alone(graders, grade_source, right):
    alone = {}
    for change in CHANGES:
        graders["best"].check_cache = CheckCache()
        alone[change] = grade_source(right + change)
    for change in random.Random(0).sample(CHANGES * 2, 2 * len(CHANGES)):
        assert grade_source(right + change) == alone[change], change


@pytest.fixture
def grader_with(toy_root):
    graders = []

    def make(check):
        with (toy_root / "assignments" / "toy" / "test_hidden.py").open("a") as file:
            file.write(check)
        graders.append(Grader(Course.open(toy_root).assignment("toy"), "seed"))
        return graders[-1]

    yield make
    graders[0].close()


def test_a_check_computes_once_for_answers_that_agree_while_each_students_code_runs(
    grader_with, right, capsys
):
    grader = grader_with(
        "\ndef test_mean__loud(student):\n    print('ran')\n    close(student.mean(np.ones((5, 1))), [1])\n"
    )
    wrong = "def mean(X): return X.mean(axis=0) + (len(X) == 5)"
    assert [grader.grade(Work(grader.code(right + own))).score for own in ("", "# two")] == [100, 100]
    assert capsys.readouterr().out.count("ran") == 1
    assert grader.grade(Work(grader.code(right + wrong))).score == 90


def test_a_check_with_unseeded_inputs_still_passes_right_answers(grader_with, right):
    grader = grader_with(
        "\ndef test_mean__unseeded(student):\n"
        "    X = np.random.default_rng().normal(size=(4, 2))\n"
        "    close(student.mean(X), X.mean(axis=0))\n"
    )
    answers = ["", "def mean(X): return list(X.mean(axis=0))", "def mean(X): return X.mean(axis=0) + 1e-12"]
    assert [grader.grade(Work(grader.code(right + own))).score for own in answers] == [100] * 3
