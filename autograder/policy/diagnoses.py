"""What a closer look at a failed question found. None of it changes a score."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class SuspectLine:
    """A line of the student's to look at.

    | `proof`       | What was shown                                                              |
    |---------------|-----------------------------------------------------------------------------|
    | `passes`      | With the question's suspect lines changed, all of its checks pass           |
    | `passes more` | With them changed, more checks pass and none breaks                         |
    | `differs`     | In `check`, no right answer was seen to compute its value. It has no repair |
    | `raises`      | In `check`, it raises an error. It has no repair                            |
    """

    file: str
    line: int
    place: str  # as the student would say it: "line 41", or "cell 5, line 3"
    text: str  # the student's own line
    function: str
    change: Literal["changed", "added before", "added after"]
    repair: str  # for staff alone, even after release: it may hold a piece of the reference
    proof: Literal["passes", "passes more", "differs", "raises"] = "passes"
    check: str = ""  # its title


@dataclass(frozen=True)
class Explanation:
    """What watching the student's own code showed, and the smallest input found on which it fails."""

    remarks: list[str] = field(default_factory=list)
    small_case: str = ""
    function: str = ""  # a sentence that names where to look, for when no line is known


@dataclass(frozen=True)
class Diagnosis:
    """Only `public` may reach a student before release, as the rest draws on the hidden checks."""

    public: Explanation = field(default_factory=Explanation)
    full: Explanation = field(default_factory=Explanation)
    lines: list[SuspectLine] = field(default_factory=list)
    fault: str = ""  # for staff: the traceback, if diagnosing itself went wrong
