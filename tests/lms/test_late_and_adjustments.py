from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from autograder.errors import CourseError
from autograder.policy.late import late_penalty

pytestmark = pytest.mark.slow
HEADER = "student,extension,submitted,days_late,excused,question,score,reason,written_why\n"


def march(*time):
    return datetime(2027, 3, *time, tzinfo=ZoneInfo("America/New_York"))


def sheet(**cells):
    return ",".join(["student", *cells]) + "\n" + ",".join(["ann", *(f'"{c}"' for c in cells.values())])


@pytest.mark.parametrize(
    ("time", "percent"),
    [
        ((11, 9), 0),
        ((12, 17, 15), 0),
        ((12, 17, 15, 1), 10),
        ((13, 17), 10),
        ((13, 17, 0, 1), 20),
        ((14, 17), 20),
        ((14, 17, 30), 30),  # 47.5 hours, as the clocks went forward
        ((29, 9), 30),
    ],
)
def test_grace_started_days_and_cap(book, time, percent):
    assert late_penalty(book.assignment, march(*time).astimezone(UTC), book.assignment.due) == percent


def test_the_penalty_is_a_share_of_graded_and_written_points(book):
    row = book.add("ann", share=0.5, submitted_at=march(13, 20)).grade(sheet(written_why="7,5"))["ann"]
    assert (row.raw_score, row.penalty, row.score, row.max_score) == (57.5, 11.5, 46, 110)
    assert row.questions == {"mean": 20, "spread": 20, "walk": 10, "why": 7.5, "aside": None}
    assert (row.notes, row.attention) == (["2 days late, which costs 20%."], [])


@pytest.mark.parametrize(
    ("extension", "penalty"),
    [
        *[(text, 0) for text in ("2", "2 days", "1,5", "2027-03-13", "13/03/2027", "3/13/27", "13.03.2027")],
        *[(text, 0) for text in ("13 March 2027 8:00 PM", "2027-03-14T01:00Z", "Mar 13, 2027 20:00 EST")],
        *[(text, 10) for text in ("1", "2027-03-13 19:00", "2027-03-13T20:00+01:00")],
    ],
)
def test_extensions(book, extension, penalty):
    book.add("ann", submitted_at=march(13, 20))
    assert book.grade(sheet(extension=extension))["ann"].penalty == penalty


def test_late_by_an_unknown_length_is_held_and_not_guessed(book):
    row = book.add("ann", late=True).grade(sheet(written_why=0, extension=1))["ann"]
    assert row.held and book.table()[0]["score"] == ""
    assert len(row.attention) == 1 and "unknown length" in row.attention[0]


@pytest.mark.parametrize(
    ("cells", "penalty"),
    [
        ({"days_late": 2}, 20),
        ({"days_late": 0}, 0),
        ({"days_late": 3, "extension": 2}, 10),
        ({"submitted": "2027-03-12 18:00"}, 10),
    ],
)
def test_staff_say_how_late(book, cells, penalty):
    row = book.add("ann", late=True).grade(sheet(written_why=0, **cells))["ann"]
    assert (row.penalty, row.attention) == (penalty, [])


def test_days_late_need_no_due_date(plain, edit):
    edit(plain.root / "grading.yml", "assignments:", "late: {percent_per_day: 5}\nassignments:")
    assert plain.add("ann", late=True).grade(sheet(days_late=3, extension=1))["ann"].score == 90


def test_overrides_and_excusals(book):
    for id in ("ann", "bob", "cy"):
        book.add(id, share=0.5, submitted_at=march(13, 9))
    rows = book.grade(HEADER + "ann,,,,,,88,Oral exam,\nBOB,,,,,Walk,20,Regrade,\ncy,,,,Yes,,,Ill,\n")
    assert [(r.raw_score, r.penalty, r.score, r.status) for r in rows.values()] == [
        (50, 0, 88, "graded"),
        (60, 6, 54, "graded"),
        (50, 0, None, "excused"),
    ]
    assert rows["ann"].notes == ["Score set to 88.", "Reason: Oral exam"]
    assert [(row.attention, row.unmarked) for row in rows.values()] == [([], []), ([], ["why"]), ([], [])]


def test_an_override_of_zero_counts(book):
    assert book.add("ann").grade(sheet(score=0, reason="Copied"))["ann"].score == 0


