"""The LMS page: registration and the linked course, who waits to be placed, and how grades stand."""

from collections.abc import Callable
from dataclasses import fields

from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from ...errors import CourseError
from ...lms.lti.platform import Platform
from ...lms.lti.registration import SELECT
from ...services import identities
from ...services.lti import grades, platforms, roster
from ...services.lti.tasks import follow_now
from ...text import printable
from ..auth.roles import instructor, ta
from ..site import Request, base_url
from ..student.frame import page, tell
from .registration import registration_link


@ta
def show(request: Request) -> HttpResponse:
    """Shows the page. A TA sees the roster and the grades, and can change nothing."""
    term, linked = request.term, platforms.linked_course()
    may_change, waiting = request.role is instructor, roster.waiting()
    return page(
        request,
        "lti/setup.html",
        may_change=may_change,
        base=base_url(request),
        select=SELECT,
        link=registration_link(request) if may_change else "",
        platforms=platforms.platforms(),
        courses=[(course, platforms.service_origins(course)) for course in platforms.courses()],
        linked=linked,
        is_emptied=bool(linked and linked.roster_error.endswith(roster.EMPTIED)),
        waiting=waiting,
        unclaimed=roster.unclaimed(waiting[0].issuer) if waiting else [],
        columns=grades.column_states(term),
    )


@instructor
@require_POST
def change(request: Request, action: str) -> HttpResponse:
    """Does what one of the page's forms asks, and has the LMS brought up to date."""
    if action not in _ACTIONS:
        raise Http404
    do, done = _ACTIONS[action]
    try:
        do(request)
        if platforms.linked_course():
            follow_now(request.term, however_many_leave=action == "drop")
        tell(request, done)
    except CourseError as error:
        tell(request, str(error), "bad")
    return redirect("lti.setup")


def _text(request: Request, name: str) -> str:
    return printable(request.POST.get(name, ""))


def _numbers(request: Request) -> list[int]:
    given = _text(request, "pk").split()
    if not given or not all(text.isdecimal() and len(text) < 15 for text in given):
        raise Http404
    return [int(text) for text in given]


def _register(request: Request) -> None:
    values = {field.name: _text(request, field.name) for field in fields(Platform)}
    platforms.add_platform(request.term, Platform(**values))


def _join(request: Request) -> None:
    if not (id := _text(request, "student")):
        raise CourseError("Give the id that they have here.")
    roster.place(request.term, _numbers(request)[:1], id)


def _overwrite(request: Request) -> None:
    grades.overwrite(request.term, *(request.POST.get(name, "") for name in ("column", "student", "found")))


_SOON = "Reload in a moment to see how it went."
_ACTIONS: dict[str, tuple[Callable[[Request], None], str]] = {
    "register": (_register, "Registered. Now open the site from the LMS course, as its instructor."),
    "remove": (lambda r: platforms.remove_platform(r.term, _numbers(r)[0]), "Removed."),
    "link": (lambda r: platforms.link_course(r.term, _numbers(r)[0]), "Linked. Its members can now come in."),
    "unlink": (lambda r: platforms.unlink_course(r.term, _numbers(r)[0]), "That course cannot come in."),
    "rotate": (lambda r: platforms.rotate_keys(r.term), "The next key has taken over."),
    "join": (_join, "Joined."),
    "enrol": (lambda r: roster.place(r.term, _numbers(r)), "Enrolled."),
    "separate": (lambda r: identities.separate(r.term, _text(r, "student")), "Separated, and signed out."),
    "follow": (lambda r: None, _SOON),
    "drop": (lambda r: None, _SOON),
    "column": (lambda r: grades.make_column(r.term, _text(r, "column")), _SOON),
    "stop-total": (lambda r: grades.stop_total(r.term), "Totals are no longer sent."),
    "overwrite": (_overwrite, _SOON),
}
