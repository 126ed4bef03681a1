"""Starts a student's process on any system. It has limits, but its files and network are not confined."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from ..protocol.channel import Channel
from ..protocol.rules import Rules
from .scratch import empty
from .windows import tie_to_this_process

_SERVER = __name__.replace("trusted.spawn", "untrusted.server")  # a handout has its own copy of the kit
_PASSED_ON = ("PATH", "SYSTEMROOT", "WINDIR", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_FOLDERS = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")
_NO_CONSOLE = getattr(subprocess, "DETACHED_PROCESS", 0)  # on Windows: no window opens, and no Ctrl-C arrives
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Otherwise glibc hands each large temporary array back to the kernel, and faults the next one in again.
_KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(16 << 20), "MALLOC_TRIM_THRESHOLD_": str(32 << 20)}
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}  # or each thread reserves 64 MB of the limit on memory


@dataclass(frozen=True)
class Child:
    """A running process for student code, and the means to talk to it and end it."""

    pid: int
    channel: Channel
    scratch: Path
    kill: Callable[[], None]
    finish: Callable[[], int]  # after `kill`: cleans up, and returns the exit code


def environment() -> dict[str, str]:
    """Gives only what Python needs, as the grader's own environment may hold the seed."""
    kept = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    return kept | ONE_THREAD | _KEEP_FREED_MEMORY | _ONE_HEAP | {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}


def python_command(module: str, given: Path, *arguments: str) -> list[str]:
    """Runs `module.main()` in a new interpreter that finds the same libraries as this one.

    `given` comes last on its `sys.path`, where the loader looks for it.
    """
    home = Path(__file__).absolute().parents[__name__.count(".")]
    # A handout's folder goes after Python's own, as it may hold a `random.py` of the student's.
    libraries = [os.path.abspath(entry) for entry in sys.path if entry]
    path = [*(entry for entry in libraries if entry != str(home)), str(home), str(given)]
    start = f"import json, sys; sys.path[:] = json.loads(sys.argv.pop(1)); import {module}; {module}.main()"
    # In a Windows virtual environment sys.executable only launches the real one, whose time we measure.
    python = getattr(sys, "_base_executable", sys.executable) if sys.platform == "win32" else sys.executable
    return [python, "-B", "-P", "-c", start, json.dumps(path), *arguments]


def spawn(
    rules: Rules,
    given: Path,
    parent_folder: Path | None = None,
    wrapper: Callable[[Path], list[str]] = lambda scratch: [],
) -> Child:
    """Starts a server in a new scratch folder. `given` holds the course's modules and data.

    `wrapper` gives, for that folder, the start of a command that confines the server.
    """
    scratch = Path(tempfile.mkdtemp(prefix="mlcourse-", dir=parent_folder)).resolve()
    process = subprocess.Popen(
        [*wrapper(scratch), *python_command(_SERVER, given, json.dumps(asdict(rules)))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=scratch,
        env=environment() | dict.fromkeys(_FOLDERS, str(scratch)),
        start_new_session=True,
        creationflags=_NO_CONSOLE,
    )
    untie = tie_to_this_process(process.pid)
    assert process.stdin and process.stdout

    def kill() -> None:
        with contextlib.suppress(psutil.Error):
            for descendant in psutil.Process(process.pid).children(recursive=True):
                descendant.kill()
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)

    def finish() -> int:
        code = process.wait()
        untie()
        with contextlib.suppress(OSError):
            empty(scratch)
            scratch.rmdir()
        return code

    return Child(process.pid, Channel(process.stdout, process.stdin), scratch, kill, finish)
