"""An output folder of the first release gains its ledger, whatever is damaged and wherever that stops."""

import json
import os
import shutil

import pytest

from autograder.services.grade import Options, grade_class
from autograder.course import Course
from autograder.errors import CourseError
from autograder.gradebook import open_gradebook
from autograder.store.ledger import Ledger

SCORES = {"ada": 107.5, "ben": 51.2, "cy": 100, "dee": 85, "eve": 109, "fay": 77, "gus": 0, "hal": 0}
SCORES |= {"ivy": 0, "jo": None, "team1": 109}


@pytest.fixture
def toy(written):
    return Course.open(written / "course").assignment("toy")


def scores(grades):
    return {grade.student: grade.score for grade in grades}


def test_a_migration_that_is_stopped_at_any_step_loses_nothing(written, toy):
    def stopped(function):
        def call(*arguments):
            if (steps := left.pop()) == 0:
                raise KeyboardInterrupt
            left.append(steps - 1)
            return function(*arguments)

        return call

    out, stops = written / "graded", 0
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    while True:  # each try goes one step further, on what the last one left
        left = [stops]
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(os, "replace", stopped(os.replace))
                patch.setattr(Ledger, "_insert", stopped(Ledger._insert))
                book = open_gradebook(toy, out)
            break
        except KeyboardInterrupt:
            stops += 1
    assert stops > 5 and scores(book.grades()) == SCORES and book.released
    assert len(book.log("ben")) == 3 and not any(g.flags for g in book.grades() if g.student != "ivy")
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("names", ["run.json", "sources.json book.json", "run.json sources.json book.json"])
def test_the_first_releases_files_stand_in_for_each_other(written, toy, names):
    for name in names.split():
        (written / "graded" / "staff" / name).write_text("{")
    assert scores(open_gradebook(toy, written / "graded").grades()) == SCORES


def test_a_record_of_a_later_format_stops_the_migration(written, toy):
    record = written / "graded" / "staff" / "records" / "ben.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format": 2}))
    with pytest.raises(CourseError, match="ben.json is from a later release"):
        open_gradebook(toy, written / "graded")
    assert not (written / "graded" / "staff" / "ledger.sqlite").exists()


def test_a_sheet_that_the_first_release_ignored_stays_ignored(written, toy):
    out = written / "graded"
    shutil.move(out / "adjustments.csv", out / "other.csv")
    (out / "adjustments.csv").write_text("student,excused\nada,yes\n")
    (out / "staff" / "sources.json").write_text('{"roster": "roster.csv", "sheet": "other.csv"}')
    assert scores(open_gradebook(toy, out).grades()) == SCORES


@pytest.mark.exhaustive
def test_a_lost_record_is_held_and_the_old_download_displaces_nothing(written, toy):
    out = written / "graded"
    (out / "staff" / "records" / "dee.json").write_text("")
    summary = grade_class(toy, None, out, Options())
    assert scores(summary.rows) == SCORES | {"dee": None}
    assert "dee.json is damaged or gone, so dee is held back" in " ".join(summary.warnings)
    for download in ("first", "second"):
        grades = {g.student: g for g in grade_class(toy, written / download, out, Options()).rows}
        assert scores(grades.values()) == SCORES
    assert [grades[id].attempts for id in ("ada", "team1", "ivy", "cy")] == [1, 1, 1, 2]
    assert not grades["ada"].flags and "taken to be older" in grades["cy"].attention[0]
