"""Each habit goes through `check.py --submit` and then the grader, and both must say the same."""

from pathlib import Path

import pytest

from autograder.course import Course
from benchmarks.habits import Roads, read_habits

pytestmark = pytest.mark.slow
HERE = Path(__file__).parent
QUICK = ("plots_in_a_loop", "folders_and_files", "threads_and_pools", "helpers_of_every_sort", "what_cannot")


def cases(file):
    return [
        pytest.param(h, id=h.name, marks=[] if h.name.startswith(QUICK) else [pytest.mark.exhaustive])
        for h in read_habits(HERE / file)
    ]


@pytest.fixture(scope="module")
def toy_roads(toy):
    with Roads(toy.course) as roads:
        yield roads


@pytest.fixture(scope="module")
def shipped_roads():
    with Roads(Course.open(HERE.parents[1])) as roads:
        yield roads


@pytest.mark.parametrize("habit", cases("kinds.toml"))
def test_a_kind_of_habit(toy_roads, habit):
    journey = toy_roads.travel(habit)
    assert (journey.surprises, journey.disagreements) == ([], []), journey.laptop


@pytest.mark.parametrize("habit", cases("course.toml"))
def test_a_habit_in_a_shipped_assignment(shipped_roads, habit):
    journey = shipped_roads.travel(habit)
    assert (journey.surprises, journey.disagreements) == ([], []), journey.laptop
