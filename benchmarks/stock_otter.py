"""The baseline: otter as it comes, with the same checks and the student's code in the kernel."""

import json
import os
import subprocess
import sys
from pathlib import Path

from autograder.course import Assignment
from autograder.course.suite import read_suite
from autograder.files import write_atomic

_OTTER = [sys.executable, "-m", "otter"]
_HEAD = "from otter.test_files import test_case\n\nOK_FORMAT = False\nname = {question!r}\n"
_CASE = """
@test_case(points={points!r}, hidden={hidden})
def {name}(env):
    from pathlib import Path
    from benchmarks.in_process import open_checks

    checks = open_checks(Path({folder!r}), Path({solution!r}), {seed!r})
    checks.run(next(c for c in checks.all if (c.name, c.hidden) == ({body!r}, {hidden})), env)
"""


def build(assignment: Assignment, folder: Path) -> Path:
    """Makes an ordinary otter bundle of the assignment's checks."""
    suite = read_suite(assignment)
    for question, checks in suite.checks.items():
        cases = [
            _CASE.format(
                name=f"test_{number}",
                body=check.body.__name__ + check.name.removeprefix(check.function_name),
                points=suite.points[check.name],
                hidden=check.hidden,
                folder=str(assignment.folder),
                solution=str(assignment.solution_path),
                seed=assignment.course.seed,
            )
            for number, check in enumerate(checks)
        ]
        write_atomic(folder / "tests" / f"{question}.py", _HEAD.format(question=question) + "".join(cases))
    bundle = folder / "autograder.zip"
    subprocess.run([*_OTTER, "generate", "-o", str(bundle)], cwd=folder, check=True, capture_output=True)
    return bundle


def run(assignment: Assignment, bundle: Path, submission: Path) -> float:
    """One `otter run`, and the score that it gave."""
    out = bundle.parent / submission.parent.name
    out.mkdir()
    path = os.pathsep.join(map(str, [Path(__file__).parents[1], assignment.folder]))
    subprocess.run(
        [*_OTTER, "run", "-a", str(bundle), "-o", str(out), str(submission)],
        env=os.environ | {"PYTHONPATH": path},
        check=True,
        capture_output=True,
    )
    tests = json.loads((out / "results.json").read_bytes())["tests"]
    return float(sum(test.get("score", 0) for test in tests))
