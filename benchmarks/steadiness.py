"""`python -m benchmarks.steadiness`: the same grades.csv, whatever befalls the run."""

import contextlib
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click
import psutil

from autograder.cli.options import jobs_option
from autograder.course import Assignment, Course
from autograder.demo.submissions import sample_class
from autograder.files import write_atomic

from .classes import grade_command
from .scale import leftovers

_VICTIMS = ("the coordinator", "a worker", "a zygote or a student's process", "everything")


class Trial:
    """The demo's class, which has loops, crashes and plain-loop answers, graded again and again."""

    def __init__(self, assignment: Assignment, folder: Path) -> None:
        self._assignment, self._folder, self._runs = assignment, folder, 0
        for student, (name, content) in sample_class(assignment).items():
            write_atomic(folder / "class" / student / name, content)
        self.temporary = folder / "tmp"
        self.temporary.mkdir()

    def start(self, jobs: int, resume: bool = False, **variables: str) -> psutil.Popen:
        """Starts `mlcourse grade`, in an empty output folder unless it is to `resume`."""
        self._runs += not resume
        self._out = self._folder / f"out{self._runs}"
        return psutil.Popen(
            grade_command(self._assignment, self._folder / "class", self._out, jobs),
            env=os.environ | {"TMPDIR": str(self.temporary)} | variables,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def grades(self, jobs: int, resume: bool = False, **variables: str) -> bytes:
        """Grades to the end, and returns grades.csv."""
        if self.start(jobs, resume, **variables).wait():
            raise click.ClickException("A run failed.")
        return (self._out / "grades.csv").read_bytes()


@contextlib.contextmanager
def busy_machine(load: int) -> Iterator[None]:
    """Keeps `load` other processes busy."""
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(load)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def kill(run: psutil.Popen, victim: str, draw: random.Random) -> None:
    """Only processes of this run. When there is none of the wanted kind yet, the coordinator."""
    with contextlib.suppress(psutil.Error):
        children, family = run.children(), run.children(recursive=True)
        if victim == "everything":
            chosen = [run, *family]
        else:
            pool = children if victim == "a worker" else [p for p in family if p not in children]
            chosen = [draw.choice(pool)] if pool and victim != "the coordinator" else [run]
        for process in chosen:
            with contextlib.suppress(psutil.Error):
                process.kill()


@click.command()
@click.argument("id", default="pca")
@click.option("--kills", type=click.IntRange(0), default=50, show_default=True)
@jobs_option
def main(id: str, kills: int, jobs: int) -> None:
    """Prints whether each run's grades.csv equals an undisturbed run's, and fails if one does not."""
    with tempfile.TemporaryDirectory() as folder:
        trial, start = Trial(Course.find().assignment(id), Path(folder)), time.monotonic()
        expected = trial.grades(jobs)
        seconds, draw, verdicts = time.monotonic() - start, random.Random(0), []

        def report(name: str, grades: bytes) -> None:
            verdicts.append(grades == expected)
            click.echo(f"{name}: {'the same' if verdicts[-1] else 'DIFFERENT'}")

        report("one job", trial.grades(1))
        report(f"{3 * jobs} jobs", trial.grades(3 * jobs))
        report("unconfined", trial.grades(jobs, MLCOURSE_CONFINEMENT="unconfined"))
        with busy_machine(load := 4 * (os.cpu_count() or 1)):
            report(f"beside {load} busy processes", trial.grades(jobs))
        for number in range(kills):
            run, moment, victim = trial.start(jobs), draw.uniform(0, seconds), _VICTIMS[number % 4]
            time.sleep(moment)
            kill(run, victim, draw)
            run.wait()
            report(f"{victim} killed at {moment:.1f} s", trial.grades(jobs, resume=True))
        click.echo(f"{sum(verdicts)} of {len(verdicts)} runs gave the same grades.")
        click.echo(f"Left behind: {', '.join(leftovers(trial.temporary)) or 'nothing'}")
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
