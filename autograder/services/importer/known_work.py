"""Reads another class's work, in any format, to compare a class with. It changes nothing there."""

from pathlib import Path

from ...course.work import Work
from ..folders import has_database, label_of
from .formats import assignment_of, earlier_work
from .terms_of_one import kept_work


def works_in(folder: Path, id: str) -> dict[str, Work] | None:
    """Returns each student's work for an assignment, or None if `folder` is none that mlcourse keeps."""
    if (earlier := assignment_of(folder)) is not None:
        return earlier_work(folder) if earlier == id else {}
    if label := label_of(folder):
        own = has_database(folder)
        if label["assignment"] != id or not (own or has_database(folder.parent)):
            return {}
        return kept_work((folder if own else folder.parent) / "staff", id, "." if own else folder.name)
    return {} if folder.name == "staff" and has_database(folder.parent) else None
