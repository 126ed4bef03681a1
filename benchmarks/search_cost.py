"""`python -m benchmarks.search_cost`: the CPU time of the search, apart from that of grading, on Linux."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import click
import psutil

from autograder.course import Assignment, Course
from autograder.course.work import Work
from autograder.grading.workers.worker import Worker

from .classes import write_class


@dataclass
class SearchCost:
    """Seconds of CPU for a whole class, its named mistakes, and how many of those get a line."""

    grading: float = 0
    search: float = 0
    named: int = 0
    lines: int = 0


def _cpu_seconds() -> float:
    """The CPU time of this process and of all below it, whether alive or ended."""
    own = psutil.Process()
    below = sum(sum(child.cpu_times()[:4]) for child in own.children(recursive=True))
    return time.process_time() + sum(own.cpu_times()[2:4]) + below


def measure(assignment: Assignment, paths: list[Path]) -> SearchCost:
    """Grades each file, and then searches it."""
    cost, worker = SearchCost(), Worker(assignment, assignment.course.seed)
    worker.warm_up()
    grader = worker.start()
    grader.mistakes.known = {name: grader.mistakes.work_out(name) for name in assignment.questions}
    for path in paths:
        work = Work(grader.code(path.read_text("utf-8")))
        start = _cpu_seconds()
        result = grader.grade(work)
        graded = _cpu_seconds()
        result = grader.search(work, result)
        cost.grading += graded - start
        cost.search += _cpu_seconds() - graded
        named = [question.outcome for question in result.questions.values() if question.outcome.hints]
        cost.named += len(named)
        cost.lines += sum(bool(outcome.diagnosis.lines) for outcome in named)
    worker.close()
    return cost


def _row(title: str, costs: list[SearchCost]) -> str:
    grading, search = sum(c.grading for c in costs), sum(c.search for c in costs)
    found = f"{sum(c.lines for c in costs)} of {sum(c.named for c in costs)}"
    return f"| {title} | {grading:.1f} s | {search:.1f} s | {search / grading:.2f} | {found} |"


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--size", default=100, show_default=True, help="Students in each class.")
def main(ids: tuple[str, ...], size: int) -> None:
    """Time the search on the benchmark's class, for the assignments IDS or for all."""
    click.echo("| Assignment | Grading | Search | Search / grading | Named mistakes with a line |")
    click.echo("|---|--:|--:|--:|--:|")
    costs = []
    for assignment in Course.find().assignments(ids):
        with tempfile.TemporaryDirectory() as folder:
            costs.append(measure(assignment, write_class(assignment, size, Path(folder))))
        click.echo(_row(assignment.id, costs[-1:]))
    click.echo(_row("All", costs))


if __name__ == "__main__":
    main()
