"""The sample assignment that `mlcourse new` writes, and what is left of it in a real one."""

import ast
from pathlib import Path

import yaml

from ..course import Assignment
from ..course.stubs import definitions
from ..errors import CourseError
from .readme import without_tasks

SAMPLE_FILES = {
    "readme": "assignments/{id}/README.md",
    "test_public": "assignments/{id}/test_public.py",
    "test_hidden": "assignments/{id}/test_hidden.py",
    "explore": "assignments/{id}/explore.py",
    "solution": "solutions/{id}.py",
    "mistakes": "solutions/mistakes/{id}.py",
    "alternative": "solutions/alternatives/{id}/plain_loops.py",
    "written": "solutions/written/{id}.md",
}
_REQUIRED = {"readme", "test_public", "test_hidden", "solution"}


def starter(kind: str, name: str) -> str:
    """Gives the text of one of the sample's files, for an assignment with the id `name`."""
    text = (Path(__file__).parent / "starter" / f"{kind}.txt").read_text(encoding="utf-8")
    return text.replace("__ID__:", f"{yaml.safe_dump([name])[2:-1]}:").replace("__ID__", name)


def leftovers(assignment: Assignment) -> dict[str, str]:
    """Says, by kind of file, what is still the sample's although the sample's questions are gone."""
    name, found = assignment.id, {}
    sample_functions = definitions(ast.parse(starter("solution", name)))
    if any(isinstance(sample_functions.get(listed), ast.FunctionDef) for listed in assignment.functions):
        return {}
    for kind, pattern in SAMPLE_FILES.items():
        file = pattern.format(id=name)
        path = assignment.course.root / file
        sample = without_tasks(starter(kind, name))
        # Python may be in another encoding, which its own reader judges.
        if path.is_file() and without_tasks(path.read_text("utf-8-sig", errors="replace")) == sample:
            fix = "Replace it" if kind in _REQUIRED else "Replace or delete it"
            found[kind] = f"{file} is still the sample that `mlcourse new` wrote. {fix}."
    return found


def refuse_leftovers(assignment: Assignment, *kinds: str) -> None:
    """Raises `CourseError` if a file of these kinds would take the sample's text to students."""
    if problems := [text for kind, text in leftovers(assignment).items() if kind in kinds]:
        raise CourseError("\n".join(problems))
