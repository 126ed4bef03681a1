"""Each shipped challenge, on many seeds. The checks run in this process, to be quick."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from autograder.checkkit.trusted.runner import generator, read_checks, run_file
from autograder.course import Course
from autograder.course.variants import read_variants

COURSE = Course.open(Path(__file__).parents[2])
WITH_A_CHALLENGE = [a.with_practice() for a in COURSE.assignments() if "challenge" in a.config.questions]


def shares_earned(assignment, student, seeds):
    """How far the measure gets from the baseline to the target, on each seed."""
    measure = assignment.config.questions["challenge"].measure
    (check,) = [c for c in read_checks(assignment.check_paths[1], hidden=True) if c.question == "challenge"]
    fixtures = {"student": student, "reference": run_file(assignment.solution_path)}
    found = [check.run(fixtures | {"rng": generator(f"term {seed}", check.name)}) for seed in range(seeds)]
    return [(value - measure.baseline) / (measure.target - measure.baseline) for value in found]


@pytest.mark.exhaustive
@pytest.mark.parametrize("assignment", WITH_A_CHALLENGE, ids=lambda a: a.id)
def test_the_reference_reaches_the_target_on_20_seeds_and_plain_methods_earn_next_to_nothing(assignment):
    assert min(shares_earned(assignment, run_file(assignment.solution_path), 20)) >= 1
    for variant in read_variants(assignment):
        if variant.question == "challenge" and variant.kind == "fake":
            namespace = {}
            exec(variant.source, namespace)
            assert max(shares_earned(assignment, SimpleNamespace(**namespace), 5)) <= 0.05, variant.name
