"""Finds questions on one student's code by running it, confined, as it is and with a line changed."""

import ast
import random
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from ...checkkit.authoring.display import show, tidy
from ...checkkit.failure import Failure
from ...checkkit.protocol.rules import Code
from ...checkkit.trusted.listing import ListedFunction, Listing
from ...checkkit.trusted.observer import Event, Observer, Variable
from ...course.work import Work
from ...grading.check_runner import CheckRunner
from ...grading.diagnosis.draft import roots, statements
from ...grading.diagnosis.edits import Place, altered, mutations, places
from ...similarity.profiles import GivenWork, Passage
from .examples import Example
from .sheets import CodeExcerpt, QuestionKind, VivaQuestion

KINDS: tuple[QuestionKind, ...] = ("shape", "value", "change", "why")
TOO_LITTLE = "There is too little code of this student's own to ask about."
NOTHING_RUNS = "Too little of this code runs on a tiny input to make questions from. Ask about it freely."
NO_EXAMPLES = "This assignment has no tiny input in its docstrings or public checks to make questions from."
_FEWEST_LINES = 3
_FEWEST_QUESTIONS = 2
_ROWS = 40  # of code and calls on one page
_ROWS_OF_A_FUNCTION = 24
_COLUMNS = 110
_STEPS = 20_000  # lines that one call may run
_TRIALS = 6  # changes that are tried for one question
_CALLS = 12  # examples that are tried for one sheet
_MARKER = re.compile(r"\s*# (BEGIN|END) SOLUTION")
_ROUND = re.compile(r"[-\d\[\](), ]|\.\d{1,2}(?!\d)|True|False")


@dataclass(frozen=True)
class _Run:
    """A call of the student's code as it is."""

    example: Example
    result: str
    function: ListedFunction  # the one to ask about: that which is called, or the helper that does its work
    events: list[Event]  # in that function
    lines: set[int]  # those that may be asked about


def ask(
    runner: CheckRunner, examples: dict[str, list[Example]], given: GivenWork, code: Code, seed: str
) -> tuple[list[CodeExcerpt], str]:
    """Returns the excerpts for one sheet, or none and the reason."""
    passages = given.own_passages(Work(code), "code")
    if len({(p.file, line) for p in passages for _, line in p.features}) < _FEWEST_LINES:
        return [], TOO_LITTLE
    if not examples:
        return [], NO_EXAMPLES
    with runner.process(code) as process:
        observer = Observer(process, next(iter(examples.values()))[0].question, runner.run)
        try:
            excerpts = _Examiner(runner, observer, passages, random.Random(seed)).excerpts(examples)
        except RecursionError:
            excerpts = []
    if sum(len(excerpt.questions) for excerpt in excerpts) < _FEWEST_QUESTIONS:
        return [], NOTHING_RUNS
    return excerpts, ""


