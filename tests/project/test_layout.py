import ast
import re
import shutil
import tomllib
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

from click.testing import CliRunner
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.bundle.build import build_bundle
from autograder.cli import main
from autograder.course import Course

ROOT = Path(__file__).parents[2]
MODULES = sorted((ROOT / "autograder").rglob("*.py"))


@cache
def parsed(path):
    return ast.parse(path.read_bytes())


def test_the_package_names_no_assignment():
    ids = set(Course.open(ROOT).config.assignments) - {"em"}  # which is an HTML tag too
    for path in MODULES:
        constants = [n.value for n in ast.walk(parsed(path)) if isinstance(n, ast.Constant)]
        assert not ids & set(constants), path


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page} links to {target}"


def imported_distributions(paths):
    nodes = [node for path in paths for node in ast.walk(parsed(path))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    owners = packages_distributions()
    found = {owner for name in names for owner in owners.get(name.partition(".")[0], [])}
    return set(map(canonicalize_name, found)) - {"mlcourse"}


def test_every_library_that_the_package_imports_is_declared():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    names = {canonicalize_name(Requirement(line).name) for line in declared}
    assert imported_distributions(MODULES) - names == {"distributed"}  # the cluster extra


def test_every_library_that_a_bundle_imports_is_pinned(toy, tmp_path):
    shutil.unpack_archive(build_bundle(toy, tmp_path), tmp_path)
    pinned = set(re.findall(r"^(.+)==", (tmp_path / "requirements.txt").read_text(), re.MULTILINE))
    assert {"otter-grader", "numpy"} <= imported_distributions(tmp_path.rglob("*.py")) <= pinned


def test_help_lists_every_command_once_under_a_role():
    listed = re.findall(r"^  (\w+)  ", CliRunner().invoke(main, ["--help"]).output, re.MULTILINE)
    assert sorted(listed) == sorted(main.commands)
