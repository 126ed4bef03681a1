"""Written answers, wherever a student puts them, and the module that staff choose."""

import json
from pathlib import Path

import jupytext
import pytest

from autograder.course import Course
from autograder.submissions import read_work
from autograder.submissions.files import limits
from autograder.submissions.files.contents import Contents

ANSWER = "## `two_views`\nBy Pythagoras.\n"
BLANK = """# PCA: written answers

Write each answer under its heading, and leave the headings as they are.

## two_views: Least distortion is most variance

"""


@pytest.fixture(scope="module")
def pca():
    return Course.open(Path(__file__).parents[2]).assignment("pca")


@pytest.fixture(scope="module")
def handout(pca):
    explore = jupytext.reads((pca.folder / "explore.py").read_text("utf-8"), fmt="py:percent")
    return {
        "pca.py": pca.solution_path.read_bytes(),
        "answers.md": BLANK,
        "README.md": (pca.folder / "README.md").read_text("utf-8").replace("PCA", "P.C.A."),
        "explore.ipynb": jupytext.writes(explore, fmt="ipynb"),
        "requirements.txt": "numpy and many more words than a short answer needs to have in it at all",
        "data/README.md": "The credit for the data, in many more words than a short answer needs to have",
        "handout.pdf": "",
        "handout.html": "",
        "figures/two_views.png": "",
    }


def with_text(notebook, text):
    cells = [*json.loads(notebook)["cells"], {"cell_type": "markdown", "source": text.splitlines(True)}]
    return json.dumps({"cells": cells})


def test_the_handout_holds_no_answers(read, pca, handout):
    work = read(handout, pca)
    assert (work.written_from, work.documents, work.flags) == ("answers.md", [], [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("written.md", "By Pythagoras."),
        ("hw/Write-up.TXT", "By Pythagoras."),
        ("jane.md", ANSWER),
        ("jane.txt", "two_views: By Pythagoras."),
        (
            "jane.md",
            "1. By Pythagoras. The squared length of each point splits into two parts, whose sum is fixed.",
        ),
        ("README.md", ANSWER),
    ],
)
def test_answers_in_a_file_of_another_name(read, pca, handout, name, text):
    work = read(handout | {name: text}, pca)
    assert (work.written, work.written_from, work.flags) == (text, name, [])


@pytest.mark.parametrize("name", ["explore.ipynb", "mine.ipynb"])
def test_answers_in_a_notebooks_text_cells(read, pca, handout, name):
    work = read(handout | {name: with_text(handout.get(name, '{"cells": []}'), ANSWER)}, pca)
    assert work.written.endswith(ANSWER) and (work.written_from, work.flags) == (name, [])


def test_documents_are_listed_and_can_be_read(folder, read, zipped, pca, handout):
    pages = {"answers.pdf": bytes(2_000_000), "Jane.docx": "", "IMG_0042.jpg": "", "loss.png": ""}
    top = folder({"hw.zip": zipped(handout | pages)})
    assert read(top, pca).documents == [f"hw.zip/{name}" for name in sorted(pages)]
    assert Contents({"hw.zip": top / "hw.zip"}).files["hw.zip/answers.pdf"]() == pages["answers.pdf"]


def test_answers_in_two_places_are_flagged(read, pca, handout):
    work = read(handout | {"answers.md": ANSWER, "more.md": "## uniqueness\nSigns, and ties.\n"}, pca)
    assert (work.written, work.documents) == (ANSWER, ["more.md"]) and "more.md" in work.flags[0]


def test_staff_can_choose_the_module(folder, toy, right, wrong):
    files = {path.name: path for path in folder({"a.py": right, "b.py": wrong}).iterdir()}
    undecided = read_work(files, toy)
    assert (undecided.code, undecided.candidates) == (None, ["a.py", "b.py"])
    assert read_work(files, toy, chosen="b.py").code.source == wrong
    assert "c.py" in read_work(files, toy, chosen="c.py").problem


@pytest.mark.parametrize(
    "name",
    [
        "20270219_193012.jpg",
        "WhatsApp Image 2027-02-19 at 19.30.12.jpeg",
        "q14.jpg",
        "figures/mine.png",
        "data/proof.HEIF",
        "handout.docx",
        "slides.pptx",
        "pages.rar",
        "q14.txt",
        "damaged.zip",
    ],
)
def test_any_file_of_their_own_may_be_an_answer(read, pca, handout, name):
    assert read(handout | {name: "By Pythagoras."}, pca).documents == [name]


def test_code_and_data_are_not_answers(read, pca, handout):
    extras = dict.fromkeys(["pytest.ini", "weights.npy", "data/digits.csv.gz", "LICENSE", "tools.py"], "x")
    assert read(handout | extras, pca).documents == []


def test_the_handouts_pdf_is_an_answer_once_it_is_written_on(read, pca, handout):
    import typst

    pdf = typst.compile(b'= PCA\n#link("https://example.org")[Data]', ignore_system_fonts=True)
    assert read(handout | {"handout.pdf": pdf}, pca).documents == []
    saved_again = pdf + b"9 0 obj <</Type/Annot/Subtype/Ink>> endobj\n%%EOF"
    assert read(handout | {"handout.pdf": saved_again}, pca).documents == ["handout.pdf"]


@pytest.mark.parametrize(("name", "kind"), [("answers.md", "answers"), ("jane.pdf", "other")])
def test_answers_past_the_limit_are_named_and_can_be_downloaded(
    folder, read, zipped, pca, handout, monkeypatch, name, kind
):
    monkeypatch.setitem(limits.FILE_BYTES, kind, 100_000)
    top = folder({"hw.zip": zipped(handout | {name: b"x" * 100_001})})
    work = read(top, pca)
    assert work.documents == [f"hw.zip/{name}"]
    assert f"{name} is larger than the limit" in work.flags[0] and work.flags == work.notes[-1:]
    assert Contents({"hw.zip": top / "hw.zip"}).original(f"hw.zip/{name}") == b"x" * 100_001
