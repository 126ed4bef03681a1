import random

import numpy as np
import pytest

from autograder.checkkit.trusted.outcome import Hint, Outcome
from autograder.policy.results import QuestionOutcome, QuestionResult, Result
from autograder.reports.class_report import distribution
from autograder.reports.item_analysis import ItemAnalysis

STATUS = {"+": "passed", "-": "failed", "h": "failed", "t": "failed", ".": "not started"}


def record(marks, status="graded", group=""):
    """A word for each question and a sign for each check: h fails with a hint, and t runs out of time."""
    questions = {}
    for name, signs in zip("abc", marks.split()):
        checks = [Outcome(f"{name}{i}", "", True, STATUS[s], timed_out=s == "t") for i, s in enumerate(signs)]
        hints = [Hint(f"slip_{name}", name, "")] * ("h" in signs)
        questions[name] = QuestionResult(
            name, signs.count("+"), len(signs), {}, QuestionOutcome(checks, [], hints)
        )
    result = Result(status, questions, [], "confined")
    return "id", group, result


def analyse(records):
    analysis = ItemAnalysis()
    for one in records:
        analysis.add(*one)
    return analysis


def by_ability(size, seed):
    rng = random.Random(seed)
    abilities = [rng.uniform(0.4, 1) for _ in range(size)]
    return [
        " ".join("+++" if rng.random() < p else rng.choice(["---", "+--", "+hh"]) for _ in "abc")
        for p in abilities
    ]


def test_difficulty_and_discrimination_agree_with_numpy():
    marks = by_ability(60, 0)
    scores = np.array([[word.count("+") for word in line.split()] for line in marks])
    question = analyse(map(record, marks)).questions["a"]
    assert question.shares.mean == pytest.approx(scores[:, 0].mean() / 3)
    assert question.shares.discrimination == pytest.approx(
        np.corrcoef(scores[:, 0], scores[:, 1:].sum(1))[0, 1]
    )
    assert question.full_marks == sum(scores[:, 0] == 3)


@pytest.mark.parametrize("marks", [["+ +", "- -"] * 4, ["+ +", "+ -"] * 10, ["+ +", "- +"] * 10])
def test_discrimination_needs_enough_students_who_differ(marks):
    assert analyse(map(record, marks)).questions["a"].shares.discrimination is None


def test_blank_work_is_left_out_and_a_group_counts_once():
    analysis = analyse([record("-"), record(".", "empty"), *[record("+", group="G")] * 3])
    assert (analysis.counted, analysis.questions["a"].shares.mean) == (2, 0.5)


@pytest.mark.parametrize(
    ("counts", "doubt"),
    [
        ({"+h ++": 18, "++ ++": 2}, "Only 2 of 20 pass."),
        ({"+- ++": 8, "++ ++": 12}, "8 of the 20 who pass the question's other checks"),
        ({"+- ++": 6, "++ --": 24}, "Students who do well elsewhere"),
        ({"+t ++": 4, "++ ++": 16}, "4 of 20 run out of time."),
    ],
)
def test_a_suspect_check_is_named_with_its_reason(counts, doubt):
    analysis = analyse(record(marks) for marks, count in counts.items() for _ in range(count))
    check = analysis.questions["a"].checks["a1"]
    assert [found[: len(doubt)] for found in check.doubts] == [doubt]
    assert check in analysis.suspects


@pytest.mark.parametrize(
    "marks",
    [["+h ++"] * 8 + ["++ ++"] * 12, ["++ .."] * 18 + ["++ ++"] * 2, ["+- ++"] * 9]
    + [by_ability(size, seed) for size in (30, 300) for seed in range(3)],
)
def test_known_mistakes_unwritten_code_and_ordinary_classes_raise_no_doubt(marks):
    assert analyse(map(record, marks)).suspects == []


def test_the_commonest_mistake_comes_first():
    mistakes = analyse(map(record, ["h +", "+ h", "+ h"])).mistakes
    assert [(hint.mistake, len(students)) for hint, students in mistakes] == [("slip_b", 2), ("slip_a", 1)]


def test_every_score_falls_in_one_bin():
    assert distribution([0, 9.99, 10, 90, 100, 105], 100).counts == [2, 1, 0, 0, 0, 0, 0, 0, 0, 3]
    assert distribution([0, 10, 20, 30, 100], 100).quartiles == [10, 20, 30]
    assert distribution([7], 100).quartiles == [7, 7, 7]
    assert distribution([], 100) is None
