"""Chooses among repairs that pass on different lines.

A bug can often be made up for on the line before it or the line after. Such a repair tends to leave a wrong
value in place, to spoil a right one, or to leave another line with nothing to do.
"""

import ast
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...checkkit.trusted.expressions import values
from ...checkkit.trusted.observer import Observer
from .candidates import Budget, Candidate, CandidateTester
from .draft import own_nodes, statements
from .edits import places
from .liveness import abandoned, is_rewrite
from .parting import Comparison, results
from .phrases import tokens
from .ranking import Ranking
from .weights import scores, surprises

SURE = 0.97  # the chance at which no more rivals are sought
LIKELY = 0.5  # and the least at which a line is told
STEPS = 60_000  # for rivals, after the first repair
_MOST_MOVES = 16
_PARTS = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Subscript)


@dataclass(frozen=True)
class Repair:
    """A candidate that passes, and the evidence on it by the names in `weights.toml`."""

    candidate: Candidate
    facts: dict[str, float]


class Rivals:
    """The first repair that is found for each line."""

    def __init__(self, ranking: Ranking, tester: CandidateTester, observer: Observer, budget: Budget) -> None:
        self._ranking, self._tester, self._observer, self._budget = ranking, tester, observer, budget
        self._probe = ranking.suspects.probe
        self.found: list[Repair] = []

    def seek(self) -> None:
        """Finds repairs until one is all but sure to be on the wrong line, or the budget is spent."""
        for _ in self.findings():
            if max(self.chances()[:-1]) >= SURE:
                return

    def findings(self) -> Iterator[None]:
        """Adds to `found`, and pauses after each repair."""
        for candidate in self._tester.passing(self._ranking):
            if self._ranking.is_open(candidate) and not is_rewrite(candidate.draft, candidate.edit):
                self._budget.steps = min(self._budget.steps, STEPS) if self.found else STEPS
                self._add(candidate, is_moved=False)
                for moved in self._moved(candidate):
                    if self._ranking.is_open(moved) and self._budget.lasts() and self._tester.passes(moved):
                        self._add(moved, is_moved=True)
                yield

    def options(self) -> list[dict[str, float]]:
        """Gives the facts of each repair, and last those of a bug on a line that has none."""
        rest = {"another line": 1.0, "chance of an untried edit": math.log(self._ranking.untried() + 1e-4)}
        blank = dict.fromkeys([*self.found[0].facts, *rest], 0.0)
        return [*(blank | repair.facts for repair in self.found), blank | rest]

    def chances(self) -> list[float]:
        """Gives the chance of each of the options."""
        return [math.exp(-cost) for cost in surprises(scores("repair", self.options()))]

    def best(self) -> tuple[Candidate, float]:
        """Returns the repair that is likeliest to be on the wrong line, with that chance."""
        return max(zip((repair.candidate for repair in self.found), self.chances()), key=lambda one: one[1])

    def _add(self, candidate: Candidate, is_moved: bool) -> None:
        self._ranking.close(candidate)
        draft, edit = candidate.draft, candidate.edit
        old, new = tokens(draft.text[edit.start : edit.end]), tokens(edit.text)
        common = sum(min(old.count(token), new.count(token)) for token in set(old))
        unused = abandoned(draft, edit)
        facts: dict[str, float] = {
            "doubt of its line": candidate.doubt,
            "doubt of its edit": candidate.cost - candidate.doubt,
            "score of its edit": candidate.score,
            "cost": edit.cost,
            "moved from another line": is_moved,
            "adds a line": edit.change != "changed",
            "tokens added": math.log(1 + len(new) - common),
            "tokens removed": math.log(1 + len(old) - common),
            "goes round a line": bool(unused),
            "goes round a value that differs": any(self._probe.comparison.differs(s.value) for s in unused),
            "drops a helper": any(name in old and name not in new for name in draft.helpers),
        }
        self.found.append(Repair(candidate, facts | self._effects(candidate)))

    def _effects(self, candidate: Candidate) -> dict[str, float]:
        """Makes the probe's steps on the mended code, and compares its values with the right answers'."""
        before, original = self._probe.comparison, candidate.draft.function
        mended = candidate.draft.mended(candidate.edit)
        others = [function for function in before.functions if function is not original]
        after = before.of(values(self._observer, [*others, mended], self._probe.steps)) if before.own.noted else before
        self._budget.steps -= 2000 + after.own.count
        old, new = ([place.node for place in statements(f.node)] for f in (original, mended))
        shift = len(new) - len(old)
        same = {s.lineno - shift * (s.lineno > candidate.edit.line - (candidate.edit.change == "added before")): s for s in new}
        pairs = [(s, same[s.lineno]) for s in old if s.lineno in same and after is not before]
        pairs += [(p.node, p.node) for function in others for p in statements(function.node)]
        elsewhere = [(a, b) for a, b in pairs if a is b or a.lineno != candidate.edit.line]
        here = [(a, b) for a, b in pairs if (a, b) not in elsewhere]
        partings = [statement for _, statement in before.partings()]
        return {
            "leaves the first parting": any(a in partings[:1] and after.statement_differs(b) for a, b in elsewhere),
            "leaves a parting": any(a in partings and after.statement_differs(b) for a, b in elsewhere),
            "its line comes to agree": any(not _agrees(before, a) and _agrees(after, b) for a, b in here),
            "its line agreed": any(_agrees(before, a) for a, _ in here),
            "its line still differs": any(after.statement_differs(b) for _, b in here),
            "spoils a value": any(_agrees(before, a) and after.statement_differs(b) for a, b in pairs),
            "idles an operation": any(_idle(after, b) > _idle(before, a) for a, b in elsewhere),
            "stops a line running": any(_ran(before, a) and not _ran(after, b) for a, b in elsewhere),
        }

    def _moved(self, candidate: Candidate) -> Iterator[Candidate]:
        """Yields variants of a repair that put a part of it on a line that it went round."""
        draft, edit = candidate.draft, candidate.edit
        try:
            tree = ast.parse(edit.text)
        except SyntaxError:  # a slice, or a moved line
            return
        parts = [place.node for place in places(tree) if isinstance(place.node, _PARTS)][:_MOST_MOVES]
        for doubt, suspect in self._ranking.suspects.ranked:
            for part in parts if suspect.place.node in abandoned(draft, edit) else []:
                moved = draft.replace(suspect.place.node.value, ast.unparse(part), edit.cost)
                yield replace(candidate, edit=moved, doubt=doubt, cost=candidate.cost - candidate.doubt + doubt)


def _agrees(comparison: Comparison, statement: ast.stmt) -> bool:
    given = list(results(statement))
    return any(map(comparison.agrees, given)) and not any(map(comparison.differs, given))


def _idle(comparison: Comparison, statement: ast.stmt) -> int:
    return sum(map(comparison.is_idle, own_nodes(statement)))


def _ran(comparison: Comparison, statement: ast.stmt) -> bool:
    return any(comparison.matches(node) or comparison.differs(node) for node in own_nodes(statement))
