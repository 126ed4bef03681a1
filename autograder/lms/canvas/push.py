"""Carries out a plan: posts scores and attaches feedback, one student at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...errors import CourseError
from ..grades import EXCUSED
from .client import CanvasClient
from .connection import CanvasRefusal
from .plan import PushItem, PushPlan, grade_of, has_page, page_name

_COMMENT = "Your feedback is attached. Download it, and open it in a browser."
Remember = Callable[[dict[str, str], bool], None]  # takes values by student, and whether Canvas holds them


@dataclass
class Pushed:
    """What a push did."""

    grades: int = 0
    pages: int = 0
    failures: list[str] = field(default_factory=list)  # each names a student, and says why


def push(
    canvas: CanvasClient,
    plan: PushPlan,
    remember: Remember,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Pushed:
    """Posts the plan's changes. After any failure, a new plan holds just what is left to do."""
    poster = _Poster(canvas, plan, remember)
    changes = sorted(plan.changes, key=lambda item: item.new != EXCUSED)  # before their groups' grades
    for done, item in enumerate(changes):
        progress(done, len(changes))
        try:
            poster.post(item)
        except CanvasRefusal as refusal:
            poster.pushed.failures.append(f"{item.label}: {refusal}")
        except CourseError as error:
            raise CourseError(
                f"{error} {done} of {len(changes)} students are done. Push again to carry on from there."
            ) from None
    return poster.pushed


class _Poster:
    """Posts for one student, after a last look at what Canvas holds."""

    def __init__(self, canvas: CanvasClient, plan: PushPlan, remember: Remember) -> None:
        self._canvas = canvas
        self._items = {item.user: item for item in plan.items}
        self._page_of, self._remember = plan.page_of, remember
        self.pushed = Pushed()

    def post(self, item: PushItem) -> None:
        """Sends the grade and the comment in one request, so that neither arrives without the other."""
        page = self._page_of(item.student) if item.page_name else None
        if page is not None and page_name(page) != item.page_name:
            raise CanvasRefusal("Their feedback has changed since the preview.")
        file = None if page is None else self._canvas.upload(item.user, item.page_name, page)
        now = self._canvas.submission(item.user)
        if grade_of(now) not in (item.old, item.new) or now.submitted_at != item.submitted_at:
            raise CanvasRefusal("Their grade or work in Canvas has changed since the preview.")
        changes: dict[str, Any] = {}
        if file is not None and not has_page(now, item.page_name):
            changes["comment"] = {"text_comment": _COMMENT, "file_ids": [file]}
            if now.attempt:
                changes["comment"]["attempt"] = now.attempt
        graded = [item, *self._partners(item)] if grade_of(now) != item.new else []
        if graded:
            changes["submission"] = {"excuse": True} if item.new == EXCUSED else {"posted_grade": item.new}
            changes["prefer_points_over_scheme"] = True
            self._remember({member.student: item.new for member in graded}, False)
        if changes:
            self._canvas.update(item.user, changes)
        if graded:
            self._remember({member.student: item.new for member in graded}, True)
        self.pushed.grades += item.old != item.new
        self.pushed.pages += "comment" in changes

    def _partners(self, item: PushItem) -> list[PushItem]:
        """Returns those who will get the grade too, unless one of theirs has just been changed."""
        partners = [self._items[user] for user in item.partners]
        for partner in partners:
            if grade_of(self._canvas.submission(partner.user)) not in (partner.old, partner.new):
                raise CanvasRefusal(
                    f"The grade of {partner.label}, in their group, has changed since the preview."
                )
        return partners
