"""A registered LMS, and requests to it: with time limits, no redirects and plain errors."""

import contextlib
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

import requests
from pydantic import BaseModel, ConfigDict, ValidationError

from ...errors import CourseError
from ...text import printable

TIME_LIMITS = (5, 30)  # seconds to connect, and for the reply
_LARGEST_REPLY = 16 * 2**20
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class PlatformError(CourseError):
    """A request to the LMS failed. `status` is 0 if no reply came."""

    def __init__(self, text: str, status: int = 0) -> None:
        super().__init__(text)
        self.status = status

    @property
    def may_pass(self) -> bool:
        """Whether trying again could help."""
        return self.status in (0, 408, 429) or self.status >= 500


class Message(BaseModel):
    """Something that an LMS sent. Moodle gives some ids as numbers."""

    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Platform:
    """What an LMS and this site agreed at registration."""

    issuer: str
    client_id: str
    auth_url: str
    token_url: str
    jwks_url: str
    deployment_id: str = ""  # nothing if the LMS gives one only when the tool is added to a course
    audience: str = ""  # of a request for an access token, if it is not `token_url`

    def __post_init__(self) -> None:
        if not (self.issuer and self.client_id):
            raise CourseError("Give the LMS's issuer and the client id.")
        for url in (self.auth_url, self.token_url, self.jwks_url):
            origin(url)


@dataclass(frozen=True)
class Reply:
    """The JSON of a reply, and the address of its next page if it has one."""

    data: Any
    next: str


def origin(url: str) -> str:
    """Returns an address's scheme, host and port. Raises `CourseError` unless it is safe for secrets."""
    with contextlib.suppress(ValueError):
        parts = urlsplit(url)
        is_safe = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _LOOPBACK)
        is_plain = url.isprintable() and not {"@", "\\", " ", ";"} & set(parts.netloc)
        if is_safe and is_plain and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.lower()}".removesuffix(":443")
    raise CourseError(f"'{printable(url)[:100]}' is not an address that starts with https://.")


def extend(url: str, path: str = "", **query: str) -> str:
    """Adds to an address's path and query. Moodle's addresses come with a query of their own."""
    parts = urlsplit(url)
    return parts._replace(
        path=parts.path.rstrip("/") + path if path else parts.path,
        query="&".join(filter(None, [parts.query, urlencode(query)])),
    ).geturl()


def fetch(session: requests.Session, method: str, url: str, **options: Any) -> Reply:
    """Makes one request, or raises `PlatformError`."""
    host, body, deadline = origin(url), bytearray(), time.monotonic() + sum(TIME_LIMITS)
    try:
        with session.request(
            method, url, timeout=TIME_LIMITS, allow_redirects=False, stream=True, **options
        ) as response:
            for chunk in response.iter_content(4096):
                body += chunk
                if len(body) > _LARGEST_REPLY or time.monotonic() > deadline:
                    raise PlatformError(f"The reply from {host} is too long.")
    except requests.RequestException as error:
        reason = "did not answer in time" if isinstance(error, requests.Timeout) else "could not be reached"
        raise PlatformError(f"{host} {reason}.") from None
    text, status = body.decode("utf-8-sig", "replace"), response.status_code
    if status >= 300:
        said = "" if text.lstrip().startswith("<") else printable(text)[:200]
        # Canvas throttles with 403.
        status = 429 if "Rate Limit Exceeded" in said else status
        raise PlatformError(f"{host} answered {response.status_code} {said or response.reason}", status)
    try:
        return Reply(json.loads(text.strip() or "null"), response.links.get("next", {}).get("url", ""))
    except ValueError:
        raise PlatformError(f"{host} answered with something other than JSON.") from None


@contextlib.contextmanager
def understanding(what: str) -> Iterator[None]:
    """Turns a message of the wrong shape into a `CourseError`."""
    try:
        yield
    except ValidationError as error:
        place = ".".join(str(part).rpartition("/")[2] for part in error.errors()[0]["loc"])
        raise CourseError(f"The LMS sent {what} without a valid {place or 'content'}.") from None