class _Examiner:
    def __init__(
        self, runner: CheckRunner, observer: Observer, passages: list[Passage], draw: random.Random
    ) -> None:
        self._runner, self._observer, self._draw = runner, observer, draw
        self._listing = Listing(observer.process.code)
        self._passages = {(passage.file, passage.name): passage for passage in passages}

    def excerpts(self, examples: dict[str, list[Example]]) -> list[CodeExcerpt]:
        """Asks one question of each kind, at most two on one function if there are others to ask about."""
        wanted, room = self._draw.sample(KINDS, len(KINDS)), _ROWS
        found: list[tuple[_Run, CodeExcerpt]] = []
        for example in self._in_turn(examples):
            if not wanted or self._observer.process.seconds_spent > self._runner.rules.hidden_seconds:
                break
            run = self._run(example)
            if run is None or any(run.function == other.function for other, _ in found):
                continue
            lines = self._shown(run)
            if (rows := _rows(lines) + 3) <= room:
                excerpt = CodeExcerpt(run.function.file, lines, example.text, [])
                self._fill(run, excerpt, wanted, most=2)
                if excerpt.questions:
                    found.append((run, excerpt))
                    room -= rows
        for run, excerpt in found:
            self._fill(run, excerpt, wanted, most=len(KINDS))
            excerpt.questions.sort(key=lambda question: KINDS.index(question.kind))
        return [excerpt for _, excerpt in found]

    def _in_turn(self, examples: dict[str, list[Example]]) -> list[Example]:
        """Orders the functions by lot, with more chance for those that hold more of the student's work."""
        sizes = {name: len(passage.features) for (_, name), passage in self._passages.items()}
        lots = {name: self._draw.expovariate(min(sizes.get(name, 1), 40)) for name in examples}
        shuffled = [
            self._draw.sample(examples[name], len(examples[name]))
            for name in sorted(lots, key=lots.__getitem__)
        ]
        return [own[turn] for turn in range(3) for own in shuffled if turn < len(own)][:_CALLS]

    def _fill(self, run: _Run, excerpt: CodeExcerpt, wanted: list[QuestionKind], most: int) -> None:
        for kind in list(wanted):
            free = (run.lines & {number for number, _ in excerpt.lines}) - {q.line for q in excerpt.questions}
            if len(excerpt.questions) < most and (question := next(self._questions(kind, run, free), None)):
                excerpt.questions.append(question)
                wanted.remove(kind)

    def _run(self, example: Example) -> _Run | None:
        """Returns None unless the call succeeds, with the same answer twice."""
        answers: list[object] = []
        self._observer.question = example.question
        self._patch(None)
        seen = self._observer.check(example.as_check(answers), _STEPS, entry=len(example.steps)).seen
        if (
            not answers
            or not seen.events
            or self._outcome(example, None) != f"returns {_code(show(answers[0]))}"
        ):
            return None
        first = seen.events[0]
        helpers = [e for e in seen.events if e.depth == 1 and e.function not in self._runner.rules.graded]
        only_passes_on = len({event.line for event in seen.events if not event.depth}) <= 2
        entry = helpers[0] if helpers and only_passes_on else first
        function = self._function(entry)
        if function is None or (passage := self._passages.get((function.file, function.name))) is None:
            return None
        events = [e for e in seen.events if (e.file, e.function) == (entry.file, entry.function)]
        ran = {line for file, line in seen.lines if file == function.file}
        lines = {line for _, line in passage.features} & ran - {function.node.lineno}
        return _Run(example, f"returns {_code(show(answers[0]))}", function, events, lines)

    def _function(self, event: Event) -> ListedFunction | None:
        named = (
            f for f in reversed(self._listing.functions) if (f.file, f.name) == (event.file, event.function)
        )
        return next(named, None)

    def _shown(self, run: _Run) -> list[tuple[int, str]]:
        """Returns the function without its docstring or blank lines, as far as it fits."""
        caller = self._listing.function(run.example.function)
        is_helper = caller and caller != run.function and caller.file == run.function.file
        lines = []
        for function in [caller, run.function] if caller and is_helper else [run.function]:
            passage = self._passages.get((function.file, function.name))
            for number in function.span:
                text = self._listing.lines[function.file][number - 1].expandtabs(4).rstrip()
                if text and not (passage and number in passage.docstring) and not _MARKER.match(text):
                    lines.append((number, tidy(text, 3 * _COLUMNS)))
        kept = lines[:_ROWS_OF_A_FUNCTION]
        while _rows(kept) > _ROWS_OF_A_FUNCTION:
            kept.pop()
        return kept if kept == lines else [*kept, (0, "(the rest is in your file)")]

    def _questions(self, kind: QuestionKind, run: _Run, lines: set[int]) -> Iterator[VivaQuestion]:
        if kind in ("shape", "value"):
            return self._on_variables(kind, run, lines)
        own = [place for place in statements(run.function.node) if place.node.lineno in lines]
        self._draw.shuffle(own)
        return self._on_changes(run, own) if kind == "change" else self._on_purposes(run, own)

    def _on_variables(self, kind: QuestionKind, run: _Run, lines: set[int]) -> Iterator[VivaQuestion]:
        found = []
        for place in statements(run.function.node):
            line = place.node.lineno
            again = sum(event.line == line for event in run.events) > 1
            when = f"Just after line {line} {'first ' if again else ''}runs"
            for variable in _set_by(place.node, run.events) if line in lines else []:
                name, is_array = _code(variable.name), variable.kind.startswith("array")
                if kind == "shape" and is_array:
                    shape = _code(variable.kind.removeprefix("array "))
                    found.append(VivaQuestion(kind, line, f"{when}, what is the shape of {name}?", shape))
                elif kind == "value" and _is_round(variable) and _is_filled(variable, run):
                    found.append(VivaQuestion(kind, line, f"{when}, what is {name}?", _code(variable.shown)))
        return iter(self._draw.sample(found, len(found)))

    def _on_changes(self, run: _Run, own: list[Place]) -> Iterator[VivaQuestion]:
        changes = [
            (statement.node, place, new)
            for statement in own
            for place in _places_on_line(statement)
            for new in mutations(place.node, place.parent)
            if not isinstance(new, ast.Pass)
        ]
        for statement, place, new in self._draw.sample(changes, min(len(changes), _TRIALS)):
            changed = ast.unparse(new) if place.node is statement else place.unparse_with(new, statement)
            changed = changed.partition("\n")[0]
            outcome = self._outcome(run.example, _with(run.function, place, new))
            if outcome and outcome != run.result and len(changed) <= _COLUMNS:
                asks = f"What goes wrong in this call if line {statement.lineno} becomes the following?"
                answer = f"It then {outcome}. As written, it {run.result}."
                yield VivaQuestion("change", statement.lineno, asks, answer, changed)

    def _on_purposes(self, run: _Run, own: list[Place]) -> Iterator[VivaQuestion]:
        """Prefers a line whose loss changes the answer to one whose loss only leaves a name undefined."""
        plainer = []
        for place in [place for place in own if not isinstance(place.node, ast.Return)][:_TRIALS]:
            node = place.node
            outcome = self._outcome(run.example, _with(run.function, place, ast.Pass()))
            if not outcome or outcome == run.result:
                continue
            is_block = hasattr(node, "body")
            what = f"the block that starts at line {node.lineno}" if is_block else f"line {node.lineno}"
            asks = f"Why is {what} there? Say what it does for the result."
            made = [] if is_block else [v for v in _set_by(node, run.events)[:2] if _is_filled(v, run)]
            does = "".join(
                f"It sets {_code(v.name)} to {_code(v.shown)}{_uses(v, node, run)}. " for v in made
            )
            if "NameError" in outcome or "UnboundLocalError" in outcome:
                plainer += [VivaQuestion("why", node.lineno, asks, does.strip())] if does else []
            else:
                answer = f"{does}Without it, the call {outcome}. As written, it {run.result}."
                yield VivaQuestion("why", node.lineno, asks, answer)
        yield from plainer

    def _patch(self, patch: tuple[str, int, str, str] | None) -> bool:
        try:
            self._observer.inspect("watch", _STEPS, patch)
        except Failure:
            return False
        return True

    def _outcome(self, example: Example, patch: tuple[str, int, str, str] | None) -> str:
        """Says what the call does under a patch, or nothing if that could not be tried."""
        answers: list[object] = []
        if not self._patch(patch):
            return ""
        outcome = self._runner.run(example.as_check(answers), self._observer.process)
        if answers:
            return f"returns {_code(show(answers[0]))}"
        if outcome.timed_out or "OutOfSteps" in outcome.message:
            return "runs on and on"
        error = outcome.message.partition("\n")[0]
        return f"fails with {_code(tidy(error, 140))}" if outcome.status == "failed" else ""


