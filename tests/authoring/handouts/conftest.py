import os
import shutil
import subprocess
import sys

import pytest

from autograder.authoring import build_handout
from autograder.authoring.new import new_assignment
from autograder.course import Course


class Laptop:
    """A student's unzipped handout."""

    def __init__(self, folder, python=sys.executable):
        self.folder, self.python = folder, python
        self.module = folder / f"{folder.name.removesuffix('-solutions')}.py"

    def add(self, source):
        self.module.write_text(f"{self.module.read_text()}\n\n{source}\n")

    def run(self, *arguments, typed=""):
        env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTEST", "PYTHON"))}
        env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "MPLBACKEND": "agg"}
        command = [self.python, *arguments]
        done = subprocess.run(command, cwd=self.folder, env=env, input=typed, capture_output=True, text=True)
        self.code = done.returncode
        return " ".join((done.stdout + done.stderr).split())

    def check(self, *arguments):
        return self.run("check.py", *arguments)

    def pytest(self, *arguments, typed=""):
        return self.run("-m", "pytest", *arguments, typed=typed)


@pytest.fixture
def unzip(tmp_path):
    def unpack(archive, python=sys.executable):
        shutil.unpack_archive(archive, tmp_path / "my wörk")
        return Laptop(tmp_path / "my wörk" / archive.stem, python)

    return unpack


@pytest.fixture(scope="session")
def toy_zip(toy, tmp_path_factory):
    return build_handout(toy, tmp_path_factory.mktemp("toy"))


@pytest.fixture
def laptop(unzip, toy_zip):
    return unzip(toy_zip)


@pytest.fixture(scope="session")
def started(tmp_path_factory):
    """The assignment that `mlcourse new` makes, which has a README, a figure and written answers."""
    root = tmp_path_factory.mktemp("started")
    new_assignment(root, "stats")
    return Course.open(root).assignment("stats")


@pytest.fixture(scope="session")
def started_zip(started, tmp_path_factory):
    return build_handout(started, tmp_path_factory.mktemp("stats"))


@pytest.fixture
def stats(started, tmp_path):
    """A copy of it, to edit."""
    return Course.open(shutil.copytree(started.course.root, tmp_path / "stats-course")).assignment("stats")
