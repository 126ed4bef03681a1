"""Long work, done in other processes so that the app stays quick and never holds student code."""

import os
import subprocess
import sys
from pathlib import Path
from threading import Lock, Timer

from ...course import Assignment, Course
from ...errors import CourseError

PAUSE_SECONDS = 5


def run_command(course: Course, *arguments: str) -> str:
    """Runs an `mlcourse` command on the course, and returns what it printed."""
    return _run_module("autograder", f"--course={course.root}", *arguments)


def regrade(assignment: Assignment, out: Path, students: list[str]) -> None:
    """Grades the work that now counts for these students, if it is not what was graded last."""
    chosen = [f"--student={student}" for student in students]
    run_command(assignment.course, "grade", assignment.id, f"--out={out}", "--jobs=1", *chosen)


def _run_module(*arguments: str) -> str:
    done = subprocess.run(
        [sys.executable, "-P", "-m", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
    )
    if done.returncode:
        raise CourseError(done.stderr.rpartition("Error: ")[2].strip() or "The command was stopped.")
    return done.stdout


class Publisher:
    """Brings the derived files of output folders up to date, a little after the last decision."""

    def __init__(self) -> None:
        self.faults: dict[Path, str] = {}  # why a folder's files are behind
        self._waiting: dict[Path, Assignment] = {}
        self._timer: Timer | None = None
        self._lock, self._writing = Lock(), Lock()

    def schedule(self, assignment: Assignment, out: Path) -> None:
        """Notes that a folder is behind, and starts the pause again."""
        with self._lock:
            self._waiting[out] = assignment
            if self._timer:
                self._timer.cancel()
            self._timer = Timer(PAUSE_SECONDS, self.finish)
            self._timer.daemon = True
            self._timer.start()

    def cancel(self) -> dict[Path, Assignment]:
        """Stops waiting, and returns the folders that are behind."""
        with self._lock:
            if self._timer:
                self._timer.cancel()
            waiting, self._waiting = self._waiting, {}
            return waiting

    def finish(self) -> None:
        """Writes every folder that is behind, now."""
        with self._writing:
            for out, assignment in self.cancel().items():
                try:
                    _run_module(
                        "autograder.web.staff.rewrite", str(assignment.course.root), assignment.id, str(out)
                    )
                    self.faults.pop(out, None)
                except CourseError as error:
                    self.faults[out] = f"Every decision is saved, but the files in {out} are behind: {error}"
