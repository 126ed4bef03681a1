"""The staff's pages of sittings: setting one, running its room, and settling its scores."""

import re
import threading
from collections import Counter
from typing import Any

from django.http import HttpResponse

from ...errors import CourseError
from ...quizzes.scoring import question_statistics
from ...reports import quiz_pages
from ...services.quizzes import decide, own_code, sittings, taking
from ...services.quizzes.scores import scores
from ...services.quizzes.sittings import Paper, Sitting
from ..auth.roles import instructor, ta
from ..staff import forms
from ..staff.deciding import reply, require_leave
from ..staff.routes import Routes, StaffRequest, Stale, found, render, url_for
from .student import DRAWING, typed, with_pictures

routes = Routes("sittings", prefix="sittings")
_PRINT_POLICY = (
    "sandbox allow-modals; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
)


def _sitting(request: StaffRequest, name: str) -> Sitting:
    if request.method == "POST":
        require_leave(request, ())
    return found(sittings.sittings(request.term).get(name))


def _staff(request: StaffRequest, name: str) -> decide.Staff:
    return decide.Staff(request.term, _sitting(request, name), request.user)


def _paper(request: StaffRequest, name: str, person: int) -> Paper:
    paper = found(_sitting(request, name).paper_of(person))
    if paper.pk != forms.whole(request, "paper"):
        raise Stale("Another paper counts now, and is shown here. Look again.")
    return paper


def _optional(request: StaffRequest, name: str, what: str) -> float | None:
    return forms.number(request, name, what) if forms.text(request, name) else None


def _settings(request: StaffRequest) -> dict[str, Any]:
    numbers = {
        key: forms.text(request, key).replace(",", ".")
        for key in ("minutes", "questions", "own_code", "weight")
    }
    topics = [*request.POST.getlist("topics"), *re.findall(r"[^\s,]+", forms.text(request, "problems"))]
    networks = re.findall(r"[^\s,]+", forms.text(request, "networks"))
    return {"title": forms.text(request, "title"), "topics": topics, "networks": networks} | numbers


@routes.get("", ta)
def listing(request: StaffRequest) -> HttpResponse:
    """Lists the sittings, with a form for another."""
    return render(request, "quizzes/sittings.html", sittings=sittings.sittings(request.term).values())


@routes.post("", instructor)
def add(request: StaffRequest) -> HttpResponse:
    """Sets a new sitting."""
    require_leave(request, ())
    sittings.set_sitting(request.term, name := forms.text(request, "name"), _settings(request), is_new=True)
    return reply(request, "The sitting is set.", go=url_for(request, ".room", sitting=name))


@routes.get("/<slug:sitting>", ta)
def room(request: StaffRequest, sitting: str) -> HttpResponse:
    """Shows the room's code, who is in, everybody's score, and how each question worked."""
    term, own = request.term, _sitting(request, sitting)
    scored = scores(own)
    sat = [score.questions for score in scored.values() if score.is_over]
    questions = []
    for position in range(len(own.row.problems) if scored else 0):
        asked = [score.questions[position] for score in scored.values()]
        titles = Counter(question.item.prompt.title for question in asked)
        hints = Counter(
            hint for paper in sat if paper[position].item.prompt.code == () for hint in paper[position].hints
        )
        questions.append(
            (titles, asked[0].is_dropped, question_statistics(sat, position), hints.most_common(1))
        )
    return render(
        request,
        "quizzes/room.html",
        tab="sittings.listing",
        sitting=own,
        people=[term.people.all[pk] for pk in dict.fromkeys([*sittings.students(term), *scored])],
        scores=scored,
        questions=questions,
        waiting=sum(score.paper.awaits_code for score in scored.values()),
        extra=taking.extra_time(),
        seconds_left=taking.seconds_left,
        is_silent=taking.is_silent,
        history=decide.history(own, None),
    )


@routes.post("/<slug:sitting>", instructor)
def change(request: StaffRequest, sitting: str) -> HttpResponse:
    """Changes a sitting's settings."""
    sittings.set_sitting(request.term, _sitting(request, sitting).name, _settings(request), is_new=False)
    return reply(request, "Saved.")


@routes.post("/<slug:sitting>/draw", ta)
def draw(request: StaffRequest, sitting: str) -> HttpResponse:
    """Draws a paper for each student who has none."""
    own = _sitting(request, sitting)
    own_code.ask_about_code(request.term, own, papers := sittings.draw_papers(request.term, sitting))
    return reply(request, f"Papers drawn: {len(papers)}.")


@routes.post("/<slug:sitting>/stop-waiting", ta)
def stop_waiting(request: StaffRequest, sitting: str) -> HttpResponse:
    """Keeps the hand problems on the papers that still wait for questions on code."""
    own_code.stop_waiting(request.term, _sitting(request, sitting))
    return reply(request, "Those papers keep their hand problems.")


@routes.post("/<slug:sitting>/discard", instructor)
def discard(request: StaffRequest, sitting: str) -> HttpResponse:
    """Deletes papers that nobody has sat, or a sitting that has none."""
    sittings.discard(request.term, _sitting(request, sitting))
    return reply(request, "Discarded.", go=url_for(request, ".listing"))


