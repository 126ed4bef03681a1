"""What a student handed in, drawn for a marker. An address holds a file's number, and never its path."""

import posixpath
from dataclasses import dataclass
from functools import cached_property, partial
from typing import cast
from urllib.parse import quote

from flask import Response, abort, current_app, render_template, url_for
from markupsafe import Markup

from ....gradebook import Grade
from ....policy.attempts import Attempt, DamagedFile
from ....reports.prose import prose
from ....store.briefs import WorkBrief
from ....submissions.files import names
from ....submissions.files.contents import Contents, Reader
from ....submissions.files.limits import Refusal
from ..answers import excerpts
from ..desk import key_of
from ..documents import Illustrated, find_picture, illustrated, read_text, shown_as
from ..pictures import MOST_PAGES, ImageRenderer
from ..web import assignment_page, desk, student_for
from .home import is_on

page = assignment_page("files")
_FILE = "/students/<key>/attempts/<int:attempt>/<int:file>"
_INERT = {"Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"}
MOST_DOCUMENTS = 20


@dataclass(frozen=True)
class ShownAnswer:
    """One answer, ready for the page."""

    html: Markup
    documents: list[str]  # the addresses of other files that may hold it
    unlinked: list[str]  # and of pictures that the student may have meant to link
    whole: str  # the address of the text that it is part of, if there is one
    fault: str = ""  # why some of the student's files cannot be shown


class HandedIn:
    """One attempt's files. Archives are opened only if the page needs something inside."""

    def __init__(self, student: str, attempt: Attempt, work: WorkBrief | None = None) -> None:
        self._student, self._attempt, self._work = student, attempt, work or WorkBrief()
        self.fault = ""

    @classmethod
    def of(cls, grade: Grade) -> "HandedIn":
        """Returns the files of the attempt that counts."""
        brief = desk().book.brief(grade.submission)
        return cls(grade.student, _attempt(grade.student, grade.attempt), brief.work if brief else None)

    @cached_property
    def files(self) -> dict[str, Reader]:
        """Every file, those inside archives included, in the order that numbers them."""
        try:
            return dict(sorted(Contents(desk().book.store.vault.paths(self._attempt)).files.items()))
        except Refusal as refusal:
            self.fault = f"The submission {refusal}."
        except DamagedFile as error:
            self.fault = str(error)
        return {}

    def address(self, endpoint: str, path: str, **more: int) -> str:
        """Returns the address at which one of this module's routes serves a file."""
        place = {"key": key_of(self._student), "attempt": self._attempt.number}
        return url_for(f"files.{endpoint}", file=list(self.files).index(path), **place, **more)  # type: ignore[arg-type]

    def answer(self, question: str) -> ShownAnswer:
        """Draws the answer to one question, and lists the documents that may hold more of it."""
        text = self._written()
        html = self.draw(excerpts(desk().assignment, text.text)[question].text, self._work.written_from)
        unlinked = [
            path
            for path in self.files
            if shown_as(path) == "picture"
            and path not in self._work.documents
            and "figures" not in path.split("/")  # the handout's own
            and names.base(path) not in text.text
        ]
        whole = url_for("files.all_written", key=key_of(self._student)) if text.text.strip() else ""
        return ShownAnswer(
            html=html,
            documents=self.documents(apart_from=html),
            unlinked=[self.address("document", path) for path in unlinked[:MOST_DOCUMENTS]],
            whole=whole,
            fault=self.fault,
        )

    def documents(self, apart_from: str = "") -> list[str]:
        """Returns the addresses of the documents, without the pictures that some HTML shows already."""
        paths = [path for path in self._work.documents if path in self.files][:MOST_DOCUMENTS]
        return [
            self.address("document", p) for p in paths if f'"{self.address("picture", p)}"' not in apart_from
        ]

    def all_written(self) -> Markup:
        """Draws the whole of the text that the answers are taken from."""
        return self.draw(self._written().text, self._work.written_from)

    def _written(self) -> Illustrated:
        path = self._work.written_from
        if path and names.kind(path) == "notebook" and path in self.files:  # read again, for its pictures
            try:
                return read_text(path, self.files[path]())
            except Refusal as refusal:
                self.fault = f"The notebook {refusal}."
        return illustrated(self._work.written)

    def draw(self, text: str, path: str) -> Markup:
        """Draws Markdown that came from the file at `path`."""
        return prose(text, partial(self._picture_address, path), line_breaks=True)

    def _picture_address(self, text_path: str, name: str) -> str | None:
        kind, _, number = name.partition(":")
        if kind == "embedded" and number.isdecimal() and len(number) < 6 and text_path in self.files:
            return self.address("picture", text_path, part=int(number))
        path = find_picture(name, text_path, self.files)
        return self.address("picture", path) if path else None

    def path(self, number: int) -> str:
        """Returns the path of the file with this number, or ends the request."""
        return list(self.files)[number] if number < len(self.files) else abort(404)


