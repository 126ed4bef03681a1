import re
import subprocess
from pathlib import Path

import pypandoc
import pytest

from autograder.authoring.pages import typeset
from autograder.authoring.readme import plain
from autograder.authoring.sources import TEMPLATES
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