def test_faults_are_held_until_overridden(plain):
    plain.add("ann", status="grader error").add("bob", status="needs review", flags=["Two attempts."])
    rows = plain.grade()
    assert [(row.held, row.attention) for row in rows.values()] == [
        (True, ["Grader error in walk."]),
        (True, ["Two attempts.", rows["bob"].attention[-1]]),
    ]
    assert "There is no toy.py" in rows["bob"].attention[-1]
    rows = plain.grade("student,question,score,reason\nann,walk,15,Read\nbob,mean,40,Read\n")
    assert [(row.held, row.score) for row in rows.values()] == [(False, 95), (True, 40)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("student,excused\n\nzed,yes", "line 3: no student has the id 'zed'"),
        ("student,excused\n,yes", "the student is missing"),
        ("student,extention\nann,2", "unknown column 'extention'. Did you mean 'extension'"),
        ("student,score,Score\nann,1,2", "two columns called score"),
        ("student,written_why\nann,7,5", "line 2: there are more cells"),
        ('student,reason\nann,"Ill\nann,Away', "line 2: .* stray quote"),
        ("student,written_why\nann,7\nann,8", "line 3: written_why '8' contradicts"),
        ("ann,2", "no header row"),
        (b"PK\x03\x04", "Save the sheet as CSV"),
        (sheet(score=50), "needs a reason"),
        (sheet(score=1101, reason="x"), "not between 0 and 1100"),
        (sheet(score="inf", reason="x"), "not a number"),
        (sheet(written_why=-1), "not between 0 and 100"),
        (sheet(question="aside", score=1), "not between 0 and 0"),
        (sheet(question="wlak", score=1), "Did you mean 'walk'"),
        (sheet(excused="maybe"), "neither yes nor no"),
        (sheet(extension="04/05/2027"), "could be 05 April 2027 or 04 May 2027"),
        (sheet(extension="March 20"), "needs a year"),
        (sheet(extension="2026-03-20"), "before the due date"),
        (sheet(extension="400"), "not between 0 and 365"),
        (sheet(extension="46466"), "spreadsheet's number for a date"),
        (sheet(extension="2027-03-20 10:00 CET"), "time zone other than the course's"),
        (sheet(extension="2027-03-20 10:00 UTC+2"), "read two ways"),
        (sheet(submitted="2027-03-20"), "no time of day"),
        (sheet(submitted="2027-03-20 10:00", days_late=1), "contradicts"),
    ],
)
def test_a_faulty_sheet_is_refused_with_the_cause(book, content, message):
    with pytest.raises(CourseError, match=message):
        book.add("ann").grade(content)


@pytest.mark.parametrize(
    "content",
    [
        b"student,written_why,reason\n007,7.5,Caf\xc3\xa9\n",
        "\ufeffStudent;Written Why;REASON;;\r\n;;;;\r\n007;7,5;Café;;\r\n".encode(),
        "sep=;\nMarks, week 3\n\nstudent;written_why;reason\n 007 ; 7.50 ;Café\n".encode("cp1252"),
        "student\twritten_why\treason\r7\t7.5\tCafé\r".encode("utf-16"),
        "student,written_why,reason,Remarks\n007,7.5,Café,Ask Sam\n",
        b'student, written_why, reason\n007, "7,5", "Caf\xc3\xa9"\n',
        b"name,student,question,score,reason\nAnn,ann@example.edu,why,7.5,Caf\xc3\xa9\nAnn,007,why,,\n",
    ],
)
def test_sheets_as_spreadsheets_save_them(book, content):
    row = book.add("007", other_ids=["Ann@example.edu"]).grade(content)["007"]
    assert (row.score, row.notes) == (107.5, ["Reason: Café"])


def test_ids_that_differ_only_in_zeros_stay_apart(book):
    book.add("007").add("07")
    assert [row.score for row in book.grade("student,written_why\n07,5").values()] == [100, 105]
    with pytest.raises(CourseError, match="'7' could be 007 or 07"):
        book.grade("student,written_why\n7,5")


def test_the_default_sheet_is_created_once(book):
    book.add("ann").grade()
    path = book.out / "adjustments.csv"
    assert path.read_text() == HEADER
    path.write_text("student;written_why\nann;4\n")
    assert book.grade()["ann"].score == 104
    assert path.read_text() == "student;written_why\nann;4\n"
    assert book.grade(sheet(written_why=5))["ann"].score == 105


def test_a_sheet_or_a_roster_is_read_when_it_is_named_and_kept(book):
    first = book.add("ann").grade(sheet(written_why=4), roster="id\nann\nbob\n")
    book.file("roster.csv", "id\nann\nzed\n")
    book.file("sheet.csv", sheet(written_why=9))
    assert book.grade() == first and book.warnings == []
    assert book.grade(sheet(written_why=9))["ann"].score == 109


def test_moodles_worksheet_gives_the_times_that_its_download_lacks(book):
    times = [
        "Friday, 12 March 2027, 5:10 PM",
        "Saturday, 13 March 2027, 8:00 PM",
        "samedi 13 mars 2027, 20:00",
    ]
    roster = "Identifier,Last modified (submission)\n"
    roster += "".join(f'Participant {n},"{time}"\n' for n, time in enumerate([*times, times[0], "-"], 1))
    rows = book.add("1").add("2").add("3").grade("student,written_why\n1,0\n2,0\n3,0", roster)
    assert [(row.score, row.held) for row in rows.values()] == [
        *((100, False), (80, False), (100, True), (0, True), (0, False))
    ]
    assert "could not be read" in rows["3"].attention[0] and "not in the download" in rows["4"].attention[0]
    rows = book.grade("student,days_late,written_why\n2,0,0\n3,1,0")
    assert [(rows[id].score, rows[id].attention) for id in "23"] == [(100, []), (90, [])]
