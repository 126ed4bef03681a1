"""The key to each student's viva, and how it went."""

from flask import Response, abort, render_template

from ....gradebook import Proposal
from ....policy.decisions import Memo
from ....quizzes.viva.sheets import OUTCOMES, TOPIC, result_of, saved_viva, viva_path
from ....reports.viva_pages import with_code
from ..web import Tab, assignment_page, desk, form_text, record, reply, student_for

page = assignment_page("viva")
TAB = Tab("Viva", "viva.sheets", applies=lambda desk: viva_path(desk.book.store).exists())


@page.get("/viva")
def sheets() -> str:
    """Lists those who have a sheet or a result."""
    book = desk().book
    made = {sheet.student: sheet for sheet in saved_viva(book.store).sheets}
    rows = [(seat, made.get(id), result_of(book, id)) for id, seat in book.seats.items()]
    return render_template("vivas.html", rows=[row for row in rows if row[1] or row[2]])


@page.get("/viva/<key>")
def answers(key: str) -> str:
    """Shows one student's questions with their answers, and the form for the result."""
    book, student = desk().book, student_for(key)
    sheet = next((sheet for sheet in saved_viva(book.store).sheets if sheet.student == student), None)
    return render_template(
        "viva.html",
        grade=book.grade(student),
        sheet=sheet,
        result=result_of(book, student),
        outcomes=OUTCOMES,
        with_code=with_code,
    )


@page.post("/viva/<key>")
def enter(key: str) -> Response:
    """Records how a viva went."""
    student, outcome = student_for(key), form_text("outcome", "Choose how it went.")
    if outcome not in OUTCOMES:
        abort(400)
    memo = Memo(TOPIC, data={"outcome": outcome, "note": form_text("note")})
    return reply("Saved. No score has changed.", record([Proposal(student, memo)]))
