"""A class whose results are made up, so that sheets and exports are tested without running any code."""

import csv

import pytest

from autograder.checkkit.trusted.outcome import Outcome
from autograder.course import Course
from autograder.lms.downloads.records import Download, Entry, Student
from autograder.lms.sheets.roster import read_roster
from autograder.policy.results import QuestionOutcome, QuestionResult, Result
from autograder.services.export import export_sheet, pack_feedback
from autograder.services.hand_in import store_download, take_in
from autograder.services.opening import gradebook_for, open_gradebook
from autograder.services.outputs import write_outputs
from autograder.services.results import pending, save_results
from autograder.services.sheets.sheet_import import take_adjustments
from tests.school import Said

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
        self.entries, self.marks = [], {}

    @property
    def assignment(self):
        return Course.open(self.root).assignment("toy")

    def add(self, id, name="", share=1.0, status="graded", **student):
        file = "report.pdf" if status == "needs review" else "toy.py"
        path = self.file(f"work{len(self.entries)}", "def mean(X): return 1\n")
        self.entries.append(Entry(Student(id, name, **student), {file: path}))
        self.marks[id] = share, status
        return self

    def result(self, id):
        (share, status), questions = self.marks[id], {}
        for key, question in self.assignment.questions.items():
            broken = status == "grader error" and key == "walk"
            checks = [Outcome("c", "c", True, "error")] * broken
            score = 0 if broken or status == "needs review" else question.points * share
            outcome = QuestionOutcome(checks, [])
            questions[key] = QuestionResult(key, score, question.points, {"c": question.points}, outcome)
        return Result(status, questions, [], "confined", searched=True)

    def file(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def grade(self, sheet=None, roster=None, source="folder"):
        """Takes the sheets' contents, and returns the rows by id."""
        with Said() as self.warnings:
            book = gradebook_for(self.out, "toy", self.root, create=True)
            download = Download(source, self.entries, {})
            roster = roster and read_roster(self.file("roster.csv", roster))
            take_in(book, download, store_download(book, download), roster)
            waiting = [pending(book, book.inputs(id)) for id in self.marks]
            save_results(book, [(one, self.result(one.student), "") for one in waiting if one])
            take_adjustments(book, [self.file("sheet.csv", sheet)] if sheet else [])
            return {row.student: row for row in write_outputs(book)}

    def open(self):
        return open_gradebook(self.out)

    def export(self, lms, sheet, target, column=None, **options):
        with Said() as self.warnings:
            book = self.open()
            return export_sheet(book.term, book, lms, sheet, target, column, **options)

    def pack(self, target, lms):
        with Said() as self.warnings:
            return pack_feedback(self.open(), target, lms)[0]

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
