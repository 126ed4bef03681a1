"""Orders a notebook's tests so that nothing of a hidden one can reach what a public one reports.

The first process runs every public test. A hidden test that comes before the last of those may only read
variables. One that needs more, as by calling a function, waits for a second process.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ...protocol.cells import Cell
from ...source.plan import NotebookTest
from ..outcome import Outcome
from .link import Deferred
from .process import NotebookProcess

RunTest = Callable[[NotebookProcess, NotebookTest, bool], Outcome]  # see `NotebookProcess.run_test`


@dataclass(frozen=True)
class NotebookOutcomes:
    """How one notebook went."""

    outcomes: dict[str, Outcome]  # by test
    process: NotebookProcess  # the first, which has ended, with its notes and pictures


def run_notebook(
    tests: list[NotebookTest], start: Callable[[], NotebookProcess], run: RunTest = NotebookProcess.run_test
) -> NotebookOutcomes:
    """Runs each test at its place in the student's notebook. `start` prepares a process for it."""
    outcomes: dict[str, Outcome] = {}
    deferred = 0  # how many tests the second process needs
    with start() as first:
        ordered = sorted(tests, key=lambda test: (first.steps.index(test.question), test.hidden))
        public = max((index for index, test in enumerate(ordered) if not test.hidden), default=-1)
        for index, test in enumerate(ordered):
            try:
                outcomes[test.name] = run(first, test, test.hidden and index < public)
            except Deferred:
                deferred = index + 1
        marked = [
            i for i, s in enumerate(first.steps) if isinstance(s, Cell) and s.question in first.rules.written
        ]
        if marked and marked[-1] >= max((first.steps.index(test.question) for test in tests), default=0):
            first.advance(marked[-1] + 1)
    if deferred:
        with start() as second:
            second.draws, second.slow, second.fatal = False, first.slow, first.fatal
            again = {test.name: run(second, test, False) for test in ordered[:deferred]}
        outcomes |= {name: outcome for name, outcome in again.items() if outcome.hidden}
    return NotebookOutcomes(_with_needs(outcomes, tests), first)


def _with_needs(outcomes: dict[str, Outcome], tests: list[NotebookTest]) -> dict[str, Outcome]:
    """Fails each test that passed while one that it needs did not."""
    settled = dict(outcomes)
    for test in tests:
        failed = [outcomes[name] for name in test.needs if not outcomes[name].passed]
        if failed and outcomes[test.name].share:
            message = f"Its points also need this to pass: {failed[0].title}."
            settled[test.name] = replace(
                outcomes[test.name], status=failed[0].status, message=message, credit=0
            )
    return settled
