"""The calls that a check has made, and which of them a failure is about."""

import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..failure import LAST_ANSWER, Comparisons, Failure
from ..protocol.calls import Call
from .evidence import alike, summarise

NO_ANSWER: Any = object()
_MOST_BYTES = 16 << 20
_MOST_CALLS = 2000
_MOST_TOGETHER = 9  # calls of functions that are shown for one comparison
_KIT = __package__.rpartition(".")[0]


@dataclass(slots=True, eq=False)
class LoggedCall:
    """One call, as it was sent."""

    call: Call
    comparisons: int  # that had been made before it
    site: tuple[int, int]  # the line and the instruction of the check that made it
    request: bytes = b""
    answer: Any = NO_ANSWER
    objects: set[int] = field(default_factory=set)  # the module's, that it used or gave
    replies: list[tuple[int, str, bytes | Exception]] = field(default_factory=list)  # to its callbacks
    whole: bool = True  # whether those are all of them


@dataclass(frozen=True)
class Blame:
    """The calls that lead to a failure, of which the last `judged` gave what was compared."""

    calls: list[LoggedCall]
    judged: int
    entry: int | None = None  # where the one judged answer stands among several that were compared at once
    whole: bool = True  # whether no call that they need has been forgotten


class CallLog:
    """Keeps a check's latest calls. A call that a callback makes is part of the call that waits for it."""

    def __init__(self) -> None:
        self.calls: deque[LoggedCall] = deque()
        self.current: LoggedCall | None = None
        self.blame: Blame | None = None
        self._bytes = 0
        self._forgot_objects = False

    def begin(self, call: Call) -> LoggedCall:
        """Starts the record of a call."""
        while self.calls and (self._bytes > _MOST_BYTES or len(self.calls) > _MOST_CALLS):
            forgotten = self.calls.popleft()
            self._bytes -= len(forgotten.request)
            self._bytes -= sum(len(reply) for _, _, reply in forgotten.replies if isinstance(reply, bytes))
            self._forgot_objects |= bool(forgotten.objects)
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__", "").startswith(_KIT):
            frame = frame.f_back
        self.current = LoggedCall(call, Comparisons.count, (frame.f_lineno, frame.f_lasti))
        self.uses_member(call.member)
        self.calls.append(self.current)
        return self.current

    def sent(self, data: bytes) -> None:
        """Notes the current call's arguments, which are the first thing that is sent for it."""
        if self.current and not self.current.request:
            self.current.request = data
            self._bytes += len(data)

    def uses(self, index: int) -> None:
        """Notes that one of the module's objects crossed in the current call."""
        if self.current:
            self.current.objects.add(index)

    def uses_member(self, member: str) -> None:
        """Does the same for the object in "#index.name", if there is one."""
        if member:
            self.uses(int(member[1:].partition(".")[0]))

    def replied(self, index: int, method: str, reply: bytes | Exception) -> None:
        """Notes what something that the check lent gave, or raised, when the module called it."""
        if self.current:
            self.current.whole &= len(self.current.replies) < _MOST_CALLS and self._bytes < _MOST_BYTES
            if self.current.whole:
                self.current.replies.append((index, method, reply))
                self._bytes += len(reply) if isinstance(reply, bytes) else 0

    def explain(self, failure: Failure, asserted_on: int = 0) -> Blame:
        """Finds the calls behind a failure. `asserted_on` is the line of a plain `assert` that failed."""
        judged, entry = self._judged(failure, asserted_on)
        earlier = [logged for logged in self.calls if logged.objects or logged in judged]
        earlier = earlier[: earlier.index(judged[-1]) + 1]
        objects = {index for logged in judged for index in logged.objects}
        while objects != (more := objects.union(*(c.objects for c in earlier if c.objects & objects))):
            objects = more
        calls = [
            logged
            for logged in earlier
            if logged in judged
            or (logged.objects & objects and (logged.call.mode != "get" or len(logged.objects) > 1))
        ]
        whole = not (objects and self._forgot_objects)
        self.blame = Blame(calls, len(calls) - calls.index(judged[0]), entry, whole)
        return self.blame

    def _judged(self, failure: Failure, asserted_on: int) -> tuple[list[LoggedCall], int | None]:
        """Narrows the calls since the last comparison down to those that gave the wrong value."""
        last, got = self.calls[-1], failure.got
        if last.answer is NO_ANSWER or failure.what in ("changed argument", "steps"):
            return [last], None
        group = [logged for logged in self.calls if logged.comparisons == last.comparisons]
        if asserted_on == last.site[0]:
            on_that_line: dict[tuple[int, int], LoggedCall] = {}
            while group and group[-1].site[0] == asserted_on and group[-1].site not in on_that_line:
                on_that_line[group[-1].site] = group[-1]
                group.pop()
            return list(on_that_line.values())[::-1], None
        if got is LAST_ANSWER and not asserted_on:
            return [last], None
        if isinstance(got, list | tuple | dict | np.ndarray):  # a number may be shared
            for logged in reversed(self.calls):
                if any(part is got for part in _parts(logged.answer)):
                    return [logged], None
        group = group if last.objects else group[-_MOST_TOGETHER:]
        entry = failure.entry
        if entry is not None and isinstance(got, list | tuple) and 1 < len(got) <= len(group):
            one_each = group[-len(got) :]
            if all(map(_gave, one_each[: entry + 1], got)):
                return [one_each[entry]], entry
        giving = [logged for logged in group[-_MOST_TOGETHER:] if len(group) > 1 and _gave(logged, got)]
        return giving or group, None


def _parts(answer: Any, depth: int = 2) -> Iterator[Any]:
    yield answer
    for item in answer[:8] if depth and isinstance(answer, list | tuple) else []:
        yield from _parts(item, depth - 1)


def _gave(logged: LoggedCall, value: Any) -> bool:
    wanted = summarise("", value)
    parts = _parts(logged.answer, isinstance(logged.answer, tuple))
    return logged.answer is not NO_ANSWER and any(alike(summarise("", part), wanted) for part in parts)
