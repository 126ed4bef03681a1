"""Runs a student's code on a tiny input, confined, as it is and with a line changed."""

import ast
import random
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...checkkit.authoring.display import show, tidy
from ...checkkit.failure import Failure
from ...checkkit.trusted.listing import ListedFunction, Listing
from ...checkkit.trusted.observer import Event, Observer, Variable
from ...grading.check_runner import CheckRunner
from ...grading.diagnosis.edits import Place, altered, mutations, places
from ...grading.diagnosis.syntax import roots, statements
from ...similarity.profiles import Passage
from .examples import STEPS, Example
from .excerpts import COLUMNS, Lines, needed_lines, rows

Patch = tuple[str, int, str, str]
TRIALS = 6  # changes that are tried for one question
_CALLS = 18  # examples that are tried for one student
_MOST_ROWS = 32
_ROUND = re.compile(r"[-\d\[\](), ]|(?<!\d\d)\.\d{1,2}(?!\d)|True|False")
_NOISE = re.compile(r"(?<![\w.])\d(\.\d+)?e-(0[89]|[1-9]\d+)")


@dataclass(frozen=True)
class Outcome:
    """What a call did."""

    words: str  # as in "returns `2`"
    value: Any = None


@dataclass(frozen=True)
class Run:
    """A call of the student's code as it is."""

    example: Example
    call: str  # with the student's own names for the parameters
    result: Outcome
    function: ListedFunction  # the one to ask about: that which is called, or the helper that does its work
    events: list[Event]  # in that function
    lines: set[int]  # those that may be asked about
    shown: Lines  # all that the call depends on
    steps: int  # how many lines it ran

    def statements(self, lines: set[int]) -> list[Place]:
        """Returns the function's statements that start on these lines."""
        return [place for place in statements(self.function.node) if place.node.lineno in lines]

    def when(self, line: int) -> str:
        """Names the moment at which a line has run for the first time."""
        again = sum(event.line == line for event in self.events) > 1
        return f"Just after line {line} {'first ' if again else ''}runs"

    def set_by(self, statement: ast.stmt) -> list[Variable]:
        """Returns the variables that an assignment changed the first time that it ran."""
        if not isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign):
            return []
        if isinstance(statement.value, ast.Constant):
            return []
        events, span = self.events, range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
        start = next((i for i, event in enumerate(events) if event.line in span), len(events))
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = {ast.unparse(node) for target in targets for node in ast.walk(target)} - {"_"}
        changes: dict[str, Variable] = {}
        for event in events[start:]:
            if event.line not in span or event.depth != events[start].depth:
                break
            changes |= {v.name: v for v in event.changes if v.name in names}
            if len(span) == 1:
                break  # the next event on this line is its second run, as in a loop of one line
        return [Variable(v.name, without_noise(v.shown), v.kind, v.digest) for v in changes.values()]

    def is_filled(self, variable: Variable) -> bool:
        """An array from `np.empty` holds whatever was in memory, which nobody can be asked for."""
        return not re.search(
            rf"\b{re.escape(variable.name)}\b.* = .*\bempty", ast.unparse(self.function.node)
        )

    def can_be_worked(self, variable: Variable) -> bool:
        """Whether its value is short, round, and shown in full."""
        shown = variable.shown
        is_round = not _ROUND.sub("", shown) and (variable.kind == "int" or not re.search(r"\d{3}", shown))
        return len(shown) <= 50 and is_round and self.is_filled(variable)

    def patch(self, place: Place, new: ast.AST) -> Patch:
        """Returns the function with one node replaced, as the student's process takes it."""
        function = self.function
        text = place.unparse_with(new, altered(function.node, decorator_list=[]))
        indented = textwrap.indent(text, " " if function.owner else "")
        return function.file, function.first_line, function.owner, indented


