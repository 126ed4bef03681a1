"""The student's page explains every point."""

import html
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from autograder.policy.decisions import CLASS, ChooseAttempt, Correction, Mark, Override, Rubric, RubricItem
from autograder.services.grade import Options, grade_class

PRACTICE = """
      guess: {title: A guess, part: reasoning, kind: answer, points: 1, functions: [guess]}
"""


def words(page):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]+>", " ", page, flags=re.DOTALL)).split())


def test_missed_rubric_items_are_listed_with_those_earned(school):
    school.configure(written=True)
    school.grade(school.plain(answers={"ann": ("Because.", "Thus.")}, ann=100))
    early = words(school.page("ann"))
    assert "Written answers carry 20 more" in early and "Why (written) 10 points" in early

    items = [RubricItem(str(n), 2, f"Point {n}") for n in range(5)] + [RubricItem("x", -1, "Rambles")]
    school.decide(CLASS, Rubric("why", 10, items))
    school.decide("ann", Mark("why", ["0", "3"]))
    school.grade()
    assert "Point 0" not in school.page("ann")
    school.grade(release=True)
    page = words(school.page("ann"))
    assert (
        "Point 0 +2 Missed: Point 1 0 of 2 Missed: Point 2 0 of 2 Point 3 +2 Missed: Point 4 0 of 2" in page
    )
    assert "Rambles" not in page
    assert (
        "0 of 2, missed: Point 4"
        in next(t for t in school.results("ann")["tests"] if t["name"] == "why")["output"]
    )


def test_overrides_with_no_upload_get_a_page(school):
    roster = school.file("roster.csv", "student,name\nann,Ann\nbob,Bob\n")
    school.grade(school.plain(ann=100), roster=roster)
    school.decide("bob", Override(30, "mean", student_message="Shown in person."))
    school.grade(release=True)
    page = words(school.page("bob"))
    assert "30 of 100" in page and "Nothing was handed in" in page
    assert "The mean 30 / 40 Staff set this score to 30. Shown in person. 2. The variance 0 / 40" in page


def test_it_says_which_attempt_counted_and_why(school):
    school.configure("late: {percent_per_day: 10, cutoff_days: 2}")
    school.grade(school.timed(ann=[(50, -1), (100, 100)], bob=[(50, -2), (100, -1)]), release=True)
    assert (
        "attempt 1, handed in 2025-01-10 16:00, counts. Attempt 2 was 5 days late, which is past the cut-off"
        in words(school.page("ann"))
    )
    assert "counts, as it is the latest" in words(school.page("bob"))
    school.decide("bob", ChooseAttempt(1), staff_note="A private reason.")
    school.grade()
    assert "counts, as staff chose it" in school.page("bob") and "private" not in school.page("bob")


def test_it_says_whose_upload_was_late(school):
    roster = school.file("roster.csv", "student,name,group\nann,Ann Sample,Owls\nbob,Bob Sample,Owls\n")
    school.grade(school.timed(ann=(100, 90)), roster=roster, release=True)
    assert "Ann Sample handed this in for your group (Owls). That submission was 4 days late" in words(
        school.page("bob")
    )
    assert "Your work was 4 days late" in school.page("ann")


def test_it_says_what_staff_corrected(school):
    school.grade(school.plain(ann=0))
    school.decide("ann", Correction(school.source(90) + "done = True\n"))
    school.grade(release=True)
    page = words(school.page("ann"))
    assert "Staff changed line 1 from `# scores 0` to `# scores 90`." in page
    assert "Staff added `done = True` after line 4." in page


@pytest.fixture
def practice_class(toy_root, tmp_path, right):
    """Grades a class on the toy with a practice question, and gives a student's page."""
    additions = {
        "grading.yml": PRACTICE,
        "solutions/toy.py": "\n\ndef guess():\n    # BEGIN SOLUTION\n    return 42\n    # END SOLUTION\n",
        "assignments/toy/test_public.py": "\n\ndef test_guess__a(student):\n    assert student.guess()\n",
        "assignments/toy/test_hidden.py": "\n\ndef test_guess__b(student):\n    close(student.guess(), 42)\n",
    }
    for name, text in additions.items():
        (toy_root / name).write_text((toy_root / name).read_text().rstrip("\n") + text)
    sources = {
        "ann": right + "def guess(): return 42\n",
        "bob": right + "def guess(): return 7\ndef mean(X): return X.mean(axis=0) + 1\n",
        "cat": right + "def guess(): raise NotImplementedError\n",
        "dan": "",
    }
    (tmp_path / "in").mkdir()
    for name, source in sources.items():
        (tmp_path / f"in/{name}.py").write_text(source)

    def grade(release):
        summary = grade_class(
            "toy", tmp_path / "in", tmp_path / "term/toy", Options(course=toy_root, release=release, jobs=1)
        )
        pages = {name: (tmp_path / f"term/toy/students/{name}/feedback.html").read_text() for name in sources}
        return [row.score for row in summary.rows], pages

    return grade


@pytest.mark.exhaustive
def test_practice_is_judged_at_release_and_the_page_fits_a_phone(practice_class):
    scores, early = practice_class(False)
    assert "A guess (practice, no points) judged at release" in words(early["bob"])
    assert "expected 42" not in early["bob"]

    same, pages = practice_class(True)
    assert same == scores
    verdicts = {name: re.search(r"no points\) ((not )?\w+)", words(page))[1] for name, page in pages.items()}
    assert verdicts == {"ann": "right", "bob": "not right", "cat": "not answered", "dan": "not answered"}
    assert "expected 42" in pages["bob"]
    assert "standing in" not in pages["dan"] and "small case" not in pages["dan"]

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": 390, "height": 800})
        page.set_content(pages["bob"].replace("<details>", "<details open>"))
        assert not page.evaluate("[...document.querySelectorAll('*')].some(e => e.scrollWidth > 390)")
