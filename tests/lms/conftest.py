"""A class whose results are made up, so that the gradebook is tested without running any code."""

import csv
from datetime import UTC, datetime

import pytest

from autograder.checkkit.trusted.outcome import Outcome
from autograder.course import Course
from autograder.course.work import Work
from autograder.gradebook import Gradebook, open_gradebook, write_grades
from autograder.services.sheets.sheet_import import Sheets, check_roster
from autograder.lms.downloads.records import Student
from autograder.policy.results import QuestionOutcome, QuestionResult, Record, Result
from autograder.policy.attempts import Attempt
from autograder.store.folder import Run

POLICY = """\
    points: 110
    due: 2027-03-12 17:00:00
    late: {grace_minutes: 15, percent_per_day: 10, max_percent: 30}
    written:
      why: {title: Why, points: 10}
      aside: {title: An aside}
"""


class MadeUpClass:
    def __init__(self, root, folder):
        self.root, self.folder, self.out = root, folder, folder / "out"
        self.records = []

    @property
    def assignment(self):
        return Course.open(self.root).assignment("toy")

    def add(self, id, name="", share=1.0, status="graded", **student):
        questions = {}
        for key, question in self.assignment.questions.items():
            broken = status == "grader error" and key == "walk"
            checks = [Outcome("c", "c", True, "error")] * broken
            score = 0 if broken or status == "needs review" else question.points * share
            questions[key] = QuestionResult(key, score, question.points, {}, QuestionOutcome(checks, []))
        work = Work(None, "Only a PDF was handed in." * (status == "needs review"))
        result = Result(status, questions, [], "confined")
        self.records.append(Record(Student(id, name, **student), work, result, datetime.now(UTC), {}))
        return self

    def file(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def grade(self, sheet=None, roster=None, source="folder"):
        """Takes the sheets' contents, and returns the rows by id."""
        book, self.warnings = Gradebook(self.assignment, self.out), []
        roster, sheet = [
            c and self.file(name, c) for name, c in (("roster.csv", roster), ("sheet.csv", sheet))
        ]
        students = [record.student for record in self.records]
        seats, settings = check_roster(book, students, roster, self.warnings)
        sheets = Sheets(book, seats.values(), [sheet] if sheet else [], self.warnings)
        book.ledger.keep([Attempt(student, 1, {}, datetime.now(UTC)) for student in students])
        book.ledger.set(settings | {"source": source})
        book.store.save_run(Run("toy", source, [student.id for student in students]))
        for record in self.records:
            book.store.save(record)
        sheets.record()
        rows = book.grades()
        self.warnings += write_grades(book, rows, {}, book.positions())
        return {row.student: row for row in rows}

    def open(self):
        return open_gradebook(self.assignment, self.out)

    def table(self):
        with (self.out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))


@pytest.fixture
def plain(toy_root, tmp_path):
    """Out of 100, with no due date."""
    return MadeUpClass(toy_root, tmp_path)


@pytest.fixture
def book(plain, edit):
    """Out of 110, due on the Friday before New York's clocks go forward."""
    edit(plain.root / "grading.yml", "    points: 100\n", POLICY)
    edit(plain.root / "grading.yml", "assignments:", "timezone: America/New_York\nassignments:")
    return plain
