"""Keeps an attempt's files and answers, and reads them back."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path

from ..checkkit.authoring.display import tidy
from ..checkkit.protocol.rules import Code
from ..checkkit.trusted.listing import Listing
from ..course.work import Work
from ..db import models
from ..db.file_store import FileStore
from ..policy.attempts import Attempt
from ..policy.decisions import ChooseFile, Correction, DecisionValue
from ..submissions import read_work
from ..submissions.files import limits, names
from ..submissions.written import Answer, split_answers
from ..text import digest
from .gradebook import Gradebook

_CHANGES_TOLD = 10


@dataclass(frozen=True)
class AttemptFiles:
    """One attempt's files in the store."""

    store: FileStore
    digests: dict[str, str]  # by the student's path
    left_out: dict[str, str] = field(default_factory=dict)  # paths that could not be kept, and why
    owner: str = "an attempt"  # for messages

    @classmethod
    def keep(cls, store: FileStore, files: dict[str, Path]) -> "AttemptFiles":
        """Stores files and folders, by the names that the student gave them, without clutter."""
        digests: dict[str, str] = {}
        left_out: dict[str, str] = {}
        room = limits.UNPACKED_BYTES
        # One file past the limit is enough for the attempt to be refused when it is read.
        for name, path in islice(_walk("", files, left_out), limits.FILES + 1):
            try:
                if path.stat().st_size > room:
                    left_out[name] = f"is past the limit of {limits.UNPACKED_BYTES // limits.MB} MB in all"
                    continue
                data = path.read_bytes()
            except (PermissionError, FileNotFoundError) as error:
                left_out[name] = f"could not be read ({error.strerror})"
                continue
            room -= len(data)
            digests[name] = store.put(data)
        return cls(store, digests, left_out)

    @classmethod
    def of(cls, book: Gradebook, attempt: Attempt) -> "AttemptFiles":
        """Looks up an attempt's files."""
        book.term.database.activate()
        found = models.AttemptFile.objects.filter(attempt=attempt.id).order_by("id")
        files = list(found.values_list("path", "digest", "left_out", "attempt__submitter__key"))
        return cls(
            book.term.files,
            digests={path: content for path, content, _, _ in files if content},
            left_out={path: why for path, content, why, _ in files if not content},
            owner=f"attempt {attempt.number} of {files[0][3]}" if files else "",
        )

    @property
    def identity(self) -> str:
        """Is equal for the same files, whatever folder was put around them."""
        files = self.digests | dict.fromkeys(self.left_out, "")
        start = len(names.folder(names.shared_start(files)))
        return digest(sorted((path[start:], content) for path, content in files.items()))

    def read(self, path: str) -> bytes:
        """Returns one file, or raises `DamagedFile`."""
        return self.store.read(self.digests[path], f"{path}, in {self.owner},")

    def paths(self) -> dict[str, Path]:
        """Returns where each file is, once each is known to be whole."""
        for path in self.digests:
            self.read(path)
        absent = dict.fromkeys(self.left_out, self.store.path("left-out"))
        return {path: self.store.path(content) for path, content in self.digests.items()} | absent

    def rows(self, attempt: int) -> list[models.AttemptFile]:
        """Returns the rows that list these files."""
        kept = [models.AttemptFile(attempt_id=attempt, path=p, digest=d) for p, d in self.digests.items()]
        return kept + [
            models.AttemptFile(attempt_id=attempt, path=p, left_out=w) for p, w in self.left_out.items()
        ]


def _walk(folder: str, children: dict[str, Path], left_out: dict[str, str]) -> Iterator[tuple[str, Path]]:
    """Yields the plain files, without clutter. It adds the rest to `left_out`."""
    wanted = names.without_clutter(list(children))
    for child, path in sorted(children.items()):
        name = folder + names.storable(child)
        if child not in wanted and not names.escapes(child):
            continue
        if os.path.islink(path):
            left_out[name] = "is a link, and links are not followed"
        elif os.path.isfile(path):
            yield name, path
        elif not os.path.isdir(path):
            left_out[name] = "could not be read as a file"
        elif len(name) > limits.PATH_LENGTH:
            left_out[name] = "is nested too deeply"
        else:
            try:
                inner = {item.name: item for item in path.iterdir()}
            except PermissionError as error:
                left_out[name] = f"could not be read ({error.strerror})"
            else:
                yield from _walk(f"{name}/", inner, left_out)


