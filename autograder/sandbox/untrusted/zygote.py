"""A warm process that forks a confined host for each student.

It is started afresh and never sees a check, a reference, the seed or any student's code, so no fork of
it can hold one.
"""

import contextlib
import gc
import importlib
import json
import os
import resource
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from ...checkkit.protocol.rules import Rules
from ...checkkit.untrusted import server
from ...checkkit.untrusted.environment import limit_resources
from ...checkkit.untrusted.libraries import load_libraries
from . import confine
from .probe import escapes
from .readable import readable_paths

_WARM = ("numpy.random", "numpy.typing", "numpy.linalg", "numpy.ma", "fractions", "heapq", "statistics")
_MOST_TASKS = 128  # threads and processes of the user nobody, where seccomp cannot tell the two apart


class Zygote:
    """Holds the imported libraries and the means of confinement, and forks a process for each student."""

    def __init__(self, rules: Rules, stage: Path, preload: list[str], secret: list[Path]) -> None:
        self._rules = rules
        self._stage = stage
        for name in (*_WARM, *rules.libraries, *preload):
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
        load_libraries(rules.libraries)
        np.linalg.solve(np.eye(2) @ np.eye(2), np.ones(2))  # BLAS maps its buffers on first use
        self._readable = readable_paths(secret) | {stage / "given"}
        self._filter = confine.compile_filter()
        self._file_rules: dict[Path, Any] = {}
        self._fill_import_caches()
        self.level = ""

    def _fill_import_caches(self) -> None:
        """A confined process can open a module in these folders, but may not list them."""
        with contextlib.suppress(ImportError):
            importlib.import_module("_no_such_module")

    def choose_level(self, wanted: list[str], targets: dict[str, Any]) -> None:
        """Takes the first level at which a process, confined as a student's is, passes the probe."""
        for self.level in wanted:
            if self._probe_passes(targets):
                return
            if self.level == "unprivileged" and self._filter:
                self._filter = b""  # libseccomp is installed, but the kernel or the container may refuse it
                if self._probe_passes(targets):
                    return
        self.level = "unconfined"

    def _probe_passes(self, targets: dict[str, Any]) -> bool:
        """The user nobody is promised less: what it can read and reach depends on the container."""
        if (pid := os.fork()) == 0:
            try:
                scratch = Path(tempfile.mkdtemp(dir=self._stage))
                self._prepare(scratch)
                self._confine(scratch)
                found = escapes(targets)
                os._exit(bool(found) if self.level == "confined" else "write" in found)
            finally:
                os._exit(1)
        return os.waitpid(pid, 0)[1] == 0

    def _prepare(self, scratch: Path) -> None:
        if self.level == "unprivileged":
            os.chown(scratch, confine.NOBODY, -1)
        elif scratch not in self._file_rules:
            self._file_rules[scratch] = confine.file_rules(self._readable, scratch)

    def _confine(self, scratch: Path) -> None:
        os.chdir(scratch)
        os.environ["HOME"] = tempfile.tempdir = str(scratch)
        limit_resources(self._rules)
        if self.level == "confined":
            self._file_rules[scratch].apply()
        else:
            confine.become_nobody()
        confine.die_with_parent()
        if self._filter or self.level == "confined":
            confine.apply_filter(self._filter)
        else:
            os.setsid()  # so that `_reap` finds what it starts
            resource.setrlimit(resource.RLIMIT_NPROC, (_MOST_TASKS, _MOST_TASKS))

    def fork(self, scratch: Path, reader: int, writer: int) -> int:
        """Starts a confined server on those two pipes, and gives its process id."""
        self._prepare(scratch)
        self._fill_import_caches()
        if (pid := os.fork()) == 0:
            try:
                self._confine(scratch)
                nowhere = os.open(os.devnull, os.O_RDWR)
                for source, target in ((nowhere, 0), (nowhere, 1), (nowhere, 2), (reader, 3), (writer, 4)):
                    os.dup2(source, target)
                os.closerange(5, 1024)
                server.serve(3, 4, self._rules)
            finally:
                os._exit(70)
        os.close(reader)
        os.close(writer)
        return pid


def _reap(pid: int) -> int:
    """Ends a fork and the group that it may lead, and gives its exit code."""
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def main() -> None:
    """Serves requests on standard input, a socket, until the grader hangs up or dies."""
    settings = json.loads(sys.argv.pop())
    stage = Path(settings["stage"])
    control = socket.socket(fileno=os.dup(0))
    os.dup(0)  # descriptors 3 and 4 stay taken, so that a child's pipes never arrive there
    children = set()
    try:
        rules = Rules.from_dict(settings["rules"])
        zygote = Zygote(rules, stage, settings["preload"], [Path(path) for path in settings["secret"]])
        zygote.choose_level(settings["levels"], settings["targets"])
        gc.freeze()
        control.send(zygote.level.encode())
        while True:
            message, pipes, _, _ = socket.recv_fds(control, 4096, 2)
            if not message:
                break
            if pipes:
                reply = zygote.fork(Path(os.fsdecode(message)), *pipes)
                children.add(reply)
            else:
                children.remove(int(message))
                reply = _reap(int(message))
            control.send(b"%d" % reply)
    except ConnectionError:
        pass
    finally:
        for pid in children:
            _reap(pid)
        shutil.rmtree(stage, ignore_errors=True)
    os._exit(0)
