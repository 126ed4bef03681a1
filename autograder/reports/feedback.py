"""`feedback.html`: one self-contained page for one student."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from ..checkkit.trusted.wording import detail, points
from ..course import Assignment
from ..gradebook import Row
from ..store.results import Record
from .disclosure import disclose, remarks


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters.update(points=points, detail=detail)
    return environment.get_template("feedback.html")


def feedback_page(assignment: Assignment, record: Record, row: Row, released: bool) -> str:
    return _template().render(
        course=assignment.course.config.course,
        title=assignment.config.title,
        name=row.name or record.student.id,
        row=row if released else None,
        written={name: w for name, w in assignment.config.written.items() if w.points},
        questions=disclose(record.result, released),
        remarks=remarks(record.work, record.result, released),
    )
