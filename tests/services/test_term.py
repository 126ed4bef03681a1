from itertools import permutations

import openpyxl
import pytest

from autograder.errors import CourseError
from autograder.policy.decisions import Excuse, Extension, Mark, Override

TERM = "term: {slip_days: 3, slip_days_each: 2, letters: {A: 90, B: 80, F: 0}}"
ORDERS = list(permutations(["hw1", "hw2", "hw3"]))


def columns(table, *names):
    return {student: tuple(row[name] for name in names) for student, row in table.items()}


@pytest.mark.parametrize(
    "order", [ORDERS[-1], *(pytest.param(order, marks=pytest.mark.exhaustive) for order in ORDERS[:-1])]
)
def test_slip_days_go_in_order_of_due_date_and_every_view_agrees(school, order):
    school.configure(TERM, hw2="weight: 2")
    hours = {"hw1": 60, "hw2": 30, "hw3": 1}  # 3, 2 and 1 days
    for id in order:
        school.grade(school.timed(id, ann=(100, hours[id]), bob=(80, -1)), id, release=True)
    before_the_term = [school.table(f"{id}/grades.csv")["ann"]["score"] for id in ("hw1", "hw2", "hw3")]
    assert before_the_term == ["90", "90", "90"]  # 2 slip days, then the last one, then none
    table = school.total()
    assert ",".join(table["ann"]) == "student,name,hw2,hw1,hw3,slip_days_used,total,letter,notes"
    assert columns(table, "hw1", "hw2", "hw3", "slip_days_used", "total", "letter") == {
        "ann": ("90", "90", "90", "3", "90", "A"),
        "bob": ("80", "80", "80", "0", "80", "B"),
    }
    assert [school.book(id).grade("ann").lateness.slip_days_left for id in ("hw1", "hw2")] == [1, 0]

    school.decide("ann", Extension(days=3))  # which frees two days for later work
    assert school.export("ann", "bob", folder="hw3")["ann"] == "100"
    assert columns(school.total(), "hw1", "hw2", "hw3", "total")["ann"] == ("100", "100", "100", "100")
    assert school.results("ann", "hw2")["score"] == 100


def test_what_is_excused_held_or_not_yet_graded_is_no_zero(school):
    school.configure(TERM, hw2="weight: 3")
    school.grade(school.plain(ann=50, bob=100, cy=100, dee=100))
    download = school.plain("hw2", ann=100, bob=0)
    (download / "cy").mkdir()
    (download / "cy" / "report.pdf").write_text("A report")
    school.grade(download, "hw2")
    school.decide("bob", Excuse(), "hw2")
    table = school.total()
    assert columns(table, "hw2", "hw3", "total", "letter") == {
        "ann": ("100", "", "87.5", "B"),
        "bob": ("", "", "100", "A"),
        "cy": ("", "", "", ""),
        "dee": ("0", "", "25", "F"),
    }
    assert "hw2 is held" in table["cy"]["notes"] and "Nothing handed in: hw2" in table["dee"]["notes"]
    assert school.export("ann", "bob", "cy", "dee", folder=".") == {"ann": "87.5", "bob": "100", "dee": "25"}
    behind = (school.term / "term.html").read_text().split('id="behind"')[1].split("</section>")[0]
    assert "dee" in behind and "ann" not in behind

    school.decide("cy", Override(60), "hw2")
    assert school.export("cy", folder=".") == {"cy": "70"}


def test_unmarked_answers_hold_a_total(school):
    school.configure(TERM, written=True)
    school.grade(school.plain(ann=90, bob=90))
    for question in ("why", "how"):
        school.decide("bob", Mark(question, points=3))
    assert columns(school.total(), "hw1", "total", "letter") == {
        "ann": ("", "", ""),
        "bob": ("96", "80", "B"),
    }


def test_the_lowest_is_dropped_and_an_exam_counts(school):
    school.configure("term: {drop_lowest: 1, outside: {exam: {points: 60, weight: 2}}}")
    school.grade(school.plain(ann=40, bob=70, cy=70))
    assert columns(school.total(), "exam", "total")["ann"] == ("", "40")  # the only one stays
    school.grade(school.plain("hw2", ann=100, bob=10, cy=70), "hw2")
    school.file(
        "term/exam.csv", "Final exam\n\nID;Exam;Score\nANN;1,5;\nbob;EX;\ncy;;\nzed;3;\n".encode("cp1252")
    )
    table = school.total()
    assert columns(table, "exam", "total") == {"ann": ("1.5", "36.25"), "bob": ("", "70"), "cy": ("", "")}
    assert "Dropped" not in table["ann"]["notes"]  # either drop would lower her total
    assert "Dropped as lowest: hw2" in table["bob"]["notes"] and "zed" in school.warnings
    assert [row.held for row in school.rows] == [False, False, True]


