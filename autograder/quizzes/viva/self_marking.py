"""Finds questions on one student's code that have a number or a choice for an answer."""

import ast
import itertools
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...checkkit.protocol.rules import Code
from ...checkkit.trusted.observer import Observer
from ...grading.check_runner import CheckRunner
from ...grading.diagnosis.edits import Place, mutations, places
from ...similarity.profiles import GivenWork
from ..items import Item, Numbers, Prompt, Slip
from .examples import Example
from .excerpts import COLUMNS
from .questions import own_passages
from .tracing import TRIALS, Run, Tracer, as_code

KINDS = ("gap", "change", "value", "shape")  # the hardest to find first
_MOST_STEPS = 120  # lines that a person is asked to follow
_MOST_NUMBERS = 6
_GAP = "________"
_NEEDS_A_CALCULATOR = re.compile(
    r"(?<![a-z])(log|exp|tanh|eig|svd|lstsq|solve|pinv|inv\b|minimize|cho_|cholesky)"
)


def own_code_items(
    runner: CheckRunner,
    examples: dict[str, list[Example]],
    given: GivenWork,
    code: Code,
    seed: str,
    kinds: Sequence[str],
) -> dict[str, Item]:
    """Returns a question of each of these kinds that can be found. None gives away another's answer."""
    if not (passages := own_passages(given, code)):
        return {}
    found: dict[str, Item] = {}
    with runner.process(code) as process:
        tracer = Tracer(runner, Observer(process, "", runner.run), passages, random.Random(seed))
        try:
            for run in (run for run in tracer.runs(examples) if run.steps <= _MOST_STEPS):
                wanted = [kind for kind in KINDS if kind in kinds and kind not in found]
                for kind, item in ((k, item) for k in wanted for item in _items(tracer, k, run, found)):
                    topic = runner.assignment.config.questions[run.example.question].title
                    found[kind] = replace(item, problem=f"{runner.assignment.id}/own {kind}", topic=topic)
                    break
                if found.keys() == set(kinds):
                    break
        except RecursionError:
            pass
    return found


def _items(tracer: Tracer, kind: str, run: Run, others: dict[str, Item]) -> Iterator[Item]:
    """Asks only about lines that no other question shows, and shows no line that another hides."""
    shown = {line for item in others.values() for line in item.prompt.code}
    taken = {number for number, text in shown & set(run.shown)}
    gaps = {number for number, text in shown if text.endswith(_GAP)}
    if gaps & {number for number, _ in run.shown}:
        return
    if kind != "shape" and any(_NEEDS_A_CALCULATOR.search(text.partition("#")[0]) for _, text in run.shown):
        return
    own = run.statements(run.lines - taken)
    tracer.draw.shuffle(own)
    if kind == "gap":
        yield from _gaps(tracer, run, own)
    elif kind == "change":
        yield from _changes(tracer, run, own)
    else:
        yield from _variables(kind, run, own)


def _item(run: Run, title: str, asks: str, answer: Numbers, solution: str, **prompt: Any) -> Item:
    text = f"This is from the code that you handed in. Take the call {as_code(run.call)}.\n\n{asks}"
    prompt = {"code": tuple(run.shown), "size": len(answer), **prompt}
    return Item("", "", Prompt(f"Your own code: {title}", text, **prompt), answer, solution)


def _variables(kind: str, run: Run, own: list[Place]) -> Iterator[Item]:
    for line, variable in ((p.node.lineno, v) for p in own for v in run.set_by(p.node)):
        name, when = as_code(variable.name), run.when(line)
        if kind == "shape" and variable.kind.startswith("array"):
            shape = tuple(map(float, re.findall(r"\d+", variable.kind)))
            solution = f"When your code was run, {name} had the shape {as_code(variable.kind[6:])}."
            if max(shape, default=0) > 1:  # or the guess of all ones would do
                yield _item(
                    run, "a shape", f"{when}, what is the shape of {name}?", shape, solution, form="shape"
                )
        elif kind == "value" and run.can_be_worked(variable):
            value = () if re.search("True|False", variable.shown) else _parsed(variable.shown)
            if _worth_asking(value):
                solution = f"When your code was run, {name} was {as_code(variable.shown)}."
                yield _item(run, "a value", f"{when}, what is {name}?{_in_order(value)}", value, solution)


def _changes(tracer: Tracer, run: Run, own: list[Place]) -> Iterator[Item]:
    before = _numbers(run.result.value)
    for line, changed, outcome in tracer.changes(run, own):
        if after := _worth_asking(_numbers(outcome.value)):
            asks = f"If line {line} becomes {as_code(changed)}, what does the call return?{_in_order(after)}"
            solution = f"With that line, your code {outcome.words}. As written, it {run.result.words}."
            item = _item(run, "a changed line", asks, after, solution)
            if not item.prompt.agree(before, after):
                slip = Slip(before, "That is what the call returns without the change.")
                yield replace(item, slips=(slip,) if len(before) == len(after) else ())


