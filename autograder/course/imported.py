"""An imported notebook as grading reads it: its plan, and whether that is still true of the notebook."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ..checkkit.source.plan import Plan
from ..errors import CourseError
from ..files import as_argument

if TYPE_CHECKING:
    from .model import Assignment


def source_digest(notebook: Path, files: Iterable[str]) -> str:
    """Digests what an import takes from a notebook and the files beside it. Most outputs do not count."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        parts = [[c["cell_type"], "".join(c["source"]), c["metadata"].get("nbgrader")] for c in cells]
        in_tests = False
        for cell, (_, text, _) in zip(cells, list(parts)):
            first = text.removeprefix("```otter").strip().partition("\n")[0].upper()
            in_tests = "BEGIN TESTS" in first or (in_tests and "END TESTS" not in first)
            if in_tests or "TEST" in first:  # otter takes a test's expected value from its saved output
                outputs = cell.get("outputs", [])
                parts.append(
                    ["".join(o.get("text") or o.get("data", {}).get("text/plain", "")) for o in outputs]
                )
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""
    digest = hashlib.sha256(json.dumps(parts, sort_keys=True).encode())
    for path in filter(Path.is_file, (notebook.parent / name for name in sorted(files))):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def import_command(assignment: "Assignment") -> str:
    """Gives the command that imports the assignment again."""
    return f"mlcourse import {as_argument(assignment.notebook_path)} --id {assignment.id}"


def staleness(assignment: "Assignment") -> str:
    """Says what to do if the assignment's notebook has changed since its import, or else nothing."""
    if not (assignment.is_notebook and is_stale(assignment)):
        return ""
    return f"{assignment.notebook_path} has changed since it was imported. Run: {import_command(assignment)}"


def read_plan(assignment: "Assignment") -> Plan:
    """Reads what the import wrote, or raises `CourseError`."""
    path = assignment.check_paths[1]
    try:
        return Plan.loads(path.read_bytes())
    except (OSError, ValueError, TypeError, KeyError):
        raise CourseError(f"{path} is missing or damaged. Run: {import_command(assignment)}") from None


def is_stale(assignment: "Assignment") -> bool:
    """Tells whether the notebook has changed since its import. A copy of the course may not have it."""
    if not assignment.notebook_path.is_file():
        return False
    try:
        plan = read_plan(assignment)
    except CourseError:
        return True
    return plan.source != source_digest(assignment.notebook_path, plan.files + plan.private_files)
