"""Posts one column's grades by the rules of `lms.grades`, and says what became of each."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ...text import decimal
from ..canvas.push import Remember
from ..grades import EXCUSED, HELD, OutgoingGrade
from . import client as services
from .client import LineItem, LtiClient
from .platform import PlatformError

State = Literal["posted", "pending", "failed", "held", "changed", "excused", "unknown"]
Grades = Callable[[], list[tuple[str, OutgoingGrade]]]  # gives each as it stands now, after its subject
_BATCH, _ROUNDS, _FAILURES_IN_A_ROW = 25, 8, 12
_FRESH = 10  # seconds for which a reading of the whole column stands in for a last look
_CANVAS = "https://canvas.instructure.com/lti/submission"


@dataclass(frozen=True)
class Outcome:
    """How one student's grade stands."""

    state: State
    reason: str = ""
    found: str = ""  # what somebody else set it to


class Poster:
    """Reads the column, posts what differs, and repeats that for what failed. No score is sent blind."""

    def __init__(
        self, client: LtiClient, item: LineItem, grades: Grades, remember: Remember, is_canvas: bool
    ) -> None:
        self._client, self._item, self._grades, self._remember = client, item, grades, remember
        self._is_canvas, self._has_posted = is_canvas, False
        self._there: dict[str, float | None] = {}
        self._read_at, self._filters, self._failures = 0.0, True, 0
        self.outcomes: dict[str, Outcome] = {}  # by student

    def run(self, seconds: float) -> None:
        """Posts for about that long at most, and leaves the rest pending."""
        deadline, refused = time.monotonic() + seconds, set[str]()
        for round in range(_ROUNDS):
            time.sleep(services.PAUSE * 2 * round)  # Moodle's timestamps are in whole seconds
            self._read()
            tried = set(refused)
            while batch := [pair for pair in self._compare() if pair[1].student not in tried][:_BATCH]:
                if time.monotonic() > deadline:
                    return self._postpone(refused)
                tried |= {grade.student for _, grade in batch}
                refused |= self._post(batch, deadline)
            if all(o.state != "failed" or id in refused for id, o in self.outcomes.items()):
                return

    def _postpone(self, refused: set[str]) -> None:
        """Leaves what failed to the next run at once, if the LMS is taking scores."""
        for student, outcome in self.outcomes.items():
            if self._has_posted and outcome.state == "failed" and student not in refused:
                self.outcomes[student] = Outcome("pending", outcome.reason)

    def _read(self) -> None:
        self._there, self._read_at = self._client.results(self._item), time.monotonic()

    def _new(self, grade: OutgoingGrade) -> str:
        value = grade.scaled(self._item.maximum)
        return "" if value == EXCUSED else value

    def _old(self, subject: str, grade: OutgoingGrade) -> str:
        """Returns what the LMS holds. Moodle cuts a bonus off at the maximum, which is nobody's change."""
        value, most = decimal(self._there.get(subject), 2), self._item.maximum
        above = [sent for sent in grade.ours if sent.replace(".", "", 1).isdigit() and float(sent) > most]
        was_cut = above and value == decimal(most, 2) and value not in grade.ours
        return above[0] if was_cut else value

    def _judge(self, subject: str, grade: OutgoingGrade) -> Outcome:
        if not subject:
            return Outcome("unknown", "Not joined to anybody in the LMS course.")
        if grade.held:
            return Outcome("held", f"{HELD}.")
        old, new = self._old(subject, grade), self._new(grade)
        if old == new:
            return Outcome("posted") if new else Outcome("excused", "LTI cannot excuse. Do so in the LMS.")
        if old in grade.ours:
            return Outcome("pending")
        text = f"Somebody set it to {old or 'nothing'} in the LMS. Here it is {new or EXCUSED}."
        return Outcome("changed", text, old)

    def _compare(self) -> list[tuple[str, OutgoingGrade]]:
        """Brings the outcomes up to date, and returns what is to be posted."""
        before, self.outcomes, seen, due = self.outcomes, {}, {}, []
        for subject, grade in self._grades():
            outcome, last = self._judge(subject, grade), before.get(grade.student)
            if outcome.state == "pending":
                due.append((subject, grade))
                outcome = last if last and last.state == "failed" else outcome
            elif outcome.state in ("posted", "excused") and grade.ours != [self._new(grade)]:
                seen[grade.student] = self._new(grade)
            self.outcomes[grade.student] = outcome
        self._remember(seen, True)
        return due

    def _post(self, batch: list[tuple[str, OutgoingGrade]], deadline: float) -> set[str]:
        """Returns the students whose score the LMS turned down for good."""
        refused = set()
        for subject, grade in batch:
            self._look(subject)
            if time.monotonic() > deadline or self._judge(subject, grade).state != "pending":
                continue
            new = self._new(grade)
            # A new submission in Canvas would use up an attempt, and be charged for lateness again.
            canvas = {"new_submission": False, "prioritize_non_tool_grade": not self._old(subject, grade)}
            points = float(new) if new else None
            if new not in grade.ours:
                self._remember({grade.student: new}, False)
            try:
                self._client.post_score(
                    self._item, subject, points, {_CANVAS: canvas} if self._is_canvas else {}
                )
            except PlatformError as error:
                self.outcomes[grade.student] = Outcome("failed", str(error))
                self._failures = self._failures + 1 if error.may_pass else 0
                if self._failures == _FAILURES_IN_A_ROW:
                    raise
                if not error.may_pass and error.status != 409:
                    refused.add(grade.student)
            else:
                self._there[subject], self._failures, self._has_posted = points, 0, True
        return refused

    def _look(self, subject: str) -> None:
        """Takes a last look at a grade, in case somebody has just changed it."""
        if self._filters:
            found = self._client.results(self._item, subject)
            self._there[subject], self._filters = found.get(subject), found.keys() <= {subject}
        elif time.monotonic() - self._read_at > _FRESH:
            self._read()
