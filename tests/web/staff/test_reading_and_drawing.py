"""Rubrics and answers as people write them, and what a browser is given of them."""

import io
from pathlib import Path
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from autograder.course import Course
from autograder.course.guides import read_guide, read_guides
from autograder.course.sections import split
from autograder.reports.prose import prose
from autograder.web.staff.pictures import ImageRenderer

TITLES = {"why": "Why the mean", "why_not": "Against the median"}


def drawn(text, **options):
    return BeautifulSoup(prose(text, **options), "html.parser")


def test_every_shipped_written_question_has_its_wording_a_model_answer_and_a_rubric():
    for assignment in Course.open(Path(__file__).parents[3]).assignments():
        for name, guide in read_guides(assignment).items():
            assert guide.question and guide.model_answer and "| Marks" not in guide.model_answer, name
            assert len(guide.rubric) > 1 and all(marks > 0 for marks, _ in guide.rubric), name


@pytest.mark.parametrize(
    "table",
    [
        "| Marks | For |\n|---|---|\n| 1.5 | the norm $|x|$ |\n| 2 | the rest |",
        "marks | for\n:-: | ---\n1,5 | the norm $\\|x\\|$\n\n2 marks | the rest\n**3.5** | **Total**",
        "| For | **Points** |\n|-|-|\n| the norm $|x|$ | 1.5 |\n| | |\n| the rest | +2 |",
    ],
)
def test_a_rubric_reads_the_same_however_its_table_is_typed(table):
    guide = read_guide("", f"Since $|x| > 0$.\n\n{table}")
    assert guide.rubric == [(1.5, "the norm $|x|$"), (2, "the rest")]
    assert guide.model_answer == "Since $|x| > 0$."


def test_a_rubric_row_with_no_number_is_named():
    guide = read_guide("", "| Marks | For |\n|---|---|\n| 1 | a |\n| some | b |")
    assert guide.rubric == [] and "| some | b |" in guide.fault


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("## why: Why the mean", "## why_not: Against the median"),
        ("### `why`", "###WHY_NOT"),
        ("**Why the mean**", "Against the median\n-----"),
        ("# 1. Why the mean", "Question 2: against the median"),
        ("## Question 1", "**Q2.**"),
    ],
)
def test_answers_are_found_under_any_heading_that_names_the_question(first, second):
    text = f"Mine\r\n{first}\r\nOne.\r\n## Why it holds\r\nStill one.\r\n\r\n{second}\r\nTwo."
    assert split(text, TITLES).found == {"why": "One.\n## Why it holds\nStill one.", "why_not": "Two."}


def test_an_answer_on_the_headings_own_line_is_kept():
    assert "it is linear" in split("## why: Why the mean it is linear\n## why_not", TITLES).found["why"]


@pytest.mark.parametrize(
    "text", ["$x^2$", "$`x^2`$", r"\(x^2\)", r"\[x^2\]", "$$\nx^2\n$$", "```math\nx^2\n```"]
)
def test_mathematics_is_drawn_in_each_spelling(text):
    assert drawn(text).select_one("math msup").text == "x2" == drawn(text).text.strip()


def test_what_looks_like_markup_in_mathematics_is_not_lost():
    assert drawn("a*b + c*d, if a<b and c>d, E[x](y)").text.strip() == "a*b + c*d, if a<b and c>d, E[x](y)"
    assert drawn(r"$\text{a<b}$").text.strip() == "a<b"
    assert drawn(r"$\frac{1}{$ and $\def\a{\a\a}\a$").select("code.latex")[-1].text == r"\def\a{\a\a}\a"


def test_prose_holds_no_script_link_style_or_outside_address():
    page = drawn(
        "<script>alert(1)</script> <b onclick=x>b</b> [a](javascript:alert(1)) [b](/undo) ![c](/undo)\n\n"
        r"$\href{/undo}{x} \style{color:red}{y} \text{</math><img src=x>}$ <img src='own.png' onerror=x>",
        pictures={"own.png": "/picture/0"}.get,
    )
    assert not page.select("script, b, a, [href], [style], [onerror]")
    assert [picture["src"] for picture in page.select("img")] == ["/picture/0"]
    assert "<script>alert(1)</script>" in page.text


def test_pdfs_and_pictures_are_drawn_afresh_and_damaged_ones_are_not():
    painter, pdf, red = ImageRenderer(), io.BytesIO(), Image.new("RGB", (60, 80), "red")
    Image.new("RGB", (60, 80), "white").save(pdf, "PDF", save_all=True, append_images=[red])
    assert painter.count_pages(pdf.getvalue()) == 2
    red, green, _ = Image.open(io.BytesIO(painter.page(pdf.getvalue(), 1))).convert("RGB").getpixel((99, 99))
    assert red > 240 and green < 15
    assert painter.count_pages(b"%PDF-1.4\n") is None and painter.picture(b"<svg onload=x>") is None


def test_a_rubric_with_a_third_column_is_named():
    guide = read_guide("", "| Part | Marks | For |\n|---|---|---|\n| a | 1 | the bound |")
    assert guide.rubric == [] and "two columns" in guide.fault


def test_a_code_question_is_not_taken_for_the_wording_of_a_written_one(tmp_path):
    (tmp_path / "README.md").write_text("# HW\n\n## 1. Doubling\n\nWrite `double`.\n")
    config = SimpleNamespace(written={"why": SimpleNamespace(title="Why the mean")})
    assignment = SimpleNamespace(config=config, folder=tmp_path, written_path=tmp_path / "absent.md")
    assert read_guides(assignment)["why"].question == ""
