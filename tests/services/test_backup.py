"""A backup gives the same grades, files and accounts again, on either database and without the course."""

import shutil
import zipfile

import pytest

from autograder.db import models
from autograder.errors import CourseError
from autograder.policy.decisions import Override
from autograder.services.attempt_files import AttemptFiles
from autograder.services.backup import back_up, restore
from autograder.services.decide import decide
from tests.campus import Campus

URL = "MLCOURSE_DATABASE_URL"


@pytest.fixture
def backup(school, monkeypatch):
    campus = Campus(school, monkeypatch)
    campus.at(5)
    campus.hand_in("ada", 80), campus.hand_in("ben", 50), campus.work(), campus.sweep()
    school.file("term/hw1/adjustments.csv", "student,extension\nben,1\n")
    campus.site.follow()
    assert campus.scores() == {"ada": 72, "ben": 50, "cy": 0}
    for _ in range(2):  # the second does not hold the first
        assert back_up(campus.term, out := school.term / f"backup{_}.zip") == 2
    shutil.rmtree(school.root)
    return out


def assert_whole(term, school):
    book = term.book("hw1")
    assert {grade.student: grade.final_score for grade in book.grades()} == {"ada": 72, "ben": 50, "cy": 0}
    assert AttemptFiles.of(book, book.inputs("ada").counted).read("hw1.py").decode() == school.source(80)
    assert book.record(book.grade("ada").result).result.score == 80
    assert models.User.objects.get(enrolment__student_id="ada").email == "ada@example.edu"
    decide(book, "cy", Override(0))


def test_a_restored_term_is_whole_and_a_bad_restore_touches_nothing(backup, school, tmp_path):
    assert not [name for name in zipfile.ZipFile(backup).namelist() if "secret" in name or ".zip" in name]
    data = backup.read_bytes()
    for name, content in (("short", data[:-100]), ("spoilt", data[:200] + bytes(50) + data[250:])):
        (tmp_path / name).write_bytes(content)
        with pytest.raises(CourseError, match="not a whole|damaged"):
            restore(tmp_path / name, tmp_path / "again", None)
    with pytest.raises(CourseError, match="not empty"):
        restore(backup, school.term, None)
    assert_whole(restore(backup, tmp_path / "again", None), school)


@pytest.mark.postgresql
@pytest.mark.sqlite
def test_a_term_moves_to_postgresql_and_back(backup, school, tmp_path, postgresql, monkeypatch):
    monkeypatch.setenv(URL, postgresql)
    assert_whole(moved := restore(backup, tmp_path / "server", None), school)
    assert moved.database.path is None
    back_up(moved, tmp_path / "second.zip")
    monkeypatch.delenv(URL)
    assert_whole(back := restore(tmp_path / "second.zip", tmp_path / "back", None), school)
    assert back.database.path
