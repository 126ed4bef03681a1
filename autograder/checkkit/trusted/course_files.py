"""Puts the course's data files where code that reads them by a relative path finds them."""

import contextlib
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from .spawn import Child

_MOST_COPIED = 100  # files, as the scratch folder may hold only so many
_COPIED_BYTES = 4 << 20


def with_files(child: Child, folder: Path, names: Sequence[str]) -> Child:
    """Puts the files of `folder` in the process's scratch folder. Large ones are links, and read-only."""
    room = _COPIED_BYTES
    if len(names) > _MOST_COPIED:
        names = sorted({name.partition("/")[0] for name in names})
    for name in names:
        source, target = folder / name, child.scratch / name
        for parent in reversed(Path(name).parents[:-1]):
            (child.scratch / parent).mkdir(exist_ok=True)
            (child.scratch / parent).chmod(0o777)  # the process may be another user's
        if not source.exists():  # a student has removed it from their handout
            continue
        if source.is_file() and (source.stat().st_size <= room or sys.platform == "win32"):
            room -= shutil.copyfile(source, target).stat().st_size
            target.chmod(0o666)
        elif sys.platform == "win32":  # where making a link needs a privilege
            shutil.copytree(source, target)
        else:
            target.symlink_to(source)
    return child


def in_folder(folder: Path | None) -> contextlib.AbstractContextManager[None]:
    """Makes `folder`, if there is one, the current folder for a while."""
    return contextlib.chdir(folder) if folder else contextlib.nullcontext()
