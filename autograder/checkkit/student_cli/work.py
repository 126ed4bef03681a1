"""Reads a student's folder by the grader's rules."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from ..protocol.rules import Rules
from ..source.gather import Gathered, gather
from ..source.text import CODE_BYTES, FILE_BYTES, TOO_MUCH_CODE, NotPython, decode

_NOT_THEIRS = {
    "__MACOSX",
    "__pycache__",
    "checkkit",
    "dist-packages",
    "node_modules",
    "site-packages",
    "venv",
}
_MOST_FILES = 5000


class UnreadableFile(Exception):
    """The student's module is missing, or the grader would not read it."""


def own_files(root: Path) -> list[str]:
    """Lists the files below `root`, without hidden ones, tools' folders and virtual environments."""

    def walk() -> Iterator[str]:
        for folder, below, names in os.walk(root):
            below[:] = sorted(name for name in below if _is_theirs(Path(folder, name)))
            for name in sorted(names):
                if not name.startswith("."):
                    yield Path(folder, name).relative_to(root).as_posix()

    return list(islice(walk(), _MOST_FILES))


def _is_theirs(folder: Path) -> bool:
    is_environment = (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()
    return not (is_environment or folder.name.startswith(".") or folder.name in _NOT_THEIRS)


def read_folder(root: Path, originals: Mapping[str, str], rules: Rules) -> Gathered:
    """Gathers the module in `root` with all that it needs. `originals` holds the given modules."""
    module = f"{rules.module}.py"
    if not (root / module).is_file():
        raise UnreadableFile(f"There is no {module} in {root}. Keep your work in that file.")
    readers = {path: partial(read_file, root / path) for path in [*own_files(root), module]}
    texts, faults = {}, {}
    for path in [path for path in readers if path.lower().endswith(".py")]:
        try:
            if (data := readers[path]()) is None:
                raise NotPython("could not be read")
            texts[path] = decode(data)
        except NotPython as error:
            faults[path] = f"{path} {error}."
    if module in faults:
        raise UnreadableFile(faults[module])
    work = gather(module, texts, readers, originals, rules)
    if sum(len(texts.get(path, "")) for path in set(work.paths.values())) > CODE_BYTES:
        raise UnreadableFile(f"The submission {TOO_MUCH_CODE}.")
    code = "\n".join([work.code.source, *work.code.helpers.values()])
    return replace(
        work, doubts=work.doubts + [text for path, text in faults.items() if Path(path).stem in code]
    )


def read_file(path: Path) -> bytes | None:
    """Gives as much of a file as shows whether it is too large, or None if it cannot be read."""
    try:
        with path.open("rb") as file:
            return file.read(FILE_BYTES + 1)
    except OSError:
        return None
