"""How much one student may hand in."""

from .names import Kind, kind

MB = 2**20
FILE_BYTES: dict[Kind, int] = {
    "module": MB,
    "answers": MB,
    "notebook": 30 * MB,
    "archive": 100 * MB,
    "other": 30 * MB,
}
UNPACKED_BYTES = 230 * MB
FILES = 2_000  # apart from clutter
ARCHIVE_MEMBERS = 50_000  # in all archives together, clutter included
DOWNLOAD_MEMBERS = 1_000_000  # in a tar that holds a class
ARCHIVES = 20
CANDIDATES = 20  # files that could be the module
NESTING = 3
PATH_LENGTH = 1_000


class Refusal(Exception):
    """Why something was not read: the rest of a sentence that starts with its name."""


def download_bytes(packed: int) -> int:
    """Returns how much a whole download of `packed` bytes may unpack to."""
    return 4 * UNPACKED_BYTES + 20 * packed


def check_size(name: str, size: int) -> None:
    """Refuses a file that is too large for its kind."""
    limit = FILE_BYTES[kind(name)]
    if size > limit:
        raise Refusal(f"is larger than the limit of {limit // MB} MB")
