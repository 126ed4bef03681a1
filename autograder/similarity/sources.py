"""Known sources: the course's own solutions, earlier terms' output folders, and folders that staff add."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..checkkit.protocol.rules import Code
from ..checkkit.source.repair import repair
from ..course import Assignment
from ..course.work import Work
from ..errors import CourseError
from ..files import folder_name
from ..submissions.code.work import read_work
from ..submissions.files import limits, names
from .profiles import fenced_code

MOST_FILES = 20_000  # in one added folder
_PROSE = (".md", ".markdown", ".txt")
_READ = (".py", ".ipynb", ".zip", *_PROSE)
EarlierWork = Callable[[Path], dict[str, Work] | None]  # by student, if a folder is one that mlcourse keeps


@dataclass(frozen=True)
class SourceFile:
    """A file that holds a known source, not yet read."""

    title: str
    path: Path | None = None
    work: Work | None = None  # in place of a file, for what a term has kept


@dataclass(frozen=True)
class KnownSource:
    """Work that a student could have had before them."""

    title: str
    work: Work


def course_sources(assignment: Assignment, earlier: EarlierWork, warnings: list[str]) -> list[SourceFile]:
    """Lists the course's own sources, then those in its `known_sources`. It adds to `warnings`."""
    root = assignment.course.root
    own = [assignment.solution_path, *assignment.alternative_paths, assignment.written_path]
    found = [SourceFile(path.relative_to(root).as_posix(), path) for path in own if path.is_file()]
    listed = [*assignment.course.config.known_sources, *assignment.config.known_sources]
    for place in dict.fromkeys(root / Path(text).expanduser() for text in listed):
        try:
            found += files_in(place, earlier)
        except (CourseError, OSError) as error:
            warnings.append(f"Nothing was compared with the known source {place}. {error}")
    return list(
        {file.path.resolve() if file.path else file.title: file for file in reversed(found)}.values()
    )[::-1]


def files_in(place: Path, earlier: EarlierWork) -> list[SourceFile]:
    """Lists the sources in a file or a folder."""
    place = place.resolve()
    if not place.exists():
        raise CourseError("There is no such file or folder.")
    found: list[SourceFile] = []
    for file in _walk(place, earlier):
        if len(found) == MOST_FILES:
            raise CourseError(f"It holds more than {MOST_FILES:,} files. Give a narrower folder.")
        found.append(replace(file, title=f"{place.name}/{file.title}" if place.is_dir() else place.name))
    return found


def _walk(place: Path, earlier: EarlierWork) -> Iterator[SourceFile]:
    def refuse(error: OSError) -> None:
        raise error

    if place.is_file():
        if place.suffix.lower() in _READ:
            yield SourceFile(place.name, place)
        return
    for top, folders, files in os.walk(place, onerror=refuse):
        folder = Path(top)
        if (works := earlier(folder)) is not None:
            folders.clear()
            for student, work in works.items():
                yield SourceFile((folder / folder_name(student)).relative_to(place).as_posix(), work=work)
            continue
        folders[:] = sorted(names.without_clutter(folders))
        for name in sorted(names.without_clutter(files)):
            if name.lower().endswith(_READ) and (folder / name).is_file():
                yield SourceFile((folder / name).relative_to(place).as_posix(), folder / name)


def read_source(file: SourceFile, assignment: Assignment) -> KnownSource:
    """Reads a source, or raises `CourseError` or `OSError`. It runs nothing."""
    title, path = names.storable(file.title), file.path
    if path is None:
        assert file.work
        return KnownSource(title, Work(file.work.code, written=file.work.written))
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
