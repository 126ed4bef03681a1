"""`canvas pull` and `canvas push` against a mock on loopback. No live Canvas is ever contacted."""

import runpy
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from click.testing import CliRunner

from autograder.cli import main
from autograder.errors import CourseError
from autograder.lms.canvas import connection
from autograder.lms.canvas.client import CanvasClient
from autograder.lms.canvas.pull import pull
from autograder.lms.downloads.download import discover
from autograder.lms.sheets.roster import read_roster
from autograder.policy.decisions import CLASS, Dismiss, Release
from autograder.services.decide import decide
from autograder.services.export import CanvasPush
from autograder.services.opening import open_gradebook

MOCK = runpy.run_path(str(Path(__file__).with_name("mock_canvas.py")))
TOKEN = MOCK["TOKEN"]
EARLY, LATE, FAR = "2020-03-12T20:00:00Z", "2020-03-14T20:00:00Z", "2190-01-01T00:00:00Z"


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(connection, "PAUSES", (0,) * len(connection.PAUSES))
    with MOCK["MockCanvas"]().running() as canvas:
        yield canvas


@pytest.fixture
def client(mock):
    yield (client := CanvasClient(f"{mock.address}/submissions/7?x=1#top"))
    client.close()


def command(*arguments, input=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)


def planned(client, out):
    book = open_gradebook(out)
    return CanvasPush(client, book.term, book)


def page(out, id):
    return (out / "students" / str(id) / "feedback.html").read_bytes()


def writes(mock):
    return [request for request in mock.requests if request[0] != "GET"]


def test_pull_fetches_attempts_groups_and_dates(mock, client, toy, tmp_path):
    mock.enrol(1, "Zoë Sample", due=LATE)
    mock.enrol(2, "Bo Sample", group="=Red")
    mock.enrol(3, "Cy Sample", group="=Red")
    mock.enrol(4, "Di Sample", due=FAR)
    mock.enrol(5, "Test Student", role="student_view")
    mock.submit(1, EARLY, {"toy.py": "first"})
    mock.submit(1, LATE, {"toy-1.py": "second", "../a:b.md": "x", "TOY-1.PY": "y"})
    mock.submit(2, EARLY, {"toy.py": "shared"})
    mock.faults = {2: "throttle", 3: "429", 5: "before"}
    found = pull(client, out := tmp_path / "pulled")
    assert (found.students, found.attempts, found.own_dates, found.downloaded) == (4, 4, 2, 5)
    download = discover(out, toy, tmp_path / "scratch")
    zoe, bo, cy = download.entries
    assert [{name: path.read_text() for name, path in attempt.files.items()} for attempt in zoe.attempts] == [
        {"toy.py": "first"},
        {"toy-1.py": "second", "_a_b.md": "x", "TOY-1 (2).PY": "y"},
    ]
    times = [datetime(2020, 3, day, 20, tzinfo=UTC) for day in (12, 14)]
    assert [attempt.student.submitted_at for attempt in zoe.attempts] == times
    assert (download.source, zoe.student.due, bo.student.due) == ("canvas", times[1], None)
    assert (cy.student.group, cy.files["toy.py"].read_text()) == ("=Red", "shared")
    roster = [
        (entry.person.ids[0], entry.group, entry.due[:4]) for entry in read_roster(out / "roster.csv").members
    ]
    assert roster == [("1", "", "2020"), ("2", "'=Red", ""), ("3", "'=Red", ""), ("4", "", "2190")]
    assert pull(client, out).downloaded == 0 and not mock.store_saw_token and not writes(mock)


def test_no_zero_is_given_before_a_students_own_due_date(plain):
    rows = plain.add("1").grade(roster=f"id,due\n1,\n2,{FAR}\n3,{LATE}\n")
    assert [row.held for row in rows.values()] == [False, True, False]


