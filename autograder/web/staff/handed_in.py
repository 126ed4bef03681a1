"""One attempt's files as a marker is shown them. An address holds a file's number, and never its path."""

import hashlib
import posixpath
import re
from dataclasses import dataclass
from functools import cached_property, partial
from weakref import WeakKeyDictionary

from django.http import Http404
from markupsafe import Markup

from ...course import Assignment
from ...errors import CourseError
from ...policy.decisions import PageAssignment
from ...reports.prose import prose
from ...services.attempt_files import AttemptFiles, answers_of
from ...services.gradebook import Gradebook
from ...submissions.code.answers import FoundAnswers, find_answers
from ...submissions.files import names
from ...submissions.files.contents import Contents
from ...submissions.files.limits import Refusal
from ...submissions.written import Answer, split_text
from .documents import Illustrated, find_picture, illustrated, read_text, shown_as
from .keys import key_of
from .pictures import MOST_PAGES, ImageRenderer
from .routes import StaffRequest, found, is_on, url_for

RENDERER = ImageRenderer()
# Which files hold the answers, by attempt. A page is drawn again at each key.
_FOUND: WeakKeyDictionary[Gradebook, dict[int, tuple[Assignment, FoundAnswers]]] = WeakKeyDictionary()
_MOST_KEPT = 50


@dataclass(frozen=True)
class ShownAnswer:
    """One answer, ready for the page."""

    typed: Answer
    html: Markup
    documents: list[str]  # the addresses of other files that may hold it
    linked: list[str]  # and of the pictures that `html` shows, where they can be turned
    whole: str  # the address of the text that it is part of, if there is one
    dropped: list[str]  # what that text's file has, and `html` lacks
    original: str  # where that file can be downloaded
    plots: list[str]  # the addresses of what its cells drew in grading


@dataclass(frozen=True)
class Page:
    """A picture, or one page of a PDF."""

    said: PageAssignment  # by staff or the student, or else nothing yet
    questions: list[str]  # those that it belongs to. With none, it is shown with every question
    by_itself: list[str]  # those that its name, a link or a heading gives it to
    picture: str  # its address


