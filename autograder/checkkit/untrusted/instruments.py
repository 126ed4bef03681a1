"""Counts and records the steps of a student's code, and swaps a changed function in for theirs.

The trusted side reaches `watch`, `report` and `screen` by calls in the mode `inspect`. None is used
while a submission is graded.
"""

import __future__

import gc
import hashlib
import pickle
import sys
from collections.abc import Callable, Collection
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from ..protocol import wire
from ..protocol.calls import invoke
from .recorder import Recorder

Patch = tuple[str, int, str, str]  # a function's file, its first line, its class or "", and its new text


class OutOfSteps(BaseException):
    """The code ran more lines than it was allowed."""


class Instruments:
    """`files` are the student's own, and `find` gives a graded function by its name."""

    def __init__(self, files: Collection[str], find: Callable[[str], Callable[..., Any]]) -> None:
        self._files, self._find = files, find
        self._steps = 0  # lines of the student's own
        self._work = 0  # calls of Python functions, a library's too, which stand for the time spent in them
        self._recorder: Recorder | None = None
        self._functions: dict[tuple[str, int], list[FunctionType]] = {}
        self._originals: list[tuple[FunctionType, Any, Any]] = []

    def watch(self, limit: int, patch: Patch | None = None, record: int | None = None) -> int:
        """Allows what follows `limit` steps, and returns the steps and calls since the last watch.

        With `record`, the lines that run are noted, and so are the variables of the call of that number.
        """
        sys.settrace(None)
        self._swap(patch)
        taken, self._steps, self._work = self._steps + self._work, 0, 0
        self._recorder = None if record is None else Recorder(self._files, record)
        self._count(limit)
        return taken

    def report(self) -> dict[str, Any]:
        """Stops watching, and returns what was seen."""
        sys.settrace(None)
        np.seterr(all="ignore")
        return {"steps": self._steps} | (self._recorder.report() if self._recorder else {})

    def screen(
        self, patches: list[Patch | None], limit: int, function: str, mode: str, arguments: Any
    ) -> tuple[list[str], int]:
        """Makes one call under each patch. Returns a digest of each answer, or "", and the steps taken."""
        fresh = pickle.dumps(arguments)  # only a quick way to copy: it stays in this process
        digests, taken = [], 0
        for patch in patches:
            try:
                taken += self.watch(limit, patch)
                answer = invoke(self._find(function), mode, *pickle.loads(fresh))
                digests.append(hashlib.sha256(wire.encode(answer)).hexdigest()[:16])
            except BaseException as error:
                digests.append("")
                self._work += 100_000 if isinstance(error, MemoryError) else 0
        return digests, taken + self.watch(limit)

    def _count(self, limit: int) -> None:
        files, recorder = self._files, self._recorder

        def step(frame: FrameType, event: str, value: Any) -> Any:
            self._steps += 1
            if self._steps > limit:
                raise OutOfSteps(f"it was stopped after {limit} steps")
            if recorder:
                recorder.see(frame, event)
            return step

        def enter(frame: FrameType, event: str, value: Any) -> Any:
            self._work += 1
            return step(frame, event, value) if frame.f_code.co_filename in files else None

        sys.settrace(enter)

    def _swap(self, patch: Patch | None) -> None:
        """Changes the code inside the function object, so that every name for it sees the change."""
        for function, code, defaults in self._originals:
            function.__code__, function.__defaults__ = code, defaults
        self._originals = []
        if patch is None:
            return
        path, line, owner, text = patch
        source = f"class {owner}:\n{text}" if owner else text
        compiled = compile(source, path, "exec", __future__.annotations.compiler_flag, True)
        for function in self._defined_at(path, line):
            made: dict[str, Any] = {}
            exec(compiled, function.__globals__, made)
            members = vars(made[owner]) if owner else made
            new = next(member for member in members.values() if isinstance(member, FunctionType))
            self._originals.append((function, function.__code__, function.__defaults__))
            function.__code__, function.__defaults__ = new.__code__, new.__defaults__

    def _defined_at(self, path: str, line: int) -> list[FunctionType]:
        """Looks through the heap, as a decorator may hide the function from its module."""
        if not self._functions:
            for found in gc.get_objects():
                if type(found) is FunctionType and found.__code__.co_filename in self._files:
                    place = (found.__code__.co_filename, found.__code__.co_firstlineno)
                    if "<" not in found.__code__.co_qualname:
                        self._functions.setdefault(place, []).append(found)
        return self._functions.get((path, line), [])
