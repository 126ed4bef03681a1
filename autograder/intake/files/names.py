"""What a file's name says about it. Paths here are text with forward slashes, never places on disk."""

import re
from collections.abc import Container
from itertools import chain, count
from typing import Literal

Kind = Literal["module", "notebook", "archive", "answers", "other"]

_COPY_MARKS = re.compile(r"( ?\(\d{1,4}\)|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d{1,4}){1,4}$")
_LEFTOVER = re.compile(r"^(\.(?! )|~\$|#.*#$)|(~|\.(bak|orig|swp|pyc|tmp))$")
_TOOLING = {
    *("__macosx", "__pycache__", "thumbs.db", "desktop.ini"),
    *("checkkit", "venv", "site-packages", "dist-packages", "node_modules"),
}
_ENVIRONMENT_MARK = re.compile(r"(?<![^/])(pyvenv\.cfg$|conda-meta(?![^/]))")
_ENVIRONMENT_PART = re.compile(
    r"(?<![^/])(bin|[Ll]ib|lib64|Library|Scripts|include|share|conda-meta)(?![^/])"
)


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
    return _COPY_MARKS.sub("", stem(path).lower().strip())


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
    return name in ("check", "conftest", "explore", *given) or name.startswith(("test_public", "test_hidden"))


def escapes(path: str) -> bool:
    return ".." in path.split("/") or bool(re.match(r"/|[A-Za-z]:/", path))


def without_clutter(paths: list[str]) -> set[str]:
    """The paths that are neither clutter nor part of a virtual environment, whatever that is called."""
    environments = {path[: mark.start()] for path in paths if (mark := _ENVIRONMENT_MARK.search(path))}
    return {
        path
        for path in paths
        if not is_clutter(path)
        and not (
            environments
            and any(path[: part.start()] in environments for part in _ENVIRONMENT_PART.finditer(path))
        )
    }


def listed(paths: list[str], most: int = 5) -> str:
    return ", ".join(paths[:most]) + f" and {len(paths) - most} more" * (len(paths) > most)


def unused(path: str, taken: Container[str]) -> str:
    """`path`, or for a second file of that name, `name (2).py`."""
    start = folder(path) + stem(path)
    copies = (f"{start} ({number}){path[len(start) :]}" for number in count(2))
    return next(name for name in chain([path], copies) if name not in taken)
