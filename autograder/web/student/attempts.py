"""Handing in, and one attempt's receipt, feedback, files and pages."""

import shutil
import tempfile
from collections.abc import Iterable
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from django.http import FileResponse, Http404, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from ...policy.attempts import Attempt
from ...services.attempt_files import AttemptFiles
from ...services.gradebook import Gradebook
from ...services.site import pages
from ...services.site.feedback import feedback_on, seconds_to_wait, written_found
from ...services.site.progress import Progress
from ...services.site.receive import Receipt, Refused, hand_in
from ...submissions.files import names
from ...submissions.files.limits import Refusal
from ...text import printable
from ..auth.roles import student
from ..middleware import refusal, wants_a_page
from ..site import Request
from ..staff.handed_in import RENDERER
from ..staff.pictures import MOST_PAGES
from ..templating import url
from . import wording
from .assignments import acting
from .frame import LOOK_ONLY, open_assignment, own_attempt, page, tell, viewed


@student
@require_POST
def receive(request: Request, assignment: str) -> HttpResponse:
    """Takes files from the page. A hand-in that would cost more than the page said is put to them first."""
    at = timezone.now()
    book, progress = open_assignment(request, assignment)
    if request.role.is_staff:
        return refusal(request, 403, LOOK_ONLY)
    days = progress.lateness_now.days
    if not progress.closed and wording.costs_more(progress) and request.POST.get("days_late") != str(days):
        text = f"Nothing is handed in yet. {wording.late_warning(progress)} Hand in again to accept that."
        if wants_a_page(request):
            return refusal(request, 409, text)
        return JsonResponse({"notice": text, "days_late": days}, status=409)
    try:
        uploads = [(upload.name or "", upload) for upload in request.FILES.getlist("files")]
        receipt = keep(book, request.person, uploads, at)
    except Refused as refused:
        return refusal(request, refused.status, str(refused))
    if receipt.is_repeat:
        tell(request, "Those are the very files of your latest attempt, so that one stands.")
    address = url("student.attempt", assignment=assignment, number=receipt.attempt.number)
    if request.headers.get("Accept") != "application/json":
        return redirect(address)
    return JsonResponse(
        {"url": address, "attempt": receipt.attempt.number, "digest": receipt.attempt.identity}
    )


def keep(
    book: Gradebook, person: int, uploads: Iterable[tuple[str, IO[bytes] | Any]], at: datetime
) -> Receipt:
    """Hands in open files, each given after its name. A phone gives every photo the same one."""
    with tempfile.TemporaryDirectory() as folder:
        files: dict[str, Path] = {}
        for name, upload in uploads:
            path = files[names.unused(printable(name) or "file", files)] = Path(folder, str(len(files)))
            with path.open("wb") as copy:
                shutil.copyfileobj(upload, copy)
        return hand_in(book, person, files, at)


def _feedback_context(book: Gradebook, progress: Progress, attempt: Attempt) -> dict[str, object]:
    return {
        "progress": progress,
        "assignment": progress.assignment,
        "attempt": attempt,
        "feedback": feedback_on(book, progress, attempt),
        "written": written_found(book, progress, attempt),
    }


@student
def show(request: Request, assignment: str, number: int) -> HttpResponse:
    """Shows an attempt's receipt, and its feedback as soon as there is any."""
    book, progress, attempt = own_attempt(request, assignment, number)
    context: dict[str, Any] = _feedback_context(book, progress, attempt)
    files = list(AttemptFiles.of(book, attempt).digests)
    has_pages = bool(book.assignment.written and not progress.grade and pages.readers(book, attempt))
    return page(request, "site/attempt.html", files=files, has_pages=has_pages, wording=wording, **context)


@student
def feedback(request: Request, assignment: str, number: int) -> HttpResponse:
    """Gives the page's script the feedback, or status 204 while there is none."""
    book = request.term.books.get(assignment)
    if book and (seconds := seconds_to_wait(book, viewed(request), number)):
        return HttpResponse(status=204, headers={"Ask-Again-In": f"{seconds:.2f}"})
    context = _feedback_context(*own_attempt(request, assignment, number))
    if not context["feedback"]:
        raise Http404
    return render(request, "site/attempt_feedback.html", context)


@student
def file(request: Request, assignment: str, number: int, index: int) -> HttpResponseBase:
    """Gives back a file as a download, which a browser never runs."""
    book, _, attempt = own_attempt(request, assignment, number)
    files = AttemptFiles.of(book, attempt)
    if index >= len(files.digests):
        raise Http404
    path = list(files.digests)[index]
    response = FileResponse(
        BytesIO(files.read(path)),
        as_attachment=True,
        filename=printable(names.base(path)),
        content_type="application/octet-stream",
    )
    response["Content-Security-Policy"] = "sandbox; default-src 'none'"
    return response


@student
def assign_pages(request: Request, assignment: str, number: int) -> HttpResponse:
    """Lets a student say which questions each page or photo answers."""
    book, progress, attempt = own_attempt(request, assignment, number)
    found = {
        key: (name, _count_pages(name, read()))
        for key, (name, read) in pages.documents(book, attempt).items()
    }
    if request.method != "POST":
        said = pages.assigned_pages(book, progress, attempt)
        return page(
            request,
            "site/pages.html",
            assignment=book.assignment,
            attempt=attempt,
            documents=found,
            said=said,
        )

    def save() -> str:
        chosen = {
            (key, n): [name for name in book.assignment.written if name in request.POST.getlist(f"{key}/{n}")]
            for key, (_, count) in found.items()
            for n in range(count)
        }
        pages.assign_pages(book, progress, chosen, request.user)
        return "Your pages are assigned. The time of your hand-in has not changed."

    return acting(request, save, "student.attempt", assignment=assignment, number=number)


def _count_pages(name: str, data: bytes) -> int:
    try:
        return min(RENDERER.count_pages(data) or 0, MOST_PAGES) if name.lower().endswith(".pdf") else 1
    except Refusal:
        return 0


@student
def picture(request: Request, assignment: str, number: int, key: str, index: int) -> HttpResponse:
    """Draws a page or a photo afresh, in a confined process."""
    book, _, attempt = own_attempt(request, assignment, number)
    name, read = pages.documents(book, attempt).get(key, ("", bytes))
    if not name or index >= _count_pages(name, data := read()):
        raise Http404
    try:
        drawn = RENDERER.page(data, index) if name.lower().endswith(".pdf") else RENDERER.picture(data)
    except Refusal:
        drawn = None
    if not drawn:
        raise Http404
    return HttpResponse(drawn, content_type="image/png")
