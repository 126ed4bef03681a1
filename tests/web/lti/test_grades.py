"""Grades go from the queue to the LMS."""

from datetime import timedelta

import pytest

from autograder.policy.decisions import Excuse, Extension, Override
from autograder.services.decide import Proposal, decide, decide_all
from autograder.services.export import Column
from autograder.services.site.groups import group_of, join_group, start_group
from autograder.services.site.progress import progress_of
from tests.lms.lti.mock_platform import reply

pytestmark = pytest.mark.exhaustive


def test_grades_go_once_released_and_again_when_they_change(site):
    site.list(ada=1, ben=2, cy=3)
    site.launch("1", id="ada", assignment="hw1", item=site.lms.add_item(10))
    there, book = site.lms.scores[1], site.term.book("hw1")
    site.hand_in("ada", 50)
    site.hand_in("ada", 80)
    site.at(5)
    site.hand_in("ben", 100, days_late=1)
    decide(book, "cy", Extension(days=5))
    site.at(30)
    assert "Not released" in site.turn() and not there
    site.release()
    assert "2 posted" in site.turn() and there == {"1": 8, "2": 9}
    asked = len(site.lms.requests)
    site.turn()
    assert len(site.lms.requests) == asked
    site.at(24 * 6)
    there["2"] = 4
    decide(book, "cy", Override(30))
    for student in ("ada", "ben"):
        decide(book, student, Override(0, "walk"))
    assert "Somebody set it to 4" in site.turn() and there == {"1": 6.4, "2": 4, "3": 3}
    assert "Look again" in site.change("overwrite", column="hw1", student="ben", found="5")
    site.change("overwrite", column="hw1", student="ben", found="4")
    decide_all(book, [Proposal("cy", Override(30), withdraw=True), Proposal("cy", Excuse())])
    assert "1 excused" in site.turn() and there == {"1": 6.4, "2": 7.2, "3": None}


def test_a_held_grade_stays_and_a_total_waits_for_every_release(open_site):
    site = open_site(written=True, students=["ada", "ben"]).link()
    site.list(ada=1, ben=2)
    site.lms.add_item(120, resourceId="mlcourse-assignment-hw1")
    for id in ("hw1", "hw2", "hw3"):
        site.at(-1, id)
        files = {f"{id}.py": site.school.source(50), "answers.md": "## why: Why\n\nA\n\n## how: How\n\nB\n"}
        site.hand_in("ada", assignment=id, files=files)
        site.hand_in("ben", assignment=id, files=files)
        site.work()
        for question in ("why", "how"):
            decide(site.term.book(id), "ada", Override(5, question))
    site.at(1, "hw3")
    site.release("hw1")
    site.release("hw2")
    site.change("column", column="")
    page = site.turn()
    assert site.lms.scores == {1: {"1": 60}} and "1 held" in page and "no column" in page
    site.release("hw3")
    site.change("column", column="hw2")
    site.turn()
    labels = {item.get("label"): site.lms.scores[number] for number, item in site.lms.items.items()}
    assert labels == {None: {"1": 60}, "Work hw2": {"1": 60}, "Term total": {"1": 50}}


@pytest.mark.parametrize("open_site", ["canvas"], indirect=True)
def test_the_record_is_canvas_apis_and_an_outage_or_a_new_column_loses_nothing(site):
    lms = site.lms
    site.list(ada=1, ben=2, cy=3)
    site.launch("1", id="ada", assignment="hw1", item=lms.add_item())
    site.hand_in("ada", 80)
    site.at(1)
    site.release()
    Column(site.term, site.term.book("hw1"), "canvas").remember({"ada": "70"}, True)
    lms.scores[1]["1"] = 70
    lms.before = lambda request: reply({}, 503) if "scores" in request.path else None
    page = site.turn()
    assert "3 failed" in page and "answered 503" in page
    lms.before = lambda request: None
    site.now += timedelta(minutes=6)
    assert "3 posted" in site.turn() and lms.scores[1] == {"1": 80, "2": 0, "3": 0}
    assert Column(site.term, site.term.book("hw1"), "canvas").outgoing.grades[0].ours == ["80"]
    del lms.items[1]
    site.change("follow")
    assert "no column" in site.turn()
    site.launch("1", assignment="hw1", item=lms.add_item())
    site.turn()
    assert lms.scores[2] == lms.scores[1]


def test_each_member_of_a_group_gets_its_grade(open_site):
    site = open_site(hw1="group_size: 2").link()
    site.list(ada=1, ben=2, cy=3)
    site.launch("1", id="ada", assignment="hw1", item=site.lms.add_item())
    book, ada = site.term.book("hw1"), site.people["ada"].pk
    start_group(book, ada)
    join_group(
        book, site.people["ben"].pk, group_of(book, progress_of(site.term, ada).assignments["hw1"]).code
    )
    site.hand_in("ben", 70)
    site.at(1)
    site.release()
    site.turn()
    assert site.lms.scores[1] == {"1": 70, "2": 70, "3": 0}
