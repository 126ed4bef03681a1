"""Ordinary orders of commands, edits and copies, which give no wrong grade and show no hidden check."""

import io
import os
import shutil
import subprocess
import sys
import zipfile
from datetime import date, timedelta

import pytest
from django.utils import timezone

from autograder.authoring.scaffold.dates import reschedule
from autograder.course import Course
from autograder.course.model import SHIPPED_SEED
from autograder.errors import CourseError
from autograder.policy.decisions import Extension, Override
from autograder.services import opening
from autograder.services.export import pack_feedback
from autograder.services.opening import open_gradebook, open_term
from autograder.services.totals import totals

SLIP = "term: {slip_days: 2}"


def packed(school, student):
    with zipfile.ZipFile(io.BytesIO(pack_feedback(school.book(), None, None)[1])) as pages:
        return pages.read(f"{student}.html").decode()


def test_saving_over_a_roster_changes_nothing(school):
    roster = school.file("roster.csv", "id,group\nann,red\nbob,red\ncy,blue\ndee,blue\n")
    before = school.scores(school.plain(ann=100, cy=40), roster=roster)
    roster.write_text("id,group\nann,red\nbob,blue\ncy,blue\ndee,red\n")
    assert school.scores(release=True) == before == {"ann": 100, "bob": 100, "cy": 40, "dee": 40}


def test_a_release_waits_for_an_extension_that_is_still_running(school, monkeypatch):
    school.message = "SECRET"
    roster = school.file("roster.csv", "id,group\nann,red\nbob,red\ncy,blue\n")
    school.grade(school.plain(ann=50, cy=50), roster=roster, release=True)
    school.decide("bob", Extension(days=3))
    for hours, seeing in ((30, ["cy"]), (73, ["ann", "bob", "cy"])):
        now = school.course.assignment("hw1").due + timedelta(hours=hours)
        monkeypatch.setattr(timezone, "now", lambda now=now: now)
        school.grade()
        for read in (school.page, lambda id: packed(school, id), lambda id: str(school.results(id))):
            assert [id for id in ("ann", "bob", "cy") if "SECRET" in read(id)] == seeing


def test_edits_to_grading_yml_apply_at_once(school, edit):
    school.message = "SECRET"
    school.configure(hw1="released: true")
    school.grade(school.timed(ann=(50, 60)), release=True)
    assert school.export("ann") == {"ann": "35"} and "SECRET" in packed(school, "ann")
    edit(school.root / "grading.yml", "2025-01-10", "2025-01-20")
    edit(school.root / "grading.yml", "released: true", "released: false")
    assert "SECRET" not in packed(school, "ann")
    assert school.export("ann") == {"ann": "50"} and "SECRET" not in school.page("ann")


def test_a_result_from_other_checks_or_another_seed_is_held(school, edit):
    school.grade(school.plain(ann=50, bob=50))
    school.fix_check(5)
    school.grade(students=["ann"])
    assert school.export("ann", "bob") == {"ann": "55"}
    school.grade()
    edit(school.root / "grading.yml", "seed: s", "seed: t")
    assert school.export("ann", "bob") == {}


def test_what_cannot_change_a_score_holds_and_regrades_nobody(school, edit):
    school.grade(school.plain(ann=50, bob=50))
    edit(school.root / "grading.yml", "The mean", "The average")
    assert school.export("ann") == {"ann": "50"} and not (school.grade() and school.summary.graded)


@pytest.mark.parametrize("new_seed", [True, False])
def test_rescheduling_leaves_the_old_term_as_it_was_and_asks_for_a_new_one(school, new_seed, monkeypatch):
    school.grade(school.timed(ann=(100, 60)), release=True)
    reschedule(Course.open(school.root), date(2026, 1, 9), new_seed)
    school.fix_check(5)
    assert school.total()["ann"]["total"] == "70"
    for id in ("hw1", "hw2"):
        with pytest.raises(CourseError, match="Start a new term"):
            school.grade(school.plain(id, zed=50, yan=50), id)
    assert list(school.scores(school.plain(zed=50, yan=50), out=school.folder / "next" / "hw1")) == [
        "yan",
        "zed",
    ]
    assert not school.summary.book.released


