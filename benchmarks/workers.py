"""`python -m benchmarks.workers`: two workers against one, each kept to a core as if it were a machine."""

import contextlib
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click
import psutil
from distributed import Client

from autograder.course import Assignment, Course
from autograder.db import models
from autograder.services.queue import tasks
from autograder.services.site.receive import hand_in

from .classes import grade_command, write_class
from .site_rig import Rig

_PATIENCE = 900  # seconds


@contextlib.contextmanager
def _running(commands: list[list[str]], folder: Path) -> Iterator[None]:
    """Runs each command on a core of its own."""
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    processes = [psutil.Popen([sys.executable, "-m", *command], cwd=folder, **quiet) for command in commands]
    try:
        for process, core in zip(processes, psutil.Process().cpu_affinity() or []):
            process.cpu_affinity([core])
        yield
    finally:
        for process in processes:
            process.terminate()
        psutil.wait_procs(processes)


def by_dask(assignment: Assignment, submissions: Path, workers: int, folder: Path) -> float:
    """Times `grade --scheduler`, on a cluster that has already started."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, local = f"tcp://127.0.0.1:{port}", ["--host", "127.0.0.1", "--no-dashboard"]
    local += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["dask", "worker", address, "--nthreads", "1", "--no-nanny", *local]
    with _running(
        [*[worker] * workers, ["dask", "scheduler", f"--port={port}", *local]], assignment.course.root
    ):
        with Client(address, timeout=60) as client:
            client.wait_for_workers(workers, timeout=60)
        command, start = grade_command(assignment, submissions, folder / "out", 1), time.perf_counter()
        subprocess.run([*command, "--scheduler", address, "--no-search"], check=True, capture_output=True)
        return time.perf_counter() - start


def by_queue(assignment: Assignment, paths: list[Path], workers: int, folder: Path) -> float:
    """Times `mlcourse worker` from its start until every queued hand-in has its result."""
    rig = Rig(folder, len(paths), 0)
    book = rig.term.book(assignment.id)
    tasks.prepare(rig.term)
    tasks.report_alive(rig.term, "the benchmark", 0, "confined")
    for row, path in zip(list(book.submitters.values()), paths):
        hand_in(book, row.person, {path.name: path}, datetime.now(UTC))
    start = time.perf_counter()
    with _running([["autograder", "worker", str(rig.term.folder), "--jobs", "1"]] * workers, folder):
        while models.Result.objects.count() < len(paths):
            if time.perf_counter() - start > _PATIENCE:
                raise click.ClickException("The workers did not finish.")
            time.sleep(0.5)
        return time.perf_counter() - start


@click.command()
@click.argument("id", default="als")
@click.option("--size", type=click.IntRange(1, 1000), default=200, show_default=True, help="Students.")
def main(id: str, size: int) -> None:
    """Prints a Markdown table of seconds for the class."""
    assignment = Course.find().assignment(id)
    click.echo("| By | One worker | Two workers | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        paths = write_class(assignment, size, folder / "class")
        one, two = (by_dask(assignment, folder / "class", n, folder / f"dask{n}") for n in (1, 2))
        click.echo(f"| Dask | {one:.0f} s | {two:.0f} s | {one / two:.2f} |")
        one, two = (by_queue(assignment, paths, n, folder / f"queue{n}") for n in (1, 2))
        click.echo(f"| `mlcourse worker` | {one:.0f} s | {two:.0f} s | {one / two:.2f} |")


if __name__ == "__main__":
    main()
