"""The reference and the alternatives, each ready to be called and watched in a confined process."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import decode_source

from ...checkkit.trusted.listing import Listing
from ...checkkit.trusted.observer import Observer
from ...checkkit.trusted.student_process import StudentProcess
from ..check_runner import CheckRunner

_MOST = 6


@dataclass(frozen=True)
class RightAnswer:
    """One right answer to the whole assignment."""

    listing: Listing
    process: StudentProcess


class RightAnswers:
    """They get inputs that the checks never gave them, so they too run under limits. Close when done."""

    def __init__(self, runner: CheckRunner) -> None:
        self._runner = runner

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

    def close(self) -> None:
        """Stops their processes."""
        for answer in vars(self).get("_answers", []):
            with contextlib.suppress(OSError):
                answer.process.stop()
