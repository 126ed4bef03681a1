"""Settling flags, correcting a copy, releasing, and what each student is then told."""

import io
import json
import zipfile
from base64 import b64encode
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from autograder.policy.decisions import CLASS, Dismiss
from autograder.services.attempt_files import AttemptFiles
from autograder.services.results import save_searches
from autograder.web.staff.keys import key_of
from tests.web.staff.marker import Marker


def told(book, student):
    page = BeautifulSoup((book.out / "students" / student / "feedback.html").read_text(), "html.parser")
    return " ".join(page.main.text.split())


def release(marker):
    marker.open("/a/toy/release")
    marker.submit("button[name=released]")


def test_every_page_opens_and_unmarked_work_is_no_flag(ada):
    for address in ("/", "/term", "/a/toy/", "/a/toy/students", "/a/toy/written/how/next", "/term/leads"):
        assert ada.open(address).select("main h1")
    for tab in ada.open("/a/toy/").select("nav a"):
        assert ada.open(tab["href"]).select_one("nav [aria-current]")["href"] == tab["href"]
    for student in ("fay", "gus", "hal", "stranger"):
        for part in ada.student(student).select("[data-load]"):
            assert ada.client.get(part["data-load"]).status_code == 200
    ada.open("/a/toy/flags")
    assert "Not on the roster" in ada.text("main") and "Ann Sample" not in ada.text("main section")


def test_a_stray_submission_is_matched_and_the_match_undone(ada, book):
    ada.open("/a/toy/flags")
    form = f"form[action$='{key_of('stranger')}/decide/match']"
    assert "Choose from the list" in ada.submit(form, 400, other="nobody")
    ada.submit(form, other="hal")
    assert book.grade("hal").submission == "stranger" and not ada.page.select(form)
    ada.undo()
    assert book.grade("hal").status == "missing"


def test_a_students_page_shows_their_marks_comments_and_lateness_and_adds_up(ada, book):
    ada.answer("ann")
    ada.submit("#item-1")
    ada.submit("#new-comment", text="Say <b>why</b>.")
    ada.student("ann")
    ada.submit("#line-comment", file="toy.py", line="1", text="A note on a line.")
    assert "needs a reason" in ada.decide("ann", "override", 400, question="mean", score="22")
    ada.decide("ann", "override", question="mean", score="22", told="It loops.", why="FOR STAFF")
    assert "could be" in ada.decide("ann", "lateness", 400, when="01/02/2027 10:00")
    ada.decide("ann", "lateness", when="2 days", why="FOR STAFF")
    ada.open("/a/toy/release")
    ada.submit("form[action$='/export/grades']")
    assert "2 days late" in told(book, "ann")
    assert not any(words in told(book, "ann") for words in ("derivative", "Say", "note on", "Staff set"))
    release(ada)
    page, results = told(book, "ann"), (book.out / "students" / "ann" / "results.json").read_text()
    for words in (
        "The mean 22 / 40 Staff set this score to 22. The checks gave 40. It loops.",
        "the derivative +3 Missed: it is a minimum",
        "3 of 5 marks, which is 6 of 10 points. Say <b>why</b>.",
        "A note on a line.",
        "2 days late, with 1 slip day spent, which costs 10%.",
        "0 slip days left",
        "Checked questions 82 Written answers, so far 6",
        "Late penalty, of 88 points −8.8 Your score 79.2 / 120",
    ):
        assert words in page
    assert "FOR STAFF" not in page + results and "Ada" not in page + results
    assert sum(test.get("score", 0) for test in json.loads(results)["tests"]) == 88


def test_partners_and_those_with_no_work_each_get_their_own_result(ada, book):
    ada.decide("fay", "excuse", why="FOR STAFF")
    ada.decide("eve", "override", score="50", why="FOR STAFF")
    ada.decide("hal", "excuse")
    release(ada)
    assert "Eve Sample 50 of 120 Staff set your score to 50." in told(book, "eve")
    for student in ("fay", "hal"):
        assert "Sample Excused You are excused" in told(book, student) and "of 120" not in told(book, student)
    assert "/students/fay/" in (book.out / "staff" / "pages" / "fay.html").read_text()


