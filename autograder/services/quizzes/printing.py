"""Writes quizzes for a room without laptops."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from ...course import Assignment
from ...errors import CourseError
from ...files import write_atomic
from ...quizzes.bank import Bank, generator
from ...reports.quiz_pages import Paper, papers_page


def write_quiz(assignments: Sequence[Assignment], copies: int, out: Path, seed: str = "") -> int:
    """Writes `print.html`, `key.html` and `key.csv`, and returns how many problems a copy has.

    A copy's numbers depend only on the seeds, its number and the problem, so a lost key can be made again.
    """
    banks = [Bank(assignment) for assignment in assignments]
    for assignment in (bank.assignment for bank in banks if not bank.taught()):
        raise CourseError(
            f"{assignment.id} has no hand problems, or only on dropped questions. "
            f"Write them in {assignment.problems_path}."
        )
    course = assignments[0].course
    drawn = [
        [
            bank.draw(name, generator(course.seed, "paper", seed, copy, bank.assignment.id, name))
            for bank in banks
            for name in bank.taught()
        ]
        for copy in range(copies)
    ]
    papers = [Paper(f"Copy {copy}", items) for copy, items in enumerate(drawn, 1)]
    writer = csv.writer(key := io.StringIO())
    writer.writerow(["copy", "problem", "answer"])
    writer.writerows([copy, item.problem, item.key] for copy, items in enumerate(drawn, 1) for item in items)
    title = f"Quiz: {', '.join(assignment.config.title for assignment in assignments)}"
    files = {"print.html": papers_page(title, papers), "key.html": papers_page(title, papers, is_key=True)}
    for name, text in {**files, "key.csv": key.getvalue()}.items():
        write_atomic(out / name, text.encode())
    return len(drawn[0])
