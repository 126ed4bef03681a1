"""LTI against Open edX's lti-consumer-xblock, through the real site, its workers and a browser."""

import json
import time
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from autograder.db import models
from autograder.policy.decisions import CLASS, Override, Release
from autograder.services.decide import Proposal, decide_all
from autograder.services.lti.grades import column_states
from autograder.services.opening import open_term
from autograder.services.site.members import set_role
from autograder.web.staff.keys import key_of

pytestmark = [pytest.mark.platforms, pytest.mark.browser]


class Course:
    """The course in Open edX."""

    def __init__(self, registration, new_page):
        self.registration, self.url, self._new_page = registration, registration["issuer"], new_page

    def control(self, **changes):
        return requests.post(f"{self.url}/control", json=changes, timeout=60).json()

    def frame(self, user, query=""):
        page = self._new_page()
        page.goto(f"{self.url}/unit/{user}{query}")
        return page, page.frame_locator("iframe")

    def launch(self, user, query=""):
        page, frame = self.frame(user, query)
        with page.context.expect_page() as opened:
            frame.get_by_text("Open in a new window").click()
        return opened.value

    def link(self, setup):
        setup.keyboard.type("Prof\n")
        setup.get_by_role("link", name="LMS", exact=True).click()
        setup.get_by_text("Register by hand").click()
        for name, value in self.registration.items():
            setup.fill(f"[name={name}]", value)
        setup.get_by_role("button", name="Register").click()
        expect(self.launch("prof").locator("main")).to_contain_text("not linked")
        setup.reload()
        setup.get_by_text("Link this course").click()
        _, frame = self.frame("prof", "?choose")
        frame.get_by_label("Means and spreads").check()
        frame.get_by_role("button", name="Add").click()
        return until(lambda: self.control()["links"])


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return found


@pytest.fixture
def edx(installed, start, address, new_page, tmp_path):
    script = Path(__file__).with_name("open_edx.py")
    return Course(json.loads(start(installed / "edx/bin/python", script, tmp_path, address)), new_page)


def test_from_a_launch_to_a_score(edx, serve, new_page, toy_root, edit, right, tmp_path):
    written = "    points: 110\n    due: 2099-01-01\n    written: {why: {title: Why, points: 10}}\n"
    edit(toy_root / "grading.yml", "    points: 100\n", written)
    edx.control(members={"prof": "instructor", "tia": "staff", "ada": "student"})
    (setup := new_page()).goto(serve())
    (link,) = edx.link(setup)
    assert link["lineItem"]["scoreMaximum"] == 110 and link["submission"]["endDateTime"].startswith(
        "2099-01-01"
    )
    expect(edx.launch("ada", "?course=another").locator("main")).to_contain_text("not linked")

    student = edx.launch("ada")
    expect(student.locator("h1")).to_have_text("Means and spreads")
    (tmp_path / "toy.py").write_text(f"{right}\n\ndef walk(*args):\n    return None\n")
    (tmp_path / "answers.md").write_text("## why: Why\n\nBecause the mean is linear.\n")
    student.set_input_files("[name=files]", [tmp_path / "toy.py", tmp_path / "answers.md"])
    student.get_by_role("button", name="Hand in").click()
    student.wait_for_url("**/attempts/1")
    term = open_term(tmp_path / "term")
    (id,) = (id for id, row in term.book("toy").submitters.items() if row.submitted)
    until(lambda: term.book("toy").grade(id).result)

    # Open edX has no role for a TA who is not a learner, so the instructor lowers this one's here.
    ta = edx.launch("tia")
    ta.wait_for_url("**/a/toy/")
    set_role(term, models.Enrolment.objects.get(name="Synthetic tia"), "ta")
    ta.goto(f"/a/toy/written/why/{key_of(id)}")
    ta.keyboard.type("f")
    expect(ta.locator("#notice")).to_contain_text("Saved: 10 of 10")
    assert not edx.control()["gradebook"]

    prof = edx.launch("prof")
    prof.wait_for_url("**/a/toy/")
    prof.goto("/a/toy/release")
    prof.get_by_role("button", name="Release", exact=True).click()
    assert until(lambda: edx.control()["gradebook"]) == {"ada": round(10 * 90 / 110, 2)}


def test_a_thousand_grades_while_one_request_in_five_fails(edx, serve, new_page, tmp_path):
    students = [f"s{number}" for number in range(1000)]
    edx.control(members={"prof": "instructor"} | dict.fromkeys(students, "student"))
    (setup := new_page()).goto(serve())
    edx.link(setup)
    edx.launch("s0").wait_for_url("**/course/toy/")
    term = open_term(tmp_path / "term")
    book = term.book("toy")
    until(lambda: len(book.submitters) == 1000)
    scores = {id: int(row.name.removeprefix("Synthetic s")) / 10 for id, row in book.submitters.items()}
    edx.control(failing=0.2)
    decide_all(
        book, [*(Proposal(id, Override(score)) for id, score in scores.items()), Proposal(CLASS, Release())]
    )
    until(lambda: column_states(term)[0].counts["posted"] == 1000, 900)
    found = edx.control()
    assert found["gradebook"] == {id: number / 100 for number, id in enumerate(students)}
    assert set(found["published"].values()) == {1} and found["requests"]["failed"] > 200
    print(found["requests"])
