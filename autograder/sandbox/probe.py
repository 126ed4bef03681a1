"""The grader's end of the probe: a file and a listener that a confined process must fail to reach."""

import contextlib
import json
import socket
import subprocess
from pathlib import Path

from ..checkkit.trusted.spawn import environment, python_command


class Probe:
    """Makes the targets in the new folder `folder`. The process on trial works in `scratch`."""

    def __init__(self, folder: Path, solution: Path | None = None) -> None:
        self.scratch = folder / "scratch"
        self.scratch.mkdir(parents=True)
        folder.chmod(0o755)
        (stand_in := folder / "solution.py").touch(0o600)
        self._listener = socket.socket()
        port = 0
        with contextlib.suppress(OSError):  # with no loopback, merely opening a socket counts as an escape
            self._listener.bind(("127.0.0.1", 0))
            self._listener.listen()
            port = self._listener.getsockname()[1]
        self.targets = {"stand_in": str(stand_in), "solution": str(solution or stand_in), "port": port}

    def passes_under(self, wrapper: list[str]) -> bool:
        """Whether a Python that the command `wrapper` starts works, and reaches none of the targets."""
        python = python_command(f"{__package__}.untrusted.probe", self.scratch, json.dumps(self.targets))
        try:
            done = subprocess.run(
                [*wrapper, *python], cwd=self.scratch, env=environment(), capture_output=True, timeout=120
            )
        except (OSError, subprocess.TimeoutExpired):
            return False
        return done.returncode == 0 and done.stdout.strip() == b"[]"

    def close(self) -> None:
        """Stops listening."""
        self._listener.close()
