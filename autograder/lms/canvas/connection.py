"""Requests to one Canvas: canvasapi's, with time limits, patience when throttled, and plain errors."""

import contextlib
import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import requests
from canvasapi import exceptions
from canvasapi.requester import Requester
from pydantic import ValidationError
from requests.adapters import HTTPAdapter

from ...errors import CourseError

TOKEN_VARIABLE = "CANVAS_TOKEN"
PAUSES = (1, 2, 4, 8, 16, 32)  # seconds before each further try
_TRIES_AFTER_A_FAULT = 2
_TIME_LIMITS = (15, 120)  # seconds to connect, and between bytes
_PAGE = re.compile(
    r"(?P<folder>.*?)(?:/api/v1)?/courses/(?P<course>\d+)/assignments/(?P<assignment>\d+)(/.*)?"
)


class CanvasRefusal(CourseError):
    """Canvas turned down one request. Others may still succeed."""


@dataclass(frozen=True)
class CanvasAddress:
    """One assignment in one Canvas."""

    site: str
    course: int
    assignment: int

    @classmethod
    def parse(cls, text: str) -> "CanvasAddress":
        """Reads the address of the assignment's page, as a browser shows it."""
        try:
            parts = urlsplit(text.strip())
            page = _PAGE.fullmatch(parts.path) if parts.hostname and parts.port != 0 else None
        except ValueError:
            page = None
        if not page or parts.username or parts.scheme not in ("http", "https"):
            raise CourseError(
                "Give the address of the assignment's page in Canvas, "
                "like https://HOST/courses/123/assignments/456."
            )
        if parts.scheme == "http" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
            raise CourseError("The token would be sent unencrypted. Give the address with https://.")
        site = f"{parts.scheme}://{parts.netloc.lower()}{page['folder']}"
        return cls(site, int(page["course"]), int(page["assignment"]))

    @property
    def path(self) -> str:
        """The assignment's place below the site, and below its API."""
        return f"courses/{self.course}/assignments/{self.assignment}"

    def __str__(self) -> str:
        return f"{self.site}/{self.path}"


class _Limited(HTTPAdapter):
    """Gives every request a time limit, which canvasapi does not."""

    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> requests.Response:
        """Sends the request."""
        options["timeout"] = _TIME_LIMITS
        return super().send(request, *args, **options)


class _Session(requests.Session):
    """Ignores `~/.netrc`, whose password would replace the token, and go to the file store too."""

    def __init__(self) -> None:
        super().__init__()
        self.auth = lambda request: request

    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
        """Drops the token on a redirect to another site, and adds nothing in its place."""
        if self.should_strip_auth(str(response.request.url), str(prepared_request.url)):
            prepared_request.headers.pop("Authorization", None)


class CanvasConnection(Requester):  # type: ignore[misc]
    """Sends one request at a time, which Canvas seldom throttles. Only that site is sent the token."""

    def __init__(self, site: str) -> None:
        token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise CourseError(
                f"Set {TOKEN_VARIABLE} to an access token. Canvas makes one under Account > Settings."
            )
        super().__init__(site, token)
        self.session = self._session = _Session()
        for scheme in ("http://", "https://"):
            self.session.mount(scheme, _Limited())

    def request(self, method: str, endpoint: str | None = None, **options: Any) -> requests.Response:
        """Sends a request again after throttling, and a read also after a fault.

        A write that met a fault may have been carried out, so it is never repeated.
        """
        fields = options.pop("_kwargs", None) or []
        faults = 0
        for pause in (*PAUSES, None):
            try:
                response: requests.Response = super().request(
                    method, endpoint, _kwargs=list(fields), **options
                )
                return response
            except (exceptions.CanvasException, requests.RequestException) as error:
                if not _is_throttling(error):
                    faults += 1
                    if method != "GET" or not _is_passing(error) or faults > _TRIES_AFTER_A_FAULT:
                        raise
                if pause is None:
                    raise
                time.sleep(pause)
        raise AssertionError("the last try returns or raises")

    def is_own(self, url: str) -> bool:
        """Whether the address is on this Canvas, and not on the service that stores its files."""
        return urlsplit(url.lower())[:2] == urlsplit(self.original_url)[:2]

    @contextlib.contextmanager
    def explaining(self, doing: str) -> Iterator[None]:
        """Turns what can go wrong into an error that names the cause, and never the token."""
        start = f"Could not {doing}:"
        try:
            yield
        except exceptions.InvalidAccessToken:
            raise CourseError(f"{start} Canvas does not accept {TOKEN_VARIABLE}. Has it expired?") from None
        except exceptions.CanvasException as error:
            if _is_throttling(error):
                raise CourseError(f"{start} Canvas is limiting this token's requests. Try later.") from None
            said = " ".join(str(error).replace(self.access_token, "[token]").split())[:200]
            if _is_passing(error):
                raise CourseError(f"{start} Canvas has a fault ({said}).") from None
            raise CanvasRefusal(f"{start} Canvas refused ({said}).") from None
        except (ValidationError, requests.JSONDecodeError):
            raise CourseError(f"{start} the reply from {self.original_url} is not Canvas's.") from None
        except requests.RequestException as error:
            raise CourseError(f"{start} the connection failed ({type(error).__name__}).") from None


def _is_throttling(error: Exception) -> bool:
    """Canvas answers 429 or, in older releases, 403 with these words."""
    return isinstance(error, exceptions.Forbidden) and "Rate Limit Exceeded" in str(error)


def _is_passing(error: Exception) -> bool:
    """Whether it is a fault of the network or the server. canvasapi has no subclass for those."""
    return type(error) is exceptions.CanvasException or isinstance(error, requests.RequestException)
