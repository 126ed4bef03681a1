"""A run's sole use of its output folder, and space that the next run clears if this one is killed."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import CourseError

_PREFIX = "mlcourse-run-"


@dataclass(frozen=True)
class Workspace:
    """Two folders that last for one run."""

    private: Path  # inside the output folder, for unpacked downloads and the mistakes' answers
    temporary: Path  # away from the grades, for the folders that student code runs in


@contextlib.contextmanager
def workspace(out: Path) -> Iterator[Workspace]:
    """Locks the output folder, and clears what a killed run left behind."""
    private = out / "staff" / ".scratch"
    private.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(private.parent / ".lock", timeout=2).acquire()
    except Timeout:
        raise CourseError(f"Another run is writing to {out}. Wait for it, or choose another --out.") from None
    with lock:
        _clear(private)
        private.mkdir()
        try:
            temporary = Path(tempfile.mkdtemp(prefix=_PREFIX))
            (private / temporary.name).touch()
            temporary.chmod(0o711)
            yield Workspace(private, temporary)
        finally:
            _clear(private)


def _clear(private: Path) -> None:
    for marker in private.glob(f"{_PREFIX}*"):
        shutil.rmtree(Path(tempfile.gettempdir(), marker.name), ignore_errors=True)
    shutil.rmtree(private, ignore_errors=True)
