"""Opens a folder with the course that it was graded with, and brings it up to date before grades leave it."""

from pathlib import Path

from ..course import Course
from ..course.model import nearest_course
from ..errors import CourseError
from ..gradebook import Gradebook, open_gradebook, state
from ..gradebook.slip_days import output_folders
from ..store.folder import Store
from ..store.ledger import ledger_path
from ..store.migration import assignment_of
from .outputs import remembered_course, write_outputs
from .term import write_term


def bring_up_to_date(folder: Path, root: Path | None = None) -> None:
    """Rewrites the derived files of a term, or those of an output folder if they are overtaken or gone."""
    saved = state.saved_book(folder)
    if saved.is_term if saved else (folder / "term.csv").exists():
        write_term(remembered_course(folder, root) if saved else course_of_term(folder, root), folder)
    elif not ledger_path(folder).exists():
        return  # a folder of the first release has no decisions but those in its sheet
    elif saved is None or state.is_behind(folder, saved) or _lacks_files(folder, saved):
        write_outputs(open_folder(folder, root))


def _lacks_files(folder: Path, saved: state.Book) -> bool:
    """Pages are made from the records, so with those gone too the rows stand as they are."""
    store = Store(folder)
    return not store.has_run() or any(
        store.record_path(row.shares or row.student).exists()
        and not (store.student_folder(row.student) / "feedback.html").exists()
        for row in saved.rows
    )


def open_folder(folder: Path, root: Path | None = None) -> Gradebook:
    """Opens an output folder with the course in `root`, else the one it was graded with, else the nearest."""
    if (id := assignment_of(folder)) is None:
        if inside := [outs[0] for outs in output_folders(folder)[0].values()]:
            raise CourseError(f"{folder} is a term's folder. Give one assignment's, such as {inside[0]}.")
        raise CourseError(f"{folder} holds no grades. Give the --out folder of `mlcourse grade`.")
    return open_gradebook(remembered_course(folder, root).assignment(id), folder)


def course_of_term(folder: Path, root: Path | None = None) -> Course:
    """Opens the course in `root`, or else the nearest.

    If there is none, or it has another name than the one that the term was graded with, that one is opened.
    """
    graded = [out for outs in output_folders(folder)[0].values() for out in outs]
    if root or not graded:
        return Course.find(root)
    remembered = remembered_course(graded[0], None)
    nearest = Course.find() if nearest_course() else remembered
    return nearest if nearest.config.course == remembered.config.course else remembered
