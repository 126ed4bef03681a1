"""Records what a form decides, if the user's role allows it, and tells the page."""

from collections.abc import Iterable
from typing import Any

from django.http import JsonResponse

from ...errors import CourseError
from ...policy import decisions as kinds
from ...policy.decisions import Decision
from ...services.decide import Proposal, decide_all
from ..auth.roles import Role
from . import forms
from .routes import StaffRequest, Stale, require, url_for

_FOR_MARKERS = (
    *(kinds.Mark, kinds.Rubric, kinds.Comment, kinds.SavedComment),
    *(kinds.PageAssignment, kinds.MarkerAssignment, kinds.VivaResult),
)
_ROLES = {kind.kind: Role.MARKER for kind in _FOR_MARKERS} | {kinds.Release.kind: Role.INSTRUCTOR}


def role_for(kind: str) -> Role:
    """Returns the least role that may make, undo or withdraw a kind of decision."""
    return _ROLES.get(kind, Role.TA)


def require_leave(request: StaffRequest, decided: Iterable[str]) -> None:
    """Ends the request unless decisions of these kinds are the user's to make, and would be kept."""
    if request.term.read_only:
        raise CourseError(f"{request.term.folder} cannot be written to, so no decision could be kept.")
    require(request, max(map(role_for, decided), default=Role.MARKER))


def require_attempt(request: StaffRequest, counted: int) -> None:
    """Refuses a form that was drawn for another attempt than the one that counts now."""
    if forms.whole(request, "attempt") != counted:
        raise Stale("Another attempt counts now, and is shown here. Look again.")


def record(request: StaffRequest, proposals: Iterable[Proposal], why: str = "") -> list[Decision]:
    """Records decisions as the user's, unless one would replace a decision that their page lacked."""
    proposals = list(proposals)
    require_leave(request, (proposal.value.kind for proposal in proposals))
    return decide_all(request.book, proposals, request.user, why, forms.whole(request, "seen"))


def reply(
    request: StaffRequest, notice: str, decisions: Iterable[Decision] = (), **more: Any
) -> JsonResponse:
    """Tells the page what was done and how to undo it. `go` names a page to show, and `download` a file."""
    if entries := " ".join(str(decision.id) for decision in decisions):
        more["undo"] = {"address": url_for(request, "history.undo"), "entries": entries}
    return JsonResponse({"notice": notice, **more})
