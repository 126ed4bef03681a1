"""The files that were handed in, each stored under the digest of its content.

So no student's name for a file chooses a place on disk, and a file that many hand in is stored once.
"""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from ..errors import CourseError
from ..files import write_atomic


class DamagedFile(CourseError):
    """A kept file is gone, or no longer holds what was handed in."""


@dataclass(frozen=True)
class FileStore:
    """A folder of files that are named by their digests."""

    root: Path

    def path(self, digest: str) -> Path:
        """Returns where the content with this digest is stored."""
        return (self.root / digest).resolve()

    def put(self, data: bytes) -> str:
        """Stores `data`, mending an earlier copy if that is damaged, and returns its digest."""
        digest = hashlib.sha256(data).hexdigest()
        write_atomic(self.root / digest, data, durable=True)
        return digest

    def read(self, digest: str, what: str) -> bytes:
        """Returns a file's content, or raises `DamagedFile` with `what` for its name."""
        path = self.path(digest)
        if path.is_file() and hashlib.sha256(data := path.read_bytes()).hexdigest() == digest:
            return data
        raise DamagedFile(
            f"The kept copy of {what} is damaged or gone. Grade the download that held it again, or restore "
            f"{path} from a backup."
        )
