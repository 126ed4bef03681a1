"""The class: those in the download, joined with those on the roster."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from ..errors import CourseError
from ..lms.downloads.records import Student
from ..lms.matching import Person, alike, clash, id_key, match, words
from ..lms.sheets.roster import RosterEntry, read_roster

_GROUP_FIX = "If that is a group, give the roster a group column."


@dataclass
class Enrolment:
    """One person, or one group's submission, that gets a row."""

    id: str
    name: str
    other_ids: list[str]
    submitted: bool = True
    shares: str = ""  # the id of their group's submission
    doubtful: bool = False  # they seem to have submitted nothing, but may have
    is_group: bool = False  # the id is a group's own or a misnamed submission's, and no student's
    for_group: bool = False  # the submission bears a group's name, whoever's id it has
    stray: bool = False  # the submission matches nobody on the roster
    group: str = ""  # as the roster names it
    roster_time: str = ""  # when the roster says that they submitted
    roster_due: str = ""  # their own due date, if the roster gives one
    notes: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)


def enrol(students: list[Student], roster: Path | None, warnings: list[str]) -> dict[str, Enrolment]:
    """Returns everyone who gets a row, by id. It adds to `warnings`."""
    seats = {s.id: Enrolment(s.id, s.name, list(s.other_ids)) for s in students}
    if roster is None:
        return seats
    members = read_roster(roster)
    matches = match([Person([s.id, *s.other_ids], s.name) for s in students], [m.person for m in members])
    owners = {students[own].id: members[listed] for own, listed in matches.pairs.items()}
    groups = _group_submissions(students, members, owners)
    if len(students) > 1 and not owners and not groups:
        raise CourseError(
            f"Nobody in {roster} matches a submission. The submissions have ids such as '{students[0].id}': "
            "give a roster with those ids in a column, such as the LMS's own grade sheet."
        )
    if matches.by_name:
        warnings.append(
            f"{roster} lacks the download's ids, so {len(matches.by_name)} students were matched by name."
        )
    strays, renamed, present = [], [], set()
    submitters: dict[str, list[str]] = defaultdict(list)  # by group, those who used their own name
    shared = set(groups.values())
    for position, student in enumerate(students):
        seat, owner = seats[student.id], owners.get(student.id)
        seat.for_group = student.id in shared
        if seat.for_group and not (owner and groups.get(owner.group) == student.id):
            seat.is_group = True  # Moodle numbers its groups, and a participant may have the same number
            member = next(m for m in members if groups.get(m.group) == student.id)
            seat.roster_time, seat.group = member.submitted, member.group
        elif owner:
            if clash(seat.name, owner.person.name) and not seat.for_group:
                seat.attention.append(
                    f"The download has this id under another name: {seat.name}. {_GROUP_FIX}"
                )
                renamed.append(seat.name)
            _identify(seat, owner)
            if position in matches.by_name:
                seat.notes.append("Matched to the roster by name.")
            if owner.group:
                submitters[owner.group].append(seat.id)
            present.add(matches.pairs[position])
        else:
            seat.attention.append("Not on the roster, or not matched to just one person on it.")
            seat.stray = True
            strays.append(student)
    taken = {id_key(seat.id): seat for seat in seats.values()}
    for member in (member for position, member in enumerate(members) if position not in present):
        own = _free_id(member.person, matches.column, taken, roster)
        partners = submitters[member.group]
        shares = groups.get(member.group) or (partners[0] if len(partners) == 1 else "")
        seat = Enrolment(own, "", [], submitted=False, shares=shares)
        seats[own] = taken[id_key(own)] = seat
        _identify(seat, member)
        if not shares and (doubt := _doubt(seat, strays, [] if member.group else renamed, partners)):
            seat.doubtful = True
            seat.attention.append(doubt)
    return seats


def give_submission(seats: dict[str, Enrolment], student: str, submission: str) -> None:
    """Applies staff's word that a student's work is the submission with another id."""
    seat, holder = seats.get(student), seats.get(submission)
    if seat is None or holder is None or seat is holder or not holder.submitted or holder.shares:
        return
    for partner in seats.values():
        if partner.shares == student:
            partner.shares = submission
    seat.shares, seat.doubtful, seat.attention = submission, False, []
    if holder.stray:
        holder.is_group, holder.attention = True, []


def _identify(seat: Enrolment, member: RosterEntry) -> None:
    seat.name = member.person.name or seat.name
    seat.roster_time = member.submitted
    seat.roster_due = member.due
    seat.group = member.group
    ids = dict.fromkeys([*seat.other_ids, *member.person.ids])
    seat.other_ids = [text for text in ids if text not in ("", seat.id)]


def _free_id(person: Person, column: int, taken: dict[str, Enrolment], roster: Path) -> str:
    """The id of someone with no submission of their own: of the download's kind, unless that is taken."""
    ids = [text for text in (person.ids[column], *person.ids) if text]
    if free := [text for text in ids if id_key(text) not in taken]:
        return free[0]
    if not taken[id_key(ids[0])].is_group:
        raise CourseError(f"{roster}: the id '{ids[0]}' belongs to two people. Correct one of them.")
    return next(text for number in count(2) if id_key(text := f"{ids[0]}~{number}") not in taken)


def _doubt(seat: Enrolment, strays: list[Student], renamed: list[str], partners: list[str]) -> str:
    """Says why someone with no submission may not deserve 0."""
    if partners:
        return f"Has no submission, and several in their group have one: {', '.join(partners[:5])}."
    if maybe := [student.id for student in strays if alike(seat.name, student.name or student.id)]:
        return f"Has no submission, unless {' or '.join(maybe[:3])} is theirs."
    if seat.roster_time:
        return f"Is not in the download, but the roster shows a submission on {seat.roster_time}."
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
