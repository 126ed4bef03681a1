"""The live reference, with its answers remembered."""

import hashlib
from typing import Any

from ..checkkit.protocol import wire
from ..checkkit.protocol.calls import Call
from ..checkkit.trusted.local import answer_locally
from ..checkkit.trusted.runner import run_file
from ..course import Assignment


class Reference:
    """Answers are kept while `learning`, which is while the reference itself is graded.

    Later calls that miss were built from a student's answers. Keeping those would grow with the class.
    """

    def __init__(self, assignment: Assignment, answers: dict[bytes, bytes] | None = None) -> None:
        self._namespace = vars(run_file(assignment.solution_path))
        self.answers = answers or {}
        self.learning = not answers

    def __call__(self, call: Call) -> Any:
        remotes: list[wire.Remote] = []
        request = wire.encode((call.args, call.kwargs), remotes)
        key = f"{call.mode} {call.function} ".encode() + hashlib.sha256(request).digest()
        if (answer := self.answers.get(key)) is None:
            try:
                answer = answer_locally(self._namespace, call, request, remotes)
            except (AssertionError, OSError) as error:  # must not pass for the student's or the machine's
                raise RuntimeError(f"The reference's {call.function} failed.") from error
            if self.learning and not remotes:
                self.answers[key] = answer
        return wire.decode(answer)
