"""The handouts that ship, on a machine that has only what their requirements.txt lists."""

import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from autograder.authoring import build_handout
from autograder.checkkit.protocol.versions import installed
from autograder.course import Course
from autograder.course.versions import DEFAULT_VERSIONS

ROOT = Path(__file__).parents[3]
COURSE = Course.open(ROOT)


def environment_for(requirements, folder):
    """Links in the listed packages and their dependencies, and nothing else, so it needs no network."""
    venv.create(folder, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    waiting = [Requirement(line) for line in requirements.splitlines() if not line.startswith("#")]
    while waiting:
        wanted = waiting.pop()
        if wanted.marker and not wanted.marker.evaluate({"extra": ""}):
            continue
        package = distribution(wanted.name)
        assert package.version in wanted.specifier
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / name).exists():
                (site / name).symlink_to(package.locate_file(name))
        waiting += map(Requirement, package.requires or [])
    return folder / "bin" / "python"


def test_the_committed_stubs_tables_and_figures_are_fresh(mlcourse):
    assert "up to date" in mlcourse("handout", "--check", "--course", ROOT).stdout


@pytest.fixture
def laptop_for(unzip, tmp_path, monkeypatch):
    """The handout pins this machine's versions, since those are the only ones that can be linked in."""
    for name in DEFAULT_VERSIONS:
        monkeypatch.setitem(DEFAULT_VERSIONS, name, installed(name))

    def set_up(name):
        archive = build_handout(COURSE.assignment(name), tmp_path / "out")
        requirements = (archive.with_suffix("") / "requirements.txt").read_text()
        return unzip(archive, environment_for(requirements, tmp_path / "venv"))

    return set_up


@pytest.mark.parametrize("name", [name for name in COURSE.config.assignments if name != "pca"])
@pytest.mark.exhaustive
def test_a_handout_builds_and_can_be_solved(name, laptop_for):
    laptop, assignment = laptop_for(name), COURSE.assignment(name)
    assert laptop.check().count("not started") == len(assignment.config.questions)  # practice too
    laptop.module.write_bytes(assignment.solution_path.read_bytes())
    assert "25 of 25 public points" in laptop.check()


@pytest.mark.exhaustive
def test_from_the_stub_to_a_graded_zip(laptop_for, mlcourse, grades, edit, tmp_path):
    laptop, assignment = laptop_for("pca"), COURSE.assignment("pca")
    for package in ("otter", "autograder", "yaml"):
        assert "ModuleNotFoundError" in laptop.run("-c", f"import {package}")
    assert laptop.check().count("not started") == len(assignment.config.questions)  # practice too

    laptop.add("def covariance(X):\n    X = X - X.mean(axis=0)\n    return X.T @ X / (len(X) - 1)")
    assert "Hint: Your result matches dividing by N - 1." in laptop.check("covariance")

    right = assignment.solution_path.read_text()
    laptop.module.write_text(f"{right}\nfit_pca_wide = fit_pca\n")
    capped = laptop.check("wide")
    # As on macOS and Windows, which do not cap a process's address space.
    edit(laptop.folder / "checkkit" / "untrusted" / "server.py", "    limit_resources(rules)\n", "")
    for said in (capped, laptop.check("wide"), laptop.pytest("--pdb", "-k", "test_wide", typed="c\n")):
        assert "ran out of memory" in said
        assert "You make a D by D matrix" in said

    laptop.module.write_text(right)
    assert "failed" not in laptop.pytest()
    assert laptop.code == 0
    assert "Ten components explain 0.738." in laptop.run("explore.py")
    assert laptop.code == 0
    answers = laptop.folder / "answers.md"
    answers.write_text(answers.read_text().replace("\n\n\n", "\n\nBy Pythagoras.\n\n") + "21 of them.\n")
    assert "Warning" not in laptop.check("--submit")

    out = tmp_path / "graded"
    mlcourse("grade", "pca", laptop.folder / "pca-submission.zip", "--out", out, "--jobs", 1, cwd=ROOT)
    (row,) = grades(out).values()
    assert float(row["score"]) == 100
    assert any("By Pythagoras." in page.read_text() for page in (out / "staff").rglob("*.html"))
