"""Releasing an assignment, and taking its grades and feedback out of the app."""

import tempfile
from pathlib import Path

from flask import Response, abort, render_template, request, url_for

from ....errors import CourseError
from ....gradebook import Proposal, export, pack_feedback
from ....policy.decisions import CLASS, Release
from ....text import count_of
from ..web import Tab, assignment_page, attachment, desk, form_text, record, reply, term
from .decisions import follow_up

page = assignment_page("release")
TAB = Tab("Release and export", "release.checklist")
SYSTEMS = ("canvas", "moodle", "blackboard", "brightspace")
_DOWNLOADS = {"grades.csv", "feedback.zip", *(f"{lms}-import.csv" for lms in SYSTEMS)}


@page.get("/release")
def checklist() -> str:
    """Shows what is still open, beside the ways to release and to export."""
    grades = [grade for grade in desk().book.grades() if not grade.is_group]
    return render_template(
        "release.html",
        held=sum(grade.held for grade in grades),
        flagged=sum(bool(grade.flags) and not grade.held for grade in grades),
        unmarked=sum(bool(grade.unmarked) for grade in grades),
        decision=desk().book.latest(CLASS, Release),
        systems=SYSTEMS,
        source=desk().book.ledger.settings.get("source", ""),
    )


@page.post("/release")
def release() -> Response:
    """Puts the whole result on the students' pages, or takes it off."""
    released = form_text("released") == "yes"
    decisions = record([Proposal(CLASS, Release(released))])
    done = "the whole result" if released else "only the public checks"
    return reply(follow_up(decisions) or f"Saved. The students' pages now show {done}.", decisions)


def _bring_up_to_date() -> None:
    desk().publish_soon()
    term().publisher.finish()
    if fault := term().publisher.faults.get(desk().out):
        raise CourseError(fault)


@page.post("/export/grades")
def grades() -> Response:
    """Hands over grades.csv with every decision in it."""
    _bring_up_to_date()
    return reply("grades.csv is up to date.", download=url_for(".download", name="grades.csv"))


@page.post("/export/feedback")
def feedback() -> Response:
    """Hands over the students' pages in one zip."""
    _bring_up_to_date()
    warnings: list[str] = []
    pages = pack_feedback(desk().out, desk().out / "feedback.zip", form_text("lms") or None, warnings)
    notice = "\n".join([f"Packed {count_of(pages, 'page')}.", *warnings])
    return reply(notice, warns=bool(warnings), download=url_for(".download", name="feedback.zip"))


@page.post("/export/sheet")
def sheet() -> Response:
    """Fills in the grade sheet that was downloaded from the LMS."""
    lms, upload = form_text("lms"), request.files.get("sheet")
    if lms not in SYSTEMS or not upload:
        raise CourseError("Choose the LMS, and the grade sheet that you downloaded from it.")
    _bring_up_to_date()
    target = desk().out / f"{lms}-import.csv"
    with tempfile.TemporaryDirectory(dir=desk().out / "staff") as folder:
        upload.save(path := Path(folder, "sheet.csv"))
        try:
            exported = export(lms, desk().out, path, target, form_text("column") or None)
        except CourseError as error:
            raise CourseError(str(error).replace(str(path), "The sheet")) from None
    lines = [
        f"Filled in {exported.filled} grades under '{exported.column}'. Import {target.name} into the LMS."
    ]
    lines += [warning.replace(str(path), "The sheet") for warning in exported.warnings]
    for where, names in (
        ("the sheet", exported.unmatched_in_sheet),
        ("the grades", exported.unmatched_in_grades),
    ):
        if names:
            lines.append(f"Only in {where} ({len(names)}): {'; '.join(names[:10])}.")
    return reply("\n".join(lines), warns=len(lines) > 1, download=url_for(".download", name=target.name))


@page.get("/export/<name>")
def download(name: str) -> Response:
    """Serves one of the files that the forms above write."""
    return (
        attachment(desk().out / name, f"{desk().assignment.id}-{name}") if name in _DOWNLOADS else abort(404)
    )
