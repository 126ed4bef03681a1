"""The pages on which people say who they are."""

from django.http import HttpResponse, JsonResponse
from django.views.decorators.http import require_POST

from ..middleware import refusal
from ..site import Request
from . import link
from .roles import instructor


@instructor
@require_POST
def give_name(request: Request) -> HttpResponse:
    """Lets one of several who share the printed link say who they are."""
    if not link.is_holder(request):
        return refusal(request, 403, "You are signed in under your own name.")
    if not (name := tidy_name(request.POST.get("name", ""))):
        return refusal(request, 400, "Give your name.")
    link.decide_as(request, name)
    return JsonResponse({"notice": f"Marking as {request.user}."})


def tidy_name(name: str) -> str:
    """Returns a name as one short line."""
    return " ".join("".join(c if c.isprintable() else " " for c in name).split())[:60]
