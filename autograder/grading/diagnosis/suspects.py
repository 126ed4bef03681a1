"""Gathers the evidence on each statement that the probe ran, and weighs how likely it is to hold the bug."""

import ast
import math
import re
from dataclasses import dataclass
from functools import cached_property

from ...checkkit.trusted.listing import ListedFunction
from ...checkkit.trusted.observer import Line, Observation, ObservedCheck
from .donors import Donor, Piece, callee, gather
from .draft import Draft, Edit
from .edits import Place
from .liveness import is_idle, is_rewrite, is_view
from .parting import only_starts, results
from .phrases import Phrases, outline, pairs, tokens
from .syntax import NAME, own_nodes, roots, statements, written
from .watch import FailedQuestion, Probe, culprit
from .weights import scores, surprises

_MAX_STATEMENTS = 80
_MAX_CHARACTERS = 20_000  # of a function
_MAX_LINE = 600
_FLOAT_ERRORS = ("overflow", "divide by zero", "invalid value")


@dataclass(frozen=True)
class Material:
    """One of the student's functions, with what the right answers have to offer it."""

    draft: Draft
    pieces: list[Piece]
    phrases: Phrases


@dataclass(frozen=True)
class Suspect:
    """A statement, and the evidence on it by the names in `weights.toml`."""

    material: Material
    place: Place
    facts: dict[str, float]


class Suspects:
    """The statements outside the functions named in `barred`."""

    def __init__(
        self, failed: FailedQuestion, checks: list[ObservedCheck], probe: Probe, barred: set[str]
    ) -> None:
        listing = failed.listing
        self._sound, self._broken = map(listing.reached_from, (failed.sound, failed.broken))
        self._listing, self.checks, self.probe, self._barred = listing, checks, probe, barred
        partings = [(f, s) for f, s in probe.comparison.partings() if barred.isdisjoint((f.name, f.owner))]
        self._partings, self._parted = [s for _, s in partings], {f.node.name for f, _ in partings}
        self._ran = {observed.check.name: self._lines_run(observed.seen) for observed in checks}
        self._probed = self._ran[probe.observed.check.name]
        self.functions = self._allowed(listing.functions_holding(self._probed))

    @cached_property
    def ranked(self) -> list[tuple[float, Suspect]]:
        """Each suspect, likeliest first, after minus the logarithm of its chance."""
        found: list[Suspect] = []
        for function in self.functions:
            draft = Draft(self._listing, function, self.probe.close, self.probe.comparison.own)
            places = [place for place in statements(function.node) if self._could_mend(draft, place.node)]
            if places and len(draft.text) <= _MAX_CHARACTERS and len(found) < _MAX_STATEMENTS:
                material = Material(draft, *gather(self._donors(draft)))
                found += [Suspect(material, place, self._facts(material, place)) for place in places]
        costs = surprises(scores("line", [suspect.facts for suspect in found[:_MAX_STATEMENTS]]))
        return sorted(zip(costs, found), key=lambda pair: pair[0])

    def dropped_by(self, draft: Draft, edit: Edit) -> list[ListedFunction]:
        """Lists the other suspected functions that an edit no longer calls."""
        old, new = (set(re.findall(r"\w+", text)) for text in (draft.text[edit.start : edit.end], edit.text))
        return [f for f in self.functions if f.node.name in old - new and f is not draft.function]

    def is_evaded_by(self, draft: Draft, edit: Edit) -> bool:
        """Tells whether an edit hides the bug: as a rewrite, or by not calling a helper that looks wrong."""
        dropped = self.dropped_by(draft, edit)
        looks_wrong = any(f.node.name in self._parted and f not in self._sound for f in dropped)
        return looks_wrong or is_rewrite(draft, edit)

    def _lines_run(self, seen: Observation) -> frozenset[Line]:
        """In a run that was too long to watch, any line of a function that was entered may have run."""
        entered = [] if seen.complete or seen.busy else self._listing.functions_holding(seen.lines)
        return seen.lines.union((function.file, line) for function in entered for line in function.span)

    def _allowed(self, functions: list[ListedFunction]) -> list[ListedFunction]:
        return [
            function for function in functions if self._barred.isdisjoint((function.name, function.owner))
        ]

    def _donors(self, draft: Draft) -> list[Donor]:
        """Takes each right answer's function of the same name and its helpers, or else all that it ran."""
        name, graded = draft.function.name, self.probe.observed.outcome.functions
        donors = []
        for right in self.probe.right:
            functions = [function for function in self._allowed(right.functions) if function.name != name]
            if namesake := right.listing.function(name):
                functions = [namesake, *(f for f in functions if f.name not in graded)]
            donors += [Donor(function, right.values, draft, self.probe.comparison) for function in functions]
        return donors

    def _could_mend(self, draft: Draft, statement: ast.stmt) -> bool:
        """A last line may have failed to run only because it is indented too far."""
        ran = _lines(draft, statement) & self._probed
        return len(draft.head(statement)) <= _MAX_LINE and bool(ran or isinstance(statement, ast.Return))

    def _facts(self, material: Material, place: Place) -> dict[str, float]:
        draft, statement = material.draft, place.node
        return (
            self._from_runs(draft, statement)
            | self._from_values(draft, statement)
            | _from_text(material, statement)
            | _from_form(draft, statement)
        )

    def _from_runs(self, draft: Draft, statement: ast.stmt) -> dict[str, float]:
        lines = _lines(draft, statement)
        ran = [observed.outcome.passed for observed in self.checks if lines & self._ran[observed.check.name]]
        failed = sum(not observed.outcome.passed for observed in self.checks)
        faults = {kind: (fault.file, fault.line) for kind, fault in self.probe.close.faults.items()}
        evidence = self.probe.observed.outcome.evidence
        form = evidence.form if evidence else ""
        raised = faults.get("raised") if " error " in form else None
        changed = faults.get("changed") if "changed argument" in form else None
        floats = next((at for kind, at in faults.items() if kind in _FLOAT_ERRORS), None)

        def feeds(fault: tuple[str, int] | None) -> bool:
            if not fault or fault[0] != draft.function.file or fault[1] not in draft.function.span:
                return False
            return fault not in lines and bool(
                written(statement) & set(NAME.findall(self._listing.text(*fault)))
            )

        return {
            "ochiai": ran.count(False) / math.sqrt(failed * len(ran)) if ran else 0,
            "every failure ran it": ran.count(False) == failed,
            "only failures ran it": bool(ran) and not any(ran),
            "did not run": not lines & self._probed,
            "raises": raised in lines,
            "feeds the line that raises": feeds(raised),
            "changes an argument": changed in lines,
            "feeds the line that changes": feeds(changed),
            "float error": floats in lines,
            "feeds the float error": feeds(floats),
            "in the function checked": draft.function.name == culprit(self.probe.observed.outcome),
            "in a helper": draft.function.name in draft.helpers,
            "used by a question that passes": draft.function in self._sound,
            "used only by others that fail": draft.function in self._broken
            and draft.function not in self._sound,
        }

    def _from_values(self, draft: Draft, statement: ast.stmt) -> dict[str, float]:
        comparison, given = self.probe.comparison, list(results(statement))
        nodes = [
            node for node in own_nodes(statement) if isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        ]
        read = [node for node in nodes if isinstance(node, ast.Name)]
        is_fed_wrong = any(comparison.differs(node) for node in read)
        parts, trusted = statement in self._partings, not self.probe.draws
        body = [place.node for place in statements(statement)]
        first = self._partings[0] if self._partings else None
        called = {callee(node) for node in nodes if isinstance(node, ast.Call)} - {draft.function.node.name}
        return {
            "agrees": comparison.statement_agrees(statement),
            "held by a right variable": comparison.is_held(statement),
            "fits its name": comparison.fits_its_name(statement),
            "belies its name": comparison.belies_its_name(statement),
            "matches": any(map(comparison.matches, given)) and not comparison.statement_differs(statement),
            "cleared": statement in comparison.cleared,
            "parts": parts,
            "parts first": statement is first,
            "parts first, with no draws": statement is first and trusted,
            "parts on right inputs": parts and not is_fed_wrong,
            "parts at times": parts and any(map(comparison.differs_at_times, given)),
            "parts after a part that agrees": parts and any(map(comparison.agrees, nodes)),
            "a part differs on right inputs": not is_fed_wrong and any(map(comparison.differs, nodes)),
            "reads a value that differs": is_fed_wrong,
            "fills the first wrong variable": statement in comparison.first_wrong_writers,
            "governs the first wrong variable": not comparison.first_wrong_writers.isdisjoint(body),
            "governs the first parting": first in body,
            "below the first parting": first is not None and first.lineno < statement.lineno,
            "does nothing to a value": any(map(comparison.is_idle, nodes)),
            "calls a suspected function": any(function.node.name in called for function in self.functions),
            "calls a function that parts": not called.isdisjoint(self._parted),
            "discards a value": isinstance(statement, ast.Expr)
            and draft.kind(statement.value) not in ("", "NoneType")
            and not written(statement),
        }


