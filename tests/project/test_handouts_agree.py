"""Every assignment has all four parts, and every handout presents them in one way."""

import re
from collections import Counter
from pathlib import Path

import pytest

from autograder.course import Course

COURSE = Course.open(Path(__file__).parents[2])
each_assignment = pytest.mark.parametrize("assignment", COURSE.assignments(), ids=lambda a: a.id)


def handout(assignment):
    return (assignment.folder / "README.md").read_text(encoding="utf-8")


@each_assignment
def test_it_has_reasoning_questions_a_challenge_and_a_question_on_the_students_own_plot(assignment):
    counts = Counter(question.part for question in assignment.config.questions.values())
    assert counts["reasoning"] in (3, 4)
    assert counts["challenge"] == 1
    assert "my_plot.png" in handout(assignment).partition("## Written questions")[2]
    assert "my_plot.png" in (assignment.folder / "explore.py").read_text(encoding="utf-8")


@each_assignment
def test_questions_are_numbered_and_headed_as_in_the_feedback(assignment):
    headings = re.findall(r"^#+ \d+\. .*", handout(assignment), re.MULTILINE)
    expected = [f"## {assignment.heading(name)}" for name in assignment.config.questions]
    expected += [f"### {assignment.heading(name)}" for name in assignment.config.written]
    assert headings == expected


@each_assignment
def test_the_estimate_is_at_most_eight_hours_and_is_the_sum_of_its_parts(assignment):
    sentence = re.search(r"Expect about .*? written answers", " ".join(handout(assignment).split()))[0]
    total, *parts = map(float, re.findall(r"\d+(?:\.\d+)?", sentence))
    assert len(parts) == 4
    assert total == sum(parts) <= 8


@each_assignment
def test_each_written_question_has_a_rubric(assignment):
    _, *sections = assignment.written_path.read_text(encoding="utf-8").split("\n## ")
    assert [section.split("`")[1] for section in sections] == list(assignment.config.written)
    for section in sections:
        assert len(re.findall(r"^\| \d+ \|", section, re.MULTILINE)) >= 2
