"""Notes which lines of a student's code run, and what each does to their variables."""

import hashlib
import inspect
import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from ..authoring.display import show

_MAX_EVENTS = 300
_LARGE = 20_000  # entries of an array that are looked at


class OutOfSteps(BaseException):
    """The code ran for longer than it was allowed."""


@dataclass(slots=True)
class _Running:
    """A call that has not returned."""

    file: str
    began: int  # the step at which it did
    line: int  # whose work the next event shows
    variables: dict[str, str] = field(default_factory=dict)  # their digests before that line
    last_run: dict[int, int] = field(default_factory=dict)  # the step at which each line last ran
    raising: bool = False


class Recorder:
    """Lines are noted throughout, and variables in the call of number `wanted`: from 1, or -1 for all."""

    def __init__(self, files: Collection[str], wanted: int) -> None:
        self._files, self._wanted = files, wanted
        self._calls = self._steps = 0
        self._complete = True
        self._error: object = None
        self._lines: set[tuple[str, int]] = set()
        self._events: list[dict[str, Any]] = []
        self._stack: list[_Running] = []
        self._arguments: dict[str, tuple[Any, str]] = {}
        self._faults: dict[str, tuple[str, int, str]] = {}  # the first place of each kind, and a detail
        self._nones: dict[str, tuple[str, int, str]] = {}
        self._busy: list[tuple[str, list[int]]] = []
        self._digests: dict[Any, str] = {}
        np.seterrcall(self._float_error)
        np.seterr(over="call", divide="call", invalid="call")

    @property
    def _is_wanted(self) -> bool:
        return self._wanted in (self._calls, -1)

    def report(self, is_watching: bool) -> dict[str, Any]:
        """Returns what was seen, as plain data."""
        return {
            "complete": self._complete and is_watching,
            "lines": sorted(self._lines),
            "events": self._events,
            "faults": self._faults,
            "nones": list(self._nones.values()),
            "busy": self._busy,
        }

    def lose_sight(self, frame: FrameType, event: str, value: Any) -> None:
        """Notes that a thread has started, whose lines are not seen."""
        self._complete = False

    def stop(self) -> None:
        """Notes, for each call that lasted the whole second half of the run, the lines that it ran then."""
        half = self._steps // 2
        self._complete = False
        self._busy = [
            (running.file, [line for line, step in running.last_run.items() if step >= half])
            for running in self._stack
            if running.began < half
        ]

    def see(self, frame: FrameType, event: str, value: Any) -> None:
        """Takes one event of `sys.settrace`."""
        code, line = frame.f_code, frame.f_lineno
        self._steps += 1
        if event == "call":
            self._calls += not self._stack
            self._stack.append(_Running(code.co_filename, self._steps, line))
        if not self._stack:
            return
        running = self._stack[-1]
        if event == "line":
            self._lines.add((running.file, line))
            running.last_run[line], running.raising = self._steps, False
        elif event == "exception":
            running.raising = True
            if self._is_wanted and value[1] is not self._error:  # and not the same one, on its way out
                self._error, self._faults["raised"] = value[1], (running.file, line, "")
            return
        if self._is_wanted and len(self._events) < _MAX_EVENTS:
            self._note_variables(frame, event)
        if event == "return":
            self._stack.pop()
            if value is None and not (running.raising or code.co_flags & inspect.CO_GENERATOR):
                last = max(running.last_run, key=running.last_run.__getitem__, default=line)
                self._nones.pop(code.co_qualname, None)
                self._nones[code.co_qualname] = (running.file, last, code.co_qualname)

    def _note_variables(self, frame: FrameType, event: str) -> None:
        """An event comes before its line runs, so what has changed is the work of the line before."""
        code, running = frame.f_code, self._stack[-1]
        line, before = running.line, running.variables
        if code.co_name.startswith("<"):  # a comprehension or a lambda is part of its line
            return
        values = _variables(frame)
        now = {name: self._digest(value) for name, value in values.items()}
        if event == "call" and len(self._stack) == 1:
            self._arguments = {n: (v, now[n]) for n, v in values.items() if not n.startswith("self.")}
        for name, (argument, digest) in self._arguments.items():
            if "changed" not in self._faults and self._digest(argument) != digest:
                self._faults["changed"] = (code.co_filename, line, name)
        changes = [
            (name, show(value), kind_of(value), now[name])
            for name, value in values.items()
            if before.get(name) != now[name]
        ]
        if event == "call" or line:
            place = {"file": code.co_filename, "function": code.co_qualname, "line": line}
            self._events.append(place | {"depth": len(self._stack) - 1, "changes": changes})
        running.line, running.variables = 0 if event == "call" else frame.f_lineno, now

    def _digest(self, value: Any) -> str:
        """Remembers the digests of numbers and plain arrays, as most lines leave most variables alone."""
        if type(value) is np.ndarray and value.dtype.kind in "biuf":
            key: Any = (value.dtype.str, hash(value.flat[:_LARGE].tobytes()))
        elif isinstance(value, int | float | np.number):
            key = value
        else:
            return _digest_of(value)
        if key not in self._digests:
            self._digests[key] = _digest_of(value)
        return self._digests[key]

    def _float_error(self, kind: str, flag: int) -> None:
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_code.co_filename not in self._files:
            frame = frame.f_back
        if frame and self._is_wanted:
            self._faults.setdefault(kind, (frame.f_code.co_filename, frame.f_lineno, ""))


def _variables(frame: FrameType) -> dict[str, Any]:
    """The frame's data. In a method, the object's attributes stand for it."""
    values = dict(frame.f_locals)
    attributes = getattr(values.pop("self", None), "__dict__", {})
    values |= {f"self.{name}": value for name, value in attributes.items()}
    return {n: v for n, v in values.items() if not (callable(v) or isinstance(v, ModuleType))}


def kind_of(value: Any) -> str:
    """Names a value's type, with the shape of an array."""
    if isinstance(value, np.ndarray) and value.ndim:
        return f"array {value.shape}"
    if isinstance(value, bool | np.bool_):
        return "bool"
    if isinstance(value, int | np.integer):
        return "int"
    return "float" if isinstance(value, float | np.floating | np.ndarray) else type(value).__name__


def _digest_of(value: Any) -> str:
    """Gives the same text for equal numbers, whatever holds them and however they were rounded."""
    try:
        if isinstance(value, list | tuple) and len(value) > _LARGE:
            value = value[:_LARGE]
        numbers = np.asarray(value)
        if numbers.dtype.kind not in "biuf":
            raise ValueError
        data = (numbers.flat[:_LARGE].astype(float).clip(-1e200, 1e200).round(9) + 0.0).tobytes()
    except Exception:
        plain = isinstance(value, list | tuple | dict | set | str | np.ndarray)
        data = (show(value, 9) if plain else type(value).__name__).encode(errors="replace")
    return hashlib.sha256(data).hexdigest()[:12]
