"""Quiz questions as HTML, and papers to print with their key."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from .prose import phrase, prose
from .templating import template


@dataclass(frozen=True)
class Paper:
    """One copy of a quiz."""

    label: str  # a copy's number, or a student's id
    items: Sequence[Any]
    name: str = ""
    minutes: float = 0


@lru_cache(maxsize=8_000)  # a class asks for the same papers again and again
def statement(text: str, picture: str = "", code: tuple[tuple[int, str], ...] = ()) -> Markup:
    """Draws a question's text, after the code that it is about and before its picture."""
    row = Markup("<div><span>{}</span><span>{}</span></div>")
    listing = Markup("").join(row.format(number or "", line) for number, line in code)
    html = Markup('<div class="listing">{}</div>').format(listing) if code else Markup("")
    words = prose(text).replace(Markup("<th></th>"), Markup("<td></td>"))  # a table's corner heads nothing
    html += Markup('<div class="words">{}</div>').format(words)
    if picture:
        address = f"data:image/svg+xml;base64,{base64.b64encode(picture.encode()).decode()}"
        html += Markup('<img src="{}" alt="The numbers of this question, drawn on a grid">').format(address)
    return Markup('<div class="statement">{}</div>').format(html)


@lru_cache(maxsize=8_000)
def option(text: str) -> Markup:
    """Draws one choice."""
    return phrase(text)


def math_font() -> bytes:
    """Returns the handouts' font for mathematics. Without one, browsers misplace subscripts."""
    return files("autograder").joinpath("authoring/templates/handout/latinmodern-math.woff2").read_bytes()


def papers_page(title: str, papers: Sequence[Paper], is_key: bool = False) -> str:
    """Returns the papers as one page to print: for students or, with `is_key`, with worked solutions."""
    page, font = template("quiz.html"), base64.b64encode(math_font()).decode()
    return page.render(
        title=title, papers=papers, is_key=is_key, statement=statement, option=option, font=font
    )
