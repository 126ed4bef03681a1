"""Gradescope: `submission_<id>/` folders, and `submission_metadata.yml` to say whose they are."""

from collections.abc import Iterator
from datetime import datetime, timezone, tzinfo
from itertools import takewhile
from typing import Any

import yaml
from dateutil import parser

from ...errors import CourseError
from ...submissions.files.limits import Refusal
from .claims import Claim, is_clutter
from .items import DownloadItem
from .records import Student

METADATA = "submission_metadata.yml"
_WANTED = {":submitters", ":created_at"}


def claims(items: list[DownloadItem], zone: tzinfo, reasons: dict[str, str]) -> list[Claim]:
    """Says whose each folder is. One that the metadata leaves out is flagged."""
    by_name = {item.name: item for item in items}
    if METADATA not in by_name:
        return []
    reasons[METADATA] = "Gradescope's list of submitters"
    found = []
    try:
        with by_name.pop(METADATA).open() as file:
            events = yaml.parse(file, yaml.CBaseLoader)
            top = next(event for event in events if isinstance(event, yaml.NodeEvent))
            submissions = _value(top, events, {}, 0)
        for name, submission in submissions.items():
            if students := _students(name, submission, zone):
                item = by_name.pop(name, None)
                found += [Claim(person, student, item) for person, student in students.items()]
    except (yaml.YAMLError, Refusal, StopIteration, RecursionError, AttributeError, TypeError) as error:
        place = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise CourseError(
            f"{METADATA}{place} is not as Gradescope writes it. Export the submissions again."
        ) from None
    flag = f"{METADATA} does not say whose this is."
    unlisted = [item for item in by_name.values() if item.is_folder and not is_clutter(item)]
    return found + [Claim(item.name, Student(item.name, flags=[flag]), item) for item in unlisted]


def _value(event: yaml.Event, events: Iterator[yaml.Event], anchors: dict[str, Any], depth: int) -> Any:
    """Builds a value from the stream of events, as the file also holds every result of every attempt.

    Scalars stay text, so that an id keeps its leading zeros.
    """
    value: Any
    if isinstance(event, yaml.AliasEvent):
        return anchors.get(event.anchor or "")
    if isinstance(event, yaml.ScalarEvent):
        value = "" if not event.style and event.value in ("~", "null") else event.value
    else:
        inner = takewhile(lambda following: not isinstance(following, yaml.CollectionEndEvent), events)
        value = [_value(child, events, anchors, depth + 1) for child in inner]
        if isinstance(event, yaml.MappingStartEvent):
            value = {k: v for k, v in zip(value[::2], value[1::2]) if depth != 1 or k in _WANTED}
    if anchor := getattr(event, "anchor", None):
        anchors[anchor] = value
    return value


def _students(folder: str, submission: dict[str, Any], zone: tzinfo) -> dict[str, Student]:
    submitters, created = submission.get(":submitters") or [], submission.get(":created_at")
    time = _time(created, zone)
    flags = [f"The time of the attempt, {created}, could not be read."] if created and not time else []
    students = {}
    for number, submitter in enumerate(submitters):
        sid, email, name = ((submitter.get(key) or "").strip() for key in (":sid", ":email", ":name"))
        person = email.casefold() or (f"{sid} {name}" if sid else f"{folder} {number}")
        students[person] = Student(
            id=sid or email or name or folder,
            name=name,
            submitted_at=time,
            group=folder if len(submitters) > 1 else "",
            other_ids=[email] if sid and email else [],
            flags=flags,
        )
    return students


def _time(text: Any, zone: tzinfo) -> datetime | None:
    try:
        time = parser.parse(text)
        offset = time.utcoffset()
    except (ValueError, OverflowError, TypeError):
        return None
    return time.replace(tzinfo=zone if offset is None else timezone(offset))
