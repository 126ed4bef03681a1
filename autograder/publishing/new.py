"""`mlcourse new`: a small working assignment to edit, and a course round it if there is none."""

import keyword
import re
import secrets
import sys
import tempfile
from pathlib import Path
from textwrap import indent
from typing import Any

import yaml

from ..course import Course
from ..course.config import NAME_PATTERN
from ..course.model import CONFIG_NAME
from ..course.reading import read_config
from ..errors import CourseError
from ..files import write_whole
from . import refresh

_ASSIGNMENT_FILES = {
    "readme": "assignments/{id}/README.md",
    "test_public": "assignments/{id}/test_public.py",
    "test_hidden": "assignments/{id}/test_hidden.py",
    "explore": "assignments/{id}/explore.py",
    "solution": "solutions/{id}.py",
    "mistakes": "solutions/mistakes/{id}.py",
    "alternative": "solutions/alternatives/{id}/plain_loops.py",
    "written": "solutions/written/{id}.md",
}
_TAKEN = """
    alternatives answers autograder check checkkit conftest data explore figures matplotlib mistakes
    np numpy plt psutil pytest scipy solutions test_hidden test_public written
"""


def new_assignment(root: Path, name: str) -> list[Path]:
    """Returns the files written. Nothing is written unless all of it can be."""
    if not re.fullmatch(NAME_PATTERN, name):
        raise CourseError(f"'{name}' cannot be an id. Use lower-case letters, digits and single underscores.")
    if keyword.iskeyword(name) or name in sys.stdlib_module_names or name in _TAKEN.split():
        raise CourseError(f"Students would import '{name}', but that name is taken. Choose another id.")
    root = root.resolve()
    config = root / CONFIG_NAME
    files = {root / path.format(id=name): _starter(kind, name) for kind, path in _ASSIGNMENT_FILES.items()}
    if config.is_file() and name in read_config(config).assignments:
        raise CourseError(f"{config} already has an assignment '{name}'.")
    if taken := [path for path in [*files, root / "assignments" / name / f"{name}.py"] if path.exists()]:
        raise CourseError(f"{taken[0]} already exists. Move it, or choose another id.")
    shared = {root / "assignments" / "conftest.py": "conftest"}
    if config.is_file():
        text = config.read_text(encoding="utf-8-sig")
    else:
        text = _starter("course", name).replace("__SEED__", secrets.token_hex(16))
        shared[root / "pytest.ini"] = "pytest"
    files |= {path: _starter(kind, name) for path, kind in shared.items() if not path.exists()}
    files[config] = _with_assignment(text, _starter("assignment", name), config)
    for path, content in files.items():
        write_whole(path, content)
    return list(dict.fromkeys([*files, *refresh(Course.open(root).assignment(name))]))


def _starter(kind: str, name: str) -> str:
    text = (Path(__file__).parent / "starter" / f"{kind}.txt").read_text(encoding="utf-8")
    return text.replace("__ID__:", f"{yaml.safe_dump([name])[2:-1]}:").replace("__ID__", name)


def _with_assignment(text: str, block: str, config: Path) -> str:
    """Inserts text, so that the instructor's comments and layout are kept."""
    lines = text.rstrip("\n").split("\n")
    document: Any = yaml.compose(text)
    keys = {key.value: (key, value) for key, value in document.value}
    end, margin = len(lines), 2
    if "assignments" not in keys:
        lines.append("assignments:")
        end += 1
    else:
        key, value = keys["assignments"]
        later = [other.start_mark.line for other, _ in keys.values()]
        end = min((line for line in later if line > key.start_mark.line), default=end)
        while not lines[end - 1].strip() or lines[end - 1].startswith("#"):
            end -= 1
        if value.value:
            margin, block = value.value[0][0].start_mark.column, "\n" + block
    lines.insert(end, indent(block, " " * margin).rstrip("\n"))
    with tempfile.TemporaryDirectory() as folder:
        write_whole(trial := Path(folder) / CONFIG_NAME, result := "\n".join(lines) + "\n")
        try:
            read_config(trial)
        except CourseError:
            raise CourseError(
                f"In {config}, put each assignment on lines of its own, without {{ }}."
            ) from None
    return result
