"""Marking one answer against the rubric, and changing the rubric."""

import secrets
from collections import Counter
from dataclasses import replace

from flask import Response, abort, g, jsonify, redirect, render_template, request, url_for
from werkzeug.wrappers import Response as Redirection

from ....checkkit.trusted.wording import points
from ....errors import CourseError
from ....gradebook import Proposal
from ....policy.decisions import CLASS, Mark, Rubric, RubricItem
from ....text import count_of
from ..access import marker
from ..answers import BLANK, Answer, QuestionAnswers, saved_comments
from ..web import Stale, assignment_page, desk, form_text, number, record, reply, require_attempt
from .files import HandedIn
from .home import is_on
from .progress import pile_for

page = assignment_page("mark")


def chosen_answers(question: str, key: str) -> tuple[QuestionAnswers, list[Answer]]:
    """Returns the answer that a form is about, followed by those that are marked together with it."""
    pile = pile_for(question)
    answer = pile.find(key) or abort(404)
    require_attempt(answer.grade.attempt)
    return pile, [answer, *pile.twins(answer)] if form_text("together") else [answer]


def for_how_many(answers: list[Answer]) -> str:
    """Ends a notice, saying how many answers it was about if there were several."""
    if len(answers) == 1:
        return "."
    return f", for {len(answers)} {'blank' if answers[0].likeness == BLANK else 'identical'} answers."


@page.get("/written/<question>/next")
def next_unmarked(question: str) -> Redirection:
    """Goes to the next answer that waits for this marker or, if there is none, to the question's list."""
    pile, after = pile_for(question), request.args.get("after", "")
    left = pile.find(after)
    helping = "helping" in request.args or bool(left and not pile.is_for(left, marker()))
    with desk().book.ledger.lock:  # two who ask at the same moment get two answers
        answer = pile.next_unmarked(marker(), after, helping)
        desk().presence.arrive(marker(), answer and (question, answer.key))
    if answer is None:
        return redirect(url_for("progress.question", question=question))
    return redirect(url_for(".answer", question=question, key=answer.key))


@page.get("/written/<question>/<key>")
def answer(question: str, key: str) -> str:
    """Shows one answer beside the model answer and the rubric."""
    pile = pile_for(question)
    answer = pile.find(key) or abort(404)
    desk().presence.arrive(marker(), (question, key))
    position = next(place for place, other in enumerate(pile.answers) if other is answer)
    coming = pile.next_unmarked(marker(), key)
    return render_template(
        "answer.html",
        pile=pile,
        answer=answer,
        position=position,
        shown=HandedIn.of(answer.grade).answer(question),
        coming=HandedIn.of(coming.grade).documents() if coming and not answer.is_marked else [],
        guide=desk().guides[question],
        rubric=pile.rubric,
        used=Counter(item.id for other in pile.answers for item in other.result.items),
        twins=len(pile.twins(answer)),
        is_blank=answer.likeness == BLANK,
        comments=[comment for comment in answer.grade.comments if comment.question == question],
        saved=saved_comments(desk(), question),
        company=_company(question, answer.grade.student, key, g.seen),
        hidden=is_on("hide_names"),
        together=not is_on("one_by_one"),
    )


@page.post("/written/<question>/<key>/open")
def still_open(question: str, key: str) -> Response:
    """Notes that the marker still has this answer open, and tells them of anyone else who does."""
    desk().presence.arrive(marker(), (question, key))
    student = desk().student(key) or abort(404)
    return jsonify(notice=_company(question, student, key, request.form.get("seen", 0, type=int)))


def _company(question: str, student: str, key: str, seen: int) -> str:
    latest = desk().book.latest(student, Mark, question)
    if latest and latest.id > seen:
        return f"{latest.by} has marked this answer since you opened it. Reload to see how."
    other = desk().presence.others(marker()).get((question, key))
    return f"{other} has this answer open too." if other else ""


@page.post("/written/<question>/<key>")
def save(question: str, key: str) -> Response:
    """Toggles a rubric item, gives all or none, sets extra marks, or takes the mark away."""
    with desk().book.ledger.transaction():
        pile, answers = chosen_answers(question, key)
        rubric, clear = pile.rubric, form_text("do") == "clear"
        mark = Mark(question) if clear else _changed_mark(answers[0], rubric)
        if not pile.rubric_is_recorded:
            desk().book.decide(CLASS, rubric, marker())
        decisions = record(
            Proposal(answer.grade.student, mark, attempt=answer.grade.attempt, withdraw=clear)
            for answer in answers
        )
    marks = sum(item.marks for item in rubric.items if item.id in mark.items) + mark.extra
    done = "no mark" if clear else f"{points(min(max(marks, 0), rubric.out_of))} of {points(rubric.out_of)}"
    return reply(f"Saved: {done}{for_how_many(answers)}", decisions)


def _changed_mark(answer: Answer, rubric: Rubric) -> Mark:
    result = answer.result
    if result.source == "override":
        raise Stale("Staff set this score outright. Undo that on the student's page to use the rubric.")
    mark = Mark(rubric.question, [item.id for item in result.items], result.extra)
    match form_text("do").partition(" "):
        case "item", _, id if id in [item.id for item in rubric.items]:
            return replace(mark, items=sorted({*mark.items} ^ {id}))
        case "full", _, _:
            return _full_marks(rubric)
        case "none", _, _:
            return Mark(rubric.question)
        case "keep", _, _:
            return answer.value if isinstance(answer.value, Mark) else mark
        case "extra", _, _:
            extra = number("extra", "the extra marks") if form_text("extra") else 0
            if abs(extra) > rubric.out_of:
                raise CourseError(f"The whole rubric has only {points(rubric.out_of)} marks.")
            return replace(mark, extra=extra)
    raise Stale("The rubric has changed. Look again.")


def _full_marks(rubric: Rubric) -> Mark:
    """Gives the items from the top until the marks are full, so those added as alternatives are left out."""
    items, marks = [], 0.0
    for item in rubric.items:
        if item.marks > 0 and marks < rubric.out_of - 1e-9:
            items.append(item.id)
            marks += item.marks
    return Mark(rubric.question, sorted(items), max(round(rubric.out_of - marks, 6), 0))


@page.post("/written/<question>/rubric")
def change_rubric(question: str) -> Response:
    """Changes the rubric's items, for everyone who has them."""
    pile, items = pile_for(question), []
    before, out_of = {item.id: item for item in pile.rubric.items}, pile.rubric.out_of
    for id in [*before, "new"]:
        if text := " ".join(form_text(f"text-{id}").split()):
            marks = number(f"marks-{id}", f"the marks for '{text[:40]}'")
            items.append(RubricItem(id if id in before else secrets.token_hex(3), marks, text))
        elif id == "new" and form_text("marks-new"):
            raise CourseError("Say what the new item's marks are for.")
    rubric = Rubric(question, number("out_of", "the marks that earn all of the points"), items)
    with desk().book.ledger.transaction():
        if pile.rubric_is_recorded:
            decisions = record([Proposal(CLASS, rubric)])
        else:  # the course's goes first, so that undoing this change leaves a rubric for marks made since
            both = [Proposal(CLASS, pile.rubric), Proposal(CLASS, rubric)]
            decisions = record(both)[1:]
    changed = {id for id, item in before.items() if item not in items or out_of != rubric.out_of}
    having = sum(any(item.id in changed for item in answer.result.items) for answer in pile.answers)
    reach = f" The change reaches {count_of(having, 'marked answer')}." if having else ""
    return reply(f"Saved the rubric.{reach}", decisions)
