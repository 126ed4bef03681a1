"""Joins those in a download with those on the roster."""

import logging
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

from ..errors import CourseError
from .downloads.records import Student
from .matching import Person, alike, clash, id_key, match, words
from .sheets.roster import Roster, RosterEntry

NOT_ON_ROSTER = "not on the roster"
log = logging.getLogger(__name__)
_GROUP_FIX = "If that is a group, give the roster a group column."


@dataclass
class Row:
    """One person, or one group's submission, that gets a row of grades."""

    id: str
    name: str
    other_ids: list[str]
    submitted: bool = True
    shares: str = ""  # the id of their group's submission
    is_group: bool = False  # the id is a group's own, and no student's
    for_group: bool = False  # the submission bears a group's name, whoever's id it has
    entry: RosterEntry | None = None  # theirs on the roster; for a group, one member's
    notes: list[str] = field(default_factory=list)
    doubts: dict[str, str] = field(default_factory=dict)  # by cause


def enrol(students: list[Student], roster: Roster | None) -> dict[str, Row]:
    """Returns everyone who gets a row, by id."""
    rows = {s.id: Row(s.id, s.name, list(s.other_ids)) for s in students}
    if roster is None:
        return rows
    members = roster.members
    matches = match([Person([s.id, *s.other_ids], s.name) for s in students], [m.person for m in members])
    owners = {students[own].id: members[listed] for own, listed in matches.pairs.items()}
    groups = _group_submissions(students, members, owners)
    if len(students) > 1 and not owners and not groups:
        raise CourseError(
            f"Nobody in {roster.name} matches a submission. The submissions have ids such as "
            f"'{students[0].id}': give a roster with those ids in a column, such as the LMS's grade sheet."
        )
    if matches.by_name:
        log.warning(
            "%s lacks the download's ids, so %d students were matched by name.",
            roster.name,
            len(matches.by_name),
        )
    strays, renamed, present = [], [], set()
    submitters: dict[str, list[str]] = defaultdict(list)  # by group, those who used their own name
    shared = set(groups.values())
    for position, student in enumerate(students):
        row, owner = rows[student.id], owners.get(student.id)
        row.for_group = student.id in shared
        if row.for_group and not (owner and groups.get(owner.group) == student.id):
            row.is_group = True  # Moodle numbers its groups, and a participant may have the same number
            row.entry = next(m for m in members if groups.get(m.group) == student.id)
        elif owner:
            if clash(row.name, owner.person.name) and not row.for_group:
                row.doubts["another name"] = (
                    f"The download has this id under another name: {row.name}. {_GROUP_FIX}"
                )
                renamed.append(row.name)
            _identify(row, owner)
            if position in matches.by_name:
                row.notes.append("Matched to the roster by name.")
            if owner.group:
                submitters[owner.group].append(row.id)
            present.add(matches.pairs[position])
        else:
            row.doubts[NOT_ON_ROSTER] = "Not on the roster, or not matched to just one person on it."
            strays.append(student)
    taken = {id_key(row.id): row for row in rows.values()}
    for member in (member for position, member in enumerate(members) if position not in present):
        own = _free_id(member.person, matches.column, taken, roster)
        partners = submitters[member.group]
        shares = groups.get(member.group) or (partners[0] if len(partners) == 1 else "")
        row = Row(own, "", [], submitted=False, shares=shares)
        rows[own] = taken[id_key(own)] = row
        _identify(row, member)
        if not shares and (doubt := _doubt(row, strays, [] if member.group else renamed, partners)):
            row.doubts["perhaps submitted"] = doubt
    return rows


def _identify(row: Row, member: RosterEntry) -> None:
    row.name = member.person.name or row.name
    row.entry = member
    ids = dict.fromkeys([*row.other_ids, *member.person.ids])
    row.other_ids = [text for text in ids if text not in ("", row.id)]


def _free_id(person: Person, column: int, taken: dict[str, Row], roster: Roster) -> str:
    """The id of someone with no submission of their own: of the download's kind, unless that is taken."""
    ids = [text for text in (person.ids[column], *person.ids) if text]
    if free := [text for text in ids if id_key(text) not in taken]:
        return free[0]
    if not taken[id_key(ids[0])].is_group:
        raise CourseError(f"{roster.name}: the id '{ids[0]}' belongs to two people. Correct one of them.")
    return next(text for number in count(2) if id_key(text := f"{ids[0]}~{number}") not in taken)


def _doubt(row: Row, strays: list[Student], renamed: list[str], partners: list[str]) -> str:
    """Says why someone with no submission may not deserve 0."""
    if partners:
        return f"Has no submission, and several in their group have one: {', '.join(partners[:5])}."
    if maybe := [student.id for student in strays if alike(row.name, student.name or student.id)]:
        return f"Has no submission, unless {' or '.join(maybe[:3])} is theirs."
    if row.entry and row.entry.submitted and row.entry.status != "draft":
        return f"Is not in the download, but the roster shows a submission on {row.entry.submitted}."
    if renamed:
        return f"Has no submission, unless they share one such as that of {renamed[0]}. {_GROUP_FIX}"
    return ""


def _group_submissions(
    students: list[Student], members: list[RosterEntry], owners: dict[str, RosterEntry]
) -> dict[str, str]:
    """The roster's groups that have one submission under the group's own name, with its id."""
    named = defaultdict(set)
    for student in students:
        named[_run_together(student.name)].add(student.id)
        if student.id not in owners:  # student 7 is not group 7
            named[_run_together(student.id)].add(student.id)
    found = {m.group: named[_run_together(m.group)] for m in members if words(m.group)}
    return {group: min(ids) for group, ids in found.items() if len(ids) == 1}


def _run_together(name: str) -> str:
    return "".join(words(name))
