import pytest

from autograder.authoring.verify.guards import all_guards, each_guard
from autograder.authoring.verify.run import verify
from autograder.course import Course

SOLUTION = "solutions/toy.py"
DOCSTRING = '"""The mean of the rows of X."""'


def guards(root):
    return [guard.label.split(" (")[0] for guard in each_guard(Course.open(root).assignments()[0])]


@pytest.fixture
def with_logarithms(toy_root, edit):
    body = "n = len(X)\n    X /= np.sqrt(n) / 2\n    return np.log2(X) / np.log(2)"
    edit(toy_root / SOLUTION, "return np.sum(X, axis=0) / len(X)", body)
    return toy_root


def test_logarithms_roots_and_denominators_are_guarded_but_plain_numbers_are_not(with_logarithms):
    guarded = {"n", "np.sqrt(n) / 2", "X", "np.log(2)"}
    assert set(guards(with_logarithms)) == {f"+ 1e-8 on {expression}" for expression in guarded}
    together = all_guards(Course.open(with_logarithms).assignments()[0])
    assert "X /= np.sqrt(n + 1e-08) / 2 + 1e-08" in together.source


@pytest.mark.parametrize(
    ("paragraph", "left"), [("Exact: add no guard.", 0), ("Exact: add no guard to\n    `n`.", 2)]
)
def test_a_docstring_can_make_exactness_the_point(with_logarithms, edit, paragraph, left):
    edit(with_logarithms / SOLUTION, DOCSTRING, f'"""The mean.\n\n    {paragraph}\n\n    `X` is data."""')
    assert len(guards(with_logarithms)) == left


@pytest.mark.parametrize(
    ("mutants", "named"),
    [(False, "in every logarithm"), pytest.param(True, "toy.py:9", marks=pytest.mark.exhaustive)],
)
@pytest.mark.exhaustive
def test_a_check_that_refuses_a_guard_is_named(toy_root, edit, mutants, named):
    old = "close(student.mean(X), reference.mean(X))"
    edit(toy_root / "assignments/toy/test_hidden.py", old, old[:-1] + ", rtol=1e-12)")
    ((_, found),) = verify(Course.open(toy_root).assignments(), 1, 1, not mutants, mutants, True)
    (problem,) = found.problems
    assert named in problem and "test_mean__tall" in problem and "Exact:" in problem
