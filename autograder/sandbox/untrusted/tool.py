"""Loads a tool, confines this process, and only then lets the tool read its input. See `tools.py`."""

import contextlib
import importlib
import json
import os
import sys
from pathlib import Path

_MEMORY = 2**30
_OUTPUT = 100 * 2**20
# What starting a program and the runtime of Haskell need. Only that program's file can be executed.
_FOR_A_PROGRAM = """
    execve set_tid_address eventfd2 pipe pipe2 timerfd_create timerfd_settime timer_create timer_settime
""".split()  # noqa: SIM905


def main() -> None:
    """Takes the settings as JSON in the first argument, and leaves the others to the tool."""
    settings = json.loads(sys.argv.pop(1))
    program = settings["program"]
    for name in filter(None, [*settings["libraries"], settings["module"]]):
        importlib.import_module(name)
    if sys.platform != "win32":
        import resource

        limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: _OUTPUT, resource.RLIMIT_AS: _MEMORY}
        for kind, limit in limits.items():
            with contextlib.suppress(ValueError, OSError):  # macOS has no limit on address space
                resource.setrlimit(kind, (limit, limit))
    if settings["confine"]:
        _confine({path for path in map(Path, settings["readable"]) if path.exists()}, program)
    if program:
        os.execv(program, [program, *sys.argv[1:]])
    sys.modules[settings["module"]].main()


def _confine(readable: set[Path], program: str | None) -> None:
    from landlock import FSAccess

    from . import confine
    from .readable import readable_paths

    calls = confine.compile_filter(_FOR_A_PROGRAM if program else [])
    rules = confine.file_rules(readable if program else readable | readable_paths([]), Path.cwd())
    if program:
        rules.allow(program, rules=FSAccess.READ_FILE | FSAccess.EXECUTE)
    with contextlib.suppress(ImportError):  # lists the folders of modules, which is about to be refused
        importlib.import_module("_no_such_module")
    rules.apply()
    confine.die_with_parent()
    confine.apply_filter(calls)