class Tracer:
    """One student's process, and what can be found out by running it."""

    def __init__(
        self, runner: CheckRunner, observer: Observer, passages: list[Passage], draw: random.Random
    ) -> None:
        self.draw, self._runner, self._observer = draw, runner, observer
        self._listing = Listing(observer.process.code)
        self._passages = {(passage.file, passage.name): passage for passage in passages}

    def runs(self, examples: dict[str, list[Example]]) -> Iterator[Run]:
        """Takes the functions by lot, with more chance for those that hold more of the student's work."""
        sizes = {name: len(passage.features) for (_, name), passage in self._passages.items()}
        lots = {name: self.draw.expovariate(min(sizes.get(name, 1), 40)) for name in examples}
        shuffled = [
            self.draw.sample(examples[name], len(examples[name]))
            for name in sorted(lots, key=lots.__getitem__)
        ]
        for example in [own[turn] for turn in range(3) for own in shuffled if turn < len(own)][:_CALLS]:
            if self._observer.process.seconds_spent > self._runner.rules.hidden_seconds:
                return
            if run := self._run(example):
                yield run

    def _run(self, example: Example) -> Run | None:
        """Returns None unless the call succeeds, always with the same answer, and its code fits a page."""
        self._observer.question = example.question
        if not (result := self.outcome(example)) or not result.words.startswith("returns"):
            return None
        seen = self._observer.check(example.as_check([]), STEPS, entry=len(example.steps)).seen
        if not seen.events or not seen.complete:
            return None
        helpers = [e for e in seen.events if e.depth == 1 and e.function not in self._runner.rules.graded]
        only_passes_on = len({event.line for event in seen.events if not event.depth}) <= 2
        entry = helpers[0] if helpers and only_passes_on else seen.events[0]
        named = (
            f for f in reversed(self._listing.functions) if (f.file, f.name) == (entry.file, entry.function)
        )
        function = next(named, None)
        if function is None or (passage := self._passages.get((function.file, function.name))) is None:
            return None
        shown = needed_lines(self._listing, function, seen.lines, self._runner.rules.given)
        if not shown or rows(shown) > _MOST_ROWS:
            return None
        events = [e for e in seen.events if (e.file, e.function) == (entry.file, entry.function)]
        ran = {line for file, line in seen.lines if file == function.file}
        lines = {line for _, line in passage.features} & ran - {function.node.lineno}
        call = example.spelled({step.function: self._parameters(step.function) for step in example.steps})
        return Run(example, call, result, function, events, lines, shown, seen.steps)

    def _parameters(self, name: str) -> list[str]:
        """Returns the names by which the student's function takes its arguments, if it surely does."""
        function = self._listing.function(name) or self._listing.function(f"{name}.__init__")
        if not function or function.node.decorator_list:
            return []
        given = function.node.args
        return (
            [] if given.posonlyargs or given.vararg else [a.arg for a in given.args[bool(function.owner) :]]
        )

    def changes(self, run: Run, own: list[Place]) -> Iterator[tuple[int, str, Outcome]]:
        """Yields a line's number, a changed version of it, and what the call then does, if that differs."""
        changes = [
            (statement.node, place, new)
            for statement in own
            for place in places_on_line(statement)
            for new in mutations(place.node, place.parent)
            if not isinstance(new, ast.Pass)
        ]
        for statement, place, new in self.draw.sample(changes, min(len(changes), TRIALS)):
            changed = ast.unparse(new) if place.node is statement else place.unparse_with(new, statement)
            if len(changed := changed.partition("\n")[0]) <= COLUMNS:
                outcome = self.outcome(run.example, run.patch(place, new))
                if outcome and outcome.words != run.result.words:
                    yield statement.lineno, changed, outcome

    def outcome(self, example: Example, patch: Patch | None = None) -> Outcome | None:
        """Says what the call does under a patch, or None unless it does the same twice."""
        first = self._outcome(example, patch)
        second = first and self._outcome(example, patch)
        return first if first and second and first.words == second.words else None

    def _outcome(self, example: Example, patch: Patch | None) -> Outcome | None:
        answers: list[object] = []
        try:
            self._observer.inspect("watch", STEPS, patch)
        except Failure:
            return None
        outcome = self._runner.run(example.as_check(answers), self._observer.process)
        if answers:
            return Outcome(f"returns {as_code(without_noise(show(answers[0])))}", answers[0])
        if outcome.timed_out or "OutOfSteps" in outcome.message or outcome.status != "failed":
            return None  # a call that was stopped may have gone on to do anything
        return Outcome(f"fails with {as_code(tidy(outcome.message.splitlines()[0], 140))}")


def without_noise(shown: str) -> str:
    """Writes 0 for what is only rounding error, as someone working by hand would get."""
    return re.sub(r"[-+]0j|-(?=0(?![.\d]))", "", _NOISE.sub("0", shown))


def as_code(text: str) -> str:
    """Puts text between backticks."""
    return "`" + text.replace("`", "'") + "`"


def places_on_line(statement: Place) -> Iterator[Place]:
    """Yields the places of a statement and of its own expressions, without those of its body."""
    yield statement
    own = {id(node) for root in roots(statement.node) for node in ast.walk(root)}
    yield from (place for place in places(statement.node) if id(place.node) in own)
