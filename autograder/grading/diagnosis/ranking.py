"""Lists the candidate repairs of a failed question, likeliest first."""

import ast
import math
from collections.abc import Iterator
from itertools import chain

from ...checkkit.trusted.listing import ListedFunction, Listing
from ...checkkit.trusted.observer import Observation, ObservedCheck
from .candidates import Candidate
from .donors import Donor, borrowings, gather, target_of
from .draft import NAME, Draft, Edit, roots, statements
from .edits import Place
from .repairs import repairs

_MAX_STATEMENTS = 60
_MAX_CHARACTERS = 20_000  # of a function
_MAX_LINE = 600


class Ranking:
    """`close` is the record of the probe's steps, and `right` holds the right answers' records."""

    def __init__(
        self,
        listing: Listing,
        checks: list[ObservedCheck],
        probe: ObservedCheck,
        close: Observation,
        right: list[tuple[Listing, Observation]],
    ) -> None:
        self._listing, self._checks, self._probe = listing, checks, probe
        self._close, self._right = close, right

    def candidates(self, barred: set[str]) -> Iterator[Candidate]:
        """Yields edits of the lines that the probe ran, outside the functions named in `barred`."""
        ranked: list[tuple[float, int, Draft, Edit]] = []
        room = _MAX_STATEMENTS
        functions = _functions_run(self._listing, self._probe.seen, barred)
        calls = [f"{function.node.name}(" for function in functions]
        for function in functions:
            draft = Draft(self._listing, function, self._close)
            if len(draft.text) > _MAX_CHARACTERS:
                continue
            donors = list(self._donors(draft, barred))
            pieces = gather(donors)
            for place in statements(function.node):
                if room and (doubt := self._doubt(draft, place, donors)) is not None:
                    room -= 1
                    for edit in chain(repairs(draft, place), borrowings(draft, place, pieces)):
                        ranked.append(
                            (edit.cost + doubt + _loss(draft, edit, calls), len(ranked), draft, edit)
                        )
        tried = set()
        for _, _, draft, edit in sorted(ranked):
            text = draft.edited(edit)
            if (key := hash(text)) not in tried:
                tried.add(key)
                yield Candidate(draft, edit)

    def _donors(self, draft: Draft, barred: set[str]) -> Iterator[Donor]:
        """The right answers' function of the same name, and the helpers that they ran."""
        name, graded = draft.function.name, self._probe.outcome.functions
        for listing, seen in self._right:
            functions = [f for f in _functions_run(listing, seen, barred) if f.name != name]
            if namesake := listing.function(name):
                functions = [namesake, *(f for f in functions if f.name not in graded)]
            yield from (Donor(function, seen, draft) for function in functions)

    def _doubt(self, draft: Draft, place: Place, donors: list[Donor]) -> float | None:
        """What to add to the cost of a statement's edits, or None if they cannot mend the probe."""
        statement, file = place.node, draft.function.file
        own = roots(statement) if hasattr(statement, "body") else [statement]
        last = max((node.end_lineno or 0 for node in own), default=statement.lineno)
        lines = {(file, line) for line in range(statement.lineno, last + 1)}
        if sum(len(draft.source(node)) for node in own) > _MAX_LINE:
            return None
        if not lines & self._probe.seen.lines:
            # A last line may have failed to run only because it is indented too far.
            return 3.0 if isinstance(statement, ast.Return) else None
        ran = [observed.outcome.passed for observed in self._checks if lines & observed.seen.lines]
        failed = sum(not observed.outcome.passed for observed in self._checks)
        doubt = 1.5 * (1 - ran.count(False) / math.sqrt(failed * len(ran)))  # Ochiai's coefficient
        for kind in ("raised", "changed"):
            if (fault := self._close.faults.get(kind)) and (fault.file, fault.line) in lines:
                doubt -= 0.6
        if (name := target_of(statement)) in draft.values and any(d.agrees_on(name) for d in donors):
            doubt += 0.8
        return doubt


def _functions_run(listing: Listing, seen: Observation, barred: set[str]) -> list[ListedFunction]:
    return [
        function
        for function in listing.functions
        if barred.isdisjoint((function.name, function.owner))
        and any((function.file, line) in seen.lines for line in function.span)
    ]


def _loss(draft: Draft, edit: Edit, calls: list[str]) -> float:
    """The cost of dropping variables that the student worked out, or `calls` of functions that they wrote.

    Going round a function hides any bug in it, so its own lines are tried first.
    """
    old = draft.text[edit.start : edit.end]
    lost = {name for name in NAME.findall(old) if name in draft.locals and name not in draft.parameters}
    cost = 0.3 * len(lost.difference(NAME.findall(edit.text))) if lost else 0
    return cost + 3 * sum(call in old and call not in edit.text for call in calls)
