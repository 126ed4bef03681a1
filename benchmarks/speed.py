"""`python -m benchmarks.speed`: `mlcourse grade` against stock otter, and against no grader at all."""

import compileall
import csv
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import click

from autograder.checkkit.trusted.spawn import ONE_THREAD
from autograder.cli.options import jobs_option
from autograder.course import Assignment, Course

from . import stock_otter
from .classes import grade_command, write_class
from .in_process import own_seconds


@dataclass(frozen=True)
class Times:
    """Seconds for the whole class."""

    ours: float
    otter: float
    limit: float


def _seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def _limit(assignment: Assignment, paths: list[Path], jobs: int) -> float:
    seed, questions = assignment.course.seed, list(assignment.questions)
    own = partial(own_seconds, assignment.folder, assignment.solution_path, seed, questions)
    with ProcessPoolExecutor(jobs, get_context("spawn"), own, (paths[0],)) as pool:
        return sum(pool.map(own, paths)) / jobs


def _otter(assignment: Assignment, paths: list[Path], jobs: int, folder: Path) -> tuple[float, list[float]]:
    """Seconds for each submission, and the scores."""
    bundle = stock_otter.build(assignment, folder)
    start = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        scores = list(pool.map(partial(stock_otter.run, assignment, bundle), paths))
    return (time.perf_counter() - start) / len(paths), scores


def measure(assignment: Assignment, size: int, sample: int, jobs: int, folder: Path) -> Times:
    """Times one class all three ways."""
    paths = write_class(assignment, size, folder / "class")
    ours = _seconds(grade_command(assignment, folder / "class", folder / "out", jobs) + ["--no-search"])
    each, scores = _otter(assignment, paths[:sample], jobs, folder / "otter")
    with (folder / "out" / "grades.csv").open(encoding="utf-8-sig") as file:
        grades = [float(row["score"]) for row in csv.DictReader(file)]
    # Carried credit can only raise a score, so the two must agree on who is wholly right.
    full = assignment.max_score - 0.01
    if [score > full for score in scores] != [grade > full for grade in grades[:sample]]:
        raise click.ClickException(f"{assignment.id}: stock otter gave {scores}, not {grades[:sample]}.")
    return Times(ours, each * size, _limit(assignment, paths, jobs))


@click.command()
@click.argument("ids", nargs=-1)
@click.option("--size", type=click.IntRange(1), default=200, show_default=True, help="Students in the class.")
@click.option(
    "--sample",
    type=click.IntRange(1),
    default=20,
    show_default=True,
    help="How many of them stock otter grades. It shares no work between students, so its time is scaled up.",
)
@jobs_option
def main(ids: tuple[str, ...], size: int, sample: int, jobs: int) -> None:
    """Prints a Markdown table of seconds for the class, and their ratios."""
    os.environ.update(ONE_THREAD)
    for folder in (sysconfig.get_path("purelib"), Path(__file__).parents[1] / "autograder"):
        compileall.compile_dir(folder, quiet=2, workers=jobs)
    click.echo("| Assignment | mlcourse | Stock otter | The limit | Otter / mlcourse | mlcourse / limit |")
    click.echo("|---|--:|--:|--:|--:|--:|")
    rows = []
    for assignment in Course.find().assignments(ids):
        with tempfile.TemporaryDirectory() as temporary:
            rows.append(t := measure(assignment, size, sample, jobs, Path(temporary)))
        click.echo(_row(assignment.id, t, t.otter / t.ours))
    total = Times(sum(t.ours for t in rows), sum(t.otter for t in rows), sum(t.limit for t in rows))
    click.echo(_row("All", total, statistics.geometric_mean(t.otter / t.ours for t in rows)))
    waits = [_seconds([sys.executable, "-m", "autograder", "--help"]) for _ in range(9)]
    click.echo(f"\n`mlcourse --help` takes {statistics.median(waits):.2f} s.")


def _row(name: str, t: Times, lead: float) -> str:
    seconds = f"{t.ours:.1f} s | {t.otter:.0f} s | {t.limit:.1f} s"
    return f"| {name} | {seconds} | {lead:.1f} | {t.ours / t.limit:.2f} |"


if __name__ == "__main__":
    main()
