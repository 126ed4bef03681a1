"""One student's line in the gradebook."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Row:
    student: str
    name: str
    questions: dict[str, float | None]  # graded, then written; None where there is no mark
    raw_score: float | None
    penalty: float  # in points
    score: float | None  # final; None if excused
    max_score: float
    status: str  # the result's status, "missing" or "excused"
    notes: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)  # why a human must look
    other_ids: list[str] = field(default_factory=list)  # from the download and the roster
    held: bool = False  # the score is a placeholder, and is not exported until staff settle it
    shares: str = ""  # the id of the group's submission, for a member who has none of their own
    is_group: bool = False  # the row is a group's submission and no student, so it is not exported