def test_the_current_folder_never_changes_a_terms_course(school, monkeypatch):
    school.grade(school.timed(ann=(100, 60)))
    monkeypatch.chdir(school.file("other/grading.yml", "course: Another\nseed: x\n").parent)
    assert school.scores(course=None) == {"ann": 70}
    assert school.scores(school.timed("hw2", ann=(100, 60)), "hw2", course=None) == {"ann": 70}
    with pytest.raises(CourseError, match="is a term of 'A synthetic course'"):
        school.grade(course=school.folder / "other")


def test_a_sheet_is_taken_in_by_pack(school):
    school.grade(school.plain(ann=50, bob=50), release=True)
    school.file("term/hw1/adjustments.csv", "student,score,reason\nann,77,Oral\n")
    assert "Staff set your score to 77" in packed(school, "ann")


def test_slip_days_are_not_spent_twice_in_two_folders(school):
    school.configure(SLIP)
    school.grade(school.timed(ann=(100, 30), bob=(100, 0)))
    download = school.timed("hw2", ann=(100, 30), bob=(100, 0))
    grades = school.grade(download, "hw2", out=school.folder / "elsewhere" / "hw2")
    assert [grade.final_score for grade in grades.values()] == [None, 100] and "hw1" in grades["ann"].held_for
    assert school.scores(download, "hw2") == {"ann": 80, "bob": 100}


def test_a_copy_of_an_output_folder_has_no_effect_and_a_renamed_one_carries_on(school):
    school.configure(SLIP)
    for id in ("hw1", "hw2"):
        school.grade(school.timed(id, ann=(100, 30), bob=(100, 0)), id)
    before = school.total()
    copy = shutil.copytree(school.term / "hw1", school.term / "hw1-backup")
    (copy / "adjustments.csv").write_text("student,excused\nann,yes\n")
    assert school.total() == before and not school.warnings
    with pytest.raises(CourseError, match="is a copy of"):
        school.grade(out=copy)
    with pytest.raises(CourseError, match="is part of the term that was in"):
        school.grade(out=shutil.move(copy, school.folder / "away" / "hw1"))
    (school.term / "hw1").rename(school.term / "first")
    assert school.total() == before and school.export("ann", folder="first") == {"ann": "100"}


def test_a_second_folder_for_an_assignment_is_a_term_of_its_own(school):
    school.grade(school.plain(ann=50, bob=50))
    assert list(school.scores(school.plain(cy=10, dee=10), out=school.term / "trial")) == ["cy", "dee"]
    assert list(school.total()) == ["ann", "bob"] and "trial is not counted" in school.warnings


