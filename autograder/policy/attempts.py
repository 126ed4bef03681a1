"""One attempt at an assignment, and the order of a student's attempts."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(slots=True)
class Attempt:
    """When and how something was handed in. Its files are in the term's file store."""

    number: int  # from 1, in the order that they were first seen
    kept_at: datetime
    source: str = "folder"  # the kind of download, such as "canvas"
    identity: str = ""  # equal for the same files, whatever folder was put around them
    submitted_at: datetime | None = None
    late: bool = False  # the LMS says late, perhaps without saying how late
    seconds_late: float | None = None  # how late staff said it was, in the LMS
    due: datetime | None = None  # the student's own due date in the LMS
    sequence: int | None = None  # the LMS's number for it, which grows with time
    precedes: int = 0  # an attempt that was seen before this one, but that the LMS lists after it
    returned_after: int = 0  # the latest attempt, when a new download with no times held this one again
    group: str = ""
    sender: str = ""  # the name of whoever handed it in on the site
    upload_prefix: str = ""  # how a file's name must start for Canvas to return it to this attempt
    flags: list[str] = field(default_factory=list)  # reasons to doubt whose it is, or that it is whole
    notes: list[str] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)  # a digest of each written answer; "" for a blank
    id: int = 0  # in the database


def in_order(attempts: list[Attempt]) -> list[Attempt]:
    """Returns the attempts oldest first: by the LMS's word where there is one, or else as they were seen."""
    ordered: list[Attempt] = []
    for attempt in sorted(attempts, key=lambda attempt: attempt.number):
        later = (place for place, other in enumerate(ordered) if known_to_precede(attempt, other))
        ordered.insert(next(later, len(ordered)), attempt)
    return ordered


def known_to_precede(one: Attempt, other: Attempt) -> bool:
    """Says whether the LMS puts `one` before `other`."""
    if one.submitted_at and other.submitted_at:
        return one.submitted_at < other.submitted_at
    if one.sequence is not None and other.sequence is not None:
        return one.sequence < other.sequence
    return one.precedes == other.number
