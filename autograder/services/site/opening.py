"""Opens the term of a site, which may be a new and empty one."""

from pathlib import Path

from ...course import Course
from ..folders import has_database, is_shared
from ..opening import open_folder, start_term
from ..term import Term


def open_or_start(folder: Path, course: Path | None) -> Term:
    """Opens a term or an output folder. A folder that is new, or has no folder in it, becomes a term."""
    is_bare = not folder.exists() or not any(path.is_dir() for path in folder.iterdir())
    if is_bare and not has_database(folder) and not is_shared(folder.resolve()):
        start_term(folder, Course.find(course))
    return open_folder(folder, course)[0]
