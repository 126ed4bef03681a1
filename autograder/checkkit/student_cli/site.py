"""Hands the zip in to the course's site, if the handout names one, and prints the receipt and the result."""

import contextlib
import getpass
import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

SITE_FILE = "checkkit/site.json"
TOKEN_VARIABLE = "MLCOURSE_TOKEN"
_WAIT_SECONDS = 120


class _Refused(Exception):
    """The site said no, or said nothing, which is `status` 0."""

    def __init__(self, text: str, status: int = 0) -> None:
        super().__init__(text)
        self.status = status


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """Keeps the token from being sent on to another address."""

    def redirect_request(self, *details: Any) -> None:
        return None


def hand_in(root: Path, archive: Path) -> int:
    """Returns the exit status: 1 if there is a site and it gave no receipt."""
    if not (root / SITE_FILE).is_file():
        print("Upload that one file.")
        return 0
    print()
    named = json.loads((root / SITE_FILE).read_bytes())
    site, assignment = named["site"], named["assignment"]
    address, page = f"{site}/api/hand-in/{assignment}", f"{site}/course/{assignment}/"
    try:
        token, terms = _sign_in(site, address)
        if archive.stat().st_size > terms["megabytes"] * 2**20:
            raise _Refused(f"{archive.name} is larger than the limit of {terms['megabytes']} MB.")
        print(f"\nHanding in to {site} as {terms['student']}. {terms['warning']}".strip(" "))
        if terms["costs_more"] and _answer("Hand in all the same? [y/N] ").lower() not in ("y", "yes"):
            raise _Refused("You did not say yes.")
        receipt = _ask(address, token, archive.read_bytes())
    except _Refused as refusal:
        print(f"\nNOT HANDED IN. {refusal}\nYou can also drop {archive.name} on {page}")
        return 1
    print(
        receipt["text"],
        "Waiting for the site's checks. Your work is safe, so you need not.",
        sep="\n",
        flush=True,
    )
    print(
        _result(f"{address}/{receipt['attempt']}", token),
        f"In full: {page}attempts/{receipt['attempt']}",
        sep="\n",
    )
    return 0


def _sign_in(site: str, address: str) -> tuple[str, dict[str, Any]]:
    """Returns a token that works, with the site's terms. One that is typed is kept outside the handout."""
    if token := os.environ.get(TOKEN_VARIABLE, "").strip():
        return token, _ask(address, token)
    path, kept = Path.home() / ".mlcourse-tokens.json", {}
    with contextlib.suppress(OSError, ValueError):
        kept = json.loads(path.read_bytes())
    if site in kept:
        try:
            return kept[site], _ask(address, kept[site])
        except _Refused as refusal:
            if refusal.status != 401:
                raise
    print(f"\nMake a token at {site}/account")
    if not (token := _answer("Paste it here (it does not show): ", is_secret=True)):
        raise _Refused(f"No token was given. Paste one, or set {TOKEN_VARIABLE}.")
    terms = _ask(address, token)
    with contextlib.suppress(OSError):
        path.touch(0o600)
        path.write_text(json.dumps(kept | {site: token}), encoding="utf-8")
    return token, terms


def _answer(prompt: str, is_secret: bool = False) -> str:
    try:
        return (getpass.getpass if is_secret and sys.stdin.isatty() else input)(prompt).strip()
    except EOFError:
        return ""


def _ask(address: str, token: str, upload: bytes | None = None) -> dict[str, Any]:
    if not token.isascii() or not token.isprintable():
        raise _Refused("That is not a token. Copy it again.")
    headers = {
        "Authorization": f"Bearer {token}",
        "Accept": "application/json",
        "Content-Type": "application/zip",
    }
    request = urllib.request.Request(address, upload, headers)
    try:
        with urllib.request.build_opener(_NoRedirects).open(request, timeout=60) as response:
            reply: dict[str, Any] = json.load(response)
            return reply
    except urllib.error.HTTPError as error:
        text = f"The site answered {error.code}: {error.reason}."
        with contextlib.suppress(OSError, ValueError, KeyError), error:
            text = json.load(error)["notice"]
        raise _Refused(text, error.code) from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        again = "Try again: the same files never count twice."
        raise _Refused(f"The site did not answer ({getattr(error, 'reason', error)}). {again}") from None


def _result(address: str, token: str) -> str:
    start = time.monotonic()
    with contextlib.suppress(KeyboardInterrupt):
        while (waited := time.monotonic() - start) < _WAIT_SECONDS:
            with contextlib.suppress(_Refused):
                if text := _ask(address, token)["text"]:
                    return str(text)
            time.sleep(min(0.2 + waited / 2, 10))
    return "The checks have not run yet."
