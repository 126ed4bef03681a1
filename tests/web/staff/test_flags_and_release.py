"""Settling flags, correcting a copy, releasing, and what each student is then told."""

import io
import json
from base64 import b64encode
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from autograder.services.grade import Options, grade_class
from autograder.web.staff.desk import key_of


def told(book, student):
    page = BeautifulSoup((book.store.student_folder(student) / "feedback.html").read_text(), "html.parser")
    return " ".join(page.main.text.split())


def release(marker):
    marker.open("/a/toy/release")
    marker.submit("button[name=released]")


def test_every_page_opens_and_unmarked_work_is_no_flag(ada):
    for address in ("/", "/term", "/a/toy/", "/a/toy/students", "/a/toy/release", "/a/toy/written/how/next"):
        assert ada.open(address).select("main h1")
    for student in ("fay", "gus", "hal", "stranger"):
        for part in ada.student(student).select("[data-load]"):
            assert ada.client.get(part["data-load"]).status_code == 200
    assert "flagged in toy" in ada.open("/term").text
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
    page, results = told(book, "ann"), (book.store.student_folder("ann") / "results.json").read_text()
    for words in (
        "The mean 22 / 40 Staff set this score to 22. The checks gave 40. It loops.",
        "the derivative +3 3 of 5 marks, which is 6 of 10 points. Say <b>why</b>.",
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
    assert "/students/fay/" in (book.store.root / "staff" / "pages" / "fay.html").read_text()


def test_an_export_has_the_latest_mark(ada):
    ada.answer("ann")
    ada.submit("#full")
    ada.open("/a/toy/release")
    sheet = io.BytesIO(
        b"Student,ID,Section,Means and spreads (1)\nPoints Possible,,,120\nAnn Sample,ann,A,\n"
    )
    assert "Filled in 1" in ada.post("/a/toy/export/sheet", lms="canvas", sheet=(sheet, "../sheet.csv"))
    with ada.client.get(ada.reply["download"]) as download:
        assert "ann,A,110" in download.text


def test_a_broken_line_is_pointed_at_and_a_corrected_copy_graded_beside_the_original(ada, book):
    before = book.grade("gus").score
    broken = ada.open(f"/a/toy/students/{key_of('gus')}/correct").textarea.text.removeprefix("\n")
    assert "def walk(`" in ada.text("#preview")
    ada.submit("#copy", **{"source-0": broken.replace("walk(`", "walk(").replace("\n", "\r\n")})
    assert before < book.grade("gus").score == 100
    assert len(ada.student("gus").select("#correction .added, #correction .removed")) == 2
    assert book.store.vault.read(book.attempts("gus")[0], "toy.py").decode() == broken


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


def test_a_plot_questions_picture_is_shown_across_the_class_and_on_the_students_page(ada, book, folder, edit):
    Image.new("RGB", (40, 30), "red").save(png := io.BytesIO(), "PNG")
    record = book.store.record("ann")
    checks = record.result.questions["walk"].outcome.checks
    checks[-1] = replace(checks[-1], picture=b64encode(png.getvalue()).decode())
    book.store.save(record)
    edit(folder / "course" / "grading.yml", "functions: [walk]", "functions: [walk]\n        kind: plot")
    (shown,) = ada.open("/a/toy/plots").select("img.plot")
    assert ada.student("ann").select_one("img.plot")["src"] == shown["src"]
    assert Image.open(io.BytesIO(ada.client.get(shown["src"]).data)).size == (40, 30)


@pytest.mark.exhaustive
def test_choosing_an_attempt_or_a_file_grades_it_and_an_extension_takes_the_penalty_off(
    ada, book, folder, right
):
    (folder / "download" / "bob" / "toy.py").write_text("")
    (folder / "download" / "cat" / "other.py").write_text(f"{right}\ndef walk(n, rng):\n    return 0\n")
    grade_class(book.assignment, folder / "download", book.store.root, Options(search=False))
    assert "Bob Sample: 100 of 120" in ada.decide("bob", "attempt", number="1")
    assert "Cat Sample: 80 of 120" in ada.decide("cat", "file", path="other.py")
    assert "Bob Sample: 80 of 120" in ada.decide("bob", "lateness", when="2027-01-13 09:00")
    assert "Bob Sample: 100 of 120" in ada.decide("bob", "extend", when="Jan 13, 2027")