def test_an_unfinished_pull_is_not_graded_and_resumes(mock, client, toy, tmp_path):
    for id in (1, 2):
        mock.enrol(id, f"Sample {id}")
        mock.submit(id, EARLY, {"toy.py": "", "gone.py": ""})
    del mock.files[9003]
    mock.faults = dict.fromkeys([6, 7, 8], "before")
    with pytest.raises(CourseError, match="Canvas has a fault"):
        pull(client, out := tmp_path / "pulled")
    with pytest.raises(CourseError, match="did not finish"):
        discover(out, toy, tmp_path / "scratch")
    found = pull(client, out)
    assert found.downloaded == 1 and "gone.py" in found.warnings[0]
    assert "gone.py" in discover(out, toy, tmp_path / "scratch").entries[1].student.flags[0]
    with pytest.raises(CourseError, match="holds other files"):
        pull(client, tmp_path)


def test_what_stops_a_pull_is_named_without_the_token(mock, monkeypatch, tmp_path):
    def refusal(address=mock.address):
        result = command("canvas", "pull", address, "--out", tmp_path / "pulled")
        assert result.exit_code == 1 and "synthetic" not in result.output
        return result.output

    assert "assignment's page" in refusal(mock.site)
    assert "assignment's page" in refusal(mock.address.removeprefix("http://"))
    assert "Not Found" in refusal(f"{mock.address}9")
    mock.faults = dict.fromkeys(range(20), "throttle")
    assert "limiting" in refusal()
    for token, message in [
        ("", "Set CANVAS_TOKEN"),
        ("synthetic\nx", "Set CANVAS"),
        ("synthetic", "expired"),
    ]:
        monkeypatch.setenv("CANVAS_TOKEN", token)
        assert message in refusal()
    assert not (tmp_path / "pulled").exists()


def test_the_token_is_not_sent_unencrypted():
    with pytest.raises(CourseError, match="unencrypted"):
        connection.CanvasAddress.parse("http://canvas.invalid/courses/1/assignments/2")  # only parsed


@pytest.fixture
def course(mock, plain):
    """Enrols students who have handed in work that earned these shares, and grades them."""

    def build(shares, sheet=None, groups=None, absent=()):
        for id in shares:
            mock.enrol(id, f"Sample {id}", (groups or {}).get(id))
        for id, share in shares.items():
            mock.submit(id, EARLY, {"toy.py": ""})
            status = "needs review" if share is None else "graded"
            time = datetime.fromisoformat(EARLY)
            plain.add(str(id), f"Sample {id}", share or 0, status, submitted_at=time, upload_prefix="s_1_1")
        for id, due in dict(absent).items():
            mock.enrol(id, f"Sample {id}", due=due)
        plain.grade(sheet, "id\n" + "\n".join(map(str, [*shares, *absent])))
        return plain.out

    return build


def test_push_shows_then_posts_and_can_be_repeated(mock, course):
    shares = {1: 0.875, 2: 1, 3: None, 4: 1, 5: 1, 6: 1}
    out = course(shares, "student,excused\n2,yes\n", absent={7: EARLY, 8: FAR, 9: EARLY})
    mock.set_grade(4, 3.0)
    mock.submit(5, LATE, {"toy.py": "newer"})
    mock.submit(9, LATE, {"toy.py": "after the pull"})
    mock.set_grade(6, None, excused=True)
    before = mock.grades()
    declined = command("canvas", "push", mock.address, out, input="n\n")
    assert declined.exit_code == 1 and "1 (Sample 1): none -> 8.75, with feedback" in declined.output
    assert "3 to post, 6 left alone" in command("canvas", "push", mock.address, out, "--dry-run").output
    assert not writes(mock)
    assert command("canvas", "push", mock.address, out, input="y\n").exit_code == 0
    assert mock.grades() == before | {1: 8.75, 2: "EX", 7: 0}
    assert (mock.pages(1), mock.pages(4), mock.pages(7)) == ([page(out, 1)], [], [])
    sent = writes(mock)
    assert "nothing to post" in command("canvas", "push", mock.address, out, "--yes").output
    assert writes(mock) == sent and not mock.store_saw_token
    command("canvas", "push", mock.address, out, "--yes", "--overwrite", "4", "--no-feedback")
    assert (mock.grades()[4], mock.grades()[6], mock.pages(4)) == (10, "EX", [])
    assert not any(TOKEN.encode() in path.read_bytes() for path in out.rglob("*") if path.is_file())