class HandedIn:
    """One attempt's files. Archives are opened only if the page needs something inside."""

    def __init__(self, request: StaffRequest, student: str, number: int | None = None) -> None:
        """With no `number`, it is the attempt that counts."""
        self._request, self._book = request, request.book
        inputs = self._book.inputs(student)
        self.submitter = inputs.submitter.id
        self.attempt = found(inputs.counted if number is None else inputs.attempt(number))
        self._decided = self._book.inputs(self.submitter)
        self._fault = ""

    @cached_property
    def kept(self) -> AttemptFiles:
        """The files as they came."""
        return AttemptFiles.of(self._book, self.attempt)

    @cached_property
    def contents(self) -> Contents:
        """The files with their archives opened."""
        try:
            return Contents(self.kept.paths())
        except Refusal as refusal:
            self._fault = f"The submission {refusal}."
        except CourseError as error:
            self._fault = "A kept file is damaged." if is_on(self._request, "hide_names") else str(error)
        return Contents({})

    @cached_property
    def paths(self) -> list[str]:
        """Every file, those inside archives included, in the order that numbers them."""
        return sorted(self.contents.files)

    @cached_property
    def _found(self) -> FoundAnswers:
        known = _FOUND.setdefault(self._book, {})
        assignment, answers = known.get(self.attempt.id, (None, FoundAnswers()))
        if assignment is self._book.assignment and self.paths:
            return answers
        if len(known) >= _MOST_KEPT:
            known.clear()
        try:
            answers = find_answers(self.contents, self._book.assignment)
        except (Refusal, RecursionError, MemoryError):
            answers = FoundAnswers(documents=self.paths)
        if self.paths:  # or else a damaged file may yet be restored
            known[self.attempt.id] = self._book.assignment, answers
        return answers

    @cached_property
    def _answers(self) -> dict[str, Answer]:
        return answers_of(self._book, self.attempt)

    def path(self, number: int) -> str:
        """Returns the path of the file with this number, or ends the request."""
        if number >= len(self.paths):
            raise Http404
        return self.paths[number]

    def name(self, path: str) -> str:
        """Returns what a file is called, which tells nothing while names are hidden."""
        if is_on(self._request, "hide_names"):
            return f"document{posixpath.splitext(path)[1][:8].lower()}"
        return names.base(path)[-150:]

    def address(self, route: str, path: str, query: dict[str, object] | None = None, **more: int) -> str:
        """Returns the address at which a route of `pages.files` serves a file."""
        number = (list(self.kept.digests) if route == "original" else self.paths).index(path)
        place = {"key": key_of(self.submitter), "attempt": self.attempt.number, "file": number}
        return url_for(self._request, f"files.{route}", query, **place, **more)

    def unread(self) -> list[tuple[str, str]]:
        """Names each file that could not be opened, with the address of the download that holds it."""
        faults = self.contents.faults
        listed = [(self._fault, "")] if self._fault else []
        for path, text in (
            faults | {path: f"{path} {why}." for path, why in self.kept.left_out.items()}
        ).items():
            holder = next((kept for kept in self.kept.digests if f"{path}/".startswith(f"{kept}/")), "")
            why = text.removeprefix(path)
            if is_on(self._request, "hide_names"):
                why = " could not be opened."
            listed.append((self.name(path) + why, holder and self.address("original", holder)))
        if self._fault:
            listed += [(self.name(path), self.address("original", path)) for path in self.kept.digests]
        return listed

    def answer(self, question: str) -> ShownAnswer:
        """Draws the answer to one question, and lists the documents that may hold more of it."""
        typed, source, written = self._answers[question], self._found.path, self._written
        is_cut_again = written.embedded and not self._book.assignment.is_notebook
        text = split_text(written.text, self._book.assignment)[question][0] if is_cut_again else typed.text
        html = self.draw(text, source)
        linked = [
            path
            for path in self._found.documents
            if shown_as(path) == "picture"
            and path in self.paths
            and f'"{self.address("picture", path)}?' in html
        ]
        whole = url_for(self._request, "files.all_written", key=key_of(self.submitter))
        return ShownAnswer(
            typed=typed,
            html=html,
            documents=self.documents(question, linked),
            linked=[self.address("document", path, {"question": question}) for path in linked],
            whole=whole if written.text.strip() else "",
            dropped=written.dropped,
            plots=self._plots(question),
            original=self.address("download", source) if source else "",
        )

    def _plots(self, question: str) -> list[str]:
        if not self._book.assignment.is_notebook:
            return []
        record = self._book.record(self._book.grade(self.submitter).result)
        place = {"key": key_of(self.submitter), "question": question}
        drawn = record.result.plots.get(question, []) if record else []
        return [url_for(self._request, "plots.picture", None, **place, check=n) for n in range(len(drawn))]

    def documents(self, question: str, apart_from: list[str] | None = None) -> list[str]:
        """Returns the addresses of the documents, starting with those that are named for the question."""
        paths = [
            p for p in dict.fromkeys(self._found.documents) if p in self.paths and p not in (apart_from or [])
        ]
        paths.sort(key=lambda path: (question not in self._named_for(path), _in_order(path)))
        return [self.address("document", path, {"question": question}) for path in paths]

    def all_written(self) -> Markup:
        """Draws the whole of the text that the answers are taken from."""
        return self.draw(self._written.text, self._found.path)

    @cached_property
    def _written(self) -> Illustrated:
        path = self._found.path
        if path and names.kind(path) == "notebook":  # read again, for its pictures
            try:
                return read_text(path, self.contents.files[path]())
            except Refusal:
                return Illustrated(self._found.text, [], ["its pictures"])
        return illustrated(self._found.text)

    def draw(self, text: str, path: str) -> Markup:
        """Draws Markdown that came from the file at `path`."""
        return prose(text, partial(self._picture_address, path), line_breaks=True)

    def _picture_address(self, text_path: str, name: str) -> str | None:
        kind, _, number = name.partition(":")
        if kind == "embedded" and number.isdecimal() and len(number) < 6 and text_path in self.paths:
            return self.address("picture", text_path, part=int(number))
        if not (path := find_picture(name, text_path, self.contents.files)):
            return None
        try:
            return self.address("picture", path, {"turns": self._said(self._digest(path), 0).turns})
        except Refusal:
            return None

    def _digest(self, path: str) -> str:
        return self.kept.digests.get(path) or hashlib.sha256(self.contents.files[path]()).hexdigest()

    def _said(self, digest: str, number: int) -> PageAssignment:
        nothing = PageAssignment(digest, number)
        return self._decided.value(PageAssignment, nothing.key) or nothing

    def pages(self, path: str) -> tuple[list[Page], int]:
        """Returns a picture as a page, or a PDF's pages, and how many more it has. Raises `Refusal`."""
        data, named = self.contents.files[path](), self._named_for(path)
        if shown_as(path) == "pdf":
            if not (count := RENDERER.count_pages(data)):
                raise Refusal("is damaged or locked")
            headed = RENDERER.question_pages(data, self._headed_parts)
            own = [[q for q in headed if n in headed[q]] or named for n in range(min(count, MOST_PAGES))]
        else:
            RENDERER.picture(data, self._said(self._digest(path), 0).turns)  # says now why it is refused
            count, own = 1, [self._linked_from(path) or named]
        pages, digest = [], self._digest(path)
        for number, questions in enumerate(own):
            said = self._said(digest, number)
            picture = self.address("picture", path, {"turns": said.turns}, part=number)
            pages.append(
                Page(said, questions if said.questions is None else said.questions, questions, picture)
            )
        return pages, count - len(pages)

    def _headed_parts(self, text: str) -> dict[str, str]:
        ids = "|".join(map(re.escape, self._book.assignment.written))
        parts = split_text(re.sub(rf"(?m)^(?=(?:{ids}):)", "## ", text), self._book.assignment)
        return {name: part for name, (part, found_by) in parts.items() if found_by != "nothing"}

    def _linked_from(self, path: str) -> list[str]:
        linked: dict[str, list[str]] = {}
        for name, answer in self._answers.items():
            if answer.found_by != "nothing":
                prose(answer.text, linked.setdefault(name, []).append)
        source, files = self._found.path, self.contents.files
        return [
            name
            for name, links in linked.items()
            if any(find_picture(x, source, files) == path for x in links)
        ]

    def _named_for(self, path: str) -> list[str]:
        """Returns the questions that a file's name gives, by id or by their number in the handout."""
        assignment = self._book.assignment
        words = "_".join(re.findall(r"[^\W_]+", names.stem(names.base(path)).casefold()))
        numbers = re.findall(r"(?:^|_|(?<=\d))(?:question|problem|q)_?(\d+(?:_(?:and_)?\d+)*)", words)
        if any(not number.isdecimal() for number in numbers):  # q14_15 may be two questions, or a page of one
            return []
        ids = [name for name in assignment.written if f"_{name.casefold()}_" in f"_{words}_"]
        return [
            name
            for name in assignment.written
            if (name in ids and not any(name in other for other in ids if other != name))
            or assignment.rules.number(name) in map(int, numbers)
        ]

    @property
    def pages_version(self) -> int:
        """Changes whenever a page is turned or assigned."""
        return sum(d.id for d in self._decided.decisions.values() if d.kind == PageAssignment.kind)


def _in_order(path: str) -> list[str]:
    """Sorts page2 before page10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", path.casefold())]
