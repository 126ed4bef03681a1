"""Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file>`."""

import re
from dataclasses import dataclass, replace
from statistics import median_low

from ...submissions.files import names
from .claims import Claim
from .items import DownloadItem
from .records import Student

_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_(?:(\d{1,20})_(.+)|((?:text|link)\.html))", re.DOTALL)
_IDS = re.compile(r"(?=_(\d{1,20})_(?:(\d{1,20})_(.+)|((?:text|link)\.html)$))", re.DOTALL)
_NAME = re.compile(r"([^A-Z .]*?)(_LATE|_late)?")


@dataclass(frozen=True)
class _Reading:
    """One way to split a file's name into Canvas's parts."""

    name: str
    late: bool
    user: str
    attachment: str  # nothing for a text or a link entry
    file: str
    anonymous: bool = False


def claims(items: list[DownloadItem]) -> list[Claim]:
    """Says whose each item is. Attachment ids put the uploads in order, and there are no times."""
    options = [(item, readings) for item in items if (readings := _readings(item))]
    sure = [len(r[0].attachment) for _, r in options if len(r) == 1 and r[0].attachment]
    digits = median_low(sure) if sure else 0
    uploads = [_claim(item, readings, digits) for item, readings in options]
    if 2 * len({claim.student.id for claim in uploads}) <= len({claim.student.name for claim in uploads}):
        return []  # names such as ann_2024_01_hw.py and bob_2024_01_hw.py hold a date, not ids
    by_person: dict[str, list[Claim]] = {}
    for claim in sorted(uploads, key=lambda claim: claim.number):
        by_person.setdefault(claim.person, []).append(claim)
    return [claim for own in by_person.values() for claim in _as_attempts(own)]


def upload_prefix(name: str, user: str, attachment: str) -> str:
    """Returns the start of a file name by which Canvas's re-upload finds a submission, if there is one.

    Canvas takes the first two parts that are all digits for the ids, so the name must hold none.
    """
    if not attachment:
        return ""
    letters = re.sub(r"[\W_]", "", name.lower())[:60]
    if not letters or letters.isdigit() or letters == "anon":
        letters = f"student{letters}"
    return f"{letters}_{user}_{attachment}"


def _readings(item: DownloadItem) -> list[_Reading]:
    """Splits the item's name. Numbers in the student's or the file's name can give more than one way."""
    if match := _ANONYMOUS.fullmatch(item.name):
        late, user, attachment, file, entry = match.groups("")
        return [_Reading("", bool(late), user, attachment, file or entry, anonymous=True)]
    readings = []
    for ids in _IDS.finditer(item.name):
        if head := _NAME.fullmatch(item.name[: ids.start()]):
            user, attachment, file, entry = ids.groups("")
            readings.append(_Reading(head[1], bool(head[2]), user, attachment, file or entry))
    return [reading for reading in readings if reading.late][:1] or readings


def _claim(item: DownloadItem, readings: list[_Reading], digits: int) -> Claim:
    """Takes the likeliest reading: one assignment's attachment ids are alike, and ids are seldom short."""
    fitting = [reading for reading in readings if len(reading.attachment) in (0, digits)] or readings
    best = max(fitting, key=lambda r: min(len(r.user), len(r.attachment or r.user)))
    flags = []
    if others := names.listed([reading.user for reading in fitting if reading.user != best.user]):
        flags.append(f"The file's name gives the Canvas id {best.user}, but could also give {others}.")
    prefix = upload_prefix(best.name, best.user, best.attachment)
    if best.anonymous and prefix:
        prefix = f"anon_{best.user}_{best.attachment}"
    student = Student(best.user, best.name, late=best.late, flags=flags, upload_prefix=prefix)
    return Claim(f"{best.user} {best.name}", student, item, best.file, int(best.attachment or 0))


def _as_attempts(uploads: list[Claim]) -> list[Claim]:
    """Makes one student's uploads attempts. A second upload of a file starts one; other files carry on."""
    attempts: list[list[Claim]] = []
    current: dict[tuple[str, str], Claim] = {}
    fresh: set[tuple[str, str]] = set()  # the files that were uploaded in the current attempt
    for position, claim in enumerate(uploads):
        kind = names.kind(claim.name)
        key = (str(position) if kind == "other" else names.plain(claim.name), kind)
        if older := current.get(key):
            note = f"{older.name} was set aside, as {claim.name} was uploaded after it."
            claim = replace(claim, student=replace(claim.student, notes=[note]))
        if key in fresh:
            attempts.append(list(current.values()))
            fresh.clear()
        current[key] = claim
        fresh.add(key)
    attempts.append(list(current.values()))
    numbered = []
    for attempt in attempts:
        last = max(attempt, key=lambda claim: claim.number)
        for claim in attempt:
            student = replace(claim.student, upload_prefix=last.student.upload_prefix)
            numbered.append(replace(claim, student=student, number=last.number))
    return numbered
