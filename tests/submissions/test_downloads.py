"""Who handed in what, for each LMS and for plain folders."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from autograder.course import Course
from autograder.errors import CourseError
from autograder.lms.downloads.download import discover
from autograder.submissions import read_work

CHICAGO = ZoneInfo("America/Chicago")


@pytest.fixture
def in_chicago(toy_root):
    config = toy_root / "grading.yml"
    config.write_text(f"timezone: America/Chicago\n{config.read_text()}")
    return Course.open(toy_root).assignment("toy")


def students(found):
    return {entry.student.id: entry.student for entry in found.entries}


def test_canvas(download, sources, zipped, right, wrong):
    found = download(
        {
            "doejane_LATE_4411_90210_toy-1.py": wrong,
            "doejane_LATE_4411_90211_answers.md": "Because.",
            "doejane_4412_90212_hw.zip": zipped({"toy.py": right}),
            "team_1_4413_90213_toy.py": right,
            "mu\u0308ller李_4414_90214_2024_01_hw.py": right,
            "roe_4415_text.html": "<p>",
            "poe_4416_90216_toy.py~": right,
            "._doejane_4412_90212_hw.zip": b"\0",
            "emailed.py": right,
        }
    )
    assert found.source == "canvas"
    assert sources(found) == {
        "4411": wrong,
        "4412": right,
        "4413": right,
        "4414": right,
        "4415": None,
        "4416": None,
    }
    assert [s.id for s in students(found).values() if s.late or s.flags] == ["4411"]
    assert set(found.entries[0].files) == {"toy-1.py", "answers.md"}
    assert students(found)["4413"].name == "team_1"
    assert set(found.set_aside) == {"emailed.py", "._doejane_4412_90212_hw.zip"}


def test_canvas_anonymous(download, right):
    found = download({"anon_a1B2c_90210_toy.py": right, "LATE_anon_4412_90211_toy.py": right})
    assert {s.id: s.late for s in students(found).values()} == {"a1B2c": False, "4412": True}


def test_canvas_keeps_the_later_upload_and_says_so(download, sources, right, wrong):
    found = download({"doe_7_999_toy.py": wrong, "doe_7_1000_toy-1.py": right})
    assert sources(found) == {"7": right} and list(found.set_aside) == ["doe_7_999_toy.py"]
    assert "toy.py was set aside" in students(found)["7"].notes[0]


def test_canvas_flags_a_name_that_reads_two_ways(download, right):
    found = download({"doe_44110_90210_10001_hw.py": right, "roe_44120_90211_toy.py": right})
    assert "90210" in students(found)["44110"].flags[0]


def test_moodle(download, sources, right, wrong):
    found = download(
        {
            "Jane Doe_101_assignsubmission_file_/src/toy.py": right,
            "Jane Doe_102_assignsubmission_file/toy.py": wrong,
            "Jane Doe_102_assignsubmission_onlinetext/onlinetext.html": "<p>",
            "Zoë O'Neil_2_103_assignsubmission_file_my_hw.py": right,
            ". Singh_104_assignsubmission_file_/toy.py": right,
        }
    )
    assert (found.source, found.set_aside) == ("moodle", {})
    assert sources(found) == {"101": right, "102": wrong, "103": right, "104": right}
    assert students(found)["103"].name == "Zoë O'Neil_2"


def test_blackboard(download, in_chicago, sources, right, wrong):
    first, second = "HW_1_j_doe_attempt_2026-02-01-09-00-00", "HW_1_j_doe_attempt_2026-02-03-23-59-01"
    receipt = "Name: Jane (JD) Doe (j_doe)\r\nAssignment: HW_1\r\n"
    files = {
        f"{first}.txt": receipt,
        f"{first}_toy.py": wrong,
        f"{second}.txt": receipt,
        f"{second}_toy.py": right,
        "HW_1_j_roe_attempt_2026-02-01-09-00-00_toy.py": wrong,
        "HW_1_007_attempt_2026-02-01-09-00-00.txt": "Name: Only Text (007)\n",
    }
    found = download(files, in_chicago)
    assert (found.source, sources(found)) == ("blackboard", {"j_doe": right, "j_roe": wrong, "007": None})
    jane = students(found)["j_doe"]
    assert (jane.name, jane.submitted_at) == ("Jane (JD) Doe", datetime(2026, 2, 4, 5, 59, 1, tzinfo=UTC))
    assert "earlier attempt" in found.set_aside[f"{first}_toy.py"] and len(found.set_aside) == 4


def test_blackboard_without_receipts(download, right):
    found = download({f"HW_1_{name}_attempt_2026-02-01-09-00-00_toy.py": right for name in ("a_b", "c")})
    assert list(students(found)) == ["a_b", "c"]


def test_brightspace(download, in_chicago, sources, right, wrong):
    files = {
        "11-500 - Jane Doe - Aug 28, 2019 919 PM - toy.py": right,
        "11-500 - Jane Doe - Aug 28, 2019 1019 AM - toy.py": wrong,
        "12-500 - Ann - Marie Roe - Sep 1, 2019 12:05 AM/toy.py": wrong,
        "13-500 - Bo Li - 2 September, 2019 1_05\u202fPM - hw - Aug 1, 2019 100 PM.py": right,
        "14-500 - Al Poe - Sep 1, 2019 100 PM - toy.py": right,
        "14-500 - Al Poe - Sep 1, 2019 101 PM - report.pdf": "",
        "index.html": "",
    }
    found = download(files, in_chicago)
    assert (found.source, sources(found)) == (
        "brightspace",
        {"11": right, "12": wrong, "13": right, "14": None},
    )
    assert [(s.name, s.submitted_at) for s in students(found).values()][:3] == [
        ("Jane Doe", datetime(2019, 8, 28, 21, 19, tzinfo=CHICAGO)),
        ("Ann - Marie Roe", datetime(2019, 9, 1, 0, 5, tzinfo=CHICAGO)),
        ("Bo Li", datetime(2019, 9, 2, 13, 5, tzinfo=CHICAGO)),
    ]
    assert "earlier one" in students(found)["14"].flags[0] and len(found.set_aside) == 3


@pytest.mark.parametrize("date", ["1 févr. 2019", "01-02-2019"])
def test_a_date_that_cannot_be_read_is_not_guessed(download, right, date):
    (student,) = students(download({f"11-500 - Jane Doe - {date} 1419 - toy.py": right})).values()
    assert student.submitted_at is None and date in student.flags[0]


METADATA = """---
submission_1:
  :submitters:
  - :name: Jane Doe
    :sid: 0012
    :email: jane@example.edu
  - :name: "Zoë Roe"
    :sid:
    :email: zoe@example.edu
  :created_at: &1 2020-02-27 06:58:05.746365000 Z
  :results: {tests: [{name: a, score: 1}]}
