"""A closer look at a failed question on the laptop: remarks, a small case, and `check.py --trace`."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..trusted.listing import Listing
from ..trusted.observer import SHORT_LEASH, Observation, ObservedCheck, Observer
from ..trusted.outcome import Outcome
from ..trusted.remarks import remarks
from ..trusted.small_case import CaseFinder, SmallCase
from .handout import Handout

_SHOWN_EVENTS = 60
_WIDTH = 80


@dataclass(frozen=True)
class CloserLook:
    """What watching one public check showed. `seen` is of the small case, if there is one."""

    observed: ObservedCheck
    remarks: list[str]
    case: SmallCase | None
    seen: Observation


def look_closer(handout: Handout, question: str, outcomes: list[Outcome]) -> CloserLook:
    """Watches the failed check with the smallest input or, if none has failed, the first check."""
    listing, graded = Listing(handout.code), {outcome.check: outcome for outcome in outcomes}
    with handout.process() as process:
        observer = Observer(process, question, handout.run)
        checks = [observer.graded(c, graded[c.name]) for c in handout.checks if c.name in graded]
        failures = [observed for observed in checks if observed.outcome.status == "failed"]
        if not failures:
            return CloserLook(checks[0], [], None, observer.closely(checks[0]))
        failed = min(failures, key=lambda observed: observed.size)
        seen = observer.closely(failed)
        said = remarks(observer, listing, checks, failed, seen)
        valid = [call for observed in checks for call in observed.calls]
        case = CaseFinder(observer).find(failed, valid, handout.parameters, listing)
        return CloserLook(failed, said, case, observer.record(case.steps, SHORT_LEASH)[1] if case else seen)


def trace_lines(listing: Listing, seen: Observation) -> Iterator[str]:
    """Yields each line that ran, and under it the variables that it changed."""
    for event in seen.events[:_SHOWN_EVENTS]:
        margin, text = "  " * event.depth, listing.text(event.file, event.line)
        if text.startswith(("def ", "@")):
            text = f"{event.function} is called"
        where = "" if event.file == listing.code.filename else f"  ({event.file})"
        yield f"{event.line:5}  {margin}{text[:_WIDTH]}{'...' if len(text) > _WIDTH else ''}{where}"
        for variable in event.changes:
            shape = variable.kind.removeprefix("array")
            yield f"{'':9}{margin}| {variable.name} = {variable.shown}" + (
                f"   shape{shape}" if shape != variable.kind else ""
            )
    if len(seen.events) > _SHOWN_EVENTS:
        yield f"{'':7}... and so on. Only the first {_SHOWN_EVENTS} steps are shown."
