"""The handouts that the site offers. A worker builds each, and again when its sources change."""

import tempfile
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from django_tasks import task

from ...files import write_atomic
from ...text import digest
from ..gradebook import Gradebook
from ..queue.slot import Slot
from ..queue.tasks import BACKGROUND
from ..term_course import course_files
from .schedule import is_open, site_url

FOLDER = "handouts"
_PAGES = ("handout.html", "handout.pdf")


def handout_files(book: Gradebook) -> dict[str, Path]:
    """Returns those that are built, by their kind: "zip", "html" or "pdf"."""
    paths = {kind: _folder(book) / f"handout.{kind}" for kind in ("zip", "html", "pdf")}
    return {kind: path for kind, path in paths.items() if path.is_file()}


def is_stale(book: Gradebook) -> bool:
    """Says whether an open assignment's handout is still to be built from the course as it is."""
    stamp = _folder(book) / "stamp"
    return is_open(book.assignment) and (not stamp.is_file() or stamp.read_text() != sources_digest(book))


@task(queue_name=BACKGROUND, priority=40)
def make_handout(slot: Slot, assignment: str) -> None:
    """Builds a handout that names this site."""
    book = slot.term.book(assignment)
    course, sources = book.assignment.course, sources_digest(book)
    course = replace(course, config=course.config.model_copy(update={"site": site_url(slot.term)}))
    with tempfile.TemporaryDirectory() as scratch:
        archive = slot.call(slot.build_handout, course.assignment(assignment), Path(scratch))
        write_atomic(_folder(book) / "handout.zip", archive.read_bytes())
        for page in (archive.with_suffix("") / name for name in _PAGES):
            if page.is_file():
                write_atomic(_folder(book) / page.name, page.read_bytes())
    note_built(book, sources)


def note_built(book: Gradebook, sources: str) -> None:
    """Records what the handout was built from."""
    write_atomic(_folder(book) / "stamp", sources)


def _folder(book: Gradebook) -> Path:
    return book.term.staff / FOLDER / book.assignment.id


def sources_digest(book: Gradebook) -> str:
    """Returns what changes whenever the handout might."""
    assignment = book.assignment
    files = [(path.name, (own := path.stat()).st_mtime_ns, own.st_size) for path in course_files(assignment)]
    general = assignment.course.config.model_dump_json(exclude={"assignments"})
    settings = assignment.config.model_dump_json(exclude={"released"})
    return digest([version("mlcourse"), site_url(book.term), general, settings, files])
