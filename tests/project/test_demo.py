import csv
import re
from pathlib import Path

from autograder.course import Course

ROOT = Path(__file__).parents[2]


def test_the_demo_goes_from_a_canvas_zip_to_the_gradebook_and_tours_the_course(mlcourse, grades, tmp_path):
    said = mlcourse("--course", ROOT, "demo", "--out", tmp_path).stdout
    rows = {row["name"].removeprefix("Sample, "): row for row in grades(tmp_path / "pac" / "graded").values()}
    for name in ("Right", "Renamed", "Windows", "Zipped", "Notebook", "Scratch", "Late"):
        assert float(rows[name]["score"]) == 100
    for name in ("Loop", "Exit", "Syntax", "Sklearn"):
        assert 86 <= float(rows[name]["score"]) < 100  # the last question is worth 14
    statuses = [rows[name]["status"] for name in ("Stub", "Empty", "Pdf", "Absent")]
    assert statuses == ["untouched stub", "empty", "needs review", "missing"]

    with (tmp_path / "pac" / "canvas-import.csv").open(encoding="utf-8-sig") as file:
        exported = {row[0]: row[-1] for row in csv.reader(file)}
    assert float(exported["Sample, Right"]) == 10
    assert "Sample, Pdf" not in exported

    toured = re.findall(r"^ +(\w+) +100 +0 +[\d.]+ +\w+", said, re.MULTILINE)
    assert toured == list(Course.open(ROOT).config.assignments)[1:]
    feedback = Path(re.search(r"feedback +(\S+)", said)[1]).read_text()
    assert 'class="hint"' in feedback and "Credit carried forward" in feedback
