"""`mlcourse new`: a small working assignment to edit, and a course round it if there is none."""

import keyword
import re
import secrets
import sys
from pathlib import Path

from ..course import Course
from ..course.config import NAME_PATTERN
from ..course.model import CONFIG_NAME
from ..course.reading import read_config
from ..errors import CourseError
from ..files import write_atomic
from . import refresh
from .sample import SAMPLE_FILES, starter
from .scaffold.config_text import with_assignment
from .scaffold.start import scaffold

_TAKEN = """
    alternatives answers autograder check checkkit conftest data explore figures matplotlib mistakes
    np numpy plt psutil pytest scipy solutions test_hidden test_public written
"""


def refuse_bad_id(name: str) -> None:
    """Raises `CourseError` unless `name` can be an assignment's id."""
    if not re.fullmatch(NAME_PATTERN, name):
        raise CourseError(f"'{name}' cannot be an id. Use lower-case letters, digits and single underscores.")
    if keyword.iskeyword(name) or name in sys.stdlib_module_names or name in _TAKEN.split():
        raise CourseError(f"Students would import '{name}', but that name is taken. Choose another id.")


def new_assignment(root: Path, name: str) -> list[Path]:
    """Writes the sample under the id `name`, all of it or none, and returns the files written."""
    refuse_bad_id(name)
    root = root.resolve()
    config = root / CONFIG_NAME
    files = {root / path.format(id=name): starter(kind, name) for kind, path in SAMPLE_FILES.items()}
    if config.is_file() and name in read_config(config).assignments:
        raise CourseError(f"{config} already has an assignment '{name}'.")
    if taken := [path for path in [*files, root / "assignments" / name / f"{name}.py"] if path.exists()]:
        raise CourseError(f"{taken[0]} already exists. Move it, or choose another id.")
    if config.is_file():
        text = config.read_text(encoding="utf-8-sig")
        files |= {path: content for path, content in scaffold(root).items() if path.name == "conftest.py"}
    else:
        text = starter("course", name).replace("__SEED__", secrets.token_hex(16))
        files |= scaffold(root)
    files[config] = with_assignment(text, starter("assignment", name), config)
    for path, content in files.items():
        write_atomic(path, content)
    return list(dict.fromkeys([*files, *refresh(Course.open(root).assignment(name))]))