def test_a_regrade_replaces_only_what_push_itself_posted(mock, client, course, plain):
    out = course(dict.fromkeys([1, 2, 3, 4], 0.5))
    mock.upload_status = 201
    planned(client, out).post()
    mock.submissions[1]["score"] = 4.0  # Canvas's own late policy, which is nobody's change
    mock.set_grade(2, 6.0)
    mock.set_grade(3, None)
    first = page(out, 1)
    plain.grade("student,score,reason\n" + "".join(f"{id},90,Regrade\n" for id in range(1, 5)))
    decide(plain.open(), CLASS, Release())
    plain.grade()
    plan = planned(client, out)
    mock.set_grade(4, 7.0)  # while the preview is on the screen
    (failure,) = plan.post().failures
    assert "4 (Sample 4)" in failure and "since the preview" in failure
    assert (mock.grades(), mock.pages(1)) == ({1: 9, 2: 6, 3: None, 4: 7}, [first, page(out, 1)])


@pytest.mark.parametrize(
    "fault", ["after", *(pytest.param(f, marks=pytest.mark.exhaustive) for f in ("before", "throttle"))]
)
def test_push_resumes_after_a_fault_at_any_request(mock, client, course, fault):
    out = course({1: 0.5, 2: 1})
    plan = planned(client, out)
    for step in range(1, 9):
        for id in (1, 2):
            mock.submissions[id].update(score=None, entered_score=None, submission_comments=[])
        plan._grades.remember({"1": "", "2": ""}, True)
        mock.faults = {len(mock.requests) + step: fault}
        try:
            plan.post()
        except CourseError as error:
            assert fault != "throttle" and "Push again" in str(error)
            planned(client, out).post()
        assert (mock.grades(), mock.pages(1), mock.pages(2)) == (
            {1: 5, 2: 10},
            [page(out, 1)],
            [page(out, 2)],
        )


def test_one_refusal_stops_nobody_else(mock, course):
    out = course({1: 0.5, 2: 1})
    mock.refused = {1}
    result = command("canvas", "push", mock.address, out, "--yes")
    assert (result.exit_code, mock.grades()) == (1, {1: None, 2: 10})
    assert "not authorized" in result.output


def test_lateness_is_not_charged_here_and_in_canvas_too(mock, client, course, plain, edit):
    edit(plain.root / "grading.yml", "assignments:", "late: {percent_per_day: 10}\nassignments:")
    out = course({1: 0.5, 2: 1})
    mock.submissions[2]["late"] = True
    mock.late_policy = {"late_submission_deduction_enabled": True}
    assert "own late policy" in command("canvas", "push", mock.address, out, "--yes").output
    assert mock.grades() == {1: 5, 2: None}


def test_canvas_own_zero_for_missing_work_is_replaced(mock, client, course):
    out = course({1: 0.5, 2: 1})
    mock.submissions[1].update(score=0, entered_score=0, grader_id=None, late_policy_status=None)
    mock.set_grade(2, 0.0)
    planned(client, out).post()
    assert mock.grades() == {1: 5, 2: 0}


@pytest.fixture
def pulled(mock, client, school):
    """Gives ways to hand in, and to pull and grade. The work is due on 10 January at 17:00."""
    mock.assignment["due_at"] = "2025-01-10T17:00:00Z"

    def hand_in(id, day, **submission):
        mock.enrol(id, f"Sample {id}", due=mock.assignment["due_at"])
        mock.submit(id, f"2025-01-{day}T12:00:00Z", {"hw1.py": school.source(100)})
        mock.submissions[id].update(submission)

    def scores():
        pull(client, folder := school.folder / "pulled")
        return [grade.final_score for grade in school.grade(folder, roster=folder / "roster.csv").values()]

    return hand_in, scores


def test_what_staff_said_in_canvas_about_lateness_and_excusals_is_honoured(mock, pulled):
    hand_in, scores = pulled
    hand_in(1, 13)
    hand_in(2, 13, late_policy_status="none")
    hand_in(3, 13, late_policy_status="extended")
    hand_in(4, 13, late_policy_status="late", seconds_late=3600)
    hand_in(5, 13, seconds_late_override=90_000)
    hand_in(6, 13, cached_due_date=None)
    hand_in(7, 13, excused=True)
    assert scores() == [70, 100, 100, 90, 80, 100, None]
    mock.submissions[2]["late_policy_status"], mock.submissions[7]["excused"] = None, False
    assert scores() == [70, 70, 100, 90, 80, 100, 70]


