"""Calls an LMS's services: Names and Roles, and Assignment and Grade Services."""

import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

import requests
from pydantic import Field, TypeAdapter
from tenacity import Retrying, retry_if_exception, stop_after_attempt, stop_after_delay, wait_exponential

from ...errors import CourseError
from .keys import Key, sign
from .launch import ID, Member, Person
from .platform import Message, Platform, PlatformError, Reply, extend, fetch, origin, understanding

_AGS = "https://purl.imsglobal.org/spec/lti-ags/scope/"
SCOPES = LINE_ITEM, LINE_ITEM_READ, RESULTS, SCORE, MEMBERS = (
    f"{_AGS}lineitem",
    f"{_AGS}lineitem.readonly",
    f"{_AGS}result.readonly",
    f"{_AGS}score",
    "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly",
)
PAUSE = 0.5  # seconds before a second try. It doubles
_TRIES, _MOST_PAGES = 6, 2000
_LIS = "application/vnd.ims.lis."


class LineItem(Message):
    """A grade column. Its `id` is its address."""

    id: str
    maximum: float = Field(alias="scoreMaximum", ge=0)
    resource_id: str | None = Field(None, alias="resourceId")


class _Result(Message):
    user: str = Field(alias="userId")
    score: float | None = Field(None, alias="resultScore")
    maximum: float | None = Field(None, alias="resultMaximum")


class _Member(Person):
    user_id: str = Field(pattern=ID)
    roles: list[str]
    status: str = "Active"
    lis_person_sourcedid: str | None = None


class _Members(Message):
    members: list[_Member]


class _Token(Message):
    access_token: str
    expires_in: float = 3600


class LtiClient:
    """Sends requests only to `origins`. `scopes` are those that launches offered for grades.

    No request gives a `limit`: Open edX then cuts results short with no link to the rest, and some versions
    of Moodle write links that cannot be parsed.
    """

    def __init__(self, platform: Platform, key: Key, origins: Iterable[str], scopes: list[str]) -> None:
        self._platform, self._key, self._origins, self._scopes = platform, key, set(origins), scopes
        self._session = requests.Session()
        self._tokens: dict[str, tuple[str, float]] = {}
        self._retrying = Retrying(
            retry=retry_if_exception(lambda error: isinstance(error, PlatformError) and error.may_pass),
            stop=stop_after_attempt(_TRIES) | stop_after_delay(45),
            wait=wait_exponential(PAUSE),
            reraise=True,
        )

    def close(self) -> None:
        """Closes its connections."""
        self._session.close()

    def members(self, url: str) -> list[Member]:
        """Returns the whole roster, or raises. Someone who is not active has no role."""
        pages = self._pages(url, MEMBERS, "application/vnd.ims.lti-nrps.v2.membershipcontainer+json")
        with understanding("a roster"):
            listed = [member for page in pages for member in _Members.model_validate(page).members]
        roles: dict[str, list[str]] = {member.user_id: [] for member in listed}
        for member in listed:
            roles[member.user_id] += member.roles if member.status == "Active" else []
        people = {member.user_id: member for member in listed}
        return [one.member(id, roles[id], one.lis_person_sourcedid) for id, one in people.items()]

    def line_items(self, url: str) -> list[LineItem]:
        """Lists the site's columns in a course."""
        pages = self._pages(url, self._reading_scope, f"{_LIS}v2.lineitemcontainer+json")
        with understanding("grade columns"):
            return [item for page in pages for item in TypeAdapter(list[LineItem]).validate_python(page)]

    def line_item(self, url: str) -> LineItem:
        """Reads one column."""
        reply = self._retrying(self._call, url, self._reading_scope, f"{_LIS}v2.lineitem+json")
        with understanding("a grade column"):
            return LineItem.model_validate(reply.data).model_copy(update={"id": url})

    def add_line_item(self, url: str, item: dict[str, Any]) -> LineItem:
        """Adds a column. It tries once, as a reply may be lost after the column is made."""
        with understanding("a grade column"):
            return LineItem.model_validate(self._call(url, LINE_ITEM, f"{_LIS}v2.lineitem+json", item).data)

    def results(self, item: LineItem, user: str = "") -> dict[str, float | None]:
        """Returns the points in a column, by subject. Open edX ignores `user`, and gives everybody's."""
        url = extend(item.id, "/results", **({"user_id": user} if user else {}))
        pages = self._pages(url, RESULTS, f"{_LIS}v2.resultcontainer+json")
        with understanding("grades"):
            results = [one for page in pages for one in TypeAdapter(list[_Result]).validate_python(page)]
        return {r.user: r.score and r.score * item.maximum / (r.maximum or 1) for r in results}

    def post_score(self, item: LineItem, user: str, points: float | None, more: dict[str, Any]) -> None:
        """Sets or clears a grade. It tries once: after a failure, look at what the LMS holds."""
        score: dict[str, Any] = {
            "userId": user,
            "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "scoreMaximum": item.maximum,
            "activityProgress": "Initialized",
            "gradingProgress": "NotReady",
        }
        if points is not None:
            score |= {"scoreGiven": points, "activityProgress": "Completed", "gradingProgress": "FullyGraded"}
        self._call(extend(item.id, "/scores"), SCORE, f"{_LIS}v1.score+json", score | more)

    @property
    def _reading_scope(self) -> str:
        return LINE_ITEM if LINE_ITEM in self._scopes else LINE_ITEM_READ

    def _pages(self, url: str, scope: str, media_type: str) -> Iterator[Any]:
        seen: set[str] = set()
        while url:
            if url in seen or len(seen) == _MOST_PAGES:
                raise CourseError("The LMS's pages never end.")
            seen.add(url)
            reply = self._retrying(self._call, url, scope, media_type)
            yield reply.data
            url = reply.next

    def _call(self, url: str, scope: str, media_type: str, body: dict[str, Any] | None = None) -> Reply:
        if origin(url) not in self._origins:
            raise CourseError(
                f"The LMS points to {origin(url)}, which is not registered. Link the course again."
            )
        if scope != MEMBERS and scope not in self._scopes:
            raise CourseError(f"The LMS does not give this site the permission '{scope.removeprefix(_AGS)}'.")
        for is_last in (False, True):
            headers = {"Authorization": f"Bearer {self._token(scope)}", "Accept": media_type}
            headers |= {"Content-Type": media_type} if body else {}
            try:
                reply = fetch(self._session, "POST" if body else "GET", url, headers=headers, json=body)
                break
            except PlatformError as error:
                if error.status != 401 or is_last:
                    raise
                del self._tokens[scope]  # revoked before its time
        return reply

    def _token(self, scope: str) -> str:
        if scope not in self._tokens or self._tokens[scope][1] < time.monotonic():
            token = self._retrying.copy()(self._new_token, scope)
            self._tokens[scope] = token.access_token, time.monotonic() + 0.9 * token.expires_in
        return self._tokens[scope][0]

    def _new_token(self, scope: str) -> _Token:
        platform = self._platform
        audience = platform.audience or platform.token_url
        claims = {"iss": platform.client_id, "sub": platform.client_id, "aud": audience}
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": sign(self._key, claims),
            "scope": scope,
        }
        try:
            reply = fetch(self._session, "POST", platform.token_url, data=form)
        except PlatformError as error:
            if error.may_pass:
                raise
            raise CourseError(f"The LMS gave no access token. Check the registration. {error}") from None
        with understanding("an access token"):
            return _Token.model_validate(reply.data)
