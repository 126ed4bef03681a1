"""Fills in the grade sheet that was downloaded from an LMS."""

import csv
import io
import logging
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import CourseError
from ...text import decimal, label, some
from ..grades import EXCUSED, HELD, SOMEBODY_ELSES, Outgoing, OutgoingGrade
from ..matching import Person, clash, match
from .cells import is_blank, is_number
from .layouts import DOWNLOADS, Target, find_target, grade_name, points_possible, without_thousands
from .reading import Sheet, heading, read_sheet
from .roster import is_test_student, is_title, people

_CANVAS_KEEPS = {
    "student",
    "lastname",
    "firstname",
    "id",
    "sisuserid",
    "sisloginid",
    "integrationid",
    "rootaccount",
    "section",
}
_NO_GRADE = re.compile(r"|na|needsgrading.*|inprogress.*")  # as headings: what an LMS shows for none
_MOODLE_AGAIN = (
    "Moodle skips a row whose grade has changed since its worksheet was downloaded. If you have uploaded "
    "grades since you downloaded this one, download it again and export again, for"
)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Exported:
    """What an export filled in, and what staff should know."""

    filled: int
    column: str
    maximum: float
    unmatched_in_sheet: list[str]
    unmatched_in_grades: list[str]
    data: bytes  # the sheet to import
    written: dict[str, str]  # each value that was filled in, by student
    found: dict[str, str]  # each value of ours that the LMS was seen to hold


@dataclass(frozen=True)
class _Listed:
    """One person in the LMS's sheet."""

    person: Person
    lines: list[int]
    is_test: bool


def export(
    lms: str, outgoing: Outgoing, sheet: Path, column: str | None = None, overwrite: tuple[str, ...] = ()
) -> Exported:
    """Fills one column of `sheet` with the grades. It logs each kind of cell that it leaves alone."""
    table = _read(lms, sheet, column)
    if not table.rows:
        raise CourseError(f"{sheet} lists no students.")
    identified = _with_identifier(table) if lms == "moodle" else table
    where = find_target(lms, identified, outgoing, column)
    forced, grades, listed = outgoing.named(overwrite), outgoing.grades, _listed(identified)
    matches = match([grade.person for grade in grades], [entry.person for entry in listed])
    if not matches.pairs:
        raise CourseError(f"Nobody in {sheet} matches a student of {outgoing.id}. Is it this class's sheet?")
    if matches.by_name:
        log.warning("%s lacks the students' ids, so %d were matched by name.", sheet, len(matches.by_name))
    pairs = {position: grades[own] for own, position in matches.pairs.items()}
    filled: dict[int, list[str]] = {}
    written, found, remarks = {}, {}, defaultdict(list)
    for position, grade in sorted(pairs.items()):
        entry = listed[position]
        if entry.is_test and grade.is_missing:
            continue
        old = _value(max((table.rows[line][where.position].strip() for line in entry.lines), key=bool))
        new = grade.scaled(where.maximum)
        if old and (old == new or old in grade.ours):
            found[grade.student] = old
        # A Moodle number may be a group's, and another system's id may be somebody else's by chance.
        may_be_another = clash(grade.name, entry.person.name) and (lms == "moodle" or lms != outgoing.source)
        if left := _reason_to_leave(lms, grade, old, new, may_be_another, grade.student in forced):
            remarks[left].append(grade.label)
            continue
        written[grade.student] = new
        for line in entry.lines[:1] if lms == "canvas" else entry.lines:
            filled[line] = list(table.rows[line])
            filled[line][where.position] = new.replace(".", where.decimal_mark)
        for remark in _remarks(lms, grade, old, new):
            remarks[remark].append(grade.label)
    for remark, names in remarks.items():
        log.warning("%s: %s.", remark, "; ".join(names) if SOMEBODY_ELSES in remark else some(names))
    result = replace(table, rows=table.rows | filled)
    absent = [entry.person for p, entry in enumerate(listed) if p not in pairs and not entry.is_test]
    return Exported(
        filled=len(written),
        column=table.header[where.position].strip(),
        maximum=where.maximum,
        unmatched_in_sheet=[label(next(filter(None, person.ids), ""), person.name) for person in absent],
        unmatched_in_grades=[grade.label for own, grade in enumerate(grades) if own not in matches.pairs],
        data=_bytes(_only_changes(result, where, set(filled)) if lms == "canvas" else result),
        written=written,
        found=found,
    )


