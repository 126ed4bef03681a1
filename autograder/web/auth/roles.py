"""Who may use which route. Each role may do all that those before it may."""

from collections.abc import Callable
from enum import IntEnum
from typing import TypeVar

from django.http import HttpResponse
from django.http.response import HttpResponseBase

from ...services.accounts import role_of
from ..middleware import Middleware, refusal
from ..site import Request
from . import link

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
        if not request.user.is_authenticated:
            request.role = public
        elif link.is_holder(request):
            request.role = instructor
        else:
            request.role = Role.__members__.get(role_of(request.user).upper(), public)
        return self.get_response(request)

    def process_view(self, request: Request, view: Callable[..., object], *_: object) -> HttpResponse | None:
        """Returns the refusal, if there is one."""
        needed = getattr(view, "role", None)
        if needed is None:
            return refusal(request, 403, "This address does not say who may use it.")
        if request.role < needed:
            return refusal(request, 403, denial(needed) if request.role else link.ADVICE)
        return None
