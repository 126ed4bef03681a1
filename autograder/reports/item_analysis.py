"""How the class did on each question and check, and which mistakes it made."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import sqrt

from ..checkkit.trusted.outcome import Hint, Outcome
from ..policy.failure_groups import FailureGroup, FailureMode, failure_modes, group_failures
from ..policy.results import QuestionResult, Result

FEWEST = 10  # submissions, below which a correlation or a pass rate says nothing


@dataclass
class ScoreSums:
    """Running sums of the share earned here (x), and of the score on the other questions (y)."""

    n: int = 0
    x: float = 0
    y: float = 0
    xx: float = 0
    yy: float = 0
    xy: float = 0

    def add(self, x: float, y: float) -> None:
        """Counts one student."""
        self.n += 1
        self.x += x
        self.y += y
        self.xx += x * x
        self.yy += y * y
        self.xy += x * y

    @property
    def mean(self) -> float:
        """Gives the mean share earned."""
        return self.x / self.n

    @property
    def discrimination(self) -> float | None:
        """Pearson's correlation of x and y, where both vary."""
        spread_x, spread_y = self.xx - self.x**2 / self.n, self.yy - self.y**2 / self.n
        if self.n < FEWEST or min(spread_x, spread_y) < 1e-9 * self.n:
            return None
        return (self.xy - self.x * self.y / self.n) / sqrt(spread_x * spread_y)


@dataclass
class CheckStatistics:
    """How the class did on one check."""

    name: str
    title: str
    hidden: bool
    passes: ScoreSums = field(default_factory=ScoreSums)
    timed_out: int = 0
    unexplained: int = 0  # failures of written code that matches no known mistake
    otherwise_right: int = 0  # submissions that pass the question's other checks
    lone_failures: int = 0  # those of them that fail this one, unexplained

    @property
    def doubts(self) -> list[str]:
        """Why the fault may lie with the check or the handout."""
        n, r, doubts = self.passes.n, self.passes.discrimination, []
        if n < FEWEST:
            return []
        if self.passes.mean < 0.2:
            doubts.append(f"Only {self.passes.x:.0f} of {n} pass.")
        mostly_unexplained = self.unexplained >= max(5, (n - self.passes.x) / 2)
        if mostly_unexplained and r is not None and r < -max(0.1, 2 / sqrt(n)):
            doubts.append("Students who do well elsewhere fail it more often than the rest.")
        if self.lone_failures >= max(3, 0.3 * self.otherwise_right):
            doubts.append(
                f"{self.lone_failures} of the {self.otherwise_right} who pass the question's other checks "
                "fail it, and match no known mistake."
            )
        if self.timed_out >= max(3, 0.15 * n):
            doubts.append(f"{self.timed_out} of {n} run out of time.")
        return doubts


@dataclass
class QuestionStatistics:
    """How the class did on one question, and on each of its checks."""

    title: str
    points: float
    shares: ScoreSums = field(default_factory=ScoreSums)
    full_marks: int = 0
    checks: dict[str, CheckStatistics] = field(default_factory=dict)

    def add(self, question: QuestionResult, rest: float) -> None:
        """Counts one student, who scored `rest` on the other questions."""
        outcomes = question.outcome.checks
        failures = sum(not outcome.passed for outcome in outcomes)
        self.shares.add(question.score / question.max_score, rest)
        self.full_marks += not failures
        for outcome in outcomes:
            if outcome.status == "not started":
                continue  # an unwritten function says nothing about its checks
            if outcome.check not in self.checks:
                self.checks[outcome.check] = CheckStatistics(outcome.check, outcome.title, outcome.hidden)
            check = self.checks[outcome.check]
            check.passes.add(outcome.passed, rest)
            check.timed_out += outcome.timed_out
            alone = failures == 1 and not outcome.passed
            check.otherwise_right += alone or not failures
            if not outcome.passed and not question.outcome.hints:
                check.unexplained += 1
                check.lone_failures += alone


@dataclass
class GraderError:
    """A check that broke, and the students whom that affects."""

    example: Outcome
    students: list[str] = field(default_factory=list)


class ItemAnalysis:
    """The class's statistics, gathered one result at a time."""

    def __init__(self) -> None:
        self.counted = 0
        self.questions: dict[str, QuestionStatistics] = {}
        self.errors: dict[str, GraderError] = {}  # by check
        self._mistakes: dict[Hint, list[str]] = defaultdict(list)
        self._groups: set[str] = set()
        self._unnamed: list[tuple[str, FailureMode]] = []
        self._first_failures: dict[str, Outcome] = {}  # by the key of a failure group

    def add(self, student: str, group: str, result: Result) -> None:
        """Counts one submission."""
        for mode in failure_modes(result):
            if not mode.mistakes:
                self._unnamed.append((student, mode))
                checks = result.questions[mode.question].outcome.checks
                self._first_failures.setdefault(mode.key, next(o for o in checks if o.status == "failed"))
        for question in result.questions.values():
            attempt = question.outcome
            for hint in attempt.hints:
                self._mistakes[hint].append(student)
            errors = {o.check: o for o in [*attempt.public, *attempt.checks] if o.status == "error"}
            for check, outcome in errors.items():
                self.errors.setdefault(check, GraderError(outcome)).students.append(student)
        if result.status != "graded" or group in self._groups:
            return  # blank work fails everything, which would make every question look discriminating
        if group:
            self._groups.add(group)
        self.counted += 1
        total = result.score
        for name, question in result.questions.items():
            if question.max_score:
                if name not in self.questions:
                    self.questions[name] = QuestionStatistics(question.title, question.max_score)
                self.questions[name].add(question, total - question.score)

    @property
    def mistakes(self) -> list[tuple[Hint, list[str]]]:
        """Each named mistake with those who made it, commonest first."""
        return sorted(self._mistakes.items(), key=lambda item: (-len(item[1]), item[0].mistake))

    @property
    def unnamed(self) -> list[tuple[FailureGroup, Outcome]]:
        """Each failure with no name that several students share, commonest first, with one failed check."""
        shared = [group for group in group_failures(self._unnamed) if len(group.submissions) > 1]
        return [(group, self._first_failures[group.key]) for group in shared]

    @property
    def suspects(self) -> list[CheckStatistics]:
        """Lists the checks that may be at fault, going by who fails them."""
        return [check for q in self.questions.values() for check in q.checks.values() if check.doubts]
