"""The term that is being served, and what every view finds on its request."""

import math
import os
import secrets
import time
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar
from urllib.parse import quote

from django.http import HttpRequest

from ..course.config import site_address
from ..errors import CourseError
from ..services.accounts import User
from ..services.sheets.sheet_import import take_in_sheets
from ..services.term import Term
from ..services.warm_grader import WarmGrader
from .auth.provider import provider_from_environment

if TYPE_CHECKING:
    from .auth.roles import Role

SECRET_VARIABLE = "MLCOURSE_SECRET"
SHORTEST_SECRET = 20


class Site:
    """One for a server. `secret` is the printed link's, and `url` is where a proxy shows the site."""

    current: ClassVar["Site"]  # the one that this process serves

    def __init__(self, term: Term, secret: str = "", url: str = "") -> None:
        self.term = term
        self.secret = secret or secrets.token_urlsafe(24)
        if len(self.secret) < SHORTEST_SECRET:
            raise CourseError(f"{SECRET_VARIABLE} needs at least {SHORTEST_SECRET} characters.")
        try:
            self.url = site_address(url or term.course.config.site)
        except ValueError as fault:
            raise CourseError(f"--url: {fault}.") from None
        self.provider = provider_from_environment()
        self.has_passwords = not (self.provider and self.provider.is_only_way)
        self.grader = WarmGrader()
        self._sheets: object = None
        self._followed = -math.inf

    def link(self, base: str) -> str:
        """Returns the address that signs in whoever started the site."""
        return f"{base}/?token={quote(self.secret, safe='')}"

    def follow(self, at_once: bool = True) -> None:
        """Takes in edits to grading.yml, the checks and the term's sheets, at once or within a second."""
        term = self.term
        if not at_once and time.monotonic() < self._followed + 1:
            return
        with term.reading():
            term.follow_course()
            folders = {term.folder, *(book.out for book in term.books.values())}
            files = {folder: _stamps(folder) for folder in folders}
            beside = _stamps(term.folder.parent, "standing.") if "." in term.folders.values() else []
            if (sheets := (files, beside, term.course, term.people)) != self._sheets:
                take_in_sheets(term)
                self._sheets = sheets
        self._followed = time.monotonic()

    def close(self) -> None:
        """Ends the warm grader."""
        self.grader.close()


class Request(HttpRequest):
    """A request as a view gets it. `role` is `Role.PUBLIC` for someone who is signed out."""

    site: Site  # type: ignore[assignment]
    term: Term
    user: User
    role: "Role"
    person: int  # their enrolment, or 0


def base_url(request: Request) -> str:
    """Returns the site's address, as other systems are to be given it."""
    return request.site.url or request.build_absolute_uri("/").rstrip("/")


def _stamps(folder: Path, prefix: str = "") -> list[tuple[str, int, int]]:
    try:
        with os.scandir(folder) as entries:
            files = [(e.name, e.stat()) for e in entries if e.name.startswith(prefix) and e.is_file()]
    except OSError:
        return []
    return sorted((name, status.st_mtime_ns, status.st_size) for name, status in files)
