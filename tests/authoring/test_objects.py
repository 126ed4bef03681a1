"""Classes, and functions as values: each stays on its own side, and the other holds a handle."""

from collections import namedtuple

import pytest

from autograder.authoring.verify.run import verify
from autograder.checkkit import Failure
from autograder.checkkit.protocol import wire
from autograder.course.stubs import make_stub
from autograder.course.work import Work
from autograder.grading.grader import Grader

CONFIG = """
    points: 100
    limits: {public_seconds: 0.5, hidden_seconds: 0.5}
    questions:
      fit: {title: Fit, points: 20, functions: [Centroid.fit]}
      predict: {title: Predict, points: 20, functions: [Centroid.predict], depends_on: [fit]}
      kernel: {title: Kernel, points: 10, functions: [scaled]}
      apply: {title: Apply, points: 20, functions: [apply, twice], depends_on: [kernel]}
      scale: {title: Scale, points: 10, functions: [Scale]}
      train: {title: Train, points: 10, functions: [shrink], depends_on: [scale]}
      answer: {title: Answer, points: 10, kind: answer, functions: [BEST]}
"""
SOLUTION = """
import numpy as np

class Centroid:
    def fit(self, X, y):
        # BEGIN SOLUTION
        self.means_ = self._means(X, y)
        return self
        # END SOLUTION

    # BEGIN SOLUTION
    def _means(self, X, y):
        return np.array([X[y == k].mean(axis=0) for k in np.unique(y)])
    # END SOLUTION

    def predict(self, Z):
        # BEGIN SOLUTION
        return np.linalg.norm(Z[:, None] - self.means_, axis=2).argmin(axis=1)
        # END SOLUTION

def scaled(c):
    # BEGIN SOLUTION
    return lambda x: c * x
    # END SOLUTION

def apply(f, x):
    # BEGIN SOLUTION
    return f(x)
    # END SOLUTION

def twice(x):
    # BEGIN SOLUTION
    return scaled(2)(x)
    # END SOLUTION

class Scale:
    def __init__(self, w):
        # BEGIN SOLUTION
        self.w = w
        # END SOLUTION

    def parameters(self):
        # BEGIN SOLUTION
        return [self.w]
        # END SOLUTION

def shrink(layers):
    # BEGIN SOLUTION
    for layer in layers:
        for w in layer.parameters():
            w /= 2
    # END SOLUTION

# BEGIN SOLUTION
BEST = "ridge"
# END SOLUTION
"""
PUBLIC = """
    X, y = np.array([[0.0], [2], [10], [14]]), np.array([0, 0, 1, 1])

    def test_fit__means(student):
        model = student.Centroid().fit(X, y)
        close(model.means_, [[1], [12]])
        assert not hasattr(model, "other")

    def test_predict__nearest(student):
        close(student.Centroid().fit(X, y).predict(np.array([[3.0], [9]])), [0, 1])

    def test_kernel__triples(student):
        close(student.scaled(3)(5), 15)

    def test_apply__lambda(student):
        close(student.apply(lambda x: x + 1, 2), 3)
        close(student.apply(student.twice, 4), 8)
        close(student.apply(lambda x: number(student.twice(x)) + 1, 4), 9)

    def test_scale__holds(student):
        close(student.Scale(np.array([3.0])).parameters(), [[3]])

    def test_train__halves(student):
        layer = student.Scale(np.array([3.0]))
        student.shrink([layer])
        close(layer.w, [1.5])

    def test_answer__form(student):
        choice(student.BEST, "ridge", "lasso")
"""
HIDDEN = """
    def test_fit__random(student, reference, rng):
        X, y = rng.normal(size=(9, 2)), np.arange(9) % 3
        close(student.Centroid().fit(X, y).means_, reference.Centroid().fit(X, y).means_)

    def test_predict__random(student, reference, rng):
        X, y = rng.normal(size=(30, 2)), np.arange(30) % 3
        labels = keeps_arguments(student.Centroid().fit(X, y).predict, X)
        close(labels, reference.Centroid().fit(X, y).predict(X))

    def test_kernel__random(student, reference, rng):
        close(reference.apply(student.scaled(c := rng.normal()), 2), 2 * c)

    def test_apply__random(student, reference, rng):
        close(student.apply(reference.scaled(c := rng.normal()), 2), 2 * c)
        close(student.twice(c), 2 * c)
        with pytest.raises(ZeroDivisionError):
            student.apply(lambda x: 1 / x, 0)

    def test_scale__random(student, rng):
        layer = student.Scale(None)
        layer.w = w = rng.normal(size=2)
        close(layer.parameters(), [w])

    def test_train__random(student, rng):
        layers = [student.Scale(w := rng.normal(size=2)), student.Scale(-w)]
        student.shrink(layers)
        close([layer.w for layer in layers], [w / 2, -w / 2])

    def test_answer__right(student):
        equal(choice(student.BEST, "ridge", "lasso"), "ridge")
"""
MISTAKES = """
    @mistake("Centroid.fit", "Your means are tripled.")
    def tripled(self, X, y):
        return Centroid.fit(self, 3 * X, y)

    @mistake("scaled", "You add.")
    def adds(c):
        return lambda x: c + x

    @mistake("Scale.parameters", "You return nothing.")
    def empty(self):
        return []

    @mistake("BEST", "Lasso is sparse.")
    def lasso():
        return "lasso"

    @alternative("BEST")
    def shouted():
        return " RIDGE"
"""


