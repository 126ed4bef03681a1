"""The public facts about an assignment, and the code that a student hands in."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Measure:
    """How an open task is scored. A target below the baseline means that lower is better."""

    name: str
    baseline: float
    target: float
    leaderboard: bool = True

    def credit(self, value: float) -> float:
        """Gives the share of the points that `value` earns, in a straight line from baseline to target."""
        return min(1.0, max(0.0, (value - self.baseline) / (self.target - self.baseline)))


@dataclass(frozen=True)
class QuestionRules:
    """What both sides may know about one question."""

    title: str
    points: float  # 0 when the question is dropped or practice
    functions: list[str]  # each a function, `Class.method`, a class, or a short answer's name
    needs: list[str]  # every question it depends on, directly or not
    forbidden: list[str]
    part: str = "code"
    kind: str = "function"
    measure: Measure | None = None
    dropped: bool = False
    practice: bool = False
    extra_credit: bool = False

    @property
    def form_only(self) -> bool:
        """Whether the public checks test only the form of the answer, and so carry no points."""
        return self.kind == "answer" or self.measure is not None


@dataclass(frozen=True)
class Rules:
    """What both sides may know about an assignment. It holds no secret."""

    module: str
    title: str
    questions: dict[str, QuestionRules]
    written: dict[str, str]
    libraries: list[str]
    given: list[str]
    hidden_share: float
    public_seconds: float
    hidden_seconds: float
    statement_seconds: float
    memory_mb: int
    file_mb: int
    classes: dict[str, list[str]] = field(default_factory=dict)  # the stub's, with the methods left to write
    values: list[str] = field(default_factory=list)  # short answers that are plain module-level values
    signatures: dict[str, list[str]] = field(default_factory=dict)  # the stub's; keywords only after "*"
    versions: dict[str, str] = field(default_factory=dict)  # of "python" and each library
    files: list[str] = field(default_factory=list)  # the paths at which the code finds the course's files
    notebook: str = ""  # the handout's name for it, if the assignment is an imported notebook
    cell_seconds: float = 30
    notebook_seconds: float = 300

    @property
    def python(self) -> tuple[int, int]:
        """The version of Python whose syntax students may use."""
        major, minor = self.versions.get("python", "3.11").split(".")
        return int(major), int(minor)

    @property
    def graded(self) -> frozenset[str]:
        """Every name that a question lists."""
        return frozenset(name for question in self.questions.values() for name in question.functions)

    @classmethod
    def from_dict(cls, raw: dict[str, Any]) -> "Rules":
        """Reverses `dataclasses.asdict`."""
        questions = {}
        for name, question in raw["questions"].items():
            measure = question.get("measure") and Measure(**question["measure"])
            questions[name] = QuestionRules(**question | {"measure": measure})
        fields: dict[str, Any] = {"questions": questions}
        return cls(**raw | fields)

    def checked_by(self, question: str) -> list[str]:
        """Lists what a question's checks may call: its own functions, and those that it depends on."""
        return [
            f for name in (question, *self.questions[question].needs) for f in self.questions[name].functions
        ]

    def number(self, name: str) -> int:
        """Gives a question's number, which runs on through the written ones and survives a drop."""
        return [*self.questions, *self.written].index(name) + 1


@dataclass(frozen=True)
class Code:
    """A student's module, and their own helper modules by relative path (`helpers.py`, `util/io.py`)."""

    filename: str
    source: str
    helpers: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # small text files that the code names
