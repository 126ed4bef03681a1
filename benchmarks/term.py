"""`python -m benchmarks.term`: how long a large term takes to total, and one decision to record."""

import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import click
import yaml

from autograder.services.outputs import write_outputs, write_student
from autograder.services.grade import Options, grade_class
from autograder.cli.options import jobs_option
from autograder.course import Assignment, Course
from autograder.files import write_atomic
from autograder.gradebook import Gradebook, Proposal, open_gradebook
from autograder.services.sheets.sheet_import import check_roster, take_sheets
from autograder.lms.downloads.records import Student
from autograder.policy.decisions import Extension, Mark
from autograder.policy.results import Record
from autograder.policy.attempts import Attempt
from autograder.store.folder import Store

from .classes import write_class

_ASSIGNMENTS = 10
_GRADED = 20  # submissions that are really graded; the class's records are copies of theirs


def write_course(model: Assignment, root: Path) -> Course:
    """Writes the settings of a course that sets one assignment ten times, with slip days and marks."""
    config = model.course.config.model_dump(mode="json", exclude_unset=True)
    own = config["assignments"][model.id]
    first = datetime(2027, 1, 10, 23, 59)
    config["assignments"] = {
        f"work{number}": own | {"due": first + timedelta(weeks=number)} for number in range(_ASSIGNMENTS)
    }
    config["parts"] = {"code": 75, "written": 25}
    config["term"] = {"slip_days": 3, "slip_days_each": 2, "drop_lowest": 1, "letters": {"P": 50, "F": 0}}
    write_atomic(root / "grading.yml", yaml.safe_dump(config, sort_keys=False))
    course = Course.open(root)
    for assignment in course.assignments():
        write_atomic(assignment.solution_path, model.solution_path.read_bytes())
    return course


def graded_records(model: Assignment, folder: Path, jobs: int) -> list[Record]:
    """Grades a small class, with the shares that the term's course gives each part."""
    parts = Course.open(folder / "course").config.parts
    course = replace(model.course, config=model.course.config.model_copy(update={"parts": parts}))
    write_class(assignment := course.assignment(model.id), _GRADED, folder / "class")
    grade_class(assignment, folder / "class", folder / "graded", Options(jobs, search=False))
    return list(Store(folder / "graded").records())


def fill(assignment: Assignment, out: Path, records: list[Record], roster: Path, size: int) -> None:
    """Leaves a folder as `grade` would. Of a hundred students 2 hand in nothing and 15 are late."""
    assert assignment.due
    draw, book = random.Random(assignment.id), Gradebook(assignment, out)
    students = []
    for number in range(size):
        hours = draw.uniform(1, 70) if draw.random() < 0.15 else -1
        if draw.random() >= 0.02:
            students.append(Student(f"s{number:05}", submitted_at=assignment.due + timedelta(hours=hours)))
    book.ledger.keep([Attempt(student, 1, {}, datetime.now(UTC)) for student in students])
    book.ledger.set(check_roster(book, students, roster, [])[1])
    for student in students:
        book.store.save(replace(draw.choice(records), student=student))
    book.decide_all(
        Proposal(student.id, Mark(name, points=draw.uniform(0, question.points)))
        for student in students
        for name, question in assignment.written.items()
    )
    take_sheets(book, [])
    write_outputs(book)


def run_term(folder: Path) -> str:
    """Times the whole command, in a new process."""
    command = [sys.executable, "-m", "autograder", "term", "term", "--course", "course"]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return f"{seconds:.1f} s | {used:.1f} s"


def typical(action: Callable[[str], object], students: list[str]) -> str:
    """Returns the median time of an action, over the students."""
    walls, processors = [], []
    for student in students:
        start, used = time.perf_counter(), time.process_time()
        action(student)
        walls.append(time.perf_counter() - start)
        processors.append(time.process_time() - used)
    return f"{1000 * median(walls):.1f} ms | {1000 * median(processors):.1f} ms"


def measure(folder: Path) -> None:
    """Prints the table for a term that has been built."""
    click.echo(f"| Step | Time | CPU time |\n|---|--:|--:|\n| `mlcourse term` | {run_term(folder)} |")
    last = Course.open(folder / "course").assignments()[-1]
    book = open_gradebook(last, folder / "term" / last.id)
    students = [grade.student for grade in book.grades() if grade.submission][:20]
    extension = Extension(days=1 + len(book.log()) % 7)
    deciding = typical(lambda id: book.decide(id, extension), students)
    showing = typical(lambda id: write_student(book, book.grade(id)), students)
    click.echo(f"| One decision, on disk | {deciding} |\n| One student's grade and pages | {showing} |")
    click.echo(f"| `mlcourse term` after those decisions | {run_term(folder)} |")


@click.command()
@click.argument("id", default="pca")
@click.option("--size", type=click.IntRange(20), default=1000, help="Students in the class.")
@click.option("--keep", type=click.Path(path_type=Path), help="Build the term here, or use the one there.")
@jobs_option
def main(id: str, size: int, keep: Path | None, jobs: int) -> None:
    """Prints a Markdown table for a term of ten assignments."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = keep or Path(temporary)
        if not (folder / "term" / "term.csv").exists():
            model = Course.find().assignment(id)
            course = write_course(model, folder / "course")
            records = graded_records(model, folder, jobs)
            people = [f"s{number:05},Sample {number},s{number}@example.org" for number in range(size)]
            write_atomic(roster := folder / "roster.csv", "\n".join(["id,name,email", *people]))
            for assignment in course.assignments():
                fill(assignment, folder / "term" / assignment.id, records, roster, size)
        measure(folder)


if __name__ == "__main__":
    main()
