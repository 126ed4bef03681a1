"""A course of one assignment, `hw`, with an alternative and no mistakes file."""

from textwrap import dedent

import pytest

from autograder.course import Course
from autograder.course.work import Work
from autograder.grading.grader import Grader

SOLUTION = '''
import numpy as np

def scatter(X):
    """X: (N, D), with N >= 2. Returns (D, D)."""
    # BEGIN SOLUTION
    centred = X - X.mean(axis=0)
    return centred.T @ centred / len(X)
    # END SOLUTION

def spread(X):
    """The total variance."""
    # BEGIN SOLUTION
    return np.trace(scatter(X))
    # END SOLUTION

def position(x, items):
    """Where x belongs in the ascending list."""
    # BEGIN SOLUTION
    return sum(item < x for item in items)
    # END SOLUTION

class Scale:
    def fit(self, X):
        # BEGIN SOLUTION
        self.top = np.abs(X).max(axis=0)
        return self
        # END SOLUTION
'''
FILES = {
    "grading.yml": """
        course: C
        seed: test-seed
        limits: {public_seconds: 0.3, hidden_seconds: 1}
        assignments:
          hw:
            title: HW
            points: 40
            questions:
              scatter: {title: Scatter, points: 10, functions: [scatter]}
              spread: {title: Spread, points: 10, functions: [spread], depends_on: [scatter]}
              position: {title: Position, points: 10, functions: [position]}
              scale: {title: Scale, points: 10, functions: [Scale.fit]}
        """,
    "solutions/hw.py": SOLUTION,
    "solutions/alternatives/hw/other.py": SOLUTION.replace("centred.T @ centred", "centred.T.dot(X)"),
    "assignments/hw/README.md": "# HW\n",
    "assignments/hw/test_public.py": """
        import numpy as np
        from autograder.checkkit import close, equal, keeps_arguments

        X = np.array([[1.0, 2.0], [4.0, 2.0], [7.0, 8.0]])

        def test_scatter__by_hand(student):
            close(keeps_arguments(student.scatter, X), [[6, 6], [6, 8]])

        def test_spread__by_hand(student):
            close(student.spread(X), 14)

        def test_position__middle(student):
            equal(student.position(4, [1, 3, 5, 7]), 2)

        def test_scale__by_hand(student):
            close(student.Scale().fit(X).top, [7, 8])
        """,
    "assignments/hw/test_hidden.py": """
        from autograder.checkkit import close, equal

        def test_scatter__tall(student, reference, rng):
            X = rng.normal(777, 3, size=(30, 4))
            close(student.scatter(X), reference.scatter(X))

        def test_scatter__wide(student, reference, rng):
            X = rng.normal(777, 3, size=(4, 9))
            close(student.scatter(X), reference.scatter(X))

        def test_spread__tall(student, reference, rng):
            X = rng.normal(777, 3, size=(30, 4))
            close(student.spread(X), reference.spread(X))

        def test_position__tie(student):
            equal(student.position(777, [1, 3, 777, 778, 779]), 2)

        def test_position__ends(student):
            equal(student.position(777, [1, 3]), 2)
            equal(student.position(0, [1, 3]), 0)

        def test_position__empty(student):
            equal(student.position(777, []), 0)

        def test_scale__signs(student, reference, rng):
            X = rng.normal(-1, 1, size=(9, 3))
            close(student.Scale().fit(X).top, reference.Scale().fit(X).top)
        """,
}


def _write(root):
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(dedent(text))
    return Course.open(root).assignment("hw")


@pytest.fixture
def own_hw(tmp_path):
    """A copy of the assignment, to edit."""
    return _write(tmp_path / "course")


@pytest.fixture(scope="package")
def hw_grader(tmp_path_factory):
    assignment = _write(tmp_path_factory.mktemp("hw"))
    with Grader(assignment, assignment.course.seed) as grader:
        yield grader


@pytest.fixture(scope="package")
def hw_source():
    """Makes a right module with some definitions replaced, and lists its lines that are marked as bugs."""

    def make(text):
        source = SOLUTION + dedent(text)
        bugs = [number for number, line in enumerate(source.split("\n"), 1) if "# bug" in line]
        return source.replace("  # bug", ""), bugs

    return make


@pytest.fixture(scope="package")
def examine(hw_grader, hw_source):
    """Grades and searches such a module. Returns the work, the result and the marked lines."""

    def run(text):
        source, bugs = hw_source(text)
        work = Work(hw_grader.code(source))
        result = hw_grader.grade(work, search=True)
        assert not "".join(question.outcome.diagnosis.fault for question in result.questions.values())
        return work, result, bugs

    return run
