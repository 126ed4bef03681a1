"""An instructor's notebook once it is read, whichever tool it was written for."""

import re
from dataclasses import dataclass, field
from typing import Any

from ...checkkit.source.plan import NotebookTest, Role
from ...course.reading import RESERVED_COLUMNS


@dataclass
class SourceCell:
    """One cell in both editions. `student` or `solution` is None where that edition lacks the cell."""

    number: int  # in the instructor's notebook
    kind: str
    student: str | None
    solution: str | None
    role: Role = "given"
    question: str = ""
    original: dict[str, Any] = field(default_factory=dict)  # for its id, metadata and attachments
    tested: list[str] = field(default_factory=list)  # the questions whose tests run after it


@dataclass
class SourceQuestion:
    """A question that tests grade, or one that staff mark."""

    title: str
    points: float
    wording: str = ""
    model_answer: str = ""


@dataclass
class Source:
    """All that an import takes from the notebook."""

    cells: list[SourceCell] = field(default_factory=list)
    tests: list[NotebookTest] = field(default_factory=list)
    questions: dict[str, SourceQuestion] = field(default_factory=dict)
    written: dict[str, SourceQuestion] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)  # that its settings give to students
    private_files: list[str] = field(default_factory=list)
    shared: bool = False  # these three are as on `Plan`
    seed: int | None = None
    seed_variable: str = ""
    notes: list[tuple[int, str]] = field(default_factory=list)  # what is not carried over, by cell

    def new_id(self, name: str) -> str:
        """Makes an unused question id of a question's name in the notebook."""
        base = "_".join(re.findall(r"[a-z0-9]+", name.lower()))
        base = base if base[:1].isalpha() and base not in RESERVED_COLUMNS else f"q_{base}".rstrip("_")
        names = (base if number == 1 else f"{base}_{number}" for number in range(1, 10_000))
        return next(name for name in names if name not in self.questions and name not in self.written)
