"""The otter plugin that keeps student code out of the kernel under `otter run`."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from otter.plugins import AbstractOtterPlugin

from .inside import CARGO, grade_submission


class Grading(AbstractOtterPlugin):  # type: ignore[misc]
    def before_grading(self, config: Any) -> None:
        """Moves the student's files out of the kernel's working folder, where it could import them."""
        submission = Path(self.submission_path)
        self._root = submission.parents[1]
        self._handed_in = self._root / "handed_in"
        self._handed_in.mkdir()
        shutil.rmtree(submission.parent / CARGO, ignore_errors=True)
        for path in list(submission.parent.iterdir()):
            if path.name not in ("tests", "__init__.py"):
                path.rename(self._handed_in / path.name)
        (submission.parent / "__init__.py").write_bytes(b"")
        submission.write_text(nbformat.writes(nbformat.v4.new_notebook()), encoding="utf-8")

    def before_execution(self, submission: Any) -> Any:
        """Runs the checks against the confined student. The kernel gets only their verdicts."""
        self._graded = grade_submission(self._root, self._handed_in)
        return nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(f"verdicts = {self._graded.verdicts!r}")]
        )

    def after_grading(self, results: Any) -> None:
        """Puts the course's feedback in place of otter's, which quotes test files. The scores must agree."""
        ours = self._graded.otter_results
        if any(
            name not in results.results or results.get_score(name) != ours.get_score(name)
            for name in ours.results
        ):
            raise RuntimeError(f"Otter's kernel did not reproduce the scores:\n{results.summary()}")
        results.to_gradescope_dict = partial(_prepared, self._graded.results)


def _prepared(results: dict[str, Any], config: Any) -> dict[str, Any]:
    return results
