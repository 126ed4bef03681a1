"""What `python check.py --submit` talks to. It signs in with a token, and reads JSON."""

from django.http import HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt

from ...services.site.feedback import feedback_on
from ...services.site.receive import Refused, admit, expect_hand_in
from ..auth.roles import student
from ..middleware import refusal
from ..site import Request
from . import wording
from .attempts import keep
from .frame import open_assignment, own_attempt


@student
@csrf_exempt
def hand_in(request: Request, assignment: str) -> HttpResponse:
    """Says what a hand-in would cost or, for a POST, takes the zip that is its body."""
    at = timezone.now()
    book, progress = open_assignment(request, assignment)
    try:
        if request.role.is_staff:
            raise Refused("Only a student hands in.", 403)
        if request.method != "POST":
            admit(book, request.person, at)
            expect_hand_in(book)
            terms = {
                "student": str(request.user),
                "megabytes": book.assignment.course.config.hand_in.megabytes,
                "warning": wording.late_warning(progress),
                "costs_more": wording.costs_more(progress),
            }
            return JsonResponse(terms)
        receipt = keep(book, request.person, [(f"{assignment}-submission.zip", request)], at)
    except Refused as refused:
        return refusal(request, refused.status, str(refused))
    _, progress, attempt = own_attempt(request, assignment, receipt.attempt.number)
    repeat = "Those are the very files of your latest attempt, so that one stands.\n" * receipt.is_repeat
    text = repeat + wording.receipt_text(progress, attempt)
    return JsonResponse({"attempt": attempt.number, "digest": attempt.identity, "text": text})


@student
def result(request: Request, assignment: str, number: int) -> HttpResponse:
    """Gives an attempt's feedback in brief. `text` is empty while there is none."""
    feedback = feedback_on(*own_attempt(request, assignment, number))
    return JsonResponse({"text": wording.feedback_text(feedback) if feedback else ""})
