"""Canvas: `<name>[_LATE]_<user id>_<attachment id>_<file>`."""

import re
from dataclasses import dataclass, replace
from statistics import median_low

from ..files import names
from ..files.items import DownloadItem
from ..records import Student
from .claims import Claim

_ANONYMOUS = re.compile(r"(LATE_)?anon_([A-Za-z0-9]+)_(?:(\d{1,20})_(.+)|((?:text|link)\.html))", re.DOTALL)
_IDS = re.compile(r"(?=_(\d{1,20})_(?:(\d{1,20})_(.+)|((?:text|link)\.html)$))", re.DOTALL)
_NAME = re.compile(r"([^A-Z .]*?)(_LATE|_late)?")


@dataclass(frozen=True)
class _Reading:
    name: str
    late: bool
    user: str
    attachment: str
    file: str


def claims(items: list[DownloadItem]) -> list[Claim]:
    options = [(item, readings) for item in items if (readings := _readings(item))]
    sure = [len(r[0].attachment) for _, r in options if len(r) == 1 and r[0].attachment]
    digits = median_low(sure) if sure else 0
    chosen = [(item, *_likeliest(readings, digits)) for item, readings in options]
    if 2 * len({r.user for _, r, _ in chosen}) <= len({r.name for _, r, _ in chosen}):
        return []  # names such as ann_2024_01_hw.py and bob_2024_01_hw.py hold a date, not ids
    uploads: dict[str, list[Claim]] = {}
    for item, reading, flags in sorted(chosen, key=lambda choice: int(choice[1].attachment or 0)):
        person = f"{reading.user} {reading.name}"
        student = Student(reading.user, reading.name, late=reading.late, flags=flags)
        uploads.setdefault(person, []).append(Claim(person, student, item, reading.file))
    return [claim for own in uploads.values() for claim in _as_attempts(own)]


def _as_attempts(uploads: list[Claim]) -> list[Claim]:
    """Numbers one student's attempts. A second upload of a file starts one, and the other files carry on."""
    earlier: list[Claim] = []
    current: dict[tuple[str, str], Claim] = {}
    fresh: set[tuple[str, str]] = set()  # the files that were uploaded in the current attempt
    number = 0
    for position, claim in enumerate(uploads):
        kind = names.kind(claim.name)
        key = (str(position) if kind == "other" else names.plain(claim.name), kind)
        if older := current.get(key):
            flag = f"{older.name} was set aside, as {claim.name} was uploaded after it."
            claim = replace(claim, student=replace(claim.student, flags=[*claim.student.flags, flag]))
        if key in fresh:
            earlier += [replace(kept, number=number) for kept in current.values()]
            number += 1
            fresh.clear()
        current[key] = claim
        fresh.add(key)
    return earlier + [replace(claim, number=number) for claim in current.values()]


def _readings(item: DownloadItem) -> list[_Reading]:
    """Numbers in the student's or the file's name can give more than one."""
    if match := _ANONYMOUS.fullmatch(item.name):
        return [_Reading("", bool(match[1]), match[2], match[3] or "", match[4] or match[5])]
    readings = []
    for ids in _IDS.finditer(item.name):
        if head := _NAME.fullmatch(item.name[: ids.start()]):
            readings.append(_Reading(head[1], bool(head[2]), ids[1], ids[2] or "", ids[3] or ids[4]))
    return [reading for reading in readings if reading.late][:1] or readings


def _likeliest(readings: list[_Reading], digits: int) -> tuple[_Reading, list[str]]:
    """One assignment's attachment ids are about as long as each other, and ids are seldom short."""
    fitting = [reading for reading in readings if len(reading.attachment) in (0, digits)] or readings
    best = max(fitting, key=lambda r: min(len(r.user), len(r.attachment or r.user)))
    others = names.listed([reading.user for reading in fitting if reading.user != best.user])
    return best, [f"The file's name gives the Canvas id {best.user}, but could also give {others}."] * bool(
        others
    )
