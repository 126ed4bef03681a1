"""The live reference, with its answers remembered."""

import contextlib
import hashlib
import io
from typing import Any

from ..checkkit.failure import Failure
from ..checkkit.protocol.calls import Call
from ..checkkit.trusted.local import answer_locally
from ..checkkit.trusted.session import Function, HeldObject, Session
from ..course import Assignment
from ..course.reference import load_reference


class Reference:
    """Answers are kept while `learning`, which is while the reference itself is graded.

    Later calls that miss were built from a student's answers. Keeping those would grow with the class.
    """

    def __init__(self, assignment: Assignment, answers: dict[bytes, bytes] | None = None) -> None:
        self._namespace = {} if assignment.is_notebook else load_reference(assignment)
        self.answers = answers or {}
        self.learning = not answers

    def __call__(self, call: Call) -> Any:
        """Answers a call. Once a check has passed a function or held an object, nothing is remembered."""
        session: Session = call.session or Session()
        request = session.encode((call.args, call.kwargs))
        key = f"{call.mode} {call.function} ".encode() + hashlib.sha256(request).digest()
        if session.has_handles or (answer := self.answers.get(key)) is None:
            try:
                with contextlib.redirect_stdout(io.StringIO()):
                    answer = answer_locally(self._namespace, call, request, session)
            except (AssertionError, OSError) as error:  # must not pass for the student's or the machine's
                lent = [remote.target for remote in session.lent]
                if isinstance(error, Failure) and any(isinstance(t, Function | HeldObject) for t in lent):
                    raise  # the reference was calling the student's function
                raise RuntimeError(f"The reference's {call.function} failed.") from error
        value = session.decode(answer, call)
        if self.learning and not session.has_handles:
            self.answers[key] = answer
        return value
