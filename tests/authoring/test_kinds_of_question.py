"""Plots, vectorised code, and an open task on private data, from the checks to the bundle and the board."""

import base64
import gzip
import json
import zipfile

import pytest

from autograder.authoring.sources import supporting_files
from autograder.authoring.verify.run import verify
from autograder.bundle.build import build_bundle
from autograder.bundle.inside import grade_submission
from autograder.course.suite import read_suite
from autograder.course.work import Work
from autograder.errors import CourseError
from autograder.grading.grader import Grader

CONFIG = """
    points: 30
    libraries: []
    private_data: [held]
    questions:
      plot: {title: Plot, points: 10, kind: plot, functions: [draw]}
      norms: {title: Norms, points: 10, kind: vectorised, functions: [norms]}
      open: {title: Open, points: 10, functions: [guess], measure: {name: error, baseline: 2, target: 1}}
"""
DRAW = """plt.semilogy(x, x**2, label="square")
    plt.xlabel("x")"""
NORMS, GUESS = "np.sqrt((X**2).sum(axis=1))", "10 * x"
SOLUTION = f"""
import matplotlib.pyplot as plt
import numpy as np

def draw(x):
    # BEGIN SOLUTION
    {DRAW}
    # END SOLUTION

def norms(X):
    # BEGIN SOLUTION
    return {NORMS}
    # END SOLUTION

def guess(x):
    # BEGIN SOLUTION
    return {GUESS}
    # END SOLUTION
"""
PUBLIC = """
    def test_plot__curve(student):
        plot = plotted(student.draw, np.array([1.0, 3]))
        close(plot.labelled("square").y, [1, 9])
        equal((plot.xlabel, plot.yscale), ("x", "log"))

    def test_norms__no_loop(student):
        X = np.tile([3.0, 4], (1000, 1))
        close(vectorised(student.norms, (X[:50],), (X,)), [5] * 1000)

    def test_open__form(student):
        array(student.guess(np.ones(2)), (2,))
"""
HIDDEN = """
    def test_plot__random(student, reference, rng):
        x = rng.uniform(1, 2, 4)
        (mine,), (right,) = (plotted(side.draw, x).lines(1) for side in (student, reference))
        close((mine.x, mine.y), (right.x, right.y))

    def test_norms__random(student, reference, rng):
        close(student.norms(X := rng.normal(size=(4, 3))), reference.norms(X))

    def test_open__error(student):
        held = read_table("held", __file__)
        return np.abs(array(student.guess(held["x"]), (2,)) - held["y"]).mean()
"""


@pytest.fixture(scope="module")
def make(write_course):
    def course(public=PUBLIC):
        assignment = write_course(CONFIG, SOLUTION, public, HIDDEN)
        (assignment.course.root / "data").mkdir()
        assignment.private_data_paths[0].write_bytes(gzip.compress(b"x,y\n1,10\n2,20\n"))
        return assignment

    return course


@pytest.fixture(scope="module")
def grade(make):
    with Grader(make(), "seed") as grader:
        run = lambda old, new: grader.grade(Work(grader.code(SOLUTION.replace(old, new))))  # noqa: E731
        run.assignment = grader.assignment
        yield run


def first(result, question):
    return result.questions[question].outcome.checks[0]


def test_a_plot_passes_in_another_style_and_its_picture_is_kept(grade):
    other = """figure, axes = plt.subplots()
    axes.plot(x, x * x, "o-")
    axes.set(xlabel="x", yscale="log")
    axes.legend(["The square"])
    plt.show()
    plt.close()"""
    result = grade(DRAW, other)
    assert result.score == 30, [first(result, name).message for name in result.questions]
    assert base64.b64decode(first(result, "plot").picture).startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("pass", "drew no plot"),
        pytest.param(
            DRAW.replace("semilogy", "plot"), "expected 'log', got 'linear'", marks=pytest.mark.exhaustive
        ),
        pytest.param("plt.subplots(2)", "1 set(s) of axes, got 2", marks=pytest.mark.exhaustive),
    ],
)
def test_a_wrong_plot_is_described(grade, body, words):
    assert words in first(grade(DRAW, body), "plot").message


