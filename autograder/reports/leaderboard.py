"""The open tasks' measures, ranked under aliases, and in Gradescope's format."""

import hashlib
import hmac
from dataclasses import dataclass
from typing import Any

from ..checkkit.protocol.rules import Measure
from ..course import Assignment
from ..policy.results import Result
from ..text import csv_bytes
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
    """Tells a student their alias, if they are on a board."""
    if all(measured(result, question) is None for question in boards(assignment)):
        return []
    return [f"On the leaderboard you are {alias(assignment, submission)}."]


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


def leaderboard(
    assignment: Assignment, values: dict[str, dict[str, float]], names: dict[str, str]
) -> tuple[str, bytes]:
    """Returns a page that names nobody, and its key for staff, from each question's measure by submission."""
    measures = boards(assignment)
    aliases = {submission: alias(assignment, submission) for own in values.values() for submission in own}
    standings = {
        # In order of alias, so that ties do not betray the roster's order.
        question: rank(dict(sorted(own.items(), key=lambda item: aliases[item[0]])), measures[question])
        for question, own in values.items()
    }
    page = template("leaderboard.html").render(
        assignment=assignment, measures=measures, standings=standings, aliases=aliases
    )
    lines: list[list[str | float | None]] = [["question", "rank", "value", "alias", "student", "name"]]
    for question, board in standings.items():
        lines += [
            [question, p.rank, p.value, aliases[p.submission], p.submission, names[p.submission]]
            for p in board
        ]
    return page, csv_bytes(lines, places=6)
