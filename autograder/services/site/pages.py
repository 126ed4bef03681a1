"""Which pages of a PDF, and which photos, a student says answer each written question."""

import contextlib
import hashlib

from ...db import models
from ...errors import CourseError
from ...policy.attempts import Attempt
from ...policy.decisions import PageAssignment
from ...submissions.files import names
from ...submissions.files.contents import Contents, Reader
from ...submissions.files.limits import Refusal
from ..attempt_files import AttemptFiles
from ..decide import Proposal, decide_all
from ..gradebook import Gradebook
from .progress import Progress

_SHOWN = (".pdf", ".png", ".jpg", ".jpeg", ".jfif", ".gif", ".webp", ".avif", ".bmp", ".tif", ".tiff")
Pages = dict[tuple[str, int], list[str]]  # each page's questions, by its file's SHA-256 and its number from 0


def readers(book: Gradebook, attempt: Attempt) -> dict[str, Reader]:
    """Returns a reader for each PDF and photo of the student's own, by its path."""
    kept = AttemptFiles.of(book, attempt)
    if not any(path.lower().endswith(_SHOWN) or names.kind(path) == "archive" for path in kept.digests):
        return {}
    try:
        files = Contents(kept.paths()).files
    except Refusal:  # their feedback says why
        return {}
    return {
        path: read
        for path, read in files.items()
        if path.lower().endswith(_SHOWN)
        and not (names.plain(path) == "handout" or "figures" in path.split("/")[:-1])
    }


def documents(book: Gradebook, attempt: Attempt) -> dict[str, tuple[str, Reader]]:
    """Returns the name and reader of each that can be read, by its SHA-256."""
    found = {}
    for path, read in readers(book, attempt).items():
        with contextlib.suppress(Refusal):
            found[hashlib.sha256(read()).hexdigest()] = names.base(path), read
    return found


def assigned_pages(book: Gradebook, progress: Progress, attempt: Attempt) -> Pages:
    """Returns what has been said of an attempt's pages."""
    values = [decision.value for decision in book.inputs(progress.student.id).decisions.values()]
    said = [value for value in values if isinstance(value, PageAssignment) and value.questions]
    files = documents(book, attempt) if said else {}
    return {(value.file, value.page): value.questions or [] for value in said if value.file in files}


def assign_pages(book: Gradebook, progress: Progress, pages: Pages, author: models.User) -> None:
    """Records what has changed. The attempt and its time stay as they are."""
    if progress.grade:
        raise CourseError("Results are out. If a page was missed, ask for a regrade.")
    with book.term.transaction():
        inputs, proposals = book.inputs(progress.student.id), []
        for (file, page), questions in pages.items():
            before = inputs.value(PageAssignment, f"{file}/{page}") or PageAssignment(file, page)
            if questions != (before.questions or []):
                value = PageAssignment(file, page, questions or None, before.turns)
                proposals.append(Proposal(progress.student.id, value))
        decide_all(book, proposals, author)
