"""The task that keeps the term and its LMS course in step, and when it is queued."""

import time
from datetime import timedelta

from django.utils import timezone
from django_tasks import task

from ..queue import tasks
from ..queue.slot import Slot
from ..term import Term
from .grades import post_grades, try_again
from .platforms import linked_course
from .roster import follow_roster

_ROSTER = timedelta(minutes=30)
_BUSY, _IDLE = 10, 120  # seconds between turns, while the term changes and while it does not
_ONE_AT_A_TIME = -1  # an owner that no student has


@task(queue_name=tasks.BACKGROUND, priority=40)
def follow_lms(slot: Slot, _: str, roster: str = "") -> None:
    """Takes in the roster if that is due or asked for, and then posts grades."""
    if (course := linked_course()) is None or slot.term.is_past:
        return
    if course.members_url and (roster or not course.roster_at or timezone.now() - course.roster_at > _ROSTER):
        follow_roster(slot.term, course, however_many_leave=roster == "all")
    post_grades(slot.term)


def follow_now(term: Term, however_many_leave: bool = False) -> None:
    """Queues a turn that reads the roster and compares every column."""
    tasks.prepare(term)
    try_again(term)
    with term.database.transaction():
        tasks.enqueue(follow_lms, "LMS", "all" if however_many_leave else "now", owner=_ONE_AT_A_TIME)


class Sweeper:
    """Queues a turn soon after the term changes, and now and then for retries and the roster."""

    def __init__(self, term: Term) -> None:
        self._term = term
        self._state: object = None
        self._at = float("-inf")

    def sweep(self) -> None:
        """Queues one if it is time, and none is waiting."""
        term = self._term
        term.poll()
        state = term.revision, term.course
        if time.monotonic() - self._at < (_IDLE if state == self._state else _BUSY) or not linked_course():
            return
        with term.database.transaction():
            if (follow_lms.module_path, "LMS") not in tasks.outstanding():
                tasks.enqueue(follow_lms, "LMS", owner=_ONE_AT_A_TIME)
                self._state, self._at = state, time.monotonic()
