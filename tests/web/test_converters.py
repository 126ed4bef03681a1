"""What a marker is shown of documents and pictures, and that the programs which read them are confined."""

import io
import json
import subprocess
import zipfile
from pathlib import Path

import pypandoc
import pytest
import typst
from bs4 import BeautifulSoup
from PIL import Image

from autograder.course.sections import split
from autograder.reports.prose import prose
from autograder.sandbox import launcher, tools
from autograder.submissions.files.limits import Refusal
from autograder.web.staff.documents import read_text
from autograder.web.staff.pictures import ImageRenderer

pytestmark = pytest.mark.usefixtures("needs_confinement")
PANDOC = Path(pypandoc.__file__).parent / "files" / "pandoc"
SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><path d="M0 0H40V20H0" fill="red"/></svg>'
)


def docx(html):
    command = [PANDOC, "--from=html", "--to=docx", "--output=-"]
    return subprocess.run(command, input=html.encode(), capture_output=True, check=True).stdout


def saved(picture, format, **options):
    picture.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def opened(png):
    return Image.open(io.BytesIO(png)).convert("RGB")


def test_pandoc_can_read_no_other_file_and_start_no_program(tmp_path):
    (secret := tmp_path / "solution.py").write_text("secret")
    script = (
        f"print(io.open('{secret}') ~= nil, io.open('{secret}.new', 'w') ~= nil, os.execute('true') == true)"
    )
    done = tools.run_tool(tools.Tool(program=PANDOC), ["lua", "-e", script], b"")
    assert done.stdout.split() == [b"false"] * 3


def test_no_document_is_read_where_nothing_confines_unless_the_user_insists(monkeypatch):
    monkeypatch.setattr(launcher, "SYSTEM", "win32")
    monkeypatch.setattr(tools, "_probe_passes", tools._probe.__wrapped__)
    with pytest.raises(Refusal, match="cannot confine"):
        read_text("a.tex", b"Hello")
    monkeypatch.setenv("MLCOURSE_CONFINEMENT", "unconfined")
    assert read_text("a.tex", b"Hello").text.strip() == "Hello"


def test_a_table_keeps_all_that_its_cells_hold():
    two = "<table><tr><td>why</td><td><p>First.</p><p>Second.</p></td></tr></table>"
    shown = read_text("a.docx", docx(two))
    cells = BeautifulSoup(prose(shown.text), "html.parser").select("td")
    assert ([cell.text for cell in cells], shown.dropped) == (["why", "First. ¶ Second."], [])
    shown = read_text("a.docx", docx(two.replace("<p>Second.</p>", "<ul><li>Second.</li></ul>")))
    assert shown.text.split()[-5:-1] == ["why", "First.", "-", "Second."]
    assert "layout of a table" in shown.dropped[0]


def test_a_shape_in_a_word_file_is_named():
    plain = zipfile.ZipFile(io.BytesIO(docx("<p>See the sketch.</p>")))
    shape = b"<w:r><w:pict><v:oval/></w:pict></w:r></w:p>"
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as drawn:
        for name in plain.namelist():
            drawn.writestr(name, plain.read(name).replace(b"</w:p>", shape))
    assert read_text("a.docx", buffer.getvalue()).dropped == ["drawn shapes, text boxes or ink"]


def test_latex_commands_keep_their_arguments_and_what_is_left_out_is_named():
    source = r"""\documentclass{article}\usepackage{amsmath}\newcommand{\mine}[1]{\framebox[2cm]{#1}}
        \begin{document}\maketitle\noindent\vspace{1cm}\fbox{One} \answer{Two \hl{$x_{1}$}}{three} \mine{Four}
        \begin{solution}Five\end{solution} \input{part2}
        \begin{tikzpicture}\draw (0,0) -- (1,1);\end{tikzpicture}\end{document}"""
    shown = read_text("a.tex", source.encode())
    assert shown.text.split() == ["One", "Two", "$`x_{1}`$", "three", "Four", "Five"]
    assert shown.dropped == ["the file part2.tex, which it includes", r"LaTeX's \begin{tikzpicture}"]


def test_an_svg_plot_in_a_notebook_is_drawn_and_other_output_is_named():
    outputs = [{"data": {"image/svg+xml": [SVG]}}, {"text": "0.5"}]
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": "plot()", "outputs": outputs}]})
    shown = read_text("a.ipynb", notebook.encode())
    assert shown.dropped == ["its code cells", "output that is not a picture"]
    plot = opened(ImageRenderer().picture(shown.picture(0)))
    assert (plot.size, plot.getpixel((9, 9))) == ((1400, 700), (255, 0, 0))


@pytest.mark.parametrize("sign", ["-", "+", "*", ">", "="])
@pytest.mark.parametrize("form", ["So\n$$\na\n{} b\n$$", "So $$a % why\n{} b$$ .", "So\n\\[\na\n{}\nb\n\\]"])
def test_a_formula_is_not_broken_at_a_line_that_starts_with_a_sign(form, sign):
    page = BeautifulSoup(prose(form.format(sign) + "\n- item\n\n```\n$$\n- x\n$$\n```"), "html.parser")
    assert [name.text for name in page.select("math mi")] == ["a", "b"]
    assert ([item.text for item in page.select("li")], page.pre.text) == (["item"], "$$\n- x\n$$\n")


def test_a_picture_turns_clockwise():
    picture = Image.new("RGB", (60, 20), "white")
    picture.paste("red", (0, 0, 10, 10))
    turned = opened(ImageRenderer().picture(saved(picture, "PNG"), turns=1))
    assert (turned.size, turned.getpixel((19, 0))) == ((20, 60), (255, 0, 0))


@pytest.mark.exhaustive
def test_an_enormous_picture_is_drawn_small_or_refused():
    enormous, renderer = Image.new("L", (12_000, 12_000), 200), ImageRenderer()
    assert opened(renderer.picture(saved(enormous, "JPEG"))).size == (1400, 1400)
    with pytest.raises(Refusal, match="million pixels"):
        renderer.picture(saved(enormous, "PNG", compress_level=1))


def test_a_pdfs_pages_are_found_by_their_headings():
    pages = ["Jane", "= 1. Why the mean\nOne.", "More.\n= Against the median\nTwo.", "#rect()", "Still two."]
    pdf = typst.compile("\n#pagebreak()\n".join(pages).encode(), ignore_system_fonts=True)
    titles = {"why": "Why the mean", "why_not": "Against the median"}
    found = ImageRenderer().question_pages(pdf, lambda text: split(text, titles).found)
    assert found == {"why": [1, 2], "why_not": [2, 4]}
