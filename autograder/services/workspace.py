"""Scratch space for one run, which a later run clears if this one is killed."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

_PREFIX = "mlcourse-run-"


@dataclass(frozen=True)
class Workspace:
    """Two folders that last for one run."""

    private: Path  # among the staff's files, for unpacked downloads and the mistakes' answers
    temporary: Path  # away from the grades, for the folders that student code runs in


@contextlib.contextmanager
def workspace(staff: Path) -> Iterator[Workspace]:
    """Makes a run's folders. Each run locks only its own, by which others see that it is alive."""
    scratch = staff / ".scratch"
    scratch.mkdir(parents=True, exist_ok=True)
    for left in scratch.glob(f"{_PREFIX}*.lock"):
        with contextlib.suppress(Timeout), FileLock(left, timeout=0):
            _clear(left)
    temporary = Path(tempfile.mkdtemp(prefix=_PREFIX))
    lock = scratch / f"{temporary.name}.lock"
    with FileLock(lock):
        try:
            (private := scratch / temporary.name).mkdir()
            temporary.chmod(0o711)
            yield Workspace(private, temporary)
        finally:
            _clear(lock)


def _clear(lock: Path) -> None:
    if lock.with_suffix("").exists():  # or else its run is only just starting
        shutil.rmtree(Path(tempfile.gettempdir(), lock.stem), ignore_errors=True)
        shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
        with contextlib.suppress(OSError):
            lock.unlink()
