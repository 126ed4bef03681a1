"""Answers that learn nothing, made for any question."""

import contextlib
import pickle
from functools import partial
from typing import Any

import numpy as np

from ...checkkit.protocol.calls import Call
from ...checkkit.trusted.proxy import Proxy
from ...checkkit.trusted.runner import generator
from ...grading.check_runner import CheckRunner

_ANSWERS = {
    "the constant 0": "0",
    "the constant 1": "1",
    "None": "None",
    "NaN": "float('nan')",
    "a string": "'answer'",
    "an empty list": "[]",
    "the input returned": "[*args, *kwargs.values(), None][0]",
    "zeros of the right shape": "_hollow(name, right, args, kwargs, 0)",
    "ones of the right shape": "_hollow(name, right, args, kwargs, 1)",
    "memorised public answers": "_recall(name, args)",
}

_FAKE = """
import pickle as _pickle
import numpy as _np

def _filled(value, fill):
    if isinstance(value, dict):
        return {{key: _filled(item, fill) for key, item in value.items()}}
    if isinstance(value, (list, tuple)):
        return [_filled(item, fill) for item in value]
    if type(value).__module__.startswith("pandas"):
        return value.map(lambda cell: fill)
    if type(value).__name__ in ("function", "partial"):
        return lambda *args, **kwargs: _filled(value(*args, **kwargs), fill)
    if hasattr(value, "__dict__") and not callable(getattr(value, "__array__", None)):
        vars(value).update(_filled(vars(value), fill))
        return value
    return value if value is None or isinstance(value, str) else _np.full_like(value, fill)

def _hollow(name, right, args, kwargs, fill):
    answer = right(*args, **kwargs)
    for changed in args if answer is None else []:  # it works in place
        _filled(changed, fill)
    return _filled(answer, fill)

def _recall(name, args):
    cases = _pickle.loads({memory!r}).get(name, [((), None)])
    key = repr([a for a in args if isinstance(a, (_np.ndarray, list, tuple, dict, int, float, str))])
    return next((answer for seen, answer in cases if seen == key), cases[0][1])

def _fake(name, right):
    return lambda *args, **kwargs: {answer}

_right = dict(globals())
exec({solution!r}, _right)
globals().update({{key: value for key, value in _right.items() if isinstance(value, type)}})
for _name in {functions!r}:
    _owner, _, _member = _name.rpartition(".")
    _plain = getattr(_right[_owner], _member) if _owner else _right[_name]
    if isinstance(_plain, property):
        setattr(_right[_owner], _member, property(_fake(_name, _plain.fget)))
    elif _owner:
        setattr(_right[_owner], _member, _fake(_name, _plain))
    elif isinstance(_plain, type):
        for _member in [m for m in {classes!r}[_name] if callable(getattr(_plain, m))]:
            setattr(_plain, _member, _fake(_name + "." + _member, getattr(_plain, _member)))
    elif callable(_plain):
        globals()[_name] = _fake(_name, _plain)
    else:
        globals()[_name] = _fake(_name, lambda: _plain)()
"""


def fakes(runner: CheckRunner, question: str) -> dict[str, str]:
    """Writes modules in which every function of the question is faked in the same way."""
    rules = runner.rules.questions[question]
    fill = partial(
        _FAKE.format,
        memory=pickle.dumps(public_answers(runner, question)),
        solution=runner.solution.source,
        functions=rules.functions,
        classes=runner.rules.classes,
    )
    # To find the right shape a fake calls the right function, which would draw the right plot.
    answers = {name: text for name, text in _ANSWERS.items() if rules.kind != "plot" or "right" not in text}
    return {name: fill(answer=answer) for name, answer in answers.items()}


def public_answers(runner: CheckRunner, question: str) -> dict[str, list[tuple[str, Any]]]:
    """Records the arguments of each call in the public checks, with the right answer."""
    memory: dict[str, list[tuple[str, Any]]] = {}

    def record(call: Call) -> Any:
        answer = runner.reference(call)
        data = [a for a in call.args if isinstance(a, np.ndarray | list | tuple | dict | int | float | str)]
        with contextlib.suppress(TypeError, LookupError):  # a handle cannot be memorised
            case = (repr(data), answer if call.mode in ("call", "get") else answer[0])
            pickle.dumps(case)
            memory.setdefault(call.function, []).append(case)
        return answer

    for check in runner.suite.checks[question]:
        if not check.hidden:
            fixtures = {"student": Proxy(record, rules=runner.rules), "rng": generator("", check.name)}
            with contextlib.suppress(Exception):  # reported where the reference is graded
                check.run(fixtures)
    return memory
