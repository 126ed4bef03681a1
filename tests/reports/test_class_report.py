"""The report and the staff pages, in a real browser."""

import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from autograder.checkkit.protocol.rules import Code
from autograder.checkkit.trusted.outcome import Hint, Outcome
from autograder.course import Course
from autograder.course.work import Work
from autograder.lms.downloads.records import Download, Entry, Student
from autograder.lms.matching import Person
from autograder.lms.sheets.roster import Roster, RosterEntry
from autograder.policy.decisions import Excuse
from autograder.policy.results import QuestionOutcome, QuestionResult, Result
from autograder.services.decide import decide
from autograder.services.hand_in import store_download, take_in
from autograder.services.opening import gradebook_for
from autograder.services.outputs import write_outputs
from autograder.services.results import pending, save_results
from autograder.services.similarity import search_class

HOSTILE = "</script></pre></title><img src=x onerror=alert(1)>\"'&amp;{{ 7 * 7 }}<!--"
HOSTILE_ID = "../a#b?c%41 <i>"
CALLS = ["abs", "sum", "min", "max", "len", "round", "sorted", "int", "list", "set"]
LONG = (
    "def f(x):\n"
    + "".join(f"    x = {CALLS[n % 10]}(x[{n}:]) / {n + 2}\n" for n in range(30))
    + "    return x\n"
)

pytestmark = pytest.mark.browser


def person(id, name, score, source="pass", outcome=None, hints=(), status="graded", written="", **student):
    outcome = outcome or Outcome("test_mean__a", "adds up", True, "passed")
    question = QuestionResult(
        "The mean", score, 100, {outcome.check: 100}, QuestionOutcome([outcome], [], list(hints))
    )
    work = Work(Code("toy.py", source), written=written)
    return Student(id, name, **student), work, Result(status, {"mean": question}, [], "confined", True)


def publish(assignment, root, people, absent=None, set_aside=None):
    """`absent` has the name and group of each who handed in nothing. Each result follows one of 12.5."""
    book = gradebook_for(root / "out", assignment.id, assignment.course.root, create=True)
    entries = []
    for number, (student, work, _) in enumerate(people):
        (path := root / f"work{number}").write_text(work.code.source)
        entries.append(Entry(student, {"toy.py": path}))
    members = [RosterEntry(Person([s.id], s.name), s.group, "") for s, _, _ in people]
    members += [RosterEntry(Person([id], name), group, "") for id, (name, group) in (absent or {}).items()]
    download = Download("canvas", entries, set_aside or {})
    take_in(book, download, store_download(book, download), Roster("roster", members) if members else None)
    for student, work, result in people:
        if one := pending(book, book.inputs(student.id)):
            earlier = replace(result, questions={"mean": replace(result.questions["mean"], score=12.5)})
            save_results(book, [(replace(one, work=work), own, "") for own in (earlier, result)])
    if "e" in book.submitters:
        decide(book, "e", Excuse())
    search_class(book)
    write_outputs(book, report=True)
    return book.out / "report.html"


