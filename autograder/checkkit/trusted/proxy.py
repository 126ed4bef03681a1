"""The `student` and `reference` that a check is handed."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..protocol.calls import Call
from ..protocol.rules import Rules
from .session import Function, Session

_RECENT_ANSWERS = 6


@dataclass
class Trace:
    """What a check has asked of the student so far."""

    functions: list[str] = field(default_factory=list)
    count: int = 0
    last: Call | None = None
    answer: Any = None
    recent: deque[tuple[Call, Any]] = field(default_factory=lambda: deque(maxlen=_RECENT_ANSWERS))
    picture: bytes = b""  # the PNG of the last plot


class Proxy:
    """Stands for a module. `perform` carries out each call, and `functions` are those that may be called.

    Any class may be used, as a check of one method has to build an object and call the others.
    """

    def __init__(
        self, perform: Callable[[Call], Any], functions: list[str] | None = None, rules: Rules | None = None
    ) -> None:
        self._perform = perform
        self._functions = functions
        self._rules = rules
        self._trace = Trace()
        self._session = Session(self._make, rules.graded if rules else frozenset())

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        is_class = self._rules is not None and name in self._rules.classes
        if self._functions is not None and name not in self._functions and not is_class:
            raise AttributeError(
                f"student.{name} is not one of this question's functions, {self._functions}. To call "
                "another question's too, list that question under this one's depends_on."
            )
        function = Function(name, self._session)
        return function.ask("get", (), {}) if self._rules and name in self._rules.values else function

    def _make(self, call: Call) -> Any:
        trace = self._trace
        trace.last = call
        trace.count += 1
        if (name := self._as_listed(call)) and name not in trace.functions:
            trace.functions.append(name)
        answer = trace.answer = self._perform(call)
        if call.mode in ("watch", "steps", "plot") and type(answer) is list and answer:
            trace.answer = answer[0]
            if call.mode == "plot" and isinstance(answer[-1], np.ndarray):
                trace.picture = answer[-1].tobytes()
        trace.recent.append((call, trace.answer))
        return answer

    def _as_listed(self, call: Call) -> str:
        """Gives the name under which a question lists what is called, and nothing for ungraded members."""
        graded, owner = self._session.graded, call.function.partition(".")[0]
        if not graded or call.function in graded:
            return call.function
        return next((name for name in (owner, f"{call.function}.__init__") if name in graded), "")
