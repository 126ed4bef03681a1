"""The versions that a course grades with, against those that are running."""

import sys
from collections.abc import Mapping
from importlib import metadata


def installed(name: str) -> str:
    """Gives the version of "python" or of a package here, or "" if it is not installed."""
    if name == "python":
        return f"{sys.version_info.major}.{sys.version_info.minor}"
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return ""


def differences(versions: Mapping[str, str]) -> str:
    """Lists what differs here, as in `numpy 2.1.3 (not 2.4.6)`. The third number of a version is ignored."""
    found = []
    for name, wanted in versions.items():
        here = installed(name)
        if here.split(".")[:2] != wanted.split(".")[:2]:
            label = "Python" if name == "python" else name
            found.append(f"{label} {here} (not {wanted})" if here else f"no {label}")
    return ", ".join(found)


def requirement(name: str, version: str) -> str:
    """Gives the line of a requirements file that installs that version."""
    return f"{name}=={version}" if version.count(".") > 1 else f"{name}=={version}.*"
