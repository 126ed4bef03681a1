"""The open tasks' measures, ranked under aliases, and in Gradescope's format."""

import csv
import hashlib
import hmac
import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..checkkit.protocol.rules import Measure
from ..course import Assignment
from ..errors import CourseError
from ..files import write_atomic
from ..gradebook import Grade
from ..gradebook.grades import escape_csv_formula
from ..policy.results import Result
from ..store.folder import Store
from .templating import template

_COLOURS = "amber azure bronze coral crimson golden indigo ivory jade lilac olive russet silver teal"
_BIRDS = "avocet crane curlew egret finch heron ibis kestrel lark merlin osprey plover robin swift tern wren"


@dataclass(frozen=True)
class Placing:
    """One submission's place on one board. Equal values share a rank."""

    rank: int
    submission: str
    value: float


def boards(assignment: Assignment) -> dict[str, Measure]:
    """Gives the measure of each graded question that has a leaderboard."""
    measures = {name: assignment.rules.questions[name].measure for name in assignment.questions}
    return {name: measure for name, measure in measures.items() if measure and measure.leaderboard}


def measured(result: Result, question: str) -> float | None:
    """Gives a question's measure, or None if the code did not get as far as one."""
    checks = result.questions[question].outcome.checks if question in result.questions else []
    return next((outcome.measured for outcome in checks if outcome.measured is not None), None)


def alias(assignment: Assignment, submission: str) -> str:
    """Makes up a name that only the holder of the seed can trace. It differs between assignments."""
    message = f"alias\n{assignment.id}\n{submission}".encode(errors="replace")
    number = int.from_bytes(hmac.digest(assignment.course.seed.encode(), message, hashlib.sha256))
    words = []
    for choices in (_COLOURS.split(), _BIRDS.split()):
        number, index = divmod(number, len(choices))
        words.append(choices[index])
    return f"{'-'.join(words)}-{number % 10**6:06}"


def alias_remarks(assignment: Assignment, submission: str, result: Result) -> list[str]:
    """Tells a student their alias, if they are on a board and the seed is at hand."""
    if all(measured(result, question) is None for question in boards(assignment)):
        return []
    try:
        return [f"On the leaderboard you are {alias(assignment, submission)}."]
    except CourseError:
        return []


def gradescope_leaderboard(assignment: Assignment, result: Result) -> dict[str, Any]:
    """Gives the key `leaderboard` of `results.json`, or nothing if there is no measure to rank."""
    entries = []
    for question, measure in boards(assignment).items():
        if (value := measured(result, question)) is not None:
            order = "desc" if measure.target > measure.baseline else "asc"
            entries.append({"name": f"{question}: {measure.name}", "value": round(value, 6), "order": order})
    return {"leaderboard": entries} if entries else {}


def rank(values: dict[str, float], measure: Measure) -> list[Placing]:
    """Orders submissions from best to worst."""
    standings: list[Placing] = []
    ordered = sorted(values.items(), key=lambda item: item[1], reverse=measure.target > measure.baseline)
    for position, (submission, value) in enumerate(ordered, 1):
        is_tied = bool(standings) and standings[-1].value == value
        standings.append(Placing(standings[-1].rank if is_tied else position, submission, value))
    return standings


def write_leaderboard(assignment: Assignment, store: Store, grades: Iterable[Grade]) -> list[str]:
    """Writes `leaderboard.html`, which names nobody, and `staff/leaderboard.csv`. Returns warnings."""
    page, key = store.root / "leaderboard.html", store.root / "staff" / "leaderboard.csv"
    if not (measures := boards(assignment)):
        page.unlink(missing_ok=True)
        key.unlink(missing_ok=True)
        return []
    names = {g.submission: g.name for g in grades if g.submission == g.student and g.raw_score is not None}
    try:
        aliases = {submission: alias(assignment, submission) for submission in names}
    except CourseError as error:
        return [f"The leaderboard was not brought up to date. {error}"]
    values: dict[str, dict[str, float]] = {question: {} for question in measures}
    for submission in sorted(names, key=aliases.__getitem__):  # so that ties do not betray the roster's order
        record = store.record(submission)
        for question in measures:
            if record and (value := measured(record.result, question)) is not None:
                values[question][submission] = round(value, 6)
    standings = {question: rank(values[question], measure) for question, measure in measures.items()}
    html = template("leaderboard.html").render(
        assignment=assignment, measures=measures, standings=standings, aliases=aliases
    )
    write_atomic(page, html)
    _write_key(key, standings, aliases, names)
    return []


def _write_key(
    path: Path, standings: dict[str, list[Placing]], aliases: dict[str, str], names: dict[str, str]
) -> None:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(["question", "rank", "value", "alias", "student", "name"])
    for question, board in standings.items():
        for one in board:
            who = [
                aliases[one.submission],
                escape_csv_formula(one.submission),
                escape_csv_formula(names[one.submission]),
            ]
            writer.writerow([question, one.rank, one.value, *who])
    write_atomic(path, text.getvalue().encode("utf-8-sig", "replace"))
