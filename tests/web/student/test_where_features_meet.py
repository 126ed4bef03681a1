"""The site beside groups, extensions, sheets and downloads."""

import re
from datetime import date

import pytest

from autograder.authoring.scaffold.dates import reschedule
from autograder.course import Course
from autograder.db import models
from autograder.errors import CourseError
from autograder.policy.decisions import Extension, Mark
from autograder.services.decide import decide
from autograder.services.export import page_of
from autograder.services.log import attempt_lines
from autograder.services.site.members import set_dropped
from autograder.services.site.progress import may_be_posted


def start_group(campus, id):
    return re.search(r'"secret">([\w-]+)', campus.post(id, "/course/hw1/group", action="start").text)[1]


def test_a_group_is_told_who_handed_in_and_a_changed_answer_shows_no_mark(open_campus):
    campus = open_campus(hw1="group_size: 2", written=True)
    campus.post("ben", "/course/hw1/group", action="join", code=start_group(campus, "ada"))
    book, code = campus.term.book("hw1"), {"hw1.py": campus.school.source(50)}
    campus.hand_in("ada", files=code | {"answers.md": "## why\nFirst."}), campus.work()
    decide(book, "ada", Mark("why", points=7.25))
    campus.hand_in("ben", files=code | {"answers.md": "## why\nSecond."}), campus.work()
    campus.at(1), campus.release()
    for page in (campus.get("ada", "/course/hw1/").text, page_of(book, "ada")):
        assert "Syntheticben handed this in" in page and "7.25" not in page
    assert "Syntheticada handed" not in page_of(book, "ben")
    assert ["by Sampleben" in line for line in attempt_lines(book, "ada")] == [False, True]


def test_a_partners_extension_keeps_the_hidden_checks_from_the_whole_group(open_campus):
    campus = open_campus("regrade_days: 1", hw1="group_size: 2")
    campus.post("ben", "/course/hw1/group", action="join", code=start_group(campus, "ada"))
    decide(book := campus.term.book("hw1"), "ben", Extension(days=3))
    campus.hand_in("ada", 50), campus.hand_in("cy", 50), campus.work()
    assert "partner's due date" not in campus.get("ben", "/course/hw1/").text.replace("&#39;", "'")
    campus.at(30), campus.release()
    assert ["HIDDEN" in campus.get(id, "/course/hw1/").text for id in campus.people] == [False, False, True]
    assert not may_be_posted(book, "ada")
    assert "counts as late for them" in campus.get("ben", "/course/hw1/").text
    campus.hand_in("ben", 60, days_late=0), campus.work(), campus.at(73)
    page = campus.get("ada", "/course/hw1/").text
    assert "HIDDEN" in page and "Ask for a regrade" in page and may_be_posted(book, "ada")
    assert campus.scores() == {"ada": 48, "ben": 60, "cy": 50}


def test_an_extension_is_no_way_into_a_group_whose_time_is_up(open_campus):
    campus = open_campus(hw1="group_size: 2")
    code = start_group(campus, "ada")
    campus.hand_in("ada", 100), campus.work()
    decide(campus.term.book("hw1"), "ben", Extension(days=3))
    campus.at(30)
    assert "cannot change after" in campus.post("ben", "/course/hw1/group", action="join", code=code).text
    assert campus.scores()["ben"] is None


def test_an_extension_that_runs_out_with_nothing_handed_in_is_a_zero(campus):
    decide(campus.term.book("hw1"), "ben", Extension(days=3))
    campus.hand_in("ada", 50), campus.work()
    campus.at(71), campus.sweep()
    assert campus.scores() == {"ada": 50, "ben": None, "cy": 0}
    campus.at(73), campus.sweep()
    assert campus.scores()["ben"] == 0
    decide(campus.term.book("hw1"), "ben", Extension(days=5))
    assert campus.scores()["ben"] is None


def test_editing_a_students_arrangements_does_not_undo_a_drop_on_the_people_page(campus, school):
    def standing(*rows):
        school.file("term/standing.csv", "\n".join(["student,extension,dropped", *rows]))
        campus.site.follow()
        found = campus.term.people.accommodation(campus.people["ada"].pk)
        return found.extension_days, found.dropped

    set_dropped(campus.term, campus.people["ada"], True, models.User.objects.first())
    assert standing("ada,2,") == (2, True)
    assert standing("ada,3.5,") == (3.5, True)
    assert standing() == (0, True)
    assert standing("ada,,yes") == (0, True)
    assert standing("ada,,no") == (0, False)


def test_moodles_worksheet_times_its_own_attempts_among_the_sites(campus, school):
    campus.hand_in("ada", 50), campus.hand_in("ben", 50), campus.hand_in("cy", 50), campus.work()
    files, rows = {}, ["Identifier,Full name,Email address,Last modified (submission)"]
    for number, id, day in ((1, "ada", "Friday, 3"), (2, "ben", "Friday, 10")):
        files[f"Sample{id} Synthetic{id}_{number}_assignsubmission_file/hw1.py"] = school.source(80)
        rows.append(
            f'Participant {number},Sample{id} Synthetic{id},{id}@example.edu,"{day} January 2025, 3:00 PM"'
        )
    school.grade(school.write(files), roster=school.file("worksheet.csv", "\n".join(rows)))
    assert campus.scores() == {"1": 50, "2": 80, "cy": 50}
    assert "Not in this download" not in school.warnings


def test_a_site_follows_a_reschedule_only_until_it_has_work(campus, school):
    reschedule(Course.open(school.root), date(2025, 1, 17), new_seed=False)
    campus.site.follow()
    assert "Due Fri 17 Jan 2025" in campus.get("ada", "/course/hw1/").text
    assert campus.hand_in("ada").status_code == 200
    reschedule(Course.open(school.root), date(2025, 9, 5), new_seed=False)
    campus.site.follow()
    page = campus.get("ada", "/course/hw1/").text
    assert "Due Fri 17 Jan 2025" in page and "This term is over" in page
    campus.enrol("ada"), campus.enrol("auditor", role="ta")
    with pytest.raises(CourseError, match="a new folder"):
        campus.enrol("ada", "newcomer")
    assert models.Enrolment.objects.count() == 4
