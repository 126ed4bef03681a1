"""What a file's name says about it. Paths here are text with forward slashes, never places on disk."""

import re
from collections.abc import Container
from itertools import chain, count
from typing import Literal

Kind = Literal["module", "notebook", "archive", "answers", "other"]

_COPY_MARK = re.compile(r"( ?\(\d+\)|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d+)$")
_LEFTOVER = re.compile(r"^(\.|~\$|#.*#$)|(~|\.(bak|orig|swp|pyc|tmp)|-checkpoint\.(py|ipynb))$")
_TOOLING = {
    *("__macosx", "__pycache__", "thumbs.db", "desktop.ini"),
    *("checkkit", "venv", "site-packages", "dist-packages", "node_modules"),
}
ENVIRONMENT_MARK = "pyvenv.cfg"
ENVIRONMENT_FOLDERS = ("bin", "lib", "lib64", "Lib", "Scripts", "include", "share")
_ENVIRONMENT_PART = re.compile(rf"(?<![^/])({'|'.join(ENVIRONMENT_FOLDERS)})(?![^/])")


def storable(text: str) -> str:
    """Without the lone surrogates that a file system or JSON can supply and UTF-8 cannot hold."""
    return text.encode("utf-8", "replace").decode()


def base(path: str) -> str:
    return path.rpartition("/")[2]


def folder(path: str) -> str:
    """With its closing slash, or nothing at the top."""
    return path[: path.rfind("/") + 1]


def stem(path: str) -> str:
    name = base(path)
    return re.sub(r"(\.(py|ipynb|md|tar))?\.\w{1,7}$", "", name, flags=re.IGNORECASE) or name


def plain(path: str) -> str:
    """The stem in lower case, without what a browser or an LMS adds to a second copy."""
    name, marks = stem(path).lower().strip(), 1
    while marks:
        name, marks = _COPY_MARK.subn("", name)
    return name


def kind(path: str) -> Kind:
    """Notepad and browsers add `.txt` or `.json` to a name, so those are looked through."""
    name = base(path).lower().rstrip()
    if name.endswith((".py", ".py.txt")):
        return "module"
    if name.endswith((".ipynb", ".ipynb.txt", ".ipynb.json")):
        return "notebook"
    if name.endswith(".zip"):
        return "archive"
    return "answers" if name.endswith((".md", ".txt")) and "answer" in name else "other"


def is_work(path: str) -> bool:
    return kind(path) in ("module", "notebook", "archive")


def is_clutter(path: str) -> bool:
    """Whether a system, an editor or a tool made it, or a folder above it."""
    return any(part in _TOOLING or _LEFTOVER.search(part) for part in path.lower().split("/"))


def is_course_file(path: str, given: list[str]) -> bool:
    name = plain(path)
    return name in ("check", "conftest", "explore", *given) or name.startswith("test_")


def escapes(path: str) -> bool:
    return ".." in path.split("/") or bool(re.match(r"/|[A-Za-z]:/", path))


def without_clutter(paths: list[str]) -> set[str]:
    """The paths that are neither clutter nor part of a virtual environment, whatever that is called."""
    environments = {folder(path) for path in paths if base(path) == ENVIRONMENT_MARK}
    return {
        path
        for path in paths
        if not is_clutter(path)
        and not any(path[: part.start()] in environments for part in _ENVIRONMENT_PART.finditer(path))
    }


def listed(paths: list[str], most: int = 5) -> str:
    return ", ".join(paths[:most]) + f" and {len(paths) - most} more" * (len(paths) > most)


def unused(path: str, taken: Container[str]) -> str:
    """`path`, or for a second file of that name, `name (2).py`."""
    start = folder(path) + stem(path)
    copies = (f"{start} ({number}){path[len(start) :]}" for number in count(2))
    return next(name for name in chain([path], copies) if name not in taken)
