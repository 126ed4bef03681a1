"""Fills in the grade sheet that was downloaded from an LMS."""

import csv
import io
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import CourseError
from ...files import write_whole
from ...store.folder import Store
from .. import state
from ..cells import decimal, is_number
from ..matching import Person, clash, match
from ..roster import is_title, people
from ..rows import Row
from ..sheets import Sheet, heading, read_sheet
from .layouts import DOWNLOADS, Target, find_target, grade_name, points_possible

_CANVAS_KEEPS = {
    *("student", "lastname", "firstname", "id", "sisuserid", "sisloginid", "integrationid", "rootaccount"),
    "section",
}
_MOST_NAMED = 10


@dataclass(frozen=True)
class Exported:
    filled: int
    column: str
    maximum: float
    unmatched_in_sheet: list[str]
    unmatched_in_grades: list[str]
    warnings: list[str]


def export(lms: str, out: Path, sheet: Path, target: Path, column: str | None = None) -> Exported:
    """Writes `sheet` to `target` with the grades of the output folder `out` in one column."""
    book = state.graded_book(out)
    warnings = _staleness(out, book)
    state.protect(out, target, sheet)
    table = _read(lms, sheet, column)
    if not table.rows:
        raise CourseError(f"{sheet} lists no students.")
    where = find_target(lms, table, book, column, warnings)
    listed = people(_with_identifier(table) if lms == "moodle" else table)
    lines = list(listed)
    rows = [row for row in book.rows if not row.is_group]
    matches = match(_students(out, rows), list(listed.values()))
    if not matches.pairs:
        raise CourseError(f"Nobody in {sheet} matches a student in {out}. Is it this class's sheet?")
    if matches.by_name:
        warnings.append(f"{sheet} lacks the students' ids, so {len(matches.by_name)} were matched by name.")
    pairs = {lines[position]: rows[own] for own, position in matches.pairs.items()}
    strays = [row for own, row in enumerate(rows) if own not in matches.pairs]
    filled, remarks = {}, defaultdict(list)
    for line, row in sorted(pairs.items()):
        old = table.rows[line][where.position].strip()
        new, remark = _cell(lms, row, listed[line], old, where)
        if new:
            filled[line] = [*table.rows[line][: where.position], new, *table.rows[line][where.position + 1 :]]
        if remark:
            remarks[remark].append(_label(row.student, row.name))
    warnings += [f"{remark}: {_some(names)}." for remark, names in remarks.items()]
    result = replace(table, rows=table.rows | filled)
    write_whole(target, _bytes(_only_changes(result, where, set(filled)) if lms == "canvas" else result))
    return Exported(
        len(filled),
        table.header[where.position].strip(),
        where.maximum,
        [_label(next(filter(None, p.ids), ""), p.name) for line, p in listed.items() if line not in pairs],
        [_label(row.student, row.name) for row in strays],
        warnings,
    )


def _students(out: Path, rows: list[Row]) -> list[Person]:
    """The numbers in Brightspace's file names are in no grade sheet, and could equal someone else's id."""
    run = Store(out).run()
    useless = set(run.students) if run and run.source == "brightspace" else set()
    return [
        Person([row.student] * (row.student not in useless) + row.other_ids or [""], row.name) for row in rows
    ]


def _staleness(out: Path, book: state.Book) -> list[str]:
    if state.digest(sheet := out / book.sources.sheet) not in ("", book.sources.sheet_digest):
        raise CourseError(f"{sheet} has changed since grading. Run `mlcourse grade` again, then export.")
    edited = state.digest(out / "grades.csv") not in ("", book.grades_digest)
    return [
        f"{out / 'grades.csv'} was edited by hand. Edits there are not exported: put them in {sheet}."
    ] * edited


def _read(lms: str, path: Path, column: str | None) -> Sheet:
    def known(title: str) -> bool:
        named = lms == "moodle" and bool(column) and heading(title) == heading(column or "")
        return named or is_title(title) or grade_name(lms, title) is not None

    return read_sheet(path, known, f"to be {DOWNLOADS[lms]}", trim=False)


def _with_identifier(sheet: Sheet) -> Sheet:
    """In any language, a Moodle worksheet starts with the identifier."""
    own = sheet.column("identifier") is not None
    return sheet if own else replace(sheet, header=["Identifier", *sheet.header[1:]])


def _cell(lms: str, row: Row, person: Person, old: str, where: Target) -> tuple[str, str]:
    """What to write, or nothing to leave the cell alone, and what to tell staff."""
    if row.score is None:
        return ("EX", "") if lms == "canvas" else ("", "Excused, which you must record in the LMS yourself")
    if row.held:
        return "", "Not filled in until settled in the adjustments sheet (see the notes in grades.csv)"
    if lms == "moodle" and clash(row.name, person.name):
        return (
            "",
            "Not filled in, as the number is someone else's. For groups, grade with the sheet as --roster",
        )
    if old.casefold() == "ex":
        return "", "Left as they are, excused in the LMS"
    new = decimal(row.score / row.max_score * where.maximum, 2)
    differs = is_number(old) and decimal(float(old.replace(",", ".")), 2) != new
    if row.status == "missing" and not row.score and old and (differs or not is_number(old)):
        return "", "Left as they are, with no submission but an entry in the LMS"
    remarks = {
        "Filled in, although the sheet has the id under another name": clash(row.name, person.name),
        "An earlier grade was replaced": differs,
        "Filled in, although flagged for a look (see the notes in grades.csv)": row.attention,
        "Given 0 for submitting nothing": row.status == "missing" and not row.score,
    }
    return new.replace(".", where.decimal_mark), next((text for text, holds in remarks.items() if holds), "")


def _only_changes(sheet: Sheet, where: Target, lines: set[int]) -> Sheet:
    """Canvas imports every cell, and a blank erases a grade, so it gets only what should change."""
    kept = [
        p for p, title in enumerate(sheet.header) if heading(title) in _CANVAS_KEEPS or p == where.position
    ]
    wanted = {*lines, points_possible(sheet)}
    rows = {line: [row[p] for p in kept] for line, row in sheet.rows.items() if line in wanted}
    return replace(sheet, header=[sheet.header[p] for p in kept], rows=rows)


def _bytes(sheet: Sheet) -> bytes:
    """With the download's own separator, quoting, line ends and encoding."""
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
    return mark * original.startswith(mark) + text.getvalue().encode(sheet.encoding)


def _label(id: str, name: str) -> str:
    return f"{id} ({name})" if name else id


def _some(names: list[str]) -> str:
    return "; ".join(
        names[:_MOST_NAMED] + [f"and {len(names) - _MOST_NAMED} more"] * (len(names) > _MOST_NAMED)
    )
