"""Photos, PDFs and files past a limit: a marker sees all that was handed in."""

import io
import zipfile

import pytest
import typst
from PIL import Image

from autograder.submissions.files import limits
from tests.school import School
from tests.web.staff.marker import Marker

pytestmark = pytest.mark.usefixtures("needs_confinement")


def photo(width):
    Image.new("RGB", (width, 30), "red").save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


@pytest.fixture
def marker_of(school: School, serve):
    """Returns a marker of Ann's files and of Bob's blank. The written questions are numbers 4 and 5."""

    def start(files):
        school.configure(written=True)
        download = school.plain(ann=100, bob=100)
        for name, data in files.items():
            (download / "ann" / name).write_bytes(data)
        school.grade(download)
        return Marker(serve(school.term), "Ada", assignment="hw1")

    return start


def shown(marker, question):
    """Returns the file and page of each picture that is in view with a question."""
    pictures = marker.answer("ann", question).select("#answer img:not(details:not([open]) img)")
    return [f"{picture.find_previous('h3').text} {picture['alt'][5:]}" for picture in pictures]


def test_photos_of_any_name_are_no_blank_and_are_shown_with_every_question_until_assigned(marker_of, school):
    ada = marker_of({"20270219_193012.jpg": photo(40), "WhatsApp Image 2027-02-19 at 19.30.jpeg": photo(50)})
    ada.answer("bob")
    assert ada.submit("#none") == "Saved: 0 of 10."
    both = ["20270219_193012.jpg 1", "WhatsApp Image 2027-02-19 at 19.30.jpeg 1"]
    assert shown(ada, "how") == shown(ada, "why") == both
    ada.submit("[data-key=p]")
    assigned = ada.reply["undo"]
    assert shown(ada, "why") == both and shown(ada, "how") == both[1:]
    assert "A picture for why" in ada.text("#answer")
    ada.undo(assigned)
    assert shown(ada, "how") == both


@pytest.mark.exhaustive
def test_a_picture_goes_to_the_question_that_names_or_links_it_and_can_be_turned(marker_of):
    text = b"## why: Why\n\nBecause.\n\n## how: How\n\n![](plot.jpg)\n"
    ada = marker_of({"q4.jpg": photo(40), "How 2.jpg": photo(50), "plot.jpg": photo(60), "answers.md": text})
    assert shown(ada, "why") == ["q4.jpg 1"]
    ada.submit("[data-key=o]")
    turned = ada.client.get(ada.answer("ann").select_one("#answer img")["src"]).content
    assert Image.open(io.BytesIO(turned)).size == (30, 40)
    ada.answer("ann", "how").select_one("#answer .prose img").decompose()
    assert [p.find_previous("h3").text for p in ada.page.select("#answer img:not(details img)")] == [
        "How 2.jpg"
    ]


@pytest.mark.exhaustive
def test_a_pdf_opens_at_the_questions_heading_and_a_page_with_none_is_shown_with_all(marker_of):
    pages = ["My answers", "= why: Why\nBecause.", "Still because.", "= how: How\nSomehow.", "#rect()"]
    ada = marker_of({"a.pdf": typst.compile("\n#pagebreak()\n".join(pages).encode())})
    assert shown(ada, "why") == ["a.pdf 2", "a.pdf 3", "a.pdf 1", "a.pdf 5"]
    assert shown(ada, "how") == ["a.pdf 4", "a.pdf 1", "a.pdf 5"]


@pytest.mark.exhaustive
def test_what_a_converter_drops_is_named_beside_the_original(marker_of):
    source = rb"\documentclass{article}\begin{document}\fbox{Boxed} \input{more}\end{document}"
    ada = marker_of({"answers.tex": source})
    note = ada.answer("ann").select_one("#answer .note.warn")
    assert "Boxed" in ada.text("#answer") and "more" in note.text
    assert ada.client.get(note.a["href"]).content == source


def test_files_past_a_limit_are_named_and_downloaded_and_are_no_blank(marker_of, monkeypatch):
    for kind in ("answers", "other"):
        monkeypatch.setitem(limits.FILE_BYTES, kind, 1000)
    text, pdf, broken = b"## why\n" + b"word " * 300, b"%PDF" + b" " * 2000, b"PK\x03\x04 cut short"
    ada = marker_of({"answers.md": text, "work.zip": zipped({"scan.pdf": pdf}), "more.zip": broken})
    notes = ada.answer("ann").select("#answer .note")
    assert {ada.client.get(note.a["href"]).content for note in notes} == {text, pdf, broken}
    assert sum("larger than the limit" in note.text for note in notes) == 2
    assert all(name in ada.text("#answer") for name in ("answers.md", "scan.pdf", "more.zip"))
    assert "No answer." not in ada.text("#answer") and not ada.page.select("#together")
    ada.submit("#names")
    assert not any(name in str(ada.answer("ann")) for name in ("answers.md", "scan.pdf", "more.zip"))
