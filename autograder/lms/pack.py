"""Zips the feedback pages, named so that an LMS can hand each to its student."""

import io
import zipfile
from collections.abc import Iterable

from ..files import folder_name
from .matching import words


def page_name(lms: str | None, id: str, name: str, upload_prefix: str) -> str:
    """Names a page for a bulk upload, or gives nothing if Canvas has no file to attach it to."""
    if lms == "canvas":
        return upload_prefix and f"{upload_prefix}_feedback.html"
    if lms == "moodle":
        person = " ".join(words(name)).title() or "Participant"
        return f"{person}_{folder_name(id)}_assignsubmission_file_feedback.html"
    return f"{folder_name(id)}.html"


def zip_pages(pages: Iterable[tuple[str, str]]) -> bytes:
    """Returns a zip of pages, each given after its name."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, page in pages:
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, page.encode("utf-8", "replace"), zipfile.ZIP_DEFLATED)
    return data.getvalue()
