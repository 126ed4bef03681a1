"""Finds steps that are small enough to work by hand, on which code fails as it did in a check."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from ..authoring.display import show, tidy
from ..protocol.calls import Call
from .evidence import alike, summarise
from .listing import Listing
from .observer import ObservedCheck, Observer, data_size, once, ran_away, single
from .outcome import Evidence
from .pasting import as_python
from .shrinking import shrink, shrink_steps
from .steps import Replay, Seeded, Step, passes_a_generator, replaced

_ENDLESS = 20_000  # steps, on a smaller input than one that never finished
_ENDLESS_TRIES = 25  # of smaller inputs, as each takes all those steps
_MAX_SIZE = 200_000  # numbers in an input that is worth shrinking
_SECONDS = 4  # of the student's code, after which slow code keeps the case that it has
_DIGITS = 6
_MISSING = object()

Steps = Sequence[Step]
Verdict = Callable[[Steps], str]  # says how steps fail, or nothing if they do not fail in the same way


@dataclass(frozen=True)
class SmallCase:
    """Steps, and those as Python followed by how they fail."""

    steps: list[Step]
    text: str


class CaseFinder:
    """`right` observes the reference and then other right answers. A laptop has none.

    Without them, only an error, an endless loop, a changed argument or a NaN can be shrunk.
    """

    def __init__(self, student: Observer, right: Sequence[Observer] = ()) -> None:
        self._student, self._right = student, right
        self._others = right[1:]

    def find(
        self, failed: ObservedCheck, valid: list[Call], parameters: dict[str, list[str]], listing: Listing
    ) -> SmallCase | None:
        """Shrinks the steps of a failed check.

        `valid` are the calls that its question's checks made, and `listing` has the docstrings.
        """
        steps = once(failed.steps)
        if not steps or failed.outcome.evidence is None or failed.size > _MAX_SIZE * failed.count:
            return None
        verdict = self._verdict(failed, steps, failed.outcome.evidence)
        if verdict is None or not verdict(steps):
            return None
        process = self._student.process
        deadline = process.seconds_spent + _SECONDS
        tries = iter(range(_ENDLESS_TRIES)) if failed.outcome.timed_out else count()

        def fails(smaller: Steps) -> bool:
            may_try = next(tries, None) is not None and process.seconds_spent < deadline
            return may_try and bool(verdict(smaller))

        def shrunk() -> list[Step]:
            if len(steps) > 1:
                return shrink_steps(steps, fails)
            call = steps[0].call
            others = [single(other) for other in valid if other.function == call.function]
            names, definition = parameters.get(call.function, []), listing.function(call.function)
            docstring = (definition and ast.get_docstring(definition.node)) or ""
            return [Step(shrink(call, others, names, docstring, lambda smaller: fails([Step(smaller)])))]

        # Most inputs have one right answer, so the alternatives are first asked only about the smallest.
        self._others = []
        small = shrunk()
        self._others = self._right[1:]
        if not (how := verdict(small)):
            how = verdict(small := shrunk())
        if not how or (len(small) == len(steps) and all(a.call is b.call for a, b in zip(small, steps))):
            return None
        shown, complete = as_python(self._student.attempt(small, _ENDLESS).steps, parameters)
        return SmallCase(small, f"{shown}\n{_commented(how)}") if shown == complete else None

    def _verdict(self, failed: ObservedCheck, steps: Steps, evidence: Evidence) -> Verdict | None:
        if ran_away(failed.outcome) and "RecursionError" not in failed.outcome.message:
            return self._only_if_valid(self._never_ends) if failed.outcome.timed_out else None
        if "changed argument" in evidence.form:
            return self._only_if_valid(self._changes_an_argument)
        made = self._student.attempt(steps)
        if made.failure:
            return self._only_if_valid(partial(self._raises_like, made.failure.message))
        if not self._right:
            return self._gives_nan if "nan" in evidence.numbers else None
        expected = dict(_parts(self._right[0].attempt(steps)))
        differing = [
            (path, kind, alike(replace(summarise("", part), form=""), replace(evidence, form="")))
            for path, part in _parts(made)
            if path in expected and (kind := _difference(part, expected[path]))
        ]
        for path, kind, was_compared in differing:
            if was_compared:
                return partial(self._differs, path, kind)
        # The check compared something else, so a difference counts only if every right answer agrees.
        if self._others and not is_random(self._right[0], steps):
            for path, kind, _ in differing:
                if kind == "value" and (path or not isinstance(made.answers[-1], tuple)):
                    return partial(self._differs, path, kind)
        return None

    def _only_if_valid(self, verdict: Verdict) -> Verdict:
        def checked(steps: Steps) -> str:
            answers = (right.attempt(steps) for right in self._right[:1])
            return "" if any(made.failure or _has_nan(made.answers) for made in answers) else verdict(steps)

        return checked

    def _never_ends(self, steps: Steps) -> str:
        failure = self._student.attempt(steps, _ENDLESS).failure
        looping = failure and "OutOfSteps" in failure.message
        return f"Your code is still going after {_ENDLESS:,} steps." if looping else ""

    def _changes_an_argument(self, steps: Steps) -> str:
        watched = replace(steps[-1], call=replace(steps[-1].call, mode="watch"))
        match self._student.attempt([*steps[:-1], watched]).answers[len(steps) - 1 :]:
            case [[_, [int(position), *_]]]:
                return f"Your code changes argument {position + 1} in place."
        return ""

    def _raises_like(self, first: str, steps: Steps) -> str:
        failure = self._student.attempt(steps).failure
        if failure is None or "OutOfSteps" in failure.message:
            return ""
        same = re.sub(r"\([\d, ]*\)|\d+", "", failure.message) == re.sub(r"\([\d, ]*\)|\d+", "", first)
        return failure.message if same else ""

    def _gives_nan(self, steps: Steps) -> str:
        made = self._student.attempt(steps)
        gives_nan = not made.failure and _has_nan(made.answers[-1])
        return f"Your code gives {show(made.answers[-1], _DIGITS)}." if gives_nan else ""

    def _differs(self, path: tuple[int, ...], kind: str, steps: Steps) -> str:
        """The other right answers are asked last. If they disagree, the input has no one right answer."""

        def part(observer: Observer) -> Any:
            return dict(_parts(observer.attempt(steps))).get(path, _MISSING)

        if (got := part(self._student)) is _MISSING or (expected := part(self._right[0])) is _MISSING:
            return ""
        if _has_nan(expected) or _difference(got, expected) != kind:
            return ""
        if any(_difference(part(other), expected) for other in self._others):
            return ""
        which = f"As result{''.join(f'[{i}]' for i in path)}, your" if path else "Your"
        return f"{which} code gives {show(got, _DIGITS)}.\nThe reference gives {show(expected, _DIGITS)}."


def failing_steps(failed: ObservedCheck, right: Sequence[Observer]) -> ObservedCheck:
    """Cuts a check's steps down to the first judged one whose answer the right answers all contradict."""
    if failed.judged == 1 or not failed.steps:
        return failed
    steps = failed.steps
    answers = [observer.attempt(once(steps)).answers for observer in right[:2]]
    for index in range(len(steps) - failed.judged, min(map(len, answers), default=0)):
        step, expected = steps[index], [own[index] for own in answers]
        if step.gives or step.call.mode == "repeat" or _difference(expected[0], expected[-1]):
            continue
        if expected[0] is not None and _difference(step.answer, expected[0]):
            stands_alone = data_size([step.call.args, step.call.kwargs]) is not None and not step.call.member
            return replace(failed, steps=[step] if stands_alone else steps[: index + 1], judged=1)
    return failed


