import zipfile

import pytest

from autograder.errors import CourseError
from autograder.gradebook import export, pack_feedback
from autograder.lms.downloads.download import discover

CANVAS = "Student,ID,Section,Quiz (8),Means and spreads (9),Total\n    Points Possible,,,5,10.00,\n"


def fill(book, lms, content, column=None):
    target = book.folder / "upload.csv"
    return export(lms, book.out, book.file("lms.csv", content), target, column), target.read_bytes()


def test_canvas_gets_only_the_cells_that_should_change(plain):
    plain.add("1", share=0.875).add("2", status="needs review").add("3", status="grader error")
    plain.add("4").add("5").add("6", share=0.5).add("99").add("10", late=True)
    plain.grade("student,excused\n4,yes\n", "id\n1\n2\n3\n4\n5\n6\n7\n8\n10\n")
    old = {1: "", 2: "", 3: "6", 4: "", 5: "EX", 6: "4.00", 7: "", 8: "9", 9: "", 10: ""}
    done, data = fill(plain, "canvas", CANVAS + "".join(f"S{n},{n},A,3,{old[n]},50\n" for n in old))
    assert data.decode().splitlines() == [
        "Student,ID,Section,Means and spreads (9)",
        "    Points Possible,,,10.00",
        *("S1,1,A,8.75", "S4,4,A,EX", "S6,6,A,5", "S7,7,A,0", "S10,10,A,10"),
    ]
    assert (done.filled, done.column, done.maximum) == (5, "Means and spreads (9)", 10)
    assert (done.unmatched_in_sheet, done.unmatched_in_grades) == (["9 (S9)"], ["99"])
    said = {warning.rpartition(": ")[2]: warning for warning in done.warnings}
    expected = {"2; 3.": "until settled", "5.": "excused", "6.": "replaced", "7.": "Given 0", "8.": "Left"}
    assert all(text in said[who] for who, text in (expected | {"10.": "flagged"}).items())


def test_one_caution_about_a_student_does_not_hide_another(book):
    book.add("1", late=True).grade()
    done, _ = fill(book, "canvas", CANVAS + "S1,1,A,3,4,50\n")
    for caution in ("not all marked", "earlier grade was replaced", "flagged for a look"):
        assert any(caution in warning and warning.endswith(": 1.") for warning in done.warnings)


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
    assert "matched by name" in done.warnings[0]


def test_a_moodle_groups_number_is_never_taken_for_a_participants(plain):
    sheet = "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 1,Ann Alpha,Team Blue,{},10\n"
    sheet += "Participant 2,Bob Beta,Team Red,{},10\nParticipant 3,Cy Gamma,Team Red,{},10\n"
    blank = sheet.format("", "", "")
    plain.add("1", "Team Red", share=0.5).add("2", "Team Blue").grade(source="moodle")
    done, data = fill(plain, "moodle", blank)
    assert data.decode() == blank and "--roster" in done.warnings[0]
    plain.grade(roster=blank, source="moodle")
    done, data = fill(plain, "moodle", blank)
    assert (data.decode(), done.unmatched_in_grades, done.warnings) == (sheet.format(10, 5, 5), [], [])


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
    assert (done.filled, done.unmatched_in_sheet, done.unmatched_in_grades, done.warnings) == (2, [], [], [])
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
        ("moodle", "Identifier,Grade,Maximum Grade\n1,,10\n2,,10\n,,20\n", "line 4: the maximum is '20'"),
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
    assert "edited by hand" in fill(plain, "canvas", sheet)[0].warnings[0]
    (plain.out / "adjustments.csv").write_text("student,excused\n1,yes\n")
    with pytest.raises(CourseError, match="has changed since grading"):
        fill(plain, "canvas", sheet)


def test_no_sheet_is_overwritten(plain):
    plain.add("1").grade()
    sheet = plain.file("lms.csv", CANVAS + "Ann,1,A,,,\n")
    for target in (sheet, plain.out / "grades.csv", plain.out / "adjustments.csv"):
        with pytest.raises(CourseError, match="would overwrite"):
            export("canvas", plain.out, sheet, target)


def test_pack_holds_each_page_and_nothing_else(plain):
    plain.add("7", "Ann_B/ Sample").grade(roster="id\n7\n8\n", source="moodle")
    (plain.out / "students" / "7").mkdir(parents=True)
    (plain.out / "students" / "7" / "feedback.html").write_text("page")
    target = plain.folder / "feedback.zip"
    for lms, name in ((None, "7.html"), ("moodle", "Ann B Sample_7_assignsubmission_file_feedback.html")):
        assert pack_feedback(plain.out, target, lms) == 1
        with zipfile.ZipFile(target) as archive:
            assert {member: archive.read(member) for member in archive.namelist()} == {name: b"page"}
    with pytest.raises(CourseError, match="Canvas's or Moodle's bulk upload only"):
        pack_feedback(plain.out, target, "blackboard")
    plain.grade(source="folder")
    with pytest.raises(CourseError, match="not graded from a moodle download"):
        pack_feedback(plain.out, target, "moodle")


def test_pack_names_pages_as_canvas_finds_them(plain, toy, tmp_path):
    download, target, warnings = tmp_path / "download", tmp_path / "feedback.zip", []
    download.mkdir()
    for name in ("doe_LATE_41_901_a.py", "doe_LATE_41_902_a-1.py", "team_1_42_903_a.py", "roe_43_text.html"):
        (download / name).touch()
    for entry in discover(download, toy, tmp_path / "scratch").entries:
        plain.add(entry.student.id, upload_prefix=entry.student.upload_prefix)
        (plain.out / "students" / entry.student.id).mkdir(parents=True)
        (plain.out / "students" / entry.student.id / "feedback.html").write_text(entry.student.id)
    plain.grade(source="canvas")
    assert pack_feedback(plain.out, target, "canvas", warnings) == 2 and warnings[0].endswith(": 43.")
    with zipfile.ZipFile(target) as archive:
        ids = {archive.read(n): [p for p in n.split("_") if p.isdigit()][:2] for n in archive.namelist()}
    assert ids == {b"41": ["41", "902"], b"42": ["42", "903"]}