def test_a_folder_in_a_shared_place_writes_nothing_beside_itself_and_can_join_a_term(school, monkeypatch):
    school.configure(SLIP)
    (home := school.folder / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    for id in ("hw1", "hw2"):
        school.grade(school.timed(id, ann=(100, 30), bob=(100, 0)), id, out=home / id)
    assert sorted(path.name for path in home.iterdir()) == ["hw1", "hw2"]
    (home / "hw1" / "adjustments.csv").write_text("student,score,reason\nbob,60,Oral\n")
    open_gradebook(home / "hw1")
    school.term.mkdir()
    for id in ("hw1", "hw2"):
        shutil.move(home / id, school.term)
    assert {id: row["total"] for id, row in school.total().items()} == {"ann": "90", "bob": "80"}
    assert len(school.book().log("bob")) == 1 and not (school.grade() and school.summary.graded)


@pytest.mark.sqlite
@pytest.mark.parametrize("inside", [True, False])
def test_a_copy_of_a_course_with_its_term_uses_the_copy(school, tmp_path_factory, edit, inside):
    school.term = school.root / "graded" if inside else school.term
    school.grade(school.timed(ann=(100, 60)))
    copy = shutil.copytree(school.folder, tmp_path_factory.mktemp("copies") / "copy")
    edit(copy / "course" / "grading.yml", "percent_per_day: 10", "percent_per_day: 20")
    assert open_gradebook(copy / school.term.relative_to(school.folder) / "hw1").grade("ann").score == 40
    assert school.book().grade("ann").score == 70


def test_a_term_gives_its_grades_when_its_course_is_gone(school):
    school.grade(school.timed(ann=(100, 60)))
    shutil.rmtree(school.root)
    assert school.export("ann") == {"ann": "70"} and "the term's own copy" in school.warnings


def test_the_terms_sheet_counts_wherever_a_total_is_shown(school):
    school.grade(school.timed(ann=(100, 60)))
    school.file("term/standing.csv", "student,extension\nann,3\n")
    assert totals(open_term(school.term)).rows[0].total == 100 and school.total()["ann"]["total"] == "100"


@pytest.mark.sqlite
def test_an_archived_term_exports_and_is_left_as_it_is(school, monkeypatch):
    school.grade(school.plain(ann=50, bob=50))
    school.file("term/hw1/adjustments.csv", "student,score,reason\nann,77,Oral\n")
    before = {path: path.read_bytes() for path in school.term.rglob("*") if path.is_file()}
    monkeypatch.setattr(opening.os, "access", lambda path, mode: mode != os.W_OK or "term" not in path.parts)
    assert school.export("ann", "bob") == {"ann": "77", "bob": "50"}
    assert {path: path.read_bytes() for path in school.term.rglob("*") if path.is_file()} == before


def test_a_course_with_the_published_seed_gets_a_secret_one_for_each_term(school, edit):
    edit(school.root / "grading.yml", "seed: s", f"seed: {SHIPPED_SEED}")
    seeds = []
    for term in ("term", "next", "term"):
        school.grade(school.plain(ann=50, bob=50), out=school.folder / term / "hw1")
        seeds.append(school.summary.book.assignment.course.seed)
    assert seeds[0] == seeds[2] != seeds[1] and SHIPPED_SEED not in seeds and not school.summary.graded


def test_a_seed_from_the_environment_need_not_be_set_again(school, edit, monkeypatch):
    edit(school.root / "grading.yml", "seed: s", "seed: s\nseed_env: MLCOURSE_SEED")
    monkeypatch.setenv("MLCOURSE_SEED", "secret")
    school.grade(school.plain(ann=50, bob=50))
    monkeypatch.delenv("MLCOURSE_SEED")
    assert school.export("ann") == {"ann": "50"} and school.book().assignment.course.seed == "secret"


def test_what_is_under_students_holds_nothing_hidden_before_release(school):
    school.message = "SECRET"
    school.grade(school.plain(ann=37, bob=50))
    school.decide("ann", Override(66))
    school.grade()
    text = "".join(path.read_text() for path in (school.term / "hw1/students/ann").glob("*.json"))
    assert not any(word in text for word in ("SECRET", "66", "14.8", "max_score"))
    assert '"score": 66' in (school.term / "hw1/staff/results/ann.json").read_text()


@pytest.mark.postgresql
def test_the_folder_of_a_term_in_postgresql_may_move_but_a_copy_is_refused(school, postgresql, monkeypatch):
    monkeypatch.setenv("MLCOURSE_DATABASE_URL", postgresql)
    school.grade(school.plain(ann=50))
    moved = school.term.rename(school.folder / "moved")
    assert open_gradebook(moved / "hw1").grade("ann").score == 50
    with pytest.raises(CourseError, match="is a copy of .*moved"):
        open_term(shutil.copytree(moved, school.folder / "trial"))


def test_a_command_joins_a_folder_that_another_started_since_it_looked(school, monkeypatch):
    school.grade(school.plain(ann=100))
    monkeypatch.setattr(opening, "_as_output_folder", lambda out, course: None)
    assert school.scores(school.plain(bob=50)) == {"ann": 100, "bob": 50}


@pytest.mark.slow
def test_two_commands_grade_different_students_at_once(school):
    right = (school.root / "solutions" / "hw1.py").read_text()
    download = school.write({f"{student}/hw1.py": right for student in ("ann", "bob")})
    command = [sys.executable, "-m", "autograder", "grade", "hw1", download, "--out", school.term / "hw1"]
    runs = [subprocess.Popen([*command, "--student", student], cwd=school.root) for student in ("ann", "bob")]
    assert [run.wait() for run in runs] == [0, 0]
    assert [row["score"] for row in school.table().values()] == ["100", "100"]
