"""The real command and a real browser, by keyboard."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from autograder.policy.decisions import Mark
from autograder.services.decide import decide
from autograder.services.opening import open_gradebook
from autograder.web.staff.keys import key_of
from tests.web.accessibility import AXE, violations

pytestmark = [pytest.mark.browser, pytest.mark.exhaustive]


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

    def answer(dialog):
        if dialog.type != "beforeunload":
            faults.append(dialog.message)
        dialog.accept()

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(base_url=origin)
        expect.set_options(timeout=30_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", answer)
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
    book = open_gradebook(folder / "term" / "toy")
    marks = {grade.student: grade.questions["why"] for grade in book.grades() if grade.submission}
    assert marks.pop("ann") == 4 and set(marks.values()) == {0, 10}
    assert [comment.text for comment in book.grade("ann").comments] == ["A sign is lost."]


@pytest.mark.skipif(not AXE, reason="needs MLCOURSE_AXE")
def test_the_staffs_pages_pass_axe(page):
    ann, found = key_of("ann"), []
    own = f"flags students failures leads viva history release written/why written/why/{ann} students/{ann}"
    paths = [f"/a/toy/{name}" for name in ("", *own.split(), f"students/{ann}/correct")]
    for path in ("/", "/term", "/lms", "/sittings", *paths):
        assert page.goto(path).ok
        found += violations(page)
    assert found == []


def idle(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def test_nothing_typed_is_lost_and_nobody_is_overwritten_unawares(page, server, folder):
    book, ann = open_gradebook(folder / "term" / "toy"), key_of("ann")
    page.goto(f"/a/toy/written/why/{ann}")
    page.fill("#comment", "From Ada.")
    decide(book, "ann", Mark("why", points=7), "Bo")
    page.click("#none")
    expect(page.get_by_role("alertdialog")).to_contain_text("Bo: Marked why with 7")
    assert book.grade("ann").questions["why"] == 7

    page.goto(f"/a/toy/students/{ann}")
    page.fill("#comments [name=text]", "On the whole.")
    page.click(".code [data-line='1']")
    page.keyboard.type("On a line.")
    page.click("#line-comment button")
    expect(page.locator("#comments .comment")).to_contain_text("On the whole.")
    idle(page)

    page.click("text=Correct a copy")
    page.fill("#source-0", "half = done")
    page.click("nav >> text=Students")
    page.wait_for_url("**/students")
    page.goto(f"/a/toy/students/{ann}/correct")
    expect(page.locator("#source-0")).to_have_value("half = done")
    expect(page.locator("#preview .added")).to_contain_text("half = done")

    page.goto(f"/a/toy/written/why/{key_of('dan')}")
    expect(page.locator("#answer")).to_contain_text("For no question yet")
    page.keyboard.type("po")
    expect(page.locator("#answer")).to_contain_text("For why")
    expect(page.locator("#answer img[src$='turns=1']")).to_be_visible()
    idle(page)

    page.goto("/a/toy/release")
    with page.expect_download() as download:
        page.click("form[action$=feedback] button")
    assert download.value.suggested_filename == "toy-feedback.zip"
    assert [comment.text for comment in book.grade("ann").comments] == [
        "From Ada.",
        "On a line.",
        "On the whole.",
    ]
    decide(book, "bob", Mark("why", points=3.25), "Bo")
    server.terminate()
    assert server.wait() == 0 and ",3.25," in (book.out / "grades.csv").read_text()


def test_a_groups_comment_is_saved_with_its_credit_and_on_the_way_to_the_next_group(
    page, hand_in, right, book
):
    wrong = (
        f"{right}\ndef walk(env, steps, rng):\n    return -5\ndef variance(X):\n    return X.max(axis=0)\n"
    )
    hand_in(dict.fromkeys(["ann/toy.py", "bob/toy.py", "cat/toy.py"], wrong))
    page.goto("/a/toy/failures")
    page.keyboard.press("Enter")
    page.fill("[name=text]", "First.")
    page.fill("[name=points]", "1")
    page.fill("[name=why]", "A slip")
    page.click("text=Save the credit")
    expect(page.locator("#notice")).to_contain_text("comment given")
    idle(page)
    assert [comment.text for comment in book.grade("bob").comments] == ["First."]
    page.fill("[name=text]", "Second.")
    page.click("text=Next group")
    expect(page.get_by_text("Larger")).to_be_visible()
    assert [comment.text for comment in book.grade("bob").comments] == ["Second."]
