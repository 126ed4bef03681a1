"""The pictures that students' code drew for plot questions."""

import binascii
from base64 import b64decode

from flask import Response, abort, render_template, request

from ..desk import Desk
from ..web import Tab, assignment_page, desk, student_for
from .files import painter, png
from .flags import StudentDetail
from .home import is_on

page = assignment_page("plots")
PER_PAGE = 24


def plot_questions(desk: Desk) -> list[str]:
    """Returns the questions that ask for a plot."""
    return [name for name, question in desk.assignment.questions.items() if question.kind == "plot"]


TAB = Tab("Plots", "plots.gallery", applies=lambda desk: bool(plot_questions(desk)))


@page.get("/plots")
def gallery() -> str:
    """Shows one plot question's first picture from each submission, a page at a time."""
    questions = plot_questions(desk())
    question = request.args.get("question") or next(iter(questions), "")
    if question not in questions:
        abort(404)
    start = max(request.args.get("start", 0, type=int), 0)
    grades = [grade for grade in desk().recent_grades().values() if grade.submission == grade.student]
    return render_template(
        "plots.html",
        questions=questions,
        question=question,
        dossiers=[StudentDetail(desk(), grade) for grade in grades[start : start + PER_PAGE]],
        earlier=max(start - PER_PAGE, 0) if start else None,
        later=start + PER_PAGE if start + PER_PAGE < len(grades) else None,
        hidden=is_on("hide_names"),
    )


@page.get("/students/<key>/plots/<question>/<int:check>")
def picture(key: str, question: str, check: int) -> Response:
    """Serves what one check saw. It was made in the student's process, so it is drawn afresh."""
    record = StudentDetail(desk(), desk().book.grade(student_for(key))).record or abort(404)
    try:
        data = b64decode(record.result.questions[question].outcome.checks[check].picture)
    except (LookupError, binascii.Error):
        abort(404)
    return png(painter().picture(data))
