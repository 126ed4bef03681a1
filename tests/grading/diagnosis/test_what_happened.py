"""What is shown of a failure gives the same result when it is run, and each remark is of what was seen."""

import ast

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from autograder.checkkit import Remote, close, equal, number
from autograder.checkkit.protocol.calls import Call
from autograder.checkkit.trusted.pasting import as_python
from autograder.checkkit.trusted.runner import Check
from autograder.checkkit.trusted.steps import Step
from autograder.course.work import Work
from autograder.grading.public_run import grade_public
from autograder.policy.disclosure import disclose

COUNTER = """
class Scale:
    def __init__(self, start):
        self.top = start
    def fit(self, X):
        self.top = self.top + X
        return self.top > 5
def position(renamed, lent):
    return lent(renamed) if callable(lent) else lent.pay(renamed) + lent.pay(1)
def scatter(X, rng=None):
    return rng.normal() if rng else X * 2 + (X == 3)
"""


def pasted(source, text):
    """Runs `text` after `source`, as at a prompt, and returns the value of its last line."""
    namespace = {}
    *setup, last = ast.parse(f"{source}\n{text}").body
    exec(compile(ast.Module(setup, []), "pasted", "exec"), namespace)
    return eval(ast.unparse(last), namespace)


@pytest.fixture
def failure(hw_grader):
    def run(question, body, **fixtures):
        check = Check(f"test_{question}__x", "", False, body, ["student", *fixtures])
        with hw_grader.process(hw_grader.code(COUNTER)) as process:
            outcome = hw_grader.run(check, process)
        assert outcome.status == "failed", outcome.message
        return outcome

    return run


def in_one_list(student):
    equal([student.scatter(k) for k in (1, 3, 5)], [2, 6, 10])


def compared_later(student):
    first, second = student.scatter(np.array([3])), student.scatter(np.array([4]))
    equal(second, [8])
    equal(first, [6])


def after_a_conversion(student):
    for k in (1, 3, 5):
        equal(number(student.scatter(k)) + 0.5, 2 * k + 0.5)


def by_assertion(student):
    for k in (1, 3, 5):
        assert student.scatter(k) == 2 * k


@pytest.mark.parametrize("body", [in_one_list, compared_later, after_a_conversion, by_assertion])
def test_the_call_shown_is_the_one_that_failed(failure, body):
    shown = failure("scatter", body).call
    assert shown.count("scatter(") == 1 and pasted(COUNTER, shown) == 7


def test_an_object_is_shown_with_its_constructor_and_every_step(failure):
    def body(student):
        other, scale = student.Scale(100), student.Scale(2)
        other.fit(1)
        scale.top = 1
        equal([scale.fit(x) for x in (1, 1, 1, 1, 1, 1)], [0] * 6)

    shown = failure("scale", body).call
    assert "Scale(" in shown and "100" not in shown and shown.count(".fit(1)") == 5
    assert pasted(COUNTER, shown) is True


def test_what_the_check_lent_is_shown(failure):
    class Till:
        total = 0

        def pay(self, amount):
            self.total += amount
            return self.total

    with_object = failure("position", lambda student: equal(student.position(4, Remote(Till(), "pay")), 0))
    assert pasted(COUNTER, with_object.call) == 9

    def body(student):
        equal(student.position(4.0, lambda x: np.sqrt(x) + 1), 0)

    assert "lambda x: np.sqrt(x) + 1" in (shown := failure("position", body).call)
    assert pasted(COUNTER, shown) == 3


def test_a_generator_is_shown_as_it_was_sent(failure):
    outcome = failure("scatter", lambda student, rng: close(student.scatter(0, rng), 99), rng=None)
    assert pasted(COUNTER, outcome.call) == pytest.approx(outcome.evidence.numbers[0])


def test_a_long_call_is_summed_up_and_kept_whole(failure):
    X = np.random.default_rng(0).normal(size=(30, 4))
    outcome = failure("scatter", lambda student: close(student.scatter(X), X))
    assert "X = ...  # shape (30, 4), starting" in outcome.call
    assert (pasted(COUNTER, outcome.script) == 2 * X).all()


