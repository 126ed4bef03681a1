"""The real command and a real browser, by keyboard."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from autograder.course import Course
from autograder.gradebook import Gradebook
from autograder.web.staff.desk import key_of

pytestmark = pytest.mark.exhaustive


@pytest.fixture
def server(folder):
    command = [sys.executable, "-m", "autograder", "serve", "term/toy", "--port", "0", "--course", "course"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        process.address = process.stdout.readline().split()[-1]
        yield process
        process.kill()


@pytest.fixture
def page(server):
    """Fails the test on a script error, an alert, or a request to anywhere but the app."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    origin, faults = server.address.partition("/?")[0], []
    assert origin.startswith("http://127.0.0.1:")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(base_url=origin)
        expect.set_options(timeout=30_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.goto(server.address)
        page.keyboard.type("Ada\n")
        expect(page.locator("#top")).to_contain_text("Ada")
        assert "token" not in page.url
        yield page
    assert faults == []


def test_keys_typed_ahead_mark_the_class_and_a_kill_loses_no_confirmed_mark(page, server, folder):
    page.goto(f"/a/toy/written/why/{key_of('ann')}")
    page.keyboard.type("121cA sign is lost.\nn" + "fn" * 4)
    expect(page.get_by_text("Every answer to this question is marked.")).to_be_visible()
    page.keyboard.type("u0")
    expect(page.locator("#notice")).to_contain_text("Saved: 0 of 5")
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    server.kill()
    server.wait()
    page.keyboard.type("f")
    expect(page.get_by_role("alertdialog")).to_contain_text("does not answer")
    book = Gradebook(Course.open(folder / "course").assignment("toy"), folder / "term" / "toy")
    marks = {grade.student: grade.questions["why"] for grade in book.grades() if grade.submission}
    assert marks.pop("ann") == 4 and set(marks.values()) == {0, 10}
    assert [comment.text for comment in book.grade("ann").comments] == ["A sign is lost."]
