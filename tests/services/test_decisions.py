"""The log of decisions, the ways into it, and the flags on decisions that have become doubtful."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from autograder.services.outputs import write_outputs
from autograder.errors import CourseError
from autograder.gradebook import Conflict, Proposal
from autograder.policy.decisions import (
    CLASS,
    Comment,
    Credit,
    Dismiss,
    Excuse,
    Extension,
    Mark,
    MatchSubmission,
    Memo,
    Override,
    Rubric,
    RubricItem,
    SavedComment,
    Submitted,
)

SHEET = "term/hw1/adjustments.csv"


def test_an_override_that_a_regrade_overtakes_is_flagged(school):
    school.grade(school.plain(ann=50, bob=50, cy=50, dee=50))
    school.file(SHEET, "student,question,score,reason\nann,mean,30,Appeal\nbob,walk,15,Appeal\ncy,,65,Oral\n")
    school.book().decide("dee", Credit("mean", 5))
    assert not any(grade.flags for grade in school.grade().values())
    school.fix_check(20)
    grades = school.grade()
    assert grades["ann"].attention == ["mean was set to 30 when the checks gave 20. They now give 40."]
    assert [(g.score, len(g.flags)) for g in grades.values()] == [(60, 1), (75, 0), (65, 1), (70, 1)]
    school.delete("hw1/staff/records")
    assert "They now give 40" in school.grade()["ann"].attention[0]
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
    book.decide_all([Proposal("ann", Mark("why", points=9), attempt=1)])  # from a page opened earlier
    assert book.grade("ann").flags
    book.decide("ann", Mark("why", points=9))
    assert (book.grade("ann").score, book.grade("ann").flags) == (64, [])


def test_other_decisions_are_flagged_by_a_new_attempt_until_dismissed(school):
    roster = school.file("roster.csv", "id\nann\nbob\ncy\ndee\n")
    school.grade(school.timed(ann=(50, 1), bob=(50, 1)), roster=roster)
    book = school.book()
    rulings = {"ann": Submitted(days_late=0), "bob": Override(20, "walk"), "cy": Excuse(), "dee": Override(9)}
    book.decide_all(Proposal(student, ruling) for student, ruling in rulings.items())
    grades = school.grade(school.timed(**dict.fromkeys(rulings, (100, 30))))
    assert [(g.score, len(g.flags)) for g in grades.values()] == [(80, 1), (80, 1), (None, 1), (9, 1)]
    book.decide("dee", Dismiss(grades["dee"].flags[0].key))
    assert not book.grade("dee").flags
    assert school.grade(school.timed(dee=(90, 31)))["dee"].flags


def test_rubric_items_and_saved_comments_change_for_everyone_who_has_them(school):
    school.configure(written=True)
    school.grade(school.plain(ann=100, bob=100))
    book = school.book()
    book.decide(CLASS, Rubric("why", 4, [RubricItem("a", 1, "States it"), RubricItem("b", 3, "Proves it")]))
    book.decide_all([Proposal("ann", Mark("why", ["a"])), Proposal("bob", Mark("why", ["a", "b"], extra=-1))])
    book.decide("ann", Comment("1", "", "why", saved="s"))
    book.decide("ann", Memo("viva", data={"sound": True}), why="Not in any note")
    assert [(g.questions["why"], g.unmarked, g.notes) for g in book.grades()] == [
        (2.5, ["how"], []),
        (7.5, ["how"], []),
    ]
    book.decide(CLASS, Rubric("why", 4, [RubricItem("a", 3, "Says so"), RubricItem("b", 3, "Proves it")]))
    book.decide(CLASS, SavedComment("s", "Where is the proof?"))
    ann, bob = school.book().grades()
    assert (ann.score, bob.score, ann.breakdown["why"].items[0].text) == (107.5, 110, "Says so")
    assert [comment.text for comment in ann.comments] == ["Where is the proof?"]


def test_undo_is_a_new_entry_and_two_markers_cannot_overwrite_each_other(school):
    school.grade(school.plain(ann=50, bob=50))
    one, other = school.book(), school.book()
    first = one.decide("ann", Override(60), by="Sam", why="Oral", expect=0)
    with pytest.raises(Conflict, match="Sam changed this"):
        other.decide_all([Proposal("bob", Override(1)), Proposal("ann", Override(70), expect=0)], by="Kim")
    second = other.decide("ann", Override(70), by="Kim", expect=first.id)
    with pytest.raises(Conflict):
        one.undo([first.id])
    for entry, score in ((second, 60), (first, 50)):
        one.undo([entry.id], by="Lee")
        assert [grade.score for grade in other.grades()] == [score, 50]
    assert [(d.by, d.attempt, d.undoes) for d in other.log("ann")] == [
        ("Sam", 1, 0),
        ("Kim", 1, 0),
        ("Lee", 1, second.id),
        ("Lee", 1, first.id),
    ]

    def race(book):
        try:
            return book.decide("bob", Override(1), expect=0)
        except Conflict:
            return None

    with ThreadPoolExecutor(4) as pool:
        assert len(list(filter(None, pool.map(race, [one, other, one, other])))) == 1


def test_a_decision_needs_no_regrade_and_can_be_made_during_one(school):
    school.grade(school.plain(ann=50, bob=50), release=True)
    book, results = school.book(), school._result

    def decide_meanwhile(*arguments):
        book.decide("bob", Override(20, "walk"))
        return results(*arguments)

    school._result = decide_meanwhile
    assert school.scores(school.plain(ann=70, bob=50)) == {"ann": 70, "bob": 60}
    school.lives = 0
    book.decide("ann", Override(88))
    write_outputs(book)
    assert (school.table()["ann"]["score"], school.results("ann")["score"]) == ("88", 88)


@pytest.mark.parametrize(
    ("student", "ruling", "message"),
    [
        ("zed", Excuse(), "No student .* 'zed'"),
        ("ann", Override(21, "walk"), "between 0 and 20"),
        ("ann", Override(float("nan")), "between 0 and 100"),
        ("ann", Mark("mean", points=1), "No question 'mean' takes this"),
        ("ann", Extension(until=datetime(2027, 5, 1)), "needs a time zone"),
        (CLASS, Excuse(), "about one student"),
    ],
)
def test_a_decision_that_cannot_be_meant_is_refused(school, student, ruling, message):
    school.grade(school.plain(ann=50, bob=50))
    with pytest.raises(CourseError, match=message):
        school.book().decide(student, ruling)
    assert school.book().log() == []


def test_every_sheet_counts_and_an_unchanged_row_never_undoes_a_later_decision(school):
    one = school.file("one.csv", "student,score,reason,decided_by\nann,10,Oral,Sam\n")
    two = school.file("two.csv", "student,score,reason\nbob,20,Oral\n")
    assert school.scores(school.plain(ann=50, bob=50), adjustments=(one, two)) == {"ann": 10, "bob": 20}
    school.book().decide("ann", Override(30), by="Kim")
    assert school.scores()["ann"] == 30
    one.write_text("student,score,reason\n")
    assert school.scores()["ann"] == 30
    assert [decision.by for decision in school.book().log("ann")] == ["Sam", "Kim"]
    for sheet, score in ((one, 1), (two, 2)):
        sheet.write_text(f"student,score,reason\nbob,{score},Oral\n")
    with pytest.raises(CourseError, match="one.csv and .*two.csv disagree on bob's override"):
        school.grade()


def test_partners_share_the_work_and_keep_their_own_results(school):
    roster = "id,group\nann,red\nbob,red\ncy,red\ndee,blue\neve,blue\nfay,blue\n"
    download = school.plain(ann=80, dee=60, eve=60)
    grades = school.grade(download, roster=school.file("roster.csv", roster), release=True)
    assert [(g.score, g.held) for g in grades.values()] == [*[(80, False)] * 3, *[(60, False)] * 2, (0, True)]
    book = school.book()
    assert book.store.record("dee").student.group == book.store.record("eve").student.group != ""
    book.decide("ann", Override(5))
    book.decide("ann", Credit("walk", 9))
    book.decide("cy", Excuse())
    book.decide("fay", MatchSubmission("eve"))
    assert school.export("ann", "bob", "cy", "fay") == {"ann": "5", "bob": "84", "cy": "EX", "fay": "60"}
    assert [school.results(id)["score"] for id in ("ann", "bob", "cy")] == [5, 84, None]
    book.decide("ann", MatchSubmission("dee"))
    assert school.scores()["bob"] == 60


def test_a_misnamed_submission_is_matched_to_its_student(school):
    roster = school.file("roster.csv", "id,name\nann,Ann Alpha\nbob,Bob Beta\n")
    assert school.grade(school.plain(ann=80, bob_beta=70), roster=roster)["bob"].held
    school.book().decide("bob", MatchSubmission("bob_beta"))
    assert school.export("ann", "bob", "bob_beta") == {"ann": "80", "bob": "70"}
    assert not any(grade.flags for grade in school.book().grades())


def test_a_decision_follows_a_student_whose_id_changes_when_they_hand_in(school):
    roster = school.file("roster.csv", "id,username\n1,ann\n2,bob\n4,cy\n")
    school.grade(school.timed(**{"1": (50, 0), "2": (50, 0)}), roster=roster)
    school.book().decide("4", Extension(days=2))
    grades = school.grade(school.timed(cy=(100, 30)))
    assert "4" not in grades and grades["cy"].score == 100


def test_the_terms_sheet_is_read_as_a_spreadsheet_saves_it(school):
    sheet = "Arrangements\n\nStudent;Extension;Remarks\n4.411;1,5 days;Ask Sam\n;;\n"
    school.file("term/standing.csv", sheet.encode("utf-16"))
    assert school.scores(school.timed(**{"4411": (100, 30), "4412": (100, 30)})) == {"4411": 100, "4412": 80}


def test_every_view_shows_an_override_and_keeps_its_reason_for_staff(school):
    school.grade(school.plain(ann=100, bob=50), release=True)
    school.book().decide("ann", Override(22, "mean"), why="Copied from the board")
    assert school.export("ann", "bob")["ann"] == school.total()["ann"]["hw1"] == "82"
    results, page = school.results("ann"), school.page("ann")
    assert results["score"] == sum(test.get("score", 0) for test in results["tests"]) == 82
    assert "22 / 40" in page and "staff" in page.lower()
    assert "Copied" in school.table()["ann"]["notes"] and "Copied" not in page + str(results)
