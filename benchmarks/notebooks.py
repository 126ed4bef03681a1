"""Grades one class with `mlcourse grade` and with the notebook's own tool, and compares their CPU time.

python -m benchmarks.notebooks SOURCE.ipynb [STUDENTS] [SAMPLE]

The own tool grades only the first SAMPLE students, as it starts a kernel for each. nbgrader must be installed
for a notebook of its format.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

Grade = Callable[[list[Path]], None]


def run(folder: Path, module: str, *arguments: str | Path) -> None:
    """Runs a module of this Python as a command."""
    subprocess.run([sys.executable, "-m", module, *arguments], cwd=folder, check=True, capture_output=True)


def cpu(work: Callable[[], None]) -> float:
    """Gives the CPU seconds of the processes that `work` starts and waits for."""
    before = os.times()
    work()
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def with_otter(source: Path, root: Path) -> tuple[Path, Path, Grade]:
    """Gives otter's solved and blank notebooks, and the way to grade with `otter run`."""
    run(source.parent, "otter", "assign", "--no-run-tests", "--no-pdfs", source.name, root / "dist")
    (bundle,) = (root / "dist" / "autograder").glob("*.zip")

    def grade(paths: list[Path]) -> None:
        for path in paths:
            run(root, "otter", "run", "-a", bundle, "-o", root, path)

    return root / "dist" / "autograder" / source.name, root / "dist" / "student" / source.name, grade


def with_nbgrader(source: Path, root: Path) -> tuple[Path, Path, Grade]:
    """Does the same for `nbgrader autograde`."""
    own = shutil.copytree(source.parent, root / "source" / "hw", ignore=shutil.ignore_patterns("*.ipynb"))
    shutil.copy(source, own)
    run(root, "nbgrader", "update", own / source.name)
    run(root, "nbgrader", "generate_assignment", "hw")

    def grade(paths: list[Path]) -> None:
        for path in paths:
            shutil.copytree(path.parent, root / "submitted" / path.parent.name / "hw")
        run(root, "nbgrader", "autograde", "hw")

    return own / source.name, root / "release" / "hw" / source.name, grade


def make_class(solved: Path, blank: Path, folder: Path, size: int) -> list[Path]:
    """Writes synthetic students, all different, who each answer nine cells in ten."""
    paths, rng = [], random.Random(0)
    answers = [cell for cell in json.loads(solved.read_bytes())["cells"] if cell["cell_type"] == "code"]
    for number in range(size):
        notebook = json.loads(blank.read_bytes())
        for cell, answer in zip([c for c in notebook["cells"] if c["cell_type"] == "code"], answers):
            if "SOLUTION" in (text := "".join(answer["source"])) and rng.random() < 0.9:
                cell["source"] = f"{text}\nstudent_{number} = {number}"
        paths.append(folder / f"s{number:03}" / blank.name)
        paths[-1].parent.mkdir(parents=True)
        paths[-1].write_text(json.dumps(notebook))
    return paths


def main(source: Path, size: int = 100, sample: int = 100) -> None:
    """Prints both times and their ratio."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        prepare = with_otter if b"BEGIN QUESTION" in source.read_bytes() else with_nbgrader
        solved, blank, grade = prepare(source, root)
        paths = make_class(solved, blank, root / "class", size)
        run(root, "autograder", "--course", "course", "import", source, "--id", "hw")
        command = ["--course", "course", "grade", "hw", "class", "--out", "course/graded/hw", "--jobs", "1"]
        ours = cpu(lambda: run(root, "autograder", *command))
        theirs = cpu(lambda: grade(paths[:sample])) * size / len(paths[:sample])
    print(
        f"{source.name}: {size} students: {ours:.1f} s, and {theirs:.1f} s by its own tool: "
        f"{theirs / ours:.1f}x"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:]))
