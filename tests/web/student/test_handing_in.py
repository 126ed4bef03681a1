"""Handing in on the site: receipts, limits, lateness, groups, and what a student may see and when."""

import re

from autograder.db import models
from autograder.policy.decisions import Extension
from autograder.services.decide import decide
from autograder.services.queue import tasks


def visible(page):
    return re.sub(r'name="csrfmiddlewaretoken" value="\w+"|<code>\w{20}</code>', "", page.text)


def test_a_receipt_comes_first_then_public_feedback_and_the_rest_only_on_release(campus):
    receipt = campus.hand_in("ada", 50).json()
    assert receipt["digest"] in campus.get("ada", receipt["url"]).text and not campus.runs
    assert campus.get("ada", f"{receipt['url']}/feedback").status_code == 204
    campus.work()
    assert campus.runs == ["public", "all", "search"] and campus.scores()["ada"] == 50
    assert "A public check" in campus.get("ada", f"{receipt['url']}/feedback").text
    assert all("HIDDEN" not in campus.get("ada", path).text for path in (receipt["url"], "/course/hw1/"))
    download = campus.get("ada", f"{receipt['url']}/files/0")
    assert download.getvalue().decode() == campus.school.source(50)
    assert (
        download["Content-Type"] == "application/octet-stream"
        and "attachment" in download["Content-Disposition"]
    )
    campus.release()
    assert "HIDDEN DETAIL" in campus.get("ada", "/course/hw1/").text
    assert "50 <small>of 100" in campus.get("ada", "/").text
    assert campus.hand_in("ada", 100).status_code == 403


def test_no_page_differs_by_a_hidden_result_or_by_whether_there_is_one(open_campus):
    campus = open_campus("term: {slip_days: 3}")
    campus.at(30)
    paths = ["/course/", "/course/hw1/", "/course/hw1/attempts/1", "/course/hw2/"]

    def pages(id):
        return [visible(campus.get(id, path)).replace(f"Sample{id} Synthetic{id}", "") for path in paths]

    for id, percent in (("ada", 100), ("ben", 0)):
        campus.hand_in(id, percent)
    campus.work(tasks.QUICK)
    before = pages("ada")
    campus.work()
    assert [grade.lateness.slip_days for grade in campus.term.book("hw1").grades(["ada", "ben"])] == [2, 0]
    assert pages("ada") == pages("ben") == before and "1 <small>slip day left" in before[0]


def test_a_late_hand_in_is_priced_first_and_timed_by_its_receipt(open_campus):
    campus = open_campus("late: {percent_per_day: 10, cutoff_days: 2}\nterm: {slip_days: 1}")
    campus.at(-0.01)
    campus.hand_in("ada", 50), campus.hand_in("ben", 50)
    campus.at(30)
    warning = "2 days late, which costs 1 slip day and 10% of the score"
    assert warning in campus.get("ada", "/course/hw1/").text
    unwarned = campus.hand_in("ada", 100, days_late=0)
    assert unwarned.status_code == 409 and warning in unwarned.json()["notice"]
    assert campus.hand_in("ada", 100, days_late=2).json()["attempt"] == 2
    assert campus.hand_in("ben", 50, days_late=2).json()["attempt"] == 1  # the same files cost nothing more
    campus.at(100)
    assert campus.hand_in("cy").status_code == 403
    campus.work()
    assert campus.scores() == {"ada": 90, "ben": 50, "cy": None}
    campus.sweep()
    assert campus.scores()["cy"] == 0


def test_a_refusal_leaves_earlier_attempts_as_they_were(open_campus):
    campus = open_campus("hand_in: {megabytes: 2, per_hour: 2}")
    campus.hand_in("ada", 10)
    for files, status in (
        ({}, 400),
        ({"hw1.py": ""}, 400),
        ({".DS_Store": "x"}, 400),
        ({"scan.pdf": b"x" * 3_000_000}, 413),
        ({"hw1.py": b"#" * 1_500_000}, 413),
        ({f"{number}.txt": "x" for number in range(101)}, 413),
    ):
        assert campus.hand_in("ada", files=files).status_code == status
    assert [campus.hand_in("ada", percent).status_code for percent in (20, 30)] == [200, 429]
    assert models.Attempt.objects.count() == 2
    campus.at(-22.9)
    photos = [("hw1.py", campus.school.source(30)), ("image.jpg", "a"), ("image.jpg", "b")]
    assert campus.hand_in("ada", files=photos).status_code == 200
    assert models.AttemptFile.objects.filter(attempt__number=3).count() == 3
    models.Worker.objects.update(confinement="unconfined")
    assert campus.hand_in("ben").status_code == 503


