"""Makes sure that a folder's rows and pages are up to date before they leave it."""

from pathlib import Path

from ..gradebook import open_gradebook, state
from ..store.folder import Store
from ..store.ledger import ledger_path, ledger_setting
from .outputs import remembered_course, write_outputs


def bring_up_to_date(folder: Path, root: Path | None = None) -> None:
    """Rewrites the derived files of an output folder, if decisions have overtaken them or they are gone."""
    saved = state.saved_book(folder)
    if not ledger_path(folder).exists():
        return
    if saved is None or state.is_behind(folder, saved) or _lacks_pages(folder, saved):
        assignment = remembered_course(folder, root).assignment(ledger_setting(folder, "assignment"))
        write_outputs(open_gradebook(assignment, folder))


def _lacks_pages(folder: Path, saved: state.Book) -> bool:
    """Pages are made from the records, so with those gone too the rows stand as they are."""
    store = Store(folder)
    return any(
        store.record_path(row.shares or row.student).exists()
        and not (store.student_folder(row.student) / "feedback.html").exists()
        for row in saved.rows
    )
