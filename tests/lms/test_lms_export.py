import re
import zipfile

import pytest

from autograder.errors import CourseError
from autograder.lms.downloads.download import discover

CANVAS = "Student,ID,Section,Quiz (8),Means and spreads (9),Total\n    Points Possible,,,5,10.00,\n"


def fill(book, lms, content, column=None, **options):
    target = book.folder / "upload.csv"
    return book.export(lms, book.file("lms.csv", content), target, column, **options), target.read_bytes()


def test_canvas_gets_only_the_cells_that_should_change(plain):
    plain.add("1", share=0.875).add("2", status="needs review").add("3", status="grader error")
    plain.add("4").add("5").add("6", share=0.5).add("99").add("10")
    plain.grade("student,excused\n4,yes\n", "id\n1\n2\n3\n4\n5\n6\n7\n8\n10\n")
    old = {1: "", 2: "", 3: "6", 4: "", 5: "EX", 6: "4.00", 7: "", 8: "9", 9: "", 10: ""}
    done, data = fill(plain, "canvas", CANVAS + "".join(f"S{n},{n},A,3,{old[n]},50\n" for n in old))
    assert data.decode().splitlines() == [
        "Student,ID,Section,Means and spreads (9)",
        "    Points Possible,,,10.00",
        *("S1,1,A,8.75", "S4,4,A,EX", "S7,7,A,0", "S10,10,A,10"),
    ]
    assert (done.filled, done.column, done.maximum) == (4, "Means and spreads (9)", 10)
    assert (done.unmatched_in_sheet, done.unmatched_in_grades) == (["9 (S9)"], ["99"])
    said = {warning.rpartition(": ")[2]: warning for warning in plain.warnings}
    expected = {"2; 3.": "until staff settle it", "5; 6; 8.": "Somebody else set", "7.": "Given 0"}
    assert said.keys() == expected.keys() and all(text in said[who] for who, text in expected.items())
    _, data = fill(plain, "canvas", CANVAS + "S6,6,A,3,4,50\nS8,8,A,3,9,50\n", overwrite=("6",))
    assert data.decode().splitlines()[2:] == ["S6,6,A,5"]


def test_a_regrade_replaces_our_own_value_and_nobody_elses(plain):
    def cells(*old):
        _, data = fill(
            plain, "blackboard", header + "".join(f"{n},{cell}\n" for n, cell in enumerate(old, 1))
        )
        return [line.split(",")[1] for line in data.decode().splitlines()[1:]]

    header = "Username,Toy [Total Pts: 10] |5\n"
    plain.add("1", share=0.5).add("2", share=0.5).add("3", share=0.5).grade()
    assert cells("", "n/a", "Needs Grading") == ["5", "5", "5"]
    plain.grade("student,score,reason\n1,80,Regrade\n2,80,Regrade\n3,80,Regrade\n")
    assert cells("5.00", "6", "") == ["8", "6", "8"] and plain.warnings[0].endswith("--overwrite ID: 2.")
    assert cells("8", "6", "8") == ["8", "6", "8"]
    assert cells("5", "6", "8") == ["5", "6", "8"]  # somebody has put the first grade back


def test_unmarked_answers_and_unknown_lateness_are_left_blank(book):
    book.add("1", late=True).add("2").add("3").grade("student,written_why\n1,10\n3,10\n")
    _, data = fill(book, "canvas", CANVAS + "S1,1,A,3,,50\nS2,2,A,3,,50\nS3,3,A,3,,50\n")
    assert data.decode().splitlines()[2:] == ["S3,3,A,10"]


def test_a_regrade_on_moodles_first_worksheet_says_to_download_it_again(plain):
    sheet = "Identifier,Full name,Grade,Maximum Grade\nParticipant 1,Ann,{},10\n"
    plain.add("1", "Ann", share=0.5).grade(source="moodle")
    fill(plain, "moodle", sheet.format(""))
    plain.grade("student,score,reason\n1,80,Regrade\n", source="moodle")
    fill(plain, "moodle", sheet.format(""))
    assert "download it again" in plain.warnings[0]
    assert fill(plain, "moodle", sheet.format(5))[1] == sheet.format(8).encode() and not plain.warnings


def test_other_sheets_keep_the_cells_that_are_not_filled(plain):
    plain.add("a", status="needs review").add("b").add("c").grade("student,excused\nb,yes")
    sheet = "Username,Toy Points Grade <Numeric MaxPoints:20 Weight:5>,End-of-Line Indicator\n"
    sheet += "#a,7,#\n#b,8,#\n#c,{},#\n"
    assert fill(plain, "brightspace", sheet.format(""))[1] == sheet.format(20).encode()