def is_random(right: Observer, steps: Steps) -> bool:
    """Tells whether a right answer's last answer depends on the generators in the steps."""

    def reseeded(step: Step, shift: int) -> Step:
        args, kwargs = replaced(
            (step.call.args, step.call.kwargs),
            lambda v: Seeded(v.seed + shift) if isinstance(v, Seeded) else v,
        )
        return replace(step, call=replace(step.call, args=args, kwargs=kwargs))

    if not passes_a_generator(steps):
        return False
    first, *others = (right.attempt([reseeded(s, shift) for s in steps]).answers[-1:] for shift in range(4))
    return any(_difference(first, other) for other in others)


def _commented(text: str) -> str:
    return "\n".join(f"# {line}" for line in tidy(text).split("\n"))


def _parts(made: Replay) -> Iterator[tuple[tuple[int, ...], Any]]:
    """The last answer, and each of the values in it if it is a tuple."""

    def within(answer: Any, path: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], Any]]:
        yield path, answer
        for position, item in enumerate(answer[:8] if isinstance(answer, tuple) and len(path) < 2 else []):
            yield from within(item, (*path, position))

    return iter([]) if made.failure else within(made.answers[-1], ())


def _has_nan(answer: Any) -> bool:
    return "nan" in summarise("", answer).numbers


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
