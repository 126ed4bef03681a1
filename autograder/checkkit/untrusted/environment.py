"""What student code finds around it: capped output, no keyboard, repeatable randomness and limits."""

import builtins
import contextlib
import io
import linecache
import os
import random
import sys
import threading
import time
import warnings
from typing import Any

import numpy as np

from ..protocol.messages import MAX_PRINTED
from ..protocol.rules import Rules
from .hooks import do_nothing, when_imported
from .os_shims import apply_os_shims
from .pools import keep_to_one_process
from .silent import silence_libraries

_LONGEST_PAUSE = 1
_print = print
_sleep = time.sleep
_default_rng = np.random.default_rng


class Output(io.TextIOBase):
    """Keeps the start of what a check prints. After that, `print` does not even format its arguments."""

    encoding = "utf-8"
    close = reconfigure = do_nothing

    def __init__(self) -> None:
        self.room = MAX_PRINTED
        self._parts: list[str] = []

    @property
    def buffer(self) -> "ByteOutput":
        """The same stream for bytes, which code wraps in order to change the encoding."""
        return ByteOutput(self)

    def detach(self) -> Any:
        """Gives `buffer`, and leaves this stream working."""
        return self.buffer

    def fileno(self) -> int:
        """Gives the process's own output, which leads nowhere."""
        return 1

    def write(self, text: str) -> int:
        """Keeps as much of `text` as there is room for."""
        if self.room > 0:
            self._parts.append(text[: self.room])
            self.room -= len(text)
        return len(text)

    def print(self, *values: Any, file: Any = None, **options: Any) -> None:
        """Takes the place of the built-in `print`."""
        if self.room > 0 or (file or sys.stdout) is not self:
            _print(*values, file=file, **options)

    def take(self) -> str:
        """Gives what was printed since the last time."""
        text = "".join(self._parts)
        self._parts.clear()
        return text


class ByteOutput(io.RawIOBase):
    """What `sys.stdout.buffer` is."""

    def __init__(self, output: Output) -> None:
        self._output = output

    def writable(self) -> bool:
        """Says yes."""
        return True

    def write(self, data: Any) -> int:
        """Passes the bytes on as text."""
        self._output.write(bytes(data).decode(errors="replace"))
        return len(data)


def _no_input(prompt: object = "") -> str:
    """Lets a pause such as `input("Press Enter")` go by, and refuses a question whose answer is used."""
    caller = sys._getframe(1)
    if linecache.getline(caller.f_code.co_filename, caller.f_lineno).lstrip().startswith("input("):
        return ""
    raise EOFError("nobody is there to answer input() during checks. Remove the call")


def _skip_pauses(seconds: float) -> None:
    """Skips a student's short sleep, which was there to slow a display, unless it may await their threads."""
    by_student = sys._getframe(1).f_builtins is not vars(builtins)
    alone = all(thread.daemon or thread is threading.main_thread() for thread in threading.enumerate())
    if not (by_student and alone and seconds <= _LONGEST_PAUSE):
        _sleep(seconds)


def settle() -> Output:
    """Prepares this process for student code. The given modules' folder is the last on `sys.path`."""
    output = Output()
    sys.stdout = sys.stderr = output
    vars(builtins).update(print=output.print, input=_no_input, display=output.print)
    vars(time)["sleep"] = _skip_pauses
    sys.breakpointhook = do_nothing
    when_imported("pdb", lambda pdb: vars(pdb).update(set_trace=do_nothing))
    apply_os_shims(sys.path[-1])
    keep_to_one_process()
    silence_libraries()
    warnings.simplefilter("ignore")
    return output


def reseed() -> None:
    """Seeds the global generators, so that code which uses them gets the same grade on every run."""
    random.seed(0)
    np.random.seed(0)
    seeds = random.Random(0)
    vars(np.random)["default_rng"] = lambda seed=None: _default_rng(
        seeds.getrandbits(63) if seed is None else seed
    )


def limit_resources(rules: Rules) -> None:
    """Caps memory and files. Where the system refuses a limit, the watchdog's slower one still holds."""
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: rules.file_mb << 20, resource.RLIMIT_NOFILE: 64}
    with contextlib.suppress(OSError), open("/proc/self/statm", "rb") as sizes:
        in_use = int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        # Libraries reserve address space that they never touch, so the watchdog holds the exact line.
        limits[resource.RLIMIT_AS] = in_use + ((rules.memory_mb + 256) << 20)
    for kind, limit in limits.items():
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, limit))
