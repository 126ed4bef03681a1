"""`feedback.html`: one self-contained page for one student."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from ..checkkit.trusted.wording import detail, points
from ..course import Assignment
from ..gradebook import Row
from ..store.decisions import Comment
from ..store.results import Record
from .disclosure import disclose, remarks
from .explanation import as_grade, marks_in_words, staff_decision, standing, written_shown
from .leaderboard import alias_remarks
from .source_files import files_of

_LINES_BEFORE = 2  # of the student's code, above the line that a comment is on


def _phrase(text: str) -> Markup:
    from .prose import phrase  # a class with no comments never needs the Markdown parser

    return phrase(text)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters.update(points=points, detail=detail, phrase=_phrase)
    environment.filters.update(staff_decision=staff_decision, marks_in_words=marks_in_words)
    return environment.get_template("feedback.html")


def feedback_page(assignment: Assignment, record: Record | None, row: Row, released: bool) -> str:
    """Returns one person's page. With no `record`, it says only how their grade stands."""
    grade = as_grade(row, assignment)
    comments = grade.comments if released else []
    questions = disclose(record.result, released) if record else []
    earned = {shown.id: shown.earned for shown in questions}
    if released:
        earned |= {name: part.points for name, part in grade.breakdown.items() if part.points is not None}
    notes = remarks(record.work, record.result, released) if record else []
    if record and released:
        notes += alias_remarks(assignment, record.student.id, record.result)
    return _template().render(
        assignment=assignment,
        grade=grade,
        released=released,
        has_work=record is not None,
        standing=standing(assignment, grade, released),
        remarks=notes,
        questions=questions,
        earned=earned,
        for_written=sum(earned.get(name, 0) for name in assignment.written),
        breakdown=grade.breakdown if released else {},
        written=written_shown(assignment, grade) if released and record else [],
        comments=comments,
        line_comments=[(c, _quoted(record, c)) for c in sorted(comments, key=_place) if c.line],
        is_rounded=points(sum(round(value, 2) for value in earned.values())) != points(grade.raw_score or 0),
    )


def _place(comment: Comment) -> tuple[str, int]:
    return comment.file, comment.line


def _quoted(record: Record | None, comment: Comment) -> list[tuple[int, str]]:
    """Returns the line that a comment is on, after those just above it."""
    files = dict(files_of(record.work.code)) if record and record.work.code else {}
    lines = list(enumerate(files.get(comment.file, "").split("\n"), 1))
    return lines[max(comment.line - 1 - _LINES_BEFORE, 0) : comment.line]
