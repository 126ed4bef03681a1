"""An output folder of the first release is imported whole, whatever is damaged."""

import json
import shutil

import pytest

from autograder.errors import CourseError
from autograder.services.grade import Options, grade_class
from autograder.services.opening import open_gradebook

SCORES = {"ada": 107.5, "ben": 51.2, "cy": 100, "dee": 85, "eve": 109, "fay": 77, "gus": 0, "hal": 0}
SCORES |= {"ivy": 0, "jo": None, "team1": 109}


def scores(grades):
    return {grade.student: grade.score for grade in grades}


def test_the_folder_opens_with_its_grades_and_its_files_unchanged(written):
    before = {path: path.read_bytes() for path in (written / "graded").rglob("*") if path.is_file()}
    book = open_gradebook(written / "graded")
    assert scores(book.grades()) == SCORES and book.released
    assert len(book.log("ben")) == 3 and not any(g.flags for g in book.grades() if g.student != "ivy")
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("names", ["run.json", "sources.json book.json"])
def test_the_first_releases_files_stand_in_for_each_other(written, names):
    for name in names.split():
        (written / "graded" / "staff" / name).write_text("{")
    assert scores(open_gradebook(written / "graded").grades()) == SCORES


def test_a_folder_with_only_its_records_is_named(written):
    for name in ("run.json", "sources.json", "book.json"):
        (written / "graded" / "staff" / name).write_text("{")
    with pytest.raises(CourseError, match="no longer says which assignment"):
        open_gradebook(written / "graded", written / "course")


def test_a_record_of_a_later_format_stops_the_import(written):
    record = written / "graded" / "staff" / "records" / "ben.json"
    record.write_text(later := json.dumps(json.loads(record.read_text()) | {"format": 2}))
    for _ in range(2):
        with pytest.raises(CourseError, match="ben.json is from a later release"):
            open_gradebook(written / "graded")
    assert record.read_text() == later


def test_a_sheet_that_the_first_release_ignored_stays_ignored(written):
    out = written / "graded"
    shutil.move(out / "adjustments.csv", out / "other.csv")
    (out / "adjustments.csv").write_text("student,excused\nada,yes\n")
    (out / "staff" / "sources.json").write_text('{"roster": "roster.csv", "sheet": "other.csv"}')
    assert scores(open_gradebook(out).grades()) == SCORES


@pytest.mark.exhaustive
def test_a_lost_record_is_held_and_the_old_download_lowers_no_grade(written):
    out = written / "graded"
    (out / "staff" / "records" / "dee.json").write_text("")
    dee = open_gradebook(out).grade("dee")
    assert dee.held and "dee.json is damaged or gone" in dee.attention[0]
    grades = {g.student: g for g in grade_class("toy", written / "first", out, Options(search=False)).rows}
    assert grades["cy"].held and grades["cy"].flags[0].kind == "order"
    assert scores(grades.values()) | {"cy": 100} == SCORES and not grades["ada"].flags
