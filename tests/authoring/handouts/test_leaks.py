import json

import pytest

from autograder.authoring import build_handout
from autograder.authoring.leaks import refuse_leaks
from autograder.errors import CourseError

HIDDEN = """for shape in [(20, 3), (2, 7)]:
  X = rng.normal(5, 2, size=shape)
  close(student.column_means(X), reference.column_means(X))"""


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("# deviations=X - column_means(X)\n# return column_means(deviations ** 2)", "solution code"),
        (HIDDEN, "a hidden check"),
        ("  # BEGIN SOLUTION", "a solution marker"),
        ("from solutions.stats import column_means", "an import of code that only staff have"),
    ],
)
def test_a_leak_is_named_with_its_file_and_line(text, kind, started):
    with pytest.raises(CourseError, match=f"assignments.stats.explore.py:3: {kind}"):
        refuse_leaks(started, {"explore.py": f"import stats\n\n{text}\n".encode()})


def test_a_rewrapped_model_answer_and_a_copied_mistake_are_found(stats, edit):
    body = "total = X.sum(axis=0)\n    count = X.shape[0] * X.shape[1]\n    return total / max(count, 1)"
    edit(stats.mistakes_path, "return X.mean(axis=1)", body)
    answer = "\n> ".join(stats.written_path.read_text().split("\n\n")[2].split())
    with pytest.raises(CourseError, match=r"(?s)README.md:2: a model answer.*explore.py:1: a known mistake"):
        refuse_leaks(stats, {"README.md": f"Title\n{answer}".encode(), "explore.py": body.encode()})


def test_bytecode_and_notebook_outputs_are_refused(started):
    notebook = json.dumps({"cells": [{"outputs": [{"text": "3"}]}]}).encode()
    with pytest.raises(CourseError, match=r"(?s)a.ipynb:1: notebook outputs.*b.pyc:1: bytecode"):
        refuse_leaks(started, {"a.ipynb": notebook, "b.pyc": b""})


@pytest.mark.parametrize("solutions", [False, True])
def test_neither_seed_goes_into_either_edition(solutions, started, monkeypatch):
    monkeypatch.setenv("MLCOURSE_SEED", "this-term's-secret")
    for seed in (started.course.config.seed, started.course.seed):
        with pytest.raises(CourseError, match="README.md:2: the course's seed"):
            refuse_leaks(started, {"README.md": f"Title\nUse {seed}.".encode()}, solutions)


def test_a_leak_stops_the_build_before_anything_is_written(stats, tmp_path):
    (stats.folder / "stats_tools.py").write_text("def centre(X):\n    return X.sum(axis=0) / len(X)\n")
    with pytest.raises(CourseError, match=r"stats_tools.py:2: solution code, from .*stats.py:18"):
        build_handout(stats, tmp_path / "out")
    assert not (tmp_path / "out").exists()
