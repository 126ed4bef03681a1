"""Each student's earlier scores. No regrade can make them again, so the ledger has a copy."""

from pydantic import TypeAdapter

from ..policy.results import EarlierScore
from .ledger import Ledger

_SCORES = TypeAdapter(list[EarlierScore])


class History:
    """Gathers a run's changes, and saves them together."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._added: dict[str, object] = {}

    def of(self, student: str) -> list[EarlierScore]:
        """Returns the earlier scores that the ledger holds."""
        return _SCORES.validate_python(self._ledger.settings.get(f"history {student}", []))

    def add(self, student: str, scores: list[EarlierScore]) -> None:
        """Notes all of a student's earlier scores."""
        if scores:
            self._added[f"history {student}"] = _SCORES.dump_python(scores, mode="json")

    def save(self) -> None:
        """Writes what was noted."""
        self._ledger.set(self._added)
