"""The grader's line to one zygote."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

from ..checkkit.protocol.channel import Channel
from ..checkkit.trusted.scratch import empty
from ..checkkit.trusted.spawn import Child, environment, python_command


class ZygoteLink:
    """Starts a zygote with `settings`, and asks it for processes whose scratch folders are in `stage`."""

    def __init__(self, stage: Path, settings: dict[str, Any]) -> None:
        self._stage = stage
        self._free: list[Path] = []
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                python_command(f"{__package__}.untrusted.zygote", stage / "given", json.dumps(settings)),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                cwd="/",
                env=environment(),
                start_new_session=True,
            )
        with contextlib.suppress(OSError):  # Linux may share the processors out by session, ignoring niceness
            Path(f"/proc/{self._process.pid}/autogroup").write_text(str(max(os.nice(0), 0)))

    @cached_property
    def level(self) -> str:
        """Waits for the zygote to start, and tells how far it can confine."""
        return self._reply().decode()

    def _reply(self) -> bytes:
        if not (reply := self._control.recv(64)):
            raise ConnectionError("The process that starts student code has ended.")
        return reply

    def fork(self) -> Child:
        """Starts a confined process. Read `level` first."""
        # Scratch folders are emptied and reused, so that the zygote builds each one's file rules once.
        scratch = self._free.pop() if self._free else Path(tempfile.mkdtemp(dir=self._stage))
        their_reader, writer = os.pipe()
        reader, their_writer = os.pipe()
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

        return Child(pid=pid, channel=channel, scratch=scratch, kill=kill, finish=finish)

    def close(self) -> None:
        """Ends the zygote, which ends its forks and removes the staging folder."""
        self._control.close()
        self._process.wait()
