"""Opens the term that a folder belongs to, making or importing it first if need be."""

import atexit
import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from ..course import Course
from ..db import models
from ..db.connection import Database, exists
from ..errors import CourseError
from ..files import as_argument
from .folders import has_database, is_shared, label_of, write_label
from .gradebook import Gradebook
from .importer.folders import course_for, folders_in, import_folders
from .importer.formats import assignment_of
from .sheets.sheet_import import require_sound_sheets, take_in_sheets
from .term import Term
from .term_course import new_term

log = logging.getLogger(__name__)


def open_folder(folder: Path, course: Path | None = None) -> tuple[Term, Gradebook | None]:
    """Opens a term's folder, or an output folder with its gradebook, with all that the term's sheets say."""
    folder = _absolute(folder)
    if found := _as_output_folder(folder, course):
        term, book = found.term, found
    elif has_database(folder) or folders_in(folder):
        term, book = _open(folder, course), None
    else:
        raise CourseError(
            f"{folder} holds no grades. Give the --out folder of `mlcourse grade`, or the folder that holds "
            f"several, as after `mlcourse grade ID PATH --out {as_argument(folder / 'ID')}`."
        )
    take_in_sheets(term)
    return term, book


def open_gradebook(out: Path, course: Path | None = None) -> Gradebook:
    """Opens one assignment's output folder. It refuses while a sheet that its grades depend on is faulty."""
    term, book = open_folder(out, course)
    if book is None:
        example = next((f", such as {other.out}" for other in term.books.values()), "")
        raise CourseError(f"{out} is a term's folder. Give one assignment's{example}.")
    require_sound_sheets(book)
    return book


def open_term(folder: Path, course: Path | None = None) -> Term:
    """Opens a term's folder, or a term of one."""
    term, book = open_folder(folder, course)
    if book and term.folder != _absolute(folder):
        raise CourseError(
            f"{folder} is the output folder of {book.assignment.id}. Give the folder that holds it."
        )
    return term


def start_term(folder: Path, course: Course, seed: str = "") -> Term:
    """Opens the term in `folder`, which is made if there is none. A new one takes any `seed` given."""
    return _open(_absolute(folder), course.root, lambda: course, seed)


def gradebook_for(out: Path, id: str, course: Path | None, create: bool) -> Gradebook:
    """Opens the gradebook that `grade --out` means, but not its sheets. With `create` it may be new."""
    out = _absolute(out)
    if book := _as_output_folder(out, course):
        if book.assignment.id != id:
            raise CourseError(f"{out} holds grades for {book.assignment.id}. Choose another --out.")
        return book
    if (has_database(out) and _open(out, course).folders) or folders_in(out):
        raise CourseError(f"{out} is a term's folder. Give --out {as_argument(out / id)}.")
    if not create:
        raise CourseError(f"{out} holds no submissions yet. Give the PATH of a download after the id.")
    if out.name == "staff":
        raise CourseError("A term keeps its own files in a folder called staff. Give --out another name.")

    def own_course() -> Course:
        found = Course.find(course)
        found.assignment(id)
        return found

    if _may_join(out):
        term = _open(out.parent, course, own_course)
        taken = term.folders.get(id, out.name)  # another command may have just started this folder
        if id not in term.course.config.assignments and id in Course.find(course).config.assignments:
            log.warning("The course of %s has no %s, so %s is a term of its own.", term.folder, id, out)
        elif taken == out.name or not (term.folder / taken).is_dir():
            return add_assignment(term, id, out.name)
        else:
            log.warning("%s already holds %s, so %s is a term of its own.", term.folder / taken, id, out)
            course = course or Path(models.Term.objects.get().course_path)
    return add_assignment(_open(out, course, own_course), id, ".")


def add_assignment(term: Term, id: str, folder: str) -> Gradebook:
    """Gives an assignment its output folder, by a name in the term's, and returns its gradebook."""
    term.course.assignment(id)
    with term.writing():
        if id in term.folders and term.folders[id] != folder:
            log.warning("%s carries on from %s, with its attempts and decisions.", folder, term.folders[id])
        models.Assignment.objects.update_or_create(name=id, defaults={"folder": folder})
    return _labelled(term.book(id))


def _labelled(book: Gradebook) -> Gradebook:
    if not book.term.read_only:
        write_label(book.out, book.term.uuid, book.assignment.id, book.term.folder)
    return book


