"""Gives student code the same list of installed packages on the laptop and in the sandbox.

The sandbox cannot read what pip recorded, and a laptop has packages that the course does not allow.
"""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from .lazy_plots import PLOT_LIBRARIES
from .silent import INERT_LIBRARIES

# These only show things, and work whether or not they are installed, so they have no version to tell.
_DISPLAYS = dict.fromkeys((*PLOT_LIBRARIES, *INERT_LIBRARIES, "tqdm"), "0.0.0")


def list_only(versions: Mapping[str, str], student_is_asking: Callable[[], bool], metadata: Any) -> None:
    """Has `importlib.metadata` show a student the course's libraries. Libraries get the real answers."""
    stated = {_plain(name): version for name, version in (_DISPLAYS | dict(versions)).items()}
    stated.pop("python", None)
    discover: Callable[..., Iterator[Any]] = metadata.Distribution.discover

    class Package(metadata.Distribution):  # type: ignore[misc]
        def __init__(self, name: str) -> None:
            version = getattr(sys.modules.get(name), "__version__", stated[name])
            self._files = {"METADATA": f"Name: {name}\nVersion: {version}\n"}

        def read_text(self, filename: str) -> str | None:
            return self._files.get(filename)

        def locate_file(self, path: Any) -> Any:
            return path

    def discover_allowed(**options: Any) -> Iterator[Any]:
        if not student_is_asking():
            return discover(**options)
        wanted = _plain(options.get("name") or "")
        return (Package(name) for name in stated if wanted in ("", name))

    metadata.Distribution.discover = staticmethod(discover_allowed)


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