@pytest.fixture(scope="module")
def report(toy, tmp_path_factory):
    failed = Outcome("test_mean__a", "adds up", True, "failed", HOSTILE, HOSTILE, printed=HOSTILE)
    error = replace(failed, status="error", message="KeyError: 'rows'")
    slip = Hint("wrong_axis", "mean", "You average the columns.")
    people = [
        person("007", "Zoë Sample", 9, LONG, failed, [slip], flags=["Late."], other_ids=["z@example.org"]),
        person("10", "adam Sample", 100, LONG + "print(x)\n", group="Pair"),
        person("9", "Broken Sample", 0, "pass", error, [], "grader error"),
        person(
            HOSTILE_ID, HOSTILE, 80, f"{LONG[:-1]}  # {HOSTILE}\n", failed, written=HOSTILE, notes=[HOSTILE]
        ),
    ]
    absent = {"m": ("Missing Sample", ""), "e": ("Excused Sample", ""), "p": ("Partner Sample", "Pair")}
    return publish(toy, tmp_path_factory.mktemp("graded"), people, absent, {HOSTILE: HOSTILE})


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, report):
    """Fails the test on a script error, a blocked script, or a request for anything but a local page."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda r: r.url.startswith("file:") and r.is_navigation_request() or faults.append(r))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert faults == []


def column(page, number):
    return page.locator(f"#students td:nth-child({number})").all_text_contents()


def test_those_who_need_a_human_come_first_with_the_graders_message(page):
    first = page.locator("section").first
    expect(first.locator(".alarm")).to_contain_text("KeyError: 'rows'")
    expect(first.locator("div.item")).to_have_text(
        ["Grader error in mean. Broken Sample (9)", "Late. Zoë Sample (007)"]
    )
    first.get_by_role("link", name="Broken Sample").first.click()
    expect(page.get_by_text("KeyError: 'rows'")).to_be_visible()


def test_scores_leave_out_the_missing_the_excused_and_the_held(page):
    expect(page.locator("#scores")).to_contain_text("Mean 93.33 and median 100 of 100")
    expect(page.get_by_role("img", name="90 to 100 points: 2 students")).to_be_visible()
    expect(page.locator("#mistakes")).to_contain_text("mean: wrong axis")


def test_sorting_is_by_number_with_blanks_last(page):
    assert column(page, 1)[1:3] == ["adam Sample", "Broken Sample"]
    page.get_by_role("button", name="Score").click()
    assert column(page, 5) == ["0", "80", "100", "100", "", "", ""]
    page.get_by_role("button", name="Score").press("Enter")
    assert column(page, 5) == ["100", "100", "80", "0", "", "", ""]


def test_search_ignores_case_accents_and_word_order(page):
    for text, ids in {"SAMPLE zoe": ["007"], "z@example": ["007"], "held": ["9", "007"], ".*": []}.items():
        page.get_by_role("searchbox").fill(text)
        assert column(page, 2) == ids
    page.get_by_role("searchbox").clear()
    page.get_by_role("checkbox").check()
    assert column(page, 2) == ["9", "007"]


@pytest.mark.exhaustive
def test_the_table_leads_to_feedback_code_and_earlier_scores(page):
    expect(page.get_by_role("row", name="Missing Sample").get_by_role("link")).to_have_count(0)
    page.get_by_role("row", name="Partner Sample").get_by_role("link", name="feedback").click()
    expect(page).to_have_title("Means and spreads: feedback for Partner Sample")
    page.go_back()
    page.get_by_role("row", name="Zoë").get_by_role("link", name="code").click()
    expect(page.locator("#code")).to_contain_text(LONG)
    expect(page.locator("#history")).to_contain_text("12.5")


@pytest.mark.exhaustive
def test_the_table_leads_to_written_answers_where_the_assignment_has_them(page, tmp_path):
    expect(page.get_by_role("link", name="written")).to_have_count(0)
    assignment = next(one for one in Course.find().assignments() if one.config.written)
    page.goto(publish(assignment, tmp_path, [person("a", "A", 1, written="Because.")]).as_uri())
    page.get_by_role("link", name="written").click()
    expect(page.locator(":target")).to_contain_text("Because.")


def test_hostile_text_stays_text_on_every_page(page):
    def intact(selector):
        expect(page.locator(selector).first).to_contain_text(HOSTILE)
        expect(page.locator("img, i")).to_have_count(0)

    for selector in ("#attention li", "#similar", "#students td"):
        intact(selector)
    page.locator("#similar tr", has_text=HOSTILE).get_by_role("link", name="Compare").first.click()
    intact("section")
    page.get_by_role("link", name=HOSTILE).click()
    for selector in ("h1", "#code", "#written", "details pre"):
        intact(selector)
    page.get_by_role("link", name="What the student sees").click()
    intact("header")


@pytest.mark.exhaustive
def test_a_pair_is_shown_side_by_side_as_a_lead(page):
    page.locator("#similar").get_by_role("link", name="Compare").last.click()
    expect(page.get_by_text("A lead, not a verdict.")).to_be_visible()
    left, right = (side.bounding_box() for side in page.locator("section ol").all())
    assert left["y"] == right["y"] and left["x"] < right["x"]
    expect(page.locator("li.shared")).to_have_count(62)


@pytest.mark.exhaustive
def test_no_page_is_wider_than_a_phone(page, report):
    page.set_viewport_size({"width": 360, "height": 700})
    for path in [report, *report.parent.glob("staff/*/*.html")]:
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


@pytest.mark.exhaustive
def test_a_large_class_is_drawn_a_page_at_a_time_and_searched_whole(page, toy, tmp_path):
    absent = {str(n): (f"Sample {n}", "") for n in range(3000)}
    page.goto(publish(toy, tmp_path, [], absent).as_uri())
    expect(page.get_by_role("status")).to_have_text("Showing 100 of 3000")
    page.locator("#more").click()
    assert len(column(page, 1)) == 600
    page.locator("#search").fill("2999")
    assert column(page, 1) == ["Sample 2999"]


def test_nothing_for_staff_goes_in_the_students_folders(report):
    assert {path.name for path in report.parent.glob("students/*/*")} == {"feedback.html", "results.json"}


def test_a_lead_that_no_longer_holds_is_removed(toy, tmp_path):
    publish(toy, tmp_path, [person("a", "A", 1, LONG), person("b", "B", 1, LONG)])
    assert len(list(tmp_path.glob("out/staff/pairs/*"))) == 1
    publish(toy, tmp_path, [person("a", "A", 1, LONG), person("b", "B", 1)])
    assert list(tmp_path.glob("out/staff/pairs/*")) == []


def test_an_empty_class_has_a_report(toy, tmp_path):
    assert "There are no scores yet." in publish(toy, tmp_path, []).read_text(encoding="utf-8")