@pytest.mark.parametrize(("settled", "score"), [("in grading.yml", 100), ("by dismissing", 80)])
def test_a_due_date_that_was_moved_in_canvas_holds_those_whom_it_concerns(
    mock, pulled, school, edit, settled, score
):
    hand_in, scores = pulled
    mock.assignment["due_at"] = "2025-01-13T17:00:00Z"
    for id, day in enumerate((10, 12, 12), 1):
        hand_in(id, day)
    assert scores() == [100, None, None]
    (flag,) = school.book().grade("2").flags
    assert "2025-01-13 17:00 in Canvas, and 2025-01-10 17:00 in grading.yml" in flag.text
    if settled == "in grading.yml":
        edit(school.root / "grading.yml", "2025-01-10", "2025-01-13")
    else:
        school.decide(CLASS, Dismiss(flag.key))
    assert scores() == [100, score, score]


def test_a_groups_grade_is_not_spread_over_a_members_own(mock, client, course):
    groups = {1: "Same", 2: "Same", 3: "Same", 4: "Apart", 5: "Apart", 6: "Edited", 7: "Edited"}
    sheet = "student,excused,score,reason\n3,yes,,\n5,,20,Did little\n"
    out = course(dict.fromkeys(groups, 1), sheet, groups)
    mock.set_grade(7, 2.0)
    planned(client, out).post()
    assert mock.grades() == {1: 10, 2: 10, 3: "EX", 4: None, 5: None, 6: None, 7: 2}
    assert mock.pages(2) == [page(out, 2)]
    mock.assignment["grade_group_students_individually"] = True
    planned(client, out).post()
    assert mock.grades() == {1: 10, 2: 10, 3: "EX", 4: 10, 5: 2, 6: 10, 7: 2}


@pytest.mark.parametrize(
    "setting", [{"grading_type": "pass_fail"}, {"points_possible": 0}, {"published": False}]
)
def test_an_assignment_that_takes_no_points_is_refused(mock, client, course, setting):
    mock.assignment |= setting
    with pytest.raises(CourseError, match="take points|not published"):
        planned(client, course({1: 1}))


@pytest.mark.exhaustive
def test_from_pull_through_grade_to_push_and_pack(mock, book, right, tmp_path):
    mock.assignment |= {"due_at": "2027-03-12T22:00:00Z", "points_possible": 110}
    mock.enrol(1, "Ann Sample", due="2027-03-12T22:00:00Z")
    mock.enrol(2, "Team 2", due="2027-03-14T22:00:00Z")
    mock.submit(1, "2027-03-12T20:00:00Z", {"toy.py": ""})
    for id in (1, 2):
        mock.submit(id, "2027-03-13T20:00:00Z", {"answers.pdf": "", "toy.py": right})
    pulled = tmp_path / "pulled"
    assert "Next: mlcourse grade" in command("canvas", "pull", mock.address, "--out", pulled).output
    grade = ["--course", book.root, "grade", "toy", "--out", book.out, "--jobs", 1]
    book.out.mkdir()
    (book.out / "adjustments.csv").write_text("student,written_why\n1,0\n2,0\n")
    assert command(*grade, pulled, "--roster", pulled / "roster.csv").exit_code == 0
    assert command("canvas", "push", mock.address, book.out, "--yes").exit_code == 0
    assert mock.grades() == {1: 90, 2: 100}  # a day late, and within their own due date
    staff = "".join(path.read_text("utf-8") for path in (book.out / "staff").rglob("*.html"))
    assert "answers.pdf" in staff and "None were handed in" not in staff
    command(*grade, "--force")
    assert "nothing to post" in command("canvas", "push", mock.address, book.out, "--yes").output
    command("pack", book.out, "--lms", "canvas")
    with zipfile.ZipFile(book.out / "feedback.zip") as archive:
        assert archive.namelist() == ["annsample_1_9002_feedback.html", "team2_2_9004_feedback.html"]
        assert [archive.read(archive.namelist()[0])] == mock.pages(1)
