"""Lists the candidate repairs of a failed question, likeliest first."""

import ast
import heapq
import math
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, count

from ...checkkit.trusted.listing import ListedFunction, Listing
from ...checkkit.trusted.observer import Observation, ObservedCheck
from .candidates import Candidate
from .donors import Donor, Piece, borrowings, gather
from .draft import NAME, Draft, Edit, roots, statements
from .edits import Place
from .liveness import abandoned, is_idle
from .repairs import repairs
from .watch import Probe

_MAX_STATEMENTS = 60
_MAX_CHARACTERS = 20_000  # of a function
_MAX_LINE = 600
_CHEAPEST = 0.8  # of nearly all edits
_FOR_AGREEMENT = (0, 0.8, 1.6)


class Ranking:
    """Orders edits by how plain they are, and by how much the evidence points to their line."""

    def __init__(self, listing: Listing, checks: list[ObservedCheck], probe: Probe) -> None:
        self._listing, self._checks, self._probe = listing, checks, probe
        self._first_parting = next((statement for _, statement in probe.comparison.partings()), None)

    def candidates(self, barred: set[str]) -> Iterator[Candidate]:
        """Yields edits of the lines that the probe ran, outside the functions named in `barred`.

        Most searches end early, so a statement's edits are made, and each is weighed, only when it is due.
        """
        functions = _functions_run(self._listing, self._probe.observed.seen, barred)
        calls = [f"{function.node.name}(" for function in functions]
        pieces = cache(partial(self._pieces, barred))
        order = count()
        queue: list[tuple[float, int, Draft, Place | Edit, bool]] = []
        for function in functions:
            draft = Draft(self._listing, function, self._probe.close)
            for place in statements(function.node) if len(draft.text) <= _MAX_CHARACTERS else []:
                if len(queue) < _MAX_STATEMENTS and (doubt := self._doubt(draft, place)) is not None:
                    heapq.heappush(queue, (doubt + _CHEAPEST, next(order), draft, place, False))
        tried = set()
        while queue:
            cost, turn, draft, item, is_weighed = heapq.heappop(queue)
            if isinstance(item, Place):
                for edit in chain(repairs(draft, item), borrowings(draft, item, pieces(draft))):
                    heapq.heappush(queue, (cost - _CHEAPEST + edit.cost, next(order), draft, edit, False))
            elif not is_weighed and (loss := _loss(draft, item, calls)):
                heapq.heappush(queue, (cost + loss, turn, draft, item, True))
            elif (key := hash(draft.edited(item))) not in tried:
                tried.add(key)
                yield Candidate(draft, item)

    def _pieces(self, barred: set[str], draft: Draft) -> list[Piece]:
        """Borrows from the right answers' function of the same name, or else from all that they ran."""
        name, graded = draft.function.name, self._probe.observed.outcome.functions
        donors = []
        for right in self._probe.right:
            functions = [f for f in _functions_run(right.listing, right.seen, barred) if f.name != name]
            if namesake := right.listing.function(name):
                functions = [namesake, *(f for f in functions if f.name not in graded)]
            donors += [Donor(function, right.seen, draft) for function in functions]
        return gather(donors)

    def _doubt(self, draft: Draft, place: Place) -> float | None:
        """What to add to the cost of a statement's edits, or None if they cannot mend the probe."""
        statement, file = place.node, draft.function.file
        own = roots(statement) if hasattr(statement, "body") else [statement]
        last = max((node.end_lineno or 0 for node in own), default=statement.lineno)
        lines = {(file, line) for line in range(statement.lineno, last + 1)}
        if sum(len(draft.source(node)) for node in own) > _MAX_LINE:
            return None
        if not lines & self._probe.observed.seen.lines:
            # A last line may have failed to run only because it is indented too far.
            return 3.0 if isinstance(statement, ast.Return) else None
        ran = [observed.outcome.passed for observed in self._checks if lines & observed.seen.lines]
        failed = sum(not observed.outcome.passed for observed in self._checks)
        doubt = 1.5 * (1 - ran.count(False) / math.sqrt(failed * len(ran)))  # Ochiai's coefficient
        for kind in ("raised", "changed"):
            if (fault := self._probe.close.faults.get(kind)) and (fault.file, fault.line) in lines:
                doubt -= 0.6
        if is_idle(draft, statement):
            return doubt - 1.5
        if statement is self._first_parting:
            doubt -= 0.6
        return doubt + _FOR_AGREEMENT[self._probe.comparison.agreement(statement)]


def _functions_run(listing: Listing, seen: Observation, barred: set[str]) -> list[ListedFunction]:
    return [
        function
        for function in listing.functions
        if barred.isdisjoint((function.name, function.owner))
        and any((function.file, line) in seen.lines for line in function.span)
    ]


def _loss(draft: Draft, edit: Edit, calls: list[str]) -> float:
    """The cost of dropping variables that the student worked out, or `calls` of functions that they wrote.

    Going round a line or a function hides any bug in it, so its own edits are tried first.
    """
    old = draft.text[edit.start : edit.end]
    lost = {name for name in NAME.findall(old) if name in draft.locals and name not in draft.parameters}
    cost = 0.3 * len(lost.difference(NAME.findall(edit.text))) if lost else 0
    cost += 0.8 * bool(cost and abandoned(draft, edit))
    return cost + 3 * sum(call in old and call not in edit.text for call in calls)
