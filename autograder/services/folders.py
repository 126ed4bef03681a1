"""Which term an output folder belongs to."""

import json
import os
import stat
import tempfile
from pathlib import Path

from ..course.model import CONFIG_NAME
from ..db.connection import exists
from ..files import write_atomic

_LABEL = Path("staff", "term.json")
_IN_A_HOME = ("Desktop", "Documents", "Downloads", "OneDrive", "Public", "tmp")


def has_database(folder: Path) -> bool:
    """Says whether a folder is a term's, with its database among the staff's files."""
    return exists(folder / "staff")


def is_shared(folder: Path) -> bool:
    """Says whether a folder is for many things, so that no term's files are put there unasked."""
    home = Path.home().resolve()
    places = [
        *home.parents,
        home,
        *(home / name for name in _IN_A_HOME),
        Path(tempfile.gettempdir()).resolve(),
    ]
    if folder in places or folder == folder.parent or folder.parent == home.parent != Path(home.anchor):
        return True
    if not folder.is_dir():
        return False
    is_project = (folder / CONFIG_NAME).exists() or (folder / ".git").exists()
    return is_project or bool(folder.stat().st_mode & stat.S_ISVTX) or os.path.ismount(folder)


def label_of(out: Path) -> dict[str, str]:
    """Returns which term and assignment an output folder, or the one that it is a copy of, was made for."""
    try:
        label = json.loads((out / _LABEL).read_bytes())
        return {key: str(label[key]) for key in ("term", "assignment", "folder")}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def write_label(out: Path, term: str, assignment: str, folder: Path) -> None:
    """Notes in an output folder which term it is part of. No grade depends on that note."""
    write_atomic(out / _LABEL, json.dumps({"term": term, "assignment": assignment, "folder": str(folder)}))
