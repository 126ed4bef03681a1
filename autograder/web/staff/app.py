"""Puts the app together. To add a page, write a module in `pages/`, and list it here."""

from datetime import datetime
from typing import Any

from flask import Flask, Response, abort, g, jsonify, make_response, render_template, request
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from ...checkkit.trusted.wording import points
from ...errors import CourseError
from ...gradebook import Conflict
from ...reports.prose import phrase, prose
from ...text import count_of
from .access import Access, marker
from .desk import OpenTerm, key_of
from .pages import (
    comments,
    correction,
    decisions,
    failures,
    files,
    flags,
    home,
    leads,
    mark,
    plots,
    progress,
    release,
    students,
    viva,
)
from .pictures import ImageRenderer
from .web import Stale

PAGES = (
    home,
    progress,
    mark,
    comments,
    flags,
    decisions,
    correction,
    students,
    failures,
    files,
    plots,
    leads,
    viva,
    release,
)
TABS = (progress.TAB, flags.TAB, students.TAB, failures.TAB, plots.TAB, leads.TAB, viva.TAB, release.TAB)
LARGEST_REQUEST = 20 * 2**20


def create_app(term: OpenTerm, access: Access) -> Flask:
    """Returns the WSGI app for a term's folder or one output folder."""
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_REQUEST, MAX_FORM_MEMORY_SIZE=LARGEST_REQUEST)
    app.extensions.update(term=term, access=access, painter=ImageRenderer())
    access.protect(app)
    _scope_by_assignment(app, term)
    _prepare_templates(app, term, access)
    for module in PAGES:
        app.register_blueprint(module.page)
    app.register_blueprint(leads.term_page)
    for kind in (CourseError, OSError, HTTPException):
        app.register_error_handler(kind, _explain)
    return app


def _scope_by_assignment(app: Flask, term: OpenTerm) -> None:
    """Opens the assignment in an address, after the guard, and puts it in the addresses that a page makes."""

    @app.before_request
    def open_desk() -> tuple[Response, int] | None:
        if request.method == "POST" and not marker() and request.endpoint != "home.sign":
            return jsonify(notice="Not saved. Give your name first."), 401
        if request.view_args and "assignment" in request.view_args:
            desk = term.desk(request.view_args.pop("assignment")) or abort(404)
            g.seen = desk.refresh()  # before the page reads anything, so it never claims to have shown more
            g.desk = desk
        return None

    @app.url_defaults
    def same_assignment(endpoint: str, values: dict[str, Any]) -> None:
        if "desk" in g and app.url_map.is_endpoint_expecting(endpoint, "assignment"):
            values.setdefault("assignment", g.desk.assignment.id)


def _prepare_templates(app: Flask, term: OpenTerm, access: Access) -> None:
    def when(time: datetime) -> str:
        return f"{time.astimezone(term.course.config.timezone):%Y-%m-%d %H:%M}"

    environment = app.jinja_env
    environment.undefined = StrictUndefined
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters.update(points=points, percent="{:.0%}".format, when=when, key=key_of)
    environment.filters.update(prose=prose, phrase=phrase, count_of=count_of)
    environment.globals.update(term=term, tabs=TABS, marker=marker, form_token=access.form_token)
    app.context_processor(lambda: {"desk": g.get("desk")})


def _explain(error: Exception) -> Response:
    status, text = 400, str(error)
    if isinstance(error, HTTPException):
        status = error.code or 500
        text = "There is no such page. What it showed may have changed." if status == 404 else error.name
    elif isinstance(error, OSError):
        status = 500
    elif isinstance(error, Conflict):
        status, text = 409, f"{error} The page now shows what stands."
    elif isinstance(error, Stale):
        status = 409
    if request.method == "POST":
        return make_response(jsonify(notice=f"Not done. {text}"), status)
    return make_response(render_template("error.html", text=text, desk=None), status)
