"""`python -m benchmarks.speed`: `mlcourse grade` against stock otter, and against no grader at all."""

import compileall
import csv
import math
import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import astuple, dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import click

from autograder.checkkit.trusted.spawn import ONE_THREAD
from autograder.cli.options import jobs_option
from autograder.course import Assignment, Course
from autograder.course.stubs import solution_source
from autograder.files import write_atomic

from . import stock_otter
from .classes import grade_command, write_class
from .in_process import own_seconds


@dataclass(frozen=True)
class Times:
    """Seconds for the whole class."""

    ours: float  # until every score is written
    earlier: float  # an earlier release's, with its search off
    otter: float
    limit: float


def _seconds(command: list[object], folder: str | None = None) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def _ours(assignment: Assignment, folder: Path, jobs: int) -> float:
    """Runs the command as users do, until grades.csv appears. The search that follows is interrupted."""
    start, command = time.perf_counter(), grade_command(assignment, folder / "class", folder / "out", jobs)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while run.poll() is None and not (folder / "out" / "grades.csv").exists():
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        if run.returncode:
            raise click.ClickException(f"Grading {assignment.id} failed.")
        run.terminate()
    return seconds


def _earlier(program: Path | None, id: str, submissions: Path, jobs: int, *flags: str) -> float:
    """Times another release's `mlcourse` on its own copy of the course."""
    if program is None:
        return math.nan
    with tempfile.TemporaryDirectory() as folder:
        return _seconds([program, "grade", id, submissions, "--out", "out", "--jobs", jobs, *flags], folder)


def _cold(assignment: Assignment, earlier: Path | None) -> str:
    """Times `grade` on one right submission, in a new process and a new folder."""
    ours, theirs = [], []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            write_atomic(folder / "class" / "sample" / f"{assignment.id}.py", solution_source(assignment))
            ours.append(_seconds([*grade_command(assignment, folder / "class", folder / "out", 1)]))
            theirs.append(_earlier(earlier, assignment.id, folder / "class", 1))
    return f"{statistics.median(ours):.1f} s, and {statistics.median(theirs):.1f} s in the earlier release"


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


def measure(
    assignment: Assignment, size: int, sample: int, jobs: int, folder: Path, earlier: Path | None
) -> Times:
    """Times one class in each way."""
    paths = write_class(assignment, size, folder / "class")
    ours = _ours(assignment, folder, jobs)
    before = _earlier(earlier, assignment.id, folder / "class", jobs, "--no-search")
    each, scores = _otter(assignment, paths[:sample], jobs, folder / "otter")
    with (folder / "out" / "grades.csv").open(encoding="utf-8-sig") as file:
        grades = [float(row["score"]) for row in csv.DictReader(file)]
    # Carried credit can only raise a score, so the two must agree on who is wholly right.
    full = assignment.max_score - 0.01
    if [score > full for score in scores] != [grade > full for grade in grades[:sample]]:
        raise click.ClickException(f"{assignment.id}: stock otter gave {scores}, not {grades[:sample]}.")
    return Times(ours, before, each * size, _limit(assignment, paths, jobs))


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
@click.option("--earlier", type=click.Path(exists=True, path_type=Path), help="Another release's `mlcourse`.")
@jobs_option
def main(ids: tuple[str, ...], size: int, sample: int, earlier: Path | None, jobs: int) -> None:
    """Prints a Markdown table of seconds for the class, and their ratios."""
    os.environ.update(ONE_THREAD)
    for folder in (sysconfig.get_path("purelib"), Path(__file__).parents[1] / "autograder"):
        compileall.compile_dir(folder, quiet=2, workers=jobs)
    click.echo("| Assignment | mlcourse | Earlier | Stock otter | The limit | Otter / ours | Ours / limit |")
    click.echo("|---" + "|--:" * 6 + "|")
    rows = []
    for assignment in Course.find().assignments(ids):
        with tempfile.TemporaryDirectory() as temporary:
            rows.append(t := measure(assignment, size, sample, jobs, Path(temporary), earlier))
        click.echo(_row(assignment.id, t, t.otter / t.ours))
    total = Times(*map(sum, zip(*map(astuple, rows))))
    click.echo(_row("All", total, statistics.geometric_mean(t.otter / t.ours for t in rows)))
    waits = [_seconds([sys.executable, "-m", "autograder", "--help"]) for _ in range(9)]
    click.echo(f"\n`mlcourse --help` takes {statistics.median(waits):.2f} s.")
    first = Course.find().assignments(ids)[0]
    click.echo(f"One submission to {first.id}, from cold, takes {_cold(first, earlier)}.")


def _row(name: str, t: Times, lead: float) -> str:
    seconds = f"{t.ours:.1f} s | {t.earlier:.1f} s | {t.otter:.0f} s | {t.limit:.1f} s"
    return f"| {name} | {seconds} | {lead:.1f} | {t.ours / t.limit:.2f} |"


if __name__ == "__main__":
    main()
