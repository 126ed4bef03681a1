"""Makes an assignment's rows from those who have handed in and the roster."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, tzinfo

from ..db import models, rows
from ..errors import CourseError
from ..lms.downloads.records import Student
from ..lms.enrolment import NOT_ON_ROSTER, Row, enrol
from ..lms.matching import Person, match
from ..lms.sheets.cells import parse_datetime
from ..lms.sheets.roster import Roster, RosterEntry
from ..text import digest
from .gradebook import Gradebook
from .identity import link_people

SITE = "site"  # the source of an attempt that was handed in there
_FIELDS = [field.attname for field in models.Submitter._meta.concrete_fields]


def kept_roster(book: Gradebook) -> Roster | None:
    """Returns the roster that was last named for an assignment, as it was then."""
    book.term.database.activate()
    last = models.Import.objects.filter(assignment=book.row, kind="roster").order_by("id").last()
    return rows.adapter(Roster).validate_python(last.content) if last else None


def update_class(book: Gradebook, arrived: Iterable[Student], roster: Roster | None) -> None:
    """Gives a row to everyone who has handed in, before or now, and to everyone on the roster."""
    term = book.term
    with term.writing(book, people=True) as revision:
        kept = kept_roster(book)
        if roster and roster != kept:
            content = rows.adapter(Roster).dump_python(roster, mode="json")
            models.Import.objects.create(
                assignment=book.row, kind="roster", name=roster.name, digest=digest(content), content=content
            )
        stored = {row.key: row for row in models.Submitter.objects.filter(assignment=book.row)}
        before = {row.pk: _values(row) for row in stored.values()}
        students = _students(book, stored, arrived)
        on_site = [row for row in stored.values() if row.on_site and row.listed]
        wanted = enrol(list(students.values()), roster or kept or _as_roster(on_site))
        _keep_site_rows(stored, wanted, on_site)
        for id, row in wanted.items():
            # Someone who was listed under another of their ids keeps that row, and what was decided on it.
            former = (old for old in row.other_ids if old in stored and old not in wanted)
            if id not in stored and (old := next(former, None)):
                stored[id] = stored.pop(old)
            _fill(
                stored.setdefault(id, models.Submitter(assignment=book.row)),
                row,
                book.assignment.course.config.timezone,
            )
            if id in students:
                stored[id].download_name, stored[id].download_ids = students[id].name, students[id].other_ids
        for id in stored.keys() - wanted.keys():
            stored[id].listed &= stored[id].on_site
        unlisted = [row.pk for row in stored.values() if not row.listed]
        models.Submitter.objects.filter(pk__in=unlisted, listed=True).update(listed=False)
        news = [
            row
            for row in stored.values()
            if row.listed
            and (not row.pk or _values(row) != before[row.pk] or not (row.enrolment_id or row.is_group))
        ]
        others = link_people(
            models.Assignment.objects.get(pk=book.row.pk), sorted(news, key=lambda row: row.key), revision
        )
        models.Assignment.objects.filter(pk__in=others).update(revision=revision)
        _save(stored, wanted, before, revision)


def _as_people(found: list[models.Submitter]) -> list[Person]:
    """Returns people with a column for each of their ids, as a sheet has."""
    ids = [[row.key, *row.other_ids] for row in found]
    width = max(map(len, ids))
    return [Person(own + [""] * (width - len(own)), row.name) for own, row in zip(ids, found)]


def _as_roster(on_site: list[models.Submitter]) -> Roster | None:
    if not on_site:
        return None
    return Roster("the site's class list", [RosterEntry(person, "", "") for person in _as_people(on_site)])


def _keep_site_rows(
    stored: dict[str, models.Submitter], wanted: dict[str, Row], on_site: list[models.Submitter]
) -> None:
    """Gives the site's rows the ids that a download or roster has for the same students."""
    if not on_site:
        return
    listed = [row for row in wanted.values() if not row.is_group and NOT_ON_ROSTER not in row.doubts]
    pairs = match([Person([row.id, *row.other_ids], row.name) for row in listed], _as_people(on_site)).pairs
    attempts = models.Attempt.objects.filter(submitter__assignment=on_site[0].assignment_id, source=SITE)
    with_work = set(attempts.values_list("submitter_id", flat=True))
    same = [(listed[one], on_site[other]) for one, other in pairs.items()]
    handed_in = defaultdict(list)  # by the roster's group
    for row, own in same:
        if own.pk in with_work and row.entry and row.entry.group:
            handed_in[row.entry.group].append(row.id)
    for row, own in same:
        if row.id not in stored and own.key not in wanted:
            stored[row.id] = stored.pop(own.key)
        ids = dict.fromkeys([*row.other_ids, own.key, *own.other_ids])
        row.other_ids = [id for id in ids if id != row.id]
        if own.pk in with_work:
            row.shares = ""
        if own.pk in with_work or own.group_code:
            row.doubts.pop("perhaps submitted", None)
        elif row.entry and not (row.submitted or row.shares) and (partners := handed_in[row.entry.group]):
            row.shares = partners[0] if len(partners) == 1 else ""
            if not row.shares:
                row.doubts["perhaps submitted"] = "Has no submission, and several in their group have one."
        if own.group_code and own.shares_id and row.submitted:
            row.doubts["perhaps submitted"] = (
                "Is in a group on the site, and has work of their own in the download. Dismiss this for "
                "their own to count."
            )


