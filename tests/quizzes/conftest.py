import pytest

PROBLEMS = """\
from autograder.quizzes import Question, integers, problem, require


@problem("mean", "A mean", ["sum_for_mean"])
def mean(rng):
    x = integers(rng, 1, 30, 4, 1)
    return Question("The mean of $@x$?", "WORKED: $@answer$.", lambda ref: ref.mean(x), locals())


@problem("spread", "A variance", ["deviation"], credit={"n_minus_1": 0.5})
def variance(rng):
    x = integers(rng, 1, 30, 2, 1)
    require(x.std() > 1)  # or two mistakes may give one answer
    return Question("The variance of $@x$?", "WORKED: $@answer$.", lambda ref: ref.variance(x), locals())
"""


@pytest.fixture
def write_problems():
    def write(root, id="toy", old="", new=""):
        assert old in PROBLEMS
        (path := root / "solutions" / "problems" / f"{id}.py").parent.mkdir(exist_ok=True)
        path.write_text(PROBLEMS.replace(old, new) if old else PROBLEMS)

    return write