def _code(text: str) -> str:
    return "`" + text.replace("`", "'") + "`"


def _rows(lines: list[tuple[int, str]]) -> int:
    return sum(len(text) // _COLUMNS + 1 for _, text in lines)


def _set_by(statement: ast.stmt, events: list[Event]) -> list[Variable]:
    """Returns the variables that an assignment changed the first time that it ran."""
    if not isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign):
        return []
    if isinstance(statement.value, ast.Constant):
        return []
    span = range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
    start = next((i for i, event in enumerate(events) if event.line in span), len(events))
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    names = {ast.unparse(node) for target in targets for node in ast.walk(target)} - {"_"}
    changes: dict[str, Variable] = {}
    for event in events[start:]:
        if event.line not in span or event.depth != events[start].depth:
            break
        changes |= {variable.name: variable for variable in event.changes if variable.name in names}
    return list(changes.values())


def _is_round(variable: Variable) -> bool:
    return len(variable.shown) <= 50 and not _ROUND.sub("", variable.shown)


def _is_filled(variable: Variable, run: _Run) -> bool:
    """An array from `np.empty` holds whatever was in memory, which nobody can be asked for."""
    return not re.search(rf"\b{re.escape(variable.name)}\b.* = .*\bempty", ast.unparse(run.function.node))


def _uses(variable: Variable, statement: ast.stmt, run: _Run) -> str:
    reads = [n for n in ast.walk(run.function.node) if isinstance(n, ast.Name) and n.id == variable.name]
    later = [n.lineno for n in reads if n.lineno > statement.lineno and isinstance(n.ctx, ast.Load)]
    return f", which line {min(later)} uses" if later else ""


def _places_on_line(statement: Place) -> Iterator[Place]:
    """Yields the places of a statement and of its own expressions, without those of its body."""
    yield statement
    own = {id(node) for root in roots(statement.node) for node in ast.walk(root)}
    yield from (place for place in places(statement.node) if id(place.node) in own)


def _with(function: ListedFunction, place: Place, new: ast.AST) -> tuple[str, int, str, str]:
    """Returns the function with one node replaced, as the student's process takes it."""
    text = place.unparse_with(new, altered(function.node, decorator_list=[]))
    first = min([function.node.lineno, *(node.lineno for node in function.node.decorator_list)])
    return function.file, first, function.owner, textwrap.indent(text, " " if function.owner else "")