def _from_text(material: Material, statement: ast.stmt) -> dict[str, float]:
    draft, phrases = material.draft, material.phrases
    line = tokens(draft.head(statement))
    plain = outline(line, draft.locals)
    strange, odd = pairs(line) - phrases.pairs, pairs(plain) - phrases.outline_pairs
    is_known = phrases.is_line(line) or line in phrases.expressions
    return {
        "a right answer's line": phrases.is_line(line),
        "a right answer's expression": line in phrases.expressions,
        "a right answer's outline": plain in phrases.outlines,
        "only its names are strange": plain in phrases.outlines and not is_known,
        "nearly a right answer's line": 0 if is_known else phrases.likeness(line),
        "no strange pair": not strange,
        "no strange pair in outline": not odd,
        "a right answer has more on it": not is_known and phrases.extends(line),
    }


def _from_form(draft: Draft, statement: ast.stmt) -> dict[str, float]:
    value = next(iter(roots(statement)), None)
    nodes = list(own_nodes(statement))
    return {
        "unused": is_idle(draft, statement),
        "second name": isinstance(statement, ast.Assign) and isinstance(value, ast.Name),
        "view that is changed": is_view(draft, statement),
        "only starts a variable": only_starts(statement),
        "returns a name": isinstance(statement, ast.Return) and isinstance(value, ast.Name),
        "unpacks": any(isinstance(target, ast.Tuple) for target in roots(statement)[1:]),
        "a range": isinstance(statement, ast.For)
        and any(isinstance(n, ast.Constant | ast.BinOp) for n in nodes),
        "a test": isinstance(statement, ast.If | ast.While),
        "a loop": isinstance(statement, ast.For),
        "arithmetic": any(isinstance(node, ast.BinOp) for node in nodes),
        "reads an overwritten parameter": not draft.overwritten(statement).isdisjoint(
            node.id for node in nodes if isinstance(node, ast.Name)
        ),
    }


def _lines(draft: Draft, statement: ast.stmt) -> set[tuple[str, int]]:
    own = roots(statement) if hasattr(statement, "body") else [statement]
    last = max((node.end_lineno or 0 for node in own), default=statement.lineno)
    return {(draft.function.file, line) for line in range(statement.lineno, last + 1)}
