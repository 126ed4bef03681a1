"""Takes right answers with students' habits down both roads: `check.py --submit`, then the grader.

    python -m benchmarks.habits CASES... [--python PATH] [--course DIR] [--only WORD]

CASES is a TOML file like those in tests/habits, or a folder with a subfolder of files for each case.
`--python` is the laptop's interpreter. docs/habits.md lists a case's keys.
"""

import argparse
import ast
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import tomllib
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring.handout import student_files
from autograder.authoring.sources import lay_out, portable
from autograder.checkkit.student_cli.board import state
from autograder.course import Course
from autograder.course.stubs import solution_source
from autograder.course.work import Work
from autograder.grading.grader import Grader
from autograder.policy.results import Result
from autograder.submissions import read_work


@dataclass(frozen=True)
class Habit:
    """A change to an assignment's reference, and what should come of it."""

    name: str
    assignment: str = "pca"
    top: str = ""  # goes before the reference
    bottom: str = ""  # goes after it
    inside: dict[str, str] = field(default_factory=dict)  # goes first in the body of each function named
    replace: list[list[str]] = field(default_factory=list)  # pairs of old and new text
    files: dict[str, str] = field(default_factory=dict)  # added to the end of each file, which may be new
    folder: Path | None = None  # its files are copied over the handout
    notebook: list[str] | None = None  # hand in a notebook, with these functions in text cells
    loses: list[str] = field(default_factory=list)  # the questions that should lose points
    says: str = ""  # words that the student should read on both roads
    laptop_says: str = ""
    flag: str = ""  # words of the flag for staff; without them there should be no flag


@dataclass(frozen=True)
class Journey:
    """What each road made of one habit."""

    habit: Habit
    laptop: str  # all that `check.py --submit` printed, on one line
    work: Work
    result: Result

    @property
    def remarks(self) -> list[str]:
        """What the grader tells the student before release: notes, and each question's first failure."""
        failures = [
            next((outcome.message for outcome in question.outcome.public if not outcome.passed), "")
            for name, question in self.result.questions.items()
            if f"{name} may fail only because" not in self.laptop
        ]
        return [_one_line(text) for text in (*self.work.notes, *self.result.notes, *failures) if text]

    @property
    def disagreements(self) -> list[str]:
        """What the grader found and `check.py` did not say in the same words."""
        if self.habit.notebook is not None:
            return []
        rows = []
        for name, question in self.result.questions.items():
            public = question.outcome.public
            rows.append(f"{name} {state(public)} {sum(o.passed for o in public)}/{len(public)}")
        remarks = [text for text in self.remarks if " was found in " not in text]
        return [text for text in rows + remarks if _letters(text) not in _letters(self.laptop)]

    @property
    def surprises(self) -> list[str]:
        """Where the outcome is not the one that the habit states."""
        habit, found = self.habit, []
        lost = [name for name, q in self.result.questions.items() if q.score < q.max_score]
        if lost != habit.loses:
            checks = [o for name in lost for o in self.result.questions[name].outcome.checks if not o.passed]
            found.append(f"lost points on {lost}: {checks[0].message if checks else ''}")
        if habit.says not in " ".join(self.remarks):
            found.append(f"the grader said {self.remarks}")
        if habit.laptop_says not in self.laptop:
            found.append(f"check.py said {self.laptop}")
        if bool(habit.flag) != bool(self.work.flags) or habit.flag not in " ".join(self.work.flags):
            found.append(f"the flags are {self.work.flags}")
        return found


def read_habits(path: Path, assignment: str = "pca") -> list[Habit]:
    """Reads a TOML file of cases, or a folder whose subfolders each hold one student's files."""
    if path.is_dir():
        return [Habit(case.name, assignment, folder=case) for case in sorted(path.iterdir()) if case.is_dir()]
    cases = tomllib.loads(path.read_text(encoding="utf-8"))
    shared = {"assignment": cases.pop("assignment", assignment)}
    return [Habit(name, **shared | case) for name, case in cases.items()]


