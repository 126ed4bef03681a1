"""Counts and records the steps of a student's code, and swaps a changed function in for theirs.

The trusted side reaches the public methods by calls in the mode `inspect`. None is used while a
submission is graded.
"""

import __future__

import ast
import gc
import hashlib
import math
import pickle
import sys
import threading
import time
from collections.abc import Callable, Collection
from functools import lru_cache
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from ..protocol import wire
from ..protocol.calls import invoke
from .notes import Notes
from .recorder import OutOfSteps, Recorder

Patch = tuple[str, int, str, str]  # a function's file, its first line, its class or "", and its new text
_LONGEST_ANSWER = 200_000  # bytes


class Instruments:
    """`files` are the student's own, and `find` gives a graded function by its name."""

    def __init__(self, files: Collection[str], find: Callable[[str], Callable[..., Any]]) -> None:
        self._files, self._find = files, find
        self._steps = 0  # lines of the student's own
        self._work = 0  # calls of Python functions, a library's too, which stand for the time spent in them
        self._limit, self._lenient, self._deadline = 0, False, math.inf
        self._recorder: Recorder | None = None
        self._notes = Notes(0, 0, False)
        self._screened: set[str] = set()
        self._functions: dict[tuple[str, int], list[FunctionType]] = {}
        self._originals: list[tuple[FunctionType, Any, Any]] = []

    def watch(
        self,
        limit: int,
        patch: Patch | None = None,
        record: int | None = None,
        lenient: bool = False,
        seconds: float = math.inf,
    ) -> int:
        """Allows what follows `limit` steps or `seconds`, and returns the work since the last watch.

        With `record`, the lines that run are noted, and so are the variables of the call of that number.
        If `lenient`, the code runs on past the limit, unwatched.
        """
        sys.settrace(None)
        self._swap([patch] if patch else [])
        taken, self._steps, self._work = self._steps + self._work, 0, 0
        self._recorder = None if record is None else Recorder(self._files, record)
        self._limit, self._lenient, self._deadline = limit, lenient, time.perf_counter() + seconds
        threading.settrace(self._recorder.lose_sight if self._recorder else None)
        self._count()
        return taken

    def allow(self, steps: int) -> None:
        """Stops the code after that many more steps."""
        self._limit, self._lenient = self._steps + steps, False
        self._count()

    def report(self) -> dict[str, Any]:
        """Stops watching, and returns what was seen."""
        is_watching = sys.gettrace() is not None
        sys.settrace(None)
        np.seterr(all="ignore")
        return {"steps": self._steps} | (self._recorder.report(is_watching) if self._recorder else {})

    def note(self, patches: list[Patch], limit: float, turns: int, with_parts: bool) -> None:
        """Swaps in functions whose expressions report their values to `__note__`: see `Notes`."""
        sys.settrace(None)
        self._notes = Notes(limit, turns, with_parts)
        self._swap(patches)
        for function, _, _ in self._originals:
            function.__globals__["__note__"] = self._notes.take

    def notes(self) -> list[Any]:
        """Puts the functions back, and returns what they reported."""
        self._swap([])
        return self._notes.report()

    def screen(
        self, patches: list[Patch | None], limit: int, function: str, mode: str, arguments: Any
    ) -> tuple[list[str], list[Any], int]:
        """Makes one call under each patch. In the mode "source", `function` is Python that uses the named
        functions and ends in the answer.

        Returns a digest of each answer or "", the answers that are new and short, and the steps taken.
        """
        fresh = pickle.dumps(arguments)  # only a quick way to copy: it stays in this process
        *setup, last = ast.parse(function if mode == "source" else "pass").body

        def make() -> Any:
            if not isinstance(last, ast.Expr):
                return invoke(self._find(function), mode, *pickle.loads(fresh))
            names = {name: self._find(name) for name in arguments[0]}
            exec(compile(ast.Module(setup, []), "<steps>", "exec"), names)
            return eval(compile(ast.Expression(last.value), "<steps>", "eval"), names)

        digests, answers, taken = [], [], 0
        for patch in patches:
            try:
                taken += self.watch(limit, patch)
                data = wire.encode(make())
                sys.settrace(None)
                digest = hashlib.sha256(data).hexdigest()[:16]
                if digest not in self._screened and len(data) < _LONGEST_ANSWER:
                    answers.append([digest, wire.decode(data)])
                self._screened.add(digest)
                digests.append(digest)
            except BaseException as error:
                digests.append("")
                self._work += 100_000 if isinstance(error, MemoryError) else 0
        return digests, answers, taken + self.watch(limit)

    def _count(self) -> None:
        files, recorder, is_timed = self._files, self._recorder, self._deadline < math.inf

        def step(frame: FrameType, event: str, value: Any) -> Any:
            self._steps += 1
            if self._steps > self._limit or (
                is_timed and self._steps > 50 and time.perf_counter() > self._deadline
            ):
                if self._lenient:
                    return sys.settrace(None)
                if recorder:
                    recorder.stop()
                raise OutOfSteps(f"it was stopped after {self._limit} steps")
            if recorder:
                recorder.see(frame, event, value)
            return step

        def enter(frame: FrameType, event: str, value: Any) -> Any:
            self._work += 1
            return step(frame, event, value) if frame.f_code.co_filename in files else None

        sys.settrace(enter)

    def _swap(self, patches: list[Patch]) -> None:
        """Changes the code inside each function object, so that every name for it sees the change."""
        for function, code, defaults in self._originals:
            function.__code__, function.__defaults__ = code, defaults
        self._originals = []
        for path, line, owner, text in patches:
            compiled = _compiled(f"class {owner}:\n{text}" if owner else text, path)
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


@lru_cache(maxsize=128)
def _compiled(source: str, path: str) -> CodeType:
    code: CodeType = compile(source, path, "exec", __future__.annotations.compiler_flag, True)
    return code
