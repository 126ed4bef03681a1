"""The versions of Python and the libraries that a course grades with."""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import packages_distributions

from ..checkkit.protocol.versions import differences, installed

# What the bundle installs unless `versions:` in grading.yml says otherwise.
DEFAULT_VERSIONS = {"python": "3.11", "numpy": "2.4.6", "scipy": "1.17.1"}

_packages = cache(packages_distributions)


def course_versions(stated: Mapping[str, str], libraries: Iterable[str]) -> dict[str, str]:
    """Gives the version of "python" and of each library, by the name that installs it.

    A library with no stated or default version has the one that is installed here.
    """
    versions = {}
    for library in ("python", "numpy", *libraries):
        known = library in DEFAULT_VERSIONS or library in stated
        name = library if known else _packages().get(library, [library])[0]
        versions[name] = stated.get(name) or DEFAULT_VERSIONS.get(name) or installed(name).partition("+")[0]
    return {name: version for name, version in versions.items() if version}


def version_warnings(versions: Mapping[str, str]) -> list[str]:
    """Warns when this machine would not grade with the versions that students were told."""
    if not (different := differences(versions)):
        return []
    return [
        f"This machine has {different}, so code that passed `check.py` may fail here. Install the course's "
        "versions and grade again with --force, or state these under 'versions:' in grading.yml."
    ]
