"""Attempts are kept, and nothing that is damaged, deleted or the machine's fault becomes a grade."""

import errno
import os
import shutil
from types import SimpleNamespace

import pytest

from autograder.errors import CourseError
from autograder.grading.workers import machine
from autograder.policy.decisions import ChooseAttempt, ChooseFile, Correction, Dismiss, Override
from autograder.services.attempt_files import AttemptFiles
from autograder.services.decide import decide, undo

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
    assert len(school.book().inputs("ann").attempts) == 2


def test_the_lms_orders_attempts_whatever_order_they_are_graded_in(school):
    school.grade(school.timed(ann=(60, -1)))
    grade = school.grade(school.timed(ann=(90, -5)))["ann"]
    assert (grade.score, grade.attempts, grade.flags) == (60, 2, [])
    assert school.scores(school.timed(ann=(60, 30))) == {"ann": 48}  # the same files, handed in again late
    for upload, percent in ((902, 70), (901, 20)):
        files = {f"bobbeta_77_{upload}_hw2.py": school.source(percent), "cygamma_78_900_hw2.py": ""}
        assert school.scores(school.write(files), "hw2")["77"] == 70


def test_a_fall_with_no_times_is_held_and_staff_choose(school):
    school.grade(school.plain(ann=100, bob=0))
    grade = school.grade(school.plain(ann=10, bob=0))["ann"]
    assert (grade.score, kinds(grade)) == (10, ["order"]) and grade.held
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
    school.decide("ann", ChooseAttempt(1))
    assert school.export("ann", "bob") == {"bob": "50"}
    assert school.table()["ann"]["score"] == ""
    assert school.scores(students=["ANN"])["ann"] == 30


def test_staff_choose_a_file_or_correct_a_copy_and_the_original_stays(school):
    files = {"ann/one.py": school.source(20), "ann/two.py": school.source(70).replace("1", "5")}
    assert school.grade(school.write(files | {"bob/hw1.py": school.source(5)}))["ann"].held
    book = school.book()
    decide(book, "ann", ChooseFile("two.py"))
    fix = decide(book, "bob", Correction(school.source(95)), staff_note="A stray character")
    assert school.scores() == {"ann": 70, "bob": 95}
    assert [result.score for result in book.inputs("bob").results] == [5, 95]
    assert AttemptFiles.of(book, book.inputs("bob").attempts[0]).read("hw1.py").decode() == school.source(5)
    undo(book, [fix.id])
    assert book.grade("bob").score == 5  # with no regrade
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
    school.delete("hw1")
    for force, graded in ((False, 0), (True, 2)):
        school.grade(force=force)
        assert (school.table(), school.page("bob"), school.summary.graded) == (expected, page, graded)
    assert school.book().inputs("ann").results[0].score == 10


def test_a_damaged_kept_file_is_named_and_the_download_mends_it(school):
    download = school.plain(ann=90, bob=50)
    school.grade(download)
    book = school.book()
    kept = AttemptFiles.of(book, book.inputs("ann").attempts[0])
    kept.paths()["hw1.py"].write_text(school.source(0))
    assert (
        school.scores(force=True)["ann"] == 90
        and "hw1.py, in attempt 1 of ann, is damaged" in school.warnings
    )
    school.fix_check(0)
    grade = school.grade()["ann"]
    assert (grade.score, grade.held) == (None, True)
    assert school.scores(download)["ann"] == 90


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
    school.decide("cy", Dismiss(grades["cy"].flags[0].key))
    assert school.export("ann", "bob", "cy") == {"bob": "100", "cy": "50"}
    assert not school.grade()["ann"].held and school.summary.graded == 2


def test_unconfined_results_are_graded_again_where_confinement_works(school, monkeypatch):
    def machine_with(level):
        sandbox = SimpleNamespace(level=level, close=lambda: None)
        monkeypatch.setattr(machine, "Sandbox", lambda *arguments: sandbox)
        school.level = level
        monkeypatch.setenv("MLCOURSE_CONFINEMENT", "unconfined")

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