def _listed(sheet: Sheet) -> list[_Listed]:
    """Lists each person once. Someone in two sections has two rows with the same ids and name."""
    found: dict[tuple[str, ...], _Listed] = {}
    for line, person in people(sheet).items():
        key = (person.name, *person.ids) if any(person.ids) else (str(line),)
        found.setdefault(key, _Listed(person, [], is_test_student(sheet, line, person))).lines.append(line)
    return list(found.values())


def _read(lms: str, path: Path, column: str | None) -> Sheet:
    def known(title: str) -> bool:
        named = lms == "moodle" and bool(column) and heading(title) == heading(column or "")
        return named or is_title(title) or grade_name(lms, title) is not None

    return read_sheet(path, known, f"to be {DOWNLOADS[lms]}", trim=False)


def _with_identifier(sheet: Sheet) -> Sheet:
    """In any language, a Moodle worksheet starts with the identifier."""
    own = sheet.column("identifier") is not None
    return sheet if own else replace(sheet, header=["Identifier", *sheet.header[1:]])


def _value(cell: str) -> str:
    """Returns a cell as we would have written it, or nothing if it holds no grade."""
    if is_number(number := without_thousands(cell)):
        return decimal(float(number.replace(",", ".")), 2)
    return "" if is_blank(cell) or _NO_GRADE.fullmatch(heading(cell)) else cell.upper()


def _reason_to_leave(
    lms: str, grade: OutgoingGrade, old: str, new: str, may_be_another: bool, forced: bool
) -> str:
    if grade.held:
        return f"Not filled in. {HELD}"
    if may_be_another and not forced:
        return (
            "Not filled in, as the sheet has the id under another name. For groups, grade with the sheet as "
            "--roster; if it is the same person, give --overwrite ID"
        )
    if old not in ("", new, *grade.ours) and not forced:
        return f"Left alone. {SOMEBODY_ELSES}"
    if new == EXCUSED and lms != "canvas":
        return "Excused, which you must record in the LMS yourself"
    return ""


def _remarks(lms: str, grade: OutgoingGrade, old: str, new: str) -> list[str]:
    sent = grade.ours[-1] if grade.ours else ""
    remarks = {
        "Filled in, with a flag that holds nothing back": grade.flagged,
        "Given 0 for submitting nothing": grade.is_missing,
        _MOODLE_AGAIN: lms == "moodle" and sent not in ("", old, new),
    }
    return [text for text, applies in remarks.items() if applies]


def _only_changes(sheet: Sheet, where: Target, lines: set[int]) -> Sheet:
    """Canvas imports every cell, and a blank erases a grade, so it gets only what should change."""
    kept = [
        p for p, title in enumerate(sheet.header) if heading(title) in _CANVAS_KEEPS or p == where.position
    ]
    wanted = {*lines, points_possible(sheet)}
    rows = {line: [row[p] for p in kept] for line, row in sheet.rows.items() if line in wanted}
    return replace(sheet, header=[sheet.header[p] for p in kept], rows=rows)


def _bytes(sheet: Sheet) -> bytes:
    """Writes the sheet with the download's own separator, quoting, line ends and encoding."""
    original = "\ufeff\r".encode() if sheet.is_workbook else sheet.data
    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=sheet.separator,
        quoting=csv.QUOTE_ALL if sheet.quoted else csv.QUOTE_MINIMAL,
        lineterminator="\r\n" if b"\r" in original else "\n",
    )
    writer.writerows([sheet.header, *sheet.rows.values()])
    mark = "\ufeff".encode(sheet.encoding, "ignore")
    data = text.getvalue().encode(sheet.encoding)
    return mark + data if original.startswith(mark) else data
