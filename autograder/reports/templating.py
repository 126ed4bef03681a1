"""The one Jinja environment in which every report is filled in."""

from functools import cache
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from ..checkkit.trusted.wording import detail, points
from ..files import folder_name
from ..text import decimal
from .explanation import marks_in_words, staff_decision


def template(name: str) -> Template:
    """Returns a template of `templates/`. It escapes every value, and fails on one that is not given."""
    return _environment().get_template(name)


def address(student: str) -> str:
    """Returns a student's folder name as part of a link."""
    return quote(folder_name(student), safe="")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        address=address,
        decimal=decimal,
        detail=detail,
        line_numbers=_line_numbers,
        marks_in_words=marks_in_words,
        percent="{:.0%}".format,
        phrase=_phrase,
        points=points,
        staff_decision=staff_decision,
    )
    return environment


def _line_numbers(text: str) -> str:
    return "\n".join(map(str, range(1, text.rstrip().count("\n") + 2)))


def _phrase(text: str) -> Markup:
    from .prose import phrase  # a class with no comments never needs the Markdown parser

    return phrase(text)