def test_an_assignment_opens_at_its_date_with_a_handout_that_names_the_site(open_campus):
    campus = open_campus("site: http://localhost", hw2="opens: 2025-01-20")
    assert "hw2" not in campus.term.books and "Opens Mon 20 Jan 2025" in campus.get("ada", "/").text
    assert campus.get("ada", "/course/hw2/").status_code == campus.hand_in("ada", 1, "hw2").status_code == 404
    campus.at(24 * 10)
    campus.sweep(), campus.work()
    assert campus.hand_in("ada", 1, "hw2").status_code == 200
    assert campus.get("ada", "/course/hw2/handout.zip").getvalue().count(b"http://localhost") == 1
    assert campus.scores("hw1") == dict.fromkeys(["ada", "ben", "cy"])  # nobody used the site for it


def test_someone_with_an_extension_sees_no_hidden_check_until_it_ends(campus):
    decide(campus.term.book("hw1"), "ada", Extension(days=3))
    campus.hand_in("ada", 50), campus.work()
    campus.at(24), campus.release()
    page = campus.get("ada", "/course/hw1/").text
    assert "HIDDEN" not in page and "Mon 13 Jan 2025, 17:00 UTC (your own date)" in page
    assert campus.hand_in("ada", 60).status_code == 200 and campus.hand_in("ben").status_code == 403
    campus.at(73), campus.work()
    assert "HIDDEN" in campus.get("ada", "/course/hw1/").text and campus.scores()["ada"] == 60


def form_group(campus, first, *others):
    code = re.search(r'"secret">([\w-]+)', campus.post(first, "/course/hw1/group", action="start").text)[1]
    return [campus.post(id, "/course/hw1/group", action="join", code=code.lower()).text for id in others]


def test_a_group_shares_its_attempts_up_to_its_size(open_campus):
    campus = open_campus(hw1="group_size: 2")
    assert "No group in" in campus.post("cy", "/course/hw1/group", action="join", code="-").text
    assert "done alone" in campus.post("cy", "/course/hw2/group", action="start").text
    joined, refused = form_group(campus, "ada", "ben", "cy")
    assert "You have joined" in joined and "is full" in refused
    campus.post("ben", "/course/hw1/group", action="leave")
    campus.post("ada", "/course/hw1/group", action="leave")
    form_group(campus, "ada", "ben")
    campus.hand_in("ada", 40), campus.hand_in("ben", 80), campus.work()
    assert campus.scores() == {"ada": 80, "ben": 80, "cy": None}
    assert [campus.get(id, "/course/hw1/attempts/2").status_code for id in ("ada", "cy")] == [200, 404]
    assert "stays as it is" in campus.post("ben", "/course/hw1/group", action="leave").text


def test_a_later_download_or_roster_keeps_the_sites_rows_and_groups(open_campus, school):
    campus = open_campus(students=("ada", "ben", "cy", "dee"), hw1="group_size: 2")
    form_group(campus, "ada", "ben")
    campus.hand_in("ben", 80), campus.hand_in("cy", 30), campus.work()
    expected = {"ada": 80, "ben": 80, "cy": 70, "dee": 60}
    assert school.scores(school.timed(cy=(70, -1), dee=(60, -2))) == expected
    roster = school.file("roster.csv", "username,name\ncy,\ndee,\n")
    assert school.scores(roster=roster) == expected
    assert "Attempt 2" in campus.get("cy", "/course/hw1/").text

    campus.hand_in("ada", 20, "hw2"), campus.hand_in("ben", 90, "hw2"), campus.work()
    lines = [f"{n},Sample{id} Synthetic{id},{id}" for n, id in enumerate(["ada", "ben", "cy", "dee"], 4401)]
    roster = school.file("canvas.csv", "\n".join(["ID,Name,SIS Login ID", *lines]))
    download = school.timed("hw2", **{"4401": (100, -1), "4403": (50, -1)})
    assert school.scores(download, "hw2", roster=roster) == {"4401": 100, "4402": 90, "4403": 50, "4404": 0}
    assert models.Enrolment.objects.count() == 4
    assert campus.hand_in("ada", 10, "hw2").json()["attempt"] == 3


def test_a_rosters_groups_share_what_was_handed_in_on_the_site(open_campus, school):
    campus = open_campus(students=("ada", "ben", "cy", "dee", "eve"))
    campus.hand_in("ben", 80), campus.hand_in("cy", 30), campus.hand_in("dee", 40), campus.work()
    campus.at(1), campus.sweep()
    school.grade(roster=school.file("roster.csv", "id,group\nada,A\nben,A\ncy,B\ndee,B\neve,B\n"))
    assert campus.scores() == {"ada": 80, "ben": 80, "cy": 30, "dee": 40, "eve": None}
