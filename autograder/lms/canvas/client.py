"""What mlcourse asks of Canvas about one assignment."""

from typing import Any, TypeVar
from urllib.parse import urljoin

from canvasapi.exceptions import CanvasException
from canvasapi.paginated_list import PaginatedList
from canvasapi.util import combine_kwargs
from pydantic import BaseModel

from ...errors import CourseError
from .connection import CanvasAddress, CanvasConnection, CanvasRefusal
from .replies import CanvasAssignment, CanvasFile, CanvasGroup, CanvasSubmission, CanvasUser, UploadTicket

Reply = TypeVar("Reply", bound=BaseModel)


class CanvasClient:
    """One assignment in Canvas. Every method raises `CourseError` if Canvas cannot do what is asked."""

    def __init__(self, address: str) -> None:
        self.address = CanvasAddress.parse(address)
        self._connection = CanvasConnection(self.address.site)

    def close(self) -> None:
        """Closes the connection."""
        self._connection.session.close()

    def assignment(self) -> CanvasAssignment:
        """Returns the assignment's settings, with the due date of those who have none of their own."""
        with self._connection.explaining(f"open {self.address}"):
            return self._one(CanvasAssignment, "GET", self.address.path, override_assignment_dates=False)

    def students(self) -> list[CanvasUser]:
        """Lists the current students, without Canvas's test student."""
        with self._connection.explaining("list the students"):
            path = f"courses/{self.address.course}/users"
            users = self._all(CanvasUser, path, enrollment_type=["student"], include=["email"])
        return list({user.id: user for user in users}.values())

    def groups(self, assignment: CanvasAssignment) -> dict[int, CanvasGroup]:
        """Returns each student's group for this assignment, by user id."""
        if assignment.group_category_id is None:
            return {}
        with self._connection.explaining("list the groups"):
            return {
                member.id: group
                for group in self._all(CanvasGroup, f"group_categories/{assignment.group_category_id}/groups")
                for member in self._all(CanvasUser, f"groups/{group.id}/users")
            }

    def submissions(self, include: str) -> dict[int, CanvasSubmission]:
        """Returns every submission by user id, with `submission_history` or `submission_comments`."""
        with self._connection.explaining("list the submissions"):
            found = self._all(CanvasSubmission, f"{self.address.path}/submissions", include=[include])
        return {submission.user_id: submission for submission in found}

    def submission(self, user: int) -> CanvasSubmission:
        """Returns one submission as it is now, with its comments."""
        with self._connection.explaining("read the submission"):
            return self._one(CanvasSubmission, "GET", self._place(user), include=["submission_comments"])

    def deducts_for_lateness(self) -> bool:
        """Whether the course has a late policy of Canvas's own, as far as this token may know."""
        try:
            with self._connection.explaining("read the late policy"):
                reply = self._connection.request("GET", f"courses/{self.address.course}/late_policy").json()
        except CanvasRefusal:
            return False
        return bool((reply.get("late_policy") or {}).get("late_submission_deduction_enabled"))

    def download(self, file: CanvasFile) -> bytes:
        """Returns a file's content, if all of it came."""
        doing = f"download {file.display_name}"
        if not file.url:
            raise CanvasRefusal(f"Could not {doing}: Canvas gives no address for it.")
        with self._connection.explaining(doing):
            data = self._connection.request(
                "GET", _url=file.url, use_auth=self._connection.is_own(file.url)
            ).content
        if file.size is not None and len(data) != file.size:
            raise CanvasRefusal(f"Could not {doing}: {len(data):,} bytes came, and not {file.size:,}.")
        return data

    def upload(self, user: int, name: str, data: bytes) -> int:
        """Uploads a page for a comment on the user's submission, and returns the file's id.

        canvasapi's own upload leaves the token out of the last of the three steps, which Canvas asks for.
        """
        with self._connection.explaining("upload the feedback"):
            path = f"{self._place(user)}/comments/files"
            ticket = self._one(
                UploadTicket, "POST", path, name=name, size=len(data), content_type="text/html"
            )
            reply = self._connection.session.post(
                ticket.upload_url, ticket.upload_params, files={"file": (name, data)}, allow_redirects=False
            )
            if not reply.ok:
                raise CanvasException(f"status code {reply.status_code}")
            if location := reply.headers.get("Location"):
                url = urljoin(ticket.upload_url, location)
                reply = self._connection.request("GET", _url=url, use_auth=self._connection.is_own(url))
            return CanvasFile.model_validate_json(reply.content.removeprefix(b"while(1);")).id

    def update(self, user: int, changes: dict[str, Any]) -> CanvasSubmission:
        """Changes a submission's grade, adds a comment, or both in one step."""
        with self._connection.explaining("post the grade"):
            return self._one(CanvasSubmission, "PUT", self._place(user), **changes)

    def _place(self, user: int) -> str:
        return f"{self.address.path}/submissions/{user}"

    def _one(self, kind: type[Reply], method: str, path: str, /, **fields: Any) -> Reply:
        reply = self._connection.request(method, path, _kwargs=combine_kwargs(**fields))
        return kind.model_validate_json(reply.content)

    def _all(self, kind: type[Reply], path: str, /, **fields: Any) -> list[Reply]:
        """Follows the pages of a list to its end."""

        def read(_: CanvasConnection, item: object) -> Reply:
            return kind.model_validate(item)

        try:
            return list(PaginatedList(read, self._connection, "GET", path, _kwargs=combine_kwargs(**fields)))
        except AttributeError:  # canvasapi follows no link to another host, and fails in this way
            raise CourseError(
                f"{self.address.site} did not answer with a list, or continues it under another name. "
                "Give the address that your browser shows once you have logged in."
            ) from None
