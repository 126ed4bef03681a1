"""What release 0.2.0 stored opens whole, and gives what it gave but for the grades that are now held."""

import csv
import json
import os
import re
import shutil
import sqlite3
from datetime import date
from pathlib import Path
from threading import current_thread, main_thread

import pytest
from django.db.backends.utils import CursorWrapper

from autograder.authoring.scaffold.dates import reschedule
from autograder.course import Course
from autograder.errors import CourseError
from autograder.services.export import Column
from autograder.services.grade import Options, grade_class
from autograder.services.log import decision_lines
from autograder.services.opening import open_folder, open_gradebook, open_term
from autograder.services.outputs import write_outputs
from autograder.services.totals import write_term
from autograder.services.viva import kept_sheets
from tests.school import Killed, Said

FOLDERS = ["term/toy", "term/toy2", "moodle_term/toy", "moodle_term/toy2", "plain"]
# Each had a number in the table, though an answer was changed or unmarked, or the work or its time unknown.
HELD = {"term/toy": {"4405", "4409"}, "term/toy2": {"4406", "4408", "4411"}, "plain": {"uma", "vic"}}


@pytest.fixture
def written(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("written.zip"), tmp_path / "written")
    return tmp_path / "written"


def table(path):
    with path.open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def assert_same_table(written, folder):
    expected = table(written / "expected" / folder / "grades.csv")
    for student in HELD.get(folder, ()):
        expected[student]["score"] = ""
    assert table(written / folder / "grades.csv") == expected


def without_wording(line):
    """Leaves the number, time, author, student, attempt, undoing, sheet and reason of a line of the log."""
    start = re.match(r"\d+\. [\d :-]+, by .*?: (the class|\S+),( attempt \d+,)?", line)[0]
    return start, re.findall(r"Undoes \d+\.|From \S+\.csv\.|Reason: .*", line)


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_gives_the_same_grades_flags_matches_and_log(written, folder):
    with Said() as said:
        book, expected = open_gradebook(written / folder), written / "expected" / folder
        grades = write_outputs(book, report=True)
    assert_same_table(written, folder)
    flags = {g.student: [(f.kind, f.text) for f in g.flags] for g in grades if g.flags}
    old = json.loads((expected / "flags.json").read_bytes())
    assert flags == {student: [(f["kind"], f["text"]) for f in own] for student, own in old.items()}
    assert table(book.out / "staff" / "similar.csv") == table(expected / "similar.csv")
    log = [line for line in (expected / "log.txt").read_text("utf-8").splitlines() if line[0].isdigit()]
    assert list(map(without_wording, decision_lines(book, None))) == list(map(without_wording, log))
    assert said == []


@pytest.mark.parametrize("term", ["term", "moodle_term"])
def test_a_term_gives_the_same_totals(written, term):
    write_term(open_term(written / term))
    now, before = table(written / term / "term.csv"), table(written / "expected" / term / "term.csv")
    held = {*HELD["term/toy"], *HELD["term/toy2"], "4415"} if term == "term" else set()  # 4415 has no exam
    assert list(now) == list(before) and {id for id, row in now.items() if not row["total"]} == held
    for id in now.keys() - held:
        assert now[id] | {"notes": now[id]["notes"].partition(" Falling behind")[0]} == before[id]


def test_earlier_scores_vivas_and_what_was_posted_are_kept(written):
    book = open_gradebook(written / "term" / "toy")
    assert [result.score for result in book.inputs("4407").results] == [80, 100, 100]
    assert kept_sheets(book)["4401"].excerpts
    ours = {grade.student: grade.ours for grade in Column(book.term, book, "canvas").outgoing.grades}
    assert (ours["4402"], ours["4413"]) == (["113.5"], ["EX"])


def test_a_row_that_is_removed_from_a_sheet_after_the_upgrade_is_withdrawn(written):
    (written / "term" / "standing.csv").write_text("student,extension\n")
    assert not open_gradebook(written / "term" / "toy").inputs("4414").accommodation.extension_days


@pytest.mark.parametrize("stride", [97, pytest.param(11, marks=pytest.mark.exhaustive)])
def test_an_import_that_is_stopped_at_any_step_changes_nothing_and_runs_again(written, stride):
    def stopped(function, is_write=lambda *arguments: True):
        def call(*arguments):
            left[0] -= current_thread() is main_thread() and is_write(*arguments)
            if left[0] == 0:
                left[0] = -1
                raise Killed
            return function(*arguments)

        return call

    before = {path: path.read_bytes() for path in (written / "term").rglob("*") if path.is_file()}
    for steps in range(1, 10_000, stride):  # each try goes further, on what the last one left
        left = [steps]
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(os, "replace", stopped(os.replace))
                writes = stopped(
                    CursorWrapper._execute, lambda _, sql, *rest: sql.startswith(("INSERT", "UPDATE"))
                )
                patch.setattr(CursorWrapper, "_execute", writes)
                term = open_term(written / "term")
            break
        except Killed:
            assert {path: path.read_bytes() for path in before} == before
    assert steps > 1
    write_term(term)
    for folder in FOLDERS[:2]:
        assert_same_table(written, folder)


@pytest.mark.parametrize(
    ("harm", "message"), [("cut", "is damaged.*ledger-copy"), ("later", "later release")]
)
def test_a_ledger_that_cannot_be_read_is_named_and_holds_what_depends_on_it(written, harm, message):
    ledger = written / "term" / "toy" / "staff" / "ledger.sqlite"
    whole = ledger.read_bytes()
    if harm == "cut":
        ledger.write_bytes(whole[:-2000])
    else:
        with sqlite3.connect(ledger) as database:
            database.execute("PRAGMA user_version = 2")
    with pytest.raises(CourseError, match=message):
        open_gradebook(written / "term" / "toy")
    assert all(row.held for row in write_term(open_term(written / "term")).rows)
    assert open_gradebook(written / "term" / "toy2").grade("4402").slip_days_after.unknown == ("toy",)
    ledger.write_bytes(whole)
    write_term(open_term(written / "term"))
    for folder in FOLDERS[:2]:
        assert_same_table(written, folder)


def test_a_copy_made_before_the_upgrade_has_no_effect(written):
    shutil.copytree(written / "term" / "toy", written / "term" / "a-backup")
    write_term(open_term(written / "term"))
    assert_same_table(written, "term/toy")


def test_a_term_that_is_first_opened_after_rescheduling_keeps_its_dates_and_seed(written):
    reschedule(Course.open(written / "course"), date(2026, 9, 1), new_seed=True)
    write_term(open_term(written / "term"))
    assert_same_table(written, "term/toy2")


def test_a_result_from_checks_that_have_changed_since_is_held_and_its_dismissals_stay(written):
    hidden = written / "course" / "assignments" / "toy" / "test_hidden.py"
    hidden.write_text(hidden.read_text() + "# edited\n")
    _, book = open_folder(written / "term" / "toy")
    assert book.grade("4401").status == "not graded"
    assert [flag.kind for flag in book.grade("4414").flags] == ["not graded"]


@pytest.mark.exhaustive
def test_the_upgrade_regrades_only_work_that_earned_nothing(written):
    summary = grade_class("toy", None, written / "term" / "toy", Options(search=False))
    assert (summary.graded, summary.moves) == (1, [])
    assert_same_table(written, "term/toy")
