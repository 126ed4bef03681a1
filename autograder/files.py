"""Writing files so that a crash never leaves half of one, and naming them safely."""

import hashlib
import os
import re
import threading
from functools import cache
from pathlib import Path

from pathvalidate import sanitize_filename

from .errors import CourseError


def write_atomic(path: Path, content: str | bytes, durable: bool = False) -> None:
    """Replaces `path` in one step, and leaves it alone if it already holds `content`.

    With `durable`, the content has reached the disk before the file takes its name.
    """
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    partial = path.with_name(f".{path.name}.{os.getpid()}-{threading.get_ident()}.partial")
    try:
        if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(data)
            if durable:
                with partial.open("rb+") as file:
                    os.fsync(file.fileno())
            os.replace(partial, path)
        finally:
            partial.unlink(missing_ok=True)
    except PermissionError:
        raise CourseError(
            f"{path} could not be written. If it is open in a program such as Excel, close it; otherwise "
            "check that you may write there. Then run the same command again: nothing is lost."
        ) from None


def as_argument(path: Path) -> str:
    """Returns a path as it is typed in a command: in double quotes if need be, which every shell reads."""
    return str(path) if re.fullmatch(r"[\w./\\:+-]+", str(path)) else f'"{path}"'


@cache
def folder_name(student: str) -> str:
    """Returns the student's id where that is a safe file name, or else a safe name that is theirs alone."""
    if re.fullmatch(r"[a-z]{0,20}[0-9]{2,20}", student):  # most ids, for which the library is slow
        return student
    safe = sanitize_filename(student, "_", platform="universal", max_len=100).lstrip(".")
    if safe and safe == student:
        return safe
    return f"{safe}-{hashlib.sha256(student.encode('utf-8', 'replace')).hexdigest()[:8]}"
