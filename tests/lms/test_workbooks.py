import io
import zipfile
from datetime import date, datetime

import pytest
from openpyxl import Workbook

from autograder.errors import CourseError
from autograder.lms.sheets import cells
from autograder.lms.sheets.reading import read_sheet
from autograder.lms.sheets.roster import is_title, read_roster


@pytest.fixture
def save(tmp_path):
    """Saves worksheets by name. A cell is a value, or a value and its format."""

    def write(hidden=(), **worksheets):
        book = Workbook()
        book.remove(book.active)
        for name, rows in worksheets.items():
            worksheet = book.create_sheet(name)
            worksheet.sheet_state = "hidden" if name in hidden else "visible"
            for line, row in enumerate(rows, 1):
                for column, cell in enumerate(row, 1):
                    value, shown = cell if isinstance(cell, tuple) else (cell, None)
                    written = worksheet.cell(line, column, value)
                    written.number_format = shown or written.number_format
        book.save(tmp_path / "sheet.xlsx")
        return tmp_path / "sheet.xlsx"

    return write


def read(path):
    return read_sheet(path, is_title, "ids")


def test_a_cell_reads_as_what_was_typed(save):
    expected = [
        (4401, "4401"),
        (4401.0, "4401"),
        (123456789012345, "123456789012345"),
        ("007", "007"),
        ((7, "00000"), "00007"),
        ((47.25, "0"), "47.25"),
        (0.1 + 0.2, "0.3"),
        ((0.85, "0%"), "85%"),
        ((85, '0"%"'), "85"),
        (True, "TRUE"),
        (date(2027, 3, 4), "2027-03-04"),
        (datetime(2027, 3, 4), "2027-03-04 00:00:00"),
        ((datetime(2027, 3, 4, 23, 59), "dd/mm/yyyy"), "2027-03-04 23:59:00"),
        ("#DIV/0!", "#DIV/0!"),
        ("=1+1", "=1+1"),
        ("Café", "Café"),
    ]
    sheet = read(save(Marks=[["id", "value"], *(["ann", value] for value, _ in expected)]))
    assert [row[1] for row in sheet.rows.values()] == [text for _, text in expected]


def test_a_title_gaps_and_side_notes_keep_the_row_numbers(save):
    path = save(Marks=[["Week 3"], [], [None, "id"], [], [None, "ann", "see me"]])
    sheet = read(path)
    assert (sheet.header, sheet.rows) == (["", "id", ""], {5: ["", "ann", "see me"]})
    assert (sheet.is_workbook, sheet.separator, sheet.encoding) == (True, ",", "utf-8")
    assert sheet.data == path.read_bytes()


def test_the_one_worksheet_with_the_table_is_read(save):
    table = [["id", "name"], [1, "Ann A"]]
    path = save(Notes=[["Read me"]], Blank=[["id"]], Old=[["id"], [9]], Class=table, hidden=["Old"])
    assert [entry.person.name for entry in read_roster(path).members] == ["Ann A"]
    with pytest.raises(CourseError, match="'Monday' and 'Friday' could each be meant"):
        read(save(Monday=table, Friday=table))


def test_an_id_that_excel_rounded_is_refused(save):
    with pytest.raises(CourseError, match="line 2: a spreadsheet has rounded an id"):
        read_roster(save(Class=[["id"], [1.2345678901234567e17]]))


def test_a_damaged_or_enormous_workbook_is_refused(save):
    path = save(Class=[["id"], [1]])
    data = path.read_bytes()
    for damaged in (data[:-200], b"\xd0\xcf\x11\xe0" + bytes(600)):
        path.write_bytes(damaged)
        with pytest.raises(CourseError, match="as .xlsx with no password"):
            read(path)
    with zipfile.ZipFile(packed := io.BytesIO(data), "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("padding", bytes(51 << 20))
    path.write_bytes(packed.getvalue())
    with pytest.raises(CourseError, match="past the limit"):
        read(path)


def test_text_with_a_workbooks_suffix_is_read_as_text(tmp_path):
    (path := tmp_path / "gc.xls").write_text("Username\tName\nann\tAnn É\n", "utf-16")
    assert (read(path).rows, read(path).is_workbook) == ({2: ["ann", "Ann É"]}, False)


def test_exponents_and_words_for_nothing():
    assert [cells.number(text, 50) for text in ("4.725E+01", "4,725E+01", "5e-1")] == [47.25, 47.25, 0.5]
    assert cells.number("４７．２５", 50) == 47.25
    with pytest.raises(ValueError, match="not between"):
        cells.number("1e99", 50)
    assert all(map(cells.is_blank, ["", " ", "-", "--", "—", "n/a", "N/A", "#N/A", "NA", "NULL"]))
    assert not any(map(cells.is_blank, ["0", "-1", "EX", "#DIV/0!", "no"]))