def test_exports_have_the_latest_marks_and_replace_anothers_grade_only_if_asked(ada, book):
    for question in ("why", "how"):
        ada.answer("ann", question)
        ada.submit("#full")
    ada.open("/a/toy/release")

    def export(cell, **options):
        text = f"Student,ID,Section,Means and spreads (1)\nPoints Possible,,,120\nAnn Sample,ann,A,{cell}\n"
        return ada.submit("[name=sheet]", lms="canvas", sheet=io.BytesIO(text.encode()), **options)

    assert "Filled in 1" in export("") and b"ann,A,120" in ada.file
    assert "Left alone" in export("77") and b"ann,A,120" not in ada.file
    assert "Filled in 1" in export("77", overwrite="on") and b"ann,A,120" in ada.file
    ada.submit("form[action$='/export/feedback']")
    assert any("ann" in name for name in zipfile.ZipFile(io.BytesIO(ada.file)).namelist())
    ada.decide("ann", "override", score="99", why="A test")
    for address in ("/a/toy/export/grades.csv", "/term.csv"):
        assert ",99," in ada.client.get(address).text


def test_taking_a_release_back_takes_hidden_checks_off_the_written_pages(ada, book):
    release(ada)
    assert "(hidden)" in told(book, "ann")
    ada.undo()
    assert "(hidden)" not in told(book, "ann")


def test_an_override_made_twice_is_withdrawn_and_one_above_the_maximum_confirmed(ada, book):
    for score in ("50", "60"):
        ada.decide("ann", "override", score=score, why="A test")
    ada.submit("#history [name=entry]")
    assert book.grade("ann").score == 100
    assert "confirm it as a bonus" in ada.decide("ann", "override", score="125", why="A prize")
    assert book.grade("ann").final_score is None
    ada.decide("ann", "bonus")
    assert book.grade("ann").final_score == 125 and "Reason: A prize" in book.grade("ann").notes


def test_a_rubric_is_withdrawn_only_once_no_mark_rests_on_it(ada):
    ada.answer("ann")
    ada.submit("#full")
    ada.open("/a/toy/history")
    assert "Marks rest on this rubric" in ada.submit("#class [name=entry]", 409)
    ada.submit("#class + section [name=entry]")
    unmarked = ada.reply["undo"]
    assert "Withdrew the rubric" in ada.submit("#class [name=entry]")
    assert "Marks rest on this rubric" in ada.undo(unmarked, 409)


def test_one_action_settles_all_who_share_a_cause_but_none_that_the_page_did_not_count(ada, bo, book):
    for student in ("ann", "bob"):
        ada.decide(student, "override", score="130", why="A prize")
    ada.open("/a/toy/flags")
    assert "2 students" in ada.text("#causes")
    bo.decide("cat", "override", score="130", why="A slip")
    ada.submit("#causes form[action$=bonus]", 409)
    assert "3 students" in ada.submit("#causes form[action$=dismiss]")
    assert [grade.final_score for grade in book.grades(["ann", "bob", "cat"])] == [120] * 3


def test_a_cause_that_is_the_whole_classs_takes_one_dismissal(ada, book, folder, edit):
    edit(folder / "course" / "grading.yml", "2025-01-10", "2125-01-10")
    ada.open("/a/toy/flags")
    (flag,) = book.grade("hal").flags
    ada.submit("#causes form[action$=dismiss]")
    assert book.latest(CLASS, Dismiss, flag.key).author == "Ada" and not book.grade("hal").held


def test_a_marker_marks_a_ta_settles_and_only_an_instructor_releases_and_exports(site, ada, book):
    mo, tam = Marker(site, "Mo", "marker"), Marker(site, "Tam", "ta")
    mo.answer("ann")
    mo.submit("#full")
    assert book.grade("ann").breakdown["why"].decision.author == "Mo"
    tam.decide("ann", "extend", when="2")
    extension = tam.reply["undo"]
    assert not mo.student("ann").select("form[action*='/decide/']")
    mo.post(f"{mo.address}/decide/excuse", 403, attempt=1)
    mo.undo(extension, 403)
    mo.post("/a/toy/withdraw", 403, entry=extension["entries"])
    tam.post("/a/toy/release", 403, released="yes")
    release(ada)
    tam.undo(ada.reply["undo"], 403)
    assert book.released and book.grade("ann").lateness.extension
    for address in ("/a/toy/export/grades.csv", "/term.csv"):
        assert tam.client.get(address).status_code == 403


@pytest.mark.exhaustive
def test_a_score_for_a_submission_that_is_only_a_pdf_ends_its_review(ada, book, hand_in, folder):
    hand_in({"hal/all.pdf": (folder / "download" / "dan" / "report.pdf").read_bytes()})
    release(ada)
    assert book.grade("hal").status == "needs review" and "Staff will look at it" in told(book, "hal")
    ada.decide("hal", "override", score="70", why="Read by eye")
    ada.open("/a/toy/release")
    ada.submit("form[action$='/export/grades']")
    written = "".join(path.read_text() for path in (book.out / "students" / "hal").iterdir())
    assert book.grade("hal").status == "reviewed" and "70 of 120" in told(book, "hal")
    assert "will look" not in written and "needs review" not in written


