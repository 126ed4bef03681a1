"""The term's page, and terms that are old, copied or edited while they are served."""

import csv
import io
import shutil
import zipfile
from pathlib import Path

import pytest

from autograder.services.opening import open_gradebook
from tests.web.staff.marker import Marker

RELEASE_2 = Path(__file__).parents[2] / "release_2" / "written.zip"


def test_the_terms_page_shows_the_sums_who_has_left_or_is_behind_and_a_faulty_sheet(school, serve):
    school.configure(hw2="weight: 3")
    school.grade(school.plain(ann=100, bob=20, cat=80))
    school.grade(school.plain("hw2", ann=50, bob=20), "hw2")
    ada = Marker(serve(school.term), "Ada")
    school.file("term/standing.csv", "student,dropped\ncat,yes\n")
    ada.open("/term")
    assert "62.5 100 × (1 × 100/100 + 3 × 50/100) / 4" in ada.text("#students")
    assert "Total below 50" in ada.text("#behind") and ada.text("#left") == "cat"
    ada.submit("#standing [name=entry]")
    assert not ada.page.select("#left")
    school.file("term/standing.csv", "student,dropped\ncat,perhaps so\n")
    assert "perhaps so" in ada.open("/term").select_one("main > .note.bad").text


def test_two_rows_are_said_to_be_one_person_or_not(school, serve):
    school.grade(school.plain(ann=100, bob=60))
    school.grade(school.plain("hw2", ann2=50, bob2=60), "hw2")
    ada, bo = (Marker(site, name) for site in [serve(school.term)] for name in ("Ada", "Bo"))
    for marker in (ada, bo):
        marker.open("/term")
    ada.submit("#unsure form:has([value=ann][name=student]) [value=ann2]")
    assert "Ada changed this" in bo.submit("#unsure form:has([value=ann][name=student]) [value='']", 409)
    ada.submit("#unsure form:has([value=bob][name=student]) [value='']")
    rows = csv.DictReader(io.StringIO(ada.client.get("/term.csv").content.decode("utf-8-sig")))
    assert {row["student"]: row["total"] for row in rows} == {"ann": "75", "bob": "30", "bob2": "30"}


@pytest.mark.sqlite
def test_a_copy_of_a_course_with_its_term_is_served_from_the_copy(folder, tmp_path, serve, edit):
    copy = shutil.copytree(folder, tmp_path / "second")
    edit(copy / "course" / "solutions" / "written" / "toy.md", "vanishes", "is zero")
    ada = Marker(serve(copy / "term"), "Ada")
    assert "derivative is zero" in ada.answer("ann").text
    ada.submit("#full")
    marks = [open_gradebook(top / "term" / "toy").grade("ann").questions["why"] for top in (copy, folder)]
    assert marks == [10, None]


@pytest.mark.exhaustive
def test_a_term_from_the_last_release_opens_with_every_mark(tmp_path, serve):
    zipfile.ZipFile(RELEASE_2).extractall(tmp_path)
    site, marks = serve(tmp_path / "term", tmp_path / "course"), 0
    for id, book in site.term.books.items():
        ada = Marker(site, "Ada", assignment=id)
        for tab in ada.open(f"/a/{id}/").select("nav a"):
            ada.open(tab["href"])
        with (tmp_path / "expected" / "term" / id / "grades.csv").open(encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                page = ada.student(row["student"])
                for question in [name for name in book.assignment.written if row[name]]:
                    item = page.select_one(f".item:has(.quiet:-soup-contains('{question} · marked by'))")
                    assert float(item.select_one(".number").text.split()[0]) == round(float(row[question]), 2)
                    assert not item.a or ada.open(item.a["href"]).select("#total")
                    marks += 1
    assert marks > 20 and "4401" in ada.open("/term").text
