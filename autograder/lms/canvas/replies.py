"""The fields of Canvas's replies that are used, under Canvas's own names."""

from typing import Any

from pydantic import AwareDatetime, BaseModel


class CanvasAssignment(BaseModel):
    """An assignment's settings."""

    name: str
    due_at: AwareDatetime | None = None
    points_possible: float | None = None
    grading_type: str = "points"
    published: bool = True
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = None


class CanvasUser(BaseModel):
    """A student. Which ids come depends on the token's permissions."""

    id: int
    name: str = ""
    sis_user_id: str | None = None
    login_id: str | None = None
    email: str | None = None

    @property
    def ids(self) -> list[str]:
        """Canvas's id, the registrar's, the login and the email, blank where unknown."""
        return [str(self.id), self.sis_user_id or "", self.login_id or "", self.email or ""]


class CanvasGroup(BaseModel):
    """A group, without its members."""

    id: int
    name: str


class CanvasFile(BaseModel):
    """A file in an attempt or a comment."""

    id: int
    display_name: str = ""
    url: str | None = None
    size: int | None = None


class CanvasComment(BaseModel):
    """A comment on a submission."""

    id: int
    attachments: list[CanvasFile] = []


class CanvasAttempt(BaseModel):
    """What was handed in at one time."""

    attempt: int | None = None
    submitted_at: AwareDatetime | None = None
    attachments: list[CanvasFile] = []
    body: str | None = None  # a text entry
    url: str | None = None  # a link entry


class CanvasSubmission(CanvasAttempt):
    """A student's latest attempt and their grade. Everyone who was set the assignment has one."""

    user_id: int
    score: float | None = None
    entered_score: float | None = None  # before Canvas's own late policy
    excused: bool | None = None
    late: bool = False
    late_policy_status: str | None = None
    seconds_late: float | None = None  # staff's own figure, if `late_policy_status` is "late"
    seconds_late_override: float | None = None
    grader_id: int | None = None
    cached_due_date: AwareDatetime | None = None  # after overrides for the student, section and group
    submission_history: list[CanvasAttempt] = []
    submission_comments: list[CanvasComment] = []


class UploadTicket(BaseModel):
    """Where to send a file, and the fields that must go with it unchanged."""

    upload_url: str
    upload_params: dict[str, Any] = {}