@pytest.mark.exhaustive
def test_a_comment_on_a_line_follows_its_code_in_a_corrected_copy(ada, book):
    def correct(source):
        ada.open(f"/a/toy/students/{key_of('ann')}/correct")
        ada.submit("#copy", **{"source-0": source})

    def commented():
        lines = [note.find_previous(class_="line") for note in ada.student("ann").select(".code .comment")]
        page = ada.open(f"{ada.address}/feedback?released")
        return [int(line.button.text) for line in lines], [
            " ".join(m.text.split()) for m in page.select("mark")
        ]

    twins = "def a():\n    return 0\ndef b():\n    return 0\nlimit = 10\n"
    correct(twins)
    ada.student("ann")
    for line in (4, 5):
        ada.submit("#line-comment", file="toy.py", line=line, text=f"On {line}.")
    correct("import os\nimport sys\n" + twins.replace("10", "11"))
    assert commented() == ([6, 7], ["6 return 0", "7 limit = 10"])
    correct("pass\n")
    assert commented() == ([1, 1], ["1 return 0", "1 limit = 10"])


@pytest.mark.exhaustive
def test_a_broken_line_is_pointed_at_and_a_corrected_copy_graded_beside_the_original(ada, book):
    before = book.grade("gus").score
    broken = ada.open(f"/a/toy/students/{key_of('gus')}/correct").textarea.text.removeprefix("\n")
    assert "def walk(`" in ada.text("#preview")
    ada.submit("#copy", **{"source-0": broken.replace("walk(`", "walk(").replace("\n", "\r\n")})
    assert before < book.grade("gus").score == 100
    assert len(ada.student("gus").select("#correction .added, #correction .removed")) == 2
    assert AttemptFiles.of(book, book.inputs("gus").counted).read("toy.py").decode() == broken


@pytest.mark.exhaustive
def test_a_check_is_shown_in_full_and_undoing_a_correction_grades_the_original(ada, book, right):
    ada.open(f"/a/toy/students/{key_of('bob')}/correct")
    ada.submit("#copy", **{"source-0": f"{right}\ndef mean(X):\n    return X.sum(axis=0)\n"})
    undo = ada.reply["undo"]
    ada.open(ada.student("bob").select_one("a[href*='/checks?']")["href"])
    assert "The reference returns" in ada.text("main")
    ada.student("bob")
    ada.undo(undo)
    assert book.grade("bob").score == 100


@pytest.mark.exhaustive
def test_a_plot_questions_picture_is_shown_across_the_class_and_on_the_students_page(ada, book, folder, edit):
    edit(folder / "course" / "grading.yml", "functions: [walk]", "functions: [walk]\n        kind: plot")
    assert "is up to date" in ada.post(f"/a/toy/students/{key_of('ann')}/regrade")
    Image.new("RGB", (40, 30), "red").save(png := io.BytesIO(), "PNG")
    record = book.record(result := book.grade("ann").result)
    checks = record.result.questions["walk"].outcome.checks
    checks[-1] = replace(checks[-1], picture=b64encode(png.getvalue()).decode())
    save_searches(book, [(result, record)])
    (shown,) = ada.open("/a/toy/plots").select("img.plot")
    assert ada.student("ann").select_one("img.plot")["src"] == shown["src"]
    assert Image.open(io.BytesIO(ada.client.get(shown["src"]).content)).size == (40, 30)


@pytest.mark.exhaustive
def test_choosing_an_attempt_or_a_file_grades_it_and_an_extension_takes_the_penalty_off(ada, hand_in, right):
    wrong = f"{right}\ndef walk(n, rng):\n    return 0\n"
    hand_in({"bob/toy.py": wrong, "cat/other.py": wrong})
    assert "Bob Sample: 100 of 120" in ada.decide("bob", "attempt", number="1")
    assert "Cat Sample: 80 of 120" in ada.decide("cat", "file", path="other.py")
    assert "Bob Sample: 80 of 120" in ada.decide("bob", "lateness", when="2025-01-13 09:00")
    assert "Bob Sample: 100 of 120" in ada.decide("bob", "extend", when="Jan 13, 2025")
