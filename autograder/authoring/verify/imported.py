"""Advice on an imported notebook's tests. Nothing that it finds is a reason to refuse them."""

import ast
from collections.abc import Iterator

from ...checkkit.protocol.cells import Cell, Step, join_steps, split_steps
from ...checkkit.protocol.statements import bound_names
from ...checkkit.source.plan import NotebookTest
from ...checkkit.trusted.outcome import Outcome
from ...course import Assignment
from ...course.stubs import make_stub, valid_statements
from ...grading.check_runner import CheckRunner
from .findings import Findings

_FAKES = {"All zeros": 0, "All ones": 1}
# These cells go round each question's tests. The first raises if there is nothing to fake.
_DEFINE = """
def _fake_answers(names, fill):
    import copy, numbers, types
    import numpy as np
    right = {name: globals()[name] for name in names if name in globals()}

    def filled(value):
        if isinstance(value, (bool, np.bool_, numbers.Number)):
            return type(value)(fill)
        if type(value) in (list, tuple):
            return type(value)(map(filled, value))
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            return np.full_like(value, fill)
        if type(value) is dict:
            return {key: filled(item) for key, item in value.items()}
        if type(value).__name__ in ("DataFrame", "Series"):
            return value.map(filled)
        if type(value).__name__ == "Tensor":
            return value * 0 + fill
        if isinstance(value, np.polynomial.Polynomial):
            return type(value)(filled(value.coef))
        return value

    def faked(function):
        def call(*args, **kwargs):
            outer = {name: globals().get(name) for name in right}
            globals().update(right)
            try:
                answer = function(*args, **kwargs)
            finally:
                globals().update(outer)
            if filled(answer) is answer and not isinstance(answer, numbers.Number):
                raise TypeError("There is no number in this answer.")
            return filled(answer)
        return call

    fakes = {n: faked(v) if isinstance(v, types.FunctionType) else filled(v) for n, v in right.items()}
    globals().update(fakes, _right_answers=right)
    assert any(fakes[n] is not v and repr(fakes[n]) != repr(v) for n, v in right.items())
"""


def advise(assignment: Assignment) -> Findings:
    """Grades the solution, the blank handout and answers of all zeros or ones, and says what they earn."""
    found = Findings()
    with CheckRunner(assignment, assignment.course.seed) as runner:
        tests = [check.test for group in runner.suite.checks.values() for check in group if check.test]
        right = runner.run_notebook(runner.solution).outcomes
        failed = [test for test in tests if not right[test.name].passed]
        found.claim("reference", not failed)
        found.advice += [f"The solution fails {_named(test)}. Work that fails it is held." for test in failed]
        blank = _passed(tests, runner.run_notebook(runner.code(make_stub(assignment))).outcomes, runner)
        found.claim("stub", not blank)
        found.advice += [f"The blank handout passes {_named(test)}{_worth(test, runner)}." for test in blank]
        passers: dict[str, list[str]] = {}
        for name, fill in _FAKES.items():
            run = runner.run_notebook(runner.code(join_steps(_faked(runner, tests, fill))))
            unfaked = {cell.text.rpartition("# ")[2] for cell in run.process.raised}
            tried = [test for test in tests if test.question not in unfaked and test not in blank]
            passed = _passed(tried, run.outcomes, runner)
            for question in dict.fromkeys(test.question for test in tried):
                found.claim("fakes", all(test.question != question for test in passed))
            for test in passed:
                passers.setdefault(test.name, []).append(name)
        for test in [test for test in tests if test.name in passers]:
            found.advice.append(
                f"{' or '.join(passers[test.name]).capitalize()} passes "
                f"{_named(test)}{_worth(test, runner)}. "
                "Add a value that only a right answer gives."
            )
    if seen := [
        name for name in assignment.questions if not any(t.hidden for t in tests if t.question == name)
    ]:
        found.advice.append(
            f"{len(seen)} of {len(assignment.questions)} questions have only public tests, whose expected "
            "values a student can copy. A hidden test can be neither read nor forged."
        )
    return found


def _passed(
    tests: list[NotebookTest], outcomes: dict[str, Outcome], runner: CheckRunner
) -> list[NotebookTest]:
    """Picks the tests that passed and carry points, or whose whole question passed."""
    lost = {test.question for test in tests if not outcomes[test.name].passed}
    scored = {test.question for test in tests if runner.suite.points[test.name]}
    return [
        test
        for test in tests
        if outcomes[test.name].passed
        and (runner.suite.points[test.name] or test.question not in lost | scored)
    ]


def _named(test: NotebookTest) -> str:
    return f"the {'hidden ' * test.hidden}test in cell {test.cell} ({test.question})"


def _worth(test: NotebookTest, runner: CheckRunner) -> str:
    points = runner.suite.points[test.name]
    return f", which is worth {round(points, 2):g}" if points else ""


def _faked(runner: CheckRunner, tests: list[NotebookTest], fill: int) -> Iterator[Step]:
    """Yields the solution, with what the latest answer cells set faked while each question is tested."""
    given = {ast.dump(statement) for statement in valid_statements(make_stub(runner.assignment))}
    answers: set[str] = set()
    latest: set[str] = set()
    is_tested = False
    yield Cell(0, _DEFINE)
    for step in split_steps(runner.solution.source):
        if isinstance(step, Cell):
            own = [s for s in valid_statements(step.text) if ast.dump(s) not in given]
            if names := {name for statement in own for name in bound_names(statement)}:
                answers |= names
                latest, is_tested = names if is_tested else latest | names, False
            yield step
        else:
            read = {name for test in tests if test.question == step for name in test.variables}
            yield Cell(0, f"_fake_answers({sorted(read & latest or read & answers)}, {fill})  # {step}")
            yield step
            yield Cell(0, "globals().update(_right_answers)")
            is_tested = True
