"""Comments for students, on an answer, on their work or on a line of code, and those kept to use again."""

import secrets
from dataclasses import replace

from flask import Response, request

from ....errors import CourseError
from ....gradebook import Grade, Proposal
from ....policy.decisions import CLASS, Comment, SavedComment
from ....reports.source_files import files_of
from ..answers import saved_comments
from ..web import Stale, assignment_page, desk, form_text, record, reply, require_attempt, student_for
from .mark import chosen_answers, for_how_many

page = assignment_page("comments")


@page.post("/written/<question>/<key>/comment")
def on_answer(question: str, key: str) -> Response:
    """Changes the comments on a written answer, and on those that are marked together with it."""
    _, answers = chosen_answers(question, key)
    done, proposals = _change([answer.grade for answer in answers], Comment("", "", question))
    return reply(f"Saved: {done}{for_how_many(answers)}", record(proposals))


@page.post("/students/<key>/comment")
def on_work(key: str) -> Response:
    """Changes the comments on a student's work as a whole, or on one of its lines."""
    grade = desk().book.grade(student_for(key))
    require_attempt(grade.attempt)
    place = Comment("", "", file=form_text("file"), line=request.form.get("line", 0, type=int))
    if place.line or place.file:
        graded = desk().book.store.record(grade.submission)
        files = dict(files_of(graded.work.code)) if graded and graded.work.code else {}
        if place.file not in files or not 1 <= place.line <= files[place.file].count("\n") + 1:
            raise CourseError("That line is not in the code that was graded.")
    done, proposals = _change([grade], place)
    return reply(f"Saved: {done}.", record(proposals))


@page.post("/saved-comments")
def reword() -> Response:
    """Changes the words of saved comments, for everyone who has them. One left empty is no longer offered."""
    proposals = []
    for saved in saved_comments(desk(), form_text("question")):
        if f"text-{saved.id}" in request.form and (text := form_text(f"text-{saved.id}")) != saved.text:
            proposals.append(Proposal(CLASS, replace(saved, text=text), withdraw=not text))
            if not text:
                proposals += _kept_as_worded(saved)
    return reply("Saved the comments.", record(proposals))


def _kept_as_worded(saved: SavedComment) -> list[Proposal]:
    """Gives those who have a saved comment its present words, so that they keep them when it goes."""
    with desk().book.ledger.lock:
        decisions = [d for slots in desk().book.ledger.slots.values() for d in slots.values()]
    return [
        Proposal(d.student, replace(d.value, text=saved.text, saved=""), attempt=d.attempt)
        for d in decisions
        if isinstance(d.value, Comment) and d.value.saved == saved.id
    ]


def _change(grades: list[Grade], place: Comment) -> tuple[str, list[Proposal]]:
    """Reads what the form asks for, and says what that does. `place` is a comment with no words yet."""
    saved = {comment.id: comment for comment in saved_comments(desk(), place.question)}
    present = {comment.id: comment for comment in grades[0].comments}
    match form_text("do").partition(" "):
        case "toggle", _, id if id in saved:
            if any(comment.saved == id for comment in present.values()):
                return "comment removed", [_remove(g, c) for g in grades for c in g.comments if c.saved == id]
            return "comment added", _add(grades, replace(place, text=saved[id].text, saved=id))
        case "remove", _, id if id in present:
            return "comment removed", [_remove(g, c) for g in grades for c in g.comments if c.id == id]
        case "keep", _, id if id in present:
            kept = SavedComment(secrets.token_hex(4), present[id].text, place.question)
            linked = replace(present[id], saved=kept.id)
            having = [grade for grade in grades if present[id] in grade.comments]
            return "comment kept to use again", [
                Proposal(CLASS, kept),
                *(Proposal(_owner(grade, linked), linked) for grade in having),
            ]
        case "", _, _:
            text = form_text("text", "Write the comment first.")
            same = next((id for id, comment in saved.items() if comment.text == text), "")
            return "comment added", _add(grades, replace(place, text=text, saved=same))
    raise Stale("The comments have changed. Look again.")


def _add(grades: list[Grade], comment: Comment) -> list[Proposal]:
    """A comment is about the work, so partners who share it get it too."""
    comment = replace(comment, id=secrets.token_hex(4))
    lacking = [g for g in grades if not any(replace(c, id=comment.id) == comment for c in g.comments)]
    return [Proposal(grade.submission or grade.student, comment) for grade in lacking]


def _remove(grade: Grade, comment: Comment) -> Proposal:
    return Proposal(_owner(grade, comment), comment, withdraw=True)


def _owner(grade: Grade, comment: Comment) -> str:
    decision = desk().book.case(grade.student).decision(Comment, comment.key)
    return decision.student if decision else grade.student
