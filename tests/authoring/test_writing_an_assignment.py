"""What `verify`, `handout` and `bundle` do for the author of a class, a plot and a short answer."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from autograder.authoring import refresh
from autograder.authoring.verify.run import verify
from autograder.bundle.build import build_bundle
from autograder.course.variants import read_variants
from autograder.errors import CourseError

pytestmark = pytest.mark.slow
CONFIG = """
    points: 30
    libraries: []
    questions:
      scaler: {title: Scaler, points: 10, functions: [Scaler]}
      plot: {title: Plot, points: 10, kind: plot, functions: [draw], depends_on: [scaler]}
      short: {title: Short, points: 10, kind: answer, functions: [CENTRE]}
"""
ANSWER = """
# BEGIN SOLUTION
CENTRE = "mean"
# END SOLUTION
"""
SOLUTION = f"""
import matplotlib.pyplot as plt

def draw(x):
    # BEGIN SOLUTION
    plt.figure(figsize=(5, 3))
    plt.plot(Scaler().fit(x).transform(x))
    # END SOLUTION

class Scaler:
    def fit(self, x):
        # BEGIN SOLUTION
        self.mean_ = x.mean()
        return self
        # END SOLUTION

    def transform(self, x):
        # BEGIN SOLUTION
        return x - self.mean_
        # END SOLUTION
{ANSWER}"""
PUBLIC = """
    X = np.array([1.0, 2, 6])

    def test_scaler__three(student):
        close(student.Scaler().fit(X).transform(X), [-2, -1, 3])

    def test_plot__three(student):
        close(plotted(student.draw, X).lines(1)[0].y, [-2, -1, 3])

    def test_short__form(student):
        choice(student.CENTRE, "mean", "median")
"""
HIDDEN = """
    def test_scaler__random(student, rng):
        x = rng.normal(size=5)
        close(student.Scaler().fit(x).transform(x), x - x.mean())

    def test_plot__random(student, rng):
        x = rng.normal(size=5)
        close(plotted(student.draw, x).lines(1)[0].y, x - x.mean())

    def test_short__value(student):
        equal(choice(student.CENTRE, "mean", "median"), "mean")
"""


@pytest.fixture
def make(write_course):
    def course(solution=SOLUTION, mistakes="", config=CONFIG):
        return write_course(config, solution, PUBLIC, HIDDEN, mistakes)

    return course


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ('raise NotImplementedError("question plot")', "plt.plot(x", "draw"),
        ('raise NotImplementedError("question scaler")', "return self", "Scaler.fit"),
        ("CENTRE = ...", "CENTRE = 'median'", "CENTRE"),
    ],
)
def test_any_kind_of_answer_written_in_the_stub_is_kept(make, old, new, name):
    assignment = make()
    refresh(assignment)
    worked = assignment.stub_path.read_text().replace(old, new, 1)
    assignment.stub_path.write_text(worked)
    with pytest.raises(CourseError, match=f"someone has written {name} in it"):
        refresh(assignment)
    assert assignment.stub_path.read_text() == worked


@pytest.mark.parametrize("only_short", [False, True])
def test_an_untouched_stub_follows_the_reference(make, only_short):
    short = "points: 1\nquestions: {short: {title: Short, points: 1, kind: answer, functions: [CENTRE]}}"
    assignment = make(ANSWER, config=short) if only_short else make()
    refresh(assignment)
    assignment.solution_path.write_text(f"# New.\n{assignment.solution_path.read_text()}")
    assert refresh(assignment) == [assignment.stub_path]


def try_mutants(assignment):
    return next(verify([assignment], 1, 1, answers=False, mutants=True, wrong_on_all_seeds=True))[1]


def test_a_suggested_mistake_names_the_method_that_holds_the_slip(make):
    (advice,) = try_mutants(make().narrowed("scaler")).advice
    assert "x.mean  ->  x.sum" in advice and '@mistake("Scaler.fit", ' in advice


@pytest.mark.parametrize(
    "text",
    [
        '@mistake("Scaler", "Hint.")\nclass Wrong(Scaler):\n    pass',
        'class Wrong(Scaler):\n    @fake("Scaler.fit")\n    def fit(self, x):\n        return self',
    ],
)
def test_a_mark_that_would_never_be_tried_is_refused(make, text):
    with pytest.raises(CourseError, match=r"hw.py:\d: @\w+ goes above a function at the top level"):
        read_variants(make(mistakes=text))


def test_a_figures_size_fails_verify_until_it_is_given_as_the_message_says(make):
    (problem,) = try_mutants(make()).problems
    assert "at least 3 of the survivors" in problem and "outside the solution markers" in problem
    begin, size = "    # BEGIN SOLUTION\n", "    plt.figure(figsize=(5, 3))\n"
    assert try_mutants(make(SOLUTION.replace(begin + size, size + begin))).problems == []


def test_a_graded_functions_figure_is_named_as_the_message_says(make):
    assignment = make()
    (assignment.folder / "README.md").write_text("![Centred](figures/centred.png)\n")
    explore = assignment.folder / "explore.py"
    explore.write_text("import hw, numpy, matplotlib.pyplot as plt\nhw.draw(numpy.ones(3))\n")
    with pytest.raises(CourseError, match="nothing draws") as refusal:
        refresh(assignment)
    explore.write_text(explore.read_text() + re.search(r"plt\.gcf\S+", str(refusal.value))[0])
    assert assignment.folder / "figures" / "centred.png" in refresh(assignment)


@pytest.mark.exhaustive
def test_the_solutions_edition_is_not_offered_to_students(make, mlcourse, tmp_path):
    output = mlcourse("handout", "--solutions", "--out", tmp_path, "--course", make().course.root).stdout
    assert "keep the zip from students" in output and "give students" not in output


@pytest.mark.exhaustive
@pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
@pytest.mark.parametrize(
    ("source", "scores"),
    [
        (SOLUTION, {"scaler": 10, "plot": 10, "short": 10}),
        (
            SOLUTION.replace("x.mean", "x.sum").replace('"mean"', '"median"'),
            {"scaler": 0, "plot": 10, "short": 0},
        ),
    ],
    ids=["right", "wrong"],
)
def test_the_bundle_grades_a_class_a_plot_and_a_short_answer(make, tmp_path, source, scores):
    shutil.unpack_archive(build_bundle(make(), tmp_path), tmp_path / "source")
    (tmp_path / "submission").mkdir()
    (tmp_path / "submission" / "hw.py").write_text(source)
    environment = os.environ | {"MLCOURSE_PYTHON": sys.executable}
    subprocess.run(["bash", "source/run_autograder"], cwd=tmp_path, env=environment, check=True)
    tests = json.loads((tmp_path / "results" / "results.json").read_text())["tests"]
    assert {test["name"]: test["score"] for test in tests if "score" in test} == scores
