"""Finds the plain files beside an assignment that its code reads."""

import re
from collections.abc import Iterable
from pathlib import Path

_STRING = re.compile(r"""(["'])(?:\./)?([^"'\n]{1,200}?)[/\\]*\1""")
_AS_FOLDER = re.compile(
    r"""(?ix) ((?:dir|path|root|folder|glob|walk|join|files)\w*\s*[(=]\s*f?["'] | ["'](?=[^"'\n]*/))
    (?:\./)?([^"'\n]{1,200})["']"""
)
_NEVER_DATA = (".py", ".pyc", ".ipynb")
_TOOLING = ("__pycache__", "node_modules", "site-packages", "venv")
_MOST_FILES = 20_000


def files_below(folder: Path) -> list[str]:
    """Lists the files in a folder and the folders below, without hidden ones and tools' own."""
    found: list[str] = []
    waiting = [folder] if folder.is_dir() else []
    while waiting and len(found) < _MOST_FILES:
        for path in waiting.pop(0).iterdir():
            if path.name.startswith(".") or path.name in _TOOLING:
                continue
            if path.is_file():
                found.append(path.relative_to(folder).as_posix())
            elif path.is_dir() and not path.is_symlink():
                waiting.append(path)
    return sorted(found)


def named_in(code: str, files: Iterable[str], folders: bool = False) -> list[str]:
    """Picks the data files that a string in the code names: by path, or by folder and name apart.

    With `folders`, a string that is used as a folder's path, or a pattern in one, picks all that it holds.
    """
    strings = {found[2].replace("\\\\", "/").replace("\\", "/") for found in _STRING.finditer(code)}
    paths = {found[2] for found in _AS_FOLDER.finditer(code)} if folders else set()
    starts = {re.split(r"/[^/]*[*{%]", text)[0].rstrip("/") for text in paths}
    return [
        name
        for name in files
        if not name.endswith(_NEVER_DATA)
        if name in strings
        or strings.issuperset(name.split("/"))
        or any(parent.as_posix() in starts for parent in Path(name).parents[:-1])
    ]
