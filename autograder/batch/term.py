"""One run of `mlcourse term`."""

from pathlib import Path

from filelock import FileLock

from ..course import Course
from ..files import write_atomic
from ..gradebook.term import Term, write_totals
from ..policy.totals import TermRow
from ..reports.term_report import term_page
from .outputs import write_outputs


def write_term(course: Course, folder: Path) -> tuple[Term, list[TermRow]]:
    """Brings each assignment's pages up to date, and writes term.csv and term.html from the same grades."""
    term = Term(course, folder, use_saved=True)
    (folder / "staff").mkdir(exist_ok=True)
    with FileLock(folder / "staff" / ".outputs.lock"):
        rows = term.rows(lambda book: write_outputs(book, term.warnings))
        term.warnings[:] = dict.fromkeys(term.warnings)
        write_atomic(folder / "term.html", term_page(term, rows))
        term.warnings += write_totals(term, rows)
    return term, rows
