import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
ALLOWED = {requirement.name: requirement.specifier for requirement in map(Requirement, DECLARED)}


@pytest.mark.parametrize(("name", "version"), [("pydantic", "2.8.2"), ("jupyter-client", "8.0.3")])
def test_versions_that_are_known_to_fail_cannot_be_installed(name, version):
    assert version not in ALLOWED[name]


def test_every_dependency_has_a_lower_bound_that_the_bundle_meets():
    pins = (ROOT / "autograder/bundle/scripts/requirements.txt").read_text()
    pinned = dict(re.findall(r"^(.+)==(.+)$", pins, re.MULTILINE))
    for name, allowed in ALLOWED.items():
        assert "0" not in allowed, name
        assert name not in pinned or pinned[name] in allowed, name
