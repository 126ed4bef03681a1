"""`python -m benchmarks.gradescope`: what `run_autograder` needs of a container."""

import contextlib
import json
import os
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

import click
import psutil

from autograder.bundle.build import build_bundle
from autograder.course import Assignment, Course
from autograder.course.stubs import solution_source
from autograder.files import write_atomic

_BODIES = {
    "right": "",
    "loops": "while True: pass",
    "eats memory": "kept = []\n    while True: kept.append(b'x' * 2**22)",
}


def _cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(assignment: Assignment, bundle: Path, body: str, root: Path) -> str:
    """CPU time and peak memory of all the run's processes, when every function has this body."""
    shutil.unpack_archive(bundle, root / "source")
    broken = [f"\ndef {name}(*args, **kwargs):\n    {body}\n" for name in assignment.functions if body]
    write_atomic(root / "submission" / f"{assignment.id}.py", solution_source(assignment) + "".join(broken))
    before, peak = _cpu_seconds(), 0
    environment = os.environ | {"MLCOURSE_PYTHON": sys.executable}
    run = psutil.Popen(["bash", "source/run_autograder"], cwd=root, env=environment)
    while run.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(p.memory_full_info().pss for p in run.children(recursive=True)))
        time.sleep(0.02)
    results = json.loads((root / "results" / "results.json").read_bytes())
    if (results["extra_data"]["status"], results["score"]) != ("graded", 0 if body else assignment.max_score):
        raise click.ClickException(f"{assignment.id}: {results['output']}")
    return f"{_cpu_seconds() - before:.0f} s, {peak >> 20} MB"


@click.command()
@click.argument("ids", nargs=-1)
def main(ids: tuple[str, ...]) -> None:
    """Prints a Markdown table for a right answer, and for two in which every function runs away."""
    click.echo(f"| Assignment | {' | '.join(name.capitalize() for name in _BODIES)} |\n|---|--:|--:|--:|")
    for assignment in Course.find().assignments(ids):
        with tempfile.TemporaryDirectory() as folder:
            bundle = build_bundle(assignment, Path(folder))
            cells = [measure(assignment, bundle, body, Path(folder, name)) for name, body in _BODIES.items()]
        click.echo(f"| {assignment.id} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
