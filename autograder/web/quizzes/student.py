"""A student's quizzes: the list, practice, and a sitting from its room code to its result."""

import hashlib
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from ...errors import CourseError
from ...quizzes.answers import LONGEST, Unreadable
from ...reports.quiz_pages import math_font, option, statement
from ...services.quizzes import practice, taking
from ...services.quizzes.decide import ask_for_regrade, regrades_of
from ...services.quizzes.scores import may_ask_for_regrade, released_score
from ...services.quizzes.sittings import Sitting, items_of, sittings
from ..auth.roles import student
from ..middleware import POLICY, refusal
from ..site import Request
from ..student.frame import LOOK_ONLY, page, tell, viewed

DRAWING: dict[str, Any] = {"statement": statement, "option": option, "longest": LONGEST}


def with_pictures(response: HttpResponse) -> HttpResponse:
    """Lets a page show the pictures that its questions carry."""
    response["Content-Security-Policy"] = POLICY.replace("img-src 'self'", "img-src 'self' data:")
    return response


def typed(request: HttpRequest, count: int) -> dict[int, str]:
    """Returns the form's answers by position. The ticks of a choice arrive as several values."""
    names = {position: f"answer-{position}" for position in range(count)}
    return {i: "".join(request.POST.getlist(name)) for i, name in names.items() if name in request.POST}


def _page(request: Request, template: str, **context: Any) -> HttpResponse:
    return with_pictures(page(request, f"quizzes/{template}.html", **DRAWING, **context))


def _whole(request: Request, name: str) -> int | None:
    text = request.POST.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 16 else None


@student
def listing(request: Request) -> HttpResponse:
    """Lists the sittings, the weak topics and the problems to practise."""
    term, person = request.term, viewed(request)
    own = [(s, s.paper_of(person), released_score(s, person)) for s in sittings(term).values()]
    groups = [(a, found) for a in term.assignments if (found := practice.standings(term, person, a))]
    weak = sorted((s for _, found in groups for s in found if s.is_weak), key=lambda s: s.recent or 0)
    percent = taking.extra_time(person).get(person, 0)
    return _page(request, "list", sittings=own, groups=groups, weak=weak, percent=percent, taking=taking)


@student
def practise(request: Request, assignment: str, problem: str) -> HttpResponse:
    """Asks a problem with fresh numbers, and answers a try with its mark and the solution."""
    term, person, id = request.term, viewed(request), f"{assignment}/{problem}"
    if assignment not in term.course.config.assignments:
        raise Http404
    found = practice.standings(term, person, term.course.assignment(assignment))
    if (standing := next((standing for standing in found if standing.problem == id), None)) is None:
        raise Http404
    number = _whole(request, "number")
    number, text, mark, note = standing.tries if number is None else number, "", None, ""
    try:
        item = practice.practice_item(term, person, id, number)
    except CourseError as error:
        return refusal(request, 503, str(error) if request.role.is_staff else "This problem is being mended.")
    if request.method == "POST":
        text = "" if "give_up" in request.POST else typed(request, 1).get(0, "")
        try:
            mark = item.mark(text) if text.strip() or "give_up" in request.POST else None
            note = "" if mark else "Give an answer first."
        except Unreadable as error:
            note = str(error)
        if mark and not request.role.is_staff:
            practice.record_try(term, person, id, number, mark)
    others = [other for other in found if other is not standing]
    following = min(others, key=lambda s: (not s.is_weak, s.tries), default=None)
    shown = {"item": item if mark else None, "mark": mark, "following": following}
    return _page(request, "practice", prompt=item.prompt, number=number, text=text, note=note, **shown)


@student
def font(request: Request) -> HttpResponse:
    """Serves the font for mathematics."""
    return HttpResponse(
        math_font(), content_type="font/woff2", headers={"Cache-Control": "private, max-age=86400"}
    )


