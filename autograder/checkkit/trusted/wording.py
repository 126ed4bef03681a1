"""Outcomes as plain text, worded the same on the laptop and in feedback."""

from .outcome import Outcome


def detail(outcome: Outcome) -> str:
    """The call, what was wrong with it, and what it printed."""
    if outcome.status == "error":
        return "The grader failed here. That is not your fault, and staff will look at it."
    if outcome.status == "not started":
        return outcome.message
    printed = f"Your code printed:\n{outcome.printed.rstrip()}" if outcome.printed.strip() else ""
    call = outcome.call + "\n" * ("\n" in outcome.call)  # a blank line ends what can be pasted
    return "\n".join(filter(None, [call, outcome.message, outcome.near_miss, printed]))


def points(value: float) -> str:
    """Writes points with at most two decimals."""
    return f"{round(value, 2):g}"