def test_a_translated_moodle_worksheet_with_decimal_commas(plain):
    plain.add("7", "Zoë Sample", share=0.875).grade()
    sheet = "ID;Vollständiger Name;Bewertung;Bestwertung\r\nTeilnehmer/in7;Zoë Sample;{};10,00\r\n"
    done, data = fill(plain, "moodle", sheet.format("").encode("cp1252"), "Bewertung")
    assert (done.maximum, data) == (10, sheet.format("8,75").encode("cp1252"))


def test_brightspace_numbers_are_never_taken_for_ids(plain):
    plain.add("12", "Ann Sample", share=0.5).add("13", "Robert Sample").grade(source="brightspace")
    sheet = "OrgDefinedId,First Name,Last Name,Toy Points Grade <Numeric MaxPoints:10>\n"
    sheet += "#5,Ann,Sample,{}\n#13,Cy,Sample,\n"
    done, data = fill(plain, "brightspace", sheet.format(""))
    assert (data, done.unmatched_in_grades) == (sheet.format(5).encode(), ["13 (Robert Sample)"])
    assert "matched by name" in plain.warnings[0]


def test_a_moodle_groups_number_is_never_taken_for_a_participants(plain):
    sheet = "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 1,Ann Alpha,Team Blue,{},10\n"
    sheet += "Participant 2,Bob Beta,Team Red,{},10\nParticipant 3,Cy Gamma,Team Red,{},10\n"
    blank = sheet.format("", "", "")
    plain.add("1", "Team Red", share=0.5).add("2", "Team Blue").grade(source="moodle")
    done, data = fill(plain, "moodle", blank)
    assert data.decode() == blank and "--roster" in plain.warnings[0]
    plain.grade(roster=blank, source="moodle")
    done, data = fill(plain, "moodle", blank)
    assert (data.decode(), done.unmatched_in_grades, plain.warnings) == (sheet.format(10, 5, 5), [], [])


def test_canvas_columns_may_be_in_any_order(plain):
    plain.add("1").grade()
    sheet = "Toy (9),Section,ID,Student\n5,,,Points Possible\n{},A,1,Ann\n"
    assert fill(plain, "canvas", sheet.format(""))[1] == sheet.format(5).encode()


@pytest.mark.parametrize(("name", "login"), [('"Student, Test"', ""), ('"Prueba, Estudiante"', "a1" * 20)])
def test_canvas_test_student_is_not_in_the_class(plain, name, login):
    sheet = "Student,ID,SIS User ID,SIS Login ID,Section,Toy (9)\nPoints Possible,,,,,10\n"
    sheet += f'Ann,1,s1,ann,A,\n"Student, Test",2,s2,real,A,\n{name},3,,{login},A,\n'
    assert list(plain.add("1").grade(roster=sheet)) == ["1", "2"]
    done, data = fill(plain, "canvas", sheet)
    assert (done.filled, done.unmatched_in_sheet, len(data.splitlines())) == (2, [], 4)


def test_a_student_in_two_sections_gets_their_grade(plain):
    sheet = CANVAS + "Ann,1,A,,,\nBob,2,A,,,\nAnn,1,B,,,\n"
    plain.add("1").add("2", share=0.5).grade(roster=sheet)
    done, data = fill(plain, "canvas", sheet)
    assert data.decode().splitlines()[2:] == ["Ann,1,A,10", "Bob,2,A,5"]
    assert (done.filled, done.unmatched_in_sheet, done.unmatched_in_grades, plain.warnings) == (2, [], [], [])
    sheet = "Username,Toy [Total Pts: 10] |5\n1,{0}\n1,{0}\n"
    assert fill(plain, "blackboard", sheet.format(""))[1] == sheet.format(10).encode()


@pytest.mark.parametrize(
    ("maximum", "cell"),
    [("1,000", "62.5"), ("1.000", "62,5"), ("1\xa0000", "62.5"), ("1,000.00 Score", "62.5"), ("2,5", "0,16")],
)
def test_a_maximum_with_a_thousands_separator(plain, maximum, cell):
    plain.add("1", share=0.0625).grade()
    sheet = f"Username\tToy [Total Pts: {maximum}] |5\n1\t"
    assert fill(plain, "blackboard", f"{sheet}\n")[1].decode() == f"{sheet}{cell}\n"


def test_choosing_the_column(plain):
    plain.add("1").grade()
    sheet = 'Student,ID,HW 1 (8),HW 2 (9)\nPoints Possible,,5,"1,000.00"\nAnn,1,,\n'
    with pytest.raises(CourseError, match=r"Give --column one of: 'HW 1 \(8\)', 'HW 2 \(9\)'"):
        fill(plain, "canvas", sheet)
    assert fill(plain, "canvas", sheet, "hw 2")[1].endswith(b"Ann,1,1000\n")
    assert fill(plain, "canvas", sheet.replace("HW 1", "HW 1: toy"))[1].endswith(b"Ann,1,5\n")


