"""Tells a fault of the grading machine from a fault in a student's work."""

import errno
import os
import shutil
from pathlib import Path

from ...course import Assignment
from ...policy.results import Result
from ...sandbox.launcher import Sandbox

_LEVELS = ("unconfined", "unprivileged", "confined")
# A student's own limits raise other errors than these: EFBIG, EMFILE and MemoryError.
_FAULTS = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENFILE)]
_NO_TEMPORARY = "No usable temporary directory"
_KILLED = "crashed the Python process (Killed"  # by no limit of ours, as when the machine is short of memory
_LEAST_FREE_BYTES = 2**20


def machine_fault(result: Result, temporary: Path) -> str:
    """Names what went wrong with the machine, if a result that lost points shows any sign of it.

    Code that only pretends gains nothing: its grade is held until staff have looked.
    """
    attempts = [question.outcome for question in result.questions.values()]
    failed = [outcome for attempt in attempts for outcome in attempt.checks if not outcome.passed]
    if not failed:
        return ""
    text = "\n".join([*result.notes, *(outcome.message for outcome in failed)])
    if fault := next((fault for fault in [*_FAULTS, _NO_TEMPORARY] if fault in text), ""):
        return fault
    if _KILLED in text:
        return "the system killed the process"
    return f"{temporary.parent} is full" if shutil.disk_usage(temporary).free < _LEAST_FREE_BYTES else ""


class Confinement:
    """How well this machine confines student code. It is tried only if that could matter."""

    def __init__(self, assignment: Assignment, temporary: Path) -> None:
        self._assignment, self._temporary = assignment, temporary
        self._level = ""

    def is_better_than(self, level: str) -> bool:
        """Says whether a result that was graded at `level` would now be graded more safely."""
        if level not in _LEVELS[:-1]:
            return False
        if not self._level:
            sandbox = Sandbox(self._assignment, self._temporary)
            try:
                self._level = sandbox.level
            finally:
                sandbox.close()
        return _LEVELS.index(self._level) > _LEVELS.index(level)
