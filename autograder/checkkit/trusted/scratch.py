"""Measures and empties the scratch folder that a student's process writes to."""

import errno
import os
import sys
import uuid
from pathlib import Path

_MOST_FILES = 200  # folders count too


def holds_more_than(folder: Path, size: int) -> bool:
    """Tells whether `folder` holds too many files or bytes, or a folder that cannot be looked into."""
    waiting = [str(folder)]
    count = total = 0
    while waiting:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    count += 1
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    else:
                        total += entry.stat(follow_symlinks=False).st_size
                    if count > _MOST_FILES or total > size:
                        return True
        except (FileNotFoundError, NotADirectoryError):
            continue  # removed since it was listed
        except OSError as error:
            # Windows also refuses a folder that is being removed.
            if sys.platform != "win32" and error.errno in (errno.EACCES, errno.ENAMETOOLONG):
                return True
    return False


def empty(folder: Path) -> None:
    """Removes everything in `folder`. Inner folders are first moved up, so no depth is too great."""
    while entries := list(os.scandir(folder)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                os.unlink(entry)
                continue
            for inner in list(os.scandir(entry)):
                if inner.is_dir(follow_symlinks=False):
                    os.rename(inner, folder / uuid.uuid4().hex)
                else:
                    os.unlink(inner)
            os.rmdir(entry)
