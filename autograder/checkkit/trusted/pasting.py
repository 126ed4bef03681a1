"""Writes steps as Python that gives the same result when it is pasted after the student's own code."""

import ast
import builtins
import inspect
import keyword
import linecache
import math
import re
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np

from ..authoring.display import show, tidy
from ..protocol.frames import is_frame, is_series, is_sparse
from ..protocol.records import spell_record
from .call_log import NO_ANSWER
from .steps import Held, Lent, Seeded, Step, contents

_IMPORTS = {
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "scipy.sparse.": "import scipy.sparse",
    "torch.": "import torch",
    "datetime.": "import datetime",
    "SimpleNamespace(": "from types import SimpleNamespace",
    "Mock(": "from unittest.mock import Mock",
}
_SHORT = 1500  # characters that are shown as they are
_LONG = 30_000  # that are kept for those who want them
_SHORT_VALUE = 160  # of one value, in a summary
_WIDTH = 96


class _Unwritable(Exception):
    """A value is too long, or has no literal."""


def as_python(steps: Sequence[Step], parameters: dict[str, list[str]]) -> tuple[str, str]:
    """Returns text to show, and the complete text, which is empty where it would be too long.

    The two are the same if the first is short. Otherwise the first has `...` for each long value.
    """
    whole = _Writer(parameters, _LONG)
    text = whole.write(steps)
    complete = text if whole.is_complete and len(text) <= _LONG else ""
    if complete and len(complete) <= _SHORT:
        return complete, complete
    lines = _Writer(parameters, _SHORT_VALUE).write(steps).split("\n")
    if len(lines) > 40:
        lines[20:-19] = [f"...  # {len(lines) - 39} more lines"]
    return tidy("\n".join(lines), 4 * _SHORT), complete


