"""The ledger in words, for `mlcourse log`, and the kept files under their own names."""

from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime, tzinfo
from pathlib import Path

from ..files import write_atomic
from ..lms.sheets.cells import decimal
from ..policy.decisions import Decision, RubricItem
from ..store.attempts import Attempt
from ..store.folder import folder_name
from .book import Gradebook

_LONGEST_VALUE = 200


def attempt_lines(book: Gradebook, student: str) -> Iterator[str]:
    """Yields a line for each of a student's attempts, oldest first."""
    case, zone = book.case(student), book.assignment.course.config.timezone
    for attempt in case.attempts:
        time = attempt.student.submitted_at
        when = (
            f"handed in {_time(time, zone)}"
            if time
            else f"no time, first seen {_time(attempt.kept_at, zone)}"
        )
        counts = " (counts)" if attempt is case.counted else ""
        yield f"Attempt {attempt.number}{counts}: {when}: {_short(', '.join(attempt.files)) or 'no files'}"


def decision_line(decision: Decision, zone: tzinfo) -> str:
    """Says what was decided, of which attempt, by whom, when and why."""
    if ruling := decision.ruling:
        given = [
            item.name for item in fields(ruling) if getattr(ruling, item.name) not in (item.default, [], {})
        ]
        what = ", ".join(f"{name} {_value(getattr(ruling, name), zone)}" for name in given)
    else:
        what = f"{decision.key} withdrawn".strip()
    parts = [
        f"{decision.id}. {_time(decision.at, zone)}, by {decision.by}:",
        f"{decision.student or 'the class'},",
    ]
    if decision.attempt:
        parts.append(f"attempt {decision.attempt},")
    parts.append(f"{decision.kind}: {what}." if what else f"{decision.kind}.")
    if decision.undoes:
        parts.append(f"Undoes {decision.undoes}.")
    if decision.sheet:
        parts.append(f"From {Path(decision.sheet).name}.")
    if decision.why:
        parts.append(f"Reason: {decision.why}")
    return " ".join(parts)


def save_files(book: Gradebook, student: str, attempt: Attempt, folder: Path) -> None:
    """Writes an attempt's files below `folder`. A name that is not safe on every system is changed."""
    top = folder / folder_name(student) / f"attempt-{attempt.number}"
    for path in attempt.files:
        write_atomic(top.joinpath(*map(folder_name, path.split("/"))), book.store.vault.read(attempt, path))


def _value(value: object, zone: tzinfo) -> str:
    match value:
        case datetime():
            return _time(value, zone)
        case bool():
            return "yes" if value else "no"
        case float():
            return decimal(value)
        case RubricItem():
            return f"{value.id} ({value.marks:+g}) {_short(value.text)}"
        case list():
            return f"[{'; '.join(_value(item, zone) for item in value)}]"
        case dict():
            return _short(f"[{'; '.join(f'{key}: {_value(item, zone)}' for key, item in value.items())}]")
    return _short(str(value))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def _time(time: datetime, zone: tzinfo) -> str:
    return f"{time.astimezone(zone):%Y-%m-%d %H:%M}"
