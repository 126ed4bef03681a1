"""Finds an input that is small enough to work by hand, on which a function fails as it did in a check."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..authoring.display import show, show_call, tidy
from ..failure import Failure
from ..protocol.calls import Call
from .evidence import alike, summarise
from .observer import MAX_STEPS, ObservedCheck, Observer, data_size, ran_away, single
from .outcome import Evidence
from .shrinking import shrink

_ENDLESS = 20_000  # steps, on a smaller input than one that never finished
_MAX_SIZE = 200_000  # numbers in an input that is worth shrinking
_SECONDS = 4  # of the student's code, after which slow code keeps the case that it has
_DIGITS = 6
_MISSING = object()

Verdict = Callable[[Call], str]  # says how a call fails, or nothing if it does not fail in the same way


@dataclass(frozen=True)
class SmallCase:
    """A call, and how it fails in words."""

    call: Call
    text: str


class CaseFinder:
    """`right` observes the reference and then other right answers. A laptop has none.

    Without them, only an error, an endless loop, a changed argument or a NaN can be shrunk.
    """

    def __init__(self, student: Observer, right: Sequence[Observer] = ()) -> None:
        self._student, self._right = student, right

    def find(
        self, failed: ObservedCheck, valid: list[Call], parameters: list[str], docstring: str
    ) -> SmallCase | None:
        """Shrinks the last call of a failed check. `valid` are the calls that its question's checks made."""
        if failed.last is None or failed.outcome.evidence is None:
            return None
        call = single(failed.last)
        if (data_size([call.args, call.kwargs]) or 0) > _MAX_SIZE:
            return None
        verdict = self._verdict(failed, call, failed.outcome.evidence)
        if verdict is None or not verdict(call):
            return None
        others = [single(other) for other in valid if other.function == call.function]
        process = self._student.process
        deadline = process.seconds_spent + _SECONDS

        def fails(smaller: Call) -> bool:
            return process.seconds_spent < deadline and bool(verdict(smaller))

        small = shrink(call, others, parameters, docstring, fails)
        shown = show_call(small.function, parameters, small.args, small.kwargs)
        if small is call or "..." in shown or ", starting " in shown or not (how := verdict(small)):
            return None
        return SmallCase(small, tidy(f"{shown}\n{how}"))

    def _verdict(self, failed: ObservedCheck, call: Call, evidence: Evidence) -> Verdict | None:
        if ran_away(failed.outcome) and "RecursionError" not in failed.outcome.message:
            return self._only_if_valid(self._never_ends) if failed.outcome.timed_out else None
        if "changed argument" in evidence.form:
            return self._only_if_valid(self._changes_an_argument)
        answer = self._student.attempt(call, MAX_STEPS)
        if isinstance(answer, Failure):
            return self._only_if_valid(partial(self._raises_like, answer))
        if not self._right:
            return self._gives_nan if "nan" in evidence.numbers else None
        expected = dict(_parts(self._right[0].attempt(call, MAX_STEPS)))
        for path, part in _parts(answer):
            was_compared = alike(replace(summarise("", part), form=""), replace(evidence, form=""))
            if was_compared and path in expected and (kind := _difference(part, expected[path])):
                return partial(self._differs, path, kind)
        return None

    def _only_if_valid(self, verdict: Verdict) -> Verdict:
        def checked(call: Call) -> str:
            answers = (right.attempt(call, MAX_STEPS) for right in self._right[:1])
            return "" if any(isinstance(a, Failure) or _has_nan(a) for a in answers) else verdict(call)

        return checked

    def _never_ends(self, call: Call) -> str:
        answer = self._student.attempt(call, _ENDLESS)
        looping = isinstance(answer, Failure) and "OutOfSteps" in answer.message
        return f"Your function is still going after running {_ENDLESS:,} lines." if looping else ""

    def _changes_an_argument(self, call: Call) -> str:
        match self._student.attempt(replace(call, mode="watch"), MAX_STEPS):
            case [_, [int(position), *_]]:
                return f"Your function changes argument {position + 1} in place."
        return ""

    def _raises_like(self, first: Failure, call: Call) -> str:
        answer = self._student.attempt(call, MAX_STEPS)
        if not isinstance(answer, Failure) or "OutOfSteps" in answer.message:
            return ""
        same = re.sub(r"\([\d, ]*\)|\d+", "", answer.message) == re.sub(r"\([\d, ]*\)|\d+", "", first.message)
        return answer.message if same else ""

    def _gives_nan(self, call: Call) -> str:
        answer = self._student.attempt(call, MAX_STEPS)
        return f"Your function returns {show(answer)}." if _has_nan(answer) else ""

    def _differs(self, path: tuple[int, ...], kind: str, call: Call) -> str:
        """The other right answers are asked last. If they disagree, the input has no one right answer."""

        def part(observer: Observer) -> Any:
            return dict(_parts(observer.attempt(call, MAX_STEPS))).get(path, _MISSING)

        if (got := part(self._student)) is _MISSING or (expected := part(self._right[0])) is _MISSING:
            return ""
        if _has_nan(expected) or _difference(got, expected) != kind:
            return ""
        if any(_difference(part(other), expected) for other in self._right[1:]):
            return ""
        which = f"As result{''.join(f'[{i}]' for i in path)}, your" if path else "Your"
        return (
            f"{which} function returns {show(got, _DIGITS)}.\n"
            f"The reference returns {show(expected, _DIGITS)}."
        )


def _parts(answer: Any, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Any]]:
    """An answer, and each of the values in it if it is a tuple."""
    if not isinstance(answer, Failure):
        yield path, answer
        for position, item in enumerate(answer[:8] if isinstance(answer, tuple) and len(path) < 2 else []):
            yield from _parts(item, (*path, position))


def _has_nan(answer: Any) -> bool:
    return not isinstance(answer, Failure) and "nan" in summarise("", answer).numbers


def _difference(got: Any, expected: Any) -> str:
    """Names how two values differ, if by enough to be seen by hand.

    Either sign or any order may be right, so those count only where the check itself failed for them.
    """
    one, other = summarise("", got), summarise("", expected)
    if one.form != other.form or len(one.numbers) != len(other.numbers):
        return "form"
    a, b = (np.array(evidence.numbers, dtype=float) for evidence in (one, other))
    if not np.array_equal(np.isfinite(a), np.isfinite(b)):
        return "not finite"
    views: dict[str, Callable[[Any], Any]] = {"": np.asarray, "sign": np.abs, "order": np.sort}
    for kind, view in views.items():
        if np.allclose(view(a), view(b), rtol=1e-4, atol=1e-5):
            return kind
    return "value"