@pytest.mark.parametrize(
    "value",
    [
        np.array([[0.1, np.inf], [np.nan, -0.0]]),
        np.zeros((0, 3), dtype=int),
        np.full((5, 5), 7, dtype=np.uint8),
        np.array([True, False]),
        np.float32(0.1),
        (2**1000,),
        {"it's": [None, 1e-300, "a\nb"]},
        pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}, index=[5, 7]),
        pd.Series([1.5, 2.5], name="s"),
        scipy.sparse.csr_matrix(np.eye(2)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_come_back_as_they_were(value):
    shown, complete = as_python([Step(Call("same", (value,)))], {"same": ["same"]})
    again = pasted("def same(x): return x", shown)
    assert shown == complete and type(again) is type(value)
    assert (repr(again), getattr(again, "dtype", None)) == (repr(value), getattr(value, "dtype", None))


@pytest.fixture
def early(examine, monkeypatch):
    """Gives what a student reads about one question before release, and the lines marked as bugs."""
    monkeypatch.setattr("autograder.grading.diagnosis.search.LineSearch.find", lambda *arguments: [])

    def run(question, text):
        _, result, lines = examine(text)
        return next(shown for shown in disclose(result, False) if shown.id == question), lines

    return run


@pytest.mark.exhaustive
def test_an_endless_loop_gets_its_line_before_release(early):
    shown, (line,) = early("position", """
        def position(x, items):
            for warm_up in range(20):
                pass
            while x > 0:  # bug
                for item in items:
                    total = item
        """)  # fmt: skip
    assert f"still going round the loop on line {line} (while x > 0:)" in shown.leads[0]


@pytest.mark.parametrize(
    "body",
    [
        "if x > 99:\n        return 0\n    count = 2  # bug",
        "return helper(x) + 1\ndef helper(x):\n    x += 1  # bug",
    ],
)
def test_a_missing_return_gets_its_line_before_release(early, body):
    shown, (line,) = early("position", f"def position(x, items):\n    {body}")
    assert (
        f"gave None, as it reached no return. The last line that it ran was line {line} (" in shown.leads[0]
    )


def test_the_sites_first_feedback_has_the_line_too(hw_grader, hw_source):
    source, (line,) = hw_source("def position(x, items):\n    count = 2  # bug\n")
    shown = disclose(grade_public(hw_grader, Work(hw_grader.code(source))), released=False)[2]
    assert f"line {line} (count = 2)" in shown.leads[0]


def test_a_product_is_no_broadcast_and_the_function_is_named(early):
    shown, (line,) = early("spread", """
        def spread(X):  # bug
            Phi, y, w = X[:, :1], X[:, 1], np.ones(1)
            return np.sum((y - Phi @ w) ** 2) / (len(y) - 1)
        """)  # fmt: skip
    assert shown.leads == [f"Look at spread (line {line}), which the failed checks called."]


def test_a_line_that_ran_in_a_thread_is_not_said_never_to_have_run(early):
    shown, _ = early("position", """
        import threading
        def note(found, really):
            if really:
                found.append(len(found) + 5)
                found.append(0)
        def position(x, items):
            note(found := [], False)
            thread = threading.Thread(target=note, args=(found, True))
            thread.start(), thread.join()
            return found[0]
        """)  # fmt: skip
    assert "never ran" not in " ".join(shown.leads)


def test_steps_on_an_object_are_shrunk_and_run(early, hw_source):
    text = "class Scale:\n    def fit(self, X):\n        self.top = X.min(axis=0)\n        return self\n"
    shown, _ = early("scale", text)
    assert "scale.fit(np.array([[1.0], [4.0]]))" in shown.small_case
    assert "# Your code gives [1].\n# The reference gives [4]." in shown.small_case
    assert pasted(hw_source(text)[0], shown.small_case) == [1]


@pytest.mark.exhaustive
def test_the_function_that_fills_the_disk_is_the_one_blamed(hw_grader, hw_source):
    source, _ = hw_source("""
        def position(x, items):
            for name in range(201):
                open(str(name), "w").close()
            return sum(item < x for item in items)
        """)
    questions = hw_grader.grade(Work(hw_grader.code(source))).questions
    assert {o.message for o in questions["position"].outcome.checks} == {"position wrote too much to disk."}
    assert [q.score for q in questions.values()] == [10, 10, 0, 10]
