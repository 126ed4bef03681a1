"""Gives student code the same files, processes and network on every system.

This is a courtesy and no defence: code can undo it, and the sandbox is what holds. It lets harmless habits
work inside the sandbox, and makes a laptop refuse, in the same words, what the sandbox would refuse.
"""

import builtins
import functools
import importlib
import io
import os
import struct
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from .hooks import do_nothing, when_imported

FILE_ADVICE = (
    "Grading has only your .py files, small text files beside them that your code names, and the "
    "handout's data. Compute the rest in your code."
)
_NO_PROGRAMS = (
    "Checks cannot start or signal other programs. Use a loop, threads or multiprocessing.Pool instead."
)
_NO_NETWORK = "Checks cannot use the network, sockets or asyncio. Remove that step."
_NO_SYSTEM = "Checks cannot make links, lock files or change the process's limits. Remove that step."
_REFUSED = {
    **dict.fromkeys(("os.exec", "os.fork", "os.forkpty", "os.killpg", "os.posix_spawn"), _NO_PROGRAMS),
    **dict.fromkeys(("os.spawn", "os.startfile", "subprocess.Popen", "webbrowser.open"), _NO_PROGRAMS),
    **dict.fromkeys(("socket.__new__", "socket.getaddrinfo", "socket.gethostbyname"), _NO_NETWORK),
    **dict.fromkeys(
        ("fcntl.flock", "fcntl.lockf", "os.link", "os.symlink", "resource.setrlimit"), _NO_SYSTEM
    ),
}
_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_DEVICES = (os.devnull, "/dev/urandom")
# What the functions of `os` that the sandbox would refuse seem to return.
_ON_A_PATH: dict[str, Any] = {"chmod": None, "utime": None, "listxattr": []}  # for shutil.copy and Path.touch
_ON_THE_MACHINE: dict[str, Any] = {
    "get_terminal_size": os.terminal_size((80, 24)),
    "getlogin": "student",
    "nice": 0,
    "statvfs": SimpleNamespace(f_bsize=1024, f_frsize=1024, f_blocks=2**20, f_bfree=2**20, f_bavail=2**20),
    "system": 127,  # `os.system("clear")` only tidies a terminal
    "umask": 0o22,
}
_UTC_FILE = b"TZif" + bytes(16) + struct.pack(">6l", 0, 0, 0, 0, 1, 4) + bytes(6) + b"UTC\0"
_stat, _mkdir, _listdir = os.stat, os.mkdir, os.listdir

in_force = True  # the sandbox's own tests turn this off, to meet the kernel's refusals