@routes.post("/<slug:sitting>/room", ta)
def open_or_shut(request: StaffRequest, sitting: str) -> HttpResponse:
    """Opens the room with a new code, or shuts it."""
    own, is_open = _sitting(request, sitting), forms.text(request, "room") == "open"
    sittings.set_room(request.term, own, is_open)
    if is_open:
        unsat = list(own.papers().filter(started_at=None))
        threading.Thread(target=_typeset, args=(unsat,), daemon=True).start()
    return reply(
        request, "The room is open." if is_open else "The room is shut. Those who have started go on."
    )


def _typeset(papers: list[Paper]) -> None:
    """Fills the cache of questions while the code is read out, as the whole class then starts at once."""
    for prompt in (item.prompt for paper in papers[:1000] for item in sittings.items_of(paper)):
        quiz_pages.statement(prompt.text, prompt.picture, prompt.code)


@routes.post("/<slug:sitting>/release", instructor)
def release(request: StaffRequest, sitting: str) -> HttpResponse:
    """Shows students their marks and the solutions, or hides them."""
    is_released = forms.text(request, "released") == "yes"
    sittings.set_released(request.term, _sitting(request, sitting), is_released)
    return reply(request, "Released." if is_released else "Students no longer see their results.")


@routes.post("/<slug:sitting>/time", ta)
def add_time_for_all(request: StaffRequest, sitting: str) -> HttpResponse:
    """Adds time to everybody's clock."""
    _staff(request, sitting).add_time(forms.number(request, "minutes", "the minutes"))
    return reply(request, "Time added for everybody who has started and not finished.")


@routes.post("/<slug:sitting>/questions/<int:position>", ta)
def drop(request: StaffRequest, sitting: str, position: int) -> HttpResponse:
    """Drops a question, or puts it back."""
    found(position if position < len(_sitting(request, sitting).row.problems) else None)
    _staff(request, sitting).set_dropped(position, is_dropped := forms.text(request, "dropped") == "yes")
    return reply(request, f"Question {position + 1} {'is dropped' if is_dropped else 'counts again'}.")


@routes.get("/<slug:sitting>/print/<slug:part>", ta)
def to_print(request: StaffRequest, sitting: str, part: str) -> HttpResponse:
    """Gives everybody's paper to print, or the key to them."""
    own, people, extra = _sitting(request, sitting), request.term.people.all, taking.extra_time()
    latest = {paper.enrolment_id: paper for paper in own.papers()}
    if any(paper.awaits_code for paper in latest.values()):
        raise CourseError("Some papers still wait for questions on code, so they may yet change.")
    papers = [
        quiz_pages.Paper(
            people[pk].id,
            sittings.items_of(latest[pk]),
            people[pk].name,
            taking.minutes_for(own, extra.get(pk, 0)),
        )
        for pk in sittings.students(request.term)
        if pk in latest
    ]
    page = quiz_pages.papers_page(own.config.title, papers, found({"papers": False, "key": True}.get(part)))
    return HttpResponse(page, headers={"Content-Security-Policy": _PRINT_POLICY})


@routes.get("/<slug:sitting>/students/<int:person>", ta)
def paper(request: StaffRequest, sitting: str, person: int) -> HttpResponse:
    """Shows one student's paper beside the key, with all that staff can decide about it."""
    own = _sitting(request, sitting)
    response = render(
        request,
        "quizzes/student.html",
        tab="sittings.listing",
        sitting=own,
        person=found(request.term.people.all.get(person)),
        score=scores(own, [person]).get(person),
        percent=taking.extra_time(person).get(person, 0),
        seconds_left=taking.seconds_left,
        on_paper=decide.ON_PAPER,
        requests=decide.regrades_of(own, person),
        history=decide.history(own, person),
        **DRAWING,
    )
    return with_pictures(response)


@routes.post("/<slug:sitting>/students/<int:person>", ta)
def settle(request: StaffRequest, sitting: str, person: int) -> HttpResponse:
    """Takes one decision about one student."""
    staff, note = _staff(request, sitting), forms.text(request, "note")
    found(request.term.people.all.get(person))
    match forms.text(request, "do"):
        case "extra time":
            staff.set_extra_time(person, _optional(request, "percent", "the percentage") or 0)
        case "make-up":
            own_code.ask_about_code(request.term, _sitting(request, sitting), [staff.give_make_up(person)])
        case "reply":
            points = _optional(request, "points", "the points")
            staff.reply(forms.whole(request, "request"), forms.text(request, "text"), points)
        case action:
            _settle_paper(request, staff, _paper(request, sitting, person), action, note)
    return reply(request, "Done.")


def _settle_paper(request: StaffRequest, staff: decide.Staff, own: Paper, action: str, note: str) -> None:
    count = len(sittings.items_of(own))
    match action:
        case "time":
            staff.add_time(forms.number(request, "minutes", "the minutes"), own)
        case "move":
            staff.let_move(own)
        case "take back":
            staff.take_back_make_up(own)
        case "type in":
            staff.type_in(own, typed(request, count))
        case "points" if (position := forms.whole(request, "position")) < count:
            staff.set_points(own, position, _optional(request, "points", "the points"), note)
        case "score":
            staff.set_score(own, forms.number(request, "score", "the score"), False, note)
        case "excuse" | "withdraw":
            staff.set_score(own, None, action == "excuse", note)
        case _:
            raise CourseError("The form did not say what to do.")
