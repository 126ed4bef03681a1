"""The grader's end of the sandbox."""

import ast
import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

from ..checkkit.protocol.channel import Channel
from ..checkkit.trusted.scratch import empty
from ..checkkit.trusted.spawn import Child, environment, python_command, spawn
from ..course import Assignment
from ..course.stubs import make_stub
from ..errors import CourseError

UNCONFINED_WARNING = (
    "Student code ran with time and memory limits, but its files and network were not confined. "
    "Confinement needs Linux 5.13 or later with Landlock and libseccomp."
)
# MLCOURSE_CONFINEMENT chooses the levels to try, in order. Failing those, code runs unconfined.
_LEVELS = {
    "": ["confined"],
    "container": ["confined", "unprivileged"],
    "unprivileged": ["unprivileged"],
    "unconfined": [],
}
_COMMON_IMPORTS = {"scipy": ["scipy.linalg", "scipy.optimize", "scipy.spatial", "scipy.special"]}


class Sandbox:
    """Owns a staging folder with the given code and data, and on Linux a zygote. Use it from one thread."""

    def __init__(self, assignment: Assignment, temporary: Path | None = None) -> None:
        setting = os.environ.get("MLCOURSE_CONFINEMENT", "")
        if setting not in _LEVELS:
            raise CourseError(f"MLCOURSE_CONFINEMENT must be one of {', '.join(filter(None, _LEVELS))}.")
        preload = _stub_imports(assignment)
        self._rules = assignment.rules
        self._stage = Path(tempfile.mkdtemp(prefix="mlcourse-", dir=temporary)).resolve()
        self._given = self._stage / "given"
        self._free: list[Path] = []
        self._zygote: subprocess.Popen[bytes] | None = None
        (self._given / "data").mkdir(parents=True)
        for path in assignment.given_paths:
            shutil.copyfile(path, self._given / path.name)
        for path in assignment.data_paths:
            shutil.copyfile(path, self._given / "data" / path.name)
        if sys.platform != "linux" or not _LEVELS[setting]:
            return
        for path in (self._stage, *self._stage.rglob("*")):
            path.chmod(0o755)
        settings = {
            "rules": asdict(self._rules),
            "stage": str(self._stage),
            "preload": preload,
            "secret": [str(assignment.course.root)],
            "levels": _LEVELS[setting],
        }
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._zygote = subprocess.Popen(
                python_command(f"{__package__}.untrusted.zygote", self._given, json.dumps(settings)),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                env=environment(),
                start_new_session=True,
            )

    @cached_property
    def level(self) -> str:
        """How far processes are confined: "confined", "unprivileged" or "unconfined"."""
        return self._reply().decode() if self._zygote else "unconfined"

    def _reply(self) -> bytes:
        if not (reply := self._control.recv(64)):
            raise ConnectionError("The process that starts student code has ended.")
        return reply

    def launch(self) -> Child:
        """Starts a process for one student's code, with an empty scratch folder."""
        if self.level == "unconfined":
            return spawn(self._rules, self._given, self._stage)
        # Scratch folders are emptied and reused, so that the zygote builds each one's file rules once.
        scratch = self._free.pop() if self._free else Path(tempfile.mkdtemp(dir=self._stage))
        (their_reader, writer), (reader, their_writer) = os.pipe(), os.pipe()
        channel = Channel(open(reader, "rb"), open(writer, "wb"))  # noqa: SIM115
        try:
            socket.send_fds(self._control, [bytes(scratch)], [their_reader, their_writer])
        finally:
            os.close(their_reader)
            os.close(their_writer)
        pid = int(self._reply())

        def kill() -> None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

        def finish() -> int:
            self._control.send(b"%d" % pid)
            code = int(self._reply())
            with contextlib.suppress(OSError):
                empty(scratch)
                self._free.append(scratch)
            return code

        return Child(pid, channel, scratch, kill, finish)

    def close(self) -> None:
        """Ends the zygote and removes the staging folder."""
        if self._zygote:
            self._control.close()
            self._zygote.wait()
        shutil.rmtree(self._stage, ignore_errors=True)


def _stub_imports(assignment: Assignment) -> list[str]:
    """Modules that most students will import, to be imported once for all of them."""
    names = [name for library in assignment.rules.libraries for name in _COMMON_IMPORTS.get(library, [])]
    for node in ast.parse(make_stub(assignment)).body:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [name for name in names if name.partition(".")[0] in assignment.rules.libraries]
