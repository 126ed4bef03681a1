"""`python -m benchmarks.scale`: how time and memory grow with the class, and what a run leaves behind."""

import contextlib
import os
import subprocess
import tempfile
import time
from pathlib import Path

import click
import psutil

from autograder.cli.options import jobs_option
from autograder.course import Assignment, Course
from autograder.services.opening import open_gradebook

from .classes import grade_command, write_class


def leftovers(temporary: Path) -> list[str]:
    """Files in a run's temporary folder, and live processes that were started with it or work in it."""
    found = [str(path) for path in temporary.iterdir()]
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if str(temporary) in " ".join([process.environ().get("TMPDIR", ""), *process.cmdline()]):
                found.append(f"process {process.pid}")
    return found


def measure(assignment: Assignment, size: int, jobs: int, folder: Path) -> list[str]:
    """Grades a class of `size`, and gives its row of the table."""
    write_class(assignment, size, folder / "class")
    (temporary := folder / "tmp").mkdir()
    out, start = folder / "out", time.perf_counter()
    run = psutil.Popen(
        grade_command(assignment, folder / "class", out, jobs),
        env=os.environ | {"TMPDIR": str(temporary)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    memory = descriptors = 0
    while run.poll() is None:
        with contextlib.suppress(psutil.Error):
            memory = max(memory, run.memory_info().rss)
            descriptors = max(descriptors, *(process.num_fds() for process in [run, *run.children()]))
        time.sleep(0.2)
    seconds = time.perf_counter() - start
    if run.returncode:
        raise click.ClickException(f"Grading {size} students failed.")
    results = [inputs.result for inputs in open_gradebook(out).all_inputs().values()]
    last_graded = max(result.graded_at.timestamp() for result in results if result)
    report = (out / "report.html").stat()
    return [
        f"{size:,}",
        f"{seconds:.0f} s",
        f"{1000 * seconds / size:.0f} ms",
        f"{1000 * (report.st_mtime - last_graded) / size:.1f} ms",
        f"{memory >> 20} MB",
        str(descriptors),
        f"{report.st_size >> 10} kB",
        ", ".join(leftovers(temporary)) or "nothing",
    ]


@click.command()
@click.argument("id", default="pca")
@click.option("--size", "sizes", type=click.IntRange(1), multiple=True, default=[300, 3000])
@jobs_option
def main(id: str, sizes: tuple[int, ...], jobs: int) -> None:
    """Prints a Markdown table, with a row for each size of class."""
    click.echo(
        "| Students | Time | Each | Of which pages, similarity and report | Coordinator's peak memory "
        "| Most descriptors | report.html | Left behind |\n|--:|--:|--:|--:|--:|--:|--:|---|"
    )
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            click.echo(f"| {' | '.join(measure(Course.find().assignment(id), size, jobs, Path(folder)))} |")


if __name__ == "__main__":
    main()
