"""Notes which lines of a student's code run, and what each does to their variables."""

import hashlib
import sys
from collections.abc import Collection
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from ..authoring.display import show

_MAX_EVENTS = 300
_LARGE = 20_000  # entries of an array that are looked at


class Recorder:
    """Lines are noted throughout. Variables are noted only in the call of number `wanted`, counted from 1."""

    def __init__(self, files: Collection[str], wanted: int) -> None:
        self._files, self._wanted = files, wanted
        self._calls = 0
        self._lines: set[tuple[str, int]] = set()
        self._events: list[dict[str, Any]] = []
        self._stack: list[tuple[int, dict[str, str]]] = []  # each frame's last line, and its variables then
        self._arguments: dict[str, tuple[Any, str]] = {}
        self._faults: dict[str, tuple[str, int, str]] = {}  # the first place of each kind, and a detail
        np.seterrcall(self._float_error)
        np.seterr(over="call", divide="call", invalid="call")

    def report(self) -> dict[str, Any]:
        """Returns what was seen, as plain data."""
        return {
            "calls": self._calls,
            "lines": sorted(self._lines),
            "events": self._events,
            "faults": self._faults,
        }

    def see(self, frame: FrameType, event: str) -> None:
        """Takes one event of `sys.settrace`."""
        path = frame.f_code.co_filename
        if event == "call":
            self._calls += not self._stack
            self._stack.append((frame.f_lineno, {}))
        if not self._stack:
            return
        if event == "line":
            self._lines.add((path, frame.f_lineno))
        elif event == "exception":
            if self._calls == self._wanted:
                self._faults.setdefault("raised", (path, frame.f_lineno, ""))
            return
        if self._calls == self._wanted and len(self._events) < _MAX_EVENTS:
            self._note_variables(frame, event)
        if event == "return":
            self._stack.pop()

    def _note_variables(self, frame: FrameType, event: str) -> None:
        """An event comes before its line runs, so what has changed is the work of the line before."""
        code, (line, before) = frame.f_code, self._stack[-1]
        if code.co_name.startswith("<"):  # a comprehension or a lambda is part of its line
            return
        values = _variables(frame)
        now = {name: _digest(value) for name, value in values.items()}
        if event == "call" and len(self._stack) == 1:
            self._arguments = {n: (v, now[n]) for n, v in values.items() if not n.startswith("self.")}
        for name, (argument, digest) in self._arguments.items():
            if "changed" not in self._faults and _digest(argument) != digest:
                self._faults["changed"] = (code.co_filename, line, name)
        changes = [
            (name, show(value), _kind(value), now[name])
            for name, value in values.items()
            if before.get(name) != now[name]
        ]
        if event == "call" or line:
            place = {"file": code.co_filename, "function": code.co_qualname, "line": line}
            self._events.append(place | {"depth": len(self._stack) - 1, "changes": changes})
        self._stack[-1] = (0 if event == "call" else frame.f_lineno, now)

    def _float_error(self, kind: str, flag: int) -> None:
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_code.co_filename not in self._files:
            frame = frame.f_back
        if frame and self._calls == self._wanted:
            self._faults.setdefault(kind, (frame.f_code.co_filename, frame.f_lineno, ""))


def _variables(frame: FrameType) -> dict[str, Any]:
    """The frame's data. In a method, the object's attributes stand for it."""
    values = dict(frame.f_locals)
    attributes = getattr(values.pop("self", None), "__dict__", {})
    values |= {f"self.{name}": value for name, value in attributes.items()}
    return {n: v for n, v in values.items() if not (callable(v) or isinstance(v, ModuleType))}


def _kind(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.ndim:
        return f"array {value.shape}"
    if isinstance(value, bool | np.bool_):
        return "bool"
    if isinstance(value, int | np.integer):
        return "int"
    return "float" if isinstance(value, float | np.floating | np.ndarray) else type(value).__name__


def _digest(value: Any) -> str:
    """The same for equal numbers, whatever holds them and however they were rounded."""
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
