"""Finds the questions for a conversation about one student's code."""

import ast
import random
from collections.abc import Iterator

from ...checkkit.protocol.rules import Code
from ...checkkit.trusted.observer import Observer, Variable
from ...course.work import Work
from ...grading.check_runner import CheckRunner
from ...grading.diagnosis.edits import Place
from ...similarity.profiles import GivenWork, Passage
from .examples import Example
from .excerpts import rows
from .sheets import CodeExcerpt, QuestionKind, VivaQuestion
from .tracing import TRIALS, Run, Tracer, as_code

KINDS: tuple[QuestionKind, ...] = ("shape", "value", "change", "why")
TOO_LITTLE = "There is too little code of this student's own to ask about."
NOTHING_RUNS = "Too little of this code runs on a tiny input to make questions from. Ask about it freely."
NO_EXAMPLES = "This assignment has no tiny input in its docstrings or public checks to make questions from."
_FEWEST_LINES = 3
_FEWEST_QUESTIONS = 2
_ROWS = 40  # of code and calls on one page


def own_passages(given: GivenWork, code: Code) -> list[Passage]:
    """Returns what a student wrote themselves, or nothing if that is too little to ask about."""
    passages = given.own_passages(Work(code), "code")
    return (
        passages if len({(p.file, line) for p in passages for _, line in p.features}) >= _FEWEST_LINES else []
    )


def ask(
    runner: CheckRunner, examples: dict[str, list[Example]], given: GivenWork, code: Code, seed: str
) -> tuple[list[CodeExcerpt], str]:
    """Returns the excerpts for one sheet, or none and the reason."""
    if not (passages := own_passages(given, code)):
        return [], TOO_LITTLE
    if not examples:
        return [], NO_EXAMPLES
    with runner.process(code) as process:
        tracer = Tracer(runner, Observer(process, "", runner.run), passages, random.Random(seed))
        try:
            excerpts = _excerpts(tracer, examples)
        except RecursionError:
            excerpts = []
    if sum(len(excerpt.questions) for excerpt in excerpts) < _FEWEST_QUESTIONS:
        return [], NOTHING_RUNS
    return excerpts, ""


def _excerpts(tracer: Tracer, examples: dict[str, list[Example]]) -> list[CodeExcerpt]:
    """Asks one question of each kind, at most two on one function if there are others to ask about."""
    wanted, room = tracer.draw.sample(KINDS, len(KINDS)), _ROWS
    found: list[tuple[Run, CodeExcerpt]] = []
    for run in tracer.runs(examples):
        if rows(run.shown) + 3 <= room and all(run.function != other.function for other, _ in found):
            excerpt = CodeExcerpt(run.function.file, run.shown, run.call, [])
            _fill(tracer, run, excerpt, wanted, most=2)
            if excerpt.questions:
                found.append((run, excerpt))
                room -= rows(run.shown) + 3
        if not wanted:
            break
    for run, excerpt in found:
        _fill(tracer, run, excerpt, wanted, most=len(KINDS))
        excerpt.questions.sort(key=lambda question: KINDS.index(question.kind))
    return [excerpt for _, excerpt in found]


def _fill(tracer: Tracer, run: Run, excerpt: CodeExcerpt, wanted: list[QuestionKind], most: int) -> None:
    for kind in list(wanted):
        own = run.statements(run.lines - {question.line for question in excerpt.questions})
        tracer.draw.shuffle(own)
        if len(excerpt.questions) < most and (question := next(_questions(tracer, kind, run, own), None)):
            excerpt.questions.append(question)
            wanted.remove(kind)


def _questions(tracer: Tracer, kind: QuestionKind, run: Run, own: list[Place]) -> Iterator[VivaQuestion]:
    if kind == "why":
        yield from _on_purposes(tracer, run, own)
    elif kind == "change":
        for line, changed, outcome in tracer.changes(run, own):
            asks = f"What goes wrong in this call if line {line} becomes the following?"
            answer = f"It then {outcome.words}. As written, it {run.result.words}."
            yield VivaQuestion(kind, line, asks, answer, changed)
    else:
        for line, variable in ((p.node.lineno, v) for p in own for v in run.set_by(p.node)):
            name, when = as_code(variable.name), run.when(line)
            if kind == "shape" and variable.kind.startswith("array"):
                shape = as_code(variable.kind.removeprefix("array "))
                yield VivaQuestion(kind, line, f"{when}, what is the shape of {name}?", shape)
            elif kind == "value" and run.can_be_worked(variable):
                yield VivaQuestion(kind, line, f"{when}, what is {name}?", as_code(variable.shown))


def _on_purposes(tracer: Tracer, run: Run, own: list[Place]) -> Iterator[VivaQuestion]:
    """Prefers a line whose loss changes the answer to one whose loss only leaves a name undefined."""
    plainer = []
    for place in [place for place in own if not isinstance(place.node, ast.Return)][:TRIALS]:
        node = place.node
        outcome = tracer.outcome(run.example, run.patch(place, ast.Pass()))
        if not outcome or outcome.words == run.result.words:
            continue
        is_block = hasattr(node, "body")
        what = f"the block that starts at line {node.lineno}" if is_block else f"line {node.lineno}"
        asks = f"Why is {what} there? Say what it does for the result."
        made = [] if is_block else [v for v in run.set_by(node)[:2] if run.is_filled(v)]
        does = "".join(
            f"It sets {as_code(v.name)} to {as_code(v.shown)}{_uses(v, node, run)}. " for v in made
        )
        if "NameError" in outcome.words or "UnboundLocalError" in outcome.words:
            plainer += [VivaQuestion("why", node.lineno, asks, does.strip())] if does else []
        else:
            answer = f"{does}Without it, the call {outcome.words}. As written, it {run.result.words}."
            yield VivaQuestion("why", node.lineno, asks, answer)
    yield from plainer


def _uses(variable: Variable, statement: ast.stmt, run: Run) -> str:
    reads = [n for n in ast.walk(run.function.node) if isinstance(n, ast.Name) and n.id == variable.name]
    later = [n.lineno for n in reads if n.lineno > statement.lineno and isinstance(n.ctx, ast.Load)]
    return f", which line {min(later)} uses" if later else ""
