"""A warm grader that outlives the death of its sandbox."""

from dataclasses import dataclass, field
from pathlib import Path

from ..course import Assignment
from ..grading.grader import Grader
from ..intake.records import Work
from ..store.results import Result


@dataclass
class Worker:
    """Can be sent to another process until it first grades."""

    assignment: Assignment
    seed: str
    memo: Path | None = None
    temporary: Path | None = None
    answers: dict[bytes, bytes] = field(default_factory=dict)
    faulty: dict[str, str] = field(default_factory=dict)
    _grader: Grader | None = None

    def warm_up(self) -> str:
        """Computes the reference's answers for the whole class, and returns the level of confinement."""
        with Grader(self.assignment, self.seed, temporary=self.temporary) as grader:
            _ = grader.scorer  # imports otter while the zygote starts, and before workers are forked
            self.faulty, self.answers = grader.warm_up(), grader.reference.answers
            return grader.sandbox.level

    def grade(self, work: Work) -> Result:
        try:
            return self.start().grade(work)
        except ConnectionError:
            self.close()
            return self.start().grade(work)

    def start(self) -> Grader:
        if self._grader is None:
            self._grader = Grader(self.assignment, self.seed, self.answers, self.memo, self.temporary)
            self._grader.faulty, self._grader.reference.learning = self.faulty, False
        return self._grader

    def close(self) -> None:
        grader, self._grader = self._grader, None
        if grader:
            grader.close()
