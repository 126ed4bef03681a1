"""`python -m benchmarks.term`: how long a large term takes to total, and one decision to record."""

import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

import click
import yaml

from autograder.cli.options import jobs_option
from autograder.course import Assignment, Course
from autograder.files import write_atomic
from autograder.lms.downloads.records import Download, Entry, Student
from autograder.lms.sheets.roster import read_roster
from autograder.policy.decisions import Extension, Mark
from autograder.policy.results import Result
from autograder.services.decide import Proposal, decide, decide_all
from autograder.services.grade import Options, grade_class
from autograder.services.gradebook import Gradebook
from autograder.services.hand_in import store_download, take_in
from autograder.services.opening import add_assignment, open_gradebook, start_term
from autograder.services.outputs import write_outputs
from autograder.services.results import pending, save_results

from .classes import write_class

_ASSIGNMENTS = 10
_GRADED = 20  # submissions that are really graded; the class's results are copies of theirs


def write_course(model: Assignment, root: Path) -> Course:
    """Writes the settings of a course that sets one assignment ten times, with slip days and marks."""
    config = model.course.config.model_dump(mode="json", exclude_unset=True)
    own = config["assignments"][model.id]
    first = datetime(2025, 1, 10, 23, 59)
    config["assignments"] = {
        f"work{number}": own | {"due": first + timedelta(weeks=number)} for number in range(_ASSIGNMENTS)
    }
    config["term"] = {"slip_days": 3, "slip_days_each": 2, "drop_lowest": 1, "letters": {"P": 50, "F": 0}}
    write_atomic(root / "grading.yml", yaml.safe_dump(config, sort_keys=False))
    course = Course.open(root)
    for assignment in course.assignments():
        write_atomic(assignment.solution_path, model.solution_path.read_bytes())
    return course


def graded_work(model: Assignment, folder: Path, jobs: int) -> list[tuple[Path, Result]]:
    """Grades a small class, and returns each file with its result."""
    paths = write_class(model, _GRADED, folder / "class")
    options = Options(jobs, search=False, course=model.course.root)
    summary = grade_class(model.id, folder / "class", folder / "graded" / model.id, options)
    records = dict(summary.book.records([grade.result for grade in summary.rows]))
    return [(path, records[grade.result].result) for path, grade in zip(paths, summary.rows)]


def fill(book: Gradebook, graded: list[tuple[Path, Result]], roster: Path, size: int) -> None:
    """Leaves an assignment as `grade` would. Of a hundred students 2 hand in nothing and 15 are late."""
    assignment, entries, results = book.assignment, [], {}
    assert assignment.due
    draw = random.Random(assignment.id)
    for id in (f"s{number:05}" for number in range(size)):
        hours = draw.uniform(1, 70) if draw.random() < 0.15 else -1
        if draw.random() >= 0.02:
            path, results[id] = draw.choice(graded)
            files = {f"{assignment.id}.py": path, "answers.md": roster.with_name("answers.md")}
            entries.append(Entry(Student(id, submitted_at=assignment.due + timedelta(hours=hours)), files))
    download = Download("folder", entries, {})
    take_in(book, download, store_download(book, download), read_roster(roster))
    waiting = [pending(book, inputs) for inputs in book.all_inputs().values()]
    save_results(book, [(one, results[one.student], "") for one in waiting if one])
    marks = [
        Proposal(id, Mark(name, points=draw.uniform(0, question.points)))
        for id in results
        for name, question in assignment.written.items()
    ]
    decide_all(book, marks)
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
    book = open_gradebook(folder / "term" / last.id)
    students = [grade.student for grade in book.grades() if grade.submission][:20]
    extension = Extension(days=1 + len(book.log()) % 7)
    deciding = typical(lambda id: decide(book, id, extension), students)
    showing = typical(lambda id: book.grade(id), students)
    click.echo(f"| One decision, on disk | {deciding} |\n| One student's grade | {showing} |")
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
            graded = graded_work(model, folder, jobs)
            answers = [f"## {name}: {q.title}\n\nA synthetic answer.\n" for name, q in model.written.items()]
            write_atomic(folder / "answers.md", "\n".join(answers))
            people = [f"s{number:05},Sample {number},s{number}@example.org" for number in range(size)]
            write_atomic(roster := folder / "roster.csv", "\n".join(["id,name,email", *people]))
            term = start_term(folder / "term", course)
            for assignment in course.assignments():
                fill(add_assignment(term, assignment.id, assignment.id), graded, roster, size)
            run_term(folder)
        measure(folder)


if __name__ == "__main__":
    main()
