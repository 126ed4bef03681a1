"""What tests commonly do with a student's values. Below each test stands an edit that must fail it."""

import importlib.util
import re
from pathlib import Path

import pytest

NO_TORCH = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="PyTorch is not installed")


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", ["plain", "models", pytest.param("torch", marks=NO_TORCH)])
def test_idioms_pass_right_answers_and_fail_wrong_ones(imported, name):
    text = (Path(__file__).parent / "idioms" / f"{name}.txt").read_text()
    course = imported(text)
    assert course.report.faults == []
    if name == "plain":  # where no test leaves its verdict to the student's code
        assert not [note for note in course.report.notes if "student's" in note]
    assert course.lost() == {}
    edits = re.findall(r"(?m)^Wrong: (.*) -> (.*)", text)
    assert course.lost(*edits) == dict.fromkeys(course.assignment.questions, 1)