def test_work_past_the_cut_off_spends_no_slip_days_and_displaces_nothing(school):
    school.configure(f"{TERM}\nlate: {{percent_per_day: 10, cutoff_days: 3}}")
    download = school.timed(ann=(100, 72), bob=(100, 73), cy=[(60, -1), (100, 73)])
    grades = school.grade(download)
    assert [(g.score, g.lateness.slip_days, len(g.flags)) for g in grades.values()] == [
        (90, 2, 0),
        (0, 0, 1),
        (60, 0, 1),
    ]
    school.decide("cy", Extension(days=4))
    assert school.scores()["cy"] == 100


def test_standing_extensions_adds_drops_and_groups_that_change(school):
    school.configure("term: {slip_days: 1, letters: {P: 50, F: 0}}")
    sheet = (
        "student,extension,extra_slip_days,added,dropped\nann,2,,,\nbob,,1,,\nnew,,,2025-01-20,\nold,,,,yes\n"
    )
    school.file("term/standing.csv", sheet)
    first = school.file("1.csv", "id,group\nann,\nbob,red\ncy,red\nnew,\nold,\ngone,\n")
    second = school.file("2.csv", "id,group\nann,\nbob,\ncy,blue\nnew,blue\nold,\nlate,\n")
    school.grade(school.timed(ann=(100, 40), bob=(100, 5), old=(90, 0), gone=(90, 0)), roster=first)
    school.grade(
        school.timed("hw2", ann=(100, 60), bob=(100, 5), new=(80, 5), late=(70, 0)), "hw2", roster=second
    )
    assert columns(school.total(), "hw1", "hw2", "slip_days_used", "total", "letter") == {
        "ann": ("100", "100", "1", "100", "P"),
        "bob": ("100", "100", "2", "100", "P"),
        "cy": ("100", "72", "1", "86", "P"),  # their one day went with their first group
        "gone": ("90", "", "0", "90", ""),
        "late": ("", "70", "0", "70", "P"),
        "new": ("", "80", "1", "80", "P"),
        "old": ("90", "", "0", "90", ""),
    }
    assert [d.sheet for d in school.book().log("ann")] == ["standing.csv"]


def test_moodles_numbers_change_between_assignments(school):
    school.configure("late: {}")
    for id, numbers in {"hw1": (1, 2), "hw2": (2, 1)}.items():
        people = zip(("Ann Alpha", "Bob Beta"), numbers, (100, 50))
        files = {
            f"{name}_{n}_assignsubmission_file/{id}.py": school.source(score) for name, n, score in people
        }
        school.grade(school.write(files), id)
    assert sorted(columns(school.total(), "name", "total").values()) == [
        ("Ann Alpha", "100"),
        ("Bob Beta", "50"),
    ]


def test_folders_that_are_no_term_are_refused(school, mlcourse):
    school.term.mkdir()
    with pytest.raises(CourseError, match="holds no grades"):
        school.total()
    school.grade(school.plain(ann=100, bob=50))
    said = mlcourse("term", school.term, cwd=school.folder).stdout  # the folders remember their course
    assert "Not graded yet, so in no total: hw2, hw3" in said and "mlcourse export" in said
    assert (
        "Give the folder that holds it"
        in mlcourse("term", school.term / "hw1", check=False, cwd=school.root).stderr
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("term: {slipdays: 3}", "Did you mean 'slip_days'"),
        ("term: {slip_days_each: 2}", "there are none"),
        ("term: {letters: {A: 90, B: 80}}", "have no letter"),
        ("term: {outside: {hw1: {}}}", "already has this name"),
    ],
)
def test_a_faulty_term_is_refused_with_its_line(school, text, message):
    with pytest.raises(CourseError, match=f"grading.yml:3: .*{message}"):
        school.configure(text)


@pytest.mark.parametrize(("third", "total"), [(59, "80"), (61, "80"), (90, "93.3333")])
def test_what_is_dropped_gives_the_best_total(school, third, total):
    school.configure("term: {drop_lowest: 1}", hw3="weight: 2")
    for id, percent in {"hw1": 100, "hw2": 60, "hw3": third}.items():
        school.grade(school.plain(id, ann=percent, bob=0), id)
    assert school.total()["ann"]["total"] == total


def test_an_exported_total_earns_the_letter_that_is_shown(school):
    school.configure(TERM)
    school.grade(school.plain(ann=50, bob=50))
    school.decide("ann", Override(89.9956))
    assert school.total()["ann"]["letter"] == "B" and school.export("ann", folder=".") == {"ann": "89.99"}
    page = (school.term / "term.html").read_text()
    assert "89.9956" in page and "100 × (1 × 89.9956/100) / 1" in page


