"""The Jinja environment of the site's pages. It finds the templates of every folder in `web`."""

from datetime import datetime
from typing import Any

from django.urls import reverse
from jinja2 import Environment, StrictUndefined

from ..checkkit.trusted.wording import detail, points
from ..reports.prose import phrase, prose
from ..text import count_of, decimal
from .site import Site


def environment(**options: Any) -> Environment:
    """Returns an environment that escapes every value, and fails on one that is not given."""
    options.update(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    jinja = Environment(**options)
    jinja.filters.update(points=points, percent="{:.0%}".format, when=when, decimal=decimal)
    jinja.filters.update(prose=prose, phrase=phrase, count_of=count_of)
    jinja.globals.update(url=url, static=lambda name: url("static", path=name))
    jinja.filters.update(detail=detail, day_and_time=day_and_time)
    jinja.globals.update(course_name=lambda: Site.current.term.course.config.course)
    return jinja


def url(route: str, /, **parts: object) -> str:
    """Returns the address of a named route."""
    return reverse(route, kwargs=parts)


def when(time: datetime) -> str:
    """Returns a time as it is in the course's zone."""
    return f"{time.astimezone(Site.current.term.course.config.timezone):%Y-%m-%d %H:%M}"


def day_and_time(time: datetime, seconds: bool = False) -> str:
    """Returns the same as a student reads it, with the weekday and the zone."""
    local = time.astimezone(Site.current.term.course.config.timezone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M}{f'{local::%S}' if seconds else ''} {local:%Z}"
