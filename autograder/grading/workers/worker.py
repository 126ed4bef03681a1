"""A warm grader that outlives the death of its sandbox."""

from dataclasses import dataclass, field
from pathlib import Path

from ...course import Assignment
from ...course.work import Work
from ...policy.results import Result
from ..grader import Grader
from ..public_run import grade_public


@dataclass(frozen=True)
class Job:
    """Work to grade or, with the result that it was given, to search for the cause of each failure."""

    work: Work
    result: Result | None = None
    public_only: bool = False
    earlier: Result | None = None  # what the same work was given, if only the checks have changed since


@dataclass
class Worker:
    """Grades one submission after another. It can be sent to another process until it first grades."""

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
            self.faulty, self.answers = grader.warm_up(), grader.reference.answers
            return grader.sandbox.level

    def warm_in_place(self, public_only: bool = False) -> str:
        """Does the same in the grader that it then keeps, for a worker that stays in this process."""
        grader = self.start()
        grader.reference.learning = True
        self.faulty, self.answers = grader.warm_up(False if public_only else None), grader.reference.answers
        return grader.sandbox.level

    def run(self, job: Job) -> Result:
        """Does a job, in a new sandbox if the last one has died."""
        try:
            return self._run(job)
        except ConnectionError:
            self.close()
            return self._run(job)

    def _run(self, job: Job) -> Result:
        if job.public_only:
            return grade_public(self.start(), job.work)
        if job.earlier:
            return self.start().regrade(job.work, job.earlier)
        return self.start().search(job.work, job.result) if job.result else self.start().grade(job.work)

    def start(self) -> Grader:
        """Returns the grader, which is made on first use."""
        if self._grader is None:
            self._grader = Grader(self.assignment, self.seed, self.answers, self.memo, self.temporary)
            self._grader.faulty, self._grader.reference.learning = self.faulty, False
        return self._grader

    def close(self) -> None:
        """Closes the grader, if there is one."""
        grader, self._grader = self._grader, None
        if grader:
            grader.close()