@pytest.mark.parametrize(
    ("column", "sheet", "scores"),
    [
        ("{points: 50}", "id,score\nann,53\nbob,4.725E+01", ["", "97.25"]),
        ("{points: 50}", "id,score,bonus\nann,53,yes\nbob,n/a,", ["103", ""]),
        ("{points: 50, bonus: 5}", "id,score\nann,53\nbob,absent", ["103", ""]),
        ("{}", "Student,ID,Exam (7)\nPoints Possible,,40\nAnn,ann,40\nBob,bob,20", ["100", "75"]),
        ("{}", "Username,Exam [Total Pts: 40 Score] |7\nann,40\nbob,20", ["100", "75"]),
        ("{points: 60}", "Student,ID,Exam (7)\nPoints Possible,,40\nAnn,ann,40\nBob,bob,20", ["", ""]),
    ],
)
def test_an_exam_is_out_of_what_its_sheet_says_and_a_doubt_holds_one_student(school, column, sheet, scores):
    school.configure(f"term: {{outside: {{exam: {column}}}}}")
    school.grade(school.plain(ann=100, bob=100))
    school.file("term/exam.csv", sheet)
    assert [row["total"] for row in school.total().values()] == scores


def test_workbooks_are_read_wherever_a_sheet_is(school):
    def workbook(name, *rows):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(school.file(name, ""))
        return school.folder / name

    school.configure("term: {outside: {exam: {}}}")
    roster = workbook("roster.xlsx", ["id", "name"], ["ann", "=Ann"], ["bob", "Bob"])
    school.grade(school.timed(ann=(100, 30), bob=(100, 30)), roster=roster)
    workbook("term/Exam.xlsx", ["id", "exam"], ["ann", 50], ["bob", 50])
    workbook("term/standing.xlsx", ["student", "extension"], ["ann", 2])
    workbook("term/hw1/adjustments.xlsx", ["student", "days_late"], ["bob", 1])
    assert columns(school.total(), "total") == {"ann": ("75",), "bob": ("70",)}
    assert "'=Ann" in (school.term / "hw1/staff/roster.csv").read_text()


def test_no_slip_day_is_spent_on_nothing(school):
    school.configure("term: {slip_days: 2}")
    school.grade(school.timed(ann=(0, 30), bob=(100, 0)))
    assert school.scores(school.timed("hw2", ann=(100, 30), bob=(100, 0)), "hw2")["ann"] == 100


def test_work_that_is_not_due_is_no_zero(school, edit):
    edit(school.root / "grading.yml", "2025-01-10", "2125-01-10")
    school.grade(school.plain(ann=80, cy=80), roster=school.file("roster.csv", "id\nann\nbob\ncy\n"))
    assert school.export("ann", "bob") == {"ann": "80"} and school.total()["bob"]["total"] == ""
    edit(school.root / "grading.yml", "2125-01-10", "2025-01-10")
    assert school.export("ann", "bob") == {"ann": "80", "bob": "0"}


def test_unknown_lateness_holds_the_later_work_whose_slip_days_depend_on_it(school):
    school.configure("term: {slip_days: 2}")
    school.grade(
        school.write({"a_LATE_1_901_hw1.py": school.source(100), "b_2_902_hw1.py": school.source(100)})
    )
    school.grade(school.timed("hw2", **{"1": (100, 5), "2": (100, 5)}), "hw2")
    assert school.export("1", "2", folder="hw2") == {"2": "100"}
    school.file("term/hw1/adjustments.csv", "student,days_late\n1,2\n")
    assert school.export("1", "2", folder="hw2") == {"1": "90", "2": "100"}


@pytest.mark.parametrize("settled", ["by a roster", "by the sheet"])
def test_ids_of_two_kinds_are_held_until_they_are_matched(school, settled):
    school.configure(TERM)
    school.grade(
        school.write(
            {f"{name}_{n}_9{n}_hw1.py": school.source(100) for n, name in ((4401, "ann"), (4402, "bob"))}
        )
    )
    school.grade(school.plain("hw2", ann=100, bob=80), "hw2")
    table = school.total()
    assert (
        set(columns(table, "total", "letter").values()) == {("", "")}
        and "may be ann" in table["4401"]["notes"]
    )
    if settled == "by a roster":
        school.grade(id="hw2", roster=school.file("roster.csv", "id,username\n4401,ann\n4402,bob\n"))
    else:
        school.file("term/standing.csv", "student,same_as\nann,4401\nbob,4402\n")
    assert columns(school.total(), "total", "letter") == {"4401": ("100", "A"), "4402": ("90", "A")}
    assert school.export("4401", "4402", folder="hw2") == {"4401": "100", "4402": "80"}
