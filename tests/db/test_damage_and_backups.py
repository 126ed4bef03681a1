"""A database that is damaged, later or merely shut is named as such, and its backups follow the decisions."""

import os
import shutil
import sqlite3
import threading

import pytest
from django.core.management import call_command

from autograder.db import backups
from autograder.errors import CourseError
from autograder.policy.decisions import Override
from autograder.services.decide import decide

pytestmark = pytest.mark.sqlite


@pytest.fixture
def database(school):
    school.grade(school.plain(ann=90, bob=50))
    return school.term / "staff" / "term.sqlite"


def copies(database):
    for thread in threading.enumerate():
        if thread.name == "backup":
            thread.join()
    return sorted(database.parent.glob("backups/*"))


@pytest.mark.parametrize("harm", ["emptied", "cut by 2,000 bytes", "overwritten inside", "deleted"])
def test_damage_is_named_and_the_newest_backup_has_every_decision(school, database, harm):
    book = school.book()
    for score in range(1, 24):
        decide(book, "ann", Override(score))
    good, data = copies(database), database.read_bytes()
    inside = data[: len(data) // 2] + bytes(8192) + data[len(data) // 2 + 8192 :]
    database.write_bytes({"cut by 2,000 bytes": data[:-2000], "overwritten inside": inside}.get(harm, b""))
    if harm == "deleted":
        database.unlink()
    for command in (school.grade, lambda: school.export("ann"), lambda: backups.save(database)):
        with pytest.raises(CourseError, match=f"is (damaged|gone).*{good[-1].name}"):
            command()
    assert copies(database) == good and 1 < len(good) <= 5
    shutil.copyfile(good[-1], database)
    assert school.scores() == {"ann": 23, "bob": 50}


def test_a_database_that_cannot_be_opened_is_not_called_damaged(school, database, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(CourseError, match="permission to read"):
        patch.setattr(os, "access", lambda path, mode: not (mode == os.R_OK and path == database))
        school.export("ann")
    database.rename(database.with_name("aside"))
    database.mkdir()
    with pytest.raises(CourseError, match="unable to open.*files can be locked") as refusal:
        school.export("ann")
    assert "backup" not in str(refusal.value).replace(str(school.folder), "")


def test_a_later_release_is_refused_and_left_as_it_is(school, database):
    with sqlite3.connect(database) as raw:
        raw.execute("INSERT INTO django_migrations VALUES (NULL, 'db', '0999_later', '2030-01-01')")
    before = database.read_bytes()
    with pytest.raises(CourseError, match="is from a later release"):
        school.grade()
    assert database.read_bytes() == before


def test_a_decision_that_cannot_be_read_holds_its_student(school, database):
    school.decide("ann", Override(77))
    with sqlite3.connect(database) as raw:
        raw.execute("UPDATE db_decision SET kind = 'curve'")
    assert school.export("ann", "bob") == {"bob": "50"}
    assert "(curve) is damaged or from a later" in school.table()["ann"]["notes"]


def test_the_migrations_describe_the_models(database):
    call_command("makemigrations", "db", "--check", "--dry-run")
