"""After an edit to the checks, only what it can affect runs, and the result is that of a full run."""

import pytest

from autograder.course import Course
from autograder.course.work import Work
from autograder.grading.grader import Grader

WRONG_MEAN = "\ndef mean(X): return X.sum(axis=0) / 17\n"  # right on tall hidden data only
NEEDS_A_CALL = """
_mean, _walk, called = mean, walk, []
def mean(X):
    called.append(1)
    return _mean(X)
def walk(env, steps, rng):
    return _walk(env, steps, rng) * called[0]
"""


@pytest.mark.parametrize(
    ("own", "old", "new", "expected"),
    [
        (WRONG_MEAN, "size=(2, 5)", "size=(17, 5)", {"mean", "spread"}),
        (WRONG_MEAN, "close(student.variance(X),", "close(student.variance(X + 1),", {"spread"}),
        (WRONG_MEAN, "import numpy as np", "import numpy as np\nSHARED = 1", {"mean", "spread", "walk"}),
        (WRONG_MEAN, "import numpy as np", "import numpy as np  # only a comment", set()),
        (NEEDS_A_CALL, "300, rng", "400, rng", {"mean", "spread", "walk"}),
    ],
    ids=["a dependency", "a dependant", "shared code", "a comment", "code with state"],
)
def test_a_regrade_runs_what_an_edit_can_affect(toy_root, graders, right, edit, own, old, new, expected):
    work = Work(graders["best"].code(right + own))
    earlier = graders["best"].grade(work)
    edit(toy_root / "assignments" / "toy" / "test_hidden.py", old, new)
    edited = Course.open(toy_root).assignment("toy")
    with Grader(edited, edited.course.seed) as grader:
        whole, ran, run = grader.grade(work), set(), grader.run
        grader.run = lambda check, *rest: ran.add(check.question) or run(check, *rest)
        assert grader.regrade(work, earlier) == whole
    assert ran == expected
