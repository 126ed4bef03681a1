"""Marking and the term, with imported assignments."""

import csv
import json

import pytest

from autograder.services.grade import Options, grade_class
from autograder.services.opening import open_folder
from autograder.submissions.written import split_answers
from autograder.web.settings import application
from autograder.web.site import Site
from tests.web.staff.marker import Marker

PROMPT = "_Type your answer here, replacing this text._"


def test_an_answer_is_blank_only_if_it_can_be_nowhere_else(otter, tmp_path):
    def why(*edits):
        (tmp_path / "a").write_text(json.dumps({"cells": otter.cells(*edits, solved=False)}))
        return split_answers({"hw.ipynb": tmp_path / "a"}, otter.assignment)["why"]

    assert not why().digest
    assert why((PROMPT, "It is skewed.")).text == "It is skewed."
    assert why(("above the median?", "above the median?\nIt is skewed.")).digest


@pytest.mark.exhaustive
def test_grades_are_held_while_the_notebook_is_ahead_of_its_import(otter, tmp_path):
    (tmp_path / "class" / "ann").mkdir(parents=True)
    (tmp_path / "class" / "ann" / "hw.ipynb").write_text(json.dumps({"cells": otter.cells()}))
    options = Options(search=False, course=otter.root)
    book = grade_class("hw", tmp_path / "class", tmp_path / "term" / "hw", options).book
    before = (source := otter.assignment.notebook_path).read_text()
    try:
        for text, is_held in (
            (before.replace("above the median", "below the median"), True),
            (before, False),
        ):
            source.write_text(text)
            book.term.follow_course()
            assert ("mlcourse import" in book.grade("ann").held_for) == is_held
    finally:
        source.write_text(before)


@pytest.mark.exhaustive
def test_a_marker_sees_the_typed_answer_and_the_plot_and_the_term_adds_them_up(otter, tmp_path, mlcourse):
    cells = otter.cells(("One tall person pulls it up.", "It is skewed."))
    (tmp_path / "class" / "ann").mkdir(parents=True)
    (tmp_path / "class" / "ann" / "hw.ipynb").write_text(json.dumps({"cells": cells}))
    grade_class("hw", tmp_path / "class", tmp_path / "term" / "hw", Options(search=False, course=otter.root))
    application(site := Site(open_folder(tmp_path / "term", None)[0]))
    ada = Marker(site, "Ada", assignment="hw")
    ada.answer("ann", "why")
    assert ada.text("#answer .prose") == "It is skewed."
    assert "above the median" in ada.text("#wording") and "tall person" in ada.text("#model")
    (plot,) = ada.answer("ann", "plot").select("#answer img.plot")
    assert ada.client.get(plot["src"]).content.startswith(b"\x89PNG")
    (tmp_path / "term" / "hw" / "adjustments.csv").write_text(
        "student,question,score\nann,why,2\nann,plot,0\n"
    )
    mlcourse("term", tmp_path / "term")
    with (tmp_path / "term" / "term.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["total"]) for row in csv.DictReader(file)] == [90]


@pytest.mark.exhaustive
def test_a_notebook_with_no_points_is_graded_and_holds_no_total(imported, tmp_path, mlcourse):
    course = imported("--- answer\nx = 1\n--- test one 0\nassert x == 1\n")
    for student, solved in (("ann", True), ("bob", False)):
        (tmp_path / "class" / student).mkdir(parents=True)
        (tmp_path / "class" / student / "hw.ipynb").write_text(
            json.dumps({"cells": course.cells(solved=solved)})
        )
    grade_class("hw", tmp_path / "class", tmp_path / "term" / "hw", Options(course=course.root))
    mlcourse("term", tmp_path / "term")
    assert "held" not in (tmp_path / "term" / "term.csv").read_text()
