import pytest

from autograder.errors import CourseError


@pytest.mark.parametrize(
    ("roster", "names"),
    [
        ("id,name\n001,Ann Sample\n002,Bob Sample\n", ["Ann Sample", "Bob Sample"]),
        (
            "Students\n\nSurname;First name;Student ID\nSample;Ann;001\nSample;Bob;002",
            ["Ann Sample", "Bob Sample"],
        ),
        ("student,name\n001,Ann Sample\n002,Bob Sample\n002,Bob Sample\n", ["Ann Sample", "Bob Sample"]),
        ("ID\n001\n002\n", ["", ""]),
        ("id,name,email\n001,Ann,-\n---\n002,Bob,-\n", ["Ann", "Bob"]),
        ("name,canvas_user_id,user_id,group_name\nAnn,001,a,\nBob,002,b,\n", ["Ann", "Bob"]),
        ("Student,Email\nAnn Sample,001\nBob Sample,002\n", ["Ann Sample", "Bob Sample"]),
        (
            'Student,ID,SIS User ID,Toy (9)\n,,,Muted\n  Points Possible,,,10\n"Sample, Ann",41,001,\n'
            '"Sample, Bob",42,002,\n',
            ["Sample, Ann", "Sample, Bob"],
        ),
        ("Identifier,Full name\nParticipant 001,Ann\nParticipant 002,Bob\n", ["Ann", "Bob"]),
        ("OrgDefinedId,End-of-Line Indicator\n#001,#\n#002,#\n", ["", ""]),
    ],
)
def test_the_roster_adds_names_and_the_absent(plain, roster, names):
    rows = plain.add("001").grade(roster=roster).values()
    assert [(r.student, r.status, r.score, r.attention) for r in rows] == [
        ("001", "graded", 100, []),
        ("002", "missing", 0, []),
    ]
    assert [row.name for row in rows] == names


def test_other_ids_match_and_a_stranger_is_flagged(plain):
    plain.add("s1", other_ids=["ANN@example.edu"]).add("s2", "Bob Sample")
    rows = plain.grade(roster="email,name\nann@example.edu,Ann Demo\nbob@example.edu,Bob Sample\n")
    assert rows["s1"].name == "Ann Demo"
    assert "Not on the roster" in rows["s2"].attention[0]  # the ids are of use, so a name is not enough
    assert rows["bob@example.edu"].held


def test_an_id_in_another_column_does_not_take_someone_elses_seat(plain):
    plain.add("1", "annalpha").add("2", "bobbeta").add("3", "zedomega")
    rows = plain.grade(roster="ID,SIS User ID,name\n1,2,Ann Alpha\n2,9,Bob Beta\n4,3,Cy Gamma\n")
    assert {id: row.name for id, row in rows.items()} == {
        "1": "Ann Alpha",
        "2": "Bob Beta",
        "3": "zedomega",
        "4": "Cy Gamma",
    }


def test_names_match_only_when_unique_and_ids_are_of_no_use(plain):
    plain.add("11", "Zoe Sample").add("12", "Al Twin").add("13", "Bob Sample")
    roster = 'id,name\nx,"Sample, Zoë"\nb,Al Twin\nc,Al Twin\nd,Bob Sample\n'
    rows = plain.grade(roster=roster)
    assert (rows["11"].name, rows["11"].notes) == ("Sample, Zoë", ["Matched to the roster by name."])
    assert rows["12"].attention and rows["b"].held and rows["c"].held
    assert "2 students were matched by name" in plain.warnings[0]


def test_numbers_equal_by_chance_do_not_swap_students(plain):
    plain.add("11", "Ann Sample").add("12", "Bob Sample")
    rows = plain.grade(roster="id,name\n12,Ann Sample\n77,Bob Sample\n")
    assert {id: row.other_ids for id, row in rows.items()} == {"11": ["12"], "12": ["77"]}


def test_namesakes_are_told_apart_by_adding_the_downloads_id(plain):
    plain.add("11", "Ann Sample").add("12", "Al Twin").add("13", "Bob Sample")
    rows = plain.grade(roster="username,name,id\na,Ann Sample,\nb,Al Twin,\nc,Al Twin,12\nd,Bob Sample,\n")
    assert {id: row.other_ids for id, row in rows.items()} == {"11": ["a"], "12": ["c"], "13": ["d"], "b": []}
    assert not any(row.attention for row in rows.values())


