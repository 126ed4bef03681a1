"""Keeps the committed stub, task table and figures in step with what they are made from."""

import re
from pathlib import Path

from ..course import Assignment
from ..course.stubs import make_stub
from ..errors import CourseError
from ..files import write_whole
from .figures import draw, drawn_from, inputs_digest, shown_figures
from .readme import current_readme, readme_path
from .sample import refuse_leftovers
from .sources import read

_UNWRITTEN = "raise NotImplementedError"


def stale(assignment: Assignment) -> list[str]:
    """A sentence for each file that `refresh` would change."""
    paths = [*_stale_texts(assignment), *(assignment.folder / name for name in _stale_figures(assignment))]
    problems = [f"{path} is {'out of date' if path.exists() else 'missing'}." for path in paths]
    return problems + [f"{path} is no longer shown in the README." for path in _unused_figures(assignment)]


def refresh(assignment: Assignment) -> list[Path]:
    """Regenerates what is stale, and returns the files written."""
    refuse_leftovers(assignment, "readme", "explore")
    fresh: dict[Path, str | bytes] = {**_stale_texts(assignment)}
    if assignment.stub_path in fresh and assignment.stub_path.is_file():
        _refuse_worked_stub(assignment)
    for name, image in draw(assignment, _stale_figures(assignment)).items():
        fresh[assignment.folder / name] = image
    for path, content in fresh.items():
        write_whole(path, content)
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
    """Read as text, as work in progress may not parse."""
    path, text = assignment.stub_path, read(assignment.stub_path)
    functions = re.finditer(r"^def (\w+)\(.*?(?=^def |\Z)", text, re.MULTILINE | re.DOTALL)
    worked = [f[1] for f in functions if f[1] in assignment.functions and _UNWRITTEN not in f[0]]
    if worked or (text.strip() and _UNWRITTEN not in text):
        raise CourseError(
            f"{path} is generated, but someone has written {', '.join(worked) or 'their own code'} in it. "
            f"Move or delete the file, and make lasting changes in {assignment.solution_path}."
        )
