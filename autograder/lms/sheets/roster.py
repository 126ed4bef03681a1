"""The people in a class list, or in an LMS's grade sheet."""

import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mode

from ...errors import CourseError
from ..matching import Person, id_key, words
from .reading import Sheet, heading, parse_sheet, read_sheet

_IDS = (
    "identifier",
    "id",
    "orgdefinedid",
    "username",
    "studentid",
    "studentnumber",
    "studentno",
    "sid",
    "idnumber",
    "canvasuserid",
    "userid",
    "sisuserid",
    "sisloginid",
    "integrationid",
    "loginid",
    "login",
    "netid",
    "displayid",
    "email",
    "emailaddress",
)
_NAMES = ("name", "fullname", "studentname")
_FIRST = ("firstname", "givenname", "first")
_LAST = ("lastname", "surname", "familyname", "last")
_GROUPS = ("group", "groupname", "team")
_TITLES = {"student", *_IDS, *_NAMES, *_FIRST, *_LAST, *_GROUPS}
SUMMARIES = {"pointspossible", "total", "totals", "grandtotal", "sum", "average", "mean", "median", "count"}
WANTED = "a column such as id, username or email"


@dataclass(frozen=True)
class RosterEntry:
    """One person on the roster."""

    person: Person
    group: str
    submitted: str  # when, as Moodle's worksheet says it; its download does not
    due: str = ""  # their own due date, from `canvas pull` or Moodle's worksheet
    status: str = ""  # "draft" or "excused"


@dataclass(frozen=True)
class Roster:
    """A class list, as it was read."""

    name: str  # of its file, for messages
    members: list[RosterEntry]
    due: str = ""  # the class's due date, if Moodle's worksheet gives it


def is_title(title: str) -> bool:
    """Whether a column of that title says who someone is."""
    return heading(title) in _TITLES


def read_roster(path: Path, data: bytes | None = None) -> Roster:
    """Lists each real student once, however many sections they are in. `data` stands for the file's bytes."""
    sheet = read_sheet(path, is_title, WANTED) if data is None else parse_sheet(path, data, is_title, WANTED)
    group = sheet.column(*_GROUPS)
    submitted = sheet.column("lastmodifiedsubmission")
    due, status = sheet.column("due"), sheet.column("status")
    dates = {
        line: _cell(sheet, line, sheet.column("duedate")) for line in sheet.rows if submitted is not None
    }
    usual = mode(dates.values()) if dates else ""  # Moodle gives everybody's, once anybody has their own
    spellings: dict[str, str] = {}  # the first of each group's name
    members: dict[str, RosterEntry] = {}
    for line, person in people(sheet).items():
        if is_test_student(sheet, line, person):
            continue
        if not any(person.ids):
            raise sheet.error(line, f"'{person.name}' has no id. Give one, or delete the row.")
        first = next(filter(None, person.ids))
        label = person.name or first
        team = _cell(sheet, line, group)
        state = _cell(sheet, line, status)
        extension = re.search(r"(?i)extension granted until:?\s*(.+?)\s*(?: - |$)", state)
        own_date = "" if dates.get(line, usual) == usual else dates[line]
        is_draft = submitted is not None and state.casefold().startswith("draft")
        member = RosterEntry(
            person,
            group=spellings.setdefault(_group_key(team), team),
            submitted=_cell(sheet, line, submitted),
            due=extension[1] if extension else own_date or _cell(sheet, line, due),
            status="draft" if is_draft else "excused" if state.casefold() == "excused" else "",
        )
        key = f"{person.ids.index(first)} {id_key(first)}"
        earlier = members.setdefault(key, member)
        if earlier.person != person:
            raise sheet.error(line, f"'{label}' has the same id as '{earlier.person.name or first}' above.")
        if member.group and earlier.group not in ("", member.group):
            raise sheet.error(line, f"'{label}' is in '{member.group}', but in '{earlier.group}' above.")
        if not earlier.group:
            members[key] = replace(earlier, group=member.group)
    if not members:
        raise CourseError(f"{path} lists no students.")
    return Roster(str(path), list(members.values()), usual)


def _group_key(name: str) -> str:
    """Returns what is common to the ways of typing one group's name."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def is_test_student(sheet: Sheet, line: int, person: Person) -> bool:
    """Whether the row is the account that an LMS makes for staff to see the course as a student."""
    name = words(person.name)
    if any(id.casefold().endswith("_previewuser") for id in person.ids):  # Blackboard
        return True
    if sorted(name) == ["zzdemo", "zzstudent"]:  # Brightspace
        return True
    if sheet.column("section", "sisloginid") is None or _cell(sheet, line, sheet.column("sisuserid")):
        return False  # not Canvas, or somebody whom the registrar knows
    return sorted(name) == ["student", "test"] or bool(
        re.fullmatch(r"[0-9a-f]{40}", _cell(sheet, line, sheet.column("sisloginid")))  # in any language
    )


def people(sheet: Sheet) -> dict[int, Person]:
    """Reads each row's person, by line. `student` holds the name in Canvas, and the id in grades.csv."""
    ids = [column for title in _IDS if (column := sheet.column(title)) is not None]
    first = sheet.column(*_FIRST)
    last = sheet.column(*_LAST)
    student = sheet.column("student")
    names = [first, last] if None not in (first, last) else [sheet.column(*_NAMES)]
    if student is not None:
        spaced = any(" " in cells[student].strip() for cells in sheet.rows.values())
        if ids and names == [None] and (spaced or sheet.column("id") is not None):
            names = [student]
        else:
            ids.insert(0, student)
    if not ids:
        raise CourseError(f"{sheet.path} has no ids. It needs {WANTED}.")
    found = {}
    for line, cells in sheet.rows.items():
        name = " ".join(" ".join(cells[column] for column in names if column is not None).split())
        person = Person([_id(sheet, line, column) for column in ids], unicodedata.normalize("NFC", name))
        labels = [heading(text) for text in (name, *person.ids) if text]
        is_summary = len(labels) == 1 and labels[0] in SUMMARIES and (name or line == max(sheet.rows))
        if any(labels) and not is_summary:
            found[line] = person
    return found


def _cell(sheet: Sheet, line: int, column: int | None) -> str:
    """Nothing for a cell with no letter or digit, such as the dash that stands for none."""
    text = "" if column is None else sheet.rows[line][column].strip()
    return text if heading(text) else ""


def _id(sheet: Sheet, line: int, column: int) -> str:
    text = _cell(sheet, line, column).lstrip("#'")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", text):
        raise sheet.error(line, f"a spreadsheet has rounded an id to {text}. Format the column as text.")
    if heading(sheet.header[column]) == "identifier":  # Moodle's "Participant 7", in the site's language
        return re.sub(r"^(\D+ |\D{8,})(?=\d+$)", "", text)
    return re.sub(r"^(\d+)\.0$", r"\1", text)  # as pandas writes a column of whole numbers with a gap