def test_members_share_a_submission_that_bears_their_groups_name(plain):
    plain.add("1", "teamred", share=0.5).add("3", "cygamma")
    roster = "id,name,group\n1,Ann Alpha,Team Red\n2,Bob Beta,Team Red\n3,Cy Gamma,Lab A\n4,Di Delta,Lab A\n"
    rows = plain.grade("student,question,score,reason\n1,walk,20,Regrade\n", roster)
    assert {id: row.score for id, row in rows.items()} == {"1": 60, "2": 60, "3": 100, "4": 100}
    assert not any(row.attention for row in rows.values())


def test_a_student_is_not_taken_for_the_group_of_that_number(plain):
    rows = plain.add("1").grade(roster="id,group\n1,2\n2,1\n")
    assert (rows["1"].is_group, rows["2"].status, rows["2"].score) == (False, "missing", 0)


def test_possible_members_of_an_unlisted_group_are_not_given_zero(plain):
    rows = plain.add("1", "teamred").grade(roster="id,name\n1,Ann Alpha\n2,Bob Beta\n")
    assert [(row.held, "group column" in row.attention[0]) for row in rows.values()] == [
        (False, True),
        (True, True),
    ]


def test_the_absent_can_be_excused_scored_or_waited_for(plain):
    sheet = "student,excused,score,reason,extension\nb,yes,,,\nc,,70,On paper,\nd,,,,3\n"
    rows = plain.add("a").grade(sheet, "id\na\nb\nc\nd\n")
    assert [(rows[id].score, rows[id].held) for id in "bcd"] == [(None, False), (70, False), (0, True)]


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("name\nAnn\n", "has no ids"),
        ("id,name\n", "lists no students"),
        ("id,name\na,Ann\n,Bob\n", "line 3: 'Bob' has no id"),
        ("id,name\na,Ann\na,Bob\n", "line 3: 'Bob' has the same id as 'Ann'"),
        ("id,email\na,x@example.edu\na,y@example.edu\n", "line 3: .* same id"),
        ("id\n1.23457E+11\n", "rounded an id"),
        ("id\nx\ny\n", "Nobody in .* matches a submission"),
    ],
)
def test_a_faulty_roster_is_refused(plain, roster, message):
    with pytest.raises(CourseError, match=message):
        plain.add("a").add("b").grade(roster=roster)


def test_grades_csv_is_sorted_and_repeatable(book):
    book.add("b", "Bob", share=1 / 3).add("007", "Zoë").grade("student,written_why\n007,10\nb,0")
    expected = (
        "student,name,mean,spread,walk,why,aside,raw_score,penalty,score,max_score,status,notes\r\n"
        "007,Zoë,40,40,20,10,,110,0,110,110,graded,\r\n"
        "b,Bob,13.3333,13.3333,6.6667,0,,33.3333,0,33.3333,110,graded,\r\n"
    ).encode("utf-8-sig")
    assert (book.out / "grades.csv").read_bytes() == expected
    book.entries.reverse()
    book.grade()
    assert ((book.out / "grades.csv").read_bytes(), book.warnings) == (expected, [])


def test_students_text_stays_text(plain):
    plain.add("=1+1", "\t@SUM(A1);-2", flags=["+x\r\n=y"]).grade()
    (row,) = plain.table()
    assert (row["student"], row["name"], row["notes"]) == ("'=1+1", "'@SUM(A1);'-2", "'+x =y.")
    assert plain.grade("student,excused\n'=1+1,yes")["=1+1"].status == "excused"


def test_no_question_can_take_the_name_of_a_fixed_column(plain):
    plain.add("ann").grade()
    config = plain.root / "grading.yml"
    text = config.read_text()
    for column in plain.table()[0].keys() - plain.assignment.questions.keys():
        config.write_text(text.replace("      walk:", f"      {column}:"))
        with pytest.raises(CourseError, match="already a column"):
            plain.grade()


def test_every_hand_edit_of_grades_csv_is_kept(plain):
    plain.add("ann").grade()
    for number in (1, 2):
        (plain.out / "grades.csv").write_text(f"edit {number}")
        plain.grade()
        assert f"grades-edited-{number}.csv" in plain.warnings[0]
    assert [path.read_text() for path in sorted(plain.out.glob("grades-*"))] == ["edit 1", "edit 2"]
    plain.add("bob").grade()
    assert (len(plain.table()), plain.warnings) == (2, [])