def test_links_are_not_followed_into_the_term(school):
    download = school.plain(ann=90, bob=50)
    (download / "ann" / "notes.txt").symlink_to(school.file("private.txt", "Not theirs"))
    grade = school.grade(download)["ann"]
    assert grade.held and "notes.txt is a link" in " ".join(grade.attention)
    assert not [p for p in (school.term / "staff/handed-in").iterdir() if b"Not theirs" in p.read_bytes()]


def test_the_log_lists_attempts_and_decisions_and_gives_the_files_back(school, mlcourse):
    school.grade(school.timed(ann=[(30, -2), (90, -1)], bob=(50, 0)))
    school.decide("ann", Override(15, "walk"), author="Sam", staff_note="Regrade\x1b[2J")
    said = mlcourse("log", school.term / "hw1", "ann", "--save-files", school.folder / "back").stdout
    assert "Attempt 2 (counts): handed in 2025-01-10 16:00: hw1.py" in said
    assert "by Sam: ann, attempt 2, override: Set walk to 15. Reason: Regrade [2J" in said
    assert (school.folder / "back/ann/attempt-1/hw1.py").read_text() == school.source(30)
    with pytest.raises(CourseError, match="holds no submissions yet"):
        school.grade(id="hw2")


def test_grading_is_refused_where_code_cannot_be_confined(school):
    school.level = "unconfined"
    with pytest.raises(CourseError, match="WSL 2"):
        school.grade(school.plain(ann=90, bob=50))
    assert school.export("ann", "bob") == {}


def test_an_earlier_attempt_keeps_its_result(school):
    school.grade(school.timed(ann=(30, -2)))
    school.grade(school.timed(ann=(90, -1)))
    school.decide("ann", ChooseAttempt(1))
    assert school.export("ann") == {"ann": "30"}


def test_a_return_to_earlier_files_counts_where_the_lms_numbers_uploads(school):
    for upload, percent in ((901, 90), (902, 40), (903, 90)):
        files = {f"annalpha_77_{upload}_hw1.py": school.source(percent), "bobbeta_78_900_hw1.py": ""}
        grade = school.grade(school.write(files))["77"]
        assert (grade.final_score, grade.flags) == (percent, [])


def test_a_return_to_earlier_files_with_no_times_is_held(school):
    for ann, bob in ((40, 10), (90, 20), (40, 30)):
        grades = school.grade(school.plain(ann=ann, bob=bob))
    assert (grades["ann"].final_score, kinds(grades["ann"]), grades["bob"].final_score) == (
        None,
        ["order"],
        30,
    )


def test_an_empty_hand_in_displaces_nothing(school):
    download = school.timed(ann=[(80, -5), (0, -1)])
    max(download.iterdir()).write_text("")
    grade = school.grade(download)["ann"]
    assert (grade.final_score, grade.attempt) == (80, 1)


def moodle(school, percent, time="", status="Submitted for grading"):
    download = school.write({"Ann Alpha_7_assignsubmission_file/hw1.py": school.source(percent)})
    sheet = (
        f'Identifier,Full name,Status,Last modified (submission)\nParticipant 7,Ann Alpha,"{status}","{time}"'
    )
    return school.grade(download, roster=school.file("worksheet.csv", sheet) if time else None)["7"]


def test_each_moodle_attempt_keeps_the_time_that_its_worksheet_gave(school):
    school.configure("late: {percent_per_day: 10, cutoff_days: 5}")
    assert moodle(school, 100, "Tuesday, 14 January 2025, 4:00 PM").final_score == 60
    assert "lateness" in kinds(moodle(school, 90))  # a new download, with no new worksheet
    grade = moodle(school, 90, "Monday, 20 January 2025, 4:00 PM")
    assert (grade.final_score, grade.attempt) == (60, 1)
    assert "newer work" in kinds(moodle(school, 90, "Tuesday, 21 January 2025, 4:00 PM"))


@pytest.mark.parametrize(
    ("status", "score"),
    [
        ("Submitted for grading - 3 days 23 hours late", 60),
        (
            "Submitted for grading - Extension granted until: Wednesday, 15 January 2025, 5:00 PM - Graded",
            100,
        ),
        ("Submitted for grading - Extension granted until: some day", None),
        ("Draft (not submitted)", None),
    ],
)
def test_moodles_status_is_honoured(school, status, score):
    assert moodle(school, 100, "Tuesday, 14 January 2025, 4:00 PM", status).final_score == score
