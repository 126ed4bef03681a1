"""`mlcourse handout`, as an instructor uses it."""

import zipfile

import pytest
import yaml
from PIL import Image

from autograder.authoring import build_handout, refresh, stale
from autograder.authoring.output import write_handout
from autograder.authoring.readme import current_readme
from autograder.course import Course
from autograder.course.stubs import make_stub
from autograder.errors import CourseError


@pytest.mark.exhaustive
def test_the_same_course_gives_the_same_bytes_anywhere(stats, started_zip, mlcourse, tmp_path):
    for path in [*stats.course.root.rglob("*.py"), *stats.course.root.rglob("*.md")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    (stats.folder / "figures" / "shrinking.png").unlink()
    env = {"TZ": "Asia/Tokyo", "MLCOURSE_SEED": "another-term"}
    mlcourse("handout", "--out", tmp_path / "out", cwd=stats.folder, env=env)
    assert (tmp_path / "out" / "stats.zip").read_bytes() == started_zip.read_bytes()


def test_a_handout_holds_no_staff_file(started_zip):
    with zipfile.ZipFile(started_zip) as archive:
        names = {name.removeprefix("stats/") for name in archive.namelist() if "/checkkit/" not in name}
        manifest = archive.read("stats/checkkit/course.json").decode()
    expected = """
        README.md handout.html handout.pdf figures/shrinking.png stats.py answers.md explore.py explore.ipynb
        check.py conftest.py pytest.ini test_public.py requirements.txt
    """
    assert names == set(expected.split())
    assert "dividing by N - 1" in manifest
    assert "len(X)" not in manifest


@pytest.mark.exhaustive
def test_check_names_what_is_stale_and_changes_nothing(stats, mlcourse, edit):
    edit(stats.solution_path, "The mean of each", "The average of each")
    assert stale(stats) == [f"{stats.stub_path} is out of date."]
    edit(stats.folder / "explore.py", '"measured"', '"seen"')
    done = mlcourse("handout", "--check", cwd=stats.folder, check=False)
    assert done.returncode == 1
    assert "stats.py is out of date" in done.stderr
    assert "shrinking.png is out of date" in done.stderr
    assert len(refresh(stats)) == 2
    assert stale(stats) == []


def test_the_readme_says_whether_written_questions_count(stats):
    practice, marked = "does not affect your score", "staff mark the written questions"
    text = current_readme(stats)
    assert "| a written answer | 0 |" in text
    assert practice in text and marked not in text
    config = stats.course.root / "grading.yml"
    data = yaml.safe_load(config.read_text())
    (written,) = data["assignments"]["stats"]["written"].values()
    written["points"], data["assignments"]["stats"]["points"] = 10, 110
    config.write_text(yaml.safe_dump(data, sort_keys=False))
    text = current_readme(Course.open(config.parent).assignment("stats"))
    assert "| a written answer | 10 |" in text
    assert marked in text and practice not in text


@pytest.mark.exhaustive
def test_a_new_term_is_an_edit_of_grading_yml(stats, edit, unzip, tmp_path):
    config = stats.course.root / "grading.yml"
    edit(config, "points: 100", "points: 90\n    due: 2028-02-29")
    edit(config, "points: 60", "points: 50")
    edit(config, "points: 40", "points: 40\n        dropped: true")
    assignment = Course.open(config.parent).assignment("stats")
    assert stale(assignment) == [f"{stats.folder / 'README.md'} is out of date."]
    laptop = unzip(build_handout(assignment, tmp_path / "out"))
    text = (laptop.folder / "README.md").read_text()
    for part in ["Due Tuesday 29 February 2028 at 23:59", "| dropped |", "**50**", "check.py variance"]:
        assert part in text
    assert "29 February 2028" in " ".join((laptop.folder / "handout.html").read_text().split())
    assert "'mean' is dropped" in laptop.check("mean")
    laptop.add("def column_variances(X):\n    return column_means((X - column_means(X)) ** 2)")
    assert "Grading supplies the dropped column_means to variance" in laptop.check()
    laptop.add("def column_variances(X):\n    return X.std(axis=0) ** 2")
    assert "12.5 of 12.5 public points. 37.5 points are still hidden." in laptop.check()
    assert "1 passed, 1 skipped" in laptop.pytest()


def test_a_rebuild_replaces_and_removes_only_its_own_files(tmp_path):
    write_handout({"a": b"1", "old": b"1", "edited": b"1"}, tmp_path, "h")
    for name in ("notes", "edited"):
        (tmp_path / "h" / name).write_text("mine")
    write_handout({"a": b"2"}, tmp_path, "h")
    left = {path.name: path.read_text() for path in (tmp_path / "h").iterdir()}
    assert left == {"a": "2", "notes": "mine", "edited": "mine"}
    assert zipfile.ZipFile(tmp_path / "h.zip").namelist() == ["h/a"]


@pytest.mark.parametrize("name", ["h/a", "h.zip", "h/data"])
def test_a_file_in_the_way_stops_the_build(name, tmp_path):
    write_handout({"a": b"1", "b": b"1"}, tmp_path, "h")
    (tmp_path / name).write_text("mine")
    with pytest.raises(CourseError, match=name):
        write_handout({"a": b"2", "b": b"2", "data/c": b"2"}, tmp_path, "h")
    assert (tmp_path / name).read_text() == "mine"
    assert (tmp_path / "h" / "b").read_text() == "1"


def test_the_course_is_never_the_output(stats):
    with pytest.raises(CourseError, match="own folder"):
        build_handout(stats, stats.folder.parent)


@pytest.mark.parametrize("text", ["def column_means(X):\n    return X.mean(\n", "print('my notes')\n"])
def test_work_in_the_place_of_the_stub_is_kept(text, stats):
    stats.stub_path.write_text(text)
    with pytest.raises(CourseError, match="someone has written"):
        refresh(stats)
    assert stats.stub_path.read_text() == text


def test_an_instructors_own_picture_is_kept(stats):
    for name in ("shrinking.png", "unused.png"):
        Image.new("RGB", (2, 2)).save(stats.folder / "figures" / name)
    assert refresh(stats) == []
    assert len(list(stats.folder.glob("figures/*"))) == 2


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("    # END SOLUTION\n", "", "stats.py:17: BEGIN SOLUTION is never closed"),
        ("    # BEGIN SOLUTION\n", "", "stats.py:18: END SOLUTION has no BEGIN"),
        (" SOLUTION\n", "\n", "stats.py:9: column_means would be handed out solved"),
    ],
)
def test_a_bad_marker_is_named_with_its_line(old, new, said, stats, edit):
    edit(stats.solution_path, old, new)
    with pytest.raises(CourseError, match=said):
        make_stub(stats)
