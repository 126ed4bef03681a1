import json

import pytest

from autograder.course import Course
from autograder.course.stubs import make_stub
from autograder.course.work import Work
from autograder.grading.grader import Grader
from autograder.reports.gradescope import results_json

SUM = "\ndef mean(X):\n    return [sum(column) for column in X.T] * np.ones(1)\n"


def scores(result):
    return [question.score for question in result.questions.values()]


def hints(result):
    return [hint.mistake for question in result.questions.values() for hint in question.outcome.hints]


def grade_in(root, source):
    with Grader(Course.open(root).assignment("toy"), "seed") as grader:
        grader.warm_up()
        return grader.grade(Work(grader.code(source)))


def test_a_students_own_spelling_of_a_mistake_is_named(grade_source, right):
    assert hints(grade_source(right + "def variance(X): return list(np.diag(np.cov(X.T)))")) == ["n_minus_1"]


def test_an_unknown_bug_gets_a_near_miss_and_no_name(grade_source, right):
    result = grade_source(right + "def variance(X): return 3 * X.var(axis=0)")
    assert hints(result) == []
    assert "times 3" in result.questions["spread"].outcome.checks[-1].near_miss


@pytest.mark.parametrize("path", ["best", pytest.param("fallback", marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize(
    "broken",
    [SUM, "def mean(X): raise NotImplementedError", "def mean(X):\n    while True: pass", "def mean(:"],
)
def test_one_bug_costs_once(grade_source, right, broken, path):
    result = grade_source(right + broken, path)
    assert scores(result) == [0, 40, 20]
    assert result.questions["spread"].outcome.stand_ins == ["mean"]


def test_two_bugs_are_both_named(grade_source, right):
    second = "def variance(X): return np.sqrt(mean((X - mean(X)) ** 2))"
    assert hints(grade_source(right + SUM + second)) == ["sum_for_mean", "deviation"]


def test_the_next_question_can_be_done_on_the_stub(grade_source, toy):
    source = make_stub(toy) + "def variance(X): return mean(X**2) - mean(X) ** 2"
    assert scores(grade_source(source)) == [0, 40, 0]


def test_carrying_forward_can_be_turned_off(toy_root, edit, right):
    edit(toy_root / "grading.yml", "assignments:", "carry_forward: false\nassignments:")
    result = grade_in(toy_root, right + SUM)
    assert (scores(result), hints(result)) == ([0, 0, 20], ["sum_for_mean"])


def test_a_dropped_question_need_not_be_written(toy_root, edit, right):
    edit(toy_root / "grading.yml", "functions: [mean]", "functions: [mean]\n        dropped: true")
    result = grade_in(toy_root, right + "def mean(X): raise NotImplementedError")
    assert (list(result.questions), result.score, result.max_score) == (["spread", "walk"], 60, 60)


def test_a_stand_in_shows_neither_its_code_nor_its_answers(grade_source, right):
    spy = """
def mean(X): return None
def variance(X):
    import inspect
    try:
        mean(None)
    except TypeError as error:
        print(error, inspect.getclosurevars(mean), mean.__code__.co_names)
    raise ValueError(mean(np.array([424242.0, 424244.0])))
"""
    result = grade_source(right + spy)
    assert "424243" not in json.dumps(results_json(Work(None), result, 0, released=False, held=False))
    assert "np.sum(X" not in repr(result)
    assert result.questions["mean"].score == 0


def test_nothing_hidden_shows_before_release(grade_source, right):
    leak = """
seen = []
def mean(X):
    seen.append(X); print(seen); open("kept", "a").write(str(X))
    raise ValueError(seen, open("kept").read())
def variance(X):
    raise ValueError(seen, open("kept").read())
"""
    result = grade_source(right + leak)
    visible = [
        t
        for t in results_json(Work(None), result, 0, False, held=True)["tests"]
        if t["visibility"] == "visible"
    ]
    for text in (json.dumps(visible), json.dumps(results_json(Work(None), result, 0, False, held=False))):
        assert "SECRET" not in text and "777." not in text and "776." not in text
    assert "SECRET" in json.dumps(results_json(Work(None), result, 0, released=True, held=False))


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("assignments/toy/test_hidden.py", "reference.variance(X)", "reference.variance(Y)"),
        ("assignments/toy/test_hidden.py", "reference.variance(X)", "reference.variance(X) + 1"),
        ("assignments/toy/test_hidden.py", "close(student.variance(X), reference.variance(X))", "pass"),
        ("solutions/toy.py", "return mean((X", "assert len(X) < 9\n    return mean((X"),
    ],
)
def test_a_faulty_check_or_reference_is_a_grader_error(toy_root, edit, right, file, old, new):
    edit(toy_root / file, old, new)
    assert grade_in(toy_root, right).status == "grader error"


def test_a_fault_in_describing_an_answer_is_a_grader_error(grade_source, right, monkeypatch):
    monkeypatch.setattr("autograder.checkkit.trusted.runner.summarise", lambda *answer: 1 / 0)
    result = grade_source(right + "def variance(X): return 3.25 * X.var(axis=0)")
    assert (result.status, scores(result)) == ("grader error", [40, 0, 20])


def test_a_stand_in_takes_the_lists_that_the_students_own_function_took(toy_root, edit, right):
    edit(toy_root / "solutions" / "toy.py", "np.sum(X, axis=0)", "X.sum(axis=0)")
    own = """
def mean(X): return [sum(column) for column in zip(*X)]
def variance(X): return mean(((X - mean(X.tolist())) ** 2).tolist())
"""
    assert scores(grade_in(toy_root, right + own)) == [0, 40, 20]


def test_a_hint_that_only_hidden_checks_draw_waits_for_release(toy_root, right):
    with (toy_root / "solutions" / "mistakes" / "toy.py").open("a") as file:
        file.write(
            '\n@mistake("mean", "ONLY three rows count.")\ndef three(X):\n    return X[:3].mean(axis=0)\n'
        )
    result = grade_in(toy_root, right + "def mean(X): return X[:3].mean(axis=0)")
    before, after = (results_json(Work(None), result, 0, released, held=False) for released in (False, True))
    assert "ONLY" not in json.dumps(before)
    assert "ONLY" in json.dumps(after)


def test_hidden_inputs_follow_the_seed_and_public_ones_do_not(toy, right):
    def calls(seed):
        grader.reseed(seed)
        result = grader.grade(Work(grader.code(right + "def mean(X): return None")))
        return [outcome.call for outcome in result.questions["mean"].outcome.checks]

    with Grader(toy, "") as grader:
        first, second, again = calls("spring"), calls("autumn"), calls("spring")
    assert first == again
    assert [mine == other for mine, other in zip(first, second)] == [True, False, False]


def test_a_stand_ins_error_crosses_without_the_references_line(grade_source, right):
    spy = """
def mean(X): return None
def variance(X):
    import sys
    seen = []
    sys.setprofile(lambda frame, event, value: seen.append(value) if event == "return" else None)
    try:
        mean(None)
    except TypeError:
        sys.setprofile(None)
    texts = [value for value in seen if isinstance(value, bytes)]
    assert any(b"TypeError" in text for text in texts)
    return X.var(axis=0) + any(b"np.sum(X" in text for text in texts)
"""
    assert scores(grade_source(right + spy)) == [0, 40, 20]
