"""Who gets in: the secret, the Host header, requests from other pages, and what a page may load."""

import hmac
import secrets
from dataclasses import dataclass, field
from hashlib import sha256
from urllib.parse import quote, unquote, urlsplit

from flask import Flask, Response, request

from ...errors import CourseError

SECRET_VARIABLE = "MLCOURSE_SECRET"
SHORTEST_SECRET = 20
LOOPBACK = ("127.0.0.1", "localhost", "::1")
_MONTH = 30 * 24 * 3600
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    """The guard in front of every route, static files and unknown paths included."""

    secret: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    public_url: str = ""  # where a proxy shows the app, if one does

    def __post_init__(self) -> None:
        if len(self.secret) < SHORTEST_SECRET:
            raise CourseError(f"{SECRET_VARIABLE} needs at least {SHORTEST_SECRET} characters.")
        url = urlsplit(self.public_url)
        if self.public_url and (
            url.scheme not in ("http", "https") or not url.hostname or url.path.strip("/")
        ):
            raise CourseError(
                "Give --url as a scheme and a host with no path, such as https://marks.example.edu."
            )

    @property
    def form_token(self) -> str:
        """What every form sends back. Another page can have the cookie sent, but cannot read this."""
        return self._derived("form")

    def address(self, base: str) -> str:
        """Returns the address to open, with the secret."""
        return f"{base.rstrip('/')}/?token={quote(self.secret, safe='')}"

    def protect(self, app: Flask) -> None:
        """Puts the guard in front of `app`."""
        app.before_request(self._refusal)
        app.after_request(self._finish)

    def remember(self, response: Response, name: str, value: str) -> None:
        """Sets a cookie that scripts cannot read."""
        secure = self.public_url.startswith("https:") and _hostname(f"//{request.host}") not in LOOPBACK
        response.set_cookie(name, quote(value), _MONTH, httponly=True, samesite="Lax", secure=secure)

    @property
    def _cookie(self) -> str:
        """Browsers share cookies between ports, so two apps on one machine need two names."""
        return f"mlcourse-{self._derived('name')[:8]}"

    def _derived(self, purpose: str) -> str:
        return hmac.new(self.secret.encode(), purpose.encode(), sha256).hexdigest()

    def _refusal(self) -> Response | None:
        host = request.headers.get("Host", "")
        if "@" in host or _hostname(f"//{host}") not in {*LOOPBACK, _hostname(self.public_url)} - {""}:
            return _plain(400, "This host name is not the app's. Behind a proxy, start the app with --url.")
        has_cookie = _same(request.cookies.get(self._cookie), self._derived("cookie"))
        if not (_same(request.args["token"], self.secret) if "token" in request.args else has_cookie):
            return _plain(
                403, "Open the whole address that `mlcourse serve` printed. It changes at each start."
            )
        if self._is_forged(host):
            return _plain(403, "This request did not come from one of the app's own pages.")
        return None

    def _is_forged(self, host: str) -> bool:
        origin = request.headers.get("Origin")
        if origin and origin not in (
            f"http://{host}",
            f"https://{host}",
            self.public_url.rstrip("/").lower(),
        ):
            return True
        from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        if request.method in ("GET", "HEAD"):  # a link to the app may be followed, and changes nothing
            return from_elsewhere and request.headers.get("Sec-Fetch-Dest") != "document"
        return from_elsewhere or not _same(request.form.get("form_token"), self.form_token)

    def _finish(self, response: Response) -> Response:
        if "token" in request.args and self._refusal() is None:
            self.remember(response, self._cookie, self._derived("cookie"))
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response


def marker() -> str:
    """Returns the name that this browser's user gave, or nothing if they have not yet."""
    return tidy_name(unquote(request.cookies.get("marker", "")))


def tidy_name(name: str) -> str:
    """Returns a marker's name as one short line."""
    return " ".join("".join(c if c.isprintable() else " " for c in name).split())[:60]


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _same(given: str | None, expected: str) -> bool:
    return hmac.compare_digest((given or "").encode("utf-8", "replace"), expected.encode())


def _plain(status: int, text: str) -> Response:
    return Response(text + "\n", status, mimetype="text/plain")
