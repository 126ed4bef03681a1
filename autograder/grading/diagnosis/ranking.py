"""Lists the candidate repairs of a failed question, likeliest first."""

import math
from collections.abc import Iterator

from .candidates import Candidate
from .draft import Edit
from .edit_facts import EditFacts
from .suspects import Suspect, Suspects
from .syntax import NAME, written
from .weights import log_total, scores

_LIKELIEST_EDIT = 0.5  # few edits of a line cost less, so its edits need not be made before then
_FOR_A_RIVAL = 0.5  # in place of the doubt of its line
_WITHIN_REACH = 0.95  # the share of one-line bugs whose repair is among the edits
# A line's edits are weighed in tiers, each when it is due: the most that they cost, and the likely top score.
_TIERS = ((2.3, math.inf), (3.05, -2.7), (3.65, -4.5), (math.inf, -5.9))
_SCORE_OF_THE_REST = -0.5  # what all but the first tier are taken to score together
_HOPELESS = 12.0  # where the list ends


class Ranking:
    """Yields edits by the chance that their line is wrong, times the chance that they are its repair.

    Most searches end early, so a statement's edits are made only when it is due.
    """

    def __init__(self, suspects: Suspects) -> None:
        self.suspects = suspects
        # For each line that is still open, the chance that it is wrong and its repair not yet tried.
        self.untried = {_key(suspect): math.exp(-doubt) for doubt, suspect in suspects.ranked}
        self._doubts = {_key(suspect): doubt for doubt, suspect in suspects.ranked}
        # Each line's edits, likeliest last, after minus the logarithm of their chance among that line's.
        # None stands for those that have not been weighed.
        self._edits: dict[tuple[str, int], list[tuple[float, Edit | None]]] = {
            key: [(_LIKELIEST_EDIT, None)] for key in self._doubts
        }
        self._handicaps = dict(self._doubts)

    def __iter__(self) -> Iterator[Candidate]:
        suspects = {_key(suspect): suspect for _, suspect in self.suspects.ranked}
        tiers = {key: self._tiers(suspect) for key, suspect in suspects.items()}
        while waiting := [key for key in self.untried if self._edits[key] and self._due(key) < _HOPELESS]:
            key = min(waiting, key=self._due)
            surprise, edit = self._edits[key].pop()
            if edit:
                self.untried[key] -= _WITHIN_REACH * math.exp(-self._doubts[key] - surprise)
                yield Candidate(suspects[key].material.draft, edit)
            else:
                edits = [*self._edits[key][::-1], *next(tiers[key])]
                self._edits[key] = sorted(edits, key=lambda one: one[0])[::-1]

    def _tiers(self, suspect: Suspect) -> Iterator[list[tuple[float, Edit | None]]]:
        source, total = EditFacts(self.suspects, suspect), None
        for number, (dearest, _) in enumerate(_TIERS):
            edits, facts = source.take(dearest)
            weighed = scores("edit", facts)
            total = log_total([*weighed, _SCORE_OF_THE_REST]) if total is None else total
            later = [(total - best, None) for _, best in _TIERS[number + 1 :][:1]]
            yield [*((total - score, edit) for score, edit in zip(weighed, edits)), *later]

    def turn_from(self, repair: Candidate, for_good: bool) -> None:
        """Turns from a repair's line to those that share a variable with it, which may be its rivals."""
        key = self.line_of(repair)
        own = [suspect for _, suspect in self.suspects.ranked if _key(suspect) == key]
        for _, other in self.suspects.ranked:
            if any(_are_linked(one, other) for one in own):
                self._handicaps[_key(other)] = min(self._handicaps[_key(other)], _FOR_A_RIVAL)
        if for_good:
            self.untried.pop(key, None)

    def line_of(self, candidate: Candidate) -> tuple[str, int]:
        """Gives the file and the first line of the statement that a candidate edits."""
        file = candidate.draft.function.file
        starts = (line for name, line in self._doubts if name == file and line <= candidate.edit.line)
        return file, max(starts, default=0)

    def _due(self, key: tuple[str, int]) -> float:
        return self._handicaps[key] + self._edits[key][-1][0]


def _are_linked(one: Suspect, other: Suspect) -> bool:
    """Tells whether either statement reads what the other writes, governs it, or calls its function."""

    def leads(first: Suspect, second: Suspect) -> bool:
        draft, statement = second.material.draft, second.place.node
        read = set(NAME.findall(draft.head(statement)))
        if first.material.draft is not draft:
            return first.material.draft.function.node.name in read
        return first.place.node is second.place.parent or not read.isdisjoint(written(first.place.node))

    return leads(one, other) or leads(other, one)


def _key(suspect: Suspect) -> tuple[str, int]:
    return suspect.material.draft.function.file, suspect.place.node.lineno
