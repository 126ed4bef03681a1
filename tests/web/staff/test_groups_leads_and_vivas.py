"""Deciding for a group that fails alike, reviewing similar work, and holding vivas."""

import shutil

import pytest

from autograder.services.grade import Options, grade_class
from autograder.services.similarity import reviewed
from autograder.web.staff.keys import key_of
from tests.web.staff.marker import Marker

pytestmark = pytest.mark.exhaustive
HOSTILE = "<img src=x onerror=alert(1)>"
LOOPS = f"""import numpy as np

def mean(X):
    total = np.zeros(X.shape[1])  # {HOSTILE}
    for i in range(X.shape[0]):
        for j in range(X.shape[1]):
            total[j] += X[i][j]
    share = total / max(X.shape[0], 1)
    return np.where(np.isfinite(share), share, 0)

def variance(X):
    gaps = X - np.tile(mean(X), (len(X), 1))
    squares = np.einsum("ij,ik->jk", gaps, gaps)
    return np.clip(np.diag(squares), 0, None) / gaps[:, :1].size + 1

def walk(env, steps, rng):
    rewards = []
    while len(rewards) < steps:
        rewards.append(env.step(int(rng.integers(0, env.n_actions))))
    return np.cumsum([0] + rewards)[-1]
"""


@pytest.fixture(scope="module")
def graded_term(tmp_path_factory, toy):
    """Three students with one file, whose variance is wrong."""
    folder = tmp_path_factory.mktemp("alike")
    course = shutil.copytree(toy.course.root, folder / "course")
    (folder / "download").mkdir()
    for student in ("ann", "bob", "cat"):
        (folder / "download" / f"{student}.py").write_text(LOOPS)
    grade_class("toy", folder / "download", folder / "term" / "toy", Options(search=False, course=course))
    return folder


def test_a_group_gets_one_comment_and_credit_and_is_kept_as_a_mistake(ada, book):
    ada.open(ada.open("/a/toy/failures").select_one("main td a")["href"])
    assert "3 submissions" in ada.text("main header")
    before = book.grade("bob").score
    ada.submit("form[action$=comment]", 409, members="stale", text="No.")
    ada.submit("form[action$=credit]", 400, points="41", why="Too much")
    ada.submit("form[action$=comment]", text="Add nothing.")
    ada.submit("form[action$=credit]", points="2,5", why="A slip")
    assert {(g.score - before, g.comments[0].text) for g in book.grades()} == {(2.5, "Add nothing.")}
    ada.submit("form[action$=keep]", name="adds_one")
    assert "@mistake('variance', 'Add nothing.')" in book.assignment.mistakes_path.read_text()


def test_one_students_match_is_dismissed_alone_and_a_note_leaves_it_dismissed(ada, book):
    def reviews():
        leads = reviewed(book)
        return {match.student: (r.status, r.note) for match, r in leads.members(leads.found.leads[0])}

    def press(student, action, status=200, **typed):
        ada.submit(f"form:has([value='{student}']) [value={action}]", status, **typed)

    page = ada.open(ada.open("/a/toy/leads").select_one("main td a")["href"])
    assert HOSTILE in page.text and not page.select("[onerror]")
    press(key_of("bob"), "note", note="Ask him.")
    press(key_of("ann"), "dismiss", 409, stamp="old")
    press(key_of("ann"), "dismiss")
    press(key_of("ann"), "note", note="She wrote it.")
    assert reviews() == {
        "ann": ("dismissed", "She wrote it."),
        "bob": ("noted", "Ask him."),
        "cat": ("open", ""),
    }
    press("all", "dismiss")
    assert reviews()["bob"] == ("dismissed", "Ask him.")


def test_a_viva_is_made_printed_without_its_answers_and_its_result_kept(site, ada, book):
    ada.open("/a/toy/viva")
    assert "Choose from the list" in ada.submit("#make", 400, students="zed")
    assert "2 students" in ada.submit("#make", sample="1", students="cat")
    sheets, key = (ada.client.get(link["href"]).text for link in ada.page.select("main header a"))
    assert sheets.count("<article") == 2 and 'class="answer"' in key and 'class="answer"' not in sheets
    mo = Marker(site, "Mo", "marker")
    assert mo.open(f"/a/toy/viva/{key_of('cat')}").select(".note.good")
    mo.submit("main form", outcome="explained their code", note="Clear.")
    assert "Clear." in mo.open("/a/toy/viva").text and "Clear." not in str(book.grade("cat"))
