"""`feedback.html`: one self-contained page for one student."""

from ..checkkit.trusted.wording import points
from ..course import Assignment
from ..policy.decisions import Comment
from ..policy.disclosure import disclose, disclose_practice, remarks
from ..policy.grade import REVIEWED, Grade
from ..policy.results import Record
from .explanation import rubric_lines, standing
from .leaderboard import alias_remarks
from .source_files import files_of, placed
from .templating import template

_LINES_BEFORE = 2  # of the student's code, above the line that a comment is on


def has_page(grade: Grade) -> bool:
    """Says whether a student has anything to be told: about their work, or about what staff decided."""
    decided = any(part.source != "none" for part in grade.breakdown.values())
    return bool(grade.submission or grade.excused or grade.overridden or decided)


def feedback_page(assignment: Assignment, record: Record | None, grade: Grade, released: bool) -> str:
    """Returns one person's page. With no `record`, it says only how their grade stands."""
    grade = grade.without_stale_marks()
    comments = placed(grade.comments, record) if released else []
    questions = disclose(record.result, released) if record else []
    earned = {shown.id: shown.earned for shown in questions}
    if released:
        earned |= {name: part.points for name, part in grade.breakdown.items() if part.points is not None}
    notes = remarks(record.work, record.result, released, grade.status == REVIEWED) if record else []
    if record and released:
        notes += alias_remarks(assignment, grade.submission, record.result)
    by_staff = released and not grade.submission and bool(earned)
    return template("feedback.html").render(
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
        unchecked=[name for name in assignment.questions if not record] if by_staff else [],
        written=list(assignment.written) if record or by_staff else [],
        rubrics={name: rubric_lines(grade.breakdown[name]) for name in assignment.written if released},
        practice=disclose_practice(assignment, record.result, released) if record else [],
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
    if comment.code and (comment.line, comment.code) not in lines:  # a corrected copy has changed it
        return [(comment.line, comment.code)]
    return lines[max(comment.line - 1 - _LINES_BEFORE, 0) : comment.line]
