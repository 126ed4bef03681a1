"""The printed side of a viva: a sheet for each student under `viva/`, and the key under `staff/`."""

from collections.abc import Sequence

from markupsafe import Markup

from ..course import Assignment
from .staff_pages import render


def with_code(text: str) -> Markup:
    """Escapes a question or an answer, and sets what stands between backticks as code."""
    parts = enumerate(text.split("`"))
    return Markup("").join(Markup("<code>{}</code>").format(part) if i % 2 else part for i, part in parts)


def viva_page(assignment: Assignment, sheets: Sequence[object], is_key: bool = False) -> str:
    """Returns these viva sheets as a page to print: for the students or, with `is_key`, with the answers."""
    return render("viva.html", assignment, with_code=with_code, sheets=sheets, is_key=is_key)