def _sitting(request: Request, name: str) -> Sitting:
    if (sitting := sittings(request.term).get(name)) is None:
        raise Http404
    return sitting


def _device(request: Request) -> taking.Device:
    id = hashlib.sha256(str(request.session.session_key).encode()).hexdigest()
    return taking.Device(id, request.META.get("REMOTE_ADDR", ""))


@student
def show(request: Request, sitting: str) -> HttpResponse:
    """Shows the door, the paper or, after release, the result."""
    own, person = _sitting(request, sitting), viewed(request)
    paper, device, fault = own.paper_of(person), _device(request), ""
    if paper and (seconds := taking.seconds_left(paper)):
        try:
            taking.require_network(own, device)
            if paper.device == device.id:
                questions = taking.questions(paper)
                return _page(request, "paper", sitting=own, paper=paper, questions=questions, seconds=seconds)
            fault = taking.ELSEWHERE if paper.device else ""
        except CourseError as error:
            fault = str(error)
    elif score := released_score(own, person):
        asked = [asked for asked in regrades_of(own, person) if asked.paper_id == score.paper.pk]
        may_ask, draft = may_ask_for_regrade(request.term, own, score), request.session.pop("quiz_draft", {})
        return _page(
            request, "result", sitting=own, score=score, requests=asked, may_ask=may_ask, draft=draft
        )
    elif paper and not paper.started_at:
        for item in items_of(paper):  # typeset now, as a whole room starts at once
            statement(item.prompt.text, item.prompt.picture, item.prompt.code)
    minutes = taking.minutes_for(own, taking.extra_time(person).get(person, 0))
    is_running = bool(paper and taking.seconds_left(paper))
    return _page(
        request, "door", sitting=own, paper=paper, is_running=is_running, fault=fault, minutes=minutes
    )


@student
@require_POST
def start(request: Request, sitting: str) -> HttpResponse:
    """Takes the room code."""
    own = _sitting(request, sitting)
    if request.role.is_staff:
        return refusal(request, 403, LOOK_ONLY)
    try:
        if not own.is_drawn:
            raise CourseError("The room is not open.")
        taking.start(request.term, own, request.person, request.POST.get("code", ""), _device(request))
    except CourseError as error:
        tell(request, str(error), "bad")
    return redirect("student.sitting", sitting=sitting)


@student
@require_POST
def save(request: Request, sitting: str) -> HttpResponse:
    """Saves answers, and tells a script the time that is left and which answers cannot be read."""
    own, is_script = _sitting(request, sitting), request.headers.get("Accept") == "application/json"
    if request.role.is_staff:
        return refusal(request, 403, LOOK_ONLY)
    texts, sequence = typed(request, len(own.row.problems)), _whole(request, "sequence")
    try:
        paper = taking.save(request.term, own, request.person, _device(request), texts, sequence)
        if is_script:
            notes = [question.note for question in taking.questions(paper)] if texts else None
            return JsonResponse({"seconds": taking.seconds_left(paper), "notes": notes})
        if "finish" in request.POST:
            taking.finish(request.term, paper)
    except CourseError as error:
        if is_script:
            return refusal(request, 409, str(error))
        tell(request, str(error), "bad")
    return redirect("student.sitting", sitting=sitting)


@student
@require_POST
def regrade(request: Request, sitting: str) -> HttpResponse:
    """Sends a regrade request about one question."""
    own, position, text = (
        _sitting(request, sitting),
        _whole(request, "position"),
        request.POST.get("text", ""),
    )
    if request.role.is_staff:
        return refusal(request, 403, LOOK_ONLY)
    try:
        ask_for_regrade(request.term, own, request.person, position or 0, text)
        tell(request, "Your request has gone to the TAs. Their reply will be here.")
    except CourseError as error:
        request.session["quiz_draft"] = {str(position): text[:20_000]}
        tell(request, str(error), "bad")
    return redirect("student.sitting", sitting=sitting)
