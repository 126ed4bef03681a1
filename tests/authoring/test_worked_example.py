from pathlib import Path

import pytest

from autograder.course import Course
from autograder.publishing import stale
from autograder.verify.run import verify


@pytest.fixture
def bayes():
    return Course.open(Path(__file__).parents[2] / "docs" / "example").assignment("bayes")


def test_its_generated_files_are_fresh(bayes):
    assert stale(bayes) == []


@pytest.mark.exhaustive
def test_it_passes_verify(bayes):
    ((_, found),) = verify([bayes], seeds=1, jobs=1, answers=True, mutants=True, wrong_on_all_seeds=True)
    assert found.problems == [] and found.held["cost once"] == 3
