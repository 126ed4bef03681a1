"""The reference and the alternatives, each ready to be called and watched in a confined process."""

import contextlib
import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import decode_source
from typing import Any

from ...checkkit.protocol import wire
from ...checkkit.trusted.expressions import Values, values
from ...checkkit.trusted.listing import ListedFunction, Listing
from ...checkkit.trusted.observer import ObservedCheck, Observer
from ...checkkit.trusted.steps import Held, Lent, Step, replaced
from ...checkkit.trusted.student_process import StudentProcess
from ..check_runner import CheckRunner

_MOST = 6
_KEPT = 32  # probes
_TURNS = 24  # values of each expression
_VALUES = 20_000  # after which an alternative is stopped
_LONG, _VALUES_IF_LONG = 5_000, 1_000  # it is stopped sooner if the reference itself takes long


@dataclass(frozen=True)
class RightAnswer:
    """One right answer to the whole assignment."""

    listing: Listing
    process: StudentProcess


@dataclass(frozen=True)
class RightRun:
    """What one right answer does in the steps that the student got wrong."""

    listing: Listing
    functions: list[ListedFunction]  # that ran, or that may have if the steps cannot be made again
    values: Values


class RightAnswers:
    """They get inputs that the checks never gave them, so they too run under limits. Close when done."""

    def __init__(self, runner: CheckRunner) -> None:
        self._runner = runner
        self._runs: dict[tuple[str, bytes], list[RightRun]] = {}

    @cached_property
    def _answers(self) -> list[RightAnswer]:
        runner = self._runner
        others = [
            runner.code(decode_source(path.read_bytes())) for path in runner.assignment.alternative_paths
        ]
        return [
            RightAnswer(Listing(code), runner.process(code)) for code in [runner.solution, *others][:_MOST]
        ]

    @property
    def reference(self) -> Listing:
        """The reference's code."""
        return self._answers[0].listing

    def observers(self, question: str) -> Iterator[tuple[Listing, Observer]]:
        """Yields each one's code and an observer of it, the reference first."""
        for answer in self._answers:
            answer.process.slow.clear()
            yield answer.listing, Observer(answer.process, question, self._runner.run)

    def runs(self, observed: ObservedCheck, steps: list[Step]) -> list[RightRun]:
        """Makes the steps on each. The latest runs are kept, as many students fail in the same steps."""
        names = [*observed.outcome.functions, *(step.call.function for step in steps)]
        calls = [[s.call.target, s.call.mode, s.call.args, s.call.kwargs] for s in steps]
        spelt = wire.encode([names, replaced(calls, _as_data)])
        key = (f"{self._runner.seed} {observed.check.name}", hashlib.sha256(spelt).digest())
        if key not in self._runs:
            if len(self._runs) >= _KEPT:
                del self._runs[next(iter(self._runs))]
            self._runs[key] = self._run(observed.check.question, names, steps)
        return self._runs[key]

    def _run(self, question: str, names: list[str], steps: list[Step]) -> list[RightRun]:
        runs: list[RightRun] = []
        for listing, observer in self.observers(question):
            functions = listing.reached_from(names)
            limit = math.inf if not runs else _VALUES if runs[0].values.count < _LONG else _VALUES_IF_LONG
            run = values(observer, functions, steps, limit, _TURNS, with_parts=True) if steps else Values()
            ran = {value.function for value in run.noted}
            runs.append(RightRun(listing, [f for f in functions if f in ran or not ran], run))
        return runs

    def close(self) -> None:
        """Stops their processes."""
        for answer in vars(self).get("_answers", []):
            with contextlib.suppress(OSError):
                answer.process.stop()


def _as_data(argument: Any) -> Any:
    """What a check lends is known by its label, with what it replied to the student."""
    if isinstance(argument, Lent):
        return [argument.remote.label, repr(argument.replies)]
    return argument.target if isinstance(argument, Held) else argument
