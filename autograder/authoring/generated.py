"""Keeps the committed stub, task table and figures in step with what they are made from."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..course import Assignment
from ..course.imported import is_stale
from ..course.stubs import make_stub
from ..errors import CourseError
from ..files import write_atomic
from .figures import draw, drawn_from, inputs_digest, shown_figures
from .readme import current_readme, readme_path
from .sample import refuse_leftovers
from .sources import read

_UNWRITTEN = "raise NotImplementedError"
_TOP = re.compile(r"^(?P<keyword>def|class) (?P<name>\w+).*?(?=^(?:def|class) |\Z)", re.MULTILINE | re.DOTALL)
_METHOD = re.compile(r"^([ \t]+)def (?P<name>\w+).*?(?=^\1def |\Z)", re.MULTILINE | re.DOTALL)
_VALUE = re.compile(r"^(\w+) *(?::[^=\n]+)?= *(\S+)", re.MULTILINE)


def stale(assignment: Assignment) -> list[str]:
    """A sentence for each file that `refresh` would change."""
    if assignment.is_notebook:
        return [f"{assignment.notebook_path} has changed since it was imported."] * is_stale(assignment)
    paths = [*_stale_texts(assignment), *(assignment.folder / name for name in _stale_figures(assignment))]
    problems = [f"{path} is {'out of date' if path.exists() else 'missing'}." for path in paths]
    return problems + [f"{path} is no longer shown in the README." for path in _unused_figures(assignment)]


def refresh(assignment: Assignment) -> list[Path]:
    """Regenerates what is stale, and returns the files written."""
    if assignment.is_notebook:
        return []
    refuse_leftovers(assignment, "readme", "explore")
    fresh: dict[Path, str | bytes] = {**_stale_texts(assignment)}
    if assignment.stub_path in fresh and assignment.stub_path.is_file():
        _refuse_worked_stub(assignment)
    for name, image in draw(assignment, _stale_figures(assignment)).items():
        fresh[assignment.folder / name] = image
    for path, content in fresh.items():
        write_atomic(path, content)
    for path in _unused_figures(assignment):
        path.unlink()
    return list(fresh)


def _stale_texts(assignment: Assignment) -> dict[Path, str]:
    texts = {assignment.stub_path: make_stub(assignment)}
    if readme_path(assignment).is_file():
        texts[readme_path(assignment)] = current_readme(assignment)
    return {path: text for path, text in texts.items() if not path.is_file() or read(path) != text}


def _stale_figures(assignment: Assignment) -> list[str]:
    digest = inputs_digest(assignment)
    paths = {name: assignment.folder / name for name in shown_figures(assignment)}
    return [
        name for name, path in paths.items() if not path.exists() or drawn_from(path) not in (None, digest)
    ]


def _unused_figures(assignment: Assignment) -> list[Path]:
    shown, paths = shown_figures(assignment), sorted(assignment.folder.glob("figures/*.png"))
    return [path for path in paths if f"figures/{path.name}" not in shown and drawn_from(path)]


def _refuse_worked_stub(assignment: Assignment) -> None:
    """Raises `CourseError` if the stub holds someone's answer to a function, a method or a short question."""
    path, text = assignment.stub_path, read(assignment.stub_path)
    methods = [f"{owner}.{name}" for owner, names in assignment.rules.classes.items() for name in names]
    to_write = {*assignment.functions, *methods}
    worked = [name for name, body in _functions(text) if name in to_write and _UNWRITTEN not in body]
    values = dict(_VALUE.findall(text))
    worked += [name for name in assignment.rules.values if values.get(name, "...") != "..."]
    if worked or (text.strip() and _UNWRITTEN not in text and "..." not in values.values()):
        raise CourseError(
            f"{path} is generated, but someone has written {', '.join(worked) or 'their own code'} in it. "
            f"Move or delete the file, and make lasting changes in {assignment.solution_path}."
        )


def _functions(text: str) -> Iterator[tuple[str, str]]:
    """Yields each function and `Class.method` with its text. Work in progress may not parse."""
    for top in _TOP.finditer(text):
        if top["keyword"] == "def":
            yield top["name"], top[0]
        else:
            yield from ((f"{top['name']}.{method['name']}", method[0]) for method in _METHOD.finditer(top[0]))
