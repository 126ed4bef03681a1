"""The class: those in the download, joined with those on the roster."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import CourseError
from ..intake.records import Student
from .matching import Person, alike, clash, id_key, match, words
from .roster import Member, read_roster


@dataclass
class Seat:
    """One person who gets a row."""

    id: str
    name: str
    other_ids: list[str]
    submitted: bool = True
    shares: str = ""  # the id of their group's submission
    doubtful: bool = False  # a submission that matches nobody may be theirs
    notes: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)


def enrol(students: list[Student], roster: Path | None, warnings: list[str]) -> dict[str, Seat]:
    seats = {s.id: Seat(s.id, s.name, list(s.other_ids)) for s in students}
    if roster is None:
        return seats
    members = read_roster(roster)
    matches = match([Person([s.id, *s.other_ids], s.name) for s in students], [m.person for m in members])
    groups = _group_submissions(students, members)
    if len(students) > 1 and not matches.pairs and not groups:
        raise CourseError(
            f"Nobody in {roster} matches a submission. The submissions have ids such as '{students[0].id}': "
            "give a roster with those ids in a column, such as the LMS's own grade sheet."
        )
    if matches.by_name:
        warnings.append(
            f"{roster} lacks the download's ids, so {len(matches.by_name)} students were matched by name."
        )
    strays = []
    for position, student in enumerate(students):
        seat = seats[student.id]
        if position in matches.pairs:
            _identify(seat, members[matches.pairs[position]].person, student.id in groups.values())
            seat.notes += ["Matched to the roster by name."] * (position in matches.by_name)
        elif student.id not in groups.values():
            seat.attention.append("Not on the roster, or not matched to just one person on it.")
            strays.append(student)
    present, used = set(matches.pairs.values()), {id_key(name) for name in seats}
    for member in (member for position, member in enumerate(members) if position not in present):
        ids = [text for text in (member.person.ids[matches.column], *member.person.ids) if text]
        own = next((text for text in ids if id_key(text) not in used), None)
        if own is None:
            raise CourseError(f"{roster}: the id '{ids[0]}' belongs to two people. Correct one of them.")
        used.add(id_key(own))
        seat = seats[own] = Seat(own, "", [], submitted=False, shares=groups.get(member.group, ""))
        _identify(seat, member.person)
        if not seat.shares and (maybe := [s.id for s in strays if alike(seat.name, s.name or s.id)]):
            seat.doubtful = True
            seat.attention.append(f"Has no submission, unless {' or '.join(maybe[:3])} is theirs.")
    return seats


def _identify(seat: Seat, person: Person, group: bool = False) -> None:
    if clash(seat.name, person.name) and not group:
        seat.attention.append(f"The download has this id under another name: {seat.name}.")
    seat.name = person.name or seat.name
    seat.other_ids = [
        text for text in dict.fromkeys([*seat.other_ids, *person.ids]) if text not in ("", seat.id)
    ]


def _group_submissions(students: list[Student], members: list[Member]) -> dict[str, str]:
    """The roster's groups that have one submission under the group's own name, with its id."""
    named = defaultdict(set)
    for student in students:
        for name in filter(None, (student.id, student.name)):
            named["".join(words(name))].add(student.id)
    found = {m.group: named["".join(words(m.group))] for m in members if words(m.group)}
    return {group: min(ids) for group, ids in found.items() if len(ids) == 1}