class Roads(ExitStack):
    """A handout and a warm grader for each assignment, made on first use and closed together."""

    def __init__(self, course: Course, python: str = sys.executable) -> None:
        super().__init__()
        self._course = course
        self._python = python
        self._home = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._graders: dict[str, Grader] = {}

    def _grader(self, name: str) -> Grader:
        if name not in self._graders:
            assignment = self._course.assignment(name)
            lay_out(student_files(assignment, name), self._home / name)
            self._graders[name] = self.enter_context(Grader(assignment, self._course.seed))
            self._graders[name].warm_up()
        return self._graders[name]

    def travel(self, habit: Habit) -> Journey:
        """Writes the habit into a fresh handout, submits it there, and grades the zip."""
        grader = self._grader(habit.assignment)
        name = grader.assignment.id
        folder = Path(tempfile.mkdtemp(dir=self._home)) / name
        shutil.copytree(self._home / name, folder)
        source = _apply(habit, portable(solution_source(grader.assignment)).decode())
        (folder / f"{name}.py").write_text(source, encoding="utf-8")
        for path, text in habit.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            with (folder / path).open("a", encoding="utf-8") as file:
                file.write(text)
        if habit.folder:
            shutil.copytree(habit.folder, folder, dirs_exist_ok=True)
        if habit.notebook is None:
            said, upload = self._submit(folder), folder / f"{name}-submission.zip"
        else:
            said, upload = "", folder / f"{name}.ipynb"
            upload.write_text(_notebook(source, habit.notebook), encoding="utf-8")
        if not upload.exists():
            upload = folder / f"{name}.py"
        work = read_work({upload.name: upload}, grader.assignment)
        return Journey(habit, said, work, grader.grade(work))

    def _submit(self, folder: Path) -> str:
        env = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}
        env |= {"PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}
        command = [self._python, "check.py", "--submit"]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")
        return _one_line(done.stdout + done.stderr)


def _apply(habit: Habit, source: str) -> str:
    lines = source.split("\n")
    for node in reversed(ast.parse(source).body):
        if isinstance(node, ast.FunctionDef) and node.name in habit.inside:
            after = node.body[0].end_lineno if ast.get_docstring(node) else node.body[0].lineno - 1
            lines.insert(after or 0, textwrap.indent(habit.inside[node.name], "    "))
    source = "\n".join(lines)
    for old, new in habit.replace:
        if old not in source:
            raise ValueError(f"{habit.name}: the reference has no {old!r}.")
        source = source.replace(old, new, 1)
    return "\n".join(filter(None, [habit.top, source, habit.bottom]))


def _notebook(source: str, as_text: list[str]) -> str:
    cells = []
    for text in re.split(r"(?m)^(?=def )", source):
        is_text = any(text.startswith(f"def {name}(") for name in as_text)
        cells.append({"cell_type": "markdown" if is_text else "code", "source": text})
    return json.dumps({"cells": cells, "nbformat": 4})


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _letters(text: str) -> str:
    return "".join(text.split())  # check.py wraps its notes, also at hyphens


def main() -> int:
    """Prints each case's score, surprises and disagreements, and then the totals."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--assignment", default="pca", help="for cases that name none")
    parser.add_argument("--course", type=Path)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--only", default="", help="run the cases whose name matches this pattern")
    options = parser.parse_args()
    habits = [habit for path in options.cases for habit in read_habits(path, options.assignment)]
    journeys = []
    with Roads(Course.find(options.course), options.python) as roads:
        for habit in [habit for habit in habits if re.search(options.only, habit.name)]:
            journeys.append(journey := roads.travel(habit))
            print(f"{journey.result.score:7.2f}  {habit.name}", flush=True)
            for text in journey.surprises:
                print(f"         surprise: {text}")
            for text in journey.disagreements:
                print(f"         only the grader said: {text}")
            if journey.disagreements:
                print(f"         check.py said: {journey.laptop}")
    full = sum(journey.result.score >= journey.result.max_score for journey in journeys)
    surprising = sum(bool(journey.surprises) for journey in journeys)
    split = sum(bool(journey.disagreements) for journey in journeys)
    print(
        f"{full} of {len(journeys)} have full marks. {surprising} surprised, and the roads differ on {split}."
    )
    return 1 if surprising or split else 0


if __name__ == "__main__":
    sys.exit(main())
