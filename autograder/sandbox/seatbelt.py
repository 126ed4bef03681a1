"""Confinement on macOS, by `sandbox-exec`. It is trusted only once the probe has passed under it."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

PROGRAM = "/usr/bin/sandbox-exec"
_PACKAGE = Path(__file__).resolve().parents[1]
_SYSTEM = ("/System/Library", "/usr/lib", "/usr/share", "/private/var/db/timezone")
_HOMEBREW = ("/opt/homebrew/Cellar", "/usr/local/Cellar")  # the libraries that its Python links to
_BASE = """(version 1)
(deny default)
(import "system.sb")
(deny network*)
(allow process-exec sysctl-read file-read-metadata)
(allow signal process-info* (target self))"""


def wrapper(scratch: Path, readable: Iterable[Path], secret: Iterable[Path]) -> list[str]:
    """Returns the start of a command that may read Python and `readable`, and write only in `scratch`."""
    python = [Path(path).resolve() for path in (sys.prefix, sys.base_prefix, *_SYSTEM, *_HOMEBREW)]
    sites = [Path(entry).resolve() for entry in sys.path if entry.endswith("site-packages")]
    subtrees = [("allow file-read* file-map-executable", path) for path in (*python, *sites, _PACKAGE)]
    subtrees += [("allow file-read*", path.resolve()) for path in readable]
    subtrees += [("deny file-read-data", path.resolve()) for path in (*secret, _PACKAGE / "shipped")]
    # The last rule that matches wins, so a course inside Python is closed and a Python inside a course open.
    subtrees.sort(key=lambda rule: len(rule[1].parts))
    rules = [(action, "subpath", path) for action, path in subtrees]
    rules.append(("allow file-read-data", "literal", _PACKAGE.parent))  # importing lists it
    rules.append(("allow file-read* file-write*", "subpath", scratch.resolve()))
    # Paths go in as parameters, so that none is read as part of the profile.
    lines = [f'({action} ({match} (param "P{n}")))' for n, (action, match, _) in enumerate(rules)]
    values = [word for n, (*_, path) in enumerate(rules) for word in ("-D", f"P{n}={os.fspath(path)}")]
    return [PROGRAM, *values, "-p", "\n".join([_BASE, *lines])]
