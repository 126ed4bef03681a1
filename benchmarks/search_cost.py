"""`python -m benchmarks.search_cost`: the CPU time of the search, apart from that of grading, on Linux."""

import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

import click
import psutil

from autograder.course import Assignment, Course
from autograder.course.work import Work
from autograder.grading.workers.worker import Worker
from autograder.policy.results import Result

from .classes import write_class


@dataclass
class SearchCost:
    """Seconds of CPU for a whole class, and what the search found when it had no names to go on."""

    grading: float = 0
    search: float = 0
    search_without_names: float = 0
    unnamed: int = 0
    lines: int = 0


def _cpu_seconds() -> float:
    """The CPU time of this process and of all below it, whether alive or ended."""
    below = psutil.Process().children(recursive=True)
    return time.process_time() + sum(sum(child.cpu_times()[:4]) for child in below)


def _without_names(result: Result) -> Result:
    questions = {n: replace(q, outcome=replace(q.outcome, hints=[])) for n, q in result.questions.items()}
    return replace(result, questions=questions)


def measure(assignment: Assignment, paths: list[Path]) -> SearchCost:
    """Grades each file, and searches it twice: as graded, and as if there were no mistakes file."""
    cost, worker = SearchCost(), Worker(assignment, assignment.course.seed)
    worker.warm_up()
    grader = worker.start()
    grader.mistakes.known = {name: grader.mistakes.work_out(name) for name in assignment.questions}
    for path in paths:
        code = grader.code(path.read_text("utf-8"))
        start = _cpu_seconds()
        result = grader.grade(Work(code))
        graded = _cpu_seconds()
        grader.examiner.examine(code, result)
        searched = _cpu_seconds()
        blind = grader.examiner.examine(code, _without_names(result))
        cost.grading += graded - start
        cost.search += searched - graded
        cost.search_without_names += _cpu_seconds() - searched
        for name, question in result.questions.items():
            if question.outcome.hints:
                cost.unnamed += 1
                cost.lines += bool(blind.questions[name].outcome.diagnosis.lines)
    worker.close()
    return cost


def _row(title: str, costs: list[SearchCost]) -> str:
    grading, search = sum(c.grading for c in costs), sum(c.search for c in costs)
    blind = sum(c.search_without_names for c in costs)
    found = f"{sum(c.lines for c in costs)} of {sum(c.unnamed for c in costs)}"
    cells = [
        f"{grading:.1f} s",
        f"{search:.1f} s",
        f"{search / grading:.2f}",
        f"{blind / grading:.2f}",
        found,
    ]
    return f"| {title} | {' | '.join(cells)} |"


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--size", default=20, show_default=True, help="Students in each class.")
def main(ids: tuple[str, ...], size: int) -> None:
    """Time the search on the benchmark's class, for the assignments IDS or for all."""
    click.echo(
        "| Assignment | Grading | Search | Search / grading | The same with no names | Lines then found |"
    )
    click.echo("|---|--:|--:|--:|--:|--:|")
    costs = []
    for assignment in Course.find().assignments(ids):
        with tempfile.TemporaryDirectory() as folder:
            costs.append(measure(assignment, write_class(assignment, size, Path(folder))))
        click.echo(_row(assignment.id, costs[-1:]))
    click.echo(_row("All", costs))


if __name__ == "__main__":
    main()
