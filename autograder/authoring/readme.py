"""The generated part of a README: the due date, the points, and how to work."""

import re
from pathlib import Path

from ..course import Assignment
from ..errors import CourseError
from .sources import read
from .tasks import deadline, how_to, plain, task_table

_START, _END = "<!-- tasks -->", "<!-- /tasks -->"
_MARKER = re.compile(r"^ *<!-- *(/?)tasks *--> *$", re.MULTILINE | re.IGNORECASE)


def readme_path(assignment: Assignment) -> Path:
    """Gives the path of the handout's text."""
    return assignment.folder / "README.md"


def current_readme(assignment: Assignment, add_markers: bool = False) -> str:
    """The README with today's tasks. With `add_markers`, one that has no place for them gets one."""
    path = readme_path(assignment)
    text = read(path) if path.is_file() else f"# {plain(assignment.config.title)}\n"
    block = f"{_START}\n\n{_tasks(assignment)}\n\n{_END}"
    match list(_MARKER.finditer(text)):
        case []:
            return f"{text.rstrip()}\n\n{block}\n" if add_markers else text
        case [start, end] if not start[1] and end[1]:
            return text[: start.start()] + block + text[end.end() :]
        case markers:
            line = text.count("\n", 0, markers[-1].start()) + 1
            raise CourseError(f"{path}:{line}: write {_START} once, and {_END} once below it.")


def without_tasks(text: str) -> str:
    """Gives a README's own words: those before and after its generated block."""
    pieces = _MARKER.split(text)
    return pieces[0] + pieces[-1] if len(pieces) > 1 else text


def _tasks(assignment: Assignment) -> str:
    return "\n\n".join(filter(None, [deadline(assignment), task_table(assignment), how_to(assignment)]))
