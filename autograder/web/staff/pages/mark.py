"""Marking one answer against the rubric, and changing the rubric."""

import secrets
from collections import Counter
from dataclasses import replace

from django.http import HttpResponse, HttpResponseRedirect, JsonResponse

from ....checkkit.trusted.wording import points
from ....errors import CourseError
from ....policy.decisions import CLASS, Mark, Override, Rubric, RubricItem
from ....services.decide import Proposal, decide
from ....text import count_of
from ...auth.roles import marker
from .. import forms
from ..answers import Answer, QuestionAnswers, presence, saved_comments
from ..deciding import record, reply, require_attempt
from ..handed_in import HandedIn
from ..keys import student_for
from ..routes import Routes, StaffRequest, Stale, found, is_on, render, url_for
from .progress import pile_for

routes = Routes("mark")


def chosen_answers(request: StaffRequest, question: str, key: str) -> tuple[QuestionAnswers, list[Answer]]:
    """Returns the answer that a form is about, followed by those that are marked together with it."""
    pile = pile_for(request, question)
    answer = found(pile.find(key))
    require_attempt(request, answer.grade.attempt)
    return pile, [answer, *pile.twins(answer)] if forms.text(request, "together") else [answer]


def for_how_many(answers: list[Answer]) -> str:
    """Ends a notice, saying how many answers it was about if there were several."""
    if len(answers) == 1:
        return "."
    return f", for {len(answers)} {'blank' if answers[0].is_blank else 'identical'} answers."


@routes.get("written/<question>/next", marker)
def next_unmarked(request: StaffRequest, question: str) -> HttpResponse:
    """Goes to the next answer that waits for this marker or, if there is none, to the question's list."""
    pile, after = pile_for(request, question), request.GET.get("after", "")
    left = pile.find(after)
    helping = "helping" in request.GET or bool(left and not pile.is_for(left, str(request.user)))
    with request.term.reading():  # two who ask at the same moment get two answers
        answer = pile.next_unmarked(str(request.user), after, helping)
        presence(request.book).arrive(str(request.user), answer and (question, answer.key))
    if answer is None:
        return HttpResponseRedirect(url_for(request, "progress.question", question=question))
    return HttpResponseRedirect(url_for(request, ".answer", question=question, key=answer.key))


@routes.get("written/<question>/<key:key>", marker)
def answer(request: StaffRequest, question: str, key: str) -> HttpResponse:
    """Shows one answer beside the model answer and the rubric."""
    pile = pile_for(request, question)
    answer = found(pile.find(key))
    presence(request.book).arrive(str(request.user), (question, key))
    position = next(place for place, other in enumerate(pile.answers) if other is answer)
    coming = pile.next_unmarked(str(request.user), key)
    handed_in, student = HandedIn(request, answer.grade.student), answer.grade.student
    return render(
        request,
        "answer.html",
        shows=[request.book.latest(student, kind, question) for kind in (Mark, Override)],
        handed_in=handed_in,
        pile=pile,
        answer=answer,
        position=position,
        shown=handed_in.answer(question),
        coming=HandedIn(request, coming.grade.student).documents(question)[:3]
        if coming and not answer.is_marked
        else [],
        guide=pile.guide,
        rubric=pile.rubric,
        used=Counter(item.id for other in pile.answers for item in other.result.items),
        twins=len(pile.twins(answer)),
        comments=[comment for comment in answer.grade.comments if comment.question == question],
        saved=saved_comments(request.book, question),
        company=_company(request, question, student, key, request.seen),
        together=not is_on(request, "one_by_one"),
    )


@routes.post("written/<question>/<key:key>/open", marker)
def still_open(request: StaffRequest, question: str, key: str) -> HttpResponse:
    """Notes that the marker still has this answer open, and tells them of anyone else who does."""
    presence(request.book).arrive(str(request.user), (question, key))
    student = student_for(request.book, key)
    return JsonResponse({"notice": _company(request, question, student, key, forms.whole(request, "seen"))})


def _company(request: StaffRequest, question: str, student: str, key: str, seen: int) -> str:
    latest = request.book.latest(student, Mark, question)
    if latest and latest.id > seen:
        return f"{latest.author} has marked this answer since you opened it. Reload to see how."
    other = presence(request.book).others(str(request.user)).get((question, key))
    return f"{other} has this answer open too." if other else ""


