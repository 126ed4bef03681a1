"""The time that a module's top-level statements may take, over all starts of its process."""

import math
from collections import defaultdict

from ..protocol.rules import Rules
from .watchdog import Allowance

_SCRATCH_STATEMENTS = 3  # scratch work may take this many statements' time in all
_NEEDED_STATEMENTS = 15  # and what functions rely on, this many more after as many public limits


class LoadBudget:
    """Shares out the time among statements, by the weight that the loader gives each."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._seconds_by_weight: defaultdict[str, float] = defaultdict(float)
        self._failed_seconds = 0.0

    def terms(self, weight: str) -> tuple[float, str]:
        """Gives the time for a top-level statement of that weight, and the reason to skip it or nothing."""
        rules = self._rules
        if weight in ("import", "known"):  # a known one finished in time, or was skipped, on an earlier start
            return max(rules.hidden_seconds, 10), ""
        seconds = rules.statement_seconds
        budget = math.inf
        if weight == "scratch":
            budget = _SCRATCH_STATEMENTS * seconds
        elif weight == "needed":
            patient = max(seconds, rules.public_seconds)
            budget = _SCRATCH_STATEMENTS * patient + _NEEDED_STATEMENTS * seconds
            if self._seconds_by_weight[weight] < _SCRATCH_STATEMENTS * patient:
                seconds = patient
        out_of_time = self._seconds_by_weight[weight] > budget - 1e-6
        return seconds, "top-level code has used up its time" if out_of_time else ""

    def charge(self, weight: str, allowance: Allowance) -> None:
        """Adds a statement's time to that of its weight."""
        self._seconds_by_weight[weight] += min(allowance.used, allowance.seconds)

    def charge_failed_start(self, seconds: float) -> None:
        """Counts the time of a start that a statement ended."""
        self._failed_seconds += seconds

    def is_spent(self, seconds: float) -> bool:
        """Says whether loading has taken too long in all, with `seconds` for the present start."""
        return self._failed_seconds + seconds > 6 * max(self._rules.hidden_seconds, 10)
