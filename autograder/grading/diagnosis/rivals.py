"""Finds repairs that pass on different lines, and chooses among them."""

import ast
import math
from collections.abc import Iterator
from dataclasses import replace

from ...checkkit.trusted.expressions import values
from ...checkkit.trusted.observer import Observer
from .candidates import Budget, Candidate, CandidateTester
from .edits import places
from .liveness import abandoned
from .ranking import Ranking
from .repair_facts import Repair, options
from .weights import scores, surprises

SURE = 0.95  # the chance at which no more rivals are sought
STEPS = 90_000  # for rivals, after the first repair
_SMALL = 4  # the size of a repair that need not be bettered
_FOR_GOING_ROUND = 20
_MOST_MOVES = 8
_MOST_VALUES = 20_000
_PARTS = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Subscript)


class Rivals:
    """The smallest repair that has been found for each line."""

    def __init__(self, ranking: Ranking, tester: CandidateTester, observer: Observer, budget: Budget) -> None:
        self.ranking, self._tester, self._observer, self._budget = ranking, tester, observer, budget
        self.found: dict[tuple[str, int], Repair] = {}

    def ranked(self) -> list[tuple[float, Candidate]]:
        """Finds repairs until one is all but sure to be on the wrong line, or the budget is spent.

        Returns them likeliest first, each after that chance.
        """
        for _ in self.findings():
            if max(self._chances()) >= SURE:
                break
        chances = self._chances() if self.found else []
        found = (repair.candidate for repair in self.found.values())
        return sorted(zip(chances, found), key=lambda one: -one[0])

    def findings(self) -> Iterator[None]:
        """Adds to `found`, and pauses after each repair."""
        self._tester.seeks_rivals = False
        for candidate in self._tester.passing(self.ranking, self._is_wanted):
            if self.ranking.suspects.is_evaded_by(candidate.draft, candidate.edit):
                continue
            if not self.found:
                self._budget.steps, self._tester.seeks_rivals = STEPS, True
            self._add(candidate, is_moved=False)
            for moved in filter(self._is_wanted, self._moved(candidate)):
                if self._budget.lasts() and self._tester.passes(moved):
                    self._add(moved, is_moved=True)
            yield

    def untried(self) -> float:
        """Gives the chance that a line with no repair is the wrong one, and its repair not yet tried."""
        return sum(chance for line, chance in self.ranking.untried.items() if line not in self.found)

    def _chances(self) -> list[float]:
        facts = options(list(self.found.values()), self.ranking.suspects, self.untried())
        return [math.exp(-cost) for cost in surprises(scores("repair", facts))][:-1]

    def _is_wanted(self, candidate: Candidate) -> bool:
        known = self.found.get(self.ranking.line_of(candidate))
        return known is None or _size(candidate) < _size(known.candidate) - 1

    def _add(self, candidate: Candidate, is_moved: bool) -> None:
        """Makes the probe's steps on the mended code, to set its values beside the right answers'."""
        self.ranking.turn_from(candidate, for_good=_size(candidate) <= _SMALL)
        probe, mended = self.ranking.suspects.probe, candidate.draft.mended(candidate.edit)
        after = probe.comparison
        if after.own.noted:
            others = [function for function in after.functions if function is not candidate.draft.function]
            after = after.of(values(self._observer, [*others, mended], probe.steps, _MOST_VALUES))
            self._budget.steps -= 2000
        self.found[self.ranking.line_of(candidate)] = Repair(candidate, mended, after, is_moved)

    def _moved(self, candidate: Candidate) -> Iterator[Candidate]:
        """Yields variants of a repair that put a part of it on a line that it went round."""
        draft, edit = candidate.draft, candidate.edit
        try:
            tree = ast.parse(edit.text)
        except SyntaxError:  # a slice, or a moved line
            return
        parts = [place.node for place in places(tree) if isinstance(place.node, _PARTS)][:_MOST_MOVES]
        for statement in abandoned(draft, edit):
            for part in parts:
                yield replace(candidate, edit=draft.replace(statement.value, ast.unparse(part), edit.cost))


def _size(candidate: Candidate) -> int:
    """Counts the tokens that an edit adds and removes, and more if it goes round a line."""
    draft, edit = candidate.draft, candidate.edit
    old, new = draft.token_counts(edit)
    return (old - new).total() + (new - old).total() + _FOR_GOING_ROUND * bool(abandoned(draft, edit))
