"""Finds the files that staff meant as one of the term's sheets."""

import logging
import re
from pathlib import Path

from ...errors import CourseError

_READ = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers")  # the last three to be refused
_COPY = r"([ _-]*(\(\d+\)|\d+|copy( \d+)?|final|new|v\d+)| - .*)+"
log = logging.getLogger(__name__)


def find_sheets(folder: Path, stem: str, others: tuple[str, ...] = ()) -> list[Path]:
    """Returns the sheets called `stem`, in any case and format. A near name is never passed over in silence.

    `others` are the names of other sheets, which are no copies of this one.
    """
    found, near = [], []
    for path in sorted(folder.iterdir()) if folder.is_dir() else []:
        name = path.name.casefold()
        if not name.endswith(_READ) or not name.startswith(stem) or not path.is_file():
            continue
        while name.endswith(_READ):
            name = name.rpartition(".")[0]
        if name.strip() == stem:
            found.append(path)
        elif name not in others and re.fullmatch(_COPY, name[len(stem) :]):
            near.append(path)
    if near and all(_is_blank(path) for path in found):
        raise CourseError(
            f"{near[0]} looks meant as {stem}{near[0].suffix}. Give it that name, or move it out of the "
            "folder."
        )
    for path in near:
        log.warning("%s does not count, as %s does.", path, found[0].name)
    return found


def _is_blank(path: Path) -> bool:
    return path.stat().st_size < 4096 and len(path.read_bytes().strip().splitlines()) <= 1
