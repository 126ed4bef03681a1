"""What a notebook's test finds around it: the course's files and helper modules, and little else."""

import contextlib
import inspect
import os
import shutil
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

from .objects import is_class, is_held, reference_of

_GUARDED = {
    "open",
    "pickle.find_class",
    "os.exec",
    "os.fork",
    "os.posix_spawn",
    "os.system",
    "subprocess.Popen",
    "socket.connect",
}
_running = threading.local()
_getsource = inspect.getsource


class Surroundings:
    """Holds a copy of `files`, by the paths at which the notebook reads them."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="mlcourse-", ignore_cleanup_errors=True)
        self._folder = os.path.realpath(self._temporary.name)
        for name, path in files.items():
            Path(self._folder, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, Path(self._folder, name))
        self.modules = {name.partition("/")[0].removesuffix(".py") for name in files if name.endswith(".py")}
        self.files = set(files)
        self._provided: list[Path] = []
        self._loaded: dict[str, ModuleType] = {}

    def close(self) -> None:
        """Removes the copies."""
        self._temporary.cleanup()

    @contextlib.contextmanager
    def entered(self, scope: dict[str, Any], code: str) -> Iterator[None]:
        """Makes them the current folder's files, and `scope` the module `__main__`, for a test's `code`."""
        _install_guard()
        others = self._swap(self._loaded)
        sys.path.insert(0, self._folder)
        main, no_bytecode = sys.modules["__main__"], sys.dont_write_bytecode
        sys.modules["__main__"], sys.dont_write_bytecode = _as_module(scope), True
        try:
            with (
                contextlib.chdir(self._folder),
                warnings.catch_warnings(action="ignore"),
                mock.patch.object(inspect, "getsource", _source),
            ):
                _running.folder = self._folder
                _running.refuses_pickles = "loads(" in code or "BytesIO" in code  # of the student's bytes
                yield
        finally:
            _running.folder = None
            while self._provided:
                self._provided.pop().unlink(missing_ok=True)
            sys.modules["__main__"], sys.dont_write_bytecode = main, no_bytecode
            sys.path.remove(self._folder)
            self._loaded = self._swap(others)

    def provide(self, name: str, content: bytes) -> None:
        """Adds a file that the student's cells wrote, until the test ends. It could hold a pickle."""
        self._provided.append(Path(self._folder, name))
        self._provided[-1].parent.mkdir(parents=True, exist_ok=True)
        self._provided[-1].write_bytes(content)
        _running.refuses_pickles = True

    def _swap(self, modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
        """Puts `modules` in the place of those that have the helpers' names, and returns those."""
        names = (
            [name for name in sys.modules if name.partition(".")[0] in self.modules] if self.modules else []
        )
        taken = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(modules)
        return taken


def _as_module(scope: dict[str, Any]) -> ModuleType:
    """Lets `mock.patch("__main__.f")` reach the student's `f`."""

    def read(module: Any, name: str) -> Any:
        if name.startswith("__") or name not in scope:
            raise AttributeError(name)
        return scope[name]

    members = {
        "__getattr__": read,
        "__setattr__": lambda module, name, value: scope.__setitem__(name, value),
        "__delattr__": lambda module, name: scope.__delitem__(name),
    }
    module: ModuleType = type("Main", (ModuleType,), members)("__main__")
    return module


def _source(value: Any) -> Any:
    is_theirs = is_held(value) or is_class(value)
    return reference_of(value).link.ask("source", value) if is_theirs else _getsource(value)


@cache
def _install_guard() -> None:
    sys.addaudithook(_guard)


def _guard(event: str, arguments: tuple[Any, ...]) -> None:
    """Keeps a test that opens a path from the student's variable away from the course's secrets."""
    if event not in _GUARDED or not (folder := getattr(_running, "folder", None)):
        return
    if event == "pickle.find_class" and not _running.refuses_pickles:
        return
    if event == "open":
        if isinstance(arguments[0], int):
            return
        path = os.path.realpath(os.fsdecode(arguments[0]))
        writes = arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if path.startswith((folder + os.sep, os.devnull, *(() if writes else _libraries()))):
            return
    frame: Any = sys._getframe()
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return
        frame = frame.f_back
    raise PermissionError(
        "A test can read only the files beside the notebook. It can start no program, and load "
        "no pickle of the student's."
    )


@cache
def _libraries() -> tuple[str, ...]:
    sites = [entry for entry in sys.path if entry.endswith("-packages")]
    folders = [os.path.dirname(os.__file__), *sites, "/usr/share", "/sys/fs/cgroup"]
    return tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)
