"""Tiny inputs for each function, taken only from what students have: the public checks and the stub."""

import ast
import contextlib
import copy
import doctest
import io
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...checkkit.protocol.calls import Call
from ...checkkit.trusted.observer import Observer, single
from ...checkkit.trusted.runner import Check
from ...course.stubs import make_stub
from ...grading.check_runner import CheckRunner

_MOST_NUMBERS = 30
_LONGEST = 200  # characters
_MOST_STEPS = 3
_KEPT = 6


@dataclass(frozen=True)
class Example:
    """A call of a function, or the making of an object and calls of its methods."""

    question: str
    steps: list[Call]
    text: str

    @property
    def function(self) -> str:
        """The function or method that is called last."""
        return self.steps[-1].function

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
    with runner.process(runner.solution) as process:
        for question, checks in runner.suite.checks.items():
            observer = Observer(process, question, runner.run)
            for check in checks:
                if not check.hidden:
                    observer.run(check, partial(_keep, calls))
    found: dict[str, dict[str, Example]] = defaultdict(dict)
    for steps in calls:
        name = steps[-1].function
        question = assignment.functions.get(name) or assignment.functions.get(name.partition(".")[0], "")
        if question and assignment.config.questions[question].kind not in ("answer", "plot"):
            text = _spell_steps(steps, runner.suite.parameters)
            if text and len(found[name]) < _KEPT:
                found[name][text] = Example(question, steps, text)
    return {name: list(own.values()) for name, own in found.items() if own}


def _keep(calls: list[list[Call]], call: Call) -> None:
    steps = [*call.earlier, call]
    plain = all(step.mode in ("call", "watch") for step in steps) and len(steps) <= _MOST_STEPS
    if plain and not steps[0].member and all("." in step.member for step in steps[1:]):
        bare = [Call(step.function, single(step).args, step.kwargs) for step in steps]
        if _spell_steps(bare, {}):
            calls.append(copy.deepcopy(bare))


def _calls_in_docstrings(runner: CheckRunner) -> list[list[Call]]:
    """Runs the stub's examples, which are the course's own code, and notes the calls in them."""
    calls: list[list[Call]] = []

    def noting(name: str) -> Callable[..., Any]:
        def function(*args: Any, **kwargs: Any) -> Any:
            _keep(calls, call := Call(name, args, kwargs))
            return runner.reference(call)

        return function

    names = {name: noting(name) for name in runner.assignment.functions if "." not in name}
    for node in ast.parse(make_stub(runner.assignment)).body:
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
        labels = [f"{name}=" for name in names[: len(call.args)]] + [""] * (len(call.args) - len(names))
        labels += [f"{name}=" for name in call.kwargs]
        try:
            values = [_spell(value) for value in (*call.args, *call.kwargs.values())]
        except ValueError:
            return ""
        name = f".{call.function.partition('.')[2]}" if texts else call.function
        texts.append(f"{name}({', '.join(label + value for label, value in zip(labels, values))})")
    text = ", then ".join(texts)
    return text if len(text) <= _LONGEST else ""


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
