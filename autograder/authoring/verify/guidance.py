"""What mutants suggest to an author whose question has no known mistake yet."""

from collections import defaultdict

from ...checkkit.trusted.outcome import Outcome
from ...course import Assignment
from .mutants import Mutant

_SUGGESTIONS = 3


class Guidance:
    """Collects the mutants that run and give a wrong answer, as those are what a student might hand in."""

    def __init__(self, assignment: Assignment, with_mistakes: set[str]) -> None:
        self._assignment = assignment
        self._with_mistakes = with_mistakes
        self._plausible: dict[str, dict[int, Mutant]] = defaultdict(dict)

    def note(self, question: str, mutant: Mutant, outcomes: list[Outcome]) -> None:
        """Keeps the shortest change to each line, if a check refused its answer and nothing crashed."""
        words = {word for outcome in outcomes if outcome.evidence for word in outcome.evidence.form.split()}
        is_plausible = words and words.isdisjoint({"error", "missing", "None"})
        if is_plausible and question not in self._with_mistakes and not mutant.change.endswith("dropped"):
            kept = self._plausible[question].setdefault(mutant.line, mutant)
            self._plausible[question][mutant.line] = min(kept, mutant, key=lambda one: len(one.change))

    def advice(self) -> list[str]:
        """Gives, for each such question, slips to start from and the lines that would list one."""
        name, texts = self._assignment.id, []
        for question, found in self._plausible.items():
            shown = sorted(found.values(), key=lambda mutant: not self._is_graded(mutant))[:_SUGGESTIONS]
            slips = [f"\n  line {m.line}: {m.change}" for m in shown]
            listed = self._assignment.questions[question].functions[0]
            function = shown[0].function if self._is_graded(shown[0]) else listed
            texts.append(
                f"'{question}' has no known mistake, so none of its hints is in your words. The checks catch "
                f"these slips in solutions/{name}.py:{''.join(slips)}\n"
                f"  To name the first, copy {function} to the top level of solutions/mistakes/{name}.py "
                f'under a new name, make the slip, and put @mistake("{function}", "your hint") above it.'
            )
        return texts

    def _is_graded(self, mutant: Mutant) -> bool:
        """Tells whether a mistake can replace the function that holds the change, as it cannot a helper."""
        return not self._assignment.functions.keys().isdisjoint(
            {mutant.function, mutant.function.partition(".")[0]}
        )
