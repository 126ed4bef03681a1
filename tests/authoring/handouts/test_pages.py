import re
import shutil
import subprocess
from pathlib import Path

import pypandoc
import pytest
from playwright.sync_api import sync_playwright

from autograder.authoring.pages import typeset
from autograder.authoring.readme import plain
from autograder.authoring.sources import TEMPLATES
from autograder.authoring.tasks import deadline, task_table
from autograder.course import Course
from autograder.errors import CourseError

README = Path("README.md")


def test_the_page_needs_no_other_file_and_no_script(started_zip):
    page = (started_zip.with_suffix("") / "handout.html").read_text()
    assert '<math display="block"' in page
    assert [kind[:9] for kind in re.findall(r'(?:src="|url\()([^;")]*)', page)] == ["data:font", "data:imag"]
    assert "<script" not in page


def test_every_mathematical_symbol_reaches_the_pdf():
    symbols = " ".join(map(chr, [*range(0x2200, 0x22FF), *range(0x27E6, 0x27EE), *range(0x2A00, 0x2A07)]))
    _, pdf = typeset(f"# Symbols\n\n$`{symbols}`$", {}, "A course", README)
    assert pdf.startswith(b"%PDF")


@pytest.mark.parametrize(
    ("tex", "typst"),
    [
        (r"A \cap B \text{ sect }", '$ A ∩ B upright("sect") $'),
        (r"|H| = \|w\|", r"$ \|H\|=‖w‖ $"),
        (r"a \; b \! c", "$ a thick b #h(-0.17em) c $"),
    ],
)
def test_formulas_keep_their_spacing_in_the_pdf(tex, typst):
    command = [pypandoc.get_pandoc_path(), "-f", "gfm", "-t", "typst", "-L", TEMPLATES / "symbols.lua"]
    done = subprocess.run(command, input=f"$${tex}$$", capture_output=True, encoding="utf-8")
    assert done.stdout.strip() == typst


def test_names_from_grading_yml_stay_text():
    name = "<b>R&D</b> #1 *costs* $5 [x] @y"
    page, _ = typeset(f"# {plain(name)}\n", {}, name, README)
    shown = "&lt;b&gt;R&amp;D&lt;/b&gt; #1 *costs* $5 [x] @y"
    assert " ".join(page.decode().split()).count(shown) == 3


@pytest.mark.parametrize(
    ("markdown", "said"),
    [(r"$`\nosuch x`$", "nosuch"), ("![A plot](../plot.png)", "../plot.png is not in figures/")],
)
def test_what_cannot_be_shown_stops_the_build(markdown, said):
    with pytest.raises(CourseError, match=f"(?s)README.md cannot be typeset.*{said}"):
        typeset(markdown, {}, "A course", README)


@pytest.mark.parametrize(
    ("policy", "said", "unsaid"),
    [
        (
            "late: {percent_per_day: 10, cutoff_days: 5}\nterm: {slip_days: 2, slip_days_each: 1}",
            ["10% of its score", "2 slip days for the term, and at most 1", "more than 5 days late is not"],
            "on time",
        ),
        ("late: {cutoff_days: 0, grace_minutes: 1}", ["1 minute past", "Late work is not accepted"], "loses"),
        ("late: {percent_per_day: 5, max_percent: 20}", ["up to 20%"], "accepted"),
    ],
)
def test_the_whole_late_policy_is_stated(tmp_path, policy, said, unsaid):
    (tmp_path / "grading.yml").write_text(
        f"course: C\nseed: test-seed\n{policy}\nassignments:\n  hw:\n    title: HW\n    points: 1\n"
        "    due: 2027-01-22 23:59\n    questions: {q: {title: Q, points: 1, functions: [f]}}\n"
    )
    text = deadline(Course.open(tmp_path).assignment("hw"))
    assert [words for words in said if words not in text] == []
    assert unsaid not in text


@pytest.mark.exhaustive
def test_a_phone_shows_the_points_and_marks_what_scrolls():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    tasks = task_table(Course.open(Path(__file__).parents[3]).assignment("linear"))
    side, long = "a + b + c + d + e + f = g", " + ".join("abcdefghijklmnopqrstuvwxyz")
    html, _ = typeset(f"# T\n\n{tasks}\n\n$${side} \\qquad {side}$$\n\n$${long}$$\n", {}, "C", README)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_viewport_size({"width": 390, "height": 800})
        page.set_content(html.decode())
        cut = page.evaluate(
            """[...document.querySelectorAll("html, table, .scrolls")]
                .filter(box => box.scrollWidth > box.clientWidth)
                .map(box => [box.querySelector("annotation").textContent,
                             getComputedStyle(box).backgroundImage])"""
        )
    assert [(tex, "gradient" in cue) for tex, cue in cut] == [(long, True)]
