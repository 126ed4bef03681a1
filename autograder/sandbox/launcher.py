"""The grader's end of the sandbox."""

import ast
import contextlib
import os
import re
import shutil
import sys
import tempfile
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from ..checkkit.protocol.rules import Code
from ..checkkit.trusted.spawn import Child, spawn
from ..course import Assignment
from ..course.stubs import make_stub, solution_source, valid_statements
from ..errors import CourseError
from . import seatbelt
from .link import ZygoteLink
from .probe import Probe

# MLCOURSE_CONFINEMENT chooses the levels to try, in order. Failing those, code runs unconfined,
# unless that would leave it as root where the user nobody was asked for.
_LEVELS = {
    "": ["confined"],
    "container": ["confined", "unprivileged"],
    "unprivileged": ["unprivileged"],
    "unconfined": [],
}
_WOULD_BE_ROOT = (
    "Student code would run as root, so none was run. This machine does not confine it with Landlock and "
    "seccomp, and the user nobody cannot run {python}. Install Python and its libraries where every user "
    "can read them (the bundle's setup.sh uses /opt/mlcourse), and let root change to another user."
)
_NOT_CONFINED = """\
Nothing was run, as this machine cannot confine students' code. It could read the solutions, change your
files or use the network. Confinement needs Linux 5.13 or later, with Landlock and libseccomp. Grade in:
  WSL 2, on Windows:  run `wsl --install` and `wsl --update`, then install mlcourse inside it
  a container:        build mlcourse's Containerfile with Podman or Docker
  a Linux server:     copy the course and the term's folder there
docs/confinement.md has the steps. For code that you trust, set MLCOURSE_CONFINEMENT=unconfined."""
SYSTEM: str = sys.platform
_COMMON_IMPORTS = {"scipy": ["scipy.linalg", "scipy.optimize", "scipy.spatial", "scipy.special"]}
_IMPORTS_STATS = re.compile(r"scipy\.stats|from scipy import .{0,200}\bstats\b")  # which takes half a second


class WouldRunAsRoot(CourseError):
    """Student code was to run confined or as the user nobody, and neither is possible."""


class NotConfined(CourseError):
    """The probe did not show that students' code is confined, and nobody asked to run it unconfined."""


def require_confinement(assignment: Assignment) -> None:
    """Does `Sandbox.require_confinement` in a sandbox of its own, for a caller that has none yet."""
    with contextlib.closing(Sandbox(assignment)) as sandbox:
        sandbox.require_confinement()


def require_level(level: str) -> None:
    """Raises `NotConfined` unless a sandbox's `level` is "confined", or the user asked for less."""
    if not asked_for_unconfined() and level not in _LEVELS.get(os.getenv("MLCOURSE_CONFINEMENT", ""), []):
        raise NotConfined(_NOT_CONFINED)


def asked_for_unconfined() -> bool:
    """Whether the user has chosen to do without confinement."""
    return os.getenv("MLCOURSE_CONFINEMENT") == "unconfined"


class Sandbox:
    """Owns a staging folder with the given code and data, and on Linux a zygote. Use it from one thread."""

    def __init__(self, assignment: Assignment, temporary: Path | None = None) -> None:
        setting = os.environ.get("MLCOURSE_CONFINEMENT", "")
        if setting not in _LEVELS:
            raise CourseError(f"MLCOURSE_CONFINEMENT must be one of {', '.join(filter(None, _LEVELS))}.")
        self._refuses_root = "unprivileged" in _LEVELS[setting]
        self._stub_imports = _stub_imports(assignment)
        self._rules = assignment.rules
        self._stage = Path(tempfile.mkdtemp(prefix="mlcourse-", dir=temporary)).resolve()
        self._given = self._stage / "given"
        (self._given / "data").mkdir(parents=True)
        for path in assignment.given_paths:
            shutil.copyfile(path, self._given / path.name)
        for path in assignment.data_paths:
            shutil.copyfile(path, self._given / "data" / path.name)
        self.files = self._given  # the folder of those that the code reads by a relative path
        for name, path in assignment.files.items():
            (self.files / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, self.files / name)
        self._levels = _LEVELS[setting]
        self._secret = assignment.course.root
        self._settings: dict[str, object] = {
            "rules": asdict(self._rules),
            "stage": str(self._stage),
            "secret": [str(self._secret)],
            "levels": self._levels,
        }
        self._given_source = b"".join(path.read_bytes() for path in assignment.given_paths)
        self._zygotes: dict[frozenset[str], ZygoteLink] = {}
        for path in (self._stage, *self._stage.rglob("*")):
            path.chmod(0o755)
        self._probe = Probe(self._stage / "probe", assignment.solution_path)
        self._settings["targets"] = self._probe.targets
        if SYSTEM == "linux" and self._levels:
            self._zygote_for(None)

    @cached_property
    def level(self) -> str:
        """How far the probe shows processes to be confined: "confined", "unprivileged" or "unconfined"."""
        if self._zygotes:
            return self._zygote_for(None).level
        tried = SYSTEM == "darwin" and "confined" in self._levels
        passed = tried and self._probe.passes_under(self._seatbelt(self._probe.scratch))
        return "confined" if passed else "unconfined"

    def require_confinement(self) -> None:
        """Raises `NotConfined`, which says where else to grade, unless students' code is safe to run here."""
        require_level(self.level)

    def _seatbelt(self, scratch: Path) -> list[str]:
        return seatbelt.wrapper(scratch, [self._given], [self._secret])

    def launch(self, code: Code | None = None) -> Child:
        """Starts a process with an empty scratch folder, and with the libraries that `code` names loaded."""
        if self.level == "unconfined":
            if self._refuses_root and sys.platform != "win32" and os.geteuid() == 0:
                raise WouldRunAsRoot(_WOULD_BE_ROOT.format(python=sys.executable))
            return spawn(self._rules, self._given, self._stage)
        if not self._zygotes:
            return spawn(self._rules, self._given, self._stage, self._seatbelt)
        zygote = self._zygote_for(code)
        if zygote.level != self.level:
            raise ConnectionError("A process for student code could not be confined as the others are.")
        return zygote.fork()

    def _zygote_for(self, code: Code | None) -> ZygoteLink:
        """Starts larger zygotes for code that names scipy, as forking a small one takes half the time."""
        sources = [code.source, *code.helpers.values()] if code else []
        modules = set(self._stub_imports)
        for library in self._rules.libraries:
            stub_has_it = any(name.partition(".")[0] == library for name in self._stub_imports)
            if stub_has_it or library.encode() in self._given_source or any(library in s for s in sources):
                modules.update(_COMMON_IMPORTS.get(library, []))
        if "scipy" in self._rules.libraries and any(map(_IMPORTS_STATS.search, sources)):
            modules.add("scipy.stats")
        key = frozenset(modules)
        if key not in self._zygotes:
            self._zygotes[key] = ZygoteLink(self._stage, self._settings | {"preload": sorted(modules)})
        return self._zygotes[key]

    def close(self) -> None:
        """Ends the zygotes and removes the staging folder."""
        for zygote in self._zygotes.values():
            zygote.close()
        self._probe.close()
        shutil.rmtree(self._stage, ignore_errors=True)


def _stub_imports(assignment: Assignment) -> list[str]:
    """Lists the libraries' modules that the stub imports, to be imported once for all students."""
    names = []
    for node in valid_statements((solution_source if assignment.is_notebook else make_stub)(assignment)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [name for name in names if name.partition(".")[0] in assignment.rules.libraries]
