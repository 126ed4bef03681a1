"""The handout folder on a student's machine."""

import json
import re
import tokenize
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from ..protocol.rules import Code, Rules
from ..trusted.evidence import MistakeSignature, diagnose
from ..trusted.outcome import Evidence, Hint, Outcome
from ..trusted.runner import Check, read_checks, run_check
from ..trusted.spawn import spawn
from ..trusted.student_process import StudentProcess

_WORD = re.compile(r"\w+")
_IMPORT = re.compile(r"^\s*(?:from|import)\s.*", re.MULTILINE)


class UnreadableFile(Exception):
    """The student's file is missing, or Python cannot decode it."""


@dataclass
class Handout:
    root: Path

    def __post_init__(self) -> None:
        self._manifest = json.loads((self.root / "checkkit" / "course.json").read_bytes())
        self.rules = Rules.from_dict(self._manifest["rules"])
        self.questions = {name: q for name, q in self.rules.questions.items() if not q.dropped}
        self.dropped = self.rules.questions.keys() - self.questions.keys()

    @cached_property
    def checks(self) -> list[Check]:
        return read_checks(self.root / "test_public.py", hidden=False)

    @cached_property
    def code(self) -> Code:
        """The module, with every file of the student's own that it imports."""
        name = f"{self.rules.module}.py"
        sources = {name: self._read(name)}
        given = {*self.rules.given, *self.rules.libraries, "check", "checkkit", "conftest", "explore"}
        waiting = [name]
        while waiting:
            for word in set(_WORD.findall(" ".join(_IMPORT.findall(sources[waiting.pop()])))) - given:
                package = (
                    [] if (self.root / word / "pyvenv.cfg").exists() else self.root.glob(f"{word}/**/*.py")
                )
                for path in [*self.root.glob(f"{word}.py"), *package]:
                    if (relative := path.relative_to(self.root).as_posix()) not in sources:
                        sources[relative] = self._read(relative)
                        waiting.append(relative)
        return Code(name, sources.pop(name), dict(sorted(sources.items())))

    def _read(self, name: str) -> str:
        try:
            with tokenize.open(self.root / name) as file:
                return file.read()
        except FileNotFoundError:
            raise UnreadableFile(f"There is no {name} in {self.root}. Keep your work in that file.") from None
        except (SyntaxError, UnicodeError) as error:
            raise UnreadableFile(f"Python cannot read {name}: {error}. Save it as UTF-8.") from None

    def process(self) -> StudentProcess:
        return StudentProcess(self.code, self.rules, partial(spawn, self.rules, self.root))

    def run(self, check: Check, process: StudentProcess) -> Outcome:
        return run_check(check, process, self._manifest["parameters"])

    def run_question(self, question: str, process: StudentProcess) -> list[Outcome]:
        return [self.run(check, process) for check in self.checks if check.question == question]

    def dropped_note(self, question: str) -> str:
        """A handout cannot stand in for a dropped question, as grading does, without its solution."""
        questions = self.rules.questions
        names = [
            f for name in questions[question].needs if name in self.dropped for f in questions[name].functions
        ]
        text = f"Grading supplies the dropped {', '.join(names)} to {question}. Here, you need your own."
        return text if names else ""

    def hints(self, question: str, outcomes: dict[str, list[Outcome]]) -> list[Hint]:
        """Nothing unless the questions it depends on pass, as their bugs could pass for a mistake here."""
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
