"""`python -m benchmarks.breakdown`: where the CPU time of an average submission goes, on Linux."""

import os
import tempfile
import time
from pathlib import Path

import click
import psutil

from autograder.course import Assignment, Course
from autograder.course.work import Work
from autograder.grading.workers.worker import Worker

from .classes import write_class
from .in_process import own_seconds


def _clocks() -> tuple[float, float]:
    """This process's CPU time, and that of all below it, whether alive or ended."""
    below = sum(sum(child.cpu_times()[:4]) for child in psutil.Process().children(recursive=True))
    return time.process_time(), below


def measure(assignment: Assignment, paths: list[Path]) -> list[float]:
    """Gives the mean seconds in each of the table's columns."""
    worker = Worker(assignment, assignment.course.seed)
    worker.warm_up()
    grader = worker.start()
    grader.mistakes.known = {name: grader.mistakes.work_out(name) for name in assignment.questions}
    spent = []
    for path in paths:
        before = _clocks()
        result = grader.grade(Work(grader.code(path.read_text("utf-8"))))
        trusted, confined = (after - start for after, start in zip(_clocks(), before))
        own = own_seconds(
            assignment.folder, assignment.solution_path, worker.seed, assignment.questions, path
        )
        carried = any(question.outcome.stand_ins for question in result.questions.values())
        extra = trusted + confined - own
        spent.append([own, 0, 0, extra] if carried else [own, trusted, confined - own, 0])
    worker.close()
    return [sum(column) / len(paths) for column in zip(*spent)]


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--size", type=click.IntRange(1), default=20, show_default=True)
def main(ids: tuple[str, ...], size: int) -> None:
    """Prints a Markdown table of milliseconds. Run it with BLAS on one thread, on an idle machine."""
    if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
        raise click.UsageError("Set OPENBLAS_NUM_THREADS=1, as grading does.")
    click.echo(
        "| Assignment | Student's functions | Checks | Sandbox | Carried credit |\n|---|--:|--:|--:|--:|"
    )
    for assignment in Course.find().assignments(ids):
        with tempfile.TemporaryDirectory() as folder:
            seconds = measure(assignment, write_class(assignment, size, Path(folder)))
        click.echo(f"| {assignment.id} | {' | '.join(f'{1000 * part:.0f}' for part in seconds)} |")


if __name__ == "__main__":
    main()