def _absolute(folder: Path) -> Path:
    """Follows links in all but the last name, so that a linked output folder is in the term."""
    path = Path(os.path.abspath(folder))
    return path.resolve() if not has_database(path.parent.resolve()) else path.parent.resolve() / path.name


def _may_join(out: Path) -> bool:
    """Says whether the folder that holds `out` is its term's."""
    parent = out.parent
    if parent == out:
        return False
    if has_database(parent):
        return (
            not is_shared(parent)
            or not hasattr(os, "getuid")
            or (parent / "staff").stat().st_uid == os.getuid()
        )
    return not is_shared(parent) and (_is_writable(parent) or not _is_writable(out))


def _as_output_folder(out: Path, course: Path | None) -> Gradebook | None:
    """Returns the gradebook whose output folder this is, if it is one."""
    label, is_earlier = label_of(out), assignment_of(out) is not None
    if label and not has_database(out) and not has_database(out.parent):
        raise CourseError(
            f"{out} is part of the term that was in {label['folder']}, whose staff folder holds its attempts "
            "and decisions. Put it back there, or move the term's whole folder. To start afresh, choose "
            "another --out."
        )
    if (
        (label or is_earlier or not has_database(out))
        and _may_join(out)
        and (has_database(out.parent) or (is_earlier and not has_database(out)))
    ):
        term = _open(out.parent, course, preferred=out)
        if id := next((id for id, name in term.folders.items() if name == out.name), None):
            return _labelled(term.book(id))
        if label and not has_database(out):
            id = label["assignment"]
            if label["term"] != term.uuid or id not in term.folders:
                raise CourseError(
                    f"{out} is part of the term that was in {label['folder']}. Put it back there."
                )
            raise CourseError(f"{out} is a copy of {term.folder / term.folders[id]}. Give that folder.")
    if has_database(out) or is_earlier:
        term = _open(out, course)
        return next((term.book(id) for id, name in term.folders.items() if name == "."), None)
    return None


def _is_writable(folder: Path) -> bool:
    return os.access(next(path for path in (folder, *folder.parents) if path.exists()), os.W_OK)


def _open(
    folder: Path,
    course: Path | None,
    new_course: Callable[[], Course] | None = None,
    seed: str = "",
    preferred: Path | None = None,
) -> Term:
    """Opens the term in `folder`, after importing the folders in it that earlier releases wrote."""
    staff = folder / "staff"
    if (
        not _is_writable(staff)
        or (staff / "term.sqlite").is_file()
        and not _is_writable(staff / "term.sqlite")
    ):
        staff = _temporary_copy(staff)
    if not exists(staff):
        found = course_for(folder, course, preferred) or (new_course and new_course())
        assert found
        row = new_term(found, folder, seed)
        staff.mkdir(parents=True, exist_ok=True)
        with FileLock(staff / ".lock"):
            if not exists(staff):
                Database.create(staff, row.save)
    term = Term(folder, staff, course)
    _follow_renames(term)
    import_folders(term, preferred)
    return term


def _follow_renames(term: Term) -> None:
    if not (gone := [id for id, name in term.folders.items() if not (term.folder / name).is_dir()]):
        return
    labels = {path.name: label_of(path) for path in sorted(term.folder.iterdir())}
    for id in gone:
        names = [
            name
            for name, said in labels.items()
            if (said.get("term"), said.get("assignment")) == (term.uuid, id)
        ]
        if len(names) == 1 and names[0] not in term.folders.values():
            with term.writing():
                models.Assignment.objects.filter(name=id).update(folder=names[0])


def _temporary_copy(staff: Path) -> Path:
    """Returns a stand-in for the staff's files of a term that may not be written to, such as an archive."""

    temporary = Path(tempfile.mkdtemp(prefix="mlcourse-term-"))
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    for top, _, files in os.walk(staff) if exists(staff) else ():
        (place := temporary / Path(top).relative_to(staff)).mkdir(exist_ok=True)
        for name in files:
            source = Path(top, name)
            if place != temporary or not name.startswith("term.sqlite"):
                (place / name).symlink_to(source)
            elif os.access(source, os.R_OK):
                shutil.copyfile(source, place / name)
            else:
                raise CourseError(f"{source} could not be opened: you do not have permission to read it.")
    return temporary
