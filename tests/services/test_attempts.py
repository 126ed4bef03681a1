"""Attempts are kept, and nothing that is damaged, deleted or the machine's fault becomes a grade."""

import errno
import json
import os
import shutil
import sqlite3
from types import SimpleNamespace

import pytest

from autograder.errors import CourseError
from autograder.grading.workers import machine
from autograder.policy.decisions import ChooseAttempt, ChooseFile, Correction, Dismiss, Override

SHEET = "term/hw1/adjustments.csv"


def kinds(grade):
    return [flag.kind for flag in grade.flags]


def test_an_old_download_never_displaces_newer_work(school):
    first = school.plain(ann=0, bob=50)
    school.grade(first)
    assert school.scores(school.plain(ann=100)) == {"ann": 100, "bob": 50}
    (first / "ann" / ".DS_Store").write_text("clutter")
    for again in (first, shutil.make_archive(school.folder / "again", "zip", first)):
        assert school.scores(school.folder / again) == {"ann": 100, "bob": 50}
        assert school.summary.graded == 0 and "the newer attempt stands: ann" in school.warnings
    assert len(school.book().attempts("ann")) == 2


def test_the_lms_orders_attempts_whatever_order_they_are_graded_in(school):
    school.grade(school.timed(ann=(60, -1)))
    grade = school.grade(school.timed(ann=(90, -5)))["ann"]
    assert (grade.score, grade.attempts, grade.flags) == (60, 2, [])
    assert school.scores(school.timed(ann=(60, 30))) == {"ann": 48}  # the same files, handed in again late
    for upload, percent in ((902, 70), (901, 20)):
        files = {f"bobbeta_77_{upload}_hw2.py": school.source(percent), "cygamma_78_900_hw2.py": ""}
        assert school.scores(school.write(files), "hw2")["77"] == 70


def test_a_fall_with_no_times_is_flagged_and_staff_choose(school):
    school.grade(school.plain(ann=100, bob=0))
    grade = school.grade(school.plain(ann=10, bob=0))["ann"]
    assert (grade.score, kinds(grade)) == (10, ["order"])
    school.file(SHEET, "student,attempt\nann,1\n")
    grade = school.grade()["ann"]
    assert (grade.score, grade.flags) == (100, [])
    grade = school.grade(school.plain(ann=95, bob=0))["ann"]
    assert grade.score == 100 and "chosen before attempt 3" in grade.attention[0]
    school.file(SHEET, "student,attempt\nann,9\n")
    with pytest.raises(CourseError, match="ann has no attempt 9"):
        school.grade()


def test_a_result_of_another_attempt_is_never_shown_or_exported(school):
    school.grade(school.timed(ann=[(30, -2), (90, -1)], bob=(50, 0)))
    school.book().decide("ann", ChooseAttempt(1))
    assert school.export("ann", "bob") == {"bob": "50"}
    assert school.table()["ann"]["score"] == ""
    assert school.scores(students=["ANN"])["ann"] == 30


def test_staff_choose_a_file_or_correct_a_copy_and_the_original_stays(school):
    files = {"ann/one.py": school.source(20), "ann/two.py": school.source(70).replace("1", "5")}
    assert school.grade(school.write(files | {"bob/hw1.py": school.source(5)}))["ann"].held
    book = school.book()
    book.decide("ann", ChooseFile("two.py"))
    fix = book.decide("bob", Correction(school.source(95)), why="A stray character")
    assert school.scores() == {"ann": 70, "bob": 95}
    assert [earlier.score for earlier in book.store.record("bob").history] == [5]
    assert book.store.vault.read(book.attempts("bob")[0], "hw1.py").decode() == school.source(5)
    book.undo([fix.id])
    assert school.scores()["bob"] == 5
    grade = school.grade(school.plain(ann=80, bob=5))["ann"]
    assert grade.score == 80 and "no longer applies" in grade.attention[0]