@pytest.fixture(scope="module")
def assignment(write_course):
    return write_course(CONFIG, SOLUTION, PUBLIC, HIDDEN, MISTAKES)


@pytest.fixture(scope="module")
def grade(assignment):
    with Grader(assignment, "seed") as grader:
        assert grader.warm_up() == {}

        def run(*changes):
            source = SOLUTION
            for old, new in zip(changes[::2], changes[1::2]):
                assert old in source
                source = source.replace(old, new, 1)
            return grader.grade(Work(grader.code(source)))

        yield run


def lost(result):
    assert result.status == "graded"
    return [name for name, question in result.questions.items() if question.score < question.max_score]


def test_the_stub_keeps_the_classes_and_drops_the_helper_method(assignment):
    stub = make_stub(assignment)
    assert "_means" not in stub and "BEST = ...  # question answer" in stub
    assert assignment.rules.classes == {"Centroid": ["fit", "predict"], "Scale": ["__init__", "parameters"]}


def test_a_wrong_fit_is_shown_with_its_calls_and_does_not_cost_predict(grade):
    result = grade("self._means(X, y)", "self._means(3 * X, y)")
    assert lost(result) == ["fit"]
    attempt = result.questions["fit"].outcome
    assert attempt.checks[0].call.startswith("import numpy as np\ncentroid = Centroid()\ncentroid.fit(")
    assert attempt.checks[0].call.endswith("\ncentroid.means_  # gave [[3], [36]]")
    assert [hint.text for hint in attempt.hints] == ["Your means are tripled."]


@pytest.mark.parametrize(
    ("old", "new", "question", "words"),
    [
        ("        return self\n", "", "fit", "Is `return self` missing?"),
        (
            "self.means_ = self._m",
            "self.centres = self._m",
            "fit",
            "no attribute called means_. It has: centres",
        ),
        ("self.means_ = self._means(X, y)", "raise NotImplementedError", "fit", "fit is not written yet"),
        ("return lambda x: c * x", "return c", "kernel", "where a function was expected"),
        ("return f(x)", "return f", "apply", "expected a number, got a function"),
        ("return f(x)", "return Centroid()", "apply", "got a Centroid object"),
        ("return scaled(2)(x)", "import os; os._exit(3)", "apply", "ended the Python process"),
        ("return [self.w]", "return [self.w.copy() + 1]", "scale", "expected"),
        ('"ridge"', "...", "answer", "BEST is not answered yet"),
        ('"ridge"', "ridge", "answer", "NameError: name 'ridge' is not defined"),
    ],
)
def test_a_fault_is_named_and_costs_one_question(grade, old, new, question, words):
    result = grade(old, new)
    assert lost(result) == [question]
    assert words in result.questions[question].outcome.checks[0].message


def test_a_class_under_another_name_is_called_a_class(grade):
    result = grade("class Scale", "class Scales")
    assert "has no class called Scale. If Scales is" in result.questions["scale"].outcome.checks[0].message


def test_a_short_answer_may_be_set_again_below_the_stubs_line(grade):
    assert lost(grade('BEST = "ridge"', 'BEST = ...\nBEST = apply(str.lower, "RIDGE")')) == []


def test_a_stand_in_leaves_the_students_own_attributes_in_place(grade):
    wrong_fit = ("self.means_ = self._means(X, y)", "self.means_ = X[:1]; self._ready = True")
    assert lost(grade(*wrong_fit, "return np.linalg", "assert self._ready; return np.linalg")) == ["fit"]


def test_a_stand_in_gives_no_way_to_the_references_other_methods(grade):
    ask = "import gc; server = next(o for o in gc.get_objects() if type(o).__name__ == 'Server')\n        "
    for label in ("stand-in Centroid.predict", "peer #0.predict"):
        cheat = f"{ask}return server._call_out({label!r}, (self, Z), {{}}); np.linalg"
        assert lost(grade("self._means(X, y)", "X", "return np.linalg", cheat)) == ["fit", "predict"]


@pytest.mark.exhaustive
def test_verify_proves_methods_with_mistakes_fakes_and_mutants(assignment):
    narrowed = assignment.narrowed("fit", "predict", "kernel", "answer")
    ((_, found),) = verify([narrowed], seeds=1, jobs=1, answers=True, mutants=False, wrong_on_all_seeds=True)
    assert found.problems == []
    assert found.held["mistakes"] == 3


@pytest.mark.exhaustive
def test_verify_passes_the_whole_assignment(assignment):
    ((_, found),) = verify([assignment], seeds=1, jobs=1, answers=True, mutants=True, wrong_on_all_seeds=True)
    assert found.problems == [], found.problems
    assert found.tried["mutants"] > 15


def test_a_record_cannot_point_numpy_at_memory():
    head = b'{"record":["R",false,["__array_interface__"],[1]]}'
    with pytest.raises(wire.NotData):
        wire.decode(len(head).to_bytes(4, "little") + head)
    with pytest.raises(Failure, match="no field called y. It has: x"):
        _ = wire.decode(wire.encode(namedtuple("P", "x")(1))).y
