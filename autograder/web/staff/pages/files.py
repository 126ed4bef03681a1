"""What a student handed in, drawn for a marker, who may turn its pages and give them to questions."""

from dataclasses import replace

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header
from markupsafe import Markup

from ....errors import CourseError
from ....services.decide import Proposal
from ....submissions.files.limits import Refusal
from ...auth.roles import marker
from .. import forms
from ..deciding import record, reply
from ..documents import read_text, shown_as
from ..handed_in import RENDERER, HandedIn, Page
from ..keys import student_for
from ..routes import Routes, StaffRequest, found, render

routes = Routes("files")
_ATTEMPT = "students/<key:key>/attempts/<int:attempt>"
_FILE = f"{_ATTEMPT}/<int:file>"


def png(data: bytes | None) -> HttpResponse:
    """Replies with what was drawn, or with an error if it could not be."""
    return HttpResponse(data or b"", content_type="image/png", status=200 if data else 422)


def attachment(data: bytes, name: str) -> HttpResponse:
    """Replies with a file to be saved, and never to be shown."""
    name = "".join(character for character in name if character.isprintable())
    headers = {
        "Content-Disposition": content_disposition_header(True, name),
        "Content-Security-Policy": "sandbox; default-src 'none'",
    }
    return HttpResponse(data, content_type="application/octet-stream", headers=headers)


def _open(request: StaffRequest, key: str, attempt: int) -> HandedIn:
    return HandedIn(request, student_for(request.book, key), attempt)


@routes.get(_ATTEMPT, marker)
def listing(request: StaffRequest, key: str, attempt: int) -> HttpResponse:
    """Returns a part of a page that lists an attempt's files."""
    return render(request, "parts/files.html", handed_in=_open(request, key, attempt))


@routes.get("students/<key:key>/written", marker)
def all_written(request: StaffRequest, key: str) -> HttpResponse:
    """Returns a part of a page with all of a student's written answers."""
    html = HandedIn(request, student_for(request.book, key)).all_written()
    return HttpResponse(Markup('<div class="prose">{}</div>').format(html))


@routes.get(_FILE, marker)
def document(request: StaffRequest, key: str, attempt: int, file: int) -> HttpResponse:
    """Returns a part of a page that shows one file, from the first page that is headed by the question."""
    handed_in, question = _open(request, key, attempt), forms.text(request, "question")
    path, kind = handed_in.path(file), shown_as(handed_in.path(file))
    pages, more, html, dropped, fault = list[Page](), 0, Markup(), list[str](), ""
    try:
        if kind == "text":
            text = read_text(path, handed_in.contents.files[path]())
            html, dropped = handed_in.draw(text.text, path), text.dropped
        elif kind:
            pages, more = handed_in.pages(path)
        else:
            fault = "is of a kind that cannot be shown here"
    except Refusal as refusal:
        fault = str(refusal)
    shown = [page for page in pages if not question or not page.questions or question in page.questions]
    return render(
        request,
        "parts/document.html",
        name=handed_in.name(path),
        download=handed_in.address("download", path),
        assigning=handed_in.address("assign", path),
        question=question,
        is_pdf=kind == "pdf",
        pages=sorted(shown, key=lambda page: question not in page.by_itself),
        others=[page for page in pages if page not in shown],
        more_pages=more,
        html=html,
        dropped=dropped,
        fault=fault,
    )


@routes.post(f"{_FILE}/pages", marker)
def assign(request: StaffRequest, key: str, attempt: int, file: int) -> HttpResponse:
    """Turns a page, or gives it to a question, or takes it from one."""
    handed_in, question = _open(request, key, attempt), forms.text(request, "question")
    try:
        pages, _ = handed_in.pages(handed_in.path(file))
    except Refusal as refusal:
        raise CourseError(f"The file {refusal}.") from None
    page = found(dict(enumerate(pages)).get(forms.whole(request, "page")))
    if forms.text(request, "do") == "turn":
        value, done = replace(page.said, turns=(page.said.turns + 1) % 4), "is turned"
    else:
        kept = [name for name in page.questions if name != question]
        questions = kept if question in page.questions else [*kept, question]
        value = replace(page.said, questions=questions)
        done = f"belongs to {' and '.join(questions)}" if questions else "is shown with every question"
    decisions = record(request, [Proposal(handed_in.submitter, value, attempt)])
    return reply(request, f"Saved: the page {done}.", decisions)


@routes.get(f"{_FILE}/picture", marker)
@routes.get(f"{_FILE}/picture/<int:part>", marker)
def picture(request: StaffRequest, key: str, attempt: int, file: int, part: int = 0) -> HttpResponse:
    """Serves a picture, a page of a PDF, or a picture that is embedded in a text."""
    handed_in, turns = _open(request, key, attempt), forms.whole(request, "turns")
    path = handed_in.path(file)
    try:
        data = handed_in.contents.files[path]()
        if shown_as(path) == "pdf":
            return png(RENDERER.page(data, part, turns))
        return png(
            RENDERER.picture(read_text(path, data).picture(part) if shown_as(path) == "text" else data, turns)
        )
    except Refusal:
        return png(None)


@routes.get(f"{_FILE}/download", marker)
def download(request: StaffRequest, key: str, attempt: int, file: int) -> HttpResponse:
    """Serves a file as it came, even one that is too large to be shown."""
    handed_in = _open(request, key, attempt)
    path = handed_in.path(file)
    try:
        return attachment(handed_in.contents.original(path), handed_in.name(path))
    except Refusal as refusal:
        raise CourseError(f"The file {refusal}.") from None


@routes.get(f"{_ATTEMPT}/originals/<int:file>", marker)
def original(request: StaffRequest, key: str, attempt: int, file: int) -> HttpResponse:
    """Serves one of the files that were handed in, such as an archive that could not be opened."""
    handed_in = _open(request, key, attempt)
    if file >= len(paths := list(handed_in.kept.digests)):
        raise Http404
    return attachment(handed_in.kept.read(paths[file]), handed_in.name(paths[file]))
