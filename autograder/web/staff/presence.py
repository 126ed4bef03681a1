"""Who has which answer open. It is only a courtesy: saving checks for itself that nothing has changed."""

import time
from collections.abc import Hashable
from threading import Lock

SECONDS = 30  # an open page reports several times within this


class Presence:
    """The place at which each marker was last seen."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[Hashable, float]] = {}
        self._lock = Lock()

    def arrive(self, marker: str, place: Hashable) -> None:
        """Notes that `marker` is at `place`, and nowhere else."""
        with self._lock:
            self._seen[marker] = (place, time.monotonic())

    def others(self, marker: str) -> dict[Hashable, str]:
        """Returns the places where someone other than `marker` is now, each with a name."""
        recently = time.monotonic() - SECONDS
        with self._lock:
            return {
                place: name
                for name, (place, when) in self._seen.items()
                if name and name != marker and when > recently
            }