@pytest.mark.parametrize(
    ("lms", "sheet", "message"),
    [
        ("canvas", "Student,ID,Toy (9)\nAnn,1,\n", "no Points Possible row"),
        ("canvas", "Student,ID,Toy (9)\nPoints Possible,,0\nAnn,1,\n", "is worth 0"),
        ("canvas", 'Student,ID,Toy (9)\nPoints Possible,,"1,000"\nAnn,1,\n', "thousands separator"),
        ("canvas", CANVAS + "Bob,2,A,,,\n", "Nobody in"),
        ("canvas", CANVAS + "Ann,1,A,,,\nBob,1,B,,,\n", "Nobody in"),
        ("canvas", CANVAS + "Ann,1,A,,,\nBob,2,A,,complete,\n", "line 4: .* holds 'complete'"),
        ("canvas", CANVAS + "Ann,1,A,,Incomplete,\n", "does not take points"),
        ("blackboard", "Username,Toy [Total Pts: 10] |5\n1,B+\n", "does not take points"),
        ("blackboard", CANVAS + "Ann,1,A,,,\n", "no column of grades"),
        ("blackboard", "Username,Toy [Total Pts: 10 Percentage] |5\n1,\n", "in points"),
        ("moodle", "Identifier,Grade,Scale\nParticipant 1,,Pass\n", "in points"),
        ("moodle", "Identifier,Grade,Maximum Grade\n1,,10\n2,,10\n3,,20\n", "line 4: the maximum is '20'"),
        ("brightspace", "Username,Toy Points Grade\n1,\n", "gives no maximum"),
        ("brightspace", "Username,Toy Points Grade\n", "lists no students"),
        ("brightspace", "", "is empty"),
    ],
)
def test_a_sheet_that_cannot_be_filled_is_refused(plain, lms, sheet, message):
    plain.add("1").grade()
    with pytest.raises(CourseError, match=message):
        fill(plain, lms, sheet)
    assert not (plain.folder / "upload.csv").exists()


def test_edits_since_grading_are_not_passed_over(plain):
    sheet = CANVAS + "Ann,1,A,,,\n"
    with pytest.raises(CourseError, match="holds no grades"):
        fill(plain, "canvas", sheet)
    plain.add("1").grade()
    (plain.out / "grades.csv").write_text("edited")
    (plain.out / "adjustments.csv").write_text("student,excused\n1,yes\n")
    assert fill(plain, "canvas", sheet)[1].endswith(b"Ann,1,A,EX\n")
    (plain.out / "adjustments.csv").write_text("student,excused\n1,perhaps\n")
    with pytest.raises(CourseError, match="neither yes nor no"):
        fill(plain, "canvas", sheet)


def test_no_sheet_is_overwritten(plain):
    plain.add("1").grade()
    sheet = plain.file("lms.csv", CANVAS + "Ann,1,A,,,\n")
    for target in (sheet, plain.out / "grades.csv", plain.out / "adjustments.csv"):
        with pytest.raises(CourseError, match="would overwrite"):
            plain.export("canvas", sheet, target)


def test_pack_holds_each_page_and_nothing_else(plain):
    plain.add("7", "Ann_B/ Sample").grade(roster="id\n7\n8\n", source="moodle")
    page = (plain.out / "students" / "7" / "feedback.html").read_bytes()
    (plain.out / "students" / "7" / "feedback.html").write_text("never read back")
    target = plain.folder / "feedback.zip"
    for lms, name in ((None, "7.html"), ("moodle", "Ann B Sample_7_assignsubmission_file_feedback.html")):
        assert plain.pack(target, lms) == 1
        with zipfile.ZipFile(target) as archive:
            assert {member: archive.read(member) for member in archive.namelist()} == {name: page}
    with pytest.raises(CourseError, match="Canvas's or Moodle's bulk upload only"):
        plain.pack(target, "blackboard")
    plain.grade(source="folder")
    with pytest.raises(CourseError, match="not graded from a moodle download"):
        plain.pack(target, "moodle")


def test_pack_names_pages_as_canvas_finds_them(plain, toy, tmp_path):
    download, target = tmp_path / "download", tmp_path / "feedback.zip"
    download.mkdir()
    for name in ("doe_LATE_41_901_a.py", "doe_LATE_41_902_a-1.py", "team_1_42_903_a.py", "roe_43_text.html"):
        (download / name).touch()
    for entry in discover(download, toy, tmp_path / "scratch").entries:
        plain.add(entry.student.id, f"Page{entry.student.id}", upload_prefix=entry.student.upload_prefix)
    plain.grade(source="canvas")
    assert plain.pack(target, "canvas") == 2 and plain.warnings[0].endswith(": 43 (Page43).")
    with zipfile.ZipFile(target) as archive:
        ids = {
            re.search(rb"Page(..)", archive.read(n))[1]: [p for p in n.split("_") if p.isdigit()][:2]
            for n in archive.namelist()
        }
    assert ids == {b"41": ["41", "902"], b"42": ["42", "903"]}
