from itertools import permutations

import pytest

from autograder.errors import CourseError
from autograder.gradebook import state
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

    school.book().decide("ann", Extension(days=3))  # which frees two days for later work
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
    school.book("hw2").decide("bob", Excuse())
    table = school.total()
    assert columns(table, "hw2", "hw3", "total", "letter") == {
        "ann": ("100", "", "87.5", "B"),
        "bob": ("", "", "100", "A"),
        "cy": ("", "", "100", ""),
        "dee": ("0", "", "25", "F"),
    }
    assert "hw2 is held" in table["cy"]["notes"] and "Nothing handed in: hw2" in table["dee"]["notes"]
    assert school.export("ann", "bob", "cy", "dee", folder=".") == {"ann": "87.5", "bob": "100", "dee": "25"}
    behind = (school.term / "term.html").read_text().split('id="behind"')[1].split("</section>")[0]
    assert "dee" in behind and "ann" not in behind

    school.book("hw2").decide("cy", Override(60))
    with pytest.raises(CourseError, match="Run `mlcourse term"):
        state.graded_book(school.term)
    assert school.export("cy", folder=".") == {"cy": "70"}


def test_unmarked_answers_make_a_total_provisional(school):
    school.configure(TERM, written=True)
    school.grade(school.plain(ann=90, bob=90))
    for question in ("why", "how"):
        school.book().decide("bob", Mark(question, points=3))
    assert columns(school.total(), "hw1", "total", "letter") == {
        "ann": ("90", "90", ""),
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
    assert columns(table, "exam", "total") == {"ann": ("1.5", "35"), "bob": ("", "70"), "cy": ("", "70")}
    assert "Dropped as lowest: hw1" in table["ann"]["notes"] and "zed" in school.opened.warnings[0]
    assert [row.held for row in school.rows] == [False, False, True]
    school.file("term/exam.csv", "id,score\nann,61\n")
    with pytest.raises(CourseError, match="line 2: the score '61' is not between 0 and 60"):
        school.total()


def test_work_past_the_cut_off_spends_no_slip_days_and_displaces_nothing(school):
    school.configure(f"{TERM}\nlate: {{percent_per_day: 10, cutoff_days: 3}}")
    download = school.timed(ann=(100, 72), bob=(100, 73), cy=[(60, -1), (100, 73)])
    grades = school.grade(download)
    assert [(g.score, g.lateness.slip_days, len(g.flags)) for g in grades.values()] == [
        (90, 2, 0),
        (0, 0, 1),
        (60, 0, 1),
    ]
    school.book().decide("cy", Extension(days=4))
    assert school.scores()["cy"] == 100


def test_standing_extensions_adds_drops_and_groups_that_change(school):
    school.configure("term: {slip_days: 1, letters: {P: 50, F: 0}}")
    sheet = (
        "student,extension,extra_slip_days,added,dropped\nann,2,,,\nbob,,1,,\nnew,,,2027-01-20,\nold,,,,yes\n"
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
    assert [d.sheet for d in school.book().log("ann")] == ["../standing.csv"]


def test_moodles_numbers_change_between_assignments(school):
    school.configure(TERM)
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


def test_a_damaged_folder_holds_back_what_depends_on_it(school):
    school.configure(TERM)
    for id in ("hw1", "hw2"):
        school.grade(school.timed(id, ann=(100, 5), bob=(100, 0)), id)
    school.file("term/hw1/staff/ledger.sqlite", "not a database" * 100)
    table = school.total()
    assert columns(table, "hw1", "hw2", "letter") == {"ann": ("", "", ""), "bob": ("", "100", "")}
    assert "ledger-copy.sqlite" in school.opened.warnings[0]


def test_folders_that_are_no_term_are_refused(school, mlcourse):
    school.term.mkdir()
    with pytest.raises(CourseError, match="holds no grades to total"):
        school.total()
    school.grade(school.plain(ann=100, bob=50))
    said = mlcourse("term", school.term, cwd=school.folder).stdout  # the folders remember their course
    assert "Not graded yet, so in no total: hw2, hw3" in said and "mlcourse export" in said
    assert (
        "Give the folder that holds it"
        in mlcourse("term", school.term / "hw1", check=False, cwd=school.root).stderr
    )
    (school.term / "hw1").rename(school.term / "first")
    school.grade(school.plain(ann=100, bob=50))
    with pytest.raises(CourseError, match="both hold grades for hw1"):
        school.total()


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


def test_saved_rows_are_used_only_while_all_behind_them_is_unchanged(school):
    def opened():
        school.total()
        return list(school.opened.books)

    school.configure(TERM)
    for id in ("hw1", "hw2"):
        school.grade(school.timed(id, ann=(100, 70), bob=(100, 0)), id)
    assert opened() == []
    school.configure(TERM.replace("90", "85"), hw1="weight: 3")
    assert opened() == [] and school.rows[0].total == 87.5
    school.configure(TERM.replace("slip_days: 3", "slip_days: 4"))
    assert opened() == ["hw1", "hw2"] and school.rows[0].total == 90
    school.file("term/hw2/adjustments.csv", "student,score,reason\nbob,50,Oral\n")
    assert opened() == ["hw2"] and school.rows[1].total == 75
    school.delete("hw1/students/bob")
    assert opened() == ["hw1"] and school.page("bob")
    school.file("term/hw1/staff/records/bob.json", "")
    assert opened() == ["hw1"] and school.rows[1].held
    school.delete("hw1")
    assert opened() == ["hw2"]
