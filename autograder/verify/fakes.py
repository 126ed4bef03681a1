"""Answers that learn nothing, made for any question."""

import contextlib
import pickle
from functools import partial
from typing import Any

import numpy as np

from ..checking.check_runner import CheckRunner
from ..checkkit.protocol.calls import Call
from ..checkkit.trusted.proxy import Proxy
from ..checkkit.trusted.runner import generator

_ANSWERS = {
    "the constant 0": "0",
    "the constant 1": "1",
    "None": "None",
    "NaN": "float('nan')",
    "a string": "'answer'",
    "an empty list": "[]",
    "the input returned": "[*args, *kwargs.values(), None][0]",
    "zeros of the right shape": "_filled(right(*args, **kwargs), 0)",
    "ones of the right shape": "_filled(right(*args, **kwargs), 1)",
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
    return value if value is None or isinstance(value, str) else _np.full_like(value, fill)

def _recall(name, args):
    cases = _pickle.loads({memory!r}).get(name, [((), None)])
    key = repr([a for a in args if isinstance(a, (_np.ndarray, list, tuple, dict, int, float, str))])
    return next((answer for seen, answer in cases if repr(seen) == key), cases[0][1])

def _fake(name, right):
    return lambda *args, **kwargs: {answer}

_right = dict(globals())
exec({solution!r}, _right)
globals().update({{key: value for key, value in _right.items() if isinstance(value, type)}})
for _name in {functions!r}:
    _owner, _, _member = _name.rpartition(".")
    _plain = getattr(_right[_owner], _member) if _owner else _right[_name]
    if _owner:
        setattr(_right[_owner], _member, _fake(_name, _plain))
    elif isinstance(_plain, type):
        for _member in [m for m, f in vars(_plain).items() if callable(f) and m[0] != "_" or m == "__call__"]:
            setattr(_plain, _member, _fake(_name + "." + _member, getattr(_plain, _member)))
    elif callable(_plain):
        globals()[_name] = _fake(_name, _plain)
    else:
        globals()[_name] = _fake(_name, lambda: _plain)()
"""


def fakes(runner: CheckRunner, question: str) -> dict[str, str]:
    """Writes modules in which every function of the question is faked in the same way."""
    fill = partial(
        _FAKE.format,
        memory=pickle.dumps(public_answers(runner, question)),
        solution=runner.solution.source,
        functions=runner.rules.questions[question].functions,
    )
    return {name: fill(answer=answer) for name, answer in _ANSWERS.items()}


def public_answers(runner: CheckRunner, question: str) -> dict[str, list[tuple[list[Any], Any]]]:
    """Records the arguments of each call in the public checks, with the right answer."""
    memory: dict[str, list[tuple[list[Any], Any]]] = {}

    def record(call: Call) -> Any:
        answer = runner.reference(call)
        data = [a for a in call.args if isinstance(a, np.ndarray | list | tuple | dict | int | float | str)]
        memory.setdefault(call.function, []).append((data, answer if call.mode == "call" else answer[0]))
        return answer

    for check in runner.suite.checks[question]:
        if not check.hidden:
            fixtures = {"student": Proxy(record), "rng": generator("", check.name)}
            with contextlib.suppress(Exception):  # reported where the reference is graded
                check.run(fixtures)
    return memory