def _students(
    book: Gradebook, stored: dict[str, models.Submitter], arrived: Iterable[Student]
) -> dict[str, Student]:
    """Returns all who have handed something in, as the downloads describe them."""
    students = {
        id: Student(id, row.download_name, other_ids=row.download_ids)
        for id, row in stored.items()
        if row.submitted
    }
    for student in arrived:
        known = students.get(student.id, student)
        other_ids = list(dict.fromkeys(known.other_ids + student.other_ids))
        students[student.id] = Student(student.id, known.name or student.name, other_ids=other_ids)
    if len({id.casefold() for id in students}) < len(students):
        raise CourseError(f"An id in the download differs only in case from one in {book.out}. Rename one.")
    return dict(sorted(students.items()))


def _fill(stored: models.Submitter, row: Row, zone: tzinfo) -> None:
    stored.key, stored.listed, stored.name, stored.other_ids = row.id, True, row.name, row.other_ids
    stored.submitted, stored.is_group, stored.for_group = row.submitted, row.is_group, row.for_group
    stored.notes, stored.doubts = row.notes, dict(row.doubts)
    entry = row.entry
    stored.group = entry.group if entry else ""
    stored.lms_status = entry.status if entry and not (row.is_group and entry.status == "excused") else ""

    def read(text: str, what: str) -> datetime | None:
        try:
            return parse_datetime(text, zone, needs_time=what == "time") if text else None
        except ValueError:
            stored.doubts["lateness"] = f"The roster's {what}, {text}, could not be read."
            return None

    stored.lms_time = read(entry.submitted, "time") if entry else None
    stored.lms_due = read(entry.due, "due date") if entry else None


def _values(row: models.Submitter) -> list[object]:
    return [getattr(row, name) for name in _FIELDS]


def _save(
    stored: dict[str, models.Submitter],
    wanted: dict[str, Row],
    before: dict[int, list[object]],
    revision: int,
) -> None:
    new = [row for row in stored.values() if not row.pk]
    for row in new:
        row.revision = revision
    for row in stored.values():
        if row.pk and _values(row) != before[row.pk]:
            row.revision = revision
            row.save()
    models.Submitter.objects.bulk_create(new)
    for id, row in stored.items():
        shares = stored[wanted[id].shares].pk if id in wanted and wanted[id].shares else None
        if row.group_code and not row.submitted and not shares:
            continue  # their group on the site stands
        if shares != row.shares_id:
            models.Submitter.objects.filter(pk=row.pk).update(shares=shares, revision=revision)
