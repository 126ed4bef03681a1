"""What every page is built from: the open folder, typed fields, and recording a decision with its reply."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from flask import Blueprint, Response, abort, current_app, g, jsonify, request, send_file, url_for

from ...errors import CourseError
from ...gradebook import Conflict, Proposal
from ...lms.sheets import cells
from ...policy.decisions import Decision
from .access import marker
from .desk import Desk, OpenTerm

LONGEST_TEXT = 5_000  # characters in a comment, a reason or a rubric item


class Stale(CourseError):
    """What the page showed has changed, so it is drawn again before anything is decided."""


@dataclass(frozen=True)
class Tab:
    """An entry in an assignment's navigation."""

    title: str
    endpoint: str
    count: Callable[[Desk], int] = lambda desk: 0  # of things that wait there
    applies: Callable[[Desk], bool] = lambda desk: True


def assignment_page(name: str) -> Blueprint:
    """Returns a blueprint whose routes are under one assignment, which `desk()` then gives."""
    return Blueprint(name, __name__, url_prefix="/a/<assignment>")


def term() -> OpenTerm:
    """Returns the folder that is served."""
    return cast(OpenTerm, current_app.extensions["term"])


def desk() -> Desk:
    """Returns the assignment that this request is about."""
    return cast(Desk, g.desk)


def student_for(key: str) -> str:
    """Returns the id of the student in an address, or ends the request."""
    student = desk().student(key)
    return abort(404) if student is None else student


def form_text(field: str, needed: str = "") -> str:
    """Returns a field of the form. If it is empty and `needed`, that is the error."""
    text = request.form.get(field, "").replace("\r\n", "\n").strip()
    if needed and not text:
        raise CourseError(needed)
    if len(text) > LONGEST_TEXT:
        raise CourseError(f"That is longer than the limit of {LONGEST_TEXT:,} characters.")
    return text


def number(field: str, what: str) -> float:
    """Returns a field of the form as a number, which may have a decimal comma."""
    text = form_text(field, f"Give {what}.").replace("−", "-")
    if not cells.is_number(text) or not math.isfinite(value := float(text.replace(",", "."))):
        raise CourseError(f"Give {what} as a number, not '{text[:40]}'.")
    return value


def require_attempt(counted: int) -> None:
    """Refuses a form that was drawn for another attempt than the one that counts now."""
    if request.form.get("attempt", type=int) != counted:
        raise Stale("Another attempt counts now, and is shown here. Look again.")


def record(proposals: Iterable[Proposal], why: str = "") -> list[Decision]:
    """Records decisions under the marker's name, unless one would replace an entry that their page lacked."""
    book, seen = desk().book, request.form.get("seen", 0, type=int)
    with book.ledger.transaction():
        checked = []
        for proposal in proposals:
            draft = book.draft(replace(proposal, expect=None))
            latest = book.latest(draft.student, type(proposal.value), draft.key)
            if latest and latest.id > seen:
                raise Conflict(latest)
            checked.append(proposal)
        decisions = book.decide_all(checked, marker(), why)
    desk().publish_soon()
    return decisions


def attachment(path: Path, name: str) -> Response:
    """Serves a file that mlcourse wrote, to be saved as `name`."""
    if path.is_symlink() or not path.is_file():
        abort(404)
    response = send_file(path, as_attachment=True, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response


def reply(notice: str, decisions: Iterable[Decision] = (), **more: Any) -> Response:
    """Tells the page what was done and how to undo it. `go` names a page to show, and `download` a file."""
    if entries := " ".join(str(decision.id) for decision in decisions):
        more["undo"] = {"address": url_for("decisions.undo"), "entries": entries}
    return jsonify(notice=notice, **more)
