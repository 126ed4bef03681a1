from pathlib import Path

import pytest

from autograder.authoring import stale
from autograder.authoring.verify.run import verify
from autograder.course import Course


@pytest.fixture
def bayes():
    return Course.open(Path(__file__).parents[2] / "docs" / "example").assignment("bayes")


def test_its_generated_files_are_fresh(bayes):
    assert stale(bayes) == []


@pytest.mark.exhaustive
def test_it_passes_verify(bayes):
    ((_, found),) = verify([bayes], seeds=1, jobs=1, answers=True, mutants=True, wrong_on_all_seeds=True)
    assert found.problems == [] and found.held["cost once"] == 3
