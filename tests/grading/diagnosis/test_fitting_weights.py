"""The weights that order the search can be fitted again."""

import tomllib

import numpy as np
import pytest

from autograder.course import Course
from autograder.course.work import Work
from autograder.grading.diagnosis import weights
from autograder.grading.grader import Grader
from benchmarks import fit_weights
from benchmarks.one_line_bugs import bugs


def test_the_weights_behind_random_choices_are_recovered():
    rng, true = np.random.default_rng(0), np.array([2.0, -1.0, 0.0])
    tables = rng.normal(size=(1500, 5, 3))
    chosen = np.argmax(tables @ true + rng.gumbel(size=(1500, 5)), axis=1)
    cases = [fit_weights.Choice(list("abc"), facts, [row]) for facts, row in zip(tables, chosen)]
    assert fit_weights.fit(cases) == pytest.approx(true, abs=0.15)


@pytest.mark.exhaustive
def test_a_fit_writes_every_weight_that_the_search_uses(tmp_path, monkeypatch):
    shipped = tomllib.loads(weights.PATH.read_text())
    pca = Course.find().assignment("pca")
    with Grader(pca, pca.course.seed) as grader:
        cases = [(bug, grader.grade(Work(grader.code(bug.source)))) for bug in list(bugs(pca, "fit1"))[:2]]
        found = [choice for case in cases for choice in fit_weights.choices(grader, *case)]
    monkeypatch.setattr(weights, "PATH", tmp_path / "weights.toml")
    fit_weights.write(found)
    written = tomllib.loads(weights.PATH.read_text())
    assert {name: list(table) for name, table in written.items()} == {n: list(t) for n, t in shipped.items()}