def test_deleting_or_damaging_what_is_derived_loses_nothing(school):
    roster = school.file("roster.csv", "id,name\nann,Zoë\nbob,Bob\ncy,Cy\n")
    school.grade(school.plain(ann=10, bob=50), roster=roster, release=True)
    school.file(SHEET, "student,question,score,reason\nbob,walk,20,Regrade\n")
    school.grade(school.plain(ann=90, bob=50))
    expected, page = school.table(), school.page("bob")
    assert (school.term / "hw1/grades.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    for path in (roster, *school.folder.glob("download*")):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for name in ("grades.csv", "students", "staff/records", "adjustments.csv", "staff/roster.csv"):
        school.delete(f"hw1/{name}")
    for name in ("run.json", "book.json", "sources.json"):
        school.file(f"term/hw1/staff/{name}", "{")
    for force, graded in ((False, 2), (False, 0), (True, 2)):
        school.grade(force=force)
        assert (school.table(), school.page("bob"), school.summary.graded) == (expected, page, graded)
    assert school.book().store.record("ann").history[0].score == 10


def test_a_damaged_record_is_named_and_held_until_it_is_made_again(school):
    school.grade(school.plain(ann=90, bob=50))
    school.file("term/hw1/staff/records/ann.json", '{"student": ')
    school.book().decide("bob", Override(55))
    assert school.export("ann", "bob") == {"bob": "55"}
    assert "ann.json is damaged" in school.table()["ann"]["notes"]
    assert school.scores(school.plain(cy=10, dee=10))["ann"] == 90
    assert "ann.json was damaged" in school.warnings


def test_a_damaged_kept_file_is_named_and_the_download_mends_it(school):
    download = school.plain(ann=90, bob=50)
    school.grade(download)
    book = school.book()
    book.store.vault.place(book.attempts("ann")[0].files["hw1.py"]).write_text(school.source(0))
    assert school.scores()["ann"] == 90 and "hw1.py, in attempt 1 of ann, is damaged" in school.warnings
    school.delete("hw1/staff/records")
    grade = school.grade()["ann"]
    assert (grade.score, grade.held) == (None, True)
    assert school.scores(download)["ann"] == 90


def test_a_later_format_is_refused_and_left_as_it_is(school):
    school.grade(school.plain(ann=90, bob=50))
    record = school.term / "hw1/staff/records/ann.json"
    record.write_text(later := json.dumps(json.loads(record.read_text()) | {"format": 2}))
    with pytest.raises(CourseError, match="ann.json is from a later release"):
        school.grade(force=True)
    assert record.read_text() == later and school.book().grade("ann").held
    with sqlite3.connect(school.term / "hw1/staff/ledger.sqlite") as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(CourseError, match="ledger.sqlite is from a later release"):
        school.grade()


@pytest.mark.parametrize("harm", ["emptied", "cut short", "deleted"])
def test_a_harmed_ledger_is_refused_and_its_copy_brings_it_back(school, harm):
    school.grade(school.plain(ann=90, bob=50))
    school.book().decide("ann", Override(77))
    school.grade()
    ledger = school.term / "hw1/staff/ledger.sqlite"
    ledger.write_bytes(ledger.read_bytes()[: 5000 if harm == "cut short" else 0])
    if harm == "deleted":
        ledger.unlink()
    with pytest.raises(CourseError, match="ledger-copy.sqlite") as refusal:
        school.grade()
    assert "delete" not in str(refusal.value).lower().replace(str(school.folder).lower(), "")
    shutil.copyfile(ledger.with_name("ledger-copy.sqlite"), ledger)
    assert school.scores() == {"ann": 77, "bob": 50}


def test_an_entry_that_cannot_be_read_holds_its_student(school):
    school.grade(school.plain(ann=90, bob=50))
    entry = school.book().decide("ann", Override(77))
    with sqlite3.connect(school.term / "hw1/staff/ledger.sqlite") as database:
        with pytest.raises(sqlite3.DatabaseError, match="only added to"):
            database.execute("DELETE FROM decisions")
        columns = "student, 'curve', key, ruling, who, at, why, attempt, basis, sheet, undoes"
        database.execute(f"INSERT INTO decisions SELECT NULL, {columns} FROM decisions")
    assert school.export("ann", "bob") == {"bob": "50"}
    assert f"decision {entry.id + 1} (curve) is damaged or from a later" in school.table()["ann"]["notes"]


@pytest.mark.parametrize(
    "sign", [os.strerror(errno.ENOSPC), "mean crashed the Python process (Killed)", "no free space"]
)
def test_a_fault_of_the_machine_is_held_and_graded_again(school, monkeypatch, sign):
    with monkeypatch.context() as patch:
        if sign != "no free space":
            patch.setattr(school, "message", sign)
        else:
            patch.setattr(machine.shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
        grades = school.grade(school.plain(ann=90, bob=100, cy=50))
    assert kinds(grades["ann"]) == ["machine fault"] and "while ann was graded" in school.warnings
    school.book().decide("cy", Dismiss(grades["cy"].flags[0].key))
    assert school.export("ann", "bob", "cy") == {"bob": "100", "cy": "50"}
    assert not school.grade()["ann"].held and school.summary.graded == 2


def test_unconfined_results_are_graded_again_where_confinement_works(school, monkeypatch):
    def machine_with(level):
        sandbox = SimpleNamespace(level=level, close=lambda: None)
        monkeypatch.setattr(machine, "Sandbox", lambda *arguments: sandbox)
        school.level = level

    download = school.plain(ann=90, bob=50)
    for level, graded in (("unconfined", 2), ("unconfined", 0), ("confined", 2), ("unconfined", 0)):
        machine_with(level)
        school.grade(download)
        assert school.summary.graded == graded


def test_a_sheet_that_is_open_in_excel_gets_advice_and_the_next_run_writes_it(school, monkeypatch):
    school.grade(school.plain(ann=90, bob=50))
    replace = os.replace

    def locked(source, target):
        if target.name == "grades.csv":
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(CourseError, match="grades.csv .* Excel, close it"):
        patch.setattr(os, "replace", locked)
        school.grade(school.plain(ann=95, bob=50))
    school.grade()
    assert (school.table()["ann"]["score"], school.warnings) == ("95", "")


def test_links_are_not_followed_into_the_ledger(school):
    download = school.plain(ann=90, bob=50)
    (download / "ann" / "notes.txt").symlink_to(school.file("private.txt", "Not theirs"))
    grade = school.grade(download)["ann"]
    assert grade.score == 90 and "notes.txt is a link" in " ".join(grade.attention)
    assert not [p for p in (school.term / "hw1/staff/handed-in").iterdir() if b"Not theirs" in p.read_bytes()]


def test_the_log_lists_attempts_and_decisions_and_gives_the_files_back(school, mlcourse):
    school.grade(school.timed(ann=[(30, -2), (90, -1)], bob=(50, 0)))
    school.book().decide("ann", Override(15, "walk"), by="Sam", why="Regrade\x1b[2J")
    said = mlcourse("log", school.term / "hw1", "ann", "--save-files", school.folder / "back").stdout
    assert "Attempt 2 (counts): handed in 2027-01-10 16:00: hw1.py" in said
    assert "by Sam: ann, attempt 2, override: score 15, question walk. Reason: Regrade [2J" in said
    assert (school.folder / "back/ann/attempt-1/hw1.py").read_text() == school.source(30)
    with pytest.raises(CourseError, match="holds no submissions yet"):
        school.grade(id="hw2")
