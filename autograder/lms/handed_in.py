"""What an output folder holds for each student, for returning it to an LMS."""

from pathlib import Path

from ..policy.grade import Row
from ..store.folder import Store
from ..store.ledger import Ledger, ledger_path
from .downloads.records import Student


def kept_attempts(out: Path) -> dict[str, list[Student]]:
    """Returns what the LMS said of each attempt, oldest first, by student. A term's folder has none."""
    if not ledger_path(out).exists():
        return {}
    attempts = Ledger(ledger_path(out)).attempts
    return {student: [attempt.student for attempt in own] for student, own in attempts.items()}


def feedback_page(out: Path, row: Row) -> Path | None:
    """Returns the student's page, unless they handed nothing in."""
    page = Store(out).student_folder(row.student) / "feedback.html"
    return page if row.status != "missing" and page.is_file() else None
