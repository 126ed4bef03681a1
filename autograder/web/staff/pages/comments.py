"""Comments for students, on an answer, on their work or on a line of code, and those kept to use again."""

import secrets
from dataclasses import replace

from django.http import HttpResponse

from ....errors import CourseError
from ....policy.decisions import CLASS, Comment, SavedComment
from ....policy.grade import Grade
from ....reports.source_files import anchored, files_of
from ....services.decide import Proposal
from ....services.gradebook import Gradebook
from ...auth.roles import marker
from .. import forms
from ..answers import saved_comments
from ..deciding import record, reply, require_attempt
from ..keys import student_for
from ..routes import Routes, StaffRequest, Stale
from .mark import chosen_answers, for_how_many

routes = Routes("comments")


@routes.post("written/<question>/<key:key>/comment", marker)
def on_answer(request: StaffRequest, question: str, key: str) -> HttpResponse:
    """Changes the comments on a written answer, and on those that are marked together with it."""
    _, answers = chosen_answers(request, question, key)
    done, proposals = _change(request, [answer.grade for answer in answers], Comment("", "", question))
    return reply(request, f"Saved: {done}{for_how_many(answers)}", record(request, proposals))


@routes.post("students/<key:key>/comment", marker)
def on_work(request: StaffRequest, key: str) -> HttpResponse:
    """Changes the comments on a student's work as a whole, or on one of its lines."""
    grade = request.book.grade(student_for(request.book, key))
    require_attempt(request, grade.attempt)
    place = Comment("", "", file=forms.text(request, "file"), line=forms.whole(request, "line"))
    if place.line or place.file:
        graded = request.book.record(grade.result)
        files = dict(files_of(graded.work.code)) if graded and graded.work.code else {}
        if place.file not in files or not 1 <= place.line <= files[place.file].count("\n") + 1:
            raise CourseError("That line is not in the code that was graded.")
        place = anchored(place, files[place.file].split("\n"))
    done, proposals = _change(request, [grade], place)
    return reply(request, f"Saved: {done}.", record(request, proposals))


@routes.post("saved-comments", marker)
def reword(request: StaffRequest) -> HttpResponse:
    """Changes the words of saved comments, for everyone who has them. One left empty is no longer offered."""
    proposals = []
    for saved in saved_comments(request.book, forms.text(request, "question")):
        if (
            f"text-{saved.id}" in request.POST
            and (text := forms.text(request, f"text-{saved.id}")) != saved.text
        ):
            proposals.append(Proposal(CLASS, replace(saved, text=text), withdraw=not text))
            if not text:
                proposals += kept_as_worded(request.book, saved)
    return reply(request, "Saved the comments.", record(request, proposals))


def kept_as_worded(book: Gradebook, saved: SavedComment) -> list[Proposal]:
    """Gives those who have a saved comment its present words, so that they keep them when it goes."""
    decisions = {d.id: d for inputs in book.all_inputs().values() for d in inputs.decisions.values()}
    return [
        Proposal(d.student, replace(d.value, text=saved.text, saved=""), attempt=d.attempt or None)
        for d in decisions.values()
        if isinstance(d.value, Comment) and d.value.saved == saved.id
    ]


def _change(request: StaffRequest, grades: list[Grade], place: Comment) -> tuple[str, list[Proposal]]:
    """Reads what the form asks for, and says what that does. `place` is a comment with no words yet."""
    book = request.book
    saved = {comment.id: comment for comment in saved_comments(book, place.question)}
    present = {comment.id: comment for comment in grades[0].comments}
    match forms.text(request, "do").partition(" "):
        case "toggle", _, id if id in saved:
            if any(comment.saved == id for comment in present.values()):
                return "comment removed", [
                    _remove(book, g, c) for g in grades for c in g.comments if c.saved == id
                ]
            return "comment added", _add(grades, replace(place, text=saved[id].text, saved=id))
        case "remove", _, id if id in present:
            return "comment removed", [_remove(book, g, c) for g in grades for c in g.comments if c.id == id]
        case "keep", _, id if id in present:
            kept = SavedComment(secrets.token_hex(4), present[id].text, place.question)
            linked = replace(present[id], saved=kept.id)
            having = [grade for grade in grades if present[id] in grade.comments]
            return "comment kept to use again", [
                Proposal(CLASS, kept),
                *(Proposal(_owner(book, grade, linked), linked) for grade in having),
            ]
        case "", _, _:
            text = forms.text(request, "text", "Write the comment first.")
            same = next((id for id, comment in saved.items() if comment.text == text), "")
            return "comment added", _add(grades, replace(place, text=text, saved=same))
    raise Stale("The comments have changed. Look again.")


def _add(grades: list[Grade], comment: Comment) -> list[Proposal]:
    """A comment is about the work, so partners who share it get it too."""
    comment = replace(comment, id=secrets.token_hex(4))
    lacking = [g for g in grades if not any(replace(c, id=comment.id) == comment for c in g.comments)]
    return [Proposal(grade.submission or grade.student, comment) for grade in lacking]


def _remove(book: Gradebook, grade: Grade, comment: Comment) -> Proposal:
    return Proposal(_owner(book, grade, comment), comment, withdraw=True)


def _owner(book: Gradebook, grade: Grade, comment: Comment) -> str:
    decision = book.inputs(grade.student).decision(Comment, comment.key)
    return decision.student if decision else grade.student
