"""The log of decisions, the ways into it, and the flags on decisions that have become doubtful."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from autograder.errors import CourseError
from autograder.policy.decisions import (
    CLASS,
    Comment,
    Credit,
    Dismiss,
    Excuse,
    Extension,
    Mark,
    MatchSubmission,
    Override,
    Rubric,
    RubricItem,
    SavedComment,
    Submitted,
    VivaResult,
)
from autograder.services.decide import Conflict, Proposal, decide, decide_all, undo
from autograder.services.export import pack_feedback
from autograder.services.outputs import write_outputs

SHEET = "term/hw1/adjustments.csv"


def test_an_override_that_a_regrade_overtakes_is_flagged(school):
    school.grade(school.plain(ann=50, bob=50, cy=50, dee=50))
    school.file(SHEET, "student,question,score,reason\nann,mean,30,Appeal\nbob,walk,15,Appeal\ncy,,65,Oral\n")
    school.decide("dee", Credit("mean", 5))
    assert not any(grade.flags for grade in school.grade().values())
    school.fix_check(20)
    grades = school.grade()
    assert grades["ann"].attention == ["mean was set to 30 when the checks gave 20. They now give 40."]
    assert [(g.score, len(g.flags)) for g in grades.values()] == [(60, 1), (75, 0), (65, 1), (70, 1)]
    assert "They now give 40" in school.grade(force=True)["ann"].attention[0]
    school.file(SHEET, "student,question,score,reason\nbob,walk,15,Appeal\ncy,,65,Oral and checked again\n")
    grades = school.grade()
    assert [(grades[id].score, grades[id].flags) for id in ("ann", "cy")] == [(70, []), (65, [])]
    assert "Withdrew 1 decision" in school.warnings


def test_only_the_answer_that_was_replaced_is_flagged_for_marking_again(school):
    school.configure(written=True)
    old = {"ann": ("Because", "So"), "bob": ("As", "Thus")}
    school.grade(school.plain(answers=old, ann=50, bob=50))
    school.file(SHEET, "student,written_why,written_how\nann,4,5\nbob,6,7\n")  # before the new download
    grades = school.grade(school.plain(answers=old | {"ann": ("Since", "So")}, ann=50, bob=80))
    assert [(flag.question, flag.actions[0]) for flag in grades["ann"].flags] == [("why", "mark")]
    assert (grades["ann"].score, grades["bob"].score, grades["bob"].flags) == (59, 93, [])
    book = school.book()
    decide_all(book, [Proposal("ann", Mark("why", points=9), attempt=1)])  # from a page opened earlier
    assert book.grade("ann").flags
    decide(book, "ann", Mark("why", points=9))
    assert (book.grade("ann").score, book.grade("ann").flags) == (64, [])


def test_other_decisions_are_flagged_by_a_new_attempt_until_dismissed(school):
    roster = school.file("roster.csv", "id\nann\nbob\ncy\ndee\n")
    school.grade(school.timed(ann=(50, 1), bob=(50, 1)), roster=roster)
    book = school.book()
    rulings = {"ann": Submitted(days_late=0), "bob": Override(20, "walk"), "cy": Excuse(), "dee": Override(9)}
    decide_all(book, [Proposal(student, value) for student, value in rulings.items()])
    grades = school.grade(school.timed(**dict.fromkeys(rulings, (100, 30))))
    assert [(g.score, len(g.flags)) for g in grades.values()] == [(80, 1), (80, 1), (None, 1), (9, 1)]
    decide(book, "dee", Dismiss(grades["dee"].flags[0].key))
    assert not book.grade("dee").flags
    assert school.grade(school.timed(dee=(90, 31)))["dee"].flags


def test_rubric_items_and_saved_comments_change_for_everyone_who_has_them(school):
    school.configure(written=True)
    school.grade(school.plain(ann=100, bob=100))
    book = school.book()
    decide(book, CLASS, Rubric("why", 4, [RubricItem("a", 1, "States it"), RubricItem("b", 3, "Proves it")]))
    decide_all(
        book, [Proposal("ann", Mark("why", ["a"])), Proposal("bob", Mark("why", ["a", "b"], extra=-1))]
    )
    decide(book, "ann", Comment("1", "", "why", saved="s"))
    decide(book, "ann", VivaResult("explained their code"), staff_note="Not in any note")
    assert [(g.questions["why"], g.unmarked, g.notes) for g in book.grades()] == [
        (2.5, ["how"], []),
        (7.5, ["how"], []),
    ]
    decide(book, CLASS, Rubric("why", 4, [RubricItem("a", 3, "Says so"), RubricItem("b", 3, "Proves it")]))
    decide(book, CLASS, SavedComment("s", "Where is the proof?"))
    ann, bob = school.book().grades()
    assert (ann.score, bob.score, ann.breakdown["why"].items[0].text) == (107.5, 110, "Says so")
    assert [comment.text for comment in ann.comments] == ["Where is the proof?"]


def test_undo_is_a_new_entry_and_two_markers_cannot_overwrite_each_other(school):
    school.grade(school.plain(ann=50, bob=50))
    one, other = school.book(), school.book()
    first = decide(one, "ann", Override(60), "Sam", "Oral")
    with pytest.raises(Conflict, match="Sam changed this"):
        decide_all(other, [Proposal("bob", Override(1)), Proposal("ann", Override(70))], "Kim", seen=0)
    second = decide_all(other, [Proposal("ann", Override(70))], "Kim", seen=first.id)[0]
    with pytest.raises(Conflict):
        undo(one, [first.id])
    for entry, score in ((second, 60), (first, 50)):
        undo(one, [entry.id], author="Lee")
        assert [grade.score for grade in other.grades()] == [score, 50]
    assert [(d.author, d.attempt, d.undoes) for d in other.log("ann")] == [
        ("Sam", 1, 0),
        ("Kim", 1, 0),
        ("Lee", 1, second.id),
        ("Lee", 1, first.id),
    ]

    def race(book):
        try:
            return decide_all(book, [Proposal("bob", Override(1))], seen=0)
        except Conflict:
            return None

    with ThreadPoolExecutor(4) as pool:
        assert len(list(filter(None, pool.map(race, [one, other, one, other])))) == 1


def test_a_decision_needs_no_regrade_and_can_be_made_during_one(school):
    school.grade(school.plain(ann=50, bob=50), release=True)
    book, results = school.book(), school._result

    def decide_meanwhile(*arguments):
        decide(book, "bob", Override(20, "walk"))
        return results(*arguments)

    school._result = decide_meanwhile
    assert school.scores(school.plain(ann=70, bob=50)) == {"ann": 70, "bob": 60}
    school.lives = 0
    decide(book, "ann", Override(88))
    write_outputs(book)
    assert (school.table()["ann"]["score"], school.results("ann")["score"]) == ("88", 88)


@pytest.mark.parametrize(
    ("student", "ruling", "message"),
    [
        ("zed", Excuse(), "No student .* 'zed'"),
        ("ann", Override(201, "walk"), "between 0 and 200"),
        ("ann", Override(float("nan")), "between 0 and 100"),
        ("ann", Mark("mean", points=1), "No question 'mean' takes this"),
        ("ann", Extension(until=datetime(2027, 5, 1)), "needs a time zone"),
        (CLASS, Excuse(), "about one student"),
    ],
)
def test_a_decision_that_cannot_be_meant_is_refused(school, student, ruling, message):
    school.grade(school.plain(ann=50, bob=50))
    with pytest.raises(CourseError, match=message):
        school.decide(student, ruling)
    assert school.book().log() == []


def test_every_sheet_counts_and_an_unchanged_row_never_undoes_a_later_decision(school):
    one = school.file("one.csv", "student,score,reason,decided_by\nann,10,Oral,Sam\n")
    two = school.file("two.csv", "student,score,reason\nbob,20,Oral\n")
    assert school.scores(school.plain(ann=50, bob=50), adjustments=(one, two)) == {"ann": 10, "bob": 20}
    school.decide("ann", Override(30), author="Kim")
    assert school.scores(adjustments=[one])["ann"] == 30
    one.write_text("student,score,reason\n")
    assert school.scores(adjustments=[one])["ann"] == 30
    assert [decision.author for decision in school.book().log("ann")] == ["Sam", "Kim"]
    for sheet, score in ((one, 1), (two, 2)):
        sheet.write_text(f"student,score,reason\nbob,{score},Oral\n")
    with pytest.raises(CourseError, match="one.csv and .*two.csv disagree on bob's override"):
        school.grade(adjustments=[one, two])


def test_partners_share_the_work_and_keep_their_own_results(school):
    roster = "id,group\nann,red\nbob,red\ncy,red\ndee,blue\neve,blue\nfay,blue\n"
    download = school.plain(ann=80, dee=60, eve=60)
    grades = school.grade(download, roster=school.file("roster.csv", roster), release=True)
    assert [(g.score, g.held) for g in grades.values()] == [*[(80, False)] * 3, *[(60, False)] * 2, (0, True)]
    book = school.book()
    decide(book, "ann", Override(5))
    decide(book, "ann", Credit("walk", 9))
    decide(book, "cy", Excuse())
    decide(book, "fay", MatchSubmission("eve"))
    assert school.export("ann", "bob", "cy", "fay") == {"ann": "5", "bob": "84", "cy": "EX", "fay": "60"}
    assert [school.results(id)["score"] for id in ("ann", "bob", "cy")] == [5, 84, None]
    decide(book, "ann", MatchSubmission("dee"))
    assert [book.grade(id).final_score for id in ("ann", "bob")] == [None, None]
    school.file(SHEET, "student,dismiss\nall,Two submissions\n")
    assert school.export("bob") == {"bob": "60"}


def test_a_misnamed_submission_is_matched_to_its_student(school):
    roster = school.file("roster.csv", "id,name\nann,Ann Alpha\nbob,Bob Beta\n")
    assert school.grade(school.plain(ann=80, bob_beta=70), roster=roster)["bob"].held
    school.decide("bob", MatchSubmission("bob_beta"))
    assert school.export("ann", "bob", "bob_beta") == {"ann": "80", "bob": "70"}
    assert not any(grade.flags for grade in school.book().grades())


def test_a_decision_follows_a_student_whose_id_changes_when_they_hand_in(school):
    roster = school.file("roster.csv", "id,username\n1,ann\n2,bob\n4,cy\n")
    school.grade(school.timed(**{"1": (50, 0), "2": (50, 0)}), roster=roster)
    school.decide("4", Extension(days=2))
    grades = school.grade(school.timed(cy=(100, 30)))
    assert "4" not in grades and grades["cy"].score == 100


def test_the_terms_sheet_is_read_as_a_spreadsheet_saves_it(school):
    sheet = "Arrangements\n\nStudent;Extension;Remarks\n4.411;1,5 days;Ask Sam\n;;\n"
    school.file("term/standing.csv", sheet.encode("utf-16"))
    assert school.scores(school.timed(**{"4411": (100, 30), "4412": (100, 30)})) == {"4411": 100, "4412": 80}


def test_every_view_shows_an_override_and_keeps_its_reason_for_staff(school):
    school.grade(school.plain(ann=100, bob=50), release=True)
    school.decide("ann", Override(22, "mean"), staff_note="Copied from the board")
    assert school.export("ann", "bob")["ann"] == school.total()["ann"]["hw1"] == "82"
    results, page = school.results("ann"), school.page("ann")
    assert results["score"] == sum(test.get("score", 0) for test in results["tests"]) == 82
    assert "22 / 40" in page and "staff" in page.lower()
    assert "Copied" in school.table()["ann"]["notes"] and "Copied" not in page + str(results)


def test_an_answer_that_starts_on_its_headings_line_is_marked_again_when_it_changes(school):
    school.configure(written=True)
    for words, flags in (("the ML estimate", []), ("the unbiased estimate", ["why"])):
        files = {"ann/hw1.py": school.source(50), "ann/answers.md": f"## why: {words}\n\n## how\n\nSo\n"}
        school.grade(school.write(files | {"bob/hw1.py": ""}))
        school.file(SHEET, "student,written_why,written_how\nann,4,5\n")
        assert [flag.question for flag in school.book().grade("ann").flags] == flags
    assert school.export("ann") == {}


def test_points_above_the_maximum_are_held_until_they_are_confirmed_as_a_bonus(school):
    school.configure(written=True)
    school.grade(school.plain(ann=100, bob=100, cy=100))
    rows = (
        "student,written_why,written_how,score,reason,bonus,dismiss\nann,12,10,,,{0},\nbob,,,124,Oral,{0},\n"
    )
    school.file(SHEET, rows.format("") + "cy,12,10,,,,\n")
    assert school.export("ann", "bob", "cy") == {}
    school.file(SHEET, rows.format("yes") + "cy,12,10,,,,bonus\n")
    assert [grade.final_score for grade in school.book().grades()] == [122, 124, 120]


def test_one_row_of_a_sheet_settles_a_cause_for_all_who_share_it(school):
    files = {
        f"{name}_{n}_90{n}_hw1.py": school.source(50) for n, name in enumerate(("a_LATE", "b_LATE", "c"), 1)
    }
    school.grade(school.write(files))
    assert school.export("1", "2", "3") == {"3": "50"}
    school.file(SHEET, "student,dismiss,days_late\nall,lateness,\n2,,2\n")
    assert school.export("1", "2", "3") == {"1": "50", "2": "40", "3": "50"}
    school.file(SHEET, "student,days_late\n2,2\n")
    assert school.export("1", "2", "3") == {"2": "40", "3": "50"}


def test_a_stray_upload_does_not_silently_replace_a_students_own_work(school):
    files = {"annalpha_1_901_hw1.py": school.source(80), "annagain_9_902_hw1.py": school.source(30)}
    files["bobbeta_2_903_hw1.py"] = school.source(50)
    school.grade(
        school.write(files),
        roster=school.file("roster.csv", "id,name\n1,Ann Alpha\n2,Bob Beta\n"),
        release=True,
    )
    book = school.book()
    decide(book, "1", MatchSubmission("9"))
    assert school.export("1", "2") == {"2": "50"}
    decide(book, "1", Dismiss(book.grade("1").flags[0].key))
    assert school.export("1", "2") == {"1": "30", "2": "50"}
    with zipfile.ZipFile(io.BytesIO(pack_feedback(book, None, "canvas")[1])) as pages:
        assert pages.read("annalpha_1_901_feedback.html").decode() == school.page("1")
    decide_all(book, [Proposal("1", MatchSubmission("9"), withdraw=True)])
    assert school.export("1") == {"1": "80"}


@pytest.mark.parametrize("name", ["Adjustments.CSV", "adjustments.tsv", "adjustments.csv.txt"])
def test_a_sheet_is_found_however_it_was_saved(school, name):
    school.grade(school.plain(ann=50, bob=50))
    school.file(f"term/hw1/{name}", "student,score,reason\nann,70,Oral\n")
    assert school.export("ann") == {"ann": "70"}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hw1/adjustments (1).csv", "looks meant as adjustments.csv"),
        ("hw1/standing.csv", "is for the whole term"),
        ("adjustments.csv", "does not say which assignment"),
    ],
)
def test_a_sheet_under_the_wrong_name_or_in_the_wrong_place_is_not_passed_over(school, name, message):
    school.grade(school.plain(ann=50, bob=50))
    school.file(f"term/{name}", "student,extension\nann,2\n")
    with pytest.raises(CourseError, match=message):
        school.export("ann")


def test_a_faulty_sheet_holds_its_own_assignment_and_stops_no_other(school):
    school.grade(school.plain(ann=50, bob=50))
    school.file(SHEET, "student,excused\nann,perhaps\n")
    assert school.scores(school.plain("hw2", ann=70, bob=70), "hw2") == {"ann": 70, "bob": 70}
    assert [(row["hw1"], row["total"]) for row in school.total().values()] == [("", "")] * 2
    assert "neither yes nor no" in school.warnings


@pytest.mark.parametrize(
    "rows", ["4.401E+03,mean,30,r", "４４０１,ｍｅａｎ,30,r", "4401,Mean.,30,r", "4401,mean,30,r\nTotal,,30,"]
)
def test_an_override_is_read_as_a_spreadsheet_or_a_keyboard_wrote_it(school, rows):
    school.grade(school.plain(**{"4401": 100}))
    school.file("term/hw1/adjustments.csv", f"student,question,score,reason\n{rows}\n")
    assert school.scores() == {"4401": 90}
