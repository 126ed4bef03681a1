"""Collects warnings that a line of the student's will stop working in a later version."""

import warnings
from typing import Any

import numpy as np

from .loader import Submission

_KINDS = (DeprecationWarning, FutureWarning, np.exceptions.VisibleDeprecationWarning)
_MOST = 10


class Deprecations:
    """Takes the place of the printing of warnings."""

    def __init__(self, submission: Submission) -> None:
        self._submission = submission
        self._seen: set[tuple[str, int]] = set()
        self._unsent: list[str] = []
        self._filters: list[Any] = []
        warnings.showwarning = self._note
        self.listen()

    def listen(self) -> None:
        """Turns these warnings on, also after code that has turned all warnings off."""
        if warnings.filters != self._filters:
            for kind in _KINDS:
                warnings.simplefilter("default", kind)
            self._filters = list(warnings.filters)

    def _note(
        self, message: Any, category: type, filename: str, lineno: int, file: Any = None, line: Any = None
    ) -> None:
        is_new = (filename, lineno) not in self._seen and len(self._seen) < _MOST
        if is_new and issubclass(category, _KINDS) and filename in self._submission.guards.files:
            self._seen.add((filename, lineno))
            self._unsent.append(f"{self._submission.place(filename, lineno)}: {category.__name__}: {message}")

    def take(self) -> list[str]:
        """Gives the warnings since the last time."""
        unsent, self._unsent = self._unsent, []
        return unsent
