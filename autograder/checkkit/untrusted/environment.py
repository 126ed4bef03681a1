"""What student code finds around it: capped output, no keyboard, repeatable randomness and limits."""

import builtins
import contextlib
import io
import os
import random
import sys
import warnings
from typing import Any

import numpy as np

from ..protocol.messages import MAX_PRINTED
from ..protocol.rules import Rules

_print, _default_rng = print, np.random.default_rng


class Output(io.TextIOBase):
    """Keeps the start of what a check prints. After that, `print` does not even format its arguments."""

    def __init__(self) -> None:
        self.room, self._parts = MAX_PRINTED, list[str]()

    def write(self, text: str) -> int:
        if self.room > 0:
            self._parts.append(text[: self.room])
            self.room -= len(text)
        return len(text)

    def print(self, *values: Any, file: Any = None, **options: Any) -> None:
        if self.room > 0 or (file or sys.stdout) is not self:
            _print(*values, file=file, **options)

    def take(self) -> str:
        text, self._parts = "".join(self._parts), []
        return text


def _no_input(prompt: object = "") -> str:
    raise EOFError("nobody is there to answer input() during checks")


def settle() -> Output:
    output = Output()
    sys.stdout = sys.stderr = output
    vars(builtins).update(print=output.print, input=_no_input, display=output.print)
    sys.breakpointhook = lambda *args, **options: None
    warnings.simplefilter("ignore")
    return output


def reseed() -> None:
    """Code that ignores the generator it is given still gets the same grade on every run."""
    random.seed(0)
    np.random.seed(0)
    seeds = random.Random(0)
    vars(np.random)["default_rng"] = lambda seed=None: _default_rng(
        seeds.getrandbits(63) if seed is None else seed
    )


def limit_resources(rules: Rules) -> None:
    """Where the system refuses a limit, the watchdog's slower one still holds."""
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
