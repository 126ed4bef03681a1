"""Tiny inputs for each function, taken only from what students have: the public checks and the stub."""

import ast
import contextlib
import copy
import doctest
import io
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...checkkit.authoring.display import show
from ...checkkit.protocol.calls import Call
from ...checkkit.trusted.observer import Observer, data_size, single
from ...checkkit.trusted.runner import Check
from ...checkkit.trusted.shrinking import shrink
from ...course.stubs import make_stub, valid_statements
from ...grading.check_runner import CheckRunner

_MOST_NUMBERS = 30
_LONGEST = 200  # characters
_MOST_STEPS = 3
_KEPT = 6
_SHRUNK = 2  # large calls of a function that are made small
STEPS = 20_000  # lines that one call may run


@dataclass(frozen=True)
class Example:
    """A call of a function, or the making of an object and calls of its methods."""

    question: str
    steps: list[Call]

    @property
    def function(self) -> str:
        """The function or method that is called last."""
        return self.steps[-1].function

    def spelled(self, parameters: dict[str, list[str]]) -> str:
        """Writes the calls, with these names for each function's parameters."""
        return _spell_steps(self.steps, parameters)

    def as_check(self, answers: list[Any]) -> Check:
        """Returns a check that makes the calls, and adds the last answer to `answers`."""

        def body(student: Any) -> None:
            first, *methods = copy.deepcopy(self.steps)
            made = answer = getattr(student, first.function)(*first.args, **first.kwargs)
            for call in methods:
                answer = getattr(made, call.function.partition(".")[2])(*call.args, **call.kwargs)
            answers.append(answer)

        return Check(f"test_{self.question}__example", "", hidden=False, body=body, parameters=["student"])


def tiny_examples(runner: CheckRunner) -> dict[str, list[Example]]:
    """Returns each function's examples that are short enough to print in full."""
    assignment = runner.assignment
    calls = _calls_in_docstrings(runner)
    large: dict[str, list[Call]] = defaultdict(list)
    with runner.process(runner.solution) as process:
        for question, checks in runner.suite.checks.items():
            observer = Observer(process, question, runner.run)
            for check in checks:
                if not check.hidden:
                    observer.run(check, partial(_keep, calls, large=large))
        small = {steps[-1].function for steps in calls}
        for name in (name for name in large if large[name] and name in assignment.functions.keys() - small):
            calls += _shrunk(large[name], runner, Observer(process, assignment.functions[name], runner.run))
    found: dict[str, dict[str, Example]] = defaultdict(dict)
    for steps in calls:
        name = steps[-1].function
        question = assignment.functions.get(name) or assignment.functions.get(name.partition(".")[0], "")
        is_code = question and assignment.config.questions[question].kind not in ("answer", "plot")
        if is_code and len(found[name]) < _KEPT:
            found[name][_spell_steps(steps, {})] = Example(question, steps)
    return {name: list(own.values()) for name, own in found.items() if own}


def _keep(calls: list[list[Call]], call: Call, large: dict[str, list[Call]] | None = None) -> None:
    steps = [*call.earlier, call]
    plain = all(step.mode in ("call", "watch") for step in steps) and len(steps) <= _MOST_STEPS
    if plain and not steps[0].member and all("." in step.member for step in steps[1:]):
        bare = [Call(step.function, single(step).args, step.kwargs) for step in steps]
        if _spell_steps(bare, {}):
            calls.append(copy.deepcopy(bare))
        elif large is not None and len(bare) == 1 and len(large[call.function]) < _KEPT:
            arguments = [bare[0].args, bare[0].kwargs]
            if data_size(arguments) and not _holds_generator(bare[0]):
                large[call.function].append(copy.deepcopy(bare[0]))


def _holds_generator(call: Call) -> bool:
    return any(isinstance(value, np.random.Generator) for value in (*call.args, *call.kwargs.values()))


def _shrunk(calls: list[Call], runner: CheckRunner, reference: Observer) -> list[list[Call]]:
    """Cuts down and rounds the public checks' calls, for as long as the reference still answers them."""
    name = calls[0].function
    stub = valid_statements(make_stub(runner.assignment))
    texts = [ast.get_docstring(n) or "" for n in stub if isinstance(n, ast.FunctionDef) and n.name == name]

    def is_valid(call: Call) -> bool:
        arrays = [value for value in (*call.args, *call.kwargs.values()) if isinstance(value, np.ndarray)]
        if any(min(array.shape, default=2) < 2 or len(np.unique(array)) < 2 for array in arrays):
            return False  # nothing would be left to work out
        answers: list[Any] = []
        reference.check(Example(reference.question, [call]).as_check(answers), STEPS)
        return bool(answers) and not re.search(r"\b(nan|inf)\b", show(answers[0]))

    parameters = runner.suite.parameters.get(name, [])
    small = [[shrink(call, calls, parameters, "".join(texts), is_valid)] for call in calls[:_SHRUNK]]
    return [steps for steps in small if _spell_steps(steps, {})]


def _calls_in_docstrings(runner: CheckRunner) -> list[list[Call]]:
    """Runs the stub's examples, which are the course's own code, and notes the calls in them."""
    calls: list[list[Call]] = []

    def noting(name: str) -> Callable[..., Any]:
        def function(*args: Any, **kwargs: Any) -> Any:
            _keep(calls, call := Call(name, args, kwargs))
            return runner.reference(call)

        return function

    names = {name: noting(name) for name in runner.assignment.functions if "." not in name}
    for node in valid_statements(make_stub(runner.assignment)):
        if isinstance(node, ast.FunctionDef):
            scope: dict[str, Any] = {"np": np, **names}
            with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
                for example in doctest.DocTestParser().get_examples(ast.get_docstring(node) or ""):
                    exec(example.source, scope)  # one that needs more than numpy is passed over
    return calls


def _spell_steps(steps: list[Call], parameters: dict[str, list[str]]) -> str:
    """Writes the calls exactly, or returns nothing if a person could not work with them."""
    texts: list[str] = []
    for call in steps:
        names = parameters.get(call.function, [])
        labels = [f"{name}=" for name in names[: len(call.args)]]
        labels = labels if len(labels) == len(call.args) else [""] * len(call.args)
        labels += [f"{name}=" for name in call.kwargs]
        try:
            values = [_spell(value) for value in (*call.args, *call.kwargs.values())]
        except ValueError:
            return ""
        name = f".{call.function.partition('.')[2]}" if texts else call.function
        texts.append(f"{name}({', '.join(label + value for label, value in zip(labels, values))})")
    text = ", then ".join(texts)
    return text if len(text) <= _LONGEST or parameters else ""


def _spell(value: Any) -> str:
    if isinstance(value, np.ndarray) and 0 < value.size <= _MOST_NUMBERS:
        return f"array({_spell(value.tolist())})"
    if isinstance(value, list | tuple) and len(value) <= _MOST_NUMBERS:
        items = ", ".join(map(_spell, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' if len(value) == 1 else ''})"
    if isinstance(value, dict) and len(value) <= _MOST_NUMBERS:
        return "{" + ", ".join(f"{_spell(key)}: {_spell(item)}" for key, item in value.items()) + "}"
    value = value.item() if isinstance(value, np.generic) else value
    is_round = isinstance(value, int | float) and abs(value) < 1e4 and value == round(value, 3)
    if is_round or value is None or isinstance(value, str):
        return repr(value)
    raise ValueError("This is not a small, round value.")