def _gaps(tracer: Tracer, run: Run, own: list[Place]) -> Iterator[Item]:
    """Offers the line with neither, either and both of two changes, so that no option is in the middle."""
    if not (result := _numbers(run.result.value)) or not _is_round(result):
        return
    simple = [p for p in own if not hasattr(p.node, "body") and len(ast.unparse(p.node)) <= COLUMNS]
    for place in simple[:TRIALS]:
        node, right = place.node, ast.unparse(place.node)
        span = range(node.lineno, (node.end_lineno or node.lineno) + 1)
        if sum(other.node.lineno in span for other in run.statements(set(span))) > 1:
            continue  # it shares its line
        outcomes: dict[str, str] = {}
        for wrong in itertools.islice(_squares(right, tracer.draw), TRIALS):
            for text in (text for text in wrong if text not in outcomes):
                outcome = tracer.outcome(run.example, run.patch(place, ast.parse(text).body[0]))
                other = _numbers(outcome.value) if outcome else result
                is_same = len(other) == len(result) and np.allclose(other, result, rtol=0, atol=0.02)
                outcomes[text] = outcome.words if outcome and not is_same else ""
            if all(outcomes[text] for text in wrong):
                yield _gap(run, span, tracer.draw.sample([right, *wrong], 4), right, outcomes)
                return


def _gap(run: Run, span: range, options: list[str], right: str, outcomes: dict[str, str]) -> Item:
    code = tuple(
        (number, text.removesuffix(text.lstrip()) + _GAP if number == span[0] else text)
        for number, text in run.shown
        if number not in span[1:]
    )
    asks = f"It {run.result.words}. Which of these, put in the gap at line {span[0]}, makes it do that?"
    solution = f"Your line was {as_code(right)}."
    choices = tuple(map(as_code, options))
    item = _item(
        run, "a gap", asks, (options.index(right),), solution, form="one", options=choices, code=code
    )
    slips = [
        Slip((i,), f"With that line, the call {outcomes[text].replace('`', '')}.")
        for i, text in enumerate(options)
        if text != right
    ]
    return replace(item, slips=tuple(slips))


def _squares(line: str, draw: random.Random) -> Iterator[tuple[str, str, str]]:
    """Yields two changed versions of a line, and the one that has both changes."""
    singles = {text: _changed(text) for text in _changed(line)[:12]}
    pairs = list(itertools.combinations(singles, 2))
    for a, b in draw.sample(pairs, len(pairs)):
        yield from [(a, b, both) for both in singles[a] if both in singles[b] and both not in (line, a, b)][
            :1
        ]


def _changed(line: str) -> list[str]:
    tree = ast.parse(line)
    changes = [(place, new) for place in places(tree) for new in mutations(place.node, place.parent)]
    return list(
        dict.fromkeys(p.unparse_with(new, tree) for p, new in changes if not isinstance(new, ast.Pass))
    )


def _numbers(value: Any, depth: int = 0) -> Numbers:
    """Flattens a value. Returns nothing unless it is a few real numbers and no more."""
    if isinstance(value, np.ndarray | np.generic) and value.size <= _MOST_NUMBERS:
        value = value.tolist()
    if isinstance(value, list | tuple) and len(value) <= _MOST_NUMBERS and depth < 4:
        parts = [_numbers(part, depth + 1) for part in value]
        flat = sum(parts, ())
        return flat if all(parts) and len(flat) <= _MOST_NUMBERS else ()
    is_number = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e4
    return (float(value),) if is_number else ()


def _parsed(shown: str) -> Numbers:
    numbers = re.findall(r"-?\d+(?:\.\d+)?", shown)
    return tuple(map(float, numbers)) if len(numbers) <= _MOST_NUMBERS else ()


def _is_round(numbers: Numbers) -> bool:
    return all(any(abs(n * below - round(n * below)) < 1e-6 for below in (100, 24)) for n in numbers)


def _worth_asking(numbers: Numbers) -> Numbers:
    """Returns the numbers if they can be worked by hand, and are not the first guess: all 0 or all 1."""
    is_plain = {round(number, 2) for number in numbers} in ({0}, {1})
    return numbers if _is_round(numbers) and not is_plain else ()


def _in_order(numbers: Numbers) -> str:
    return " List all of its numbers in the order in which they would be printed." if len(numbers) > 1 else ""