submission_2:
  :submitters:
  - {":name": Jane Doe, ":sid": '0012', ":email": jane@example.edu}
  :created_at: 2020-02-27 00:00:00.000000000 -05:00
submission_3:
  :submitters:
  - :name: Sam Same
    :sid: '0012'
    :email: sam@example.edu
  :created_at: *1
"""


def test_gradescope(download, sources, right, wrong):
    files = {"submission_1/toy.py": right, "submission_2/toy.py": wrong, "submission_9/toy.py": wrong}
    found = download(files | {"submission_metadata.yml": METADATA})
    assert found.source == "gradescope"
    assert sources(found) == {"0012": right, "zoe@example.edu": right, "0012~2": None, "submission_9": wrong}
    jane, sam, unlisted, zoe = students(found).values()
    assert (jane.other_ids, jane.group, zoe.group) == (["jane@example.edu"], "submission_1", "submission_1")
    assert jane.submitted_at == sam.submitted_at == datetime(2020, 2, 27, 6, 58, 5, 746365, UTC)
    assert jane.flags and sam.flags and unlisted.flags and not zoe.flags
    assert set(found.set_aside) == {"submission_2", "submission_metadata.yml"}


@pytest.mark.parametrize("text", ["", "a: [", "- a", "a: b", "a: {':submitters': [x]}"])
def test_damaged_gradescope_metadata_stops_the_run(download, text):
    with pytest.raises(CourseError, match="submission_metadata.yml"):
        download({"submission_1/toy.py": "", "submission_metadata.yml": text})


def test_a_plain_class(download, sources, zipped, notebook, right, wrong):
    found = download(
        {
            "ann/toy.py": right,
            "007.py": wrong,
            "007.pdf": "",
            "j.doe.zip": zipped({"toy.py": right}),
            "test_user.py": right,
            "eve.pdf": "",
            "roster.csv": "",
            "README.md": "",
            ".DS_Store": "",
        }
    )
    assert sources(found) == {"ann": right, "007": wrong, "j.doe": right, "test_user": right, "eve": None}
    assert (found.source, set(found.set_aside)) == ("folder", {"roster.csv", "README.md", ".DS_Store"})


def test_ids_that_differ_only_in_case_stay_apart(folder, zipped, toy, sources, right, wrong):
    top = folder({"all.zip": zipped({"Ann/toy.py": right, "ann/toy.py": wrong, "ann~2/toy.py": ""})})
    found = discover(top / "all.zip", toy, top / "scratch")
    assert sources(found) == {"Ann": right, "ann~2": "", "ann~3": wrong}
    assert [bool(student.flags) for student in students(found).values()] == [True, False, True]


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["toy.py"], ["handed"]),
        (["toy (1).py", "report.pdf", "notes/plan.txt"], ["handed"]),
        (["hw.py", "answers.md"], ["handed"]),
        (["hw.py", "helpers.py"], ["handed"]),
        (["toy.py", "check.py", "old/toy.py", "older/toy.py"], ["handed"]),
        (["ann.py"], ["ann"]),
        (["ann/v1/toy.py", "ann/v2/toy.py"], ["ann"]),
        (["ann.py", "bob.py", "toy.py"], ["ann", "bob", "toy"]),
        (["ann/toy.py", "bob/toy.py", "cat/toy.py", "answers.md"], ["ann", "bob", "cat"]),
        (["ann_2024_01_hw.py", "bob_2024_01_hw.py"], ["ann_2024_01_hw", "bob_2024_01_hw"]),
        (["ann.py", "bob.py", "cat_1_2_hw.py"], ["ann", "bob", "cat_1_2_hw"]),
    ],
)
def test_one_students_folder_is_told_from_a_class(folder, toy, right, names, ids):
    top = folder({name: "" if name == "helpers.py" else f"import helpers\n{right}" for name in names})
    assert list(students(discover(top, toy, top.parent / "scratch"))) == ids


def test_two_files_of_one_stem_are_joined_with_a_flag(folder, toy, right):
    top = folder({"ann.py": right, "ann/toy.py": right, "bob.py": right})
    assert "ann, ann.py" in students(discover(top, toy, top.parent / "scratch"))["ann"].flags[0]


def test_a_single_file(folder, zipped, toy, sources, right):
    files = {
        "ann.py": right,
        "bob.zip": zipped({"hw/toy.py": right, "hw/lib/a.py": "", "hw/src/b.py": "", "hw/fig_1_2_a.png": ""}),
        "cat.zip": b"damaged",
        "doe_4411_90210_toy.py": right,
    }
    top = folder(files)
    found = [sources(discover(top / name, toy, top.parent / "scratch")) for name in files]
    assert found == [{"ann": right}, {"bob": right}, {"cat": None}, {"4411": right}]


def test_a_folder_that_holds_only_the_download(folder, zipped, toy):
    top = folder({"submissions.zip": zipped({"doe_4411_90210_toy.py": ""}), "grades.csv": ""})
    found = discover(top, toy, top.parent / "scratch")
    assert (list(students(found)), list(found.set_aside)) == (["4411"], ["../grades.csv"])


@pytest.mark.parametrize("out", ["out", "results/first"])
@pytest.mark.parametrize(("name", "id"), [("ann/toy.py", "ann"), ("toy.py", "handed")])
def test_the_output_folder_is_skipped(folder, toy, right, wrong, out, name, id):
    top = folder({name: right, f"{out}/students/x/toy.py": wrong})
    found = discover(top, toy, top / out / "scratch", ignore=[top / out])
    (entry,) = found.entries
    assert (entry.student.id, list(entry.files), found.set_aside) == (id, ["toy.py"], {})
    assert read_work(entry.files, toy).code.source == right


def test_an_empty_folder_has_a_row_and_an_earlier_output_has_none(folder, toy, sources, right):
    top = folder({"ann/toy.py": right, "graded/staff/run.json": "{}"})
    (top / "bob").mkdir()
    found = discover(top, toy, top.parent / "scratch")
    assert (sources(found), list(found.set_aside)) == ({"ann": right, "bob": None}, ["graded"])


@pytest.mark.parametrize("files", [{}, {"roster.csv": ""}])
def test_no_submissions_is_an_error(folder, toy, files):
    with pytest.raises(CourseError, match="no submissions"):
        discover(top := folder(files), toy, top.parent / "scratch")


def test_every_attempt_is_handed_over_with_its_time_and_all_its_files(download, toy, right, wrong):
    (entry,) = download(
        {
            "11-500 - Jane Doe - Aug 28, 2019 919 PM - toy.py": right,
            "11-500 - Jane Doe - Aug 27, 2019 1019 AM - toy.py": wrong,
            "11-500 - Jane Doe - Aug 27, 2019 1019 AM - plot.png": "picture",
        }
    ).entries
    first, second = entry.attempts
    assert [attempt.student.submitted_at.day for attempt in entry.attempts] == [27, 28]
    assert {name: path.read_text() for name, path in first.files.items()} == {
        "toy.py": wrong,
        "plot.png": "picture",
    }
    assert (second.student, second.files) == (entry.student, entry.files)


def test_canvas_uploads_of_the_same_files_are_attempts_in_order(download):
    uploads = ["toy.py", "answers.md", "toy-1.py", "answers-1.md", "toy-2.py"]
    (entry,) = download({f"doe_7_{900 + number}_{name}": "" for number, name in enumerate(uploads)}).entries
    assert [list(attempt.files) for attempt in entry.attempts] == [
        ["toy.py", "answers.md"],
        ["toy-1.py", "answers-1.md"],
        ["toy-2.py", "answers-1.md"],
    ]
