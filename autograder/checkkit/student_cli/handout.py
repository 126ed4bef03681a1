"""The handout folder on a student's machine."""

import atexit
import json
import shutil
import tempfile
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..protocol.rules import Code, Rules
from ..protocol.versions import differences
from ..source.gather import Gathered
from ..trusted.course_files import in_folder, with_files
from ..trusted.evidence import MistakeSignature, diagnose
from ..trusted.outcome import Evidence, Hint, Outcome
from ..trusted.runner import Check, read_checks, run_check
from ..trusted.spawn import spawn
from ..trusted.student_process import StudentProcess
from .work import read_folder

_CHECKS = "test_public.py"


@dataclass
class Handout:
    """An unzipped handout. The course's own files come from `checkkit`, whatever was done to the copies."""

    root: Path

    def __post_init__(self) -> None:
        self._manifest = json.loads((self.root / "checkkit" / "course.json").read_bytes())
        self._originals = json.loads((self.root / "checkkit" / "originals.json").read_bytes())
        self.rules = Rules.from_dict(self._manifest["rules"])
        self.questions = {name: q for name, q in self.rules.questions.items() if not q.dropped}
        self.dropped = self.rules.questions.keys() - self.questions.keys()

    @cached_property
    def given(self) -> Path:
        """A temporary folder with the given modules and the data, just as the grader has them."""
        folder = Path(tempfile.mkdtemp(prefix="mlcourse-")).resolve()
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        for name, text in self._originals["sources"].items():
            (folder / name).write_bytes(text.encode())
        (folder / "data").mkdir()
        for name in self._originals["data"]:
            if (self.root / name).is_file():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self.root / name, folder / name)
        return folder

    @property
    def course_files(self) -> list[str]:
        """The paths of the given modules, the checks and the data sets."""
        return [*self._originals["sources"], *self._originals["data"]]

    @property
    def parameters(self) -> dict[str, list[str]]:
        """The names of each graded function's parameters."""
        return dict(self._manifest["parameters"])

    @property
    def points(self) -> dict[str, float]:
        """What each public check of a graded question is worth."""
        return dict(self._originals["points"])

    def among_files(self) -> AbstractContextManager[None]:
        """Lets checks read the course's plain files by a relative path."""
        return in_folder(self.given if self.rules.files else None)

    @cached_property
    def checks(self) -> list[Check]:
        """The public checks, as the course wrote them."""
        with self.among_files():
            checks = read_checks(self.given / _CHECKS, hidden=False)
        if not self._checks_are_edited():  # so that a debugger shows the file that the student has
            for check in checks:
                check.body.__code__ = check.body.__code__.replace(co_filename=str(self.root / _CHECKS))
        return checks

    def _checks_are_edited(self) -> bool:
        path = self.root / _CHECKS
        lines = path.read_bytes().splitlines() if path.is_file() else []
        return lines != (self.given / _CHECKS).read_bytes().splitlines()

    def read(self, folder: Path) -> Gathered:
        """Reads the work in `folder` as the grader would, or raises `UnreadableFile`."""
        modules = {name: text for name, text in self._originals["sources"].items() if name != _CHECKS}
        return read_folder(folder, modules, self.rules)

    @cached_property
    def work(self) -> Gathered:
        """What the checks run on. It is read from the handout's folder, unless it is set first."""
        return self.read(self.root)

    @property
    def code(self) -> Code:
        """The module, with every file of the student's own that it needs."""
        return self.work.code

    def notes(self, process: StudentProcess) -> list[str]:
        """Lists what the student should know besides the outcomes of the checks that `process` ran."""
        notes = [*self.work.notes, *self.work.doubts, *(process.notes or [])]
        notes += [f"This line may fail in the grader's version. {text}" for text in process.deprecations]
        if self._checks_are_edited():
            notes.append(f"Your {_CHECKS} has been changed. The course's own copy is what runs and counts.")
        if different := differences(self.rules.versions):
            notes.append(
                f"Your versions differ from the grader's: you have {different}. What works here may fail "
                f"there. To match it, use Python {self.rules.versions['python']} and run: "
                "python -m pip install -r requirements.txt"
            )
        return notes

    def process(self) -> StudentProcess:
        """Makes a process for the student's code, which starts on first use."""
        rules, given = self.rules, self.given
        return StudentProcess(self.code, rules, lambda: with_files(spawn(rules, given), given, rules.files))

    def run(self, check: Check, process: StudentProcess) -> Outcome:
        """Runs one check."""
        with self.among_files():
            return run_check(check, process, self.parameters)

    def run_question(self, question: str, process: StudentProcess) -> list[Outcome]:
        """Runs a question's public checks in order."""
        return [self.run(check, process) for check in self.checks if check.question == question]

    def dropped_note(self, question: str) -> str:
        """Says which dropped functions grading supplies. A handout cannot, as it has no solution."""
        questions = self.rules.questions
        names = [
            f for name in questions[question].needs if name in self.dropped for f in questions[name].functions
        ]
        text = f"Grading supplies the dropped {', '.join(names)} to {question}. Here, you need your own."
        return text if names else ""

    def hints(self, question: str, outcomes: dict[str, list[Outcome]]) -> list[Hint]:
        """Names known mistakes, unless a question that it depends on fails, whose bug could pass for one."""
        rules = self.rules.questions[question]
        if not all(outcome.passed for name in rules.needs for outcome in outcomes.get(name, [])):
            return []
        known = [
            MistakeSignature(
                Hint(**raw["hint"]), {check: e and Evidence(**e) for check, e in raw["answers"].items()}
            )
            for raw in self._manifest["mistakes"].get(question, [])
        ]
        return diagnose(outcomes[question], known, rules.functions)
