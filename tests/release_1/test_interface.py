"""The commands, flags and import paths of the first release."""

import importlib
import inspect
import zipfile

import click
import pytest

from autograder.cli import main

FLAGS = {
    "grade": "--out --roster --adjustments --release --no-release --scheduler --jobs --course",
    "export": "--out --column",
    "pack": "--out --lms",
    "replay": "--course",
    "demo": "--out --assignment --jobs --course",
    "handout": "--out --check --solutions --course",
    "bundle": "--out --course",
    "new": "--course",
    "verify": "--seeds --right-only --no-mutants --only-mutants --jobs --course",
}
ARGUMENTS = {
    "checkkit.Remote": "target names",
    "checkkit.array": "got shape what",
    "checkkit.at_least": "got bound what",
    "checkkit.at_most": "got bound what",
    "checkkit.close": "got expected what rtol atol",
    "checkkit.equal": "got expected what",
    "checkkit.frequencies": "counts probabilities what",
    "checkkit.integers": "got shape what below",
    "checkkit.keeps_arguments": "function args kwargs",
    "checkkit.number": "got what",
    "checkkit.parts": "got names",
    "checkkit.read_table": "name near",
    "checkkit.require": "condition message got",
    "checkkit.same_steps": "got expected what rtol atol",
    "checkkit.failure.Failure": "message got what near_miss",
    "course.mistake": "function hint",
    "course.fake": "function",
    "course.fixtures.pytest_pycollect_makemodule": "module_path",
    "bundle.plugin.Grading": "submission_path submission_metadata plugin_config",
}


@pytest.mark.parametrize("name", FLAGS)
def test_a_command_keeps_its_flags(name):
    command = main.get_command(click.Context(main), name)
    flags = {flag for parameter in command.params for flag in parameter.opts + parameter.secondary_opts}
    assert set(FLAGS[name].split()) <= flags


@pytest.mark.parametrize("path", ARGUMENTS)
def test_a_name_keeps_its_path_and_its_arguments(path):
    module, _, name = f"autograder.{path}".rpartition(".")
    parameters = list(inspect.signature(getattr(importlib.import_module(module), name)).parameters)
    assert parameters[: len(ARGUMENTS[path].split())] == ARGUMENTS[path].split()


def test_the_fixtures_keep_their_names():
    fixtures = importlib.import_module("autograder.course.fixtures")
    assert {"student", "reference", "rng"} <= set(fixtures.__all__)


@pytest.mark.slow
def test_the_tas_commands_run_as_released(written, mlcourse):
    def run(line):
        return mlcourse(*line.split(), cwd=written).stdout

    assert "test_mean__tall" in run("replay graded ben mean --course course")
    run("pack graded --out pages.zip")
    with zipfile.ZipFile(written / "pages.zip") as pages:
        assert any("ben" in name for name in pages.namelist())
    assert "Filled in 7" in run("export canvas graded canvas.csv")  # two wait for marks
    run("grade toy second --out graded --no-release --jobs 1 --course course")
    assert "SECRET" not in (written / "graded" / "students" / "ben" / "feedback.html").read_text()


@pytest.mark.exhaustive
def test_the_instructors_commands_run_as_released(written, mlcourse):
    def run(line):
        return mlcourse(*line.split(), cwd=written / "new_course").stdout

    run("handout ridge --out built")
    assert "up to date" in run("handout --check")
    run("bundle ridge --out built")
    assert {"ridge.zip", "ridge-autograder.zip"} <= {p.name for p in written.glob("new_course/built/*")}
    assert "nothing to fix" in run("verify ridge --seeds 2 --right-only --no-mutants --jobs 1")
    assert "mlcourse verify lasso" in run("new lasso")


def test_a_migrated_folder_remembers_its_course(written, mlcourse):
    mlcourse("log", "graded", "--course", "course", cwd=written)
    assert "Packed" in mlcourse("pack", "graded", cwd=written).stdout
