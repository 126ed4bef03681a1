"""What users stored with the first release opens whole, and gives the same grades."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from autograder.course import Course

ROOT = Path(__file__).parents[2]
FIRST_EIGHT = ["pac", "svm", "trees", "em", "pca", "als", "qlearning", "lfr"]


def table(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def assert_same_grades(now, before):
    """Every released column but the wording of the notes. Columns may have been added."""
    (header, *rows), (old_header, *old_rows) = now, before
    found = {row[0]: dict(zip(header, row)) for row in rows}
    for old_row in old_rows:
        old = dict(zip(old_header, old_row))
        del old["notes"]
        if old["status"] == "needs review" or "Written marks are missing" in found[old["student"]]["notes"]:
            old["score"] = ""  # which is held
        assert {column: found[old["student"]][column] for column in old} == old


def fields(value, prefix=""):
    if isinstance(value, dict):
        return {name for key, item in value.items() for name in fields(item, f"{prefix}/{key}")}
    if isinstance(value, list):
        return {name for item in value for name in fields(item, prefix)}
    return {prefix}


@pytest.mark.slow
def test_an_output_folder_keeps_its_grades_fields_and_release(written, mlcourse):
    before = table(written / "graded" / "grades.csv")
    result = written / "graded" / "students" / "ben" / "results.json"
    old_result = json.loads(result.read_text())
    mlcourse("--course", "course", "grade", "toy", "second", "--out", "graded", cwd=written)
    assert_same_grades(table(written / "graded" / "grades.csv"), before)
    assert fields(old_result) <= fields(json.loads(result.read_text()))
    assert json.loads(result.read_text())["score"] == 51.2
    assert "SECRET tall data" in result.with_name("feedback.html").read_text()


def test_an_output_folder_exports_as_it_did(written, mlcourse):
    mlcourse("export", "canvas", "graded", "canvas.csv", "--out", "again.csv", cwd=written)
    marked = [row for row in table(written / "canvas-import.csv") if row[2] not in ("cy", "dee")]
    assert table(written / "again.csv") == marked


@pytest.mark.exhaustive
def test_the_same_submissions_and_sheets_give_the_same_grades_afresh(written, mlcourse):
    shutil.copytree(written / "second", written / "first", dirs_exist_ok=True)
    sheets = ("--roster", "graded/roster.csv", "--adjustments", "graded/adjustments.csv")
    mlcourse("--course", "course", "grade", "toy", "first", "--out", "fresh", *sheets, cwd=written)
    assert_same_grades(table(written / "fresh" / "grades.csv"), table(written / "graded" / "grades.csv"))


@pytest.mark.exhaustive
def test_a_course_made_by_new_still_verifies_and_grades(written, mlcourse):
    course = written / "new_course"
    assert "nothing to fix" in mlcourse("verify", "ridge", "--jobs", "1", cwd=course).stdout
    mlcourse("grade", "ridge", written / "ridge_class", "--out", written / "out", cwd=course)
    assert_same_grades(table(written / "out" / "grades.csv"), table(written / "ridge_class.csv"))


def test_the_released_settings_still_open(written):
    shutil.copyfile(written / "shipped_grading.yml", written / "grading.yml")
    assert {a.id: a.max_score for a in Course.open(written).assignments()} == dict.fromkeys(FIRST_EIGHT, 100)


@pytest.mark.parametrize("name", FIRST_EIGHT)
@pytest.mark.exhaustive
def test_released_modules_keep_their_scores(name, written, mlcourse):
    mlcourse("--course", ROOT, "grade", name, written / "modules" / name, "--out", written / "out")
    assert_same_grades(table(written / "out" / "grades.csv"), table(written / "modules" / f"{name}.csv"))
