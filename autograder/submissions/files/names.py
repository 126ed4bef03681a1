"""What a file's name says about it. Paths here are text with forward slashes, never places on disk."""

import re
from collections.abc import Container, Iterable
from itertools import chain, count, takewhile
from typing import Literal

Kind = Literal["module", "notebook", "archive", "answers", "other"]

_COPY_MARKS = re.compile(r"( ?\(\d{1,4}\)|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|-\d{1,4}){1,4}$")
_LEFTOVER = re.compile(r"^(\.(?! )|~\$|#.*#$)|(~|\.(bak|orig|swp|pyc|tmp))$")
_TOOLING = {
    "__macosx",
    "__pycache__",
    "thumbs.db",
    "desktop.ini",
    "checkkit",
    "venv",
    "site-packages",
    "dist-packages",
    "node_modules",
}
# A second copy of hw.tar.gz is often called hw.tar-1.gz or hw.tar (1).gz.
_TAR = r"\.tar(?:[-_ ][\w-]{1,36}| ?\(\d{1,4}\))?\.(?:gz|bz2|xz)"
_ARCHIVE = re.compile(rf"(?:{_TAR}|\.(?:zip|tar|tgz|tbz2?|txz))$")
_ENVIRONMENT_MARK = re.compile(r"(?<![^/])(pyvenv\.cfg$|conda-meta(?![^/]))")
_ENVIRONMENT_PART = re.compile(
    r"(?<![^/])(bin|[Ll]ib|lib64|Library|Scripts|include|share|conda-meta)(?![^/])"
)


def storable(text: str) -> str:
    """Replaces the lone surrogates that a file system or JSON can supply and UTF-8 cannot hold."""
    return text.encode("utf-8", "replace").decode()


def base(path: str) -> str:
    """Returns the last part of the path."""
    return path.rpartition("/")[2]


def folder(path: str) -> str:
    """Returns the path's folder with its closing slash, or nothing at the top."""
    return path[: path.rfind("/") + 1]


def shared_start(paths: Iterable[str]) -> str:
    """Returns the characters that every path starts with, which may end in the middle of a name."""
    columns = zip(*paths, strict=False)
    agreeing = takewhile(lambda column: len(set(column)) == 1, columns)
    return "".join(column[0] for column in agreeing)


def stem(path: str) -> str:
    """Returns the file's name without its extension, or both of those in `.py.txt` and `.tar.gz`."""
    name = base(path)
    return re.sub(rf"({_TAR}|(\.(py|ipynb|md|tar))?\.\w{{1,8}})$", "", name, flags=re.IGNORECASE) or name


def plain(path: str) -> str:
    """Returns the stem in lower case, without what a browser or an LMS adds to a second copy."""
    return _COPY_MARKS.sub("", stem(path).lower().strip())


def kind(path: str) -> Kind:
    """Says what the file holds. It looks through the `.txt` or `.json` that Notepad and browsers add."""
    name = base(path).lower().rstrip()
    if name.endswith((".py", ".py.txt")):
        return "module"
    if name.endswith((".ipynb", ".ipynb.txt", ".ipynb.json")):
        return "notebook"
    if _ARCHIVE.search(name):
        return "archive"
    return "answers" if name.endswith((".md", ".txt")) and "answer" in name else "other"


def is_work(path: str) -> bool:
    """Whether the file could hold code."""
    return kind(path) in ("module", "notebook", "archive")


def is_clutter(path: str) -> bool:
    """Whether a system, an editor or a tool made it, or a folder above it."""
    return any(part in _TOOLING or _LEFTOVER.search(part) for part in path.lower().split("/"))


def is_course_file(path: str, given: list[str]) -> bool:
    """Whether it is a copy of the handout's checks, its notebook or one of the `given` modules."""
    name = plain(path)
    return name in ("check", "conftest", "explore", *given) or name.startswith(("test_public", "test_hidden"))


def escapes(path: str) -> bool:
    """Whether the path is absolute, or climbs out of its folder."""
    return ".." in path.split("/") or bool(re.match(r"/|[A-Za-z]:/", path))


def without_clutter(paths: list[str]) -> set[str]:
    """Keeps the paths that are neither clutter nor part of a virtual environment of any name."""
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
    """Joins the first `most` for a message, and counts the rest."""
    shown = ", ".join(paths[:most])
    return f"{shown} and {len(paths) - most} more" if len(paths) > most else shown


def unused(path: str, taken: Container[str]) -> str:
    """Returns `path`, or for a second file of that name, `name (2).py`."""
    start = folder(path) + stem(path)
    copies = (f"{start} ({number}){path[len(start) :]}" for number in count(2))
    return next(name for name in chain([path], copies) if name not in taken)
