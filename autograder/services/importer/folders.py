"""Finds the folders to import, and the course that they were graded with."""

import contextlib
from collections import defaultdict
from pathlib import Path

from ...course import Course
from ...course.model import CONFIG_NAME, nearest_course
from ...db.connection import Database
from ...errors import CourseError
from ...grading.versions import course_inputs
from ..folders import has_database, label_of, write_label
from ..term import Term
from ..term_course import as_offered
from .earlier_releases import import_earlier
from .formats import assignment_of, records_in, remembered_course
from .terms_of_one import course_of, import_term_of_one


def folders_in(folder: Path) -> dict[str, list[Path]]:
    """Lists by assignment the folders in `folder` that hold their own data, the likeliest first."""
    found = defaultdict(list)
    for path in sorted(folder.iterdir()) if folder.is_dir() else []:
        with contextlib.suppress(PermissionError):  # somebody else's folder
            id = label_of(path).get("assignment") if has_database(path) else assignment_of(path)
            if id is not None:
                found[id].append(path)
    return {
        id: sorted(paths, key=lambda path: (path.name != id, len(path.name))) for id, paths in found.items()
    }


def course_for(folder: Path, given: Path | None, preferred: Path | None) -> Course | None:
    """Returns the course that graded the folders to be imported into a new term, if there are any."""
    own = [folder] if assignment_of(folder) is not None else []
    paths = own or [path for paths in folders_in(folder).values() for path in paths]
    if not paths:
        return None
    out = preferred if preferred in paths else next((path for path in paths if assignment_of(path)), paths[0])
    if has_database(out):
        root, offering = course_of(out)
        return as_offered(Course.open(given or root), offering)
    return as_offered(Course.open(given) if given else _find_course(out), "")


def _find_course(out: Path) -> Course:
    """Finds the course around the folder, the one that it names, or one nearby whose reference graded it."""
    id, remembered = assignment_of(out), remembered_course(out)
    reference = next((record["inputs"].get("reference") for record in records_in(out)), None)
    beside = [path.parent for top in list(out.parents)[:2] for path in sorted(top.glob(f"*/{CONFIG_NAME}"))]
    twins = [path for path in beside if remembered and path.name == remembered.name]
    twins = [path for path in twins if remembered and not out.is_relative_to(remembered.parent)]
    for root in filter(None, [*out.parents, *twins, remembered, nearest_course(), *beside]):
        with contextlib.suppress(CourseError, OSError):
            course = Course.open(root)
            is_named = root == remembered or out.is_relative_to(root) or root == nearest_course()
            if not id or (
                id in course.config.assignments
                and (is_named or course_inputs(course.assignment(id), "")["reference"] == reference)
            ):
                return course
    if remembered and (remembered / CONFIG_NAME).is_file():
        return Course.open(remembered)  # which says what is wrong with it
    if id in (shipped := Course.shipped()).config.assignments and (
        not remembered or remembered.name == "shipped"
    ):
        return shipped
    raise CourseError(f"The course that {out} was graded with could not be found. Give --course.")


def import_folders(term: Term, preferred: Path | None) -> None:
    """Imports what the term's folder holds. One that cannot be read holds what depends on it."""
    own = assignment_of(term.folder)
    found = {own: [term.folder]} if own is not None else folders_in(term.folder)
    order = {assignment.id: place for place, assignment in enumerate(term.assignments)}
    for id in sorted(found, key=lambda id: order.get(id, len(order))):
        paths = [path for path in found[id] if _is_of_course(path, term)]
        if id in term.folders:
            _finish(term, id, paths)
        elif paths and (not id or id in term.course.config.assignments):
            # Of two that are named alike, the one that a command names is meant.
            path = preferred if preferred in paths and paths[0].name != id else paths[0]
            try:
                _import(term, id, path)
            except CourseError as error:
                if path in (preferred, term.folder):
                    raise
                term.folder_faults[id] = str(error)
            else:
                _finish(term, id, paths)
        elif id and paths and paths[0] == term.folder:
            term.course.assignment(id)  # which refuses
        elif id and paths:
            term.uncounted.append(f"{paths[0]} holds grades for {id}, which is not in this course.")


def _is_of_course(path: Path, term: Term) -> bool:
    """Says whether a folder could be of this term's course, and is not known to be another's."""
    with contextlib.suppress(CourseError, OSError):
        if path != term.folder and has_database(path):
            root, offering = course_of(path)
            config = Course.open(root).config
            return (config.course, offering) == (term.course.config.course, term.course.config.offering)
        if (root := remembered_course(path) or path) != term.course.root:
            return path == term.folder or Course.open(root).config.course == term.course.config.course
    return True


def _import(term: Term, id: str, path: Path) -> None:
    with term.transaction():
        if id in term.folders:  # another command was quicker
            return
        if path != term.folder and has_database(path):
            import_term_of_one(term, id, path)
        else:
            import_earlier(term, id, path)


def _finish(term: Term, id: str, paths: list[Path]) -> None:
    """Marks the imported folder as the term's, which a command that was stopped may not have done."""
    for path in paths:
        if path != term.folder / term.folders[id] or id not in term.books or not term.books[id].row.origin:
            term.uncounted.append(f"{path} is not counted, as {term.folder / term.folders[id]} holds {id}.")
        elif not term.read_only:
            if path != term.folder and has_database(path):
                Database(path / "staff").retire()
            write_label(path, term.uuid, id, term.folder)
