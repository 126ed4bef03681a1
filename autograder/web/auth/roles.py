"""Who may use which route. Each role may do all that those before it may."""

from collections.abc import Callable
from enum import IntEnum
from typing import TypeVar

from django.contrib.auth.models import AnonymousUser
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse

from ...services.accounts import role_of
from ...services.site.credentials import token_owner
from ..middleware import Middleware, refusal, wants_a_page
from ..site import Request
from . import link

API = "/api/"
View = TypeVar("View", bound=Callable[..., HttpResponseBase])


class Role(IntEnum):
    """A role in the term. As a decorator, it declares the least role that may use a view."""

    PUBLIC = 0
    STUDENT = 1
    MARKER = 2
    TA = 3
    INSTRUCTOR = 4

    def __call__(self, view: View) -> View:
        """Declares it."""
        vars(view)["role"] = self
        return view

    @property
    def is_staff(self) -> bool:
        """Whether this role sees everybody's work."""
        return self >= Role.MARKER


public, student, marker, ta, instructor = Role
_ONLY = {
    student: "the course's members",
    marker: "staff",
    ta: "a TA or an instructor",
    instructor: "an instructor",
}


def denial(role: Role) -> str:
    """Says that something takes a role."""
    return f"That is only for {_ONLY[role]}."


class RequireRole(Middleware):
    """Puts the user's role on the request, and refuses a view that takes a higher one or declares none."""

    def __call__(self, request: Request) -> HttpResponseBase:
        """Returns the response."""
        if "token" in request.GET and not link.sign_in(request):
            return refusal(request, 403, link.ADVICE)
        request.role, request.person = public, 0
        if request.path.startswith(API):  # which goes by a token alone, so that no page can forge a request
            owner = token_owner(request.headers.get("Authorization", "").removeprefix("Bearer "))
            request.user = owner or AnonymousUser()  # type: ignore[assignment]
        elif request.path.startswith("/static/"):
            return self.get_response(request)
        elif request.user.is_authenticated and link.is_holder(request):
            request.role = instructor
        if request.user.is_authenticated and not request.role:
            role, request.person = role_of(request.term, request.user)
            request.role = Role.__members__.get(role.upper(), public)
        if request.role is student and request.path == "/":
            return redirect("student.home")
        return self.get_response(request)

    def process_view(self, request: Request, view: Callable[..., object], *_: object) -> HttpResponse | None:
        """Returns the refusal, if there is one."""
        needed = getattr(view, "role", None)
        if needed is None:
            return refusal(request, 403, "This address does not say who may use it.")
        if request.role >= needed:
            return None
        if request.role:
            return refusal(request, 403, denial(needed))
        if request.path.startswith(API):
            return refusal(
                request, 401, "That token is not valid. Make a new one on the site's Account page."
            )
        if request.method == "GET" and wants_a_page(request):
            return redirect(reverse("sign_in", query={"next": request.path}))
        return refusal(
            request, 403, f"You are signed out. Sign in again. Staff with no account: {link.ADVICE}"
        )
