import csv
import re
from pathlib import Path

import pytest

from autograder.course import Course

ROOT = Path(__file__).parents[2]

# Worked out from the policy alone. All of the work earns 75 and the code alone 50, plus a share of 25 for
# written answers. The weights are 1, 2 and 1. There are 3 slip days, 2 at most each time, then 10% a day.
TERM = {
    # Six minutes late once, within the grace period.
    "ada": ([100, 100, 100], 0, 100, "A"),
    # 95 each time, and 1, 3 and 1 days late: 1, 2 and 0 slip days. (95 + 2 * 85.5 + 85.5) / 4
    "ben": ([95, 85.5, 85.5], 3, 87.875, "B"),
    # Replaces a stub two days late. The last is unmarked, so 75 of 75. (90 + 2 * 90 + 100) / 4
    "cy": ([90, 90, None], 2, 92.5, ""),
    # The second is regraded. The last is code alone and unmarked, 50 of 75. (95 + 2 * 95 + 200 / 3) / 4
    "dee": ([95, 95, None], 0, 87.9167, ""),
    # Excused, code alone, and nothing handed in. (2 * 60 + 0) / 3
    "eve": ([None, 60, 0], 0, 40, "F"),
    # 0, 2 and 2 days late, with one slip day left for the last: 67.5 of 75. (65 + 2 * 90 + 90) / 4
    "fay": ([65, 90, None], 3, 83.75, ""),
}


def read_term(path):
    with path.open(encoding="utf-8-sig") as file:
        _, *rows = csv.reader(file)
    return {
        student: (
            [float(score) if score else None for score in scores],
            int(days),
            so_far(total, notes),
            letter,
        )
        for student, _, *scores, _unsat_quiz, days, total, letter, notes in rows
    }


def so_far(total, notes):
    """A total that waits for marks is blank, and its notes say where it stands."""
    return float(total or re.search(r"held, at ([\d.]+) so far", notes)[1])


@pytest.mark.exhaustive
def test_the_demo_goes_from_a_canvas_zip_to_the_gradebook_and_tours_the_course(mlcourse, grades, tmp_path):
    said = mlcourse("--course", ROOT, "demo", "--out", tmp_path).stdout
    rows = {row["name"].removeprefix("Sample, "): row for row in grades(tmp_path / "pac" / "graded").values()}
    for name in ("Right", "Renamed", "Windows", "Zipped", "Notebook", "Scratch"):
        assert float(rows[name]["score"]) == 100
    for name in ("Loop", "Exit", "Syntax", "Sklearn"):
        assert 86 <= float(rows[name]["score"]) < 100  # the last question is worth 14
    assert [name for name, row in rows.items() if not row["score"]] == ["Late", "Pdf"]  # the real problems
    statuses = [rows[name]["status"] for name in ("Stub", "Empty", "Pdf", "Absent")]
    assert statuses == ["untouched stub", "empty", "needs review", "missing"]

    with (tmp_path / "pac" / "canvas-import.csv").open(encoding="utf-8-sig") as file:
        exported = {row[0]: row[-1] for row in csv.reader(file)}
    assert float(exported["Sample, Right"]) == 10
    assert not {"Sample, Pdf", "Sample, Late"} & exported.keys()

    toured = re.findall(r"^ +(\w+) +100 +0 +[\d.]+ +\w+", said, re.MULTILINE)
    assert toured == list(Course.open(ROOT).config.assignments)[1:]
    feedback = Path(re.search(r"feedback +(\S+)", said)[1]).read_text()
    assert 'class="hint"' in feedback and "Credit carried forward" in feedback

    assert read_term(tmp_path / "term" / "term.csv") == TERM
    before, after = re.search(r"regraded: ([\d.]+) -> ([\d.]+)\.", said).groups()
    assert float(before) < float(after) == 75
    assert f"mlcourse serve {tmp_path / 'term'}\n" in said
    assert re.findall(r"as an? (\w+) +http://127.0.0.1:8642/welcome/", said) == [
        "instructor",
        "TA",
        "student",
    ]
    mlcourse("term", tmp_path / "term", cwd=ROOT)  # the demo's own course, not the nearest
    assert read_term(tmp_path / "term" / "term.csv") == TERM
