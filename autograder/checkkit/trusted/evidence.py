"""Recognises a known mistake by its answers."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..authoring.display import tidy
from ..protocol.frames import is_frame, is_series, is_sparse
from .outcome import Evidence, Hint, Outcome

_SAMPLE = 24
_GUARD = 1e-7  # how far a harmless guard, such as adding 1e-8, may move a number


@dataclass(frozen=True)
class MistakeSignature:
    """How a mistake fares on each check that calls its function. `None` is a pass."""

    hint: Hint
    answers: dict[str, Evidence | None]


def summarise(where: str, value: Any) -> Evidence:
    """The same for a list and an array, and for an int and a float."""
    form: list[str] = [where]
    chunks: list[Any] = [[]]
    _flatten(value, form, chunks)
    numbers = np.concatenate(chunks)
    if numbers.size > _SAMPLE:
        finite = np.where(np.isfinite(numbers), np.abs(numbers), 0)
        with np.errstate(all="ignore"):
            totals = [finite.sum(), finite @ np.sqrt(np.arange(finite.size)), np.isfinite(numbers).sum()]
        numbers = np.append(numbers[np.linspace(0, numbers.size - 1, _SAMPLE).astype(int)], totals)
    rounded = [float(f"{round(x, 10):.8g}") + 0.0 if math.isfinite(x) else str(x) for x in numbers.tolist()]
    return Evidence(tidy(" ".join(form), 600), rounded)


def _flatten(value: Any, form: list[str], chunks: list[Any]) -> None:
    if len(form) > 2000:
        return
    if value is None or isinstance(value, str):
        form.append(repr(value)[:200])
    elif isinstance(value, dict):
        for key in sorted(value, key=str):
            form.append(f"{key}:")
            _flatten(value[key], form, chunks)
    elif is_frame(value) or is_series(value):
        columns = value.columns[:_SAMPLE].tolist() if is_frame(value) else []
        _flatten([value.shape, columns, value.index[:_SAMPLE].tolist()], form, chunks)
        for _, column in (value.to_frame() if is_series(value) else value).iloc[:, :_SAMPLE].items():
            cells = column.to_numpy()
            _flatten(cells if cells.dtype.kind in "biuf" else cells[:_SAMPLE].tolist(), form, chunks)
    elif is_sparse(value):
        entries = value.tocsr().tocoo()
        _flatten([value.shape, *entries.coords, entries.data], form, chunks)
    else:
        try:
            numbers = np.asarray(value)
            if numbers.dtype.kind not in "biufc":
                raise ValueError
        except (ValueError, TypeError):
            for item in value if isinstance(value, list | tuple | set) else [type(value).__name__]:
                _flatten(item, form, chunks)
        else:
            form.append(str(numbers.shape))
            chunks.append(numbers.real.astype(float).ravel())


def alike(a: Evidence | None, b: Evidence | None, slack: float = 1e-9) -> bool:
    """Tells whether two answers are the same to about six digits, or both passed."""
    if a is None or b is None:
        return a is b
    return (a.form, len(a.numbers)) == (b.form, len(b.numbers)) and all(
        x == y
        if isinstance(x, str) or isinstance(y, str)
        else math.isclose(x, y, rel_tol=1e-6, abs_tol=slack)
        for x, y in zip(a.numbers, b.numbers)
    )


def matches(outcomes: Sequence[Outcome], known: MistakeSignature) -> bool:
    """Tells whether a student fails as the mistake does, on every check that the two share."""
    shared = [outcome for outcome in outcomes if outcome.check in known.answers]
    return any(not o.passed for o in shared) and all(
        alike(o.evidence, known.answers[o.check]) for o in shared
    )


def resembles(outcomes: Sequence[Outcome], known: MistakeSignature, rivals: list[MistakeSignature]) -> bool:
    """Tells whether a mistake shows through a harmless variation or a second bug.

    The student must give its very answer where no rival gives that answer and chance could not, and must
    get nothing right that the mistake gets wrong. A public check's small input allows more coincidences
    than a hidden one's, so it weighs half.
    """
    weight = agreements = conflicts = other_failures = 0
    for outcome in outcomes:
        if outcome.check not in known.answers:
            continue
        got, expected = outcome.evidence, known.answers[outcome.check]
        if alike(got, expected, _GUARD):
            shared = any(alike(got, rival.answers.get(outcome.check), _GUARD) for rival in rivals)
            if got and _is_telling(got) and not shared:
                agreements += 1
                weight += 2 if outcome.hidden else 1
        elif expected and _is_a_value(expected) and (got is None or got.call > expected.call):
            return False
        elif got and expected and got.form == expected.form:
            conflicts += 1
        elif got and "changed argument" not in got.form:
            other_failures += 1
    return agreements > conflicts and weight >= (2 if conflicts or other_failures else 1)


def _is_a_value(evidence: Evidence) -> bool:
    """Whether it is a wrong answer, and no error, NaN or side effect that a small guard would take away."""
    accident = re.match(r"call \d+ (error|changed argument)", evidence.form)
    return not accident and not any(isinstance(number, str) for number in evidence.numbers)


def _is_telling(evidence: Evidence) -> bool:
    """Whether its numbers are too particular to come from another bug by chance."""
    sizes = {abs(x) for x in evidence.numbers if not isinstance(x, str) and abs(x) > 100 * _GUARD}
    return _is_a_value(evidence) and (len(sizes) >= 4 or any(float(f"{x:.3g}") != x for x in sizes))


def diagnose(
    outcomes: Sequence[Outcome], mistakes: Iterable[MistakeSignature], functions: list[str]
) -> list[Hint]:
    """Gives at most one hint for each of a question's functions, and none where there is any doubt."""
    mistakes = list(mistakes)
    matching = [known for known in mistakes if matches(outcomes, known)]
    named = {known.hint.function for known in matching}
    for known in mistakes:
        rivals = [other for other in mistakes if other.hint.text != known.hint.text]
        if known.hint.function not in named and resembles(outcomes, known, rivals):
            matching.append(known)
    hints = []
    for position, function in enumerate(functions):
        own = [known for known in matching if known.hint.function == function]
        if len({known.hint.text for known in own}) != 1:
            continue
        # An earlier function of the question is wrong too, and this one may only be passing that on.
        inherited = any(
            outcome.status == "failed"
            and outcome.check not in own[0].answers
            and set(outcome.functions) & set(functions[:position])
            for outcome in outcomes
        )
        rival = any(
            other.hint.function != function and other.answers.keys() == own[0].answers.keys()
            for other in matching
        )
        if not (inherited or rival):
            hints.append(own[0].hint)
    return hints
