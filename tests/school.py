"""A course of three copies of the toy, graded by the real `grade` but for the running of student code.

A submission's first line says what each question scores. Everything else is the product's own.
"""

import csv
import json
import logging
import re
import shutil
from datetime import datetime, timedelta
from pathlib import Path

from autograder.checkkit.protocol.versions import installed
from autograder.checkkit.trusted.outcome import Outcome
from autograder.course import Course
from autograder.course.versions import DEFAULT_VERSIONS
from autograder.policy.results import QuestionOutcome, QuestionResult, Result
from autograder.services import grade as run
from autograder.services.decide import decide
from autograder.services.export import bring_files_up_to_date, export_sheet
from autograder.services.opening import open_folder, open_gradebook, open_term
from autograder.services.totals import write_term

TOY = Path(__file__).parent / "toy"
DUE = {"hw1": datetime(2025, 1, 10, 17), "hw2": datetime(2025, 2, 10, 17), "hw3": datetime(2025, 3, 10, 17)}
QUESTIONS = """\
    questions:
      mean: {title: The mean, points: 40, functions: [mean]}
      spread: {title: The variance, points: 40, functions: [variance]}
      walk: {title: A random walk, points: 20, functions: [walk]}
"""
WRITTEN = "    written: {why: {title: Why, points: 10}, how: {title: How, points: 10}}\n"
BODY = "def mean(X): return 1\ndef variance(X): return 2\ndef walk(n, rng): return 3\n"


class Killed(BaseException):
    """Stands for the end of the process."""


class Said(logging.Handler):
    """What the product logs while this is open."""

    def __enter__(self):
        self.lines = []
        logging.getLogger("autograder").addHandler(self)
        return self.lines

    def __exit__(self, *error):
        logging.getLogger("autograder").removeHandler(self)

    def emit(self, record):
        self.lines.append(record.getMessage())


class School:
    def __init__(self, folder, patch):
        self.folder, self.root, self.term = folder, folder / "course", folder / "term"
        self.downloads = 0
        self.bonus = 0  # what a corrected check adds to `mean`
        self.message = ""  # of each check that fails
        self.level = "confined"
        self.lives = None  # results until the run is killed
        for path in TOY.rglob("*.py"):
            for id in DUE:
                copy = self.root / str(path.relative_to(TOY)).replace("toy", id)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(path.read_text().replace("toy", id))
        self.configure()
        patch.setattr(run.Worker, "warm_up", lambda worker: self.level)
        patch.setattr(run, "grade_locally", self._results)
        patch.setattr(run, "read_suite", lambda assignment: None)
        patch.setattr(run, "read_variants", lambda assignment: None)

    def configure(self, top="", written=False, **own):
        """Lists the assignments out of their order of due date."""
        text = f"course: A synthetic course\nseed: s\n{top}\n"
        text += "" if "late:" in top else "late: {percent_per_day: 10}\n"
        text += f"versions: {json.dumps({name: installed(name) for name in DEFAULT_VERSIONS})}\n"
        text += "assignments:\n"
        for id in ("hw2", "hw1", "hw3"):
            text += (
                f"  {id}:\n    title: Work {id}\n    points: {120 if written else 100}\n    due: {DUE[id]}\n"
            )
            text += f"    {own.get(id, '')}\n{QUESTIONS}{WRITTEN if written else ''}"
        (self.root / "grading.yml").write_text(text)
        self.course = Course.open(self.root)

    def fix_check(self, bonus):
        self.bonus = bonus
        for path in self.root.glob("assignments/*/test_hidden.py"):
            path.write_text(f"{path.read_text()}# {bonus}\n")

    def _results(self, worker, tasks, jobs):
        for task, job in tasks:
            if self.lives == 0:
                raise Killed
            self.lives = self.lives and self.lives - 1
            yield task, self._result(worker.assignment, job.work)

    def _result(self, assignment, work):
        found = work.code and re.match(r"# scores (\d+)", work.code.source)
        percent, questions = int(found[1]) if found else 0, {}
        for name, question in assignment.questions.items():
            most = question.points
            score = min(most * percent / 100 + (self.bonus if name == "mean" else 0), most)
            check = Outcome("c", "c", True, "passed" if score == most else "failed", message=self.message)
            questions[name] = QuestionResult(
                question.title, score, most, {"c": most}, QuestionOutcome([check], [])
            )
        status = "needs review" if not work.code else "graded" if work.code.source.strip() else "empty"
        return Result(status, questions, [], self.level, searched=True)

    @staticmethod
    def source(percent):
        return f"# scores {percent}\n{BODY}"

    def write(self, files):
        """Makes a new folder of these files."""
        self.downloads += 1
        folder = self.folder / f"download{self.downloads}"
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        return folder

    def plain(self, id="hw1", answers=None, **scores):
        """A download with no times."""
        files = {f"{student}/{id}.py": self.source(percent) for student, percent in scores.items()}
        for student, (why, how) in (answers or {}).items():
            files[f"{student}/answers.md"] = f"## why: Why\n\n{why}\n\n## how: How\n\n{how}\n"
        return self.write(files)

    def timed(self, id="hw1", **work):
        """A Blackboard download. Each student has a score and hours past the due date, or a list of those."""
        files = {}
        for student, attempts in work.items():
            for percent, hours in attempts if isinstance(attempts, list) else [attempts]:
                time = DUE[id] + timedelta(hours=hours)
                files[f"Work_{student}_attempt_{time:%Y-%m-%d-%H-%M-%S}_{id}.py"] = self.source(percent)
        return self.write(files)

    def file(self, name, text):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def grade(self, path=None, id="hw1", **options):
        """Returns the grades by student."""
        out = options.pop("out", self.term / id)
        with Said() as said:
            self.summary = run.grade_class(id, path, out, run.Options(**({"course": self.root} | options)))
        self.warnings = " ".join(said)
        return {grade.student: grade for grade in self.summary.rows}

    def scores(self, path=None, id="hw1", **options):
        return {student: grade.score for student, grade in self.grade(path, id, **options).items()}

    def book(self, id="hw1"):
        return open_gradebook(self.term / id)

    def decide(self, student, value, id="hw1", **more):
        return decide(self.book(id), student, value, **more)

    def table(self, name="hw1/grades.csv"):
        with (self.term / name).open(encoding="utf-8-sig") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def page(self, student, id="hw1"):
        return (self.term / id / "students" / student / "feedback.html").read_text()

    def results(self, student, id="hw1"):
        return json.loads((self.term / id / "students" / student / "results.json").read_text())

    def total(self):
        with Said() as said:
            self.rows = write_term(open_term(self.term)).rows
        self.warnings = " ".join(said)
        return self.table("term.csv")

    def export(self, *students, folder="hw1", cells=None, **options):
        """Returns what Canvas would be given, out of 100."""
        lines = [
            "Student,ID,Section,Work (1)",
            "Points Possible,,,100",
            *(f",{s},A,{(cells or {}).get(s, '')}" for s in students),
        ]
        sheet, target = self.file("canvas.csv", "\n".join(lines)), self.folder / "import.csv"
        with Said() as said:
            term, book = open_folder(self.term / folder)
            export_sheet(term, book, "canvas", sheet, target, **options)
            bring_files_up_to_date(term, book)
        self.warnings = " ".join(said)
        with target.open() as file:
            return {row["ID"]: row["Work (1)"] for row in csv.DictReader(file) if row["ID"]}

    def delete(self, name):
        path = self.term / name
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
