"""The folder that `mlcourse canvas pull` writes: a subfolder for each attempt, and a list of them."""

from dataclasses import replace
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from ...errors import CourseError
from ...submissions.files.limits import Refusal
from .canvas import upload_prefix
from .claims import Claim
from .items import DownloadItem
from .records import Download, Student

MANIFEST = "canvas.json"
ROSTER = "roster.csv"


class PulledAttempt(BaseModel):
    """One attempt, and the subfolder that holds its files."""

    folder: str
    submitted_at: AwareDatetime
    attachment: str = ""  # Canvas's id of its last file
    flags: list[str] = []
    seconds_late: float | None = None  # if staff have said in Canvas how late it counts as


class PulledStudent(BaseModel):
    """One student who has handed something in."""

    id: str
    name: str
    other_ids: list[str] = []
    group: str = ""
    due: AwareDatetime | None = None  # only if it is not the assignment's
    flags: list[str] = []
    attempts: list[PulledAttempt]


class Manifest(BaseModel):
    """All that a pull knows apart from the files and the roster."""

    pulled_from: str  # the assignment's address
    complete: bool = True
    pulled_at: AwareDatetime | None = None
    due: AwareDatetime | None = None
    students: list[PulledStudent] = []
    format: Literal[1] = 1


def claims(items: list[DownloadItem], reasons: dict[str, str]) -> list[Claim]:
    """Says whose each attempt is, if the items are those of a pull."""
    by_name = {item.name: item for item in items}
    if MANIFEST not in by_name or (manifest := read_manifest(by_name[MANIFEST])) is None:
        return []
    again = "Run `mlcourse canvas pull` again."
    if not manifest.complete:
        raise CourseError(f"The pull from {manifest.pulled_from} did not finish. {again}")
    if not manifest.students:
        raise CourseError(f"Nobody had handed anything in at {manifest.pulled_from} when it was pulled.")
    reasons.update(dict.fromkeys(by_name, "not among the attempts of the last pull"))
    reasons[MANIFEST] = "the list of attempts"
    reasons[ROSTER] = "the roster"
    found = []
    for person in manifest.students:
        for attempt in person.attempts:
            if attempt.folder not in by_name:
                raise CourseError(f"The folder {attempt.folder} is missing from the pull. {again}")
            student = Student(
                id=person.id,
                name=person.name,
                submitted_at=attempt.submitted_at,
                group=person.group,
                other_ids=person.other_ids,
                flags=person.flags + attempt.flags,
                seconds_late=attempt.seconds_late,
                due=person.due,
                upload_prefix=upload_prefix(person.name, person.id, attempt.attachment),
            )
            found.append(Claim(person.id, student, by_name[attempt.folder]))
    return found


def with_dates(download: Download, items: list[DownloadItem]) -> Download:
    """Adds Canvas's due date and the time of the pull, if the items are those of a pull."""
    manifest = next((read_manifest(item) for item in items if item.name == MANIFEST), None)
    return replace(download, due=manifest.due, taken_at=manifest.pulled_at) if manifest else download


def read_manifest(item: DownloadItem) -> Manifest | None:
    """Reads a pull's list. Returns nothing for another file of that name."""
    try:
        with item.open() as file:
            data = file.read(100 * 2**20)
    except (Refusal, IsADirectoryError):
        return None
    try:
        return Manifest.model_validate_json(data)
    except ValidationError:
        if b"pulled_from" not in data and data.strip():
            return None
        raise CourseError(
            f"{MANIFEST} is damaged or from a later release. Pull into a new folder, or upgrade."
        ) from None