@pytest.mark.parametrize(
    ("body", "passes"),
    [
        ("[np.linalg.norm(x) for x in X]", False),
        ("np.concatenate([np.linalg.norm(X[i : i + 256], axis=1) for i in range(0, len(X), 256)])", True),
        *[
            pytest.param(body, False, marks=pytest.mark.exhaustive)
            for body in (
                "np.apply_along_axis(np.linalg.norm, 1, X)",
                "map(np.linalg.norm, X)",
                "np.vectorize(lambda a, b: (a * a + b * b) ** 0.5)(X[:, 0], X[:, 1])",
                "__import__('sys').settrace(None) or [np.linalg.norm(x) for x in X]",
            )
        ],
    ],
)
def test_a_loop_over_items_fails_and_one_over_blocks_passes(grade, body, passes):
    outcome = first(grade(NORMS, body), "norms")
    assert outcome.passed == passes
    assert passes or "not vectorised" in outcome.message


def test_private_data_is_in_no_handout_and_out_of_the_students_reach(grade):
    assert not any("held" in name for name in supporting_files(grade.assignment))
    path = str(grade.assignment.private_data_paths[0])
    result = grade(GUESS, f"open({path!r}, 'rb').read() and {GUESS}")
    assert result.questions["open"].score == (0 if result.confinement == "confined" else 10)


def test_a_public_check_may_not_read_private_data(make):
    with pytest.raises(CourseError, match=r"test_public.py:\d+: 'held' is private"):
        read_suite(make(PUBLIC + "\n    TABLE = read_table('held', __file__)"))


@pytest.mark.exhaustive
def test_verify_proves_each_kind_and_its_mutants_suggest_mistakes(make):
    def run(assignment):
        return next(
            verify([assignment], seeds=1, jobs=1, answers=True, mutants=True, wrong_on_all_seeds=True)
        )[1]

    found = run(make().narrowed("plot", "norms", "open"))
    assert found.problems == []
    assert any("'norms' has no known mistake" in text for text in found.advice)
    unguarded = make(PUBLIC.replace("vectorised(student.norms, (X[:50],), (X,))", "student.norms(X)"))
    assert "A loop in norms costs nothing" in run(unguarded.narrowed("norms")).problems[0]


@pytest.mark.exhaustive
def test_the_bundle_gives_the_same_scores_and_a_leaderboard_entry(make, tmp_path):
    with zipfile.ZipFile(build_bundle(make(), tmp_path)) as bundle:
        bundle.extractall(tmp_path / "source")
        assert b"matplotlib==" in bundle.read("requirements.txt")
    (tmp_path / "submission").mkdir()
    source = SOLUTION.replace(GUESS, "10 * x + 1.25").replace(NORMS, "list(map(np.linalg.norm, X))")
    (tmp_path / "submission" / "hw.py").write_text(source)
    results = grade_submission(tmp_path, tmp_path / "submission").results
    assert results["score"] == 10 + 7.5 + 7.5
    assert "leaderboard" not in results
    settings = next(tmp_path.rglob("grading.yml"))
    settings.write_text(
        settings.read_text().replace("    title: HW\n", "    title: HW\n    released: true\n")
    )
    results = grade_submission(tmp_path, tmp_path / "submission").results
    assert results["leaderboard"] == [{"name": "open: error", "value": 1.25, "order": "asc"}]


@pytest.mark.exhaustive
def test_the_leaderboard_names_nobody_and_waits_for_release(make, mlcourse, tmp_path):
    (tmp_path / "in").mkdir()
    for name, guess in {"ada": "10 * x + 1.5", "ben": GUESS, "cai": GUESS, "dee": "None"}.items():
        (tmp_path / "in" / f"{name}.py").write_text(SOLUTION.replace(GUESS, guess))
    out = tmp_path / "out"
    command = ["grade", "hw", tmp_path / "in", "--out", out, "--jobs", 1, "--course", make().course.root]
    mlcourse(*command)
    rows = [line.split(",") for line in (out / "staff" / "leaderboard.csv").read_text().splitlines()[1:]]
    assert sorted((row[4], row[1]) for row in rows) == [("ada", "3"), ("ben", "1"), ("cai", "1")]
    page, alias, own = (out / "leaderboard.html").read_text(), rows[2][3], out / "students" / "ada"
    assert alias in page and not any(f">{name}<" in page for name in ("ada", "ben"))
    assert "leaderboard" not in (own / "results.json").read_text() + (own / "feedback.html").read_text()
    mlcourse(*command, "--release")
    assert alias in (own / "feedback.html").read_text()
    assert json.loads((own / "results.json").read_text())["leaderboard"][0]["value"] == 1.5
