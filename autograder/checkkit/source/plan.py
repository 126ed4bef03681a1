"""What grading needs to know about an imported notebook. A handout has it without the hidden tests."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Literal

Role = Literal["given", "locked", "answer", "written", "test", "check"]


@dataclass(frozen=True)
class HandoutCell:
    """A cell as students get it.

    A `test` cell holds a test's own code, and a `check` cell only calls `grader.check`. Grading puts a
    `locked` cell back as it was. `answer` and `written` cells are the student's to fill in.
    """

    kind: str  # "code", "markdown" or "raw"
    text: str
    role: Role = "given"
    question: str = ""
    ids: list[str] = field(default_factory=list)  # Jupyter's and nbgrader's
    tested: list[str] = field(default_factory=list)  # the questions whose tests run just after it
    raises: bool = False  # it does so in the solution too


@dataclass(frozen=True)
class NotebookTest:
    """One test. Its names come from `given`, from earlier tests, from the builtins or from the student."""

    name: str
    question: str
    title: str
    cell: int  # in the instructor's notebook
    code: str
    hidden: bool = False
    points: float = 0
    style: Literal["doctest", "statements", "cell"] = "statements"  # a cell's last value is its score
    success: str = ""
    failure: str = ""
    needs: list[str] = field(default_factory=list)  # tests that must pass too
    given: dict[str, str] = field(default_factory=dict)  # the instructor's import or def for a name
    helpers: list[str] = field(default_factory=list)  # those of `given` that a given cell defines
    earlier: list[str] = field(default_factory=list)  # names that an earlier test set
    variables: list[str] = field(default_factory=list)  # names that the notebook's cells set
    outputs: list[str] = field(default_factory=list)  # files that it reads, and the cells write
    allowed: list[str] = field(default_factory=list)  # what it needed of the solution's objects


@dataclass(frozen=True)
class Plan:
    """An imported notebook's cells and tests."""

    cells: list[HandoutCell]
    tests: list[NotebookTest]
    stars: list[str] = field(default_factory=list)  # modules that it imports * from
    shared: bool = False  # whether what a test sets lasts, as under nbgrader
    globals: list[str] = field(default_factory=list)  # names that the solution's functions read
    seed: int | None = None  # is set before each cell: in `seed_variable`, or else in numpy and random
    seed_variable: str = ""
    source: str = ""  # a digest of the instructor's notebook and the files beside it
    files: list[str] = field(default_factory=list)  # that students get
    private_files: list[str] = field(default_factory=list)  # that only tests read

    def public(self) -> "Plan":
        """Gives the plan that a handout may hold."""
        tests = [test for test in self.tests if not test.hidden]
        return replace(self, tests=tests, source="", private_files=[])

    def dumps(self) -> str:
        """Writes it as JSON."""
        return json.dumps(asdict(self), indent=1) + "\n"

    @classmethod
    def loads(cls, data: bytes) -> "Plan":
        """Reverses `dumps`."""
        raw = json.loads(data)
        raw["cells"] = [HandoutCell(**cell) for cell in raw["cells"]]
        raw["tests"] = [NotebookTest(**test) for test in raw["tests"]]
        return cls(**raw)
