"""The printed side of a viva: a sheet for each student under `viva/`, and the key under `staff/`."""

from pathlib import Path

from markupsafe import Markup

from ..course import Assignment
from ..files import write_atomic
from ..quizzes.viva.sheets import Viva
from ..store.folder import Store, folder_name
from .staff_pages import render


def with_code(text: str) -> Markup:
    """Escapes a question or an answer, and sets what stands between backticks as code."""
    parts = enumerate(text.split("`"))
    return Markup("").join(Markup("<code>{}</code>").format(part) if i % 2 else part for i, part in parts)


def write_viva_pages(assignment: Assignment, store: Store, viva: Viva) -> tuple[Path, Path]:
    """Replaces the last run's pages. Returns the one with every sheet, for printing, and the key."""
    folder, key = store.root / "viva", store.root / "staff" / "viva-key.html"
    pages = {folder / "sheets" / f"{folder_name(sheet.student)}.html": [sheet] for sheet in viva.sheets}
    pages |= {folder / "print.html": [sheet for sheet in viva.sheets if sheet.excerpts], key: viva.sheets}
    for path, sheets in pages.items():
        values = {"sheets": sheets, "is_key": path == key, "at_random": viva.at_random}
        write_atomic(path, render("viva.html", assignment, with_code=with_code, **values))
    for path in folder.glob("sheets/*.html"):
        if path not in pages:
            path.unlink()
    return folder / "print.html", key
