"""Signs in whoever clicks a link in the LMS, and lets an instructor choose assignments to link to."""

import secrets
from datetime import timedelta
from typing import Any

from django.core import signing
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from ...errors import CourseError
from ...lms.lti.deep_linking import deep_link_response
from ...lms.lti.launch import DeepLinking, Launch, login_url, read_launch
from ...lms.lti.platform import origin
from ...lms.lti.registration import SELECT
from ...services.accounts import role_of
from ...services.lti import launches, platforms
from ...services.lti.platforms import LtiCourse
from ...services.site.schedule import is_open
from ..auth.roles import public
from ..auth.views import LEFT, is_member, start_session
from ..site import Request, base_url
from ..student.frame import tell
from .embedded import embedded, post_on

_LAUNCH_TIME, _CHOICE_TIME = timedelta(minutes=10), timedelta(hours=1)
_HINTS = ("iss", "client_id", "login_hint", "lti_message_hint", "target_link_uri")
_AGAIN = "Go back to the LMS, reload its page, and open the link again."


@public
@embedded
def login(request: Request) -> HttpResponse:
    """Sends the browser to the LMS for a launch. In a frame, which may get no cookies, it offers a window."""
    given = request.POST or request.GET
    hints = {name: given[name] for name in _HINTS if name in given}
    if not hints.keys() >= {"iss", "login_hint"}:
        raise CourseError("Open the course from its link in the LMS.")
    row = platforms.find_platform(str(hints["iss"]), str(hints.get("client_id", "")))
    is_framed = request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame")
    if is_framed and not str(hints.get("target_link_uri", "")).endswith(SELECT):
        return render(request, "lti/window.html", {"address": reverse("lti.login", query=hints)})
    nonce, platform = secrets.token_urlsafe(24), platforms.settings_of(row)
    state = signing.dumps([platform.issuer, platform.client_id, nonce], salt="lti.state")
    texts = {name: str(value) for name, value in hints.items()}
    response = HttpResponseRedirect(login_url(platform, texts, _launch_url(request), state, nonce))
    response.set_cookie(
        f"lti-{nonce}",
        "1",
        max_age=_LAUNCH_TIME,
        path=reverse("lti.launch"),
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
    )
    return response


@public
@embedded
def launch(request: Request) -> HttpResponse:
    """Takes a launch once. It signs somebody in only in the browser that started it."""
    token, state = request.POST.get("id_token", ""), request.POST.get("state", "")
    if error := request.POST.get("error"):
        raise CourseError(f"The LMS refused the launch ({error[:40]}). {_AGAIN}")
    issuer, client_id, nonce = _opened(state, "lti.state", _LAUNCH_TIME)
    row = platforms.find_platform(issuer, client_id)
    try:
        found = read_launch(platforms.settings_of(row), token, nonce)
    except CourseError as refused:
        raise CourseError(f"{refused} {_AGAIN}") from None
    if not found.deep_linking and f"lti-{nonce}" not in request.COOKIES:
        if "again" not in request.POST:  # a browser holds its cookies back from another site's form
            return post_on(request, request.path, {"id_token": token, "state": state, "again": "1"})
        raise CourseError(f"This launch is used up, or this browser blocks the site's cookies. {_AGAIN}")
    if not platforms.use_once(request.term, nonce, _LAUNCH_TIME):
        raise CourseError(f"This launch is used up. {_AGAIN}")
    request.site.follow(at_once=False)
    course = launches.course_of(request.term, row, found)
    if found.deep_linking:
        return _offer(request, course, found, found.deep_linking)
    response = _enter(request, course, found)
    response.delete_cookie(f"lti-{nonce}", path=request.path)
    return response


def _enter(request: Request, course: LtiCourse, found: Launch) -> HttpResponse:
    term, name = request.term, found.assignment
    user = launches.enter(term, course, found)
    if not is_member(request, user):
        raise CourseError(LEFT)
    if request.user != user:  # otherwise the forms in their other tabs stay valid
        start_session(request, user)
    is_student = role_of(term, user)[0] == "student"
    if name in term.books and is_open(term.books[name].assignment):
        return redirect("student.assignment", assignment=name) if is_student else redirect(f"/a/{name}/")
    if name and is_student:
        tell(request, "That assignment is not open.", "warn")
    return redirect("/")


def _offer(request: Request, course: LtiCourse, found: Launch, settings: DeepLinking) -> HttpResponse:
    """Lists the assignments. It stays in the LMS's frame, so a signed ticket stands in for a session."""
    if found.who.role not in ("ta", "instructor"):
        raise CourseError("Only an instructor or a TA can add the site's assignments to the LMS.")
    if "ltiResourceLink" not in settings.accept_types:
        raise CourseError("The LMS takes no links here. Add an assignment or an external tool instead.")
    origin(settings.deep_link_return_url)
    ticket = signing.dumps([course.pk, settings.model_dump()], salt="lti.choice")
    context = {"ticket": ticket, "many": settings.accept_multiple, "assignments": request.term.assignments}
    return render(request, "lti/choose.html", context)


@public
@embedded
@require_POST
def choose(request: Request) -> HttpResponse:
    """Gives the LMS the assignments that were chosen."""
    pk, given = _opened(request.POST.get("ticket", ""), "lti.choice", _CHOICE_TIME)
    settings = DeepLinking.model_validate(given)
    if (course := next((c for c in platforms.courses() if c.pk == pk and c.linked), None)) is None:
        raise CourseError("This LMS course is no longer linked to the site's term.")
    chosen = [one for one in request.term.assignments if one.id in request.POST.getlist("assignment")]
    token = deep_link_response(
        platforms.settings_of(course.platform),
        platforms.signing_key(request.term),
        course.deployment_id,
        settings,
        chosen if settings.accept_multiple else chosen[:1],
        _launch_url(request),
    )
    return post_on(request, settings.deep_link_return_url, {"JWT": token})


def _opened(signed: str, salt: str, lifetime: timedelta) -> Any:
    try:
        return signing.loads(signed, salt=salt, max_age=lifetime)
    except signing.BadSignature:
        raise CourseError(f"This launch is too old, or did not start here. {_AGAIN}") from None


def _launch_url(request: Request) -> str:
    return base_url(request) + reverse("lti.launch")