def _refuse(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _REFUSED and in_force:
        raise PermissionError(_REFUSED[event])


def _exists(path: str) -> bool:
    try:
        _stat(path)
    except OSError:
        return False
    return True


def _make_folders(folder: str) -> None:
    if not _exists(folder) and folder != os.path.dirname(folder):
        _make_folders(os.path.dirname(folder))
        try:  # noqa: SIM105
            _mkdir(folder)
        except FileExistsError:
            pass


class ScratchFiles:
    """Makes the scratch folder, which is the current one, stand in for the whole disk.

    A file written anywhere else goes into it, where a later read finds it. A path that ends with the name
    of one of the course's data sets leads to that data set. Python and its libraries read as usual.
    """

    def __init__(self, given: str) -> None:
        self.folder = os.getcwd()
        self._elsewhere = os.path.join(self.folder, ".elsewhere")
        self._data = os.path.join(given, "data")
        self._search_path = list(sys.path)

    @functools.cached_property
    def _libraries(self) -> tuple[str, ...]:
        kit = os.path.dirname(os.path.dirname(__file__))
        home = os.path.abspath(os.path.join(kit, *[".."] * (__name__.count(".") - 1)))
        installed = os.path.dirname(os.path.dirname(np.__file__))
        folders = [folder for folder in self._search_path if folder != home or folder == installed]
        return tuple(os.path.join(folder, "") for folder in folders)

    def locate(self, path: Any, writing: bool = False, looking: bool = False) -> Any:
        """Gives the path to use in place of `path`. `looking` is for asking only whether it is there."""
        if not in_force or not isinstance(path, str | bytes | os.PathLike) or path in ("", *_DEVICES):
            return path
        full = os.path.abspath(os.fsdecode(path))
        as_folder = os.path.join(full, "")
        if as_folder.startswith(self.folder + os.sep):
            target = path
        elif looking and self.folder.startswith(as_folder):
            return path
        else:
            full = target = os.path.join(self._elsewhere, full.replace(":", "").lstrip("\\/"))
        if writing:
            _make_folders(os.path.dirname(full))
            return target
        if _exists(full):
            return target
        if as_folder.startswith(self._libraries):
            return path
        name = full.replace("\\", "/").rpartition("/")[2]
        data_sets = _listdir(self._data) if _exists(self._data) else []
        if name in data_sets:
            return os.path.join(self._data, name)
        return self._data if name == "data" and data_sets else target

    def provide(self, files: Mapping[str, str]) -> None:
        """Writes the text files that the student handed in with their code."""
        for name, text in files.items():
            with open(os.path.join(self.folder, name), "wb") as file:
                file.write(text.encode(errors="replace"))

    def without_folder(self, message: str) -> str:
        """Removes the scratch folder's name, which differs on every run, from a message."""
        for folder in (self._elsewhere, self.folder + os.sep, self.folder):
            message = message.replace(folder, "").replace(repr(folder)[1:-1], "")
        return message

    def install(self) -> None:
        """Puts `locate` in front of the functions that Python's libraries reach files through."""

        def opens_to_write(mode: str = "r", *args: Any, **kwargs: Any) -> bool:
            return not set(mode).isdisjoint("wax+")

        opener = self._through(io.open, opens_to_write)
        vars(builtins)["open"] = vars(io)["open"] = opener
        text_files: Any = sys.modules["numpy.lib._datasource"]  # loadtxt and savetxt
        text_files.open = self._through(text_files.open, opens_to_write)
        system = vars(os)
        system["open"] = self._through(os.open, lambda flags, *args, **kwargs: bool(flags & _WRITE_FLAGS))
        system["mkdir"] = self._through(os.mkdir, lambda *args, **kwargs: True)
        for name in ("access", "lstat", "stat"):
            system[name] = self._through(system[name], do_nothing, looking=True)
        for name in ("chdir", "listdir", "remove", "rmdir", "scandir", "unlink"):
            system[name] = self._through(system[name], do_nothing)
        for name in ("rename", "replace"):
            system[name] = functools.partial(self._move, system[name])

    def _through(
        self, function: Callable[..., Any], writes: Callable[..., bool | None], looking: bool = False
    ) -> Callable[..., Any]:
        def redirected(*args: Any, **kwargs: Any) -> Any:
            if not args and "file" in kwargs:
                args = (kwargs.pop("file"),)
            if not args or kwargs.get("dir_fd") is not None:
                return function(*args, **kwargs)
            path, *rest = args
            try:
                return function(self.locate(path, bool(writes(*rest, **kwargs)), looking), *rest, **kwargs)
            except OSError as error:
                if error.filename is not None and not isinstance(path, int):
                    error.filename = os.fspath(path)
                raise

        return functools.partial(redirected)  # unlike a function, it does not turn into a method in a class

    def _move(self, function: Callable[..., None], src: Any, dst: Any, **kwargs: Any) -> None:
        function(self.locate(src), self.locate(dst, writing=True), **kwargs)


scratch: ScratchFiles | None = None  # once the rules are applied


def apply_os_shims(given: str) -> None:
    """Applies them to this process for good. `given` is the folder with the course's modules and data."""
    global scratch
    scratch = ScratchFiles(given)
    scratch.install()
    sys.addaudithook(_refuse)
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), scratch.folder), USER="student")
    for name, answer in (_ON_A_PATH | _ON_THE_MACHINE).items():
        if hasattr(os, name):
            setattr(os, name, functools.partial(_pretend, getattr(os, name), answer))
    when_imported("tempfile", _keep_temporary_files_in_scratch)
    when_imported("socket", _refuse_socket_pairs)
    when_imported("dbm", _keep_shelves_in_plain_files)
    when_imported("sqlite3", _open_databases_without_locks)
    when_imported("locale", _keep_the_locale)
    if "pandas" not in sys.modules:  # with pandas, an answer may depend on the zone
        when_imported("zoneinfo._common", _read_every_zone_as_utc)
    vars(importlib)["invalidate_caches"] = do_nothing  # the sandbox could not list the libraries again


def _keep_temporary_files_in_scratch(tempfile: Any) -> None:
    """Ignores the folder that is asked for, as such a file is removed by a road that `locate` misses."""
    named = tempfile.NamedTemporaryFile
    tempfile.NamedTemporaryFile = lambda *args, dir=None, **options: named(*args, **options)


def _refuse_socket_pairs(socket: Any) -> None:
    make_pair = socket.socketpair

    def socketpair(*args: Any, **kwargs: Any) -> Any:
        _refuse("socket.__new__", ())
        return make_pair(*args, **kwargs)

    socket.socketpair = socketpair


def _keep_shelves_in_plain_files(dbm: Any) -> None:
    """Leaves `shelve` the one format that is written in Python. The others lock their files."""
    dbm._names[:] = ["dbm.dumb"]


def _open_databases_without_locks(sqlite3: Any) -> None:
    connect = sqlite3.connect

    def connect_unlocked(database: Any, *args: Any, uri: bool = False, **options: Any) -> Any:
        if uri:
            database += "&nolock=1" if "?" in database else "?nolock=1"
        elif scratch and database not in ("", ":memory:"):
            database = Path(scratch.locate(database, writing=True)).absolute().as_uri() + "?nolock=1"
        return connect(database, *args, uri=True, **options)

    sqlite3.connect = connect_unlocked


def _keep_the_locale(locale: Any) -> None:
    """Accepts any locale and changes nothing, as the sandbox can read none."""
    current = locale.setlocale
    locale.setlocale = lambda category, locale=None: current(category)


def _read_every_zone_as_utc(zones: Any) -> None:
    """Lets code stamp its log with a local time, though the sandbox can read no time zone."""
    zones.load_tzdata = lambda key: io.BytesIO(_UTC_FILE)


def _pretend(function: Callable[..., Any], answer: Any, *args: Any, **kwargs: Any) -> Any:
    if not in_force:
        return function(*args, **kwargs)
    if args and function.__name__ in _ON_A_PATH:
        os.stat(args[0])  # `Path.touch` makes the file only if it is told that there is none
    return answer