@routes.post("written/<question>/<key:key>", marker)
def save(request: StaffRequest, question: str, key: str) -> HttpResponse:
    """Toggles a rubric item, gives all or none, sets extra marks or the points, or takes the mark away."""
    with request.term.transaction():
        pile, answers = chosen_answers(request, question, key)
        rubric, action = pile.rubric, forms.text(request, "do")
        clear = action == "clear" or (action == "points" and not forms.text(request, "points"))
        mark = Mark(question) if clear else _changed_mark(request, answers[0], rubric)
        if not pile.rubric_is_recorded:
            decide(request.book, CLASS, rubric, request.user)
        decisions = record(
            request,
            [Proposal(a.grade.student, mark, attempt=a.grade.attempt, withdraw=clear) for a in answers],
        )
    marks = sum(item.marks for item in rubric.items if item.id in mark.items) + mark.extra
    done = "no mark" if clear else f"{points(min(max(marks, 0), rubric.out_of))} of {points(rubric.out_of)}"
    if mark.points is not None:
        done = f"{points(mark.points)} of {points(pile.points)} points"
    is_above = (mark.points or 0) > pile.points and not mark.bonus
    advice = " That is above the maximum, so it is held until it is confirmed as a bonus." * is_above
    return reply(request, f"Saved: {done}{for_how_many(answers)}{advice}", decisions, warns=is_above)


def _changed_mark(request: StaffRequest, answer: Answer, rubric: Rubric) -> Mark:
    result = answer.result
    if result.source == "override":
        raise Stale("Staff set this score outright. Withdraw that on the student's page to use the rubric.")
    mark = Mark(rubric.question, [item.id for item in result.items], result.extra)
    match forms.text(request, "do").partition(" "):
        case "item", _, id if id in [item.id for item in rubric.items]:
            return replace(mark, items=sorted({*mark.items} ^ {id}))
        case "full", _, _:
            return _full_marks(rubric)
        case "none", _, _:
            return Mark(rubric.question)
        case "keep", _, _:
            return answer.value if isinstance(answer.value, Mark) else mark
        case "points", _, _:
            return Mark(rubric.question, points=forms.number(request, "points", "the points"))
        case "extra", _, _:
            extra = forms.number(request, "extra", "the extra marks") if forms.text(request, "extra") else 0
            if abs(extra) > rubric.out_of:
                raise CourseError(f"The whole rubric has only {points(rubric.out_of)} marks.")
            if result.source == "mark" and result.out_of is None:
                raise CourseError("This mark was entered as points. Change those, or use the rubric first.")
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


@routes.post("written/<question>/rubric", marker)
def change_rubric(request: StaffRequest, question: str) -> HttpResponse:
    """Changes the rubric's items, for everyone who has them."""
    pile, items = pile_for(request, question), []
    before, out_of = {item.id: item for item in pile.rubric.items}, pile.rubric.out_of
    for id in [*before, "new"]:
        if text := " ".join(forms.text(request, f"text-{id}").split()):
            marks = forms.number(request, f"marks-{id}", f"the marks for '{text[:40]}'")
            items.append(RubricItem(id if id in before else secrets.token_hex(3), marks, text))
        elif id == "new" and forms.text(request, "marks-new"):
            raise CourseError("Say what the new item's marks are for.")
    rubric = Rubric(question, forms.number(request, "out_of", "the marks that earn all of the points"), items)
    with request.term.transaction():
        if pile.rubric_is_recorded:
            decisions = record(request, [Proposal(CLASS, rubric)])
        else:  # the course's goes first, so that undoing this change leaves a rubric for marks made since
            both = [Proposal(CLASS, pile.rubric), Proposal(CLASS, rubric)]
            decisions = record(request, both)[1:]
    changed = {id for id, item in before.items() if item not in items or out_of != rubric.out_of}
    having = sum(any(item.id in changed for item in answer.result.items) for answer in pile.answers)
    reach = f" The change reaches {count_of(having, 'marked answer')}." if having else ""
    return reply(request, f"Saved the rubric.{reach}", decisions)
