"""The class as a list, and all about one student: their checks, code, attempts, history and term."""

from flask import Response, abort, render_template, request

from ....gradebook import Grade
from ....policy.decisions import Decision
from ....policy.disclosure import disclose, remarks
from ....reports.feedback import feedback_page
from ....reports.source_files import files_of
from .. import jobs
from ..answers import piles, saved_comments
from ..desk import key_of
from ..history import describe
from ..listing import coloured_lines
from ..web import Tab, assignment_page, desk, student_for, term
from .correction import differences, versions
from .flags import StudentDetail

page = assignment_page("students")
TAB = Tab("Students", "students.students")


@page.get("/students")
def students() -> str:
    """Lists the class."""
    return render_template("students.html", grades=desk().book.grades())


@page.get("/students/<key>")
def student(key: str) -> str:
    """Shows one student's result, and everything that staff can do about it."""
    book, id = desk().book, student_for(key)
    dossier = StudentDetail(desk(), book.grade(id))
    grade, record = dossier.grade, dossier.record
    code = files_of(record.work.code) if record and record.work.code else []
    questions = record.result.questions.values() if record else []
    return render_template(
        "student.html",
        suspects={(line.file, line.line) for q in questions for line in q.outcome.diagnosis.lines},
        dossier=dossier,
        grade=grade,
        record=record,
        checked={shown.id: shown for shown in disclose(record.result, released=True)} if record else {},
        remarks=remarks(record.work, record.result, released=True) if record else [],
        answers={pile.question: pile.find(key_of(grade.submission)) for pile in piles(desk())},
        code={name: coloured_lines(text) for name, text in code},
        changes=differences(*versions(book.case(id))) if grade.corrected else {},
        saved=saved_comments(desk(), ""),
        history=_history(grade),
    )


def _history(grade: Grade) -> list[tuple[Decision, str, bool]]:
    """Returns the entries about a student or their work, latest first: each, its words, and if it stands."""
    book = desk().book
    entries = [
        entry for entry in book.log() if entry.student and entry.student in (grade.student, grade.submission)
    ]
    latest = {(entry.student, entry.kind, entry.key): entry.id for entry in entries}
    return [(entry, describe(entry, desk()), entry.id in latest.values()) for entry in reversed(entries)]


@page.get("/students/<key>/term")
def their_term(key: str) -> str:
    """Returns a part of a page with one student's grade on each assignment, and their total."""
    row = term().totals().row(desk().assignment.id, student_for(key))
    return render_template("parts/their_term.html", row=row)


@page.get("/students/<key>/feedback")
def feedback(key: str) -> Response:
    """Shows the student's own page: as it is now or, with `?released`, as it will be."""
    dossier = StudentDetail(desk(), desk().book.grade(student_for(key)))
    released = desk().book.released or "released" in request.args
    html = feedback_page(desk().assignment, dossier.record, dossier.grade, released)
    policy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
    return Response(html, headers={"Content-Security-Policy": policy})


@page.get("/students/<key>/checks")
def check_in_full(key: str) -> str:
    """Runs one check again, confined, and shows its source, its inputs and both answers with nothing cut."""
    dossier = StudentDetail(desk(), desk().book.grade(student_for(key)))
    questions = dossier.record.result.questions.values() if dossier.record else []
    outcomes = {outcome.check: outcome for question in questions for outcome in question.outcome.checks}
    outcome = outcomes.get(request.args.get("check", "")) or abort(404)
    arguments = ["replay", "--", str(desk().out), dossier.grade.student, outcome.check]
    text = jobs.run_command(term().course, *arguments)
    return render_template("check.html", grade=dossier.grade, outcome=outcome, text=text)
