"""A small class in a term's folder, graded once, and markers who use the app as its script does."""

import io
import json
import os
import shutil
from base64 import b64encode
from pathlib import Path

import pytest
from PIL import Image

from autograder.db.connection import URL_VARIABLE, Database
from autograder.db.snapshot import copy_rows
from autograder.services.grade import Options, grade_class
from autograder.services.opening import open_folder
from autograder.services.warm_grader import WarmGrader
from autograder.web.settings import application
from autograder.web.site import Site
from tests.web.staff.marker import Marker

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>"
WRITTEN = "    written:\n      why: {title: Why the mean, points: 10}\n      how: {title: How, points: 10}\n"
RUBRICS = """## `why`: Why the mean

The derivative vanishes at $`\\mu`$.

| Marks | For |
|---|---|
| 3 | the derivative |
| 2 | it is a minimum |
"""


def picture(kind):
    Image.new("RGB", (40, 30), "red").save(file := io.BytesIO(), kind)
    return file.getvalue()


def answers(why):
    return f"## why: Why the mean\n\n{why}\n\n## how: How\n\nSomehow.\n"


def notebook():
    attached = {"my plot.png": {"image/png": b64encode(picture("PNG")).decode()}}
    text = answers("From a cell. ![](attachment:my%20plot.png)")
    cell = {"cell_type": "markdown", "metadata": {}, "source": text, "attachments": attached}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


@pytest.fixture(scope="session")
def graded_term(tmp_path_factory, toy, right):
    """Eve and Fay are partners, Gus has a stray character, and `stranger` is not on the roster."""
    folder = tmp_path_factory.mktemp("marking")
    course = shutil.copytree(toy.course.root, folder / "course")
    config = (course / "grading.yml").read_text().replace("points: 100", "points: 120\n    due: 2025-01-10")
    (course / "grading.yml").write_text(
        f"term: {{slip_days: 1}}\nlate: {{percent_per_day: 10}}\n{config}{WRITTEN}"
    )
    (course / "solutions" / "written").mkdir()
    (course / "solutions" / "written" / "toy.md").write_text(RUBRICS)
    handed_in = {
        "ann": {"answers.md": answers(f"As $x^2$ {MARKUP} ![](plot.png)"), "plot.png": picture("PNG")},
        "bob": {"answers.md": answers("It is  the centre.")},
        "cat": {"written.md": answers("It is the\ncentre.")},
        "dan": {"report.pdf": picture("PDF")},
        "eve": {"notes.ipynb": notebook()},
        "gus": {"toy.py": right.replace("def walk(", "def walk(`"), "answers.md": answers("")},
        "stranger": {"toy.py": ""},
    }
    for student, files in handed_in.items():
        for name, content in ({"toy.py": right} | files).items():
            (path := folder / "download" / student / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    people = ["ann", "bob", "cat", "dan", "eve", "fay", "gus", "hal"]
    rows = [f"{id},{id.title()} Sample,{'pair' if id in ('eve', 'fay') else ''}" for id in people]
    (folder / "roster.csv").write_text("\n".join(["id,name,group", *rows]))
    options = Options(roster=folder / "roster.csv", search=False, course=course)
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv(URL_VARIABLE, raising=False)  # only a term in SQLite can be copied
        grade_class("toy", folder / "download", folder / "term" / "toy", options)
    return folder


@pytest.fixture
def folder(graded_term, tmp_path):
    folder = Path(shutil.copytree(graded_term, tmp_path / "copy"))
    if os.environ.get(URL_VARIABLE):
        source = Database.open(folder / "term" / "staff")
        Database.create(source.staff, lambda: copy_rows(source))
        source.path.unlink()
    return folder


@pytest.fixture(scope="session")
def warm_grader():
    grader = WarmGrader()
    yield grader
    grader.close()


@pytest.fixture
def serve(warm_grader, monkeypatch):
    """Serves a term in this process. All share one grader, which is not warmed before it is needed."""
    monkeypatch.setattr(WarmGrader, "prepare", lambda *_: None)

    def start(folder, course=None):
        application(site := Site(open_folder(folder, course)[0]))
        site.grader = warm_grader
        return site

    return start


@pytest.fixture
def site(folder, serve):
    return serve(folder / "term")


@pytest.fixture
def book(site):
    return site.term.book("toy")


@pytest.fixture
def ada(site):
    return Marker(site, "Ada")


@pytest.fixture
def bo(site):
    return Marker(site, "Bo")


@pytest.fixture
def hand_in(folder, site):
    """Adds files to the download, by their paths in it, and grades it."""

    def grade(files):
        for name, content in files.items():
            (path := folder / "download" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        grade_class("toy", folder / "download", folder / "term" / "toy", Options(search=False))

    return grade
