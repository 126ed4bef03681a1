"""A small class in a term's folder, graded once, and markers who use the app as its script does."""

import io
import json
import shutil
from base64 import b64encode
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from autograder.services.grade import Options, grade_class
from autograder.course import Course
from autograder.web.staff import jobs, rewrite
from autograder.web.staff.access import Access
from autograder.web.staff.app import create_app
from autograder.web.staff.desk import key_of
from autograder.web.staff.server import open_term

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
    config = (course / "grading.yml").read_text().replace("points: 100", "points: 120\n    due: 2027-01-10")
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
    options = Options(roster=folder / "roster.csv", search=False)
    grade_class(Course.open(course).assignment("toy"), folder / "download", folder / "term" / "toy", options)
    return folder


@pytest.fixture
def folder(graded_term, tmp_path):
    return Path(shutil.copytree(graded_term, tmp_path / "copy"))


@pytest.fixture
def app(folder, monkeypatch):
    """Writes the derived files in this process, and only when asked, to spare the time of starting one."""
    in_a_process = jobs._run_module

    def run(module, *arguments):
        return rewrite.main(*arguments) if module == rewrite.__name__ else in_a_process(module, *arguments)

    monkeypatch.setattr(jobs, "_run_module", run)
    monkeypatch.setattr(jobs, "PAUSE_SECONDS", 3600)
    term = open_term(folder / "term", folder / "course")
    yield create_app(term, Access())
    term.publisher.cancel()


@pytest.fixture
def book(app):
    return app.extensions["term"].desk("toy").book


class Marker:
    def __init__(self, app, name):
        self.client, self.access = app.test_client(), app.extensions["access"]
        self.open(self.access.address(""))
        self.post("/name", name=name)

    def open(self, address):
        response = self.client.get(address, follow_redirects=True)
        assert response.status_code == 200, response.text
        self.address, self.page = response.request.path, BeautifulSoup(response.text, "html.parser")
        return self.page

    def answer(self, student):
        return self.open(f"/a/toy/written/why/{key_of(student)}")

    def student(self, student):
        return self.open(f"/a/toy/students/{key_of(student)}")

    def text(self, selector):
        return " ".join(self.page.select_one(selector).text.split())

    def post(self, address, status=200, **fields):
        fields |= {"form_token": self.access.form_token, "seen": self.page.select_one("#top")["data-seen"]}
        response = self.client.post(address, data=fields)
        assert response.status_code == status, response.text
        self.reply = response.json
        self.open(self.address)
        return self.reply["notice"]

    def submit(self, selector, status=200, **typed):
        """Sends the form that has this control, or that this is, with what the page filled in."""
        control = self.page.select_one(selector)
        form = control if control.name == "form" else control.find_parent("form")
        fields = {
            box["name"]: box.get("value", "") for box in form.select("input[name]:not([type=checkbox])")
        }
        if control.name == "button" and control.get("name"):
            fields[control["name"]] = control["value"]
        return self.post(form["action"], status, **fields | typed)

    def decide(self, student, action, status=200, **typed):
        self.student(student)
        return self.submit(f"form[action$='/decide/{action}']", status, **typed)

    def undo(self, undo=None, status=200):
        undo = undo or self.reply["undo"]
        return self.post(undo["address"], status, entries=undo["entries"])


@pytest.fixture
def ada(app):
    return Marker(app, "Ada")


@pytest.fixture
def bo(app):
    return Marker(app, "Bo")
