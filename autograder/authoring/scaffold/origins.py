"""What a course was given by a release, which is how its own edits are told from a later release's."""

import hashlib
import io
import re
import zipfile
from pathlib import Path

from ...course import Assignment
from ...course.model import CONFIG_NAME
from ...errors import CourseError
from ...files import write_atomic
from ..figures import drawn_from
from ..sources import read
from .config_text import blocks

Versions = dict[str, str]  # by path from the course's root: a text, or the digest of a file that is not text

_RECORD = Path(".mlcourse", "origins.zip")
_TASKS = re.compile(r"(<!-- tasks -->).*?(<!-- /tasks -->)", re.DOTALL)
TERM_LINES = re.compile(r"(?m)^ +(?:opens|due|released|group_size):.*\n")
DIGEST = "sha256 "


def source_paths(assignment: Assignment) -> list[Path]:
    """Lists every file of an assignment, the generated ones included."""
    own = [path for path in sorted(assignment.folder.rglob("*")) if "__pycache__" not in path.parts]
    staff = [assignment.solution_path, assignment.mistakes_path, assignment.written_path]
    paths = [*own, *staff, assignment.problems_path, *assignment.alternative_paths, *assignment.data_paths]
    return [path for path in paths + assignment.private_data_paths if path.is_file()]


def versions(assignment: Assignment) -> Versions:
    """Reads what people wrote of an assignment. Generated text and figures, and its dates, are left out."""
    root = assignment.course.root
    found = {CONFIG_NAME: TERM_LINES.sub("", blocks(read(root / CONFIG_NAME))[assignment.id])}
    for path in source_paths(assignment):
        name = path.relative_to(root).as_posix()
        if path == assignment.stub_path or (path.suffix == ".png" and drawn_from(path)):
            continue
        if path.suffix in (".py", ".md", ".txt"):
            found[name] = _TASKS.sub(r"\1\n\2", read(path))
        else:
            found[name] = DIGEST + hashlib.sha256(path.read_bytes()).hexdigest()
    return found


def read_origins(root: Path) -> dict[str, Versions]:
    """Gives the recorded versions of each assignment that came from a release."""
    origins: dict[str, Versions] = {}
    if not (root / _RECORD).is_file():
        return origins
    try:
        with zipfile.ZipFile(root / _RECORD) as archive:
            for member in archive.namelist():
                assignment, _, name = member.partition("/")
                origins.setdefault(assignment, {})[name] = archive.read(member).decode()
    except (zipfile.BadZipFile, UnicodeError) as error:
        raise CourseError(
            f"{root / _RECORD} is damaged ({error}). Restore it from version control, or delete it, after "
            "which every difference from the release counts as your own edit."
        ) from None
    return origins


def write_origins(root: Path, origins: dict[str, Versions]) -> None:
    """Records the versions, with the same bytes for the same content."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for assignment, files in sorted(origins.items()):
            for name, text in sorted(files.items()):
                archive.writestr(zipfile.ZipInfo(f"{assignment}/{name}"), text, zipfile.ZIP_DEFLATED)
    write_atomic(root / _RECORD, buffer.getvalue())