def answer_rows(attempt: int, answers: dict[str, Answer]) -> list[models.Answer]:
    """Returns the rows that hold an attempt's answers."""
    return [
        models.Answer(attempt_id=attempt, question=name, text=answer.text, found_by=answer.found_by)
        for name, answer in answers.items()
    ]


def answers_of(book: Gradebook, attempt: Attempt) -> dict[str, Answer]:
    """Returns an attempt's answer to each written question."""
    book.term.database.activate()
    found = models.Answer.objects.filter(attempt=attempt.id).values_list("question", "text", "found_by")
    return {name: Answer(text, by, attempt.answers.get(name, "")) for name, text, by in found}  # type: ignore[arg-type]


def split_again(book: Gradebook, attempt: Attempt) -> None:
    """Finds an attempt's answers afresh, after the written questions have changed. Raises `DamagedFile`."""
    answers = split_answers(AttemptFiles.of(book, attempt).paths(), book.assignment)
    with book.term.writing(book, back_up=False) as revision:
        models.Answer.objects.filter(attempt=attempt.id).delete()
        models.Answer.objects.bulk_create(answer_rows(attempt.id, answers))
        digests = {name: answer.digest for name, answer in answers.items()}
        models.Attempt.objects.filter(pk=attempt.id).update(answers=digests, revision=revision)


def work_of(book: Gradebook, attempt: Attempt, amendments: list[DecisionValue]) -> Work:
    """Reads an attempt, with staff's choice of file and correction. Raises `DamagedFile`."""
    files = AttemptFiles.of(book, attempt)
    chosen = next((value.path for value in amendments if isinstance(value, ChooseFile)), "")
    work = read_work(files.paths(), book.assignment, chosen)
    unread = [f"{path} {why}." for path, why in files.left_out.items()]
    if unread and work.code is None:
        work = replace(work, problem=" ".join([*unread[:5], work.problem]))
    elif unread:
        work = replace(work, flags=[*work.flags, f"Not kept: {' '.join(unread[:5])}"])
    for value in amendments:
        if isinstance(value, Correction):
            work = _corrected(work, value, f"{book.assignment.id}.py")
    return work


def _corrected(work: Work, correction: Correction, filename: str) -> Work:
    before = code = work.code or Code(filename, "")
    code = replace(code, source=correction.source, helpers=code.helpers | correction.helpers)
    notes = [note for note in work.notes if note not in work.flags]
    notes.append("Staff corrected a copy of your code, and that copy was graded.")
    notes += _changes(before, code) if work.code else []
    return replace(work, code=code, problem="", notes=notes, flags=[])


def _changes(before: Code, after: Code) -> list[str]:
    """Says what a correction changed, by the line numbers of the student's own files."""
    old, new, said = Listing(before), Listing(after), []
    for file, lines in new.lines.items():
        own = old.lines.get(file, [])
        for kind, start, end, first, last in SequenceMatcher(None, own, lines, autojunk=False).get_opcodes():
            was, now = (tidy(" / ".join(part), 200) for part in (own[start:end], lines[first:last]))
            place = old.place(file, max(1, start + (kind != "insert")))
            if kind == "replace":
                said.append(f"Staff changed {place} from `{was}` to `{now}`.")
            elif kind == "delete":
                said.append(f"Staff removed `{was}` at {place}.")
            elif kind == "insert":
                said.append(f"Staff added `{now}` {'after' if start else 'before'} {place}.")
    return said if len(said) <= _CHANGES_TOLD else [*said[:_CHANGES_TOLD], "Staff made further changes."]
