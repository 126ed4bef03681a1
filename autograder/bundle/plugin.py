"""The otter plugin that keeps student code out of the kernel under `otter run`."""

import json
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from otter.execute import Checker
from otter.plugins import AbstractOtterPlugin

from ..files import write_atomic
from .inside import PAYLOAD_DIR, grade_submission

_HANDED_IN, _FEEDBACK = "handed_in", "feedback.json"
_DRIVER = """\
import sys
sys.path.append({home!r})
from autograder.bundle.plugin import run_in_kernel
run_in_kernel({root!r})
"""


class Grading(AbstractOtterPlugin):  # type: ignore[misc]
    """Makes otter's kernel the trusted process: it runs the checks, and the student's code is confined."""

    def before_grading(self, config: Any) -> None:
        """Moves the student's files out of the kernel's working folder, where it could import them."""
        submission = Path(self.submission_path)
        self._root = submission.parents[1]
        handed_in = self._root / _HANDED_IN
        handed_in.mkdir()
        shutil.rmtree(submission.parent / PAYLOAD_DIR, ignore_errors=True)
        for path in list(submission.parent.iterdir()):
            if path.name not in ("tests", "__init__.py"):
                path.rename(handed_in / path.name)
        (submission.parent / "__init__.py").write_bytes(b"")
        submission.write_text(nbformat.writes(nbformat.v4.new_notebook()), encoding="utf-8")

    def before_execution(self, submission: Any) -> Any:
        """Gives the kernel a driver to run, in place of the student's code."""
        driver = _DRIVER.format(home=str(Path(__file__).parents[2]), root=str(self._root))
        return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(driver)])

    def after_grading(self, results: Any) -> None:
        """Puts the course's feedback in place of otter's, which quotes the test files."""
        feedback = self._root / _FEEDBACK
        if not feedback.is_file():
            outputs = [output for cell in results.notebook.cells for output in cell.get("outputs", [])]
            trace = "\n".join(line for output in outputs for line in output.get("traceback", []))
            raise RuntimeError(f"Grading did not finish in otter's kernel.\n{trace}")
        results.to_gradescope_dict = partial(_prepared, json.loads(feedback.read_bytes()))


def run_in_kernel(root: str) -> None:
    """Runs the test files in the order that keeps hidden inputs hidden, and hands them to otter."""
    graded = grade_submission(Path(root), Path(root, _HANDED_IN))
    Checker.get_results().extend(graded.otter_results.results.values())
    write_atomic(Path(root, _FEEDBACK), json.dumps(graded.results))


def _prepared(results: dict[str, Any], config: Any) -> dict[str, Any]:
    return results
