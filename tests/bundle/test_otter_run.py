"""The bundle under an unmodified `otter run`."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from autograder.bundle.build import build_bundle
from autograder.course import Course

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def bundle(toy, tmp_path_factory):
    return build_bundle(toy, tmp_path_factory.mktemp("bundle"))


def otter_run(bundle, submission):
    command = [sys.executable, "-m", "otter", "run", "-a", bundle, "-o", submission.parent, submission]
    subprocess.run(command, check=True, cwd=submission.parent)
    return json.loads((submission.parent / "results.json").read_text())


@pytest.mark.parametrize(
    "student", ["sums", *(pytest.param(name, marks=pytest.mark.exhaustive) for name in ("right", "loops"))]
)
def test_otter_run_gives_the_batchs_score_on_every_question(
    student, bundle, submissions, toy_class, grade_source
):
    source, score = toy_class[student]
    results = otter_run(bundle, submissions / student / "toy.py")
    scored = {test["name"]: test for test in results["tests"] if "score" in test}
    batch = grade_source(source).questions
    assert {name: test["score"] for name, test in scored.items()} == {
        name: q.score for name, q in batch.items()
    }
    assert results["score"] == score
    if student == "sums":
        assert "Your result matches the sum." in scored["mean"]["output"]
        assert "carried forward" in scored["spread"]["output"]


@pytest.mark.parametrize(
    "assignment", Course.open(Path(__file__).parents[2]).assignments(), ids=lambda a: a.id
)
@pytest.mark.exhaustive
def test_each_reference_scores_100_and_each_stub_0(assignment, tmp_path):
    bundle, scores = build_bundle(assignment, tmp_path), []
    for source in (assignment.solution_path, assignment.stub_path):
        (submission := tmp_path / source.name).write_bytes(source.read_bytes())
        results = otter_run(bundle, submission)
        scores.append((results["score"], results["extra_data"]["status"]))
    assert scores == [(100, "graded"), (0, "untouched stub")]


@pytest.mark.exhaustive
def test_files_that_shadow_the_graders_are_not_loaded(bundle, toy_class, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "work.zip", "w") as archive:
        archive.writestr("toy.py", b"# coding: latin-1\n# caf\xe9\n" + toy_class["sums"][0].encode())
        archive.writestr("tests/mean.py", "OK_FORMAT = False\nname = 'mean'\n")
        archive.writestr("otter/__init__.py", "raise SystemExit")
        archive.writestr("_mlcourse/course/grading.yml", "course: mine")
    assert otter_run(bundle, path)["score"] == 60


def test_the_same_course_gives_the_same_zip(bundle, toy, tmp_path):
    assert build_bundle(toy, tmp_path).read_bytes() == bundle.read_bytes()


@pytest.mark.exhaustive
def test_a_bundle_of_the_first_release_still_runs(submissions):
    released = Path(__file__).parents[1] / "release_1" / "toy-autograder.zip"
    assert otter_run(released, submissions / "sums" / "toy.py")["score"] == 60