class _Writer:
    """`room` is the most characters that one argument may take."""

    def __init__(self, parameters: dict[str, list[str]], room: int) -> None:
        self._parameters, self._room = parameters, room
        self._taken = {name.partition(".")[0] for name in parameters} | {"np", "pd", "Mock"}
        self._objects: dict[str, str] = {}  # how each "#index" is spelt
        self._lines: list[str] = []
        self.is_complete = True

    def write(self, steps: Sequence[Step]) -> str:
        for step in steps:
            text = self._call(step)
            if any(f"#{index}" not in self._objects for index in step.gives):
                text = f"{self._name_objects(step)} = {text}"
            elif len(steps) > 1 and not (step.answer is NO_ANSWER or step.answer is None or step.gives):
                text += f"  # gave {tidy(show(step.answer), 60)}"
            self._lines.append(text)
        code = "\n".join(self._lines)
        imports = [line for use, line in _IMPORTS.items() if re.search(rf"(?<![\w.]){re.escape(use)}", code)]
        return "\n".join([*imports, code])

    def _call(self, step: Step) -> str:
        call = step.call
        target, args = self._target(call.target), call.args
        if call.mode == "get":
            return target
        if call.mode == "set":
            return f"{target} = {self._argument('value', args[0], inline=True)}"
        args = args[1:] if call.mode == "repeat" else args[1] if call.mode == "steps" else args
        names = [] if call.member and "." not in call.member else self._parameters.get(call.function, [])
        names = names + [f"argument{i + 1}" for i in range(len(names), len(args))]
        # Arguments go by position, as the student may have renamed the parameters.
        given = [self._argument(name, value, bool(call.member)) for name, value in zip(names, args)]
        if call.mode == "repeat":
            given = [f"{g}.copy()" if isinstance(v, np.ndarray) else g for g, v in zip(given, args)]
        given += [f"{name}={self._argument(name, value, True)}" for name, value in call.kwargs.items()]
        text = f"{target}({', '.join(given)})"
        return f"[{text} for _ in range({call.args[0]})]" if call.mode == "repeat" else text

    def _argument(self, name: str, value: Any, inline: bool) -> str:
        """Returns what to put in the call, after writing a line for the value if it gets one."""
        try:
            text = self._literal(value)
            if len(text) > self._room:
                raise _Unwritable
            if contents(value, Held) or (inline and len(text) <= 60):
                return text
            if isinstance(value, Lent) and "Mock(" in text:
                text += "  # answers as it did in the check"
        except _Unwritable:
            self.is_complete = False
            text = f"...  # {_summary(value)}"
        name = self._free(name)
        if len(text) > _WIDTH and isinstance(value, np.ndarray) and text.startswith("np.array"):
            text = text.replace("], [", "],\n" + " " * (len(name) + 13) + "[")
        self._lines.append(f"{name} = {text}")
        return name

    def _free(self, name: str) -> str:
        """Avoids the names of the student's functions, which a variable would hide."""
        while name in self._taken or keyword.iskeyword(name) or hasattr(builtins, name):
            name += "_"
        return name

    def _name_objects(self, step: Step) -> str:
        path, label = next(iter(step.gives.values()))
        label = step.call.target.rpartition(".")[2] if path and step.call.mode == "get" else label
        label = "result" if path and step.call.mode != "get" else label
        stem = re.sub(r"\W", "", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", label), flags=re.ASCII).lower()
        name = stem = stem if stem.isidentifier() else "result"
        count = 1
        while name != self._free(name):
            name = f"{stem}{(count := count + 1)}"
        self._taken.add(name)
        for index, (place, _) in step.gives.items():
            self._objects.setdefault(f"#{index}", name + "".join(f"[{key!r}]" for key in place))
        return name

    def _target(self, target: str) -> str:
        owner, dot, member = target.partition(".")
        self.is_complete &= owner in self._objects or not owner.startswith("#")
        return f"{self._objects.get(owner, '(...)' if owner.startswith('#') else owner)}{dot}{member}"

    def _literal(self, value: Any) -> str:
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, np.generic):
            return f"np.{type(value).__name__}({self._literal(value.item())})"
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        if isinstance(value, int) and value.bit_length() > 200:
            return f"2**{value.bit_length() - 1}" if value > 0 and value.bit_count() == 1 else hex(value)
        if value is None or isinstance(value, int | float | complex | str | bytes | date):
            return repr(value)
        if not isinstance(value, Held | Lent) and (record := spell_record(value)):
            return f"{record[0]}({self._keywords(dict(zip(record[2], record[3])))})"
        if isinstance(value, list | tuple | dict):
            return self._container(value)
        return self._object(value)

    def _container(self, value: list[Any] | tuple[Any, ...] | dict[Any, Any]) -> str:
        items, length = [], 0
        for item in value:
            items.append(self._literal(item))
            if isinstance(value, dict):
                items[-1] += f": {self._literal(value[item])}"
            if (length := length + len(items[-1])) > self._room:
                raise _Unwritable
        text = ", ".join(items)
        if isinstance(value, tuple):
            return f"({text},)" if len(value) == 1 else f"({text})"
        return f"{{{text}}}" if isinstance(value, dict) else f"[{text}]"

    def _array(self, array: Any) -> str:
        usual = array.dtype in (np.float64, np.int64, np.bool_) or array.dtype.kind == "U"
        dtype = "" if usual and array.size else f", dtype='{array.dtype.name}'"
        if not array.size:
            return f"np.zeros({array.shape}{dtype})"
        if (
            array.size > 8
            and array.dtype.kind in "biuf"
            and array.tobytes() == array.flat[0].tobytes() * array.size
        ):
            return f"np.full({array.shape}, {self._literal(array.flat[0].item())}{dtype})"
        if 3 * array.size > self._room or array.dtype.kind in "mM":
            raise _Unwritable
        return f"np.array({self._literal(array.tolist())}{dtype})"

    def _object(self, value: Any) -> str:
        if isinstance(value, Seeded):
            return f"np.random.default_rng({value.seed})"
        if isinstance(value, Held):
            return self._target(value.target)
        if isinstance(value, Lent):
            return _lambda_source(value.remote.target) or self._mock(value)
        if isinstance(value, Exception) and hasattr(builtins, type(value).__name__):
            return f"{type(value).__name__}({str(value)!r})"
        if is_frame(value) or is_series(value):
            return self._table(value)
        if is_sparse(value) and 3 * math.prod(value.shape) <= self._room:
            return f"scipy.sparse.{type(value).__name__}({self._array(value.toarray())})"
        if type(value).__module__ == "torch":
            return f"torch.tensor({self._array(value.detach().numpy())}, requires_grad={value.requires_grad})"
        raise _Unwritable

    def _table(self, table: Any) -> str:
        if 3 * table.size > self._room or table.index.nlevels > 1:
            raise _Unwritable
        labels = table.index.tolist()
        index = "" if labels == list(range(len(table))) else f", index={self._literal(labels)}"
        columns = [table] if is_series(table) else [column for _, column in table.items()]
        if any(str(c.dtype) not in ("float64", "int64", "bool", "object", "str") for c in columns):
            raise _Unwritable
        if is_series(table):
            return f"pd.Series({self._literal(table.tolist())}{index}, name={self._literal(table.name)})"
        return f"pd.DataFrame({self._literal({c.name: c.tolist() for c in columns})}{index})"

    def _mock(self, lent: Lent) -> str:
        replies = {
            name: self._literal([reply for method, reply in lent.replies if method == name])
            for name in lent.remote.methods
        }
        members = [
            f"side_effect={text}" if name == "__call__" else f"{name}=Mock(side_effect={text})"
            for name, text in replies.items()
        ]
        kind = "Mock" if "__call__" in replies else "SimpleNamespace"
        return f"{kind}({', '.join(filter(None, [*members, self._keywords(lent.remote.values)]))})"

    def _keywords(self, values: dict[str, Any]) -> str:
        return ", ".join(f"{name}={self._literal(value)}" for name, value in values.items())


def _lambda_source(function: Any) -> str:
    """Gives the text of a check's lambda, if it needs nothing from the check."""
    if not inspect.isfunction(function) or function.__name__ != "<lambda>" or function.__defaults__:
        return ""
    code, outside = function.__code__, inspect.getclosurevars(function)
    if outside.nonlocals or set(outside.globals) - {"np"} or any(map(inspect.iscode, code.co_consts)):
        return ""
    nodes = ast.walk(ast.parse("".join(linecache.getlines(code.co_filename))))
    found = [node for node in nodes if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno]
    return ast.unparse(found[0]) if len(found) == 1 else ""


def _summary(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"shape {value.shape}, starting {show(value[(slice(3),) * value.ndim])}"
    if isinstance(value, Lent):
        return f"the check's {value.remote.label}"
    return " ".join(show(value).split())
