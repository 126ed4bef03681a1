"""Fills in the grade sheet that was downloaded from an LMS."""

import csv
import io
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import CourseError
from ...files import write_atomic
from ...gradebook import state
from ...policy.grade import Row
from ...store.folder import Store
from ..matching import Person, clash, match
from .cells import decimal, is_number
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
_MOST_NAMED = 10
SEE_NOTES = "(see the notes in grades.csv, or in term.csv for a total)"


@dataclass(frozen=True)
class Exported:
    """What an export filled in, and what staff should know."""

    filled: int
    column: str
    maximum: float
    unmatched_in_sheet: list[str]
    unmatched_in_grades: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class _Listed:
    """One person in the LMS's sheet."""

    person: Person
    lines: list[int]
    is_test: bool


def export(lms: str, out: Path, sheet: Path, target: Path, column: str | None = None) -> Exported:
    """Writes `sheet` to `target` with the grades of the output folder `out` in one column."""
    book = state.graded_book(out)
    warnings = staleness(out, book)
    state.protect(out, target, sheet)
    table = _read(lms, sheet, column)
    if not table.rows:
        raise CourseError(f"{sheet} lists no students.")
    where = find_target(lms, table, book, column, warnings)
    listed = _listed(_with_identifier(table) if lms == "moodle" else table)
    rows = [row for row in book.rows if not row.is_group]
    matches = match(graded_people(out, rows), [entry.person for entry in listed])
    if not matches.pairs:
        raise CourseError(f"Nobody in {sheet} matches a student in {out}. Is it this class's sheet?")
    if matches.by_name:
        warnings.append(f"{sheet} lacks the students' ids, so {len(matches.by_name)} were matched by name.")
    pairs = {position: rows[own] for own, position in matches.pairs.items()}
    filled: dict[int, list[str]] = {}
    count = 0
    remarks = defaultdict(list)
    for position, row in sorted(pairs.items()):
        entry = listed[position]
        old = max((table.rows[line][where.position].strip() for line in entry.lines), key=bool)
        new, told = _cell(lms, row, entry.person, old, where)
        if new and not (entry.is_test and row.status == "missing"):
            count += 1
            for line in entry.lines[:1] if lms == "canvas" else entry.lines:
                filled[line] = list(table.rows[line])
                filled[line][where.position] = new
        if not entry.is_test:
            for remark in told:
                remarks[remark].append(label(row.student, row.name))
    warnings += [f"{remark}: {some(names)}." for remark, names in remarks.items()]
    result = replace(table, rows=table.rows | filled)
    write_atomic(target, _bytes(_only_changes(result, where, set(filled)) if lms == "canvas" else result))
    absent = [entry.person for p, entry in enumerate(listed) if p not in pairs and not entry.is_test]
    strays = [row for own, row in enumerate(rows) if own not in matches.pairs]
    return Exported(
        filled=count,
        column=table.header[where.position].strip(),
        maximum=where.maximum,
        unmatched_in_sheet=[label(next(filter(None, person.ids), ""), person.name) for person in absent],
        unmatched_in_grades=[label(row.student, row.name) for row in strays],
        warnings=warnings,
    )


def _listed(sheet: Sheet) -> list[_Listed]:
    """Lists each person once. Someone in two sections has two rows with the same ids and name."""
    found: dict[tuple[str, ...], _Listed] = {}
    for line, person in people(sheet).items():
        key = (person.name, *person.ids) if any(person.ids) else (str(line),)
        found.setdefault(key, _Listed(person, [], is_test_student(sheet, line, person))).lines.append(line)
    return list(found.values())


def graded_people(out: Path, rows: list[Row]) -> list[Person]:
    """Returns each row's ids and name, for matching.

    The numbers in Brightspace's file names are left out: no sheet has them, and one could be another's id.
    """
    run = Store(out).run()
    useless = set(run.students) if run and run.source == "brightspace" else set()
    found = []
    for row in rows:
        ids = row.other_ids if row.student in useless else [row.student, *row.other_ids]
        found.append(Person(ids or [""], row.name))
    return found


def staleness(out: Path, book: state.Book) -> list[str]:
    """Refuses grades that are older than the adjustments sheet, and warns of edits to grades.csv."""
    if state.digest(sheet := out / book.sources.sheet) not in ("", book.sources.sheet_digest):
        raise CourseError(f"{sheet} has changed since grading. Run `mlcourse grade` again, then export.")
    if state.digest(out / "grades.csv") in ("", book.grades_digest):
        return []
    return [f"{out / 'grades.csv'} was edited by hand. Edits there are not exported: put them in {sheet}."]


def _read(lms: str, path: Path, column: str | None) -> Sheet:
    def known(title: str) -> bool:
        named = lms == "moodle" and bool(column) and heading(title) == heading(column or "")
        return named or is_title(title) or grade_name(lms, title) is not None

    return read_sheet(path, known, f"to be {DOWNLOADS[lms]}", trim=False)


def _with_identifier(sheet: Sheet) -> Sheet:
    """In any language, a Moodle worksheet starts with the identifier."""
    own = sheet.column("identifier") is not None
    return sheet if own else replace(sheet, header=["Identifier", *sheet.header[1:]])


def _cell(lms: str, row: Row, person: Person, old: str, where: Target) -> tuple[str, list[str]]:
    """Returns what to write, or nothing to leave the cell alone, and what to tell staff."""
    if row.held:
        return "", [f"Not filled in until settled in the app or the sheet {SEE_NOTES}"]
    if row.score is None:
        return ("EX", []) if lms == "canvas" else ("", ["Excused, which you must record in the LMS yourself"])
    if lms == "moodle" and clash(row.name, person.name):
        return "", [
            "Not filled in, as the number is someone else's. For groups, grade with the sheet as --roster"
        ]
    if old.casefold() == "ex":
        return "", ["Left as they are, excused in the LMS"]
    new = decimal(row.score / row.max_score * where.maximum, 2)
    old = without_thousands(old)
    if is_number(old):
        differs = decimal(float(old.replace(",", ".")), 2) != new
    else:
        differs = not _NO_GRADE.fullmatch(heading(old))
    if row.status == "missing" and not row.score and old and (differs or not is_number(old)):
        return "", ["Left as they are, with no submission but an entry in the LMS"]
    remarks = {
        "Filled in, although the sheet has the id under another name": clash(row.name, person.name),
        "Filled in, although written answers are not all marked": row.unmarked,
        "An earlier grade was replaced": differs,
        f"Filled in, although flagged for a look {SEE_NOTES}": row.attention,
        "Given 0 for submitting nothing": row.status == "missing" and not row.score,
    }
    return new.replace(".", where.decimal_mark), [text for text, holds in remarks.items() if holds]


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
    original = sheet.path.read_bytes()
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


def label(id: str, name: str) -> str:
    """Names a student in a message."""
    return f"{id} ({name})" if name else id


def some(names: list[str]) -> str:
    """Joins the first few names for a message, and counts the rest."""
    shown = "; ".join(names[:_MOST_NAMED])
    return f"{shown}; and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else shown
