"""What verification found for one assignment."""

from collections import Counter
from dataclasses import dataclass, field

MUTANT_TARGET = 0.95


@dataclass
class Findings:
    """`tried` and `held` count trials by claim. Each problem says what to fix."""

    tried: Counter[str] = field(default_factory=Counter)
    held: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    survivors: list[str] = field(default_factory=list)
    waived: list[str] = field(default_factory=list)  # exceptions, each with its author's reason
    advice: list[str] = field(default_factory=list)  # worth reading, but no failure
    wrong_hints: int = 0

    def claim(self, name: str, holds: bool, problem: str = "") -> None:
        """Counts one trial, and keeps the problem if it did not hold."""
        self.tried[name] += 1
        self.held[name] += holds
        if problem and not holds:
            self.problems.append(problem)

    def wrong_hint(self, problem: str) -> None:
        """Records that an answer drew the hint of a mistake that it does not make."""
        self.wrong_hints += 1
        self.problems.append(problem)

    def add(self, other: "Findings") -> None:
        """Takes in what another job found."""
        self.tried.update(other.tried)
        self.held.update(other.held)
        self.problems += [
            problem for problem in dict.fromkeys(other.problems) if problem not in self.problems
        ]
        self.survivors += other.survivors
        self.waived += other.waived
        self.advice += other.advice
        self.wrong_hints += other.wrong_hints
