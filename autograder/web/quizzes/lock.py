"""Keeps a student who is in a sitting from everything else on the site, on every device."""

from collections.abc import Callable

from django.http import HttpResponse
from django.shortcuts import redirect

from ...services.quizzes.taking import running_sitting
from ..auth.roles import student
from ..middleware import Middleware, refusal, wants_a_page
from ..site import Request
from .student import font


class OnlyTheSitting(Middleware):
    """Sends them back to their paper."""

    def process_view(
        self, request: Request, view: Callable[..., object], _: object, parts: dict[str, object]
    ) -> HttpResponse | None:
        """Returns the refusal, if there is one. A route that anybody may use holds nobody's work."""
        if request.role is not student or view is font or not getattr(view, "role", None):
            return None
        if not (name := running_sitting(request.person)) or parts.get("sitting") == name:
            return None
        if request.method == "GET" and wants_a_page(request):
            return redirect("student.sitting", sitting=name)
        return refusal(request, 403, "You are in a sitting. The rest of the site is shut until you finish.")
