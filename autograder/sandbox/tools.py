"""Runs the programs that read students' documents, confined as students' code is."""

import contextlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..checkkit.trusted.spawn import environment, python_command
from ..submissions.files.limits import Refusal
from . import launcher, seatbelt
from .probe import Probe

SECONDS = 20
_NOT_CONFINED = (
    "is not shown, as this machine cannot confine the program that reads it. Serve the term from Linux, "
    "or set MLCOURSE_CONFINEMENT=unconfined"
)


@dataclass(frozen=True)
class Tool:
    """Either a module whose `main()` is called once `libraries` are imported, or a static `program`."""

    module: str = ""
    libraries: Sequence[str] = ()
    program: Path | None = None
    readable: Sequence[Path] = ()  # besides Python and the libraries


def run_tool(tool: Tool, arguments: Sequence[str], data: bytes) -> subprocess.CompletedProcess[bytes]:
    """Runs a tool with `data` on its standard input. Raises `Refusal` if it is too slow, or not confined."""
    confined = not launcher.asked_for_unconfined()
    if confined and not _probe_passes():
        raise Refusal(_NOT_CONFINED)
    return _run(tool, arguments, data, confined)


def _probe_passes() -> bool:
    """Tries again after a failure, which may have come from a busy machine."""
    if not (passed := _probe()):
        _probe.cache_clear()
    return passed


@cache
def _probe() -> bool:
    if launcher.SYSTEM not in ("linux", "darwin"):
        return False
    tool = Tool(f"{__package__}.untrusted.probe", ["numpy"])
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Probe(Path(folder))) as probe:
        with contextlib.suppress(OSError, Refusal):
            return _run(tool, [json.dumps(probe.targets)], b"", confined=True).stdout.strip() == b"[]"
        return False


def _run(
    tool: Tool, arguments: Sequence[str], data: bytes, confined: bool
) -> subprocess.CompletedProcess[bytes]:
    readable = [*tool.readable, *filter(None, [tool.program])]
    settings = {
        "module": tool.module,
        "libraries": list(tool.libraries),
        "program": tool.program and str(tool.program),
        "readable": list(map(str, readable)),
        "confine": confined and launcher.SYSTEM == "linux",
    }
    # Output goes to files, whose size the system limits.
    with (
        tempfile.TemporaryDirectory(prefix="mlcourse-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        scratch = Path(folder).resolve()
        command = python_command(f"{__package__}.untrusted.tool", scratch, json.dumps(settings), *arguments)
        if tool.program and sys.platform == "win32":  # which has no exec, and no limits to set first
            command = [str(tool.program), *arguments]
        if confined and launcher.SYSTEM == "darwin":
            command = [*seatbelt.wrapper(scratch, readable, []), *command]
        variables = environment() | {"HOME": str(scratch), "TMPDIR": str(scratch), "RAYON_NUM_THREADS": "1"}
        try:
            code = subprocess.run(
                command, input=data, stdout=output, stderr=errors, cwd=scratch, env=variables, timeout=SECONDS
            ).returncode
        except subprocess.TimeoutExpired:
            raise Refusal(f"takes more than the limit of {SECONDS} s to read") from None
        output.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess(command, code, output.read(), errors.read())