def painter() -> ImageRenderer:
    """Returns what draws untrusted PDFs and pictures."""
    return cast(ImageRenderer, current_app.extensions["painter"])


def png(data: bytes | None) -> Response:
    """Replies with what the painter drew, or with an error if it could not."""
    return Response(data, mimetype="image/png") if data else abort(422)


def _attempt(student: str, number: int) -> Attempt:
    return next((a for a in desk().book.attempts(student) if a.number == number), None) or abort(404)


def _open(key: str, attempt: int, file: int) -> tuple[HandedIn, str]:
    student = student_for(key)
    handed_in = HandedIn(student, _attempt(student, attempt))
    return handed_in, handed_in.path(file)


@page.errorhandler(Refusal)
def refused(refusal: Refusal) -> Response:
    """Says why a file was not read."""
    return Response(f"The file {refusal}.", 422, mimetype="text/plain")


@page.get("/students/<key>/attempts/<int:attempt>")
def listing(key: str, attempt: int) -> str:
    """Returns a part of a page that lists an attempt's files."""
    student = student_for(key)
    return render_template("parts/files.html", handed_in=HandedIn(student, _attempt(student, attempt)))


@page.get("/students/<key>/written")
def all_written(key: str) -> str:
    """Returns a part of a page with all of a student's written answers."""
    return Markup('<div class="prose">{}</div>').format(
        HandedIn.of(desk().book.grade(student_for(key))).all_written()
    )


@page.get(_FILE)
def document(key: str, attempt: int, file: int) -> str:
    """Returns a part of a page that shows one file."""
    handed_in, path = _open(key, attempt, file)
    pictures, html, fault, pages = [], Markup(), "", 0
    try:
        data, kind = handed_in.files[path](), shown_as(path)
        if kind == "pdf":
            pages = painter().count_pages(data) or 0
            pictures = [handed_in.address("picture", path, part=n) for n in range(min(pages, MOST_PAGES))]
            fault = "" if pages else "is damaged or locked"
        elif kind == "picture":
            pictures = [handed_in.address("picture", path)]
        elif kind == "text":
            html = handed_in.draw(read_text(path, data).text, path)
        else:
            fault = "is of a kind that cannot be shown here"
    except Refusal as refusal:
        fault = str(refusal)
    return render_template(
        "parts/document.html",
        name=_anonymous(path) if is_on("hide_names") else names.base(path),
        download=handed_in.address("download", path),
        pictures=pictures,
        more_pages=max(pages - MOST_PAGES, 0),
        html=html,
        fault=fault,
    )


@page.get(f"{_FILE}/picture")
@page.get(f"{_FILE}/picture/<int:part>")
def picture(key: str, attempt: int, file: int, part: int = 0) -> Response:
    """Serves a picture, a page of a PDF, or a picture that is embedded in a text."""
    handed_in, path = _open(key, attempt, file)
    data = handed_in.files[path]()
    if shown_as(path) == "pdf":
        return png(painter().page(data, part))
    if path.lower().endswith(".svg"):  # as an image it can run and fetch nothing, and alone it is a download
        return Response(
            data, mimetype="image/svg+xml", headers=_INERT | {"Content-Disposition": "attachment"}
        )
    text = read_text(path, data) if shown_as(path) == "text" else None
    return png(painter().picture(text.picture(part) if text else data))


@page.get(f"{_FILE}/download")
def download(key: str, attempt: int, file: int) -> Response:
    """Serves a file as it came, to be saved and never to be shown."""
    handed_in, path = _open(key, attempt, file)
    name = quote(_anonymous(path) if is_on("hide_names") else names.base(path)[-150:], safe="")
    headers = _INERT | {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(handed_in.files[path](), mimetype="application/octet-stream", headers=headers)


def _anonymous(path: str) -> str:
    return f"document{posixpath.splitext(path)[1][:8].lower()}"
