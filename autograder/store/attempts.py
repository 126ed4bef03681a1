"""Every attempt that was handed in, kept as it came.

Files are stored under the digest of their content, so no student's name for one chooses a place on disk,
and a file that many hand in is stored once.
"""

import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from ..course.work import Work
from ..errors import CourseError
from ..files import write_atomic
from ..lms.downloads.records import Entry, Student
from ..submissions.files import limits, names


@dataclass(frozen=True)
class Attempt:
    """One attempt: who handed in what, and when."""

    student: Student  # with the attempt's time in `submitted_at`
    number: int  # from 1, in the order that they were first seen
    files: dict[str, str]  # each of the student's paths, with the digest of its content
    kept_at: datetime
    left_out: dict[str, str] = field(default_factory=dict)  # paths that could not be kept, and why
    sequence: int | None = None  # the LMS's number for it, which grows with time
    precedes: int = 0  # an attempt that was seen before this one, but that the LMS lists after it
    work: Work | None = None  # for an attempt from the first release, which kept this and not the files

    @property
    def identity(self) -> str:
        """Is equal for the same files, whatever folder was put around them."""
        files = self.files | dict.fromkeys(self.left_out, "")
        start = len(names.folder(names.shared_start(files)))
        return json.dumps(sorted((path[start:], digest) for path, digest in files.items()))


class DamagedFile(CourseError):
    """A kept file is gone, or no longer holds what was handed in."""


@dataclass(frozen=True)
class FileStore:
    """The content of every file that was handed in."""

    root: Path

    def place(self, digest: str) -> Path:
        """Returns where the content with this digest is stored."""
        return self.root / digest

    def put(self, data: bytes) -> str:
        """Stores `data`, mending an earlier copy if that is damaged, and returns its digest."""
        digest = hashlib.sha256(data).hexdigest()
        write_atomic(self.place(digest), data, durable=True)
        return digest

    def read(self, attempt: Attempt, path: str) -> bytes:
        """Returns one of an attempt's files, or raises `DamagedFile`."""
        place = self.place(digest := attempt.files[path])
        if place.is_file() and hashlib.sha256(data := place.read_bytes()).hexdigest() == digest:
            return data
        raise DamagedFile(
            f"The kept copy of {path}, in attempt {attempt.number} of {attempt.student.id}, is damaged or "
            f"gone. Grade the download that held it again, or restore {place} from a backup."
        )

    def paths(self, attempt: Attempt) -> dict[str, Path]:
        """Returns an attempt's files as intake reads them, once each is known to be whole."""
        for path in attempt.files:
            self.read(attempt, path)
        absent = dict.fromkeys(attempt.left_out, self.place("left-out"))
        return {path: self.place(digest) for path, digest in attempt.files.items()} | absent

    def take(self, entry: Entry) -> Attempt:
        """Stores the files of one attempt, which has no number yet."""
        files: dict[str, str] = {}
        left_out: dict[str, str] = {}
        room = limits.UNPACKED_BYTES
        # One file past the limit is enough for intake to refuse the attempt.
        for name, path in islice(_walk("", entry.files, left_out), limits.FILES + 1):
            try:
                if path.stat().st_size > room:
                    left_out[name] = f"is past the limit of {limits.UNPACKED_BYTES // limits.MB} MB in all"
                    continue
                data = path.read_bytes()
            except (PermissionError, FileNotFoundError) as error:
                left_out[name] = f"could not be read ({error.strerror})"
                continue
            room -= len(data)
            files[name] = self.put(data)
        return Attempt(entry.student, 0, files, datetime.now(UTC), left_out, entry.sequence)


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


def in_order(attempts: list[Attempt]) -> list[Attempt]:
    """Returns the attempts oldest first: by the LMS's word where there is one, or else as they were seen."""
    ordered: list[Attempt] = []
    for attempt in sorted(attempts, key=lambda attempt: attempt.number):
        later = (place for place, other in enumerate(ordered) if known_to_precede(attempt, other))
        ordered.insert(next(later, len(ordered)), attempt)
    return ordered


def known_to_precede(one: Attempt, other: Attempt) -> bool:
    """Says whether the LMS puts `one` before `other`."""
    if one.student.submitted_at and other.student.submitted_at:
        return one.student.submitted_at < other.student.submitted_at
    if one.sequence is not None and other.sequence is not None:
        return one.sequence < other.sequence
    return one.precedes == other.number


def merge(kept: list[Attempt], arrived: list[Attempt]) -> tuple[list[Attempt], list[Attempt]]:
    """Compares one student's kept attempts with those of a download, which come oldest first.

    Returns the downloaded attempts as they are now to be kept, and those of them that differ from before.
    """
    known = {attempt.number: attempt for attempt in kept}
    result = []
    for attempt in arrived:
        if same := _seen_before(attempt, list(known.values())):
            sequence = attempt.sequence if same.sequence is None else same.sequence
            attempt = replace(same, student=_filled_in(same.student, attempt.student), sequence=sequence)
        else:
            attempt = replace(attempt, number=len(known) + 1)
        known[attempt.number] = attempt
        result.append(attempt)
    following = 0
    for attempt in reversed(result):
        if attempt.number <= len(kept):
            following = attempt.number
        elif following:
            known[attempt.number] = replace(attempt, precedes=following)
    changed = [attempt for attempt in known.values() if attempt not in kept]
    return [known[attempt.number] for attempt in result], changed


def _seen_before(attempt: Attempt, kept: list[Attempt]) -> Attempt | None:
    """Finds the same files with the same time, or failing that where either has none."""
    time = attempt.student.submitted_at
    same = [other for other in kept if other.work is None and other.identity == attempt.identity]
    exact = [other for other in same if other.student.submitted_at == time]
    loose = [other for other in same if time is None or other.student.submitted_at is None]
    return next(iter(exact + loose[::-1]), None)


def _filled_in(kept: Student, seen: Student) -> Student:
    """Takes what a later download adds about an attempt. It cannot make the attempt late."""
    news = {item.name: value for item in fields(seen) if (value := getattr(seen, item.name))}
    news["name"] = kept.name or seen.name
    news["late"] = kept.late
    if seen.submitted_at:  # a source that gives times also knows when a due date has been taken back
        news["due"] = seen.due
    news["other_ids"] = list(dict.fromkeys(kept.other_ids + seen.other_ids))
    return replace(kept, **news)
