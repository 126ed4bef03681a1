"""Runs a student's failed checks again for a TA, with nothing cut short."""

import inspect
import pprint
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...checkkit.authoring.display import tidy
from ...checkkit.protocol.calls import Call
from ...checkkit.protocol.rules import Code
from ...checkkit.trusted.runner import Check
from ...course import Assignment
from ...course.reading import suggest
from ...errors import CourseError
from ...policy.results import Record
from ..check_runner import CheckRunner

_LONGEST = 1_000_000


def replay_text(assignment: Assignment, record: Record, wanted: str | None) -> str:
    """Returns all that `replay` yields."""
    return "\n".join(replay(assignment, record, wanted))


def replay(assignment: Assignment, record: Record, wanted: str | None) -> Iterator[str]:
    """Yields the check or question `wanted`, or else every failed check, run again on a record's code."""
    assert record.work.code
    attempts = {name: question.outcome for name, question in record.result.questions.items()}
    failed = {
        outcome.check for attempt in attempts.values() for outcome in attempt.checks if not outcome.passed
    }
    with CheckRunner(assignment, assignment.course.seed) as runner:
        runner.sandbox.require_confinement()
        checks = {check.name: check for name in attempts for check in runner.suite.checks.get(name, [])}
        if wanted and wanted not in checks and wanted not in attempts:
            raise CourseError(
                f"There is no check or question '{wanted}'. {suggest(wanted, [*attempts, *checks])}"
            )
        chosen = [
            c
            for c in checks.values()
            if c.name == wanted or (c.name in failed and wanted in (None, c.question))
        ]
        for check in chosen:
            yield from _replay_check(runner, check, record.work.code, attempts[check.question].stand_ins)
        if not chosen:
            yield "No check failed."


def _replay_check(runner: CheckRunner, check: Check, code: Code, stand_ins: list[str]) -> Iterator[str]:
    yield f"===== {check.name} =====\n{inspect.getsource(check.body)}"
    if stand_ins:
        yield f"The reference stands in for {', '.join(stand_ins)}."
    with runner.process(code, stand_ins) as process:
        calls: list[tuple[Call, list[Any]]] = []
        perform = process.call

        def logged(call: Call) -> Any:
            calls.append((call, []))
            calls[-1][1].append(perform(call))
            return calls[-1][1][0]

        process.call = logged  # type: ignore[method-assign]
        outcome = runner.run(check, process)
    for call, answer in calls[-1:]:
        yield f"Call {len(calls)}, the last, was of {call.function}:"
        names = runner.suite.parameters.get(call.function, [])
        if call.mode == "repeat":
            names = ["count", *names]
        yield from (
            f"{name} = {_in_full(value)}" for name, value in [*zip(names, call.args), *call.kwargs.items()]
        )
        yield from (f"\nThe student returned:\n{_in_full(value)}" for value in answer)
        if call.repeatable and not call.session.has_handles:
            yield f"\nThe reference returns:\n{_in_full(runner.reference(call))}"
    yield (
        "\n".join(filter(None, [f"\n{outcome.status}", outcome.message, outcome.near_miss, outcome.printed]))
        + "\n"
    )


def _in_full(value: Any) -> str:
    with np.printoptions(threshold=_LONGEST, precision=17, linewidth=120):
        return tidy(pprint.pformat(value, width=120, compact=True), 20 * _LONGEST)
