"""Known sources: the course's own solutions, earlier terms' output folders, and folders that staff add."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..checkkit.protocol.rules import Code
from ..checkkit.source.repair import repair
from ..course import Assignment
from ..course.work import Work
from ..errors import CourseError
from ..gradebook import Gradebook
from ..policy.results import Record
from ..store.folder import read_json
from ..store.migration import assignment_of
from ..submissions.code.work import read_work
from ..submissions.files import limits, names
from .profiles import fenced_code

KNOWN_SETTING = "known sources"  # in the ledger: those added with `mlcourse similar --known`
MOST_FILES = 20_000  # in one added folder
_PROSE = (".md", ".markdown", ".txt")
_READ = (".py", ".ipynb", ".zip", *_PROSE)


@dataclass(frozen=True)
class SourceFile:
    """A file that holds a known source, not yet read."""

    title: str
    path: Path
    is_record: bool = False  # of an earlier term's student


@dataclass(frozen=True)
class KnownSource:
    """Work that a student could have had before them."""

    title: str
    work: Work


def source_files(
    assignment: Assignment, added: list[Path], out: Path, warnings: list[str]
) -> list[SourceFile]:
    """Lists the course's sources, then those in its `known_sources` and in `added`. It adds to `warnings`."""
    root = assignment.course.root
    own = [assignment.solution_path, *assignment.alternative_paths, assignment.written_path]
    found = [SourceFile(path.relative_to(root).as_posix(), path) for path in own if path.is_file()]
    listed = [*assignment.course.config.known_sources, *assignment.config.known_sources]
    for place in dict.fromkeys([*(root / Path(text).expanduser() for text in listed), *added]):
        try:
            found += files_in(place, assignment, out)
        except (CourseError, OSError) as error:
            warnings.append(f"Nothing was compared with the known source {place}. {error}")
    return list({file.path.resolve(): file for file in reversed(found)}.values())[::-1]


def files_in(place: Path, assignment: Assignment, out: Path) -> list[SourceFile]:
    """Lists the sources in a file or a folder, without those of `out`, which is the class itself."""
    place = place.resolve()
    if not place.exists():
        raise CourseError("There is no such file or folder.")
    found: list[SourceFile] = []
    for file in _walk(place, assignment.id, out.resolve()):
        if len(found) == MOST_FILES:
            raise CourseError(f"It holds more than {MOST_FILES:,} files. Give a narrower folder.")
        found.append(replace(file, title=f"{place.name}/{file.title}" if place.is_dir() else place.name))
    return found


def _walk(place: Path, assignment: str, out: Path) -> Iterator[SourceFile]:
    def refuse(error: OSError) -> None:
        raise error

    if place.is_file():
        if place.suffix.lower() in _READ:
            yield SourceFile(place.name, place)
        return
    for top, folders, files in os.walk(place, onerror=refuse):
        folder = Path(top)
        if "staff" in folders and (graded := assignment_of(folder)):
            folders.clear()
            if graded == assignment and folder != out:
                for path in sorted(folder.glob("staff/records/*.json")):
                    yield SourceFile((folder / path.stem).relative_to(place).as_posix(), path, is_record=True)
            continue
        folders[:] = sorted(names.without_clutter(folders))
        for name in sorted(names.without_clutter(files)):
            if name.lower().endswith(_READ) and (folder / name).is_file():
                yield SourceFile((folder / name).relative_to(place).as_posix(), folder / name)


def read_source(file: SourceFile, assignment: Assignment) -> KnownSource:
    """Reads a source, or raises `CourseError` or `OSError`. It runs nothing."""
    title, path = names.storable(file.title), file.path
    if file.is_record:
        if (record := read_json(path, Record)) is None:
            raise CourseError("It is gone.")
        return KnownSource(title, Work(record.work.code, written=record.work.written))
    if path.suffix.lower() not in _PROSE:
        name = names.storable(path.name)
        work = read_work({name: path}, assignment, chosen="" if path.suffix.lower() == ".zip" else name)
        if work.code is None and not work.written:
            raise CourseError(work.problem)
        return KnownSource(title, Work(work.code, written=work.written))
    if path.stat().st_size > limits.FILE_BYTES["answers"]:
        raise CourseError(f"It is larger than {limits.FILE_BYTES['answers'] // limits.MB} MB.")
    text = path.read_text("utf-8-sig", "replace")
    if "\0" in text:
        raise CourseError("It is not UTF-8 text. Save it as UTF-8.")
    name = names.storable(path.name)
    code = Code(name, "\n".join(repair(name, block).text for block in fenced_code(text) or [text]))
    if path == assignment.written_path:
        return KnownSource(title, Work(None, written=re.sub(r"(?m)^\|.*", "", text)))  # without the rubrics
    return KnownSource(title, Work(code if re.search(r"(?m)^def ", code.source) else None, written=text))


def remember(book: Gradebook, known: Sequence[Path], forget: Sequence[Path]) -> list[str]:
    """Changes the sources that were added to one output folder, and returns those that now are."""
    places: list[str] = list(book.ledger.settings.get(KNOWN_SETTING, []))
    for place in forget:
        if str(place.resolve()) not in places:
            raise CourseError(
                f"{place} was not added with --known. These were: {', '.join(places) or 'none'}."
            )
        places.remove(str(place.resolve()))
    for place in known:
        if not files_in(place, book.assignment, book.store.root):
            raise CourseError(
                f"{place} holds no other output folder for {book.assignment.id}, and no file that ends in "
                f"{', '.join(_READ)}."
            )
        places.append(str(place.resolve()))
    if known or forget:
        book.ledger.set({KNOWN_SETTING: list(dict.fromkeys(places))})
    return list(dict.fromkeys(places))
